#: tokens_and_expressions
code <- c("f <- function(a, b = g(k = 1)) { # note", "  y = a$b[[1]] + stats::sd(x@s)", "  for (i in 1:2) if (!a) next else (NULL) }")
d <- getParseData(parse(text = code, keep.source = TRUE))
print(d[c("line1", "col1", "line2", "col2", "token", "terminal", "text")], row.names = FALSE)
d$token[match(d$parent, d$id)]
getParseText(d, d$parent[d$text == "+"])
#: without_source
getParseData(parse(text = "1", keep.source = FALSE))
