#: columns_are_filled_in
e1071::impute(airquality[4:7, 1:2])
e1071::impute(as.matrix(airquality[4:8, 1:2]), "mean")
#: small_measures
library(e1071)
moment(c(1, 4, NA, -9), 3, absolute = TRUE, center = TRUE, na.rm = TRUE)
moment(c(1, NA))
sigmoid(c(a = 0, b = 1))
hamming.distance(c(1, 0, 1), c(1, 1, 0))
hamming.distance(rbind(a = c(1, 0, 1), b = c(1, 1, 0), c = 0))
