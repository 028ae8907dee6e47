#: fit-and-generics
fit <- nls(rate ~ Vm * conc / (K + conc), Puromycin, list(Vm = 200, K = 0.1), weights = conc, subset = state == "treated")
untimed <- function(x) writeLines(grep("tolerance", capture.output(x), invert = TRUE, value = TRUE))
untimed(fit); untimed(summary(fit, correlation = TRUE)); signif(vcov(fit), 5); logLik(fit); nobs(fit); signif(confint(fit), 5)
signif(head(residuals(fit)), 5); signif(predict(fit, list(conc = 1:2)), 6); names(fit); fit$call
#: nested-fits
one <- nls(mpg ~ a + b / wt, mtcars, list(a = 1, b = 10)); anova(one, nls(mpg ~ a[am + 1] + b / wt, mtcars, list(a = c(1, 1), b = 10)))
signif(coef(update(one, subset = cyl > 4)), 6)
#: partly-linear
run <- subset(DNase, Run == 1)
fit <- nls(density ~ cbind(1, 1 / (1 + exp((xmid - log(conc)) / scal))), run, list(xmid = 0, scal = 1), algorithm = "plinear")
signif(coef(summary(fit))[, 1:2], 5); fit$convInfo$finIter
#: failures
x <- 1:10; y <- 2 * x + c(1, -1); why <- function(e) tryCatch(e, condition = conditionMessage)
why(nls(y ~ a * z, start = list(a = 1))); why(nls(y ~ a * b * x, start = list(a = 1, b = 1))); why(nls(y ~ a * x^b))
why(nls(y ~ a * log(b - x), start = list(a = 1, b = 20), control = list(maxiter = 0)))
why(nls(mpg ~ a + b / wt^k, mtcars, list(a = 1, b = 10, k = 1)))
#: self-starting
show <- function(...) print(signif(coef(nls(...)), 3))
run <- subset(DNase, Run == 1); tree <- subset(Loblolly, Seed == "329")
show(density ~ SSlogis(log(conc), top, mid, s), run); show(density ~ SSfpl(log(conc), a, b, mid, s), run)
show(rate ~ SSmicmen(conc, Vm, K), Puromycin); show(height ~ SSasymp(age, a, r, k), tree); show(height ~ SSasympOrig(age, a, k), tree)
show(height ~ SSasympOff(age, a, k, c0), tree); show(density ~ SSgompertz(log(conc), a, b, c), run)
show(conc ~ SSbiexp(time, a, j, b, k), subset(Indometh, Subject == 1))
show(weight ~ SSweibull(Time, a, d, k, p), subset(ChickWeight, Chick == 6 & Time > 0)); SSlogis(1:2, 3, 1, 2)
#: start-values-lose-their-names
coef(nls(mpg ~ a + b / wt, mtcars, list(a = c(u = 1), b = c(v = 2))))
#: profile-of-a-nonlinear-fit
pr <- profile(nls(rate ~ V * conc / (K + conc), Puromycin, list(V = 200, K = 0.1)))
round(pr$K$tau, 3)
plot(pr)
#: profiling-keeps-the-trace
fit <- nls(rate ~ V * conc / (K + conc), Puromycin, list(V = 200, K = 0.1), trace = TRUE)
length(capture.output(limits <- confint(fit)))
