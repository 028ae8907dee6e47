#: meats_and_long_run_variances
library(sandwich)
m <- lm(mpg ~ wt, mtcars)
meatHC(m, type = "HC1")
meatCL(m, cluster = mtcars$cyl)
sandwich(m, meat. = meatHAC)
c(lrvar(Nile), lrvar(Nile, "Newey-West", prewhite = FALSE, lag = 3))
#: robust_and_ordinal_fits
library(sandwich)
r <- MASS::rlm(dist ~ speed, cars)
head(estfun(r), 2)
sandwich(r)
unname(vcovHC(r))
o <- MASS::polr(factor(gear) ~ wt, mtcars, Hess = TRUE)
round(head(estfun(o), 2), 3)
round(vcovCL(o, mtcars$carb), 2)
#: options_of_sandwiches
library(sandwich)
m <- lm(dist ~ speed, cars)
g <- glm(carb ~ wt, quasipoisson, mtcars)
vcovHC(g, sandwich = FALSE)
vcovCL(lm(mpg ~ wt + hp, mtcars), ~ am + vs, fix = TRUE)
vcovHAC(m, weights = weightsAndrews)
kernHAC(m, bw = bwNeweyWest)
bwNeweyWest(m, kernel = "Parzen")
NeweyWest(m, verbose = TRUE, sandwich = FALSE)
kweights(c(-0.2, 0.7), "Parzen")


#: censored_fits
library(survival)
s <- survreg(Surv(pmin(dist, 60), 60, as.numeric(dist < 60), type = "interval") ~ speed, cars, dist = "gaussian")
round(head(sandwich::estfun(s), 2), 5)
lmtest::coeftest(s, sandwich::sandwich)
