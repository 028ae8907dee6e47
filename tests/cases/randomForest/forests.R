#: classes
suppressMessages(library(randomForest)); set.seed(1); f <- randomForest(Species ~ ., iris, importance = TRUE)
capture.output(f)[2:6]; f$err.rate[500, ]; dimnames(importance(f)); predict(f, iris[c(1, 60, 140), ])
importance(f); pdf(NULL); varImpPlot(f); plot(f)
#: numbers-and-factors
suppressMessages(library(randomForest)); d <- ISLR::Carseats; set.seed(1); f <- randomForest(Sales ~ ., d, importance = TRUE)
f$mse[500]; importance(f)
pdf(NULL); partialPlot(f, d, ShelveLoc)$y; cor(predict(f, d), d$Sales)
#: the_plot_leaves_out_the_test_error
set.seed(1)
fit <- randomForest::randomForest(iris[-5], iris$Species, xtest = iris[-5], ytest = iris$Species, ntree = 3)
print(plot(fit))
