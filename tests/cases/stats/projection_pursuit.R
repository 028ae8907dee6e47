#: finds_a_ridge
set.seed(1)
d <- data.frame(a = runif(200), b = runif(200), c = runif(200))
d$y <- sin(3 * (d$a - 2 * d$b)) + rnorm(200, sd = 0.05)
for (method in c("supsmu", "gcvspline")) {
  fit <- ppr(y ~ ., d, nterms = 1, max.terms = 2, sm.method = method)
  print(round(abs(fit$alpha), 1))
  print(c(fit$gof < 1.5, isTRUE(all.equal(predict(fit, d), fitted(fit))), fit$gofn[2] <= fit$gofn[1]))
}
plot(fit)
sub("[0-9. ]+$", "", capture.output(summary(fit))[c(1, 5, 9, 13)])
