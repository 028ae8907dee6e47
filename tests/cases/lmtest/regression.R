#: coefficient-tests
suppressMessages({ library(lmtest); library(sandwich) }); fit <- lm(mpg ~ wt + hp, mtcars)
coeftest(fit); coeftest(fit, vcov = vcovHC, type = "HC1"); coeftest(glm(vs ~ wt, binomial, mtcars), vcov = sandwich)
coefci(fit, vcov. = vcovHC(fit))
#: robust-covariances
suppressMessages({ library(lmtest); library(sandwich) }); fit <- lm(mpg ~ wt + hp, mtcars)
for (type in c("const", "HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5")) print(diag(vcovHC(update(fit, weights = qsec), type)))
vcovCL(fit, ~ cyl); vcovCL(fit, mtcars[c("cyl", "gear")])
#: nested-fits
suppressMessages({ library(lmtest); library(sandwich) }); fit <- lm(mpg ~ wt + hp, mtcars)
lrtest(fit, update(fit, . ~ . - hp)); lrtest(fit, "wt"); lrtest(glm(vs ~ wt, binomial, mtcars))
waldtest(fit, . ~ . - hp); waldtest(fit, vcov = vcovHC, test = "Chisq")
#: unequal-variances
suppressMessages({ library(lmtest); library(sandwich) }); fit <- lm(mpg ~ wt + hp, mtcars)
bptest(fit); bptest(fit, studentize = FALSE); bptest(mpg ~ wt, ~ wt + I(wt^2), data = mtcars); bptest(update(fit, weights = qsec))
gqtest(fit); gqtest(fit, order.by = ~ wt, data = mtcars, fraction = 4)
#: autocorrelation
suppressMessages({ library(lmtest); library(sandwich) }); fit <- lm(mpg ~ wt + hp, mtcars)
dwtest(fit); dwtest(mpg ~ wt, data = mtcars, alternative = "two.sided"); dwtest(lm(eruptions ~ waiting, faithful), alternative = "less")
bgtest(fit); bgtest(fit, order = 2, type = "F")
#: functional-form
suppressMessages({ library(lmtest); library(sandwich) }); fit <- lm(mpg ~ wt + hp, mtcars)
resettest(fit); resettest(fit, power = 2, type = "regressor")
#: linearity-and-causality
suppressMessages(library(lmtest))
raintest(mpg ~ wt, order.by = ~wt, data = mtcars)
raintest(lm(dist ~ speed, cars), fraction = 0.7)
harvtest(mpg ~ wt + qsec, data = mtcars)
grangertest(egg ~ chicken, order = 3, data = ChickEgg)
grangertest(mdeaths, fdeaths)
#: rival-models
suppressMessages(library(lmtest))
jtest(mpg ~ wt, mpg ~ hp + qsec, data = mtcars)
encomptest(mpg ~ wt, mpg ~ hp + qsec, data = mtcars)
