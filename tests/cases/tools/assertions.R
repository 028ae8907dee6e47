#: expected-conditions
why <- function(e) tryCatch(e, error = conditionMessage)
length(tools::assertError(stop("a"))); length(tools::assertWarning(warning("a"))); length(tools::assertCondition(log(-1), "warning"))
why(tools::assertError(1 + 1)); why(tools::assertWarning(1)); why(tools::assertWarning(stop("a")))
