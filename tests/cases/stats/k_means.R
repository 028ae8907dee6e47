#: narrow_and_wide
for (algorithm in c("Hartigan-Wong", "Lloyd", "MacQueen")) for (width in c(2, 14)) for (k in c(2, 5)) {
  set.seed(k)
  x <- matrix(round(rnorm(60 * width), 1), ncol = width)
  fit <- suppressWarnings(kmeans(x, k, 3, 2, algorithm))
  cat(fit$iter, fit$ifault, fit$size, sprintf("%.17g", fit$withinss), "\n")
}
