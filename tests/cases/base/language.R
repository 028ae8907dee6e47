#: deparse-layout
f <- function(x, ...) { if (a) b else if (c) { d } else e; for (i in x) { y[[1]]$b@c <- -(1+2)^3 }
  z <- if (a) 1 else 2; sapply(x, function(i) if (i) 1 else { 2 }); while(TRUE) next; repeat {}
  `a b` <- !x %in% y; a %% b; (function(x) x)(1); switch(x, a=, b=1); "f"(1); a ? b; ~x; x[,1]; \(x) 1 }
f
quote(some_long_function_name(first_argument = aaaaaaaaaaaaaaaaaaaaaa + bbbbbbbbbbbbbbbbbbbbbbbbbbbb * cccccccccccccc + ddddddddddd, second = list(1,2,3)))
#: dput-forms
dput(data.frame(a = 1)); dput(head(iris[1:2], 3)); dput(na.omit(women[1:3, ])); dput(c(a = 1L, b = 2L)); dput(3:1)
dput(c(1, 2, 3)); dput(letters); dput(list(a = quote(x + y), b = quote(z), f = y ~ x, e = expression(1, a)))
dput(c(NA, NA_real_)); dput(0.1 + 0.2, control = "all"); deparse(c("1" = 2)); dput(list(`a b` = 1))
#: calls-in-conditions
tryCatch(zz, error = identity); tryCatch(stop("a"), error = identity); tryCatch(sqrt(-1), warning = identity)
g <- function(x) x
tryCatch(g(), error = identity); tryCatch(g(stop("k")), error = identity)
cat(try(stop("x"), silent = TRUE)); cat(try(stop("x", call. = FALSE), silent = TRUE))
cat(try(g(1, 2, k = 3), silent = TRUE)); cat(try(stopifnot(1 == 2), silent = TRUE))
cat(try({x <- 1:3; names(x) <- 1:5}, silent = TRUE))
#: match-call-through-dots
h <- function(...) match.call(); k <- function(...) h(...); k(a + b, 2)
#: order-of-variables
e <- new.env(); for (n in state.name) e[[n]] <- 1; names(as.list(e))[1:12]
f <- function(a, b) { z <- 1; y <- 2; names(as.list(environment())) }; f(1, 2)
#: laziness-survives-compilation
make <- function(i) function() i
fs <- list(); for (i in 1:60) fs[[i]] <- make(i); fs[[50]]()
first <- function(a, b) a + 1
for (i in 1:60) r <- first(i, stop("never")); r
both <- function(a, b) b - a
for (i in 1:60) r <- capture.output(both({cat("a"); 1}, {cat("b"); 2})); r
label <- function(x) { x + 1; deparse(substitute(x)) }
for (i in 1:60) r <- label(i * 2); r
outer_label <- function(x) { x + 1; eval.parent(quote(1)); (function() substitute(x, parent.frame()))() }
for (i in 1:60) r <- outer_label(i * 2); r
#: copies-survive-compilation
x <- c(1, 2, 3); kept <- list()
for (i in 1:60) { kept[[i]] <- x; x[1] <- i }
kept[[50]]
d <- data.frame(a = 1:3, b = 0)
for (i in 1:60) { before <- d; d$b[2] <- i; d[3, "b"] <- -i }
before
e <- new.env(); e$v <- numeric(0)
for (i in 1:60) { old <- e$v; e$v[i] <- i }
length(old)
#: indexing-methods-defined-late
s <- structure(list(a = 1), class = "thing")
get_a <- function() s$a
for (i in 1:60) get_a()
`$.thing` <- function(x, name) "method"
get_a()
`[.thing` <- function(x, i) eval(substitute(i), unclass(x))
for (i in 1:60) r <- s[a + 1]; r
#: jumps-out-of-promises
f <- function() { for (i in 1:100) tryCatch({ if (i %% 2) next; if (i > 60) return(i) }, error = identity); 0 }
f()
for (i in 1:100) switch(if (i == 70) "stop" else "go", stop = break, go = next); i
#: many-arguments
dim(do.call(rbind, lapply(1:300, function(i) c(i, 2)))); do.call(sum, c(as.list(1:50), NA, na.rm = TRUE))
#: locked-and-active-bindings
e <- new.env(); e$a <- 1; lockEnvironment(e, bindings = TRUE)
cat(try(e$b <- 1, silent = TRUE)); cat(try(e$a <- 2, silent = TRUE))
n <- 0; makeActiveBinding("tick", function() n <<- n + 1, environment()); tick; tick
#: pipes
library(magrittr)
c(1, 4, 9) %>% sqrt %>% sum()
3 %>% seq(1, .) %>% { . * 2 }
x <- 1:3; x %<>% rev %>% head(2); x
twice <- . %>% `*`(2); twice(4)
cars %$% cor(speed, dist)
#: exit-code-in-local
local({ on.exit(cat("bye\n")); cat("hi\n") })
#: tables-for-reports
knitr::kable(head(iris, 2)); knitr::kable(head(mtcars[1:3], 2), digits = 0, caption = "Cars", align = "lcr")
#: implicit-classes-of-built-ins
mean.character <- function(x, ...) "text"
mean("a"); mean(1:2)
t.matrix <- function(x) "flipped"; t(diag(2))
#: one-dimensional-lists-have-names
do.call(rbind, by(iris[1:2], iris$Species, colMeans))
#: empty-symbols-as-values
f <- function(a, b = 2) NULL
sapply(formals(f), is.symbol); sapply(formals(f), deparse); lapply(formals(f), class)
#: words-for-operators
library(magrittr)
1:3 %>% add(1) %>% multiply_by(2) %>% extract(2:3) %>% set_names(c("a", "b")); cars %>% use_series(speed) %>% max
#: dots-inside-replicate
f <- function(...) replicate(40, sum(...)); unique(f(5))
#: next-method-sees-changed-arguments
o <- structure(1, class=c("a","b"))
f <- function(a, x, ...) UseMethod("f"); f.b <- function(a, x, ...) cat(unclass(a), x, deparse(substitute(a)), deparse(substitute(x)), "\n")
f.a <- function(a, x, ...) { x <- x + 1; NextMethod() }; f(o, 3); f(o, x=3); z <- 3; f(o, z)
f.a <- function(a, x, ...) { a[] <- 9; NextMethod() }; f(o, z)
f.a <- function(a, x, ...) { NextMethod() }; f(o, z)
f.a <- function(a, x=5, ...) { x <- 7; NextMethod() }; try(f(o), silent = TRUE)
"[.a" <- function(x, i) { i <- i + 1; NextMethod() }; structure(1:5, class="a")[1]
"[<-.a" <- function(x, i, value) { value <- value * 10; NextMethod() }; y <- structure(1:2, class="a"); y[1] <- 2; unclass(y)
Ops.a <- function(e1, e2) { e1 <- unclass(e1) * 100; NextMethod() }; o + 1
print.a <- function(x) { x <- unclass(x) * 2; NextMethod() }; o
#: a-missing-variable-in-dots-is-an-error
f <- function(a, b) c(a, b); g <- function(a, b) paste(a, b)
for (i in 1:40) r <- c(tryCatch(f(1), error = conditionMessage), tryCatch(g(1), error = conditionMessage)); r
#: several-choices-skip-empty-text
match.arg(c("a", ""), c("", NA, "bb", "abc"), several.ok = TRUE)
#: a-redefined-method-is-noticed
kind <- function(x) UseMethod("kind"); kind.a <- function(x) "old"; kind.default <- function(x) "none"
o <- structure(list(), class = "a"); r <- character()
for (i in 1:90) { if (i == 40) kind.a <- function(x) "new"; if (i == 70) rm(kind.a); r[i] <- kind(o) }
table(r)
