#: areas_for_each_pair_of_classes
library(caTools)
colAUC(iris[1:4], iris$Species)
colAUC(mtcars$wt, mtcars$am, plotROC = TRUE)
colAUC(mtcars[c("cyl", "gear")], mtcars$vs == 1, plotROC = TRUE, alg = "ROC")
tryCatch(colAUC(1:3, c(1, 1, 1)), error = conditionMessage)
tryCatch(colAUC(1:3, 1:2), error = conditionMessage)
#: trapezoids
library(caTools)
trapz(cars$speed, cars$dist)
trapz(3:1, c(1, 4, 9))
