#: scattered-points
library(akima)
set.seed(1); x <- runif(30); y <- runif(30); z <- x * y
interp(x, y, z, nx = 5, ny = 4)
interpp(x, y, z, c(0.5, 2), c(0.4, 0.4))
interp(c(x, x[1]), c(y, y[1]), c(z, 1), 0.3, 0.45, duplicate = "mean")$z
tryCatch(interp(c(x, x[1]), c(y, y[1]), c(z, 1)), error = conditionMessage)
head(interp2xyz(interp(x, y, z, nx = 3, ny = 3)), 5)
