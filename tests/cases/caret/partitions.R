#: partitions-and-confusion
set.seed(1); caret::createDataPartition(mtcars$mpg, p = 0.3); caret::createFolds(mtcars$mpg, 3); which(caTools::sample.split(mtcars$am, 0.3))
caret::confusionMatrix(factor(mtcars$am), factor(mtcars$vs)); caret::confusionMatrix(iris$Species[c(5:150, 1:4)], iris$Species)
