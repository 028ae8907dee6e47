#: quantiles_of_t
library(mvtnorm)
qmvt(0.95, df = 10, corr = matrix(1), tail = "both")$quantile
set.seed(1)
round(qmvt(0.95, df = 10, corr = matrix(c(1, 0.5, 0.5, 1), 2), tail = "both")$quantile, 2)
round(qmvt(0.9, df = 5, corr = diag(3))$quantile, 1)
#: all_pairwise_differences_have_the_studentised_range
library(mvtnorm)
set.seed(1)
for (k in c(3, 4, 6)) {
  pairs <- combn(k, 2, function(at) replace(numeric(k), at, c(1, -1)))
  corr <- crossprod(pairs) / 2
  limit <- rep(2.5, ncol(pairs))
  print(abs(pmvt(-limit, limit, df = 12, corr = corr)[[1]] - ptukey(2.5 * sqrt(2), k, 12)) < 0.002)
  print(abs(pmvnorm(-limit, limit, corr = corr)[[1]] - ptukey(2.5 * sqrt(2), k, Inf)) < 0.002)
  print(abs(qmvt(0.95, tail = "both", df = 12, corr = corr)$quantile - qtukey(0.95, k, 12) / sqrt(2)) < 0.02)
}
