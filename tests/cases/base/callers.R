#: escape-from-nested-calls
callCC(function(leave) { sapply(1:5, function(i) if (i == 3) leave(i * 10)); "finished" })
callCC(function(leave) "finished")
#: dynamic-look-up
outer <- function() { secret <- 7; inner() }
inner <- function() dynGet("secret", "none")
outer(); inner()
tryCatch(dynGet("nothing"), error = conditionMessage)
#: disregarded-arguments
f <- function(...) chkDots(...)
f()
tryCatch(f(a = 1, 2), warning = conditionMessage)
tryCatch(f(b = 1), warning = conditionMessage)
