#: one-test-chooses-a-function
ifelse(TRUE, sqrt, exp)(4)
ifelse(c(1, 2)[1] > 1, invisible, function(x) x + 1)(4)
flags <- c(TRUE, FALSE)
ifelse(flags[-1], sum, prod)(2, 5)
