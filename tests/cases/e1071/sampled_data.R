#: data_are_evaluated_twice
library(e1071)
set.seed(1)
svm(mpg ~ wt, mtcars[sample(32, 20), ])$rho
naiveBayes(Species ~ ., iris[sample(150, 100), ])$apriori
randomForest::randomForest(mpg ~ ., mtcars[sample(32, 20), ], ntree = 20)$mse[20]
round(gam::gam(mpg ~ wt, data = mtcars[sample(32, 20), ])$deviance, 4)
through <- function(...) svm(mpg ~ wt, ...)
local({ few <- mtcars[1:20, ]; svm(mpg ~ wt, few[-1, ])$rho })
through(data = mtcars[-1, ])$rho
