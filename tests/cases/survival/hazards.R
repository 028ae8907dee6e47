#: cox
library(survival)
fit <- coxph(Surv(time, status) ~ age + sex + factor(ph.ecog), lung)
fit
names(fit)
summary(fit)
names(summary(fit))
fit$means; fit$assign
anova(fit)
logLik(fit); AIC(fit); BIC(fit); extractAIC(fit); confint(fit)
anova(update(fit, . ~ . - age), fit)
drop1(update(fit, data = lung[-14, ]), test = "Chisq")
for (type in c("martingale", "deviance", "score", "schoenfeld", "dfbeta", "dfbetas", "scaledsch")) print(head(resid(fit, type), 2))
for (type in c("lp", "risk", "expected", "terms", "survival")) print(head(predict(fit, type = type), 2))
new <- data.frame(age = c(50, 70), sex = 1:2, ph.ecog = 1)
predict(fit, new, type = "risk", se.fit = TRUE)
concordance(update(fit, . ~ age + sex)); update(fit, . ~ age + sex)$concordance
cox.zph(fit)
z <- cox.zph(fit, transform = "rank", terms = FALSE)
z
head(cox.zph(fit)$y, 2); cox.zph(fit)$var; names(z)
curves <- survfit(fit, new)
curves
names(curves)
summary(curves, times = c(100, 300))
summary(survfit(fit), times = c(100, 300))
head(basehaz(fit, centered = FALSE), 3)
pdf(NULL); plot(curves); plot(z[1])

#: cox-strata-weights-and-intervals
library(survival)
fit <- coxph(Surv(time, status) ~ age + strata(sex), lung, ties = "breslow")
summary(fit)
survfit(fit, data.frame(age = 60))
survfit(fit, data.frame(age = 60, sex = 2))
head(basehaz(fit), 2); head(predict(fit), 3)
coxph(Surv(start, stop, event) ~ age * transplant + offset(year / 10), heart, weights = 1 + id %% 2)
summary(coxph(Surv(time, status) ~ rx + cluster(litter), rats))
coxph(Surv(time, status) ~ rx, rats, cluster = litter)
coxph(Surv(time, status) ~ 1, aml)
coxph(Surv(time, status) ~ age + I(2 * age), lung)
concordance(Surv(time, status) ~ age, lung)

#: accelerated-failure
library(survival)
fit <- survreg(Surv(time, status) ~ age + sex + ph.ecog, lung)
fit
names(fit); fit$icoef; fit$idf
summary(fit)
vcov(fit); logLik(fit); AIC(fit)
anova(fit)
anova(update(fit, . ~ . - age), fit)
predict(fit, data.frame(age = 60, sex = 1:2, ph.ecog = 1), type = "quantile", p = c(0.1, 0.5), se.fit = TRUE)
head(predict(fit)); head(resid(fit)); head(resid(fit, "deviance"))
summary(survreg(Surv(futime, fustat) ~ rx, ovarian, dist = "exponential"))
survreg(Surv(futime, fustat) ~ rx, ovarian, dist = "exponential")
for (dist in c("lognormal", "loglogistic", "logistic")) print(summary(survreg(Surv(futime, fustat) ~ age, ovarian, dist = dist)))
summary(survreg(Surv(durable, durable > 0, type = "left") ~ age + quant, tobin, dist = "gaussian"))
survreg(Surv(time, status) ~ age + strata(sex), lung)
summary(survreg(Surv(time, status) ~ age + strata(sex), lung))
survreg(Surv(time, status) ~ 1, lung)
qsurvreg(0.3, 2, 0.5); psurvreg(3, 1, 0.5, "lognormal"); unname(dsurvreg(3, 1, 0.5))

#: episodes-and-matched-sets
library(survival)
head(survSplit(Surv(time, status) ~ age + sex, lung, cut = c(100, 400), episode = "e"), 4)
survSplit(Surv(time, status) ~ ., veteran[1:2, ], cut = 100, id = "id")
clogit(case ~ spontaneous + induced + strata(stratum), infert)

#: excluded-rows
library(survival)
fit <- coxph(Surv(time, status) ~ age + ph.ecog, lung, na.action = na.exclude)
which(is.na(resid(fit))); head(fitted(fit), 2)
pdf(NULL); termplot(fit)
head(resid(survreg(Surv(futime, fustat) ~ age, ovarian), "matrix"), 4)

#: tiny-p-values
library(survival)
fit <- survreg(Surv(futime, death) ~ age + sex, mgus2)
fit
summary(fit)
