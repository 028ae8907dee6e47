#: spline_within_and_beyond_the_points
library(akima)
x <- c(1, 2, 4, 5, 7, 10)
y <- c(1, 4, 3, 8, 8, 2)
aspline(x, y, n = 5)
aspline(x, y, xout = c(-5, 0, 1.5, 9, 11, 20))$y
aspline(1:2, c(2, 5), n = 3)$y
aspline(c(3, 1, 2, 2, 5, NA, 6), c(1, 2, 3, 5, 4, 1, NA), n = 4)
#: linear_on_a_grid
akima::bilinear(1:3, 1:3, outer(1:3, c(1, 4, 9)), c(1.5, 2.2, 5), c(1.5, 3, 1))
