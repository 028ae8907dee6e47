#: natural
library(splines)
(s <- interpSpline(c(1, 2, 4, 7), c(1, 3, 4, 8)))
predict(s, c(0, 3, 9))
predict(s, nseg = 3, deriv = 1)$y
(inverse <- backSpline(interpSpline(weight ~ height, women[1:6, ])))
predict(inverse, c(100, 118, 129))$y
(b <- interpSpline(c(1, 2, 4, 7), c(1, 3, 4, 8), bSpline = TRUE))
as.data.frame(predict(b, c(0, 3)))
c(splineOrder(s), splineKnots(b))
plot(s)
backSpline(s)
#: periodic
library(splines)
(p <- periodicSpline(c(0, 1, 2, 3, 4), c(1, 3, 2, 0.5, 1)))
polySpline(p)
predict(p, c(-1, 2.5, 9))$y
tryCatch(periodicSpline(c(0, 1, 2, 3, 4), c(1, 3, 2, 0.5, 1), period = 4), error = conditionMessage)
str(spline.des(1:10, 4:7))
#: from_data
library(splines)
s <- interpSpline(women$height[1:5], women$weight[1:5])
s
class(s)
predict(s, c(57, 59.5, 64))
predict(s, 59.5, deriv = 1)$y
length(predict(s)$x)
splineKnots(s)
splineOrder(s)
interpSpline(weight ~ height, women[1:4, ])
b <- interpSpline(weight ~ height, women[1:4, ], bSpline = TRUE)
b
class(b)
predict(b, 59.5)$y
polySpline(b)
as.data.frame(predict(s, 59:60))
plot(s)
#: described_design
library(splines)
spline.des(1:8, 4:5)
