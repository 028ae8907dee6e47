#: tables_as_fits
library(lmtest)
table <- coeftest(glm(am ~ wt, binomial, mtcars))
list(nobs(table), logLik(table), coef(table), df.residual(table))
#: formulas_and_matrices
library(lmtest)
grangertest(ChickEgg, order = 3)
lrtest(mpg ~ wt + hp, mpg ~ wt, data = mtcars)
waldtest(mpg ~ wt + hp, mpg ~ wt, data = mtcars)
#: rivals_with_other_covariances
library(lmtest)
a <- lm(mpg ~ wt, mtcars)
b <- lm(mpg ~ hp, mtcars)
jtest(a, b, vcov. = sandwich::vcovHC)
encomptest(a, b, vcov. = sandwich::vcovHC)
petest(a, lm(log(mpg) ~ wt, mtcars), vcov. = sandwich::vcovHC)
