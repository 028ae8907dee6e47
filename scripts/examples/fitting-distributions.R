# Fit a distribution by maximum likelihood, then check it: a good fit gives a straight Q-Q plot.
library(MASS)
set.seed(8)

lifetimes <- rweibull(300, shape = 2.5, scale = 1000)  # parts that wear out
gaps <- rexp(300, rate = 0.2)                          # minutes between calls
calls <- rpois(300, lambda = 12)                       # calls in an hour

# Draws the plot, and gives the typical distance from its line, in standard deviations.
check <- function(x, distribution, quantile_function, title) {
  fit <- suppressWarnings(fitdistr(x, distribution))
  cat("\n", title, "\n", sep = "")
  print(signif(fit$estimate, 3))
  expected <- do.call(quantile_function, c(list(ppoints(length(x))), fit$estimate))
  qqplot(expected, x, main = title, xlab = "Fitted quantiles", ylab = "Data")
  abline(0, 1)
  c(distance = mean(abs(sort(x) - expected)) / sd(x), AIC = AIC(fit))
}

par(mfrow = c(2, 2))
checks <- rbind(
  weibull = check(lifetimes, "weibull", qweibull, "Lifetimes as Weibull"),
  wrong = check(lifetimes, "exponential", qexp, "Lifetimes as exponential"),
  exponential = check(gaps, "exponential", qexp, "Gaps as exponential"),
  poisson = check(calls, "Poisson", qpois, "Calls as Poisson")
)
cat("\n")
print(round(checks, 2))
cat("The plot that bends is:", rownames(checks)[which.max(checks[, "distance"])], "\n")
