#: classes
library(e1071); m <- svm(Species ~ ., iris); summary(m); m$index; table(predict(m, iris), iris$Species)
attr(predict(m, iris[c(1, 60), ], decision.values = TRUE), "decision.values"); pdf(NULL); plot(m, iris, Petal.Width ~ Petal.Length)
#: numbers
library(e1071); m <- svm(mpg ~ wt + factor(cyl), mtcars, kernel = "polynomial"); summary(m); predict(m, mtcars[1:3, ])
#: tuning
library(e1071); set.seed(1); t <- tune(svm, Species ~ ., data = iris, ranges = list(cost = c(0.1, 1), gamma = 1:2)); summary(t); t$best.model
pdf(NULL); plot(t)
#: moments
for (type in 1:3) print(c(e1071::skewness(rivers, type = type), e1071::kurtosis(rivers, type = type)))
#: linear-weights
library(e1071); set.seed(1); t <- tune.svm(factor(am) ~ wt + hp, data = mtcars, cost = 1:2, kernel = "linear"); t; coef(t$best.model)
#: naive-bayes
library(e1071); n <- naiveBayes(tension ~ ., warpbreaks, laplace = 1); n; predict(n, warpbreaks[c(1, 30), ], "raw"); table(predict(n, warpbreaks))
#: bayes-from-a-table
library(e1071); n <- naiveBayes(Survived ~ ., Titanic); n; predict(n, as.data.frame(Titanic)[1:2, ], "raw")
#: probabilities-and-folds
library(e1071)
set.seed(1)
m <- svm(Species ~ ., iris, probability = TRUE, cross = 3)
summary(m)
predict(m, iris[c(1, 71), ], probability = TRUE)
m <- svm(type ~ ., MASS::Pima.tr, probability = TRUE, class.weights = c(Yes = 2))
predict(m, MASS::Pima.te[1:3, ], probability = TRUE)
summary(suppressWarnings(svm(mpg ~ wt, mtcars, probability = TRUE, cross = 3)))
runif(1)
#: other-types
library(e1071)
m <- svm(iris[1:4])
summary(m)
predict(m, iris[1:2, 1:4], decision.values = TRUE)
m <- svm(mpg ~ wt + hp, mtcars, type = "nu-regression")
m
head(fitted(m), 3)
m <- svm(Species ~ ., iris, type = "nu-classification", kernel = "sigmoid")
m
m$rho
tryCatch(svm(Species ~ ., iris[40:150, ], type = "nu-classification"), error = conditionMessage)
#: long-searches
library(e1071)
for (kernel in c("linear", "radial", "polynomial")) {
  m <- svm(Purchase ~ ., ISLR2::OJ[1:600, ], kernel = kernel, cost = 10)
  print(c(m$nSV, m$rho, sum(m$index)))
}
svm(medv ~ ., MASS::Boston, cost = 50)$rho
#: missing-values
library(e1071)
m <- svm(Ozone ~ Wind + Solar.R, airquality)
predict(m, airquality[3:7, 2:3])
predict(m, airquality[3:7, ], na.action = na.exclude)
svm(airquality[2:3], airquality$Ozone)$tot.nSV
#: ways-to-tune
library(e1071)
set.seed(1)
for (way in c("fix", "boot")) {
  print(summary(tune(svm, Species ~ ., data = iris, ranges = list(cost = 1:2),
                     tunecontrol = tune.control(sampling = way, nboot = 2))))
}
three <- tune.control(cross = 3)
summary(tune.knn(iris[1:4], iris$Species, k = 1:3, tunecontrol = three))
summary(tune.rpart(medv ~ lstat + rm, MASS::Boston, minsplit = c(50, 200), tunecontrol = three))
tune(lm, mpg ~ wt, data = mtcars, tunecontrol = three)
library(nnet)
tune.nnet(Species ~ ., data = iris, size = 2, decay = c(0.1, 1), tunecontrol = three)
runif(1)
#: saved-and-updated
library(e1071)
path <- tempfile()
m <- svm(Species ~ ., data = iris, kernel = "linear", cost = 10, scale = FALSE)
saveRDS(m, path)
predict(readRDS(path), iris[c(1, 71), ])
update(m, cost = 0.1)
#: bayes-with-text
v <- data.frame(y = c("a", "b", "a", "b"), f = c(TRUE, FALSE, TRUE, TRUE), g = c("u", "v", "v", "v"))
fit <- e1071::naiveBayes(y ~ ., v, laplace = 1)
fit$tables
predict(fit, v, type = "raw")
