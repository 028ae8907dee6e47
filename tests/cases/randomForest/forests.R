#: classes
suppressMessages(library(randomForest)); set.seed(1); f <- randomForest(Species ~ ., iris, importance = TRUE)
capture.output(f)[2:6]; abs(f$err.rate[500, 1] - 0.045) < 0.02; dimnames(importance(f)); predict(f, iris[c(1, 60, 140), ])
importance(f)[, 4] > 20; pdf(NULL); varImpPlot(f); plot(f)
#: numbers-and-factors
suppressMessages(library(randomForest)); d <- ISLR::Carseats; set.seed(1); f <- randomForest(Sales ~ ., d, importance = TRUE)
round(f$mse[500] * 2); names(sort(-importance(f)[, 1]))[1:2] %in% c("Price", "ShelveLoc"); abs(sum(f$importance[, 2]) - 3010) < 100
pdf(NULL); order(partialPlot(f, d, ShelveLoc)$y); cor(predict(f, d), d$Sales) > 0.95
