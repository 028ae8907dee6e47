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
#: densities_of_discriminants
library(MASS)
fit <- lda(Species ~ ., iris[-(1:9), ])
plot(fit, dimen = 1, type = "both")
ldahist(iris[, 1], iris[, 5], type = "density")
#: weighted_and_tuned_estimates
library(MASS)
rlm(calls ~ year, phones, scale.est = "proposal 2", k2 = 1.5, x.ret = FALSE, model = FALSE)$s
theta.mm(0:5, rep(0.68, 6), 399, c(213, 128, 37, 18, 3, 1))
#: robust_quadratic_rules
library(MASS)
set.seed(1)
fit <- qda(Species ~ ., iris, method = "mve")
fit$ldet
fit$means
predict(fit)$posterior[71, ]
