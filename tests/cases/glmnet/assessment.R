#: measures-and-confusion
library(glmnet)
x <- as.matrix(iris[, 2:4])
long <- iris$Sepal.Length > 6
fit <- glmnet(x, long, family = "binomial")
assess.glmnet(fit, newx = x, newy = long, s = 0.05)
confusion.glmnet(fit, newx = x, newy = long, s = 0.05)
assess.glmnet(glmnet(x, iris$Sepal.Length, nlambda = 3), newx = x, newy = iris$Sepal.Length)
#: roc_rows_are_labelled_by_threshold
library(glmnet)
roc.glmnet(cbind(c(0.5, -1, 2, 0.5, 0.25)), newy = c(1, 0, 1, 0, 1))
