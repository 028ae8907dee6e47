#: panel_tools
library(lattice)
do.breaks(c(55, 80), 4)
prepanel.lmline(cars$speed, cars$dist)[1:2]
prepanel.loess(cars$speed, cars$dist)[1:2]
simpleKey(c("a", "b"), lines = TRUE)$lines$col
p <- xyplot(mpg ~ wt | factor(am) * factor(cyl), mtcars, prepanel = prepanel.lmline,
  key = simpleKey(c("a", "b"), columns = 2), panel = function(x, y, ...) {
    panel.fill("grey")
    panel.refline(h = 20)
    panel.xyplot(x, y)
    cat(panel.number(), current.row(), current.column(), length(x), "\n")
  })
p
t(p)
p[2, -1]
xyplot(dist ~ speed, cars, panel = panel.spline)


#: coplot_names_missing_rows
coplot(Ozone ~ Solar.R | factor(Month), airquality[20:45, ])


#: plots_leave_the_stream_as_r_does
set.seed(1)
fit <- MASS::lda(Species ~ ., iris)
plot(fit)
pairs(fit)
runif(1)
lattice::stripplot(Month ~ Ozone, airquality, jitter.data = TRUE)
runif(1)
lattice::xyplot(Ozone ~ Wind, airquality, groups = Month, jitter.x = TRUE, jitter.y = TRUE)
runif(1)
#: robust_ellipse
car::dataEllipse(cars$speed, cars$dist, levels = 0.9, segments = 3, robust = TRUE, draw = FALSE) |> print()


#: jitter_draws_for_every_case
set.seed(1)
lattice::densityplot(~ Ozone | factor(Month), airquality)
runif(1)
car::scatterplot(mpg ~ wt, mtcars, jitter = list(x = 1))
runif(1)
