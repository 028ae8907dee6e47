#: splines-in-an-additive-model
suppressMessages(library(gam))
Wage <- ISLR2::Wage
m3 <- gam(wage ~ s(year, 4) + s(age, 5) + education, data = Wage)
m3
summary(m3)
m1 <- gam(wage ~ s(age, 5) + education, data = Wage)
m2 <- gam(wage ~ year + s(age, 5) + education, data = Wage)
anova(m1, m2, m3, test = "F")
anova(m3)
class(m3); signif(coef(m3), 6); m3$nl.df; m3$nl.chisq; m3$df.residual; deviance(m3); AIC(m3)
round(head(m3$smooth, 2), 5); head(m3$var, 2)
head(predict(m2, newdata = Wage)); head(predict(m2))
predict(m3, data.frame(year = 2012, age = c(10, 33.5), education = "2. HS Grad"))

lapply(predict(m3, type = "terms", se.fit = TRUE), function(x) round(head(x, 2), 4))
lapply(predict(m3, se.fit = TRUE), head, 2)
pdf(NULL); plot(m3, se = TRUE, col = "blue")
plot.Gam(lm(wage ~ ns(year, 4) + ns(age, 5) + education, data = Wage), se = TRUE, col = "red")

#: logistic-and-parametric
suppressMessages(library(gam))
fit <- gam(I(wage > 250) ~ year + s(age, df = 5) + education, family = binomial, data = ISLR2::Wage, subset = education != "1. < HS Grad")
summary(fit)
signif(coef(fit), 5); fit$nl.df
data(kyphosis)
k <- gam(Kyphosis ~ s(Age, 4) + Number, family = binomial, data = kyphosis, trace = TRUE)
head(predict(k, type = "response")); k$nl.df
summary(gam(mpg ~ wt + hp, data = mtcars))
summary(gam(Ozone ~ s(Wind) + s(Temp), data = airquality))

#: local-regression
suppressMessages(library(gam))
fit <- gam(wage ~ s(year, df = 4) + lo(age, span = 0.7) + education, data = ISLR2::Wage)
summary(fit)
signif(coef(fit), 5); fit$nl.df
two <- gam(mpg ~ lo(wt, qsec, span = 0.7) + am, data = mtcars)
two
signif(coef(two), 5); two$nl.df
one <- gam(dist ~ lo(speed), data = cars)
coef(one); one$nl.df; head(fitted(one)); head(one$var); predict(one, data.frame(speed = 11.5))
gam(Sepal.Width ~ lo(Sepal.Length, Petal.Width, span = 0.6), data = iris)
pdf(NULL); plot(two)
fit <- gam(mpg ~ s(wt, 1) + lo(hp, degree = 2, span = 0.8), data = mtcars)
fit
BIC(fit)
