#: one_argument
x <- c(-170.5, -30.2, -5, -2.5, -1e-5, 0, 1e-310, 1e-8, .3, 1, 2, 3.7, 9.99, 12, 50.5, 171, 171.7, 1e5, 1e18, Inf, -Inf, NA, NaN)
options(digits = 11, warn = -1)
for (f in list(gamma, lgamma, digamma, trigamma, factorial)) {
  cat(f(x), fill = 80)
  cat(sapply(x, f), fill = 80)
}
#: beta
y <- c(-1, 0, 1e-200, .5, 3, 9.5, 10, 40, 1e3, 1e9, Inf, NA)
options(digits = 11, warn = -1)
for (a in y) cat(beta(a, y), lbeta(a, y), fill = 100)
#: choose
k <- c(-1, 0, 1, 3, 29, 30, 31, 50, 500, NA)
options(digits = 11, warn = -1)
for (n in c(-7, -2.5, 0, .5, 4, 30, 45.5, 60, 100, 1000, 1e6, Inf, NA)) cat(choose(n, k), lchoose(n, k), fill = 100)
print(c(choose(60, 30), choose(64, 32)), digits = 17)
