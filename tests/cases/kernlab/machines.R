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
#: probabilities-and-folds
library(kernlab)
set.seed(1)
fit <- ksvm(Species ~ ., iris, cross = 3, prob.model = TRUE)
fit
predict(fit, iris[c(1, 60), ], type = "prob")
predict(fit, iris[c(1, 60), ], type = "votes")
fit <- ksvm(cut(mpg, quantile(mpg, 0:4 / 4) + c(-1, 0, 0, 0, 0)) ~ wt + hp, mtcars, prob.model = TRUE, kpar = list(sigma = 1))
predict(fit, mtcars[1:2, ], type = "prob")
cross(ksvm(mpg ~ wt, mtcars, cross = 3))
ksvm(type ~ ., MASS::Pima.tr, class.weights = c(No = 1, Yes = 3), C = 5, cross = 7)
#: other-types
library(kernlab)
set.seed(1)
ksvm(Species ~ ., iris, type = "nu-svc", kernel = "laplacedot")
ksvm(mpg ~ wt, mtcars, type = "nu-svr", kernel = "tanhdot")
fit <- ksvm(as.matrix(iris[1:4]))
fit
predict(fit, iris[1:3, 1:4])
#: kernels
library(kernlab)
set.seed(1)
sigest(Species ~ ., iris)
sigest(as.matrix(mtcars), frac = 1)
k <- rbfdot(0.1)
k
polydot(2)
kpar(k)
k(1:2, c(2, 4))
fit <- ksvm(Species ~ ., iris, kernel = k)
kernelf(fit)
error(fit)
#: long-searches
library(kernlab)
x <- as.matrix(MASS::Pima.te[1:7])
for (kernel in c("vanilladot", "polydot", "rbfdot")) {
  fit <- ksvm(x, MASS::Pima.te$type, kernel = kernel, kpar = list(), C = 100)
  print(c(nSV(fit), b(fit), obj(fit), error(fit)))
}
#: linear-regression-and-plot
library(kernlab)
fit <- ksvm(mpg ~ wt + hp, mtcars, kernel = "vanilladot")
predict(fit, mtcars[1:3, ])
head(fitted(fit), 2)
pdf(NULL)
plot(ksvm(factor(am) ~ wt + hp, mtcars, kpar = list(sigma = 1)), data = mtcars)
