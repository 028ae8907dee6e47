#: bands_and_cumulants
library(boot)
set.seed(3)
b <- boot(cars, function(d, i) predict(lm(dist ~ speed, d[i, ]), data.frame(speed = 1:3 * 8)), 99)
envelope(b, level = 0.9)
envelope(mat = b$t, level = 0.7, index = 2:3)
k3.linear(c(1, 4, -2, -3), c(1, 1, 1, 2))
c(b, b)$R
freq.array(rbind(c(1, 1, 3), c(2, 3, 3)))
