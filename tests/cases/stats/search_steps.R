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
