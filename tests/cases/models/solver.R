#: offsets-and-near-collinearity
set.seed(1); show <- function(fit) print(signif(c(coef(summary(fit))[1:3, 1:2], fit$rank, sigma(fit)), 5))
for (n in c(200, 70000)) {
  x <- rnorm(n); z <- rnorm(n); e <- rnorm(n); g <- factor(sample(30, n, TRUE)); t <- seq_len(n)
  show(lm(I(1e9 + x + e) ~ I(1e6 + x) + z + g)); show(lm(e ~ I(1e8 + x) + z + g)); show(lm(e ~ t + I(t^2) + I(t^3)))
  for (gap in c(1e-2, 1e-5, 3e-8)) show(lm(e ~ x + I(x + gap * z) + g))
  show(lm(I(1 + x + 2 * z + 1e-7 * e) ~ x + I(z + 20 * x) + g)); show(lm(I(1e-150 * e) ~ I(1e120 * x) + I(1e-120 * z)))
}
#: weights-and-large-factors
set.seed(2); show <- function(fit) print(signif(c(coef(summary(fit))[1:3, 1:2], fit$rank, deviance(fit)), 5))
n <- 70000; x <- rnorm(n); z <- rnorm(n); e <- rnorm(n); g <- factor(sample(12, n, TRUE)); h <- factor(sample(5, n, TRUE))
show(lm(e ~ x + z + g, weights = 10^runif(n, -8, 8))); show(lm(e ~ x + z + g, weights = c(1e12, rep(1, n - 1))))
show(lm(e ~ 0 + g + h + x)); show(lm(e ~ g:h + x, weights = rbinom(n, 2, 0.5))); show(lm(e ~ x * h + I(2 * x) + I(g == 3) + g))
y <- rbinom(n, 1, plogis(x))
show(glm(y ~ x + I(1e5 + z) + g + h + I(2 * x), binomial)); show(glm(y ~ x + I(x + 1e-5 * z), poisson, offset = z / 10))
#: wide-with-aliases
set.seed(3); x <- matrix(rnorm(900 * 130), 900); x[, 7] <- x[, 2] - x[, 3]; x[, 120] <- 0; y <- rnorm(900)
fit <- lm(y ~ x); tail(fit$qr$pivot); signif(fit$qr$qr[1:2, 1:3], 6); signif(fit$effects[c(1:3, 200)], 6); anova(fit)
q <- qr(x); tail(q$pivot); signif(qr.coef(q, y)[6:8], 6)
fit <- lm(y[1:100] ~ x[1:100, ]); fit$rank; tail(fit$qr$pivot, 3); signif(coef(fit)[1:2], 6)
