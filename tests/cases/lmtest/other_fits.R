#: coefficients_of_other_fits
library(lmtest)
coeftest(MASS::polr(Sat ~ Infl, MASS::housing, Freq, Hess = TRUE))
coeftest(survival::survreg(survival::Surv(dist) ~ speed, cars))
coeftest(lm(cbind(mpg, hp) ~ wt, mtcars))
coeftest.mine <- function(x, ...) "mine"
coeftest(structure(1, class = "mine"))
