#: natural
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
