#: partitions-and-confusion
set.seed(1); caret::createDataPartition(mtcars$mpg, p = 0.3); caret::createFolds(mtcars$mpg, 3); which(caTools::sample.split(mtcars$am, 0.3))
caret::confusionMatrix(factor(mtcars$am), factor(mtcars$vs)); caret::confusionMatrix(iris$Species[c(5:150, 1:4)], iris$Species)
#: resampling
suppressMessages(library(caret)); set.seed(1); f <- train(mpg ~ wt + hp, mtcars, method = "lm", trControl = trainControl("cv", 5)); f; f$results; predict(f, mtcars[1:2, ])
train(Species ~ ., iris, method = "lda", trControl = trainControl(number = 3))
train(type ~ glu + bmi, MASS::Pima.tr, method = "glm", trControl = trainControl("repeatedcv", 3, 2))
