#: neighbours
set.seed(1)
cv <- caret::trainControl("cv", 3)
fit <- caret::train(Species ~ ., iris, method = "knn", trControl = cv, preProcess = "scale",
                    tuneGrid = data.frame(k = c(2, 4, 7)))
fit
fit$bestTune
caret::train(mpg ~ wt + hp, mtcars, method = "knn", trControl = cv)
#: trees
set.seed(2)
cv <- caret::trainControl("cv", 3)
fit <- caret::train(Species ~ ., iris, method = "rpart", trControl = cv)
fit
predict(fit, iris[c(1, 60, 120), ])
#: forests
set.seed(3)
cv <- caret::trainControl("cv", 2)
fit <- caret::train(Species ~ ., iris, method = "rf", trControl = cv, tuneLength = 2)
fit
fit$results
predict(fit, iris[c(1, 71), ])
#: elastic-net
set.seed(4)
cv <- caret::trainControl("cv", 3)
fit <- caret::train(mpg ~ wt + hp + qsec, mtcars, method = "glmnet", trControl = cv, tuneLength = 2)
fit
predict(fit, mtcars[1:2, ])
#: importance
caret::varImp(lm(mpg ~ wt + hp, mtcars))
set.seed(5)
cv <- caret::trainControl("cv", 2)
caret::varImp(caret::train(mpg ~ ., mtcars, method = "lm", trControl = cv))
fit <- caret::train(Species ~ ., iris, method = "rf", trControl = cv, tuneLength = 1)
caret::varImp(fit)
#: out-of-bag
set.seed(6)
caret::train(mpg ~ ., mtcars, method = "rf", ntree = 30, trControl = caret::trainControl("oob"))
