#: coefficients_of_other_fits
library(lmtest)
coeftest(MASS::polr(Sat ~ Infl, MASS::housing, Freq, Hess = TRUE))
coeftest(survival::survreg(survival::Surv(dist) ~ speed, cars))
coeftest(lm(cbind(mpg, hp) ~ wt, mtcars))
coeftest.mine <- function(x, ...) "mine"
coeftest(structure(1, class = "mine"))


#: methods_for_comparisons
library(lmtest)
lrtest.mine <- function(object, ...) lrtest.default(object$fit, ..., name = function(x) "own name")
waldtest.mine <- function(object, ...) "own test"
x <- structure(list(fit = lm(mpg ~ wt, mtcars)), class = "mine")
lrtest(x)
waldtest(x)
local({ d <- cars; waldtest(lm(dist ~ speed, d), . ~ 1) })
