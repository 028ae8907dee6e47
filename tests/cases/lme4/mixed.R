#: random-slopes
suppressMessages(library(lme4))
fit <- lmer(Reaction ~ Days + (Days | Subject), sleepstudy)
fit
summary(fit)
isS4(fit); class(fit)
fixef(fit); VarCorr(fit); as.data.frame(VarCorr(fit)); getME(fit, "theta")
head(ranef(fit)$Subject, 2); head(coef(fit)$Subject, 2); head(as.data.frame(ranef(fit)), 2)
logLik(fit); AIC(fit); sigma(fit); ngrps(fit); df.residual(fit)
as.matrix(vcov(fit))
anova(fit)
plain <- lmer(Reaction ~ Days + (Days || Subject), sleepstudy)
VarCorr(plain)
anova(fit, plain)
predict(fit, data.frame(Days = 1, Subject = c("308", "new")), allow.new.levels = TRUE)
head(predict(fit, re.form = NA), 2); head(resid(fit), 2); head(fitted(fit), 2)
confint(fit, method = "Wald")

#: crossed-and-nested
suppressMessages(library(lme4))
summary(lmer(diameter ~ 1 + (1 | plate) + (1 | sample), Penicillin))
fit <- lmer(strength ~ 1 + (1 | batch/cask), Pastes, REML = FALSE)
fit
summary(fit)
lmer(Yield ~ 1 + (1 | Batch), Dyestuff2)
fit <- lmer(Yield ~ 1 + (1 | Batch), Dyestuff)
ranef(fit); coef(fit); signif(confint(fit), 3); unclass(VarCorr(fit))
fit <- lmer(angle ~ recipe + temp + (1 | recipe:replicate), cake, REML = FALSE)
summary(fit)
drop1(fit, test = "Chisq")
names(summary(fit))

#: generalised
suppressMessages(library(lme4))
# lme4 stops its search up to 1e-4 short of the optimum, so three digits are compared.
fit <- glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), cbpp, binomial)
print(fit, digits = 3)
signif(coef(summary(fit))[, 1:3], 3); signif(deviance(fit), 5); signif(head(resid(fit), 2), 3)
anova(fit, update(fit, . ~ . - period))
update(fit, nAGQ = 0)
update(fit, nAGQ = 9)
print(summary(glmer(TICKS ~ YEAR + (1 | BROOD) + (1 | LOCATION), grouseticks, poisson)), digits = 2)

#: simulated-and-saved
suppressMessages(library(lme4))
fit <- lmer(Reaction ~ Days + (Days | Subject), sleepstudy)
head(simulate(fit, 2, seed = 1), 3)
vcov(fit); sqrt(diag(vcov(fit)))
saveRDS(fit, path <- tempfile()); fixef(readRDS(path)); readRDS(path)@theta
fixef(suppressMessages(update(fit, . ~ . + I(2 * Days))), add.dropped = TRUE)
head(simulate(glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), cbpp, binomial), seed = 1)$sim_1, 3)

#: wald-tests-of-terms
suppressMessages(library(lme4))
fit <- lmer(weight ~ Time * Diet + (1 | Chick), ChickWeight)
car::Anova(fit); car::Anova(fit, type = 3)
