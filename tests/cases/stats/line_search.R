#: nlm-steps-back-from-infinite-values
set.seed(1)
x <- rgamma(100, 3, 2)
fit <- suppressWarnings(nlm(function(p) -sum(dgamma(x, p[1], p[2], log = TRUE)), c(1, 1)))
c(round(fit$estimate, 4), fit$iterations)
