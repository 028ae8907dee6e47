#: residuals_of_classes_and_rates
library(rpart)
classes <- rpart(Kyphosis ~ ., kyphosis)
rates <- rpart(cbind(pgtime, pgstat) ~ age + g2 + grade, stagec, parms = list(shrink = 0), cp = 0.001)
for (type in c("usual", "pearson", "deviance")) {
  print(residuals(classes, type)[1:5])
  print(residuals(rates, type)[1:5])
}
#: labels_of_held_out_predictions
library(rpart)
fit <- rpart(mpg ~ wt, mtcars)
xpred.rpart(fit, xval = rep(1:4, 8), cp = c(0.5, 0.1, 0.02))[1:2, ]
