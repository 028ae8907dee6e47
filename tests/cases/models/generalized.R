#: elements
fit <- glm(Ozone ~ Wind + factor(Month), poisson, airquality)
names(fit); names(summary(fit)); fit$R; fit$effects[1:3]; head(weights(fit, "working")); fit
#: balanced-counts
counts <- c(18, 17, 15, 20, 10, 20, 25, 13, 12); outcome <- gl(3, 1, 9); treatment <- gl(3, 3)
fit <- glm(counts ~ outcome + treatment, family = poisson())
anova(fit, test = "Rao"); anova(fit, test = "Cp"); zapsmall(coef(fit))
#: every-link
for (link in c("logit", "probit", "cauchit", "cloglog")) print(coef(summary(glm(vs ~ mpg, binomial(link), mtcars))))
for (link in c("log", "sqrt", "identity")) print(AIC(glm(breaks ~ tension, poisson(link), warpbreaks)))
for (f in list(Gamma(identity), inverse.gaussian(), gaussian(inverse), quasi(power(1 / 3), "mu^2")))
  print(coef(glm(mpg ~ wt, f, mtcars)))
#: family-objects
binomial(); names(Gamma()); poisson()$variance(1:2); binomial()$dev.resids(c(0, 0.5), c(0.2, 0.3), 2)
make.link("cloglog")$mu.eta(c(a = 0)); family(lm(dist ~ speed, cars))
tryCatch(binomial("nonesuch"), error = conditionMessage)
#: own-link-and-family
halved <- structure(list(linkfun = function(mu) log(mu) / 2, linkinv = function(eta) exp(2 * eta),
  mu.eta = function(eta) 2 * exp(2 * eta), valideta = function(eta) TRUE, name = "halved"), class = "link-glm")
glm(breaks ~ wool, poisson(halved), warpbreaks)
own <- poisson(); own$initialize <- expression({ n <- rep(1, nobs); mustart <- y + 1 })
own$variance <- function(mu) mu^1.5; coef(summary(glm(breaks ~ tension, own, warpbreaks)))
#: dispersion-and-tests
fit <- glm(mpg ~ wt + factor(am), Gamma, mtcars); small <- update(fit, ~ wt)
print(summary(fit, dispersion = 1, correlation = TRUE), show.residuals = TRUE)
anova(fit); anova(small, fit); anova(small, fit, test = "Rao"); anova(fit, test = FALSE); sigma(fit)
#: profiles
fit <- glm(breaks ~ wool + tension, quasipoisson, warpbreaks)
suppressMessages(confint(fit)); suppressMessages(confint(fit, "woolB", level = 0.9))
suppressMessages(confint(glm(am ~ wt + I(2 * wt), binomial, mtcars)))
suppressMessages(confint(glm(am ~ wt, binomial, mtcars), test = "Rao"))
suppressMessages(confint(glm(dist ~ 1, data = cars))); profile(fit, "woolB")$woolB$tau
#: influence
fit <- glm(am ~ wt, binomial, mtcars)
head(cbind(hatvalues(fit), rstandard(fit), rstandard(fit, type = "pearson"), rstudent(fit), cooks.distance(fit), dfbetas(fit), dffits(fit)))
summary(influence.measures(fit)); head(predict(fit, type = "terms", se.fit = TRUE)$se.fit, 2)
#: weights-offsets-and-starts
w <- rep(0:2, 18); fit <- glm(breaks ~ wool, poisson, warpbreaks, weights = w, offset = log(w + 1))
summary(fit); nobs(fit); BIC(fit); head(resid(fit)); anova(fit)
fit <- glm(am ~ wt, binomial, mtcars, start = c(1, -1), trace = TRUE, epsilon = 1e-3)
glm(breaks ~ 0 + offset(log(w + 20)), poisson, warpbreaks)
glm.fit(cbind(1, cars$speed), cars$dist, family = poisson())[c("coefficients", "iter", "aic")]
#: step-halving
noted <- function(x) withCallingHandlers(x, warning = function(w) { cat(conditionMessage(w), "\n"); invokeRestart("muffleWarning") })
fit <- noted(glm(am ~ wt, binomial("log"), mtcars, start = c(-0.5, -0.1), maxit = 4))
signif(coef(fit), 5); fit$boundary
tryCatch(glm(am ~ wt, binomial("log"), mtcars), error = conditionMessage)
#: bad-input
why <- function(x) tryCatch(x, error = conditionMessage, warning = conditionMessage)
d <- data.frame(x = 1:6, y = c(1, 3, 2, 5, 4, 7))
why(glm(y / 10 ~ x, binomial, d)); why(glm(-y ~ x, poisson, d)); why(glm(y - 1 ~ x, Gamma, d))
why(glm(y ~ x, poisson, d, start = 1)); why(glm(y ~ x, poisson, d, weights = -x)); why(glm(y / 2 ~ x, poisson, d))
why(glm(y ~ log(x - 1), poisson, d)); why(glm(letters[y] ~ x, binomial, d)); why(glm(y - 1 ~ x, gaussian("log"), d))
#: quasi-variances-with-zeros
set.seed(1); x <- rnorm(100); y <- rpois(100, exp(1 + x))
for (family in list(quasi("log"), quasi("log", "mu"), quasi("log", "mu^2")))
  print(unlist(glm(y ~ x, family, start = c(1, 1))[c("deviance", "null.deviance")]))
#: poisson-identity-link-at-the-boundary
cases <- c(0, 1, 2, 3, 1, 4, 9, 18, 23, 31, 20, 25, 37, 45)
fit <- suppressWarnings(glm(cases ~ seq_along(cases), poisson("identity"), start = c(1, 1), maxit = 8))
c(fit$converged, fit$boundary)
round(coef(fit), 3)
