#: print-and-compute
library(MASS)
x <- fractions(matrix(c(0.5, 1 / 3, pi, 2, 0, -0.75), 2))
x
t(x) * 2
x[2, ]
as.character(x)
sum(x[, 1])
x > 0
fractions(c(a = 0.1, b = 1e5))
rational(0.3333333) * 3
