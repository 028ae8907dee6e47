#: several_responses
library(car)
fit <- lm(cbind(mpg, hp) ~ wt + qsec, mtcars)
linearHypothesis(fit, "wt")
print(linearHypothesis(fit, c("wt = 2 * qsec", "qsec")), SSP = FALSE)
summary(Manova(fit))
repeated <- lm(cbind(mpg, disp, hp) ~ factor(am), mtcars)
summary(Anova(repeated, idata = data.frame(t = factor(1:3)), idesign = ~t))
#: robust_and_ordinal_fits
library(car)
library(MASS)
Anova(rlm(mpg ~ wt + factor(cyl), mtcars))
vif(polr(factor(gear) ~ wt + hp, mtcars, Hess = TRUE))
summary(rlm(mpg ~ wt, mtcars, k = 2), method = "XtWX")
rlm(mpg ~ wt, mtcars, init = c(30, -5))
set.seed(1)
rlm(mpg ~ wt, mtcars, init = "lts")$conv
#: tests_and_predictions_beside_coefficients
library(car)
m <- lm(mpg ~ wt + hp + qsec, mtcars)
compareCoefs(m, update(m, . ~ . - hp), zvals = TRUE, pvals = TRUE)
compareCoefs(m, pvals = TRUE)
new <- data.frame(wt = 3:4, hp = 100, qsec = 18)
Predict(m, new, interval = "confidence", vcov. = hccm)
Predict(m, new, interval = "prediction", se.fit = TRUE, vcov. = hccm(m))
Recode(1:5, "1:2 = 'a'; else = 'b'")
#: powers_of_matrices_and_shifts
library(car)
boxTidwell(mtcars$mpg, cbind(mtcars$wt))
boxTidwell(mtcars$mpg, as.matrix(mtcars[c("wt", "hp")]), cbind(mtcars$am))
summary(powerTransform(mtcars[c("mpg", "hp")], family = "yjPower"))
print(MASS::logtrans(mpg ~ wt, data = mtcars, alpha = c(1, 2, 3), plotit = FALSE))
str(MASS::logtrans(lm(mpg ~ wt + hp, mtcars)))
#: known_covariance
W <- 0.5^abs(outer(1:8, 1:8, "-"))
MASS::lm.gls(mpg ~ wt, mtcars[1:8, ], W = W, inverse = TRUE)[c("coefficients", "residuals")]
coef(MASS::lm.gls(mpg ~ wt, mtcars[1:8, ], W = W))
names(ggplot2::fortify(lm(dist ~ 1, cars), cars))
