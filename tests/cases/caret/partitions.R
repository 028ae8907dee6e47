#: partitions-and-confusion
set.seed(1); caret::createDataPartition(mtcars$mpg, p = 0.3); caret::createFolds(mtcars$mpg, 3); which(caTools::sample.split(mtcars$am, 0.3))
caret::confusionMatrix(factor(mtcars$am), factor(mtcars$vs)); caret::confusionMatrix(iris$Species[c(5:150, 1:4)], iris$Species)
#: resampling
suppressMessages(library(caret)); set.seed(1); f <- train(mpg ~ wt + hp, mtcars, method = "lm", trControl = trainControl("cv", 5)); f; f$results; predict(f, mtcars[1:2, ])
train(Species ~ ., iris, method = "lda", trControl = trainControl(number = 3))
train(type ~ glu + bmi, MASS::Pima.tr, method = "glm", trControl = trainControl("repeatedcv", 3, 2))
#: other-samples
suppressMessages(library(caret))
set.seed(1)
createResample(1:8, 2)
createMultiFolds(1:8, 2, 2)
createTimeSlices(1:11, 8, 2, fixedWindow = FALSE)
groupKFold(rep(1:5, 2), 3)
downSample(mtcars[1:9, 1:2], factor(mtcars$am[1:9]))
upSample(mtcars[1:9, 1:2], factor(mtcars$am[1:9]), yname = "am")
#: rates
suppressMessages(library(caret))
guess <- factor(mtcars$am)
truth <- factor(mtcars$vs)
for (rate in c(sensitivity, specificity, posPredValue, negPredValue, precision, recall, F_meas)) {
  print(c(rate(guess, truth), rate(table(guess, truth)), rate(guess, truth, "1")))
}
posPredValue(guess, truth, prevalence = 0.1)
c(R2(mtcars$wt, mtcars$drat), R2(mtcars$wt, mtcars$drat, formula = "traditional"))
defaultSummary(data.frame(obs = mtcars$wt, pred = 3))
confusionMatrix(guess, truth, prevalence = 0.2, mode = "everything")
as.matrix(confusionMatrix(guess, truth), what = "classes")
as.table(confusionMatrix(table(guess, truth), "1"))
