#: path-and-predictions
library(glmnet)
x <- as.matrix(iris[, 1:4])
fit <- glmnet(x, iris$Species, family = "multinomial", nlambda = 6)
fit
fit$dfmat
lapply(coef(fit, s = 0.01), round, 5)
predict(fit, x[c(1, 60), ], s = 0.01, type = "response")
predict(fit, x[c(1, 60), ], s = c(0.1, 0.01), type = "class")
confusion.glmnet(fit, x, iris$Species, s = 0.05)
#: mixed-penalty
library(glmnet)
coef(glmnet(as.matrix(mtcars[c("wt", "qsec", "drat")]), mtcars$cyl > 4 & mtcars$am, family = "multinomial", alpha = 0.5, lambda = 0.05))
coef(glmnet(as.matrix(iris[1:2]), iris$Species, family = "multinomial", alpha = 0.3, lambda = 0.05))
#: cross-validation
library(glmnet)
x <- as.matrix(iris[, 1:2])
set.seed(1)
cv <- cv.glmnet(x, iris$Species, family = "multinomial", nlambda = 10, nfolds = 3)
cv
cv.glmnet(x, iris$Species, family = "multinomial", nlambda = 10, nfolds = 3, type.measure = "class")$cvm
assess.glmnet(cv, x, iris$Species)
#: rounded-coefficients-keep-their-places
round(coef(glmnet::glmnet(as.matrix(mtcars[c("wt", "hp", "gear")]), mtcars$mpg, lambda = 1)), 1)
#: odds-ratios-are-dense
exp(coef(glmnet::glmnet(as.matrix(mtcars[c("wt", "hp", "drat")]), mtcars$vs, family = "binomial", lambda = 0.2)))
#: equal-error-rates
library(glmnet)
x <- as.matrix(MASS::Pima.tr[1:7])
for (seed in 1:6) {
  set.seed(seed)
  print(c(cv.glmnet(x, MASS::Pima.tr$type, family = "binomial", type.measure = "class", nfolds = 7)$index))
}
#: grouped_classes
library(glmnet)
fit <- glmnet(as.matrix(iris[1:4]), iris$Species, "multinomial", type.multinomial = "grouped", lambda = c(0.4, 0.2, 0.05))
fit
coef(fit, s = 0.05)$setosa
data(MultinomialExample)
fit <- glmnet(MultinomialExample$x, MultinomialExample$y, "multinomial", type.multinomial = "grouped")
length(fit$lambda)
coef(fit, s = 0.05)[[1]][1:4]
plot(fit, type.coef = "2norm")
#: excluded_by_a_function
library(glmnet)
glmnet(as.matrix(mtcars[-1]), mtcars$mpg, exclude = function(x, ...) which(apply(x, 2, sd) > 1), lambda = 1)$beta
