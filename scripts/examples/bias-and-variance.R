# How flexible should a model be? Error on the training data always falls as terms are added.
# Cross-validation shows what happens on new data: bias falls, then variance takes over.
library(boot)
set.seed(1)

n <- 60
d <- data.frame(x = runif(n, -2, 2))
d$y <- d$x^3 - 2 * d$x + rnorm(n)  # the truth is a cubic

curve_at <- function(degree) {
  fit <- glm(y ~ poly(x, degree), data = d)
  c(degree = degree, training = mean(residuals(fit)^2), validation = cv.glm(d, fit)$delta[1])
}
errors <- as.data.frame(t(sapply(1:12, curve_at)))
print(round(errors, 2), row.names = FALSE)

matplot(errors$degree, errors[-1], type = "b", pch = 19, lty = 1, log = "y",
        xlab = "Degree", ylab = "Mean squared error")
legend("topleft", names(errors)[-1], col = 1:2, pch = 19)

best_degree <- which.min(errors$validation)
cat("Cross-validation chooses degree", best_degree, "\n")
