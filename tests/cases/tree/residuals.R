#: deviance_residuals_of_classes
library(tree)
residuals(tree(Species ~ Sepal.Length + Sepal.Width, iris), "deviance")[c(1, 51:54)]
#: labels_of_few_predictions
library(tree)
fit <- tree(mpg ~ wt + hp, mtcars)
for (n in 1:3) print(predict(fit, data.frame(wt = 1:n, hp = 100)))
predict(fit, mtcars[1:2, ])
