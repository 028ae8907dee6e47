#: single-terms
library(MASS); dropterm(lm(mpg ~ wt + hp, mtcars), test = "F", sorted = TRUE)
addterm(glm(am ~ wt, binomial, mtcars), ~ . + hp, test = "Chisq")
stepAIC(glm(carb ~ wt + hp, poisson, mtcars), scope = ~ . + qsec)$anova
stepAIC(lm(mpg ~ 1, mtcars), ~ wt + factor(cyl), trace = 0)$anova
#: negative-binomial
library(MASS); n <- glm.nb(Days ~ Sex + Age, quine); n; summary(n); logLik(n); AIC(n); vcov(n)[1:2, 1:2]
suppressWarnings(anova(n)); anova(update(n, . ~ Sex), n); predict(n, quine[1:2, ], type = "response")
stepAIC(n)$anova; theta.ml(quine$Days, fitted(n)); set.seed(1); rnegbin(5, 3, 2)
summary(glm(Days ~ Eth, negative.binomial(2), quine))$coefficients
glm.nb(Days ~ Eth + offset(log(as.integer(Age))), quine)
#: box-cox
library(MASS); boxcox(dist ~ speed, data = cars, plotit = FALSE, lambda = c(-1, 0, 0.01, 1))
pdf(NULL); b <- boxcox(lm(Volume ~ Girth, trees)); b$x[which.max(b$y)]
#: ridge-and-residuals
library(MASS); r <- lm.ridge(mpg ~ wt + hp + qsec + drat, mtcars, lambda = c(0, 0.5, 10)); r; select(r); r$GCV
lm.ridge(mpg ~ wt + hp, mtcars, lambda = 2); fit <- lm(dist ~ speed, cars); head(studres(fit)); head(stdres(fit))
#: robust
library(MASS); r <- rlm(stack.loss ~ ., stackloss); r; summary(r); r$w[1:4]; vcov(r)[1, ]
predict(r, stackloss[1:2, ]); head(fitted(r), 2)
summary(rlm(mpg ~ wt, mtcars, psi = psi.bisquare, weights = gear)); coef(rlm(mpg ~ wt, mtcars, psi = psi.hampel, a = 1))
#: chi-squared-drops-from-a-linear-fit
suppressWarnings(MASS::dropterm(lm(mpg ~ wt + hp, mtcars), test = "Chisq"))
