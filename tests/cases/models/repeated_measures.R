#: sphericity
fit <- lm(as.matrix(iris[c(1:8, 51:58), 1:4]) ~ gl(2, 8))
SSD(fit)
mauchly.test(fit)
mauchly.test(fit, X = ~1)
anova(fit, X = ~1, test = "Spherical")
anova(fit, update(fit, ~1), X = ~1, test = "Wilks")
anova(fit)
