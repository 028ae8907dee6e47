#: pre-processing
suppressMessages(library(caret))
p <- preProcess(iris)
p
head(predict(p, iris), 3)
r <- preProcess(airquality, method = "range")
r
head(predict(r, as.matrix(airquality)))
postResample(mtcars$wt, mtcars$drat)
postResample(iris$Species[c(11:150, 1:10)], iris$Species)
set.seed(1)
fit <- train(mpg ~ wt + hp, mtcars, method = "lm", preProcess = c("center", "scale"),
             trControl = trainControl("cv", 3))
fit
coef(fit$finalModel)
predict(fit, mtcars[1:3, ])
