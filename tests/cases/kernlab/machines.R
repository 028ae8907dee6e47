#: classes-and-regression
library(kernlab)
x <- as.matrix(mtcars[c("wt", "hp", "qsec")])
fit <- ksvm(x, mtcars$am, type = "C-svc", kernel = "vanilladot", C = 10, scaled = TRUE)
fit
colSums(fit@xmatrix[[1]] * fit@coef[[1]])
-fit@b
predict(fit, x)
head(predict(fit, x, type = "decision"), 3)
fit@scaling
set.seed(1)
fit <- ksvm(Species ~ ., iris)
fit
b(fit)
alphaindex(fit)[[3]]
table(predict(fit, iris), iris$Species)
ksvm(x, factor(mtcars$vs), kernel = "polydot", kpar = list(degree = 2))
fit <- ksvm(mpg ~ wt + factor(cyl), data = mtcars, kpar = list(sigma = 0.5))
fit
predict(fit, mtcars)[1:3, ]
head(fitted(fit), 3)
