#: scopes
drop.scope(~ a * b + c); add.scope(~ a + b, ~ (a + b + c)^2); drop.scope(~ a + b, ~ a)
factor.scope(attr(terms(~ a + b), "factors"), list(drop = numeric(), add = attr(terms(~ a * b), "factors")))
tryCatch(drop.scope(~ a, ~ z), error = conditionMessage)
#: single-terms-of-linear-models
fit <- lm(mpg ~ wt + factor(cyl) + offset(qsec / 10), mtcars, weights = gear)
drop1(fit, test = "Chisq"); drop1(fit, ~ wt, scale = 20, k = 3); add1(fit, c("hp", "wt:factor(cyl)"), test = "F")
drop1(lm(mpg ~ wt + hp + I(wt + hp), mtcars))$Df; drop1(aov(breaks ~ wool * tension, warpbreaks), ~ ., test = "F")
suppressWarnings(add1(lm(Temp ~ Wind, airquality), ~ . + Ozone + Month))
#: single-terms-of-generalised-models
fit <- glm(cbind(ncases, ncontrols) ~ agegp + alcgp, binomial, esoph)
drop1(fit, test = "Rao"); add1(fit, ~ . + tobgp, test = "Rao")
drop1(glm(breaks ~ wool + tension, quasipoisson, warpbreaks), test = "F")
drop1(glm(mpg ~ wt + hp, data = mtcars), test = "LRT"); add1(glm(mpg ~ wt, Gamma, mtcars), ~ . + hp, test = "F")
suppressWarnings(add1(glm(Temp ~ Wind, poisson, airquality), ~ . + Ozone))
#: both-directions-with-factors
d <- transform(mtcars, cyl = factor(cyl), am = factor(am))
fit <- step(lm(mpg ~ 1, d), ~ (cyl + am + wt)^2 + qsec); fit$anova; fit$call
#: aliased-terms-go-first
fit <- step(lm(mpg ~ wt + hp + I(wt + hp) + drat, mtcars)); fit$anova
#: known-variance-and-step-limit
step(lm(Fertility ~ ., swiss), scale = 50, trace = 0)$anova; step(lm(mpg ~ ., mtcars), steps = 2, trace = 0)$anova
step(lm(mpg ~ wt + hp, mtcars), trace = 0); step(lm(mpg ~ 0 + factor(cyl) + drat + wt, mtcars), trace = 0)
step(lm(mpg ~ wt + drat + gear, mtcars), trace = 0, keep = function(m, aic) list(n = length(coef(m)), aic = aic))$keep
#: inside-a-function
choose_model <- function(d) { w <- d$carb; step(lm(mpg ~ wt + drat + hp, d, weights = w), trace = 0) }
coef(choose_model(mtcars))
full <- lm(mpg ~ ., mtcars); coef(step(lm(mpg ~ 1, mtcars), scope = list(upper = full), direction = "forward", trace = 0))
#: refusals
why <- function(call) tryCatch(call, error = conditionMessage)
why(step(lm(Temp ~ Wind + Month + I(Solar.R * 0 + Day), airquality), trace = 0))
why(step(glm(breaks ~ wool, quasipoisson, warpbreaks))); why(add1(lm(mpg ~ wt, mtcars), ~ wt))
#: tests-in-the-trace
fit <- step(lm(mpg ~ drat + gear + vs, mtcars), ~ . + wt, test = "F")
fit <- step(glm(carb ~ wt + hp, poisson, mtcars), test = "Chisq")
#: update_of_a_lone_comparison
update(y ~ x, . ~ (a > 1))
update(y ~ (1 | g), . ~ . + z)
