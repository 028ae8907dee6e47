#: thin-plate-by-gcv
suppressMessages(library(mgcv))
fit <- gam(Ozone ~ s(Wind) + s(Temp) + Month, data = airquality)
fit
summary(fit)
signif(fit$sp, 4); abs(signif(coef(fit), 3)); class(fit); AIC(fit); logLik(fit)
anova(fit)
anova(gam(Ozone ~ s(Wind) + Temp, data = airquality), fit, test = "F")
predict(fit, data.frame(Wind = c(5, 30), Temp = 70, Month = 6), se.fit = TRUE)
head(predict(fit, type = "terms"), 2)
set.seed(1); k.check(fit)
pdf(NULL); plot(fit, pages = 1, residuals = TRUE, shade = TRUE)

#: cubic-by-reml
suppressMessages(library(mgcv))
fit <- gam(accel ~ s(times, bs = "cr", k = 15), data = MASS::mcycle, method = "REML")
fit
summary(fit)
signif(fit$sp, 4); signif(coef(fit), 4); AIC(fit); logLik(fit)
summary(gam(mpg ~ s(wt, hp, k = 12) + factor(cyl), data = mtcars, method = "ML"))
print(summary(gam(uptake ~ Type + s(conc, by = Type, k = 4), data = CO2, method = "REML")), digits = 3)
print(summary(gam(weight ~ s(Time, k = 5) + s(Diet, bs = "re"), data = ChickWeight, method = "REML")), digits = 3)
summary(gam(Volume ~ te(Girth, Height, k = 3), data = trees))
summary(gam(Temp ~ s(Day, bs = "cc") + s(Wind, k = 4, fx = TRUE), data = airquality))
gam(mpg ~ wt, data = mtcars)

#: other-families
suppressMessages(library(mgcv))
fit <- gam(type ~ glu + s(age) + bmi, binomial, MASS::Pima.tr)
fit
summary(fit)
summary(gam(stations ~ s(mag) + s(depth), poisson, quakes, method = "REML"))
summary(gam(Volume ~ s(Girth) + s(Height), Gamma(log), trees))
set.seed(2); d <- gamSim(1, n = 200); head(d, 2)
summary(gam(y ~ s(x0) + s(x1) + s(x2) + s(x3), data = d))
summary(gam(y ~ s(x1) + s(x2) + ti(x1, x2, k = 4), data = d, method = "REML", select = TRUE))$edf |> round(1)
gam(y ~ s(x0) + s(x2), data = d, sp = c(0.1, -1), gamma = 1.4)

#: other-bases
suppressMessages(library(mgcv))
fit <- gam(mpg ~ s(wt, bs = "ps"), data = mtcars)
fit
signif(predict(fit, data.frame(wt = c(0, 3))), 5); signif(head(resid(fit), 2), 4)
gam(mpg ~ s(wt, bs = "ts"), data = mtcars)
concurvity(gam(mpg ~ s(wt, k = 4) + s(hp, k = 4) + am, data = mtcars)) |> round(4)
