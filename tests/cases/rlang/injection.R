#: injection
library(rlang)
a <- 2
expr(1 - !!a - 3)
expr(f(!!!list(1, b = 2)))
twice <- function(data, column) eval_tidy(quo({{ column }} * 2), data)
outer_call <- function(data, column) { a <- 100; twice(data, {{ column }}) }
outer_call(list(x = 1:2), x + a)
eval_tidy(quo(.data$a + .env$a), list(a = 10))
named <- function(column) list2("mean_{{ column }}" := 1)
named(height)
choose_side <- function(side = c("left", "right")) arg_match(side)
cat(tryCatch(choose_side("lef"), error = conditionMessage), "\n")
tryCatch(abort("no", class = "refusal", code = 3), refusal = function(e) e$code)
glue::glue("{a} and {{a}}: {1:2}")
