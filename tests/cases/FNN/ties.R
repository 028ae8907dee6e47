#: equally-near-points
library(FNN)
set.seed(1)
x <- matrix(sample(5, 60, TRUE), 30)
get.knnx(x, x[1:6, ] + 0.5, k = 4)$nn.index
get.knn(x, k = 3)$nn.index
knn.reg(mtcars["hp"], data.frame(hp = c(100, 110, 150, 180)), mtcars$mpg, k = 2)$pred
#: parts-of-a-search
library(FNN)
x <- scale(mtcars[1:6, c("wt", "qsec")])
knn.index(x, 2)
knnx.dist(x, x[1:2, ] + 0.1, 2)
knn.cv(iris[1:2], iris$Species, k = 3)[45:60]
