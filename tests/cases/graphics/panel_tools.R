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
