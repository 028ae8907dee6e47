#: sammon
fit <- MASS::sammon(dist(swiss[1:8, -1]))
round(fit$points, 3)
#: ordinal-scaling
fit <- MASS::isoMDS(dist(swiss[, -1]))
round(head(fit$points, 3), 3)
#: correspondence
library(MASS)
corresp(caith, nf = 2)
corresp(~ cyl + gear, data = mtcars)
biplot(corresp(caith, nf = 2))
#: own-plots
library(MASS)
truehist(precip, h = 10)
ldahist(iris$Sepal.Width, iris$Species)
eqscplot(cars$speed, cars$dist)
parcoord(iris[1:4], var.label = TRUE)
par("mfrow")
#: widths-and-named-knots
round(c(MASS::ucv(precip), MASS::bcv(MASS::galaxies / 1000)), 3)
attr(splines::ns(1:9, knots = quantile(1:9, 0.5)), "knots")
