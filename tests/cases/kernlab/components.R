#: components_of_a_matrix
library(kernlab)
x <- as.matrix(iris[c(1:5, 51:54), 1:4])
fit <- kpca(x, features = 2)
eig(fit)
abs(pcv(fit))
all.equal(predict(fit, x), rotated(fit))
#: components_of_a_formula
library(kernlab)
fit <- kpca(~., data = iris[1:8, 1:4], kernel = "polydot", kpar = list(degree = 2))
eig(fit)
abs(predict(fit, iris[9:10, 1:4])[, 1:2])
#: kernel_matrices_have_a_class
library(kernlab)
kernelMatrix(rbfdot(0.5), as.matrix(iris[1:3, 1:4]))
rbfdot(1)(1:2, 2:3)
