#: resamples-cases
library(car)
set.seed(1)
b <- Boot(lm(mpg ~ wt, mtcars), R = 99)
b
summary(b)
confint(b, level = 0.8)
confint(b, type = "norm")
#: resamples-residuals
library(car)
set.seed(1)
b <- Boot(lm(mpg ~ wt, mtcars), R = 49, method = "residual")
summary(b, high.moments = TRUE, extremes = TRUE)
#: abbreviations-of-subsets
car::subsets(leaps::regsubsets(mpg ~ wt + hp + disp + drat, mtcars), legend = FALSE)
#: summarises-any-bootstrap
library(car)
set.seed(1)
b <- boot::boot(cars, function(d, i) colMeans(d[i, ]), 30)
summary(b)
vcov(b)
#: intervals-beside-estimates
set.seed(1)
car::Confint(car::Boot(lm(mpg ~ wt, mtcars), R = 99), type = "perc")
