#: proportional-odds
library(MASS)
h <- polr(Sat ~ Infl + Cont, weights = Freq, data = housing, Hess = TRUE)
h
summary(h)
coef(summary(h))
round(confint(h), 4)
logLik(h)
drop1(h, test = "Chisq")
anova(update(h, . ~ . - Cont), h)
predict(h, housing[c(1, 9), ], type = "probs")
predict(h, housing[c(1, 9), ])
#: proportional-odds-with-other-links
library(MASS)
for (link in c("probit", "cloglog", "loglog"))
  print(coef(polr(Sat ~ Infl, housing, Freq, method = link)), digits = 5)
summary(polr(factor(gear) ~ 1, mtcars))
car::Anova(polr(Sat ~ Infl + Cont, housing, Freq))
#: least-trimmed-squares
library(MASS)
lqs(calls ~ year, phones)
lqs(dist ~ speed, cars[-1, ], method = "lms")$crit
set.seed(1)
fit <- ltsreg(Fertility ~ ., swiss)
coef(fit)
predict(fit, swiss[1:2, ])
runif(1)
#: mm-estimates
library(MASS)
set.seed(1)
round(coef(rlm(Fertility ~ ., swiss, method = "MM")), 3)
round(coef(rlm(calls ~ year, phones, method = "MM")), 4)
huber(chem)
#: doses-and-shapes
library(MASS)
dose.p(glm(am ~ wt, binomial, mtcars), p = c(0.25, 0.5))
fit <- glm(mpg ~ wt, Gamma, mtcars)
gamma.shape(fit)
gamma.dispersion(fit)
#: log-linear-models
library(MASS)
fit <- loglm(~ Hair + Eye + Sex, HairEyeColor)
fit
anova(fit, loglm(~ Hair * Eye + Sex, HairEyeColor))
coef(fit)$Sex
loglm(Freq ~ Admit * Dept + Gender * Dept, as.data.frame(UCBAdmissions))
#: negative-binomial-fits-have-unit-dispersion
library(MASS)
fit <- glm.nb(Days ~ Sex + Eth, quine)
round(confint(fit), 5)
car::Anova(fit)
drop1(fit, test = "Chisq")
head(rstandard(fit), 2)
head(cooks.distance(fit), 2)
predict(fit, quine[1:2, ], se.fit = TRUE)$se.fit
#: huber-scale-and-successive-differences
MASS::rlm(stack.loss ~ ., stackloss, scale.est = "Huber")
MASS::contr.sdif(4)
#: robust-fits-are-drawn
fit <- MASS::rlm(dist ~ speed, cars)
plot(fit)
head(rstandard(fit), 2)
