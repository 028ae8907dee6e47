#: ordinal_profiles
library(MASS)
fit <- polr(Sat ~ Infl, housing, weights = Freq, Hess = TRUE)
traces <- profile(fit)
class(traces)
round(traces[[1]]$z, 3)
confint(traces)
plot(traces)
summary(fit, correlation = TRUE)
#: robust_tables
library(MASS)
fit <- rlm(mpg ~ wt + hp, mtcars)
anova(fit)
summary(fit, correlation = TRUE)
#: resistant_interfaces
library(MASS)
lqs(as.matrix(stackloss[1:2]), stackloss[, 4])
fit <- lqs(stack.loss ~ ., stackloss, method = "S", nsamp = "exact")
fit
head(fitted(fit), 3)
ltsreg(stack.loss ~ Air.Flow, stackloss)
#: log_linear_formulas
library(MASS)
loglm(~ 1 + 2, HairEyeColor[, , 1])
cells <- as.data.frame(HairEyeColor)
loglm(Freq ~ .^2, cells)
loglm(Freq ~ Hair + Eye, cells, subset = Sex == "Male")
#: small_aids
library(MASS)
glm.convert(glm.nb(Days ~ Sex, quine))$call$family$link
is.fractions(fractions(0.5))
con2tr(list(x = 1:2, y = 1:2, z = diag(2)))
plot(corresp(caith))
