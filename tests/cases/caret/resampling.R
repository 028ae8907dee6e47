#: probabilities-and-kept-predictions
suppressMessages(library(caret))
set.seed(1)
control <- trainControl("cv", 3, savePredictions = TRUE, classProbs = TRUE)
fit <- train(Species ~ ., iris, method = "knn", trControl = control)
fit
names(fit)
fit$pred[c(1, 50, 51, 151), ]
fit$resample
confusionMatrix(fit)
getTrainPerf(fit)
predict(fit, iris[c(1, 71), ], type = "prob")
varImp(fit)
update(fit, list(k = 3))$finalModel
#: two-classes
suppressMessages(library(caret))
set.seed(2)
control <- trainControl("repeatedcv", 3, 2, classProbs = TRUE, summaryFunction = twoClassSummary,
                        savePredictions = "final", sampling = "down")
fit <- train(type ~ ., MASS::Pima.tr, method = "glm", metric = "ROC", trControl = control)
fit
head(fit$pred, 3)
fit$resample
summary(fit)
predict(fit, MASS::Pima.te[1:3, ], type = "prob")
control <- trainControl("LGOCV", 2, classProbs = TRUE, sampling = "up")
train(type ~ ., MASS::Pima.tr, method = "lda", trControl = control, preProc = "range")
#: many-classes
suppressMessages(library(caret))
set.seed(3)
control <- trainControl("cv", 2, summaryFunction = multiClassSummary)
train(iris[1:2], iris$Species, method = "qda", trControl = control)
control <- trainControl("cv", 2, summaryFunction = mnLogLoss, classProbs = TRUE)
train(iris[1:2], iris$Species, method = "lda", metric = "logLoss", trControl = control)$results
#: schemes
suppressMessages(library(caret))
set.seed(4)
fit <- train(mpg ~ wt + factor(cyl), mtcars, method = "lm", trControl = trainControl("LOOCV"))
fit
fit$results
head(fit$pred, 2)
fit$finalModel
head(residuals(fit), 2)
train(mpg ~ wt, mtcars, method = "knn", trControl = trainControl("none"))
runif(1)
control <- trainControl("timeslice", initialWindow = 20, horizon = 4, skip = 2)
train(mpg ~ wt, mtcars, method = "lm", trControl = control)
control <- trainControl(index = createFolds(mtcars$mpg, 3, returnTrain = TRUE), returnResamp = "all")
fit <- train(mtcars[5:6], mtcars$mpg, method = "knn", trControl = control, tuneLength = 2)
fit
fit$resample
control <- trainControl("cv", 2, verboseIter = TRUE, search = "random", selectionFunction = "oneSE")
print(train(mpg ~ wt, mtcars, method = "knn", trControl = control), showSD = TRUE)
runif(1)
control <- trainControl("boot", 3, selectionFunction = "tolerance", predictionBounds = c(15, NA))
train(mpg ~ wt, mtcars, method = "knn", trControl = control, metric = "MAE")
train(mpg ~ wt, mtcars, weights = hp, method = "lm", trControl = control)$finalModel
train(Ozone ~ ., airquality, na.action = na.omit, method = "lm", trControl = control)
#: comparisons
suppressMessages(library(caret))
control <- trainControl("cv", 4)
fits <- lapply(c(LM = "lm", KNN = "knn", GLM = "rlm"), function(method) {
  set.seed(5)
  train(mpg ~ wt + hp, mtcars, method = method, trControl = control)
})
all <- resamples(fits)
all
summary(all)
gaps <- diff(all)
gaps
summary(gaps)
modelCor(all)
head(all$values, 2)
pdf(NULL)
bwplot(all)
dotplot(all)
dotplot(gaps)
plot(fits$KNN)
ggplot(fits$KNN)
plot(varImp(fits$LM))
featurePlot(iris[1:4], iris$Species, "box")
#: own-method
suppressMessages(library(caret))
shrunk <- list(
  type = "Regression", library = NULL, prob = NULL, sort = function(x) x[order(x$share), ],
  parameters = data.frame(parameter = "share", class = "numeric", label = "Share"),
  grid = function(x, y, len, search) data.frame(share = 1:len / len),
  fit = function(x, y, param, ...) list(level = mean(y) * param$share),
  predict = function(modelFit, newdata, submodels = NULL) modelFit$level - newdata[, 1]
)
set.seed(6)
train(mpg ~ wt, mtcars, method = shrunk, trControl = trainControl("cv", 2))
#: order-of-nine-resamples
merge(data.frame(k = 9), data.frame(k = rep(c(5, 7, 9), 3), resample = 1:9))
