#: fitted-distributions
library(MASS)
for (d in c("weibull", "gamma", "exponential", "lognormal", "logistic", "cauchy", "t"))
  print(suppressWarnings(fitdistr(trees$Volume, d)), digits = 5)
f <- suppressWarnings(fitdistr(quine$Days, "negative binomial")); f; logLik(f); vcov(f); signif(confint(f), 5)
fitdistr(quine$Days, "geometric"); BIC(fitdistr(precip, "normal"))
suppressWarnings(fitdistr(swiss$Agriculture / 100, dbeta, list(shape1 = 1, shape2 = 1)))
suppressWarnings(fitdistr(precip, "t", df = 5))
#: multivariate-normal
library(MASS); set.seed(1); s <- matrix(c(4, 1, 1, 2), 2)
mvrnorm(3, c(a = 0, b = 10), s); mvrnorm(1, 1:2, s); mvrnorm(4, 1:2, s, empirical = TRUE); mvrnorm(2, 1:3, diag(3))
tryCatch(mvrnorm(1, 1:2, -s), error = conditionMessage)
#: inverses-and-densities
library(MASS); ginv(matrix(1:6, 2)); Null(cbind(1:3)); kde2d(cars$speed, cars$dist, n = 3)
