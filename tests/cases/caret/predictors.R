#: predictors_of_final_models
library(caret)
d <- mtcars[rep(1:32, 4), c("mpg", "wt", "hp", "cyl", "qsec")]
d$cyl <- factor(d$cyl)
for (method in c("lm", "rpart", "glmnet", "leapForward")) {
  set.seed(1)
  print(predictors(train(mpg ~ ., d, method = method, trControl = trainControl("cv", 2), tuneLength = 2)))
}
#: predictors_of_other_objects
library(caret)
predictors(lm(mpg ~ log(wt) + cyl, mtcars))
predictors(list(a = mpg ~ wt * hp))
predictors(rpart::rpart(Species ~ ., iris))
predictors(rpart::rpart(Species ~ ., iris), surrogate = FALSE)
