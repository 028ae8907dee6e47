#: errors_in_a_list
str(warnErrList(list(a = 1, b = simpleError("x"), c = simpleError("x")), FALSE))
str(warnErrList(list(a = 1, b = simpleError("x", quote(f(y)))), FALSE, NA))
str(warnErrList(list(simpleError("z"), simpleError("x"), simpleError("z")), FALSE))
