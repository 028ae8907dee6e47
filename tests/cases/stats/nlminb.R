#: smooth_minima
rosenbrock <- function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2
slope <- function(x) c(-400 * x[1] * (x[2] - x[1]^2) - 2 * (1 - x[1]), 200 * (x[2] - x[1]^2))
bend <- function(x) matrix(c(1200 * x[1]^2 - 400 * x[2] + 2, -400 * x[1], -400 * x[1], 200), 2)
for (fit in list(nlminb(c(a = -1.2, b = 1), rosenbrock), nlminb(c(-1.2, 1), rosenbrock, slope),
                 nlminb(c(-1.2, 1), rosenbrock, slope, bend)))
  print(c(round(fit$par, 4), fit$convergence))
names(fit)
#: bounds
valley <- function(x) sum(c(1, rep(4, 24)) * (x - c(1, x[-25])^2)^2)
fit <- nlminb(rep(3, 25), valley, lower = 2, upper = 4)
round(fit$par, 3)
fit[c("objective", "convergence")]
#: likelihoods
loss <- function(p, x) -sum(dgamma(x, p[1], p[2], log = TRUE))
fit <- nlminb(c(1, 1), loss, x = precip, lower = 1e-6)
signif(fit$par, 4)
fit$objective
X <- cbind(1, mtcars$wt, mtcars$hp)
fit <- nlminb(numeric(3), function(b) -sum(dbinom(mtcars$am, 1, plogis(X %*% b), log = TRUE)), scale = c(1, 1, 10))
c(signif(fit$par, 3), fit$objective, fit$convergence)
#: limits
nlminb(c(-1.2, 1), function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2, control = list(iter.max = 2))[c("convergence", "iterations", "message")]
#: longest_stretch
str(na.contiguous(ts(c(1, NA, 2, 3, 4, NA, 5), start = 2000)))
