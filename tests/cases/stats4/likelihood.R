#: estimates-and-profiles
library(stats4)
y <- c(26, 17, 13, 12, 20)
misfit <- function(a = 3, b = 0) -sum(dpois(y, exp(a + b * 1:5), log = TRUE))
fit <- mle(misfit, nobs = 5L)
fit
summary(fit)
c(logLik(fit), AIC(fit), BIC(fit), fit@min)
round(confint(fit), 4)
round(confint(fit, "a", level = 0.9), 4)
#: fixed-and-bounded
library(stats4)
y <- c(26, 17, 13, 12, 20)
misfit <- function(mean, sd) -sum(dnorm(y, mean, sd, log = TRUE))
mle(misfit, list(mean = 10), fixed = list(sd = 5))
round(coef(mle(misfit, list(mean = 10, sd = 2), lower = c(0, 6))), 3)
#: vector-arguments
y <- c(26, 17, 13, 12, 20)
library(stats4)
round(coef(mle(function(b = c(3, 0)) -sum(dpois(y, exp(b[1] + b[2] * 1:5), log = TRUE)))), 4)
