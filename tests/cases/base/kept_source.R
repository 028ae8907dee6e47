#: references-stay-out-of-deparsed-code
f <- eval(parse(text = "function(x) { # c\n  g <- function(y) { y + 1 }\n  g(x) }", keep.source = TRUE))
f
deparse(f)
deparse(body(f))
