#: b-splines
library(splines)
b <- bs(c(1, 2.5, NA, 4, 9), df = 4); b; suppressWarnings(predict(b, c(0, 10)))[, ]
bs(1:4, degree = 1, knots = 2, intercept = TRUE)[, ]; splineDesign(1:8, c(4, 4.5, 5), derivs = 0:2)
splineDesign(1:6, c(0, 2.5), 3, outer.ok = TRUE)
#: natural-splines
library(splines)
n <- ns(1:6, df = 3); n; predict(n, c(-1, 8))[, ]
fit <- lm(weight ~ ns(height, 3) + splines::bs(log(height), 3), women); attr(terms(fit), "predvars")[[3]]
