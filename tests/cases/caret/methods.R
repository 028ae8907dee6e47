#: linear
suppressMessages(library(caret))
cv <- trainControl("cv", 3)
for (method in c("leapForward", "leapBackward")) {
  set.seed(1)
  fit <- train(mpg ~ ., mtcars, method = method, trControl = cv)
  print(fit)
}
coef(fit$finalModel, 2)
predict(fit, mtcars[1:2, ])
fit <- train(mpg ~ ., mtcars, method = "lmStepAIC", trControl = cv, trace = FALSE)
fit
fit$finalModel
train(type ~ ., MASS::Pima.tr, method = "glmStepAIC", trControl = cv, trace = 0)
#: penalised
suppressMessages(library(caret))
set.seed(2)
cv <- trainControl("cv", 3, classProbs = TRUE, savePredictions = TRUE)
fit <- train(type ~ ., MASS::Pima.tr, method = "glmnet", trControl = cv, tuneLength = 2)
fit
fit$bestTune
head(fit$pred, 2)
varImp(fit)
predict(fit, MASS::Pima.te[1:2, ], type = "prob")
fit <- train(Species ~ ., iris, method = "multinom", trControl = cv, trace = FALSE)
fit
varImp(fit)
predict(fit, iris[71, ], type = "prob")
fit <- train(Species ~ ., iris, method = "nnet", trControl = cv, trace = FALSE,
             tuneGrid = expand.grid(size = 1:2, decay = 0.5))
fit
varImp(fit, scale = FALSE)
#: machines
suppressMessages(library(caret))
set.seed(3)
cv <- trainControl("cv", 2)
fit <- train(Species ~ ., iris, method = "svmRadial", trControl = cv, preProcess = c("center", "scale"))
fit
fit$finalModel
train(mpg ~ wt + hp, mtcars, method = "svmLinear", trControl = cv)
train(Species ~ ., iris, method = "svmPoly", trControl = cv, tuneLength = 2)
train(Species ~ ., iris, method = "svmLinear2", trControl = cv)
cv <- trainControl("cv", 2, classProbs = TRUE, search = "random")
fit <- train(type ~ ., MASS::Pima.tr, method = "svmRadial", trControl = cv)
fit
predict(fit, MASS::Pima.te[1:2, ], type = "prob")
varImp(fit)
#: trees
suppressMessages(library(caret))
set.seed(4)
cv <- trainControl("cv", 3)
fit <- train(medv ~ ., MASS::Boston, method = "rpart", trControl = cv, tuneLength = 5)
fit
fit$finalModel
varImp(fit)
train(medv ~ ., MASS::Boston, method = "rpart2", trControl = cv)
train(type ~ ., MASS::Pima.tr, method = "rpart1SE", trControl = cv)
fit <- train(medv ~ lstat + rm, MASS::Boston, method = "treebag", trControl = cv, nbagg = 3)
fit
fit$finalModel
varImp(fit)
#: boosting
suppressMessages(library(caret))
set.seed(5)
cv <- trainControl("cv", 2)
fit <- train(type ~ ., MASS::Pima.tr, method = "gbm", trControl = cv, tuneLength = 2, verbose = FALSE)
fit
fit$results
predict(fit, MASS::Pima.te[1:2, ], type = "prob")
suppressMessages(library(gbm))
varImp(fit)
#: neighbours
suppressMessages(library(caret))
set.seed(6)
fit <- knn3(Species ~ ., iris, k = 4)
fit
predict(fit, iris[c(71, 84, 120), ])
predict(knn3(iris[1:2], iris$Species, k = 2), iris[51:70, 1:2], type = "class")
fit <- knnreg(mpg ~ wt + hp, mtcars)
fit
predict(fit, mtcars[1:3, ])
runif(1)
varImp(train(mpg ~ wt + hp + cyl, mtcars, method = "knn", trControl = trainControl("cv", 2)))
modelLookup("gbm")
getModelInfo("svmPoly")$svmPoly$parameters
#: saved
suppressMessages(library(caret))
path <- tempfile()
set.seed(7)
for (method in c("lm", "svmRadial", "rpart", "knn")) {
  saveRDS(train(mpg ~ wt + hp, mtcars, method = method, preProcess = "scale", trControl = trainControl("cv", 2)), path)
  print(predict(readRDS(path), mtcars[1:2, ]))
}
