#: selecting-and-replacing
library(Matrix)
A <- Matrix(0, 3, 4, sparse = TRUE, dimnames = list(letters[1:3], NULL))
A[2, 3] <- 5
A[cbind(c(1, 3), c(1, 4))] <- c(-1, 2.5)
A
A["b", ]
A[-1, 3:4]
A[, 1, drop = FALSE]
A[A > 0]
which(A != 0, arr.ind = TRUE)
c(nrow(A), ncol(A), length(A), sum(A), max(A), mean(A))
colnames(A) <- LETTERS[1:4]
colMeans(A)
diag(A)
as.matrix(t(A))
as.vector(A)
rbind(A, d = 1)
apply(A, 1, sum)
#: large-matrices-stay-sparse
library(Matrix)
set.seed(1)
n <- 1e5
A <- sparseMatrix(sample(n, 500, TRUE), sample(n, 500, TRUE), x = runif(500), dims = c(n, n))
A[5, 7] <- 3
B <- cbind(A + t(A) * 2, 1)[1:50000, ]
c(dim(B), nnzero(B), sum(B), sum(rowSums(crossprod(A))), sum(A %*% rep(1, n)), sum(A * (1:n)), A[5, 7])
#: linear-systems
library(Matrix)
S <- sparseMatrix(c(1, 2, 3, 1), c(1, 2, 3, 2), x = c(4, 3, 2, 1), symmetric = TRUE)
solve(S, c(1, 2, 3))
round(as.matrix(solve(S)), 6)
det(S)
chol(S)
isSymmetric(S)
#: slots-are-checked
library(Matrix)
new("dgCMatrix", i = 0:1, p = 0:2, x = c(1, 2), Dim = c(2L, 2L))
inherits(try(new("dgCMatrix", i = c(0L, 5L), p = 0:2, x = c(1, 2), Dim = c(2L, 2L)), silent = TRUE), "try-error")
drop0(Matrix(c(1, 0, 0, 0, 0, 0.1), 2), tol = 0.5)
as(Diagonal(2), "CsparseMatrix")
as(Matrix(1:6, 2), "sparseMatrix")
sparse.model.matrix(~ factor(cyl), mtcars[1:4, ])
#: glmnet-takes-and-gives-them
library(glmnet)
x <- Matrix(as.matrix(mtcars[c("wt", "am", "vs")]), sparse = TRUE)
fit <- glmnet(x, mtcars$mpg)
b <- coef(fit, s = 2)
c(isS4(b), is(b, "sparseMatrix"))
b@i
rownames(b)[which(b != 0)]
round(predict(fit, x[1:2, ], s = 2), 3)
