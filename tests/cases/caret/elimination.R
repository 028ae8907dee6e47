#: linear
suppressMessages(library(caret))
set.seed(1)
fit <- rfe(as.data.frame(scale(mtcars[-1])), mtcars$mpg, sizes = c(2, 4), rfeControl = rfeControl(lmFuncs, method = "cv", number = 3))
fit
predictors(fit)
fit$resample
head(fit$variables, 3)
varImp(fit)
coef(fit$fit)
runif(1)
pdf(NULL)
plot(fit, type = c("g", "o"))
#: classes
suppressMessages(library(caret))
set.seed(2)
fit <- rfe(Species ~ ., data = iris, sizes = 1:2, rfeControl = rfeControl(ldaFuncs, number = 2, verbose = TRUE))
fit
predict(fit, iris[70:71, ])
rfe(MASS::Pima.tr[1:7], MASS::Pima.tr$type, sizes = 3, method = "knn", trControl = trainControl("cv", 2),
    rfeControl = rfeControl(caretFuncs, method = "cv", number = 2))
#: forests
suppressMessages(library(caret))
set.seed(3)
rfe(iris[1:4], iris$Species, sizes = 2, ntree = 20, rfeControl = rfeControl(rfFuncs, method = "cv", number = 2))
