#: votes-and-ties
library(class); set.seed(1); i <- sample(150, 75)
for (k in c(1, 2, 4, 10)) print(table(knn(iris[i, 1:4], iris[-i, 1:4], iris$Species[i], k), iris$Species[-i]))
runif(1)
knn(cbind(1:6), cbind(c(2.5, 3.5, 6)), c("a", "a", "b", "c", "c", "b"), k = 3, prob = TRUE)
knn(cbind(1:6), cbind(c(1, 3.4)), c("a", "a", "b", "c", "c", "b"), k = 3, l = 2)
table(knn.cv(scale(mtcars[1:4]), mtcars$am, k = 4), mtcars$am)
tryCatch(knn(cbind(1:3), cbind(1, 2), 1:3), error = conditionMessage)
#: regression
x <- scale(swiss[-1]); y <- swiss$Fertility
FNN::knn.reg(x, y = y, k = 4); FNN::knn.reg(x[-(1:3), ], x[1:3, ], y[-(1:3)], k = 5)
FNN::get.knnx(x, x[1:2, ], 3); FNN::knn(x, x[1:2, ] + 0.3, y > 70, k = 3, prob = TRUE)
#: knn1-draws-only-for-ties
set.seed(1)
class::knn1(cbind(c(1, 2, 8, 9)), cbind(c(3, 7)), c("a", "b", "c", "d"))
runif(1)
class::knn1(cbind(c(1, 2, 8, 9)), cbind(c(1.5, 5, 8.5, 8.5, 5, 0)), c("a", "b", "c", "d"))
runif(1)
