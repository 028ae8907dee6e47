#: classes-are-those-that-class-gives
x <- list(a = 1L, b = 2, m = matrix(1.5))
rapply(x, function(v) 1, "numeric")
rapply(x, function(v) 1, c("matrix", "integer"))
