#: classifies-a-factor
library(nnet)
set.seed(1)
fit <- nnet(Species ~ ., iris, size = 2, maxit = 10, decay = 0.01)
fit
summary(fit)
table(predict(fit, iris[c(1, 51, 101), ], type = "class"))
#: two-classes-without-hidden-units
library(nnet)
set.seed(1)
fit <- nnet(factor(am) ~ wt, mtcars, size = 0, skip = TRUE)
summary(fit)
head(predict(fit), 2)
predict(fit, mtcars[4:5, ], type = "class")
#: linear-output-with-skip-layer
library(nnet)
set.seed(1)
fit <- nnet(mpg ~ wt + drat, mtcars, size = 1, skip = TRUE, linout = TRUE, maxit = 5)
fit
coef(fit)
#: fits-matrices
library(nnet)
set.seed(1)
fit <- nnet(iris[, 1:4], class.ind(iris[, 5]), size = 2, maxit = 3)
fit
predict(fit, iris[1:2, 1:4])
predict(fit, c(5, 3, 2, 1))
#: trace-reports-the-last-iteration
fit <- nnet::multinom(Species ~ Sepal.Width + Sepal.Length, iris, maxit = 20)
found <- optim(c(-1.2, 1), function(p) 100 * (p[2] - p[1]^2)^2 + (1 - p[1])^2,
               method = "BFGS", control = list(trace = 1, maxit = 20))
#: tests-of-multinomial-terms
car::Anova(nnet::multinom(factor(cyl) ~ qsec + drat, mtcars, trace = FALSE))
#: stepwise-multinomial
library(nnet)
fit <- multinom(factor(gear) ~ qsec + carb, mtcars, trace = FALSE)
step(fit, trace = 0)$vcoefnames
chosen <- step(multinom(factor(cyl) ~ 1, mtcars, trace = FALSE), ~ drat, direction = "both")
lmtest::lrtest(fit, "carb")
#: long-search-without-decay
library(nnet)
set.seed(1)
fit <- nnet(Species ~ ., iris, size = 3, maxit = 200)
fit$wts
nnet(as.matrix(cars[1]), cars[2], size = 1, linout = TRUE, mask = c(FALSE, TRUE, TRUE, TRUE), maxit = 20)$wts
