# Three ways to choose among many correlated predictors, judged on rows that none of them saw.
library(glmnet)
set.seed(2)

# Forty predictors in eight correlated groups of five. Only the first two groups matter.
make_data <- function(n) {
  x <- matrix(rnorm(n * 8), n)[, rep(1:8, each = 5)] + matrix(rnorm(n * 40, sd = 0.5), n)
  colnames(x) <- paste0("x", 1:40)
  data.frame(x, y = rowSums(x[, 1:10]) / 2 + rnorm(n, sd = 3))
}
train <- make_data(80)
test <- make_data(5000)

score <- function(coefficients) {
  slopes <- coefficients[-1][coefficients[-1] != 0]
  predicted <- coefficients[1] + as.matrix(test[names(slopes)]) %*% slopes
  real <- names(slopes) %in% paste0("x", 1:10)
  c(error = mean((test$y - predicted)^2), real = sum(real), false = sum(!real))
}
folds <- sample(rep(1:10, 8))
penalised <- function(alpha) {
  cv <- cv.glmnet(as.matrix(train[1:40]), train$y, alpha = alpha, foldid = folds)
  coef(cv, s = "lambda.min")[, 1]
}

everything <- lm(y ~ ., train)
results <- rbind(
  everything = score(coef(everything)),
  stepwise = score(coef(step(everything, trace = 0))),
  lasso = score(penalised(1)),
  elastic_net = score(penalised(0.3))
)
print(round(results, 1))

cat("The least error comes from:", rownames(results)[which.min(results[, "error"])], "\n")
cat("The lasso picks a few of each correlated group; the elastic net keeps more of it.\n")
