#: continuous-grid
show <- function(f, ...) { set.seed(11); x <- f(400, ...); cat(c(...), typeof(x), sprintf("%.10g", c(x[1], sum(x), runif(1))), "\n") }
show(runif, -1, 3); show(rnorm, 1, 3); show(rexp, 3); show(rlnorm); show(rcauchy); show(rlogis); show(rweibull, 0.7, 2)
for (a in c(0, 0.01, 0.5, 1, 2, 3.7, 14, 1e4)) show(rgamma, a)
for (a in c(0, 0.01, 0.5, 1, 3, 500)) for (b in c(0.2, 1, 7)) show(rbeta, a, b)
show(rt, 3); show(rt, 3, 1); show(rf, 3, 5); show(rf, 3, 5, 2); show(rchisq, 3, 20); show(rbeta, 2, 3, 4); show(rnorm, 1:3, c(0, 2))
#: discrete-grid
show <- function(f, ...) { set.seed(11); x <- f(400, ...); cat(c(...), typeof(x), sprintf("%.13g", c(x[1], sum(as.numeric(x)), runif(1))), "\n") }
for (n in c(1, 20, 61, 100, 400, 1e7)) for (p in c(0.001, 0.3, 0.93)) show(rbinom, n, p)
for (m in c(0, 0.1, 9.99, 10, 50, 1e6, 1e10)) show(rpois, m)
for (p in c(1e-4, 0.2, 1)) { show(rgeom, p); show(rnbinom, 2.5, p); show(rnbinom, size = 2.5, mu = 1 / p) }
show(rhyper, 10, 7, 8); show(rhyper, 400, 600, 200); show(rhyper, 50, 30, 60); show(rhyper, 5, 1000, 600); show(rhyper, 5, 0, 3)
set.seed(1); rbinom(2, 3e9, 0.4); rhyper(2, 3e9, 1e9, 100); runif(1)
#: sample-grid
for (n in c(2, 7, 64, 65, 32768, 32769, 65537, 2e7, 2^31, 2^40)) for (replace in c(FALSE, TRUE)) {
  set.seed(11); x <- sample(n, min(n, 100), replace); cat(typeof(x), sprintf("%.15g", c(x[1], sum(as.numeric(x)), runif(1))), "\n")
}
for (n in c(3, 50, 201, 300)) for (replace in c(FALSE, TRUE)) {
  set.seed(11); x <- sample(n, n %/% 2, replace, 1:n %% 7 + 1); cat(x[1], sum(x), runif(1), "\n")
}
#: long-runs
set.seed(1); z <- rnorm(1e6); c(z[1], sum(z), runif(1))
k <- rbinom(2e5, 100, 0.7); c(k[1], sum(k), runif(1))
