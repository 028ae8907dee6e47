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
#: powers-and-components
suppressMessages(library(caret))
for (steps in list("BoxCox", "YeoJohnson", "pca", c("BoxCox", "center", "scale", "pca"), c("YeoJohnson", "spatialSign"))) {
  p <- preProcess(iris, steps)
  print(p)
  print(head(predict(p, iris), 2))
}
preProcess(MASS::Boston, c("BoxCox", "pca"), pcaComp = 3)
preProcess(MASS::Boston, "YeoJohnson")
preProcess(MASS::Boston, "YeoJohnson")$yj
BoxCoxTrans(rivers)
BoxCoxTrans(mtcars$am)
predict(BoxCoxTrans(cars$dist, cars$speed), 1:3)
#: gaps-and-filters
suppressMessages(library(caret))
p <- preProcess(airquality, "medianImpute")
p
predict(p, airquality)[5:6, ]
d <- cbind(mtcars, one = 1, rare = c(1, rep(0, 31)))
p <- preProcess(d, c("zv", "nzv", "corr", "range"), cutoff = 0.85, rangeBounds = c(-1, 1))
p
p$method
head(predict(p, d), 2)
set.seed(1)
train(d[-1], d$mpg, method = "lm", preProcess = c("nzv", "pca"),
      trControl = trainControl("cv", 2, preProcOptions = list(thresh = 0.8)))
#: exponential
fit <- caret::expoTrans(c(log(rivers) - 6, NA))
fit
predict(fit, -1:1)
#: components-of-complete-rows
p <- caret::preProcess(airquality[1:4], c("medianImpute", "pca"))
predict(p, airquality[4:6, 1:4])
