#: binding-names
x <- c(a = 1, b = 2); y <- 3:4; m <- matrix(1:4, 2, dimnames = list(c("r", "s"), c("u", "v")))
cbind(x, y); rbind(x, y); cbind(1, y); cbind(k = 1, y + 1, m); rbind(m, z = 0, y); cbind(y, NULL, x)
rbind(c(p = 1, q = 2), x); cbind(matrix(1:2), x); rbind(TRUE, 2L); cbind("a", c("b", "c"))
passed <- function(...) cbind(...)
passed(x, y, 5); do.call(rbind, list(a = 1:2, 3:4)); do.call(cbind, list(x, y))
#: products-and-systems
set.seed(1)
m <- matrix(rnorm(60), 20, dimnames = list(NULL, c("a", "b", "c"))); v <- rnorm(20)
exact <- function(x) { print(attributes(x)); cat(sprintf("%.10g", x), fill = TRUE) }
exact(crossprod(m)); exact(crossprod(m, v)); exact(crossprod(v, m)); exact(crossprod(v)); exact(v %*% v)
exact(v %*% m); exact(t(m) %*% m); exact(solve(crossprod(m))); exact(solve(crossprod(m), 1:3))
exact(solve(crossprod(m), crossprod(m, v))); exact(diag(crossprod(m))); exact(colMeans(m)); exact(diag(2))
tryCatch(solve(matrix(c(1, 2, 2, 4), 2)), error = conditionMessage)
#: decomposition-to-the-bit
set.seed(2)
for (n in c(7, 16, 37, 100)) {
  x <- cbind(1, matrix(rnorm(3 * n), n)); y <- rnorm(n)
  cat(sprintf("%a", c(qr(x)$qraux, lm.fit(x, y)$coefficients)), fill = TRUE)
}
