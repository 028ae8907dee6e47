#: penalised-terms
library(survival)
fit <- coxph(Surv(time, status) ~ sex + pspline(age, df = 3), lung)
fit; summary(fit); anova(fit); logLik(fit); cox.zph(fit)
predict(fit, data.frame(age = c(30, 60), sex = 1), se.fit = TRUE)
coxph(Surv(futime, fustat) ~ rx + ridge(age, ecog.ps, df = 1), ovarian)
survreg(Surv(time, status) ~ sex + pspline(age, df = 2), lung)

#: frailties
library(survival)
fit <- suppressWarnings(coxph(Surv(time, status) ~ age + sex + frailty(id), kidney))
summary(fit); head(predict(fit)); head(resid(fit))
coxph(Surv(time, status) ~ rx + frailty(litter, dist = "gauss"), rats)
coxph(Surv(time, status) ~ age + frailty(disease), kidney)
coxph(Surv(time, status) ~ sex + frailty(inst, df = 3), lung)

#: exact-ties-and-time-transforms
library(survival)
summary(coxph(Surv(time, status) ~ age + sex, lung, ties = "exact"))
clogit(case ~ spontaneous + strata(education), infert)
coxph(Surv(time, status) ~ trt + karno + tt(karno), veteran, tt = function(x, t, ...) x * log(t + 20))
coxph(Surv(time, status) ~ ph.ecog + tt(age), lung)

#: predicted-curves
library(survival)
fit <- coxph(Surv(time, status) ~ age + strata(sex), lung)
quantile(survfit(fit, data.frame(age = c(50, 60))), 0.5)
survfit(fit, start.time = 100); head(survfit(fit, ctype = 1)$surv)
head(summary(survfit(fit, stype = 1), data.frame = TRUE), 3)
head(basehaz(fit, data.frame(age = c(50, 60))), 2)
fit <- coxph(Surv(start, stop, event) ~ transplant + age, heart, id = id); fit
paths <- data.frame(start = c(0, 50, 0), stop = c(50, 400, 300), event = 0,
  transplant = factor(c(0, 1, 0)), age = 1, who = c(1, 1, 2))
summary(survfit(fit, paths, id = who), times = c(20, 200))

#: concordances
library(survival)
both <- coxph(Surv(time, status) ~ age + sex, lung); one <- update(both, . ~ age)
concordance(both, one); concordance(both, newdata = lung[1:50, ]); concordance(both, ymax = 300)
for (way in c("S", "n/G2", "I")) print(concordance(both, timewt = way))
concordance(update(one, . ~ . + strata(sex))); concordance(lm(mpg ~ wt, mtcars))
concordance(Surv(time, status) ~ age + ph.ecog, lung)
resid(both, "dfbeta", collapse = lung$sex); predict(both, collapse = lung$sex, se.fit = TRUE)

#: parametric-extensions
library(survival)
fit <- survreg(Surv(time, status) ~ age + sex, lung)
for (type in c("dfbeta", "dfbetas", "ldcase", "ldresp", "ldshape")) print(head(resid(fit, type), 2))
head(predict(fit, type = "terms"), 2); summary(fit, correlation = TRUE)
summary(update(fit, cluster = inst)); summary(update(fit, dist = "t"))
weeks <- modifyList(survreg.distributions$weibull, list(trans = function(y) log(y / 7), itrans = function(y) 7 * exp(y)))
update(fit, dist = weeks)

#: tests-of-terms
library(survival)
car::Anova(coxph(Surv(time, status) ~ age * sex + factor(ph.ecog), lung))
car::Anova(coxph(Surv(time, status) ~ karno + celltype + strata(trt), veteran), type = 3)

#: averaged-curves
library(survival)
curves <- survfit(coxph(Surv(time, status) ~ age + sex, lung), lung[1:6, ])
aggregate(curves); means <- aggregate(curves, c(1, 1, 2, 2, 2, 1)); means; head(means$surv, 2); means$newdata
