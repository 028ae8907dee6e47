#: bivariate_t_is_exact
library(mvtnorm)
for (r in c(-0.999, -0.3, 0, 0.95)) for (df in c(0, 1, 7))
  print(pmvt(c(-1, -Inf), c(1.01, 1), df = df, corr = matrix(c(1, r, r, 1), 2))[1], digits = 11)
