#: empty-arguments-and-local-options
library(rlang)
length(exprs(a, , b, )); length(exprs(a, , b, , .ignore_empty = "all")); length(exprs(a, , b, , .ignore_empty = "none"))
length(quos(a, , b, )); length(quos(a, x = )); length(exprs(a, x = , .ignore_empty = "all"))
f <- function(...) length(enquos(..., .ignore_empty = "all")); f(a, , b)
f <- function(...) length(enexprs(...)); f(a, , b, )
length(dots_list(1, , 2, .ignore_empty = "all"))
tryCatch(dots_list(1, , 2), error = conditionMessage)
tryCatch(dots_list(1, , .ignore_empty = "none"), error = conditionMessage)
g <- function() { local_options(digits = 3, mine = 1); local_options(digits = 4); print(pi); peek_option("mine") }
g(); pi; getOption("mine")
with_options(print(pi), digits = 2)
