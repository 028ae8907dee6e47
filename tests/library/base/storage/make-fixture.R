# Writes from-gnu-r.RData. Run it in this folder with GNU R.
compiled <- compiler::cmpfun(function(x, times = 2) {
  for (i in seq_len(times)) x <- (function(v) v * 2)(x)
  x
})
adder <- (function(n, lazy, ...) function(x) x + n + lazy + sum(...))(1, 10 * 2, 100, 200)
compact <- list(1:1000, as.numeric(5:1), as.character(1:3), sort(c(2, 1)))
latin1 <- iconv("é", "UTF-8", "latin1")
library_functions <- list(sum, sd, dnorm, mean)
linear <- lm(mpg ~ poly(wt, 2) + factor(cyl), mtcars)
logistic <- glm(am ~ wt, binomial, mtcars)
expected <- unname(c(predict(linear, mtcars[1, ]), predict(logistic, mtcars[1, ], type = "response")))
save(list = ls(), file = "from-gnu-r.RData", compress = "xz")
