#: tails-of-each-family
show <- function(family, x, ...) {
  f <- function(kind, ...) do.call(paste0(kind, family), list(...))
  cat(family, ..., ":", sprintf("%.9g", 0 + c(
    f("d", x, ...), f("d", x, ..., log = TRUE), f("p", x, ...), f("p", x, ..., lower.tail = FALSE, log.p = TRUE),
    f("q", c(0, 1e-12, 0.3, 1), ...), f("q", -40, ..., lower.tail = FALSE, log.p = TRUE))), fill = 120)
}
x <- c(-1, 0, 1e-8, 0.6, 3, 60, 2000)
show("norm", x); show("lnorm", x, 1, 0.5); show("unif", x, 0, 5); show("exp", x, 2); show("weibull", x, 0.5, 3)
show("logis", x); show("cauchy", x, 1, 2)
for (a in c(1e-4, 0.5, 1, 40, 1e6)) show("gamma", c(x, 1001000), a)
for (df in c(1, 2.5, 30, 1e9, Inf)) show("t", -x, df)
show("chisq", x, 4); show("f", x[4:7], 30, 20); show("beta", x[1:5], 0.5, 7); show("beta", c(0.01, 0.3, 0.9), 300, 700)
k <- c(-1, 0, 3, 10, 990)
show("binom", k, 10, 0.3); show("binom", k, 1000, 0.5); show("pois", k, 4); show("pois", k, 1000); show("geom", k, 0.1)
show("nbinom", k, 3, 0.4); show("nbinom", k, size = 0.5, mu = 20); show("hyper", k, 10, 7, 8)
#: non-central-families
x <- c(0.2, 1, 4); p <- c(0.01, 0.5, 0.95)
dchisq(x, 3, 2); pchisq(x, 3, 2); pchisq(x, 0, 1); pchisq(200, 10, 150, FALSE); qchisq(p, 3, 2)
dt(x, 10, 2); pt(c(-x, x), 10, 2); pt(40, 20, 39); qt(p, 3, -1)
df(x, 3, 20, 5); pf(x, 3, 20, 5, FALSE); qf(p, 3, 20, 5); dbeta(x / 5, 2, 3, 4); pbeta(x / 5, 2, 3, 4); qbeta(p, 2, 3, 4)
#: studentized-range
ptukey(c(0, 0.3, 3.5, 7), 3, 10); ptukey(4, 6, c(2, 200, Inf), lower.tail = FALSE); qtukey(c(0.9, 0.95), 3:4, 12); ptukey(3, 3, 9, 2)
#: normal-to-the-last-bit
sprintf("%.17g", c(pnorm(c(-30, -6, -2, -1, 0.3, 1.96)), pnorm(-7, log.p = TRUE), qnorm(c(1e-20, 0.01, 0.7)), dnorm(c(1, 9))))
#: recycling-and-attributes
pnorm(c(a = 0, b = 1)); dbinom(matrix(0:3, 2), 3, 0.5); dnorm(0, c(u = 0, v = 1)); pnorm(1:4, 1:2); dnorm(numeric(), 1:2)
qnorm(c(NA, NaN)); pt(NA, 1); dgamma(1, 2, scale = 3); dnorm(TRUE)
#: invalid-parameters
m <- function(e) tryCatch(e, condition = conditionMessage)
m(dnorm("a")); m(dnorm(0, 0, -1)); m(pbinom(1, 3, 2)); m(qt(c(0.5, 2), 3)); m(dgamma(1, 1, 2, 3)); m(dnbinom(1, 1, 0.5, 2)); m(dt(1))
m(dbinom(c(1, 0.5), 3, 0.5)); m(dnorm(factor(1))); m(dnorm(NULL))
#: quantiles-undo-probabilities
all(qbinom(pbinom(0:20, 20, 0.4), 20, 0.4) == 0:20); all(qpois(ppois(0:15, 3), 3) == 0:15); qbinom(0.25, 2, 0.5)
all(qpois(ppois(0:40, 3, FALSE), 3, FALSE) == 0:40); all(qhyper(phyper(1:8, 10, 7, 8), 10, 7, 8) == 1:8); qgeom(pgeom(0:4, 0.2), 0.2)
