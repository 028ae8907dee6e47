#: stacks
stack <- function(...) {
  heads <- vapply(sys.calls(), function(call) deparse(call[[1]])[1], "")
  cat(substr(heads, 1, 20), sys.parent(), fill = TRUE)
  TRUE
}
invisible(eval(quote(stack()))); invisible(local(stack())); invisible(evalq(stack()))
invisible(lapply(1, stack)); invisible(sapply(1, stack)); invisible(vapply(1, stack, NA))
invisible(Map(stack, 1)); invisible(mapply(stack, 1))
invisible(do.call(stack, list())); invisible(do.call("stack", list()))
invisible(tryCatch(stack())); invisible(tryCatch(stack(), error = identity))
invisible(tryCatch(stack(), error = identity, warning = identity, finally = 1))
invisible(tryCatch(stop("x"), error = stack))
invisible(withCallingHandlers(stack()))
invisible(suppressWarnings(stack()))
s <- function(x) UseMethod("s"); s.a <- function(x) NextMethod(); s.default <- function(x) stack()
invisible(s(structure(1, class = "a")))
#: parent-frames
whose <- function(...) get0("mark", parent.frame(), inherits = FALSE, ifnotfound = "none")
outer_function <- function() {
  mark <- "outer"
  c(whose(), eval(quote(whose())), local(whose()), local({ mark <- "local"; whose() }),
    sapply(1, whose), unlist(lapply(1, whose)), unlist(Map(whose, 1)), do.call(whose, list()),
    tryCatch(whose(), error = identity), withCallingHandlers(whose()),
    tryCatch(stop("x"), error = whose))
}
outer_function()
#: calls-seen-from-inside
called <- function(x, ...) list(sys.call(), match.call())
lapply(1, called); Map(called, 1, z = 2); do.call("called", list(1, b = 2))
tryCatch(called(1 + 2), error = identity)
inside <- function() eval(quote(sys.call()))
inside()
itself <- function() identical(tryCatch(sys.function(), error = identity), itself)
itself()
`first<-` <- function(x, value) { print(substitute(x)); x[1] <- value; x }
y <- 1:2; first(y) <- 5L
#: exits
f <- function(fail) {
  on.exit(cat("leaving with", returnValue("nothing"), "\n"))
  on.exit(cat("first\n"), add = TRUE, after = FALSE)
  print(sys.on.exit())
  if (fail) stop("no") else 7
}
f(FALSE); try(f(TRUE), silent = TRUE)
g <- function() { local(on.exit(cat("local ends\n"))); eval(quote(on.exit(cat("eval ends\n")))); cat("g ends\n") }
g()
defer <- function(code, frame = parent.frame()) do.call(on.exit, list(substitute(code), TRUE), envir = frame)
h <- function() { defer(cat("deferred\n")); cat("body\n") }
h()
#: missing-argument-passed-on
trimmed <- function(v, cut) mean(v, trim = cut)
tryCatch(trimmed(1:5), error = conditionMessage)
picked <- function(x, i) x[i]
picked(1:3)
#: source-references
f <- eval(parse(text = "function(x) {  # kept\n  x+1 }", keep.source = TRUE)[[1]])
f
as.character(attr(f, "srcref"))
#: missing-argument-that-is-never-read
poisson()$aic(c(1, 3), mu = c(2, 2), wt = 1)
tryCatch(binomial()$aic(1, mu = 0.5, wt = 1), error = conditionMessage)
