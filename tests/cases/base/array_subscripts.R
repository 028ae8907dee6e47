#: one_dimension
a <- array(c(5, 7, 9), 3, list(k = c("a", "b", "c")))
dput(a[2]); dput(a[c(3, 1)]); dput(a[-1]); dput(a["c"]); dput(a[a > 6]); dput(a[["b"]]); dput(a[0])
counts <- table(c("x", "y", "x"))
dput(counts[["x"]]); dput(counts[[2]]); dput(diff(a))
#: matrix_of_cells
m <- matrix(1:6, 2, dimnames = list(c("r", "s"), NULL))
dput(m[cbind(c(2, 1, 2.9), c(1, 3, 2))]); dput(m[cbind(c(1, NA), 1:2)]); dput(m[cbind(0:1, 1:2)])
dput(m[cbind(1, 2, 3)]); dput(array(1:8, c(2, 2, 2))[cbind(2, 1, 2)])
tryCatch(m[cbind(3, 1)], error = conditionMessage)
#: parts_of_calls
e <- quote(f(x, n = 2, ))
e[[1]]; e[[3]]; (y ~ a + b)[[3]][[2]]; as.character(e[[1]])
tryCatch(e[[5]], error = conditionMessage)
sapply(list(list(w = 1), list(w = 2)), `[[`, "w"); sapply(list(1:3, 4:6), `[`, -1)
#: lines_of_a_matrix
m <- matrix(c(3, 1, 2, 5, 4, 6), 2, dimnames = list(r = c("a", "b"), c("x", "y", "z")))
apply(m, 1, which.max); apply(m, 2, max); apply(m, 1, identity); apply(m, 2, names); "b" > "A"
#: methods_get_their_subscripts_unevaluated
`[.lazy` <- `[[.lazy` <- function(x, i, by) c(deparse(substitute(i)), deparse(substitute(by)))
x <- structure(list(), class = "lazy")
x[a + b, by = unknown]; x[[a + b, by = unknown]]; `[[`(x, a + b)
