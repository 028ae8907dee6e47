#: printed_shingles
library(lattice)
w <- equal.count(c(1, 3, 4, 4, 7, 9, 12, 15, 20), 3, overlap = 0.2)
w
summary(w)
w[1:3]
#: summaries_and_strips
library(lattice)
p <- xyplot(mpg ~ wt | factor(cyl) * factor(am), mtcars)
dimnames(p)
summary(p)
summary(xyplot(mpg ~ wt, mtcars))
update(p, strip = function(...) strip.default(..., style = 1))
update(p, strip = strip.custom(strip.names = TRUE, strip.levels = FALSE))
#: order_of_spine_levels
print(spineplot(factor(am) ~ factor(cyl), mtcars, ylevels = 1:2))
plot(factor(am) ~ wt, mtcars, ylevels = 2:1)
#: shingle_labels
w <- lattice::equal.count(airquality$Wind, 3, overlap = 0.2)
dimnames(lattice::xyplot(Temp ~ Day | w, airquality))
summary(lattice::xyplot(Temp ~ Day | w, airquality))$packet.sizes
