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
ranef(fit); coef(fit); confint(fit); unclass(VarCorr(fit))
fit <- lmer(angle ~ recipe + temp + (1 | recipe:replicate), cake, REML = FALSE)
summary(fit)
drop1(fit, test = "Chisq")
names(summary(fit))

#: generalised
suppressMessages(library(lme4))
fit <- glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), cbpp, binomial)
fit
summary(fit); fixef(fit); deviance(fit); head(resid(fit), 2)
anova(fit, update(fit, . ~ . - period))
update(fit, nAGQ = 0)
update(fit, nAGQ = 9)
drop1(fit, test = "Chisq")
fit <- glmer(TICKS ~ YEAR + (1 | BROOD) + (1 | LOCATION), grouseticks, poisson)
fit
# The sixth digit of a p-value is rounding error, in a Hessian by differences.
print(summary(fit), digits = 3)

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
