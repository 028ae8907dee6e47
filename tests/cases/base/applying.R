#: simplified-results
sapply(iris[1:2], quantile); sapply(1:2, function(i) diag(2), simplify = "array")
sapply(1:2, function(i) list(a = i, b = "x")); sapply(c("a", "b"), toupper); sapply(list(), length)
sapply(1:2, function(i) mtcars[i, 1:2]); replicate(2, c(a = 1, b = 2))
#: checked-results
vapply(1:2, function(i) c(a = 1, b = 2), c(x = 0, y = 0))
tryCatch(vapply(1:2, function(i) "a", 0), error = conditionMessage)
#: several-vectors
mapply(rep, 1:2, 2:1); mapply(function(a, p) a^p, c(x = 1, y = 2), MoreArgs = list(p = 2))
outer(c(a = 1, b = 2), c(c = 1), paste); outer(1:2, 1:2, Vectorize(function(a, b) max(a, b)))
#: folds
Reduce(paste, letters[1:3], accumulate = TRUE, right = TRUE); Reduce(rbind, list(1:2, 3:4, 5:6))
Position(is.na, c(1, NA)); Find(Negate(is.numeric), list(1, "a"))
str(rapply(list(1, "a", list(2)), function(v) v * 2, "numeric", how = "replace"))
#: margins
x <- as.matrix(mtcars[1:3, 1:3])
apply(x, 1, range); apply(x > 21, 2, which); apply(UCBAdmissions, c("Admit", "Gender"), sum)
sweep(x, 2, 1:3, "/"); scale(x[, -2], FALSE); asplit(x, 1)[[1]]; rowSums(Titanic, dims = 2)
set.seed(1); max.col(matrix(1, 4, 3))
#: combinations
combn(letters[1:3], 2, paste, collapse = ""); combn(4, 2, simplify = FALSE)[[2]]
