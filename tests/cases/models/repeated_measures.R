#: sphericity
fit <- lm(as.matrix(iris[c(1:8, 51:58), 1:4]) ~ gl(2, 8))
SSD(fit)
mauchly.test(fit)
mauchly.test(fit, X = ~1)
anova(fit, X = ~1, test = "Spherical")
anova(fit, update(fit, ~1), X = ~1, test = "Wilks")
anova(fit)
#: influence-for-each-response
fit <- lm(cbind(mpg, hp) ~ wt, mtcars)
head(cbind(rstandard(fit), rstudent(fit), cooks.distance(fit)), 2)
#: projections-by-stratum
round(head(proj(aov(yield ~ N * P + Error(block), npk))$Within[, "Residuals"]), 4)
#: type-two-multivariate-tests
car::Anova(lm(cbind(mpg, hp) ~ wt + factor(cyl), mtcars), test = "Wilks")
fit <- lm(as.matrix(iris[c(1:8, 51:60), 1:4]) ~ rep(c("a", "b"), c(8, 10)))
tests <- car::Anova(fit, idata = data.frame(part = gl(4, 1)), idesign = ~part)
tests
summary(tests, multivariate = FALSE)
