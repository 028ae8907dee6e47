#: trace
f <- function(x) { y <- x + 1; y * 2 }
trace(f)
f(1)
untrace(f)
f(1)
trace("f", quote(cat("x is", x, "\n")), print = FALSE)
f(2)
trace(f, quote(print(y)), at = 3)
f(2)
body(f)
trace(f, exit = function() cat("bye\n"))
f(3)
tracingState(FALSE)
f(1)
tracingState(TRUE)
untrace(f)
body(f)
#: library_functions
trace(sum)
sum(1, 2)
untrace(sum)
trace("median", quote(print(x)))
median({ cat("once\n"); 1:2 })
untrace("median")
median(3)
#: places_in_a_traceback
eval(parse(text = "g <- function() {\n  h()\n}\nh <- function() {\n  traceback(2)\n}", keep.source = TRUE))
g()
#: tail_calls
count <- function(n, total = 0) { force(total); if (n == 0) total else Tailcall(count, n - 1, total + n) }
count(20000)
even <- function(n) if (n == 0) TRUE else Exec(call("odd", n - 1))
odd <- function(n) if (n == 0) FALSE else Tailcall("even", n - 1)
c(even(10001), 1 + count(3))
#: global_handlers
globalCallingHandlers(warning = function(w) { cat("saw", conditionMessage(w), "\n"); invokeRestart("muffleWarning") })
warning("this")
suppressWarnings(warning("not this"))
names(globalCallingHandlers())
length(globalCallingHandlers(NULL))
globalCallingHandlers()
#: lists_of_warnings
f <- function(text) warning(text)
for (text in c("a", "b", "a")) f(text)
w <- warnings()
c(length(unique(w)), attr(summary(w), "counts"), duplicated(w))
class(c(w[1], w[3]))
tryCatch(stopifnot(exprObject = expression(1 < 2, 2 < 1)), error = conditionMessage)
#: printed_warnings
f <- function(text) warning(text)
for (text in c("a", "b", rep("a", 10))) f(text)
summary(warnings())
warnings()[1:2]
f("one")
warnings()
summary(warnings())
print(warnings(), header = "Seen:\n", tags = "- ")
#: task_callbacks
id <- addTaskCallback(function(e, value, ok, visible, data) { cat(data, class(e), visible, "\n"); !identical(value, 2) }, "after")
id
getTaskCallbackNames()
2
removeTaskCallback(1)
