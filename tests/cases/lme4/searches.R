#: optimizers
suppressMessages(library(lme4))
fit <- lmer(Reaction ~ Days + (Days | Subject), sleepstudy)
for (name in c("nloptwrap", "Nelder_Mead")) {
  other <- update(fit, control = lmerControl(name))
  cat(other@optinfo$optimizer, other@optinfo$feval, other@theta, "\n")
}
update(fit, control = lmerControl("bobyqa")); update(fit, control = lmerControl("nlminbwrap"))
suppressWarnings(update(fit, control = lmerControl(optCtrl = list(maxeval = 20))))
is.null(update(fit, control = lmerControl(calc.derivs = FALSE))@optinfo$derivs)
invisible(update(fit, . ~ Days + (1 | Subject), REML = FALSE, verbose = 1))
update(fit, devFunOnly = TRUE)(c(1, 0, 1))
Nelder_Mead(function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2, c(-1.2, 1))[c("par", "feval")]
str(lmerControl())

#: doubts-about-a-fit
suppressMessages(library(lme4))
fit <- glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), cbpp, binomial)
fit@optinfo$feval
summary(update(fit, control = glmerControl("bobyqa")), correlation = FALSE)
suppressWarnings(summary(update(fit, control = glmerControl(optCtrl = list(maxfun = 30))), correlation = FALSE))
suppressWarnings(glmer(TICKS ~ YEAR + HEIGHT + (1 | BROOD), grouseticks, poisson))
suppressWarnings(lmer(Reaction ~ I(Days * 1e4) + (1 | Subject), sleepstudy))
suppressWarnings(glmer(Reaction ~ Days + (1 | Subject), sleepstudy, Gamma("log")))

#: resampling
suppressMessages(library(lme4))
fit <- lmer(Reaction ~ Days + (Days | Subject), sleepstudy)
bootMer(fit, fixef, 3, seed = 1)
set.seed(1); confint(fit, "beta_", method = "boot", nsim = 20)
head(simulate(fit, re.form = NULL), 2); head(simulate(fit, newdata = sleepstudy[1:20, ]), 2)
fixef(refit(fit, rev(sleepstudy$Reaction)))
plan <- expand.grid(g = factor(1:3), x = 0:1)
simulate(~ x + (1 | g), seed = 1, newdata = plan, family = poisson, newparams = list(beta = c(1, 1), theta = 0.5))

#: parts-and-diagnostics
suppressMessages(library(lme4))
fit <- lmer(Reaction ~ Days + (Days | Subject), sleepstudy)
head(hatvalues(fit), 2); head(cooks.distance(fit), 2); rePCA(fit)
head(predict(fit, se.fit = TRUE)$se.fit, 2); head(predict(fit, se.fit = TRUE, re.form = NA)$se.fit, 2)
dim(getME(fit, "Z")); getME(fit, "Lambda")[1:2, 1:2]; getME(fit, "Gp"); formula(fit, random.only = TRUE)
ranef(lmer(Yield ~ 1 | Batch, Dyestuff), drop = TRUE, condVar = FALSE)
each <- lmList(Reaction ~ Days | Subject, droplevels(sleepstudy[1:30, ]))
each; confint(each); summary(each); fixef(each)
pdf(NULL); plot(fit); plot(fit, Subject ~ resid(.)); lattice::qqmath(fit)

#: correlations-of-fixed-effects
suppressMessages(library(lme4))
fit <- lmer(Reaction ~ Days + (1 | Subject), sleepstudy)
summary(fit)$vcov; vcov(fit)@factors; length(vcov(fit, correlation = FALSE)@factors)
