#: binding
a <- 1:2; cbind(a, b = 3, matrix(0, 2, 1), NULL); rbind(a, c(x = 1, y = 2), deparse.level = 0)
cbind(a + 1, deparse.level = 2); do.call(cbind, list(a = 1:2, b = list(1, "x")))
#: shapes
aperm(UCBAdmissions, c(2, 1, 3))[, , 1]; kronecker(diag(2), matrix(1:2, 1))
which(matrix(c(TRUE, FALSE), 2, 2), arr.ind = TRUE); m <- diag(2); diag(m) <- 3:4; m[upper.tri(m)] <- 9; m
#: systems
s <- cov(mtcars[c("mpg", "wt", "hp")])
solve(s); solve(s, 1:3); chol(s); chol2inv(chol(s)); backsolve(chol(s), 1:3); det(s); determinant(s)$modulus
c(norm(s), norm(s, "F"), norm(s, "2"), rcond(s), kappa(s), kappa(s, exact = TRUE))
#: refused-systems
tryCatch(solve(matrix(0, 2, 2)), error = conditionMessage)
tryCatch(solve(matrix(c(1, 2, 2, 4 + 1e-15), 2)), error = conditionMessage)
tryCatch(chol(matrix(c(1, 2, 2, 1), 2)), error = conditionMessage)
#: spectra-have-the-signs-of-gnu-r
eigen(cor(mtcars[1:4])); eigen(matrix(c(1:8, 10), 3)); eigen(matrix(c(0, 1, -1, 0), 2))$values
svd(as.matrix(mtcars[1:4, c(1, 3, 4)]))
#: triangular-systems
r <- chol(cov(iris[1:3]))
backsolve(r, 1:3, transpose = TRUE); forwardsolve(t(r), diag(3)[, 1:2]); backsolve(r, 1:3, k = 2)
