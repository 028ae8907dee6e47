#: roots
str(uniroot(function(x, a) x^3 - a, c(0, 4), a = 7, tol = 1e-9)); uniroot(function(x) x - 1, c(1, 2))$iter
unlist(uniroot(function(x) exp(x) - 2, c(0, 0.2), extendInt = "yes"))
unlist(uniroot(function(x) exp(x) - 2, c(1, 2), extendInt = "upX"))
tryCatch(uniroot(function(x) NA, 0:1), error = conditionMessage)
#: minima-on-an-interval
optimize(function(x) sin(x) + x / 5, c(0, 3), maximum = TRUE); optimise(function(x, m) abs(x - m), lower = 0, upper = 9, m = 2)
#: integrals
integrate(dnorm, -Inf, Inf); integrate(dnorm, -1.96, 1.96); integrate(function(x) 1 / ((x + 1) * sqrt(x)), 0, Inf)
integrate(exp, -Inf, 0); integrate(sin, pi, 0)
for (f in c(log, function(x) abs(x - 0.3)^-0.5)) str(integrate(f, 0, 1)[c("value", "subdivisions")], digits.d = 10)
integrate(function(x) sin(x) / x, 0, Inf, stop.on.error = FALSE); integrate(function(x) x^-2, 0, 1, stop.on.error = FALSE)
tryCatch(integrate(function(x) 1 / x, 0, 1), error = conditionMessage)
tryCatch(integrate(function(x) 2, 0, 1), error = conditionMessage)
#: optim-methods
f <- function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2
g <- function(x) c(-400 * x[1] * (x[2] - x[1]^2) - 2 * (1 - x[1]), 200 * (x[2] - x[1]^2))
show <- function(...) { r <- optim(c(a = -1.2, b = 1), f, ...); cat(r$par, signif(r$value, 4), r$counts, r$convergence, r$message, "\n") }
show(); show(g, method = "BFGS"); show(method = "BFGS"); show(g, method = "CG"); show(g, method = "CG", control = list(type = 2))
show(g, method = "L-BFGS-B"); show(method = "L-BFGS-B", lower = -2, upper = c(0.8, 2)); show(method = "L-BFGS-B", lower = c(-1, 1.2))
show(control = list(maxit = 20)); show(control = list(parscale = c(2, 0.5))); show(method = "L-BFGS-B", control = list(maxit = 3))
set.seed(1); show(method = "SANN", control = list(maxit = 300)); runif(1)
show(g, method = "BFGS", control = list(trace = 1)); show(g, method = "L-BFGS-B", control = list(trace = 1))
optimHess(c(a = 1, b = 1), f, g); constrOptim(c(0.15, 0.5), f, g, ui = rbind(c(-1, 0), c(1, -1)), ci = c(-0.9, -0.6))[1:4]
#: optim-likelihood
x <- c(2.1, 3.7, 1.2, 5.5, 4.1, 2.8)
loglik <- function(p, x) sum(p[1] * log(p[2]) + (p[1] - 1) * log(x) - p[2] * x - lgamma(p[1]))
optim(c(shape = 2, rate = 1), loglik, x = x, control = list(fnscale = -1), hessian = TRUE)
optim(1, function(m) sum((x - m)^2), method = "Brent", lower = 0, upper = 9)
tryCatch(optim(c(1, 1), function(p) NA), error = conditionMessage)
#: nlm
r <- nlm(function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2, c(-1.2, 1), hessian = TRUE); r[-c(1, 3)]
x <- c(2.1, 3.7, 1.2, 5.5); nlm(function(p) sum(p[2] + (x - p[1])^2 / 2 / exp(2 * p[2])), c(1, 1))[-3]
