#: vif
suppressMessages(library(car)); d <- transform(mtcars, cyl = factor(cyl), am = factor(am))
vif(lm(mpg ~ wt + hp, d)); vif(lm(mpg ~ cyl + am + wt, d)); vif(glm(vs ~ wt + am, binomial, d))
tryCatch(vif(lm(mpg ~ wt, d)), error = conditionMessage)
tryCatch(vif(lm(mpg ~ wt + I(2 * wt) + hp, d)), error = conditionMessage)
#: anova-linear
suppressMessages(library(car)); d <- transform(mtcars, cyl = factor(cyl), am = factor(am))
fit <- lm(mpg ~ cyl * am + wt, d)
Anova(fit); Anova(fit, type = 3); Anova(fit, white.adjust = TRUE); Anova(aov(yield ~ block + N * P * K, npk))
#: anova-generalized
suppressMessages(library(car)); d <- transform(mtcars, cyl = factor(cyl), am = factor(am))
fit <- glm(carb ~ wt * am + cyl, quasipoisson, d)
Anova(fit); Anova(fit, type = "III"); Anova(fit, test = "Wald"); Anova(fit, test = "F")
#: linear-hypotheses
suppressMessages(library(car)); d <- transform(mtcars, cyl = factor(cyl), am = factor(am))
fit <- lm(mpg ~ wt + hp, d)
linearHypothesis(fit, c("wt = 0", "hp = 2*wt + 1")); linearHypothesis(fit, c(0, 1, -1), rhs = 2)
linearHypothesis(fit, "wt + hp = -3", white.adjust = "hc1"); linearHypothesis(glm(vs ~ wt + am, binomial, d), "wt")
linearHypothesis(lm(mpg ~ cyl * am, d), "cyl6:am1 = cyl8:am1", test = "Chisq")
#: levene
suppressMessages(library(car)); d <- transform(mtcars, cyl = factor(cyl), am = factor(am))
leveneTest(mpg ~ cyl * am, d); leveneTest(d$mpg, d$cyl, center = mean); leveneTest(lm(mpg ~ cyl, d))
tryCatch(leveneTest(mpg ~ wt, d), error = conditionMessage); tryCatch(leveneTest(mpg ~ cyl + am, d), error = conditionMessage)
#: residual-checks
suppressMessages(library(car)); d <- transform(mtcars, cyl = factor(cyl), am = factor(am))
fit <- lm(mpg ~ wt + hp, d); set.seed(1)
durbinWatsonTest(fit); dwt(fit, 2, alternative = "positive"); ncvTest(fit); ncvTest(fit, ~ wt + hp)
outlierTest(fit); outlierTest(lm(dist ~ speed, cars), cutoff = 0.5)
