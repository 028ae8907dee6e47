#: nlm-steps-back-from-infinite-values
set.seed(1)
x <- rgamma(100, 3, 2)
fit <- suppressWarnings(nlm(function(p) -sum(dgamma(x, p[1], p[2], log = TRUE)), c(1, 1)))
c(round(fit$estimate, 4), fit$iterations)
#: nelder-mead-trace
banana <- function(p) 100 * (p[2] - p[1]^2)^2 + (1 - p[1])^2
fit <- optim(c(-1.2, 1), banana, control = list(trace = 1, maxit = 50))
fit <- optim(c(1, 2), function(p) sum(round(p)^2) + sin(40 * p[1]), control = list(trace = 1, maxit = 20))
#: annealing-with-own-proposals
set.seed(1)
step <- function(p) p + sample(c(-1, 1), 2, TRUE)
optim(c(5, 5), function(p) 10 * sum((p - 0.3)^2), step, method = "SANN", control = list(maxit = 30))$par
runif(1)
#: nlm_and_nls_reports
f <- function(x) structure(sum((x - 2)^4) + x[1], gradient = 4 * (x - 2)^3 + c(1, 0))
found <- nlm(f, c(10, 10), print.level = 2, iterlim = 2)
found <- nlm(function(x) -x, 1, print.level = 1)
fit <- suppressWarnings(nls(mpg ~ a * exp(b * wt), mtcars, c(a = 10, b = 0.1), list(printEval = TRUE, maxiter = 2, warnOnly = TRUE)))
