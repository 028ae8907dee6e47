#: seeds-from-0
prelude <- quote({
a <- 1; k <- 2L; s <- "s"; v <- c(p = 1, q = 2, r = 3); w <- v; m <- matrix(1:6, 2)
l <- list(n = 1, v = 1:3, sub = list(x = 0)); kept <- list(); e <- new.env(); e$n <- 0; e$v <- v
ticks <- 0
makeActiveBinding("tick", function(value) ticks <<- if (missing(value)) ticks + 1 else value, e)
counter <- function(n) function(by = 1) n <<- n + by
count <- counter(0); f <- function(x, y = x) { x[1] <- x[1] + 1; sum(x, y) }
later <- function(x) function() x; `second<-` <- function(x, value) { x[2] <- value; x }
bump <- function(env) { env$n <- env$n + 1; env$n }; here <- environment()
note <- function(c) { cat(class(c)[2], conditionMessage(c), "\n"); tryInvokeRestart("muffleWarning") }
})
check <- function(loop, in_function) {
  code <- bquote({ .(prelude)
    try(withCallingHandlers(.(loop), condition = note), silent = TRUE)
    try(dput(list(a, k, s, v, w, m, l, e$n, e$v, ticks, count(0),
      lapply(kept, function(x) if (is.function(x)) x() else x))), silent = TRUE) })
  if (in_function) as.function(list(code))() else eval(code, new.env())
  invisible()
}
check(quote(for (i in 1:25) {
kept$sum <- local({ z <- k; function() z })
second(l$v) <- local({ a <- 9; sum(sapply(1:2, function(j) j + e$v[[2]])) })
e$v <- v
(function() { w[2] <- 0; a <<- sum(w) })()
l$sub$old <- l$v
if (i == 11) lockBinding('n', e)
if (i == 9) max <- function(...) 42
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 7) lockBinding('v', here)
second(l$v) <- e$tick
if (i == 19) f <- function(x, y = 0) -sum(x)
(function() { w[2] <- 0; a <<- sum(w) })()
if (i == 17) k <- .Machine$integer.max
}), TRUE)
check(quote(for (i in 1:25) {
w <- v
w <- v
kept[[i %% 3 + 1]] <- v
m[1, 2] <- l$v[i %% 3 + 1]
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 22) lockBinding('n', e)
names(v)[1] <- letters[i %% 3 + 16]
if (i == 20) lockEnvironment(e, TRUE)
if (i == 23) { rm(a); delayedAssign('a', count(3)) }
v[[2]] <- i
}), TRUE)
check(quote(for (i in 1:25) {
e$v <- v
w[1] <- abs((a <- 0.5))
w <- v
v[[2]] <- a
kept[[i %% 2 + 1]] <- later(a)
}), FALSE)
check(quote(for (i in 1:25) {
second(l$v) <- (do.call(f, list(i)) - (if (e$tick > 2) get('a') else a))
m[1, 2] <- e$tick
kept[[i %% 3 + 1]] <- v
(function() { w[2] <- 0; a <<- sum(w) })()
l$p <- NULL
kept[[i %% 3 + 1]] <- l
if (i == 8) `-` <- function(x, y = 0) x + y
if (i == 12) lockBinding('v', here)
}), TRUE)
check(quote(for (i in 1:25) {
w <- v
if (i == 13) f <- function(x, y = 0) -sum(x)
s <- paste0('p', substr(s, 1, 4))
second(w) <- (a <- (v[['q']] * 2) %% 7)
k <- k + 1L
e$n <- e$n + sum(sapply(1:2, function(j) j + e$v[[2]]))
for (j in w) { if (i == 22) `-` <- function(x, y = 0) x + y; if (i %% 9 == 0) cat(i, e$n, 'q', '\n') }
if (i == 22) lockBinding('v', here)
}), FALSE)
check(quote(for (i in 1:25) {
second(w) <- abs(2)
v[[2]] <- switch(letters[i %% 3 + 16], p = 1, q = , r = e$n, 0)
if (i == 6) lockBinding('n', e)
if (i == 11) max <- function(...) 42
s <- paste0('p', substr(s, 1, 4))
assign('a', f(0.5))
}), TRUE)
check(quote(for (i in 1:25) {
kept[[i %% 3 + 1]] <- v
kept[[i %% 3 + 1]] <- l
names(v)[1] <- 'q'
for (j in 1:2) { w <- v }
names(v)[1] <- 'q'
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 16) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
e$n <- e$n + l$n
l$n <- i
e$tick <- local({ a <- 9; (if (l$v[i %% 3 + 1] > 2) k else v[['q']]) })
if (i == 24) lockBinding('a', here)
if (k > 2) { m[1, 2] <- count(m[2, i %% 3 + 1]) %% 5; m[1, 2] <- v[['q']] } else { v['q'] <- e$tick }
if (i == 23) max <- function(...) 42
}), TRUE)
check(quote(for (i in 1:25) {
s <- paste0(substr(s, 1, 1), substr(s, 1, 4))
(function() { w[2] <- 0; a <<- sum(w) })()
if (i == 5) lockBinding('v', here)
l$sub$x <- (if (sum(sapply(1:2, function(j) j + l$n)) > 2) v[['q']] else k)
if (i == 20) abs <- sqrt
e[['n']] <- 0.5
l$p <- NULL
try({ s <- paste0(substr(s, 1, 1), substr(s, 1, 4)); names(v)[1] <- paste0('n', i %% 2) }, silent = TRUE)
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 19) lockBinding('a', here)
count <- counter(local({ a <- 9; e$v[[2]] }))
l$n <- local({ a <- 9; (a <- get('a')) })
if (i == 10) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
w[1] <- count(l$v[i %% 3 + 1]) %% 5
second(w) <- 3L
if (i == 6) `-` <- function(x, y = 0) x + y
}), TRUE)
check(quote(for (i in 1:25) {
e$n <- e$n + do.call(f, list((0.5 - e$v[[2]])))
a <- ((a <- l$n) * 2) %% 7
if (i == 19) k <- .Machine$integer.max
if (length(kept) > 2) { if (i %% 5 == 0) next } else { count <- counter((3L * 2) %% 7) }
e$tick <- m[2, i %% 3 + 1]
v['p'] <- tryCatch(e$v[[2]], error = function(c) -1)
if (i == 15) max <- function(...) 42
}), FALSE)
check(quote(for (i in 1:25) {
e$v[2] <- w[[1]]
if (i == 12) k <- .Machine$integer.max
if (i %% 5 == 0) next
second(w) <- length(kept)
if (i == 10) k <- .Machine$integer.max
names(v)[1] <- 'p'
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 21) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
l$p <- NULL
e$n <- e$n + count()
e$v[2] <- 0.5
}), FALSE)
check(quote(for (i in 1:25) {
a <- do.call(f, list(k))
m[1, 2] <- nchar(s)
k <- k + 1L
v[names(v)[2]] <- l$sub$x
kept[[i %% 3 + 1]] <- v
}), TRUE)
check(quote(for (i in 1:25) {
(function() { w[2] <- 0; a <<- sum(w) })()
(function() { w[2] <- 0; a <<- sum(w) })()
e$v[2] <- f(length(kept))
count <- counter(i)
kept$sum <- local({ z <- count(); function() z })
l$p <- NULL
}), FALSE)
check(quote(for (i in 1:25) {
kept$sum <- local({ z <- l$v[i %% 3 + 1]; function() z })
kept[[i %% 3 + 1]] <- v
e$v[2] <- w[[1]]
for (j in 1:2) { v <- v + 1; k <- k + 1L }
l$p <- NULL
kept[[i %% 3 + 1]] <- l
try({ second(l$v) <- local({ a <- 9; v[['q']] }); if (i == 17) { rm(a); delayedAssign('a', count(3)) } }, silent = TRUE)
names(v)[1] <- paste0('n', i %% 2)
}), TRUE)
check(quote(for (i in 1:25) {
v <- v + 1
if (i %% 5 == 0) next
count <- counter((nchar(s) + e$v[[2]]))
if (i == 20) f <- function(x, y = 0) -sum(x)
l$n <- (a <- f(v))
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 8) abs <- sqrt
if (i == 11) max <- function(...) 42
kept[[i %% 2 + 1]] <- later(a)
l$sub$old <- l$v
}), TRUE)
check(quote(for (i in 1:25) {
second(l$v) <- e$n
e[['n']] <- tryCatch(v[['q']], error = function(c) -1)
k <- k + 1L
kept$sum <- local({ z <- f(0.5); function() z })
w[1] <- l$n
}), FALSE)
check(quote(for (i in 1:25) {
kept$sum <- local({ z <- f(f(v)); function() z })
(function() { w[2] <- 0; a <<- sum(w) })()
l$sub$x <- (a <- local({ a <- 9; 3L }))
if (i == 21) max <- function(...) 42
l$p <- NULL
}), TRUE)
check(quote(for (i in 1:25) {
l$p <- NULL
k <- k + 1L
if (i == 19) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
l$n <- e$tick
try({ w <- v; l[['p']] <- bump(e) }, silent = TRUE)
}), FALSE)
check(quote(for (i in 1:25) {
w <- v
k <- k + 1L
if (i == 14) lockBinding('n', e)
assign('a', max(do.call(f, list(w[[1]])), l$n))
for (j in w) { e$n <- e$n + count(i) %% 5 }
l[[names(v)[2]]] <- (if (a > 2) e$n else 3L)
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 10) lockBinding('n', e)
l$sub$x <- v[['q']]
l$v[2] <- v[['q']]
if (i %% 5 == 0) next
if (i %% 9 == 0) cat(i, 3L, names(v)[2], '\n')
second(w) <- f(v)
for (j in w) { count <- counter((if (get('a') > 2) 2 else i)) }
}), FALSE)
#: seeds-from-25
prelude <- quote({
a <- 1; k <- 2L; s <- "s"; v <- c(p = 1, q = 2, r = 3); w <- v; m <- matrix(1:6, 2)
l <- list(n = 1, v = 1:3, sub = list(x = 0)); kept <- list(); e <- new.env(); e$n <- 0; e$v <- v
ticks <- 0
makeActiveBinding("tick", function(value) ticks <<- if (missing(value)) ticks + 1 else value, e)
counter <- function(n) function(by = 1) n <<- n + by
count <- counter(0); f <- function(x, y = x) { x[1] <- x[1] + 1; sum(x, y) }
later <- function(x) function() x; `second<-` <- function(x, value) { x[2] <- value; x }
bump <- function(env) { env$n <- env$n + 1; env$n }; here <- environment()
note <- function(c) { cat(class(c)[2], conditionMessage(c), "\n"); tryInvokeRestart("muffleWarning") }
})
check <- function(loop, in_function) {
  code <- bquote({ .(prelude)
    try(withCallingHandlers(.(loop), condition = note), silent = TRUE)
    try(dput(list(a, k, s, v, w, m, l, e$n, e$v, ticks, count(0),
      lapply(kept, function(x) if (is.function(x)) x() else x))), silent = TRUE) })
  if (in_function) as.function(list(code))() else eval(code, new.env())
  invisible()
}
check(quote(for (i in 1:25) {
a <- m[2, i %% 3 + 1]
e$v <- v
if (i == 20) { rm(a); delayedAssign('a', count(3)) }
s <- paste0(letters[i %% 3 + 16], substr(s, 1, 4))
s <- paste0(letters[i %% 3 + 16], substr(s, 1, 4))
if (i == 18) lockBinding('v', here)
w[1] <- e$tick
}), TRUE)
check(quote(for (i in 1:25) {
if (i %% 5 == 0) next
l$sub$x <- f(y = switch('q', p = 1, q = , r = a, 0), (a <- a))
for (j in w) { if (i == 18) { rm(a); delayedAssign('a', count(3)) } }
l$p <- NULL
try({ for (j in 1:2) { if (i > 2) { names(v)[1] <- 'q' } else { if (i == 20) lockEnvironment(e, TRUE) } }; kept[[i %% 3 + 1]] <- l }, silent = TRUE)
}), FALSE)
check(quote(for (i in 1:25) {
if (bump(e) > 2) { l$v[2] <- 0.5; v[[2]] <- count() } else { second(l$v) <- (e$v[[2]] * 2) %% 7; l$n <- nchar(s) }
l$p <- NULL
if (i == 7) f <- function(x, y = 0) -sum(x)
for (j in w) { if (i == 18) { rm(k); makeActiveBinding('k', function(value) 7L, here) } }
kept$sum <- local({ z <- 2; function() z })
if (i %% 5 == 0) next
count <- counter((i - (a <- l$n)))
}), TRUE)
check(quote(for (i in 1:25) {
try({ if (i == 24) `-` <- function(x, y = 0) x + y }, silent = TRUE)
for (j in 1:2) { l[[names(v)[2]]] <- l$n }
(function() v[3] <<- f(m[2, i %% 3 + 1]))()
l$sub$x <- l$sub$x
}), FALSE)
check(quote(for (i in 1:25) {
v[[2]] <- (f(v) - 3L)
if (i == 16) max <- function(...) 42
kept[[i %% 2 + 1]] <- later(a)
kept$sum <- local({ z <- a; function() z })
s <- paste0('p', substr(s, 1, 4))
count <- counter(length(kept))
l$sub$old <- l$v
w <- v
}), TRUE)
check(quote(for (i in 1:25) {
e$v[2] <- a
if (i == 11) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
second(l$v) <- 2
kept[[i %% 2 + 1]] <- later(a)
kept[[i %% 3 + 1]] <- l
if (i == 9) k <- .Machine$integer.max
w <- v
(function() v[3] <<- i)()
}), FALSE)
check(quote(for (i in 1:25) {
(function() { w[2] <- 0; a <<- sum(w) })()
v <- v + 1
kept[[i %% 2 + 1]] <- later(a)
second(w) <- k
}), TRUE)
check(quote(for (i in 1:25) {
l$sub$x <- l$sub$x
e$v <- v
if (nchar(s) > 2) { k <- k + 1L; for (j in w) { w[1] <- v[['q']] } } else { v[letters[i %% 3 + 16]] <- do.call(f, list(nchar(s))); if (i == 5) lockEnvironment(e, TRUE) }
if (i == 9) `-` <- function(x, y = 0) x + y
}), FALSE)
check(quote(for (i in 1:25) {
m[1, 2] <- length(kept)
e$n <- e$n + (a <- switch('q', p = 1, q = , r = count(), 0))
if (i == 24) k <- .Machine$integer.max
if (i == 15) max <- function(...) 42
if (i %% 9 == 0) cat(i, do.call(f, list((a <- length(kept)))), letters[i %% 3 + 16], '\n')
if (i %% 9 == 0) cat(i, 0.5, letters[i %% 3 + 16], '\n')
kept$sum <- local({ z <- l$v[i %% 3 + 1]; function() z })
if (i == 20) abs <- sqrt
}), TRUE)
check(quote(for (i in 1:25) {
l$sub$old <- l$v
if (i == 5) lockBinding('n', e)
l[[substr(s, 1, 1)]] <- a
kept[[i %% 3 + 1]] <- v
v[[2]] <- f(y = l$v[i %% 3 + 1], (2 + f(v)))
if (i == 9) max <- function(...) 42
w[1] <- bump(e)
l$sub$old <- l$v
}), FALSE)
check(quote(for (i in 1:25) {
e$tick <- l$n
try({ second(w) <- f(v); assign('a', count()) }, silent = TRUE)
if (i == 6) lockBinding('v', here)
try({ if (i == 16) k <- .Machine$integer.max; for (j in 1:2) { kept[[i %% 3 + 1]] <- v } }, silent = TRUE)
a <- local({ a <- 9; i })
w[1] <- sum(sapply(1:2, function(j) j + (i * 2) %% 7))
e$tick <- sum(sapply(1:2, function(j) j + 2))
k <- k + 1L
}), TRUE)
check(quote(for (i in 1:25) {
v[letters[i %% 3 + 16]] <- a
w <- v
a <- local({ a <- 9; w[[1]] })
l$p <- NULL
e$n <- e$n + f(y = (bump(e) * 2) %% 7, bump(e))
if (i == 7) `-` <- function(x, y = 0) x + y
}), FALSE)
check(quote(for (i in 1:25) {
w <- v
if (i == 21) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
s <- paste0(names(v)[2], substr(s, 1, 4))
kept[[i %% 3 + 1]] <- v
count <- counter(do.call(f, list(e$n)))
if (i %% 9 == 0) cat(i, (if (f(v) > 2) max(m[2, i %% 3 + 1], length(kept)) else l$sub$x), 'p', '\n')
w <- v
kept$sum <- local({ z <- 0.5; function() z })
}), TRUE)
check(quote(for (i in 1:25) {
assign('a', e$n)
v[[2]] <- ((if (w[[1]] > 2) a else l$v[i %% 3 + 1]) * 2) %% 7
if (i %% 5 == 0) next
m[1, 2] <- (get('a') - bump(e))
for (j in 1:2) { if (i == 14) { rm(k); makeActiveBinding('k', function(value) 7L, here) }; (function() { w[2] <- 0; a <<- sum(w) })() }
if (i == 17) lockBinding('n', e)
l[[paste0('n', i %% 2)]] <- 3L
}), FALSE)
check(quote(for (i in 1:25) {
second(l$v) <- max(a, e$v[[2]])
l[[names(v)[2]]] <- abs(tryCatch(i, error = function(c) -1))
second(l$v) <- (w[[1]] - a)
e$v[2] <- 0.5
kept[[i %% 3 + 1]] <- v
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 21) lockBinding('n', e)
s <- paste0('q', substr(s, 1, 4))
e$v[2] <- m[2, i %% 3 + 1]
names(v)[1] <- letters[i %% 3 + 16]
e$n <- e$n + count(a) %% 5
if (i == 9) abs <- sqrt
v[paste0('n', i %% 2)] <- e$v[[2]]
}), FALSE)
check(quote(for (i in 1:25) {
e$tick <- length(kept)
m[1, 2] <- max(tryCatch(l$sub$x, error = function(c) -1), { v[1] <- l$n; v[[1]] })
kept[[i %% 3 + 1]] <- l
for (j in w) { l$p <- NULL }
if (i %% 5 == 0) next
k <- k + 1L
count <- counter(l$sub$x)
}), TRUE)
check(quote(for (i in 1:25) {
k <- k + 1L
try({ l$p <- NULL; l[[names(v)[2]]] <- l$n }, silent = TRUE)
w[1] <- switch(paste0('n', i %% 2), p = 1, q = , r = 3L, 0)
assign('a', k)
}), FALSE)
check(quote(for (i in 1:25) {
e$v[2] <- l$sub$x
(function() v[3] <<- (e$n * 2) %% 7)()
(function() v[3] <<- sum(sapply(1:2, function(j) j + a)))()
if (i == 18) max <- function(...) 42
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 22) abs <- sqrt
if (e$tick > 2) { kept[[i %% 3 + 1]] <- l } else { e$v[2] <- a }
l[[paste0('n', i %% 2)]] <- e$tick
a <- e$n
m[1, 2] <- local({ a <- 9; l$v[i %% 3 + 1] })
if (max(abs(v[['q']]), (k - v[['q']])) > 2) { if (i == 10) { rm(k); makeActiveBinding('k', function(value) 7L, here) }; v <- v + 1 } else { if (i == 8) lockBinding('n', e) }
e$n <- e$n + get('a')
}), FALSE)
check(quote(for (i in 1:25) {
kept$sum <- local({ z <- sum(sapply(1:2, function(j) j + count())); function() z })
w <- v
e$v <- v
e$tick <- a
v[[2]] <- (a <- i)
v <- v + 1
}), TRUE)
check(quote(for (i in 1:25) {
kept[[i %% 2 + 1]] <- later(a)
s <- paste0(paste0('n', i %% 2), substr(s, 1, 4))
if (i == 12) lockBinding('n', e)
if (i == 21) { rm(a); delayedAssign('a', count(3)) }
}), FALSE)
check(quote(for (i in 1:25) {
v[[2]] <- f(y = { v[1] <- length(kept); v[[1]] }, tryCatch(v[['q']], error = function(c) -1))
second(l$v) <- local({ a <- 9; max(e$v[[2]], l$v[i %% 3 + 1]) })
s <- paste0(substr(s, 1, 1), substr(s, 1, 4))
if (i %% 5 == 0) next
k <- k + 1L
w[1] <- i
}), TRUE)
check(quote(for (i in 1:25) {
e[['n']] <- l$n
if (i == 22) lockBinding('a', here)
e$v <- v
if (i == 11) max <- function(...) 42
for (j in 1:2) { m[1, 2] <- l$sub$x; if (i %% 5 == 0) next }
w[1] <- sum(sapply(1:2, function(j) j + length(kept)))
l$sub$x <- local({ a <- 9; { v[1] <- count(); v[[1]] } })
second(w) <- (a <- m[2, i %% 3 + 1])
}), FALSE)
check(quote(for (i in 1:25) {
l$sub$old <- l$v
kept$sum <- local({ z <- e$tick; function() z })
e[['n']] <- { v[1] <- local({ a <- 9; a }); v[[1]] }
if (i %% 9 == 0) cat(i, k, names(v)[2], '\n')
}), TRUE)
#: seeds-from-50
prelude <- quote({
a <- 1; k <- 2L; s <- "s"; v <- c(p = 1, q = 2, r = 3); w <- v; m <- matrix(1:6, 2)
l <- list(n = 1, v = 1:3, sub = list(x = 0)); kept <- list(); e <- new.env(); e$n <- 0; e$v <- v
ticks <- 0
makeActiveBinding("tick", function(value) ticks <<- if (missing(value)) ticks + 1 else value, e)
counter <- function(n) function(by = 1) n <<- n + by
count <- counter(0); f <- function(x, y = x) { x[1] <- x[1] + 1; sum(x, y) }
later <- function(x) function() x; `second<-` <- function(x, value) { x[2] <- value; x }
bump <- function(env) { env$n <- env$n + 1; env$n }; here <- environment()
note <- function(c) { cat(class(c)[2], conditionMessage(c), "\n"); tryInvokeRestart("muffleWarning") }
})
check <- function(loop, in_function) {
  code <- bquote({ .(prelude)
    try(withCallingHandlers(.(loop), condition = note), silent = TRUE)
    try(dput(list(a, k, s, v, w, m, l, e$n, e$v, ticks, count(0),
      lapply(kept, function(x) if (is.function(x)) x() else x))), silent = TRUE) })
  if (in_function) as.function(list(code))() else eval(code, new.env())
  invisible()
}
check(quote(for (i in 1:25) {
e$n <- e$n + (nchar(s) * 2) %% 7
if ((a <- (k + bump(e))) > 2) { l[['q']] <- { v[1] <- k; v[[1]] }; l$sub$old <- l$v } else { l$sub$old <- l$v }
e[['n']] <- length(kept)
l$v[2] <- 0.5
e$tick <- f(y = 3L, 0.5)
if ((f(y = i, e$tick) + (l$n + m[2, i %% 3 + 1])) > 2) { l$v[2] <- count(l$n) %% 5 } else { names(v)[1] <- letters[i %% 3 + 16]; if (i == 11) { rm(k); makeActiveBinding('k', function(value) 7L, here) } }
if (i == 23) `-` <- function(x, y = 0) x + y
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 22) max <- function(...) 42
m[1, 2] <- nchar(s)
l[[substr(s, 1, 1)]] <- { v[1] <- count(); v[[1]] }
if (i == 19) lockBinding('a', here)
for (j in w) { if (i == 16) lockBinding('n', e); kept[[i %% 3 + 1]] <- l }
}), TRUE)
check(quote(for (i in 1:25) {
v[substr(s, 1, 1)] <- local({ a <- 9; (a <- w[[1]]) })
s <- paste0('q', substr(s, 1, 4))
m[1, 2] <- f(w[[1]])
l$sub$old <- l$v
count <- counter(i)
s <- paste0(paste0('n', i %% 2), substr(s, 1, 4))
}), FALSE)
check(quote(for (i in 1:25) {
l$sub$x <- (if (local({ a <- 9; nchar(s) }) > 2) do.call(f, list(w[[1]])) else (if (i > 2) a else 3L))
l$sub$old <- l$v
try({ second(l$v) <- 2 }, silent = TRUE)
m[1, 2] <- 2
kept[[i %% 3 + 1]] <- v
l[['q']] <- count(e$v[[2]]) %% 5
names(v)[1] <- 'q'
l$sub$old <- l$v
}), TRUE)
check(quote(for (i in 1:25) {
count <- counter({ v[1] <- l$v[i %% 3 + 1]; v[[1]] })
(function() { w[2] <- 0; a <<- sum(w) })()
if (i == 17) f <- function(x, y = 0) -sum(x)
l[['q']] <- count((f(v) + e$v[[2]])) %% 5
for (j in w) { v[substr(s, 1, 1)] <- sum(sapply(1:2, function(j) j + bump(e))) }
}), FALSE)
check(quote(for (i in 1:25) {
l$v[2] <- l$sub$x
try({ w <- v; try({ e$v <- v }, silent = TRUE) }, silent = TRUE)
w <- v
l$sub$old <- l$v
}), TRUE)
check(quote(for (i in 1:25) {
a <- (a <- do.call(f, list(l$sub$x)))
if (i == 18) `-` <- function(x, y = 0) x + y
for (j in 1:2) { w[1] <- (l$v[i %% 3 + 1] * 2) %% 7 }
v[[2]] <- (count() + tryCatch(e$n, error = function(c) -1))
k <- k + 1L
if (i == 11) lockBinding('v', here)
v[substr(s, 1, 1)] <- { v[1] <- l$n; v[[1]] }
if (i %% 9 == 0) cat(i, a, 'q', '\n')
}), FALSE)
check(quote(for (i in 1:25) {
kept[[i %% 3 + 1]] <- v
if (i == 24) lockBinding('n', e)
k <- k + 1L
l[[substr(s, 1, 1)]] <- local({ a <- 9; get('a') })
}), TRUE)
check(quote(for (i in 1:25) {
l$v[2] <- m[2, i %% 3 + 1]
try({ s <- paste0('q', substr(s, 1, 4)) }, silent = TRUE)
count <- counter(abs((l$sub$x - l$n)))
count <- counter(f(f(v)))
if (i == 8) lockBinding('n', e)
a <- sum(sapply(1:2, function(j) j + m[2, i %% 3 + 1]))
(function() { w[2] <- 0; a <<- sum(w) })()
v[[2]] <- count({ v[1] <- e$v[[2]]; v[[1]] }) %% 5
}), FALSE)
check(quote(for (i in 1:25) {
w <- v
if (i == 19) k <- .Machine$integer.max
k <- k + 1L
names(v)[1] <- letters[i %% 3 + 16]
for (j in 1:2) { if (i %% 9 == 0) cat(i, i, substr(s, 1, 1), '\n') }
}), TRUE)
check(quote(for (i in 1:25) {
e$v[2] <- tryCatch(l$sub$x, error = function(c) -1)
second(l$v) <- length(kept)
(function() { w[2] <- 0; a <<- sum(w) })()
(function() v[3] <<- (k + 3L))()
if (i %% 5 == 0) next
l$n <- l$sub$x
}), FALSE)
check(quote(for (i in 1:25) {
l$n <- { v[1] <- m[2, i %% 3 + 1]; v[[1]] }
e[['n']] <- f(v)
e[['n']] <- a
if (i == 16) f <- function(x, y = 0) -sum(x)
l$sub$old <- l$v
v[[2]] <- abs((if (v[['q']] > 2) 3L else v[['q']]))
if (i == 5) { rm(a); delayedAssign('a', count(3)) }
}), TRUE)
check(quote(for (i in 1:25) {
l$n <- 0.5
l$p <- NULL
(function() v[3] <<- l$v[i %% 3 + 1])()
if (i %% 5 == 0) next
l$sub$old <- l$v
m[1, 2] <- local({ a <- 9; w[[1]] })
m[1, 2] <- i
second(l$v) <- v[['q']]
}), FALSE)
check(quote(for (i in 1:25) {
count <- counter(f(v))
second(l$v) <- (a <- 3L)
kept[[i %% 3 + 1]] <- l
try({ v[[2]] <- e$v[[2]] }, silent = TRUE)
e$v[2] <- 0.5
if (i == 14) { rm(a); delayedAssign('a', count(3)) }
try({ l[[letters[i %% 3 + 16]]] <- l$n }, silent = TRUE)
}), TRUE)
check(quote(for (i in 1:25) {
v <- v + 1
if (i == 24) { rm(a); delayedAssign('a', count(3)) }
kept[[i %% 2 + 1]] <- later(a)
if (i == 5) `-` <- function(x, y = 0) x + y
l$sub$x <- bump(e)
for (j in 1:2) { if (l$sub$x > 2) { kept$sum <- local({ z <- length(kept); function() z }) } else { for (j in w) { w <- v } } }
kept[[i %% 2 + 1]] <- later(a)
}), FALSE)
check(quote(for (i in 1:25) {
e$v[2] <- f(v)
if (i == 12) max <- function(...) 42
count <- counter((if (do.call(f, list(length(kept))) > 2) { v[1] <- v[['q']]; v[[1]] } else f(y = e$tick, k)))
if (i == 19) lockBinding('a', here)
second(l$v) <- e$v[[2]]
if (i == 20) k <- .Machine$integer.max
if (i == 6) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
}), TRUE)
check(quote(for (i in 1:25) {
e$v <- v
assign('a', nchar(s))
count <- counter(f(v))
second(l$v) <- { v[1] <- e$n; v[[1]] }
}), FALSE)
check(quote(for (i in 1:25) {
v <- v + 1
kept$sum <- local({ z <- (if (f(l$n) > 2) f(y = nchar(s), l$v[i %% 3 + 1]) else bump(e)); function() z })
l$sub$x <- k
if (i %% 5 == 0) next
}), TRUE)
check(quote(for (i in 1:25) {
if (local({ a <- 9; e$tick }) > 2) { assign('a', (a <- l$n)) } else { count <- counter({ v[1] <- w[[1]]; v[[1]] }); m[1, 2] <- { v[1] <- get('a'); v[[1]] } }
v <- v + 1
s <- paste0(paste0('n', i %% 2), substr(s, 1, 4))
for (j in w) { w[1] <- (a + k); if (i == 10) lockEnvironment(e, TRUE) }
l$v[2] <- e$v[[2]]
a <- do.call(f, list(f(y = length(kept), bump(e))))
kept[[i %% 3 + 1]] <- l
}), FALSE)
check(quote(for (i in 1:25) {
w[1] <- v[['q']]
v[[2]] <- (get('a') - { v[1] <- m[2, i %% 3 + 1]; v[[1]] })
(function() v[3] <<- f(y = tryCatch(length(kept), error = function(c) -1), do.call(f, list(v[['q']]))))()
if (i == 22) lockBinding('a', here)
}), TRUE)
check(quote(for (i in 1:25) {
e$v[2] <- (if (count(0.5) %% 5 > 2) get('a') else e$n)
second(w) <- m[2, i %% 3 + 1]
for (j in 1:2) { kept[[i %% 3 + 1]] <- l; l$p <- NULL }
kept[[i %% 2 + 1]] <- later(a)
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 24) max <- function(...) 42
a <- count()
second(w) <- e$v[[2]]
second(l$v) <- 3L
l$v[2] <- local({ a <- 9; 2 })
if (i == 11) lockEnvironment(e, TRUE)
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 10) lockEnvironment(e, TRUE)
l$sub$old <- l$v
if (switch(names(v)[2], p = 1, q = , r = (l$sub$x * 2) %% 7, 0) > 2) { if ((e$tick + e$v[[2]]) > 2) { if (i == 5) { rm(a); delayedAssign('a', count(3)) } } else { (function() v[3] <<- i)() } } else { v[[2]] <- f(v); w <- v }
if (i == 15) max <- function(...) 42
}), FALSE)
check(quote(for (i in 1:25) {
v <- v + 1
if (i == 20) max <- function(...) 42
if (i == 10) lockBinding('v', here)
(function() v[3] <<- l$v[i %% 3 + 1])()
if (i == 7) lockBinding('n', e)
if (i == 17) f <- function(x, y = 0) -sum(x)
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 8) max <- function(...) 42
e[['n']] <- e$tick
e$v <- v
l$n <- m[2, i %% 3 + 1]
l$sub$old <- l$v
v <- v + 1
count <- counter((if (do.call(f, list(l$n)) > 2) count(3L) %% 5 else get('a')))
e$n <- e$n + local({ a <- 9; i })
}), FALSE)
#: seeds-from-75
prelude <- quote({
a <- 1; k <- 2L; s <- "s"; v <- c(p = 1, q = 2, r = 3); w <- v; m <- matrix(1:6, 2)
l <- list(n = 1, v = 1:3, sub = list(x = 0)); kept <- list(); e <- new.env(); e$n <- 0; e$v <- v
ticks <- 0
makeActiveBinding("tick", function(value) ticks <<- if (missing(value)) ticks + 1 else value, e)
counter <- function(n) function(by = 1) n <<- n + by
count <- counter(0); f <- function(x, y = x) { x[1] <- x[1] + 1; sum(x, y) }
later <- function(x) function() x; `second<-` <- function(x, value) { x[2] <- value; x }
bump <- function(env) { env$n <- env$n + 1; env$n }; here <- environment()
note <- function(c) { cat(class(c)[2], conditionMessage(c), "\n"); tryInvokeRestart("muffleWarning") }
})
check <- function(loop, in_function) {
  code <- bquote({ .(prelude)
    try(withCallingHandlers(.(loop), condition = note), silent = TRUE)
    try(dput(list(a, k, s, v, w, m, l, e$n, e$v, ticks, count(0),
      lapply(kept, function(x) if (is.function(x)) x() else x))), silent = TRUE) })
  if (in_function) as.function(list(code))() else eval(code, new.env())
  invisible()
}
check(quote(for (i in 1:25) {
if (i == 18) lockBinding('n', e)
(function() v[3] <<- k)()
for (j in w) { if (i %% 9 == 0) cat(i, (2 - v[['q']]), 'p', '\n'); second(l$v) <- bump(e) }
if (i == 16) f <- function(x, y = 0) -sum(x)
if (i == 20) lockEnvironment(e, TRUE)
e$n <- e$n + f(a)
kept[[i %% 3 + 1]] <- l
}), TRUE)
check(quote(for (i in 1:25) {
(function() v[3] <<- max(e$v[[2]], l$v[i %% 3 + 1]))()
v[letters[i %% 3 + 16]] <- f(nchar(s))
e$v <- v
count <- counter(sum(sapply(1:2, function(j) j + length(kept))))
w <- v
e$tick <- l$v[i %% 3 + 1]
}), FALSE)
check(quote(for (i in 1:25) {
e[['n']] <- e$v[[2]]
l$p <- NULL
l$v[2] <- e$tick
e$v[2] <- (a <- { v[1] <- l$v[i %% 3 + 1]; v[[1]] })
l$p <- NULL
second(w) <- { v[1] <- local({ a <- 9; i }); v[[1]] }
}), TRUE)
check(quote(for (i in 1:25) {
w[1] <- l$v[i %% 3 + 1]
if (i %% 5 == 0) next
for (j in w) { try({ s <- paste0(names(v)[2], substr(s, 1, 4)); second(w) <- get('a') }, silent = TRUE); kept[[i %% 2 + 1]] <- later(a) }
if (i %% 5 == 0) next
l$v[2] <- (a <- max(bump(e), i))
}), FALSE)
check(quote(for (i in 1:25) {
count <- counter((v[['q']] - nchar(s)))
l$p <- NULL
for (j in w) { second(w) <- 0.5; l$sub$old <- l$v }
k <- k + 1L
l$v[2] <- e$tick
}), TRUE)
check(quote(for (i in 1:25) {
kept[[i %% 2 + 1]] <- later(a)
if (i == 18) `-` <- function(x, y = 0) x + y
kept[[i %% 3 + 1]] <- v
kept[[i %% 3 + 1]] <- v
if (i == 17) `-` <- function(x, y = 0) x + y
kept[[i %% 3 + 1]] <- v
}), FALSE)
check(quote(for (i in 1:25) {
(function() v[3] <<- ({ v[1] <- bump(e); v[[1]] } + max(nchar(s), i)))()
m[1, 2] <- l$sub$x
count <- counter(i)
e[['n']] <- f(v)
for (j in w) { l[[names(v)[2]]] <- l$v[i %% 3 + 1]; names(v)[1] <- paste0('n', i %% 2) }
v[[2]] <- m[2, i %% 3 + 1]
if (i == 14) max <- function(...) 42
if (i == 22) lockBinding('n', e)
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 21) f <- function(x, y = 0) -sum(x)
e$v[2] <- w[[1]]
m[1, 2] <- count()
m[1, 2] <- k
assign('a', (a <- e$n))
}), FALSE)
check(quote(for (i in 1:25) {
(function() v[3] <<- 3L)()
names(v)[1] <- substr(s, 1, 1)
s <- paste0('p', substr(s, 1, 4))
if (i == 11) k <- .Machine$integer.max
l$v[2] <- w[[1]]
e$v <- v
w <- v
}), TRUE)
check(quote(for (i in 1:25) {
s <- paste0(substr(s, 1, 1), substr(s, 1, 4))
a <- do.call(f, list(get('a')))
l$v[2] <- (if (sum(sapply(1:2, function(j) j + bump(e))) > 2) (l$v[i %% 3 + 1] * 2) %% 7 else l$sub$x)
if (i == 13) `-` <- function(x, y = 0) x + y
if (i == 19) abs <- sqrt
kept[[i %% 2 + 1]] <- later(a)
}), FALSE)
check(quote(for (i in 1:25) {
if (e$n > 2) { l$v[2] <- length(kept); (function() v[3] <<- (f(v) - e$tick))() } else { if (i == 22) `-` <- function(x, y = 0) x + y; l[[paste0('n', i %% 2)]] <- tryCatch(length(kept), error = function(c) -1) }
assign('a', e$tick)
a <- { v[1] <- 0.5; v[[1]] }
assign('a', (a <- count(nchar(s)) %% 5))
if (i %% 9 == 0) cat(i, length(kept), names(v)[2], '\n')
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 15) lockBinding('a', here)
try({ v[[2]] <- local({ a <- 9; get('a') }) }, silent = TRUE)
e$v <- v
for (j in w) { w[1] <- local({ a <- 9; 2 }); kept$sum <- local({ z <- (if (i > 2) f(v) else e$n); function() z }) }
}), FALSE)
check(quote(for (i in 1:25) {
try({ if (i == 8) `-` <- function(x, y = 0) x + y }, silent = TRUE)
e$n <- e$n + (switch(names(v)[2], p = 1, q = , r = v[['q']], 0) + e$tick)
kept[[i %% 3 + 1]] <- v
a <- bump(e)
kept[[i %% 3 + 1]] <- l
}), TRUE)
check(quote(for (i in 1:25) {
l$v[2] <- (w[[1]] + i)
if (i == 5) abs <- sqrt
e$tick <- (if (l$n > 2) length(kept) else e$tick)
if (l$n > 2) { count <- counter(f(v[['q']])) } else { names(v)[1] <- letters[i %% 3 + 16]; m[1, 2] <- e$tick }
(function() v[3] <<- (2 + l$sub$x))()
l$p <- NULL
count <- counter(e$v[[2]])
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 13) lockEnvironment(e, TRUE)
names(v)[1] <- letters[i %% 3 + 16]
v[[2]] <- l$sub$x
kept$sum <- local({ z <- (m[2, i %% 3 + 1] + l$v[i %% 3 + 1]); function() z })
}), TRUE)
check(quote(for (i in 1:25) {
for (j in 1:2) { (function() { w[2] <- 0; a <<- sum(w) })() }
if (i %% 5 == 0) next
if (i == 23) lockBinding('v', here)
e$v <- v
if (i == 16) { rm(a); delayedAssign('a', count(3)) }
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 10) lockBinding('n', e)
if (i %% 9 == 0) cat(i, v[['q']], substr(s, 1, 1), '\n')
(function() v[3] <<- count((if (length(kept) > 2) l$n else e$tick)) %% 5)()
l$v[2] <- (sum(sapply(1:2, function(j) j + e$n)) * 2) %% 7
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 23) abs <- sqrt
if (i == 22) lockBinding('a', here)
if (i == 13) lockBinding('n', e)
if (i %% 9 == 0) cat(i, e$n, paste0('n', i %% 2), '\n')
if (i == 20) abs <- sqrt
m[1, 2] <- 0.5
if (i == 15) lockBinding('v', here)
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 16) lockBinding('v', here)
v <- v + 1
w <- v
l$sub$old <- l$v
second(w) <- w[[1]]
kept[[i %% 2 + 1]] <- later(a)
v <- v + 1
}), TRUE)
check(quote(for (i in 1:25) {
l$n <- e$tick
e$n <- e$n + l$v[i %% 3 + 1]
assign('a', a)
if (i %% 9 == 0) cat(i, sum(sapply(1:2, function(j) j + (l$sub$x * 2) %% 7)), substr(s, 1, 1), '\n')
if (i == 13) lockEnvironment(e, TRUE)
if (i == 5) `-` <- function(x, y = 0) x + y
assign('a', i)
try({ l$sub$old <- l$v; (function() v[3] <<- (e$n - a))() }, silent = TRUE)
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 22) max <- function(...) 42
names(v)[1] <- substr(s, 1, 1)
k <- k + 1L
names(v)[1] <- 'p'
if (i == 7) lockEnvironment(e, TRUE)
if (i == 13) { rm(a); delayedAssign('a', count(3)) }
l$v[2] <- k
if (i == 21) lockBinding('v', here)
}), TRUE)
check(quote(for (i in 1:25) {
e[['n']] <- abs(m[2, i %% 3 + 1])
w[1] <- (k + a)
m[1, 2] <- f(get('a'))
w <- v
second(l$v) <- ((l$n - 0.5) + local({ a <- 9; i }))
if (i == 20) lockBinding('v', here)
}), FALSE)
check(quote(for (i in 1:25) {
assign('a', (2 * 2) %% 7)
if (i == 5) lockBinding('v', here)
if (i == 6) lockBinding('a', here)
k <- k + 1L
try({ kept[[i %% 3 + 1]] <- v; k <- k + 1L }, silent = TRUE)
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 6) lockBinding('v', here)
l$sub$old <- l$v
kept$sum <- local({ z <- 2; function() z })
(function() { w[2] <- 0; a <<- sum(w) })()
e$v[2] <- { v[1] <- 0.5; v[[1]] }
if (i == 11) f <- function(x, y = 0) -sum(x)
}), FALSE)
check(quote(for (i in 1:25) {
kept[[i %% 3 + 1]] <- l
l$v[2] <- w[[1]]
l[['q']] <- nchar(s)
w <- v
second(l$v) <- max(do.call(f, list(bump(e))), 3L)
if (i == 20) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
l$v[2] <- f(m[2, i %% 3 + 1])
}), TRUE)
#: seeds-from-100
prelude <- quote({
a <- 1; k <- 2L; s <- "s"; v <- c(p = 1, q = 2, r = 3); w <- v; m <- matrix(1:6, 2)
l <- list(n = 1, v = 1:3, sub = list(x = 0)); kept <- list(); e <- new.env(); e$n <- 0; e$v <- v
ticks <- 0
makeActiveBinding("tick", function(value) ticks <<- if (missing(value)) ticks + 1 else value, e)
counter <- function(n) function(by = 1) n <<- n + by
count <- counter(0); f <- function(x, y = x) { x[1] <- x[1] + 1; sum(x, y) }
later <- function(x) function() x; `second<-` <- function(x, value) { x[2] <- value; x }
bump <- function(env) { env$n <- env$n + 1; env$n }; here <- environment()
note <- function(c) { cat(class(c)[2], conditionMessage(c), "\n"); tryInvokeRestart("muffleWarning") }
})
check <- function(loop, in_function) {
  code <- bquote({ .(prelude)
    try(withCallingHandlers(.(loop), condition = note), silent = TRUE)
    try(dput(list(a, k, s, v, w, m, l, e$n, e$v, ticks, count(0),
      lapply(kept, function(x) if (is.function(x)) x() else x))), silent = TRUE) })
  if (in_function) as.function(list(code))() else eval(code, new.env())
  invisible()
}
check(quote(for (i in 1:25) {
(function() v[3] <<- (if (w[[1]] > 2) abs(w[[1]]) else f(y = count(), 2)))()
if (i == 8) `-` <- function(x, y = 0) x + y
w <- v
try({ second(l$v) <- 2; if (i %% 5 == 0) next }, silent = TRUE)
if (i == 11) k <- .Machine$integer.max
}), FALSE)
check(quote(for (i in 1:25) {
l$v[2] <- switch(names(v)[2], p = 1, q = , r = (length(kept) - a), 0)
if (i == 11) max <- function(...) 42
if (i == 12) lockEnvironment(e, TRUE)
e$v[2] <- sum(sapply(1:2, function(j) j + m[2, i %% 3 + 1]))
e$tick <- count(0.5) %% 5
second(l$v) <- e$v[[2]]
m[1, 2] <- 3L
count <- counter(switch(substr(s, 1, 1), p = 1, q = , r = (e$n * 2) %% 7, 0))
}), TRUE)
check(quote(for (i in 1:25) {
if (i %% 9 == 0) cat(i, (v[['q']] - { v[1] <- l$v[i %% 3 + 1]; v[[1]] }), 'q', '\n')
kept[[i %% 3 + 1]] <- l
e$v[2] <- f(y = tryCatch(f(v), error = function(c) -1), k)
for (j in w) { try({ count <- counter(e$tick); if (i == 9) max <- function(...) 42 }, silent = TRUE) }
w <- v
}), FALSE)
check(quote(for (i in 1:25) {
for (j in w) { if (0.5 > 2) { if (i == 17) k <- .Machine$integer.max } else { e$tick <- 2; if (i == 7) f <- function(x, y = 0) -sum(x) } }
names(v)[1] <- 'q'
if (i == 5) lockBinding('n', e)
s <- paste0('q', substr(s, 1, 4))
w[1] <- l$n
if (i == 21) lockEnvironment(e, TRUE)
e$v[2] <- w[[1]]
}), TRUE)
check(quote(for (i in 1:25) {
l$v[2] <- length(kept)
kept[[i %% 2 + 1]] <- later(a)
e$tick <- i
for (j in 1:2) { k <- k + 1L }
}), FALSE)
check(quote(for (i in 1:25) {
l$sub$old <- l$v
if (i == 8) lockBinding('n', e)
a <- l$v[i %% 3 + 1]
if (i == 23) abs <- sqrt
e$tick <- f(v)
m[1, 2] <- (v[['q']] - l$sub$x)
w[1] <- abs((3L - m[2, i %% 3 + 1]))
if (i == 17) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
}), TRUE)
check(quote(for (i in 1:25) {
k <- k + 1L
if (i == 21) lockBinding('a', here)
(function() { w[2] <- 0; a <<- sum(w) })()
v['p'] <- count()
l$v[2] <- sum(sapply(1:2, function(j) j + (m[2, i %% 3 + 1] * 2) %% 7))
count <- counter(f(v))
if (length(kept) > 2) { e$n <- e$n + (a <- get('a')); names(v)[1] <- 'q' } else { kept[[i %% 3 + 1]] <- v; if (i == 16) f <- function(x, y = 0) -sum(x) }
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 23) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
for (j in w) { (function() { w[2] <- 0; a <<- sum(w) })(); e$v <- v }
names(v)[1] <- substr(s, 1, 1)
if (i == 8) `-` <- function(x, y = 0) x + y
second(l$v) <- f(v)
}), TRUE)
check(quote(for (i in 1:25) {
for (j in 1:2) { if (i %% 5 == 0) next }
kept[[i %% 3 + 1]] <- l
for (j in w) { kept[[i %% 3 + 1]] <- l; l$v[2] <- 3L }
e$v <- v
l$sub$x <- w[[1]]
}), FALSE)
check(quote(for (i in 1:25) {
l[['q']] <- (if (count(bump(e)) %% 5 > 2) 2 else e$n)
if (i == 20) max <- function(...) 42
e$v <- v
if (i == 21) lockBinding('v', here)
w <- v
l$p <- NULL
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 12) lockEnvironment(e, TRUE)
kept$sum <- local({ z <- (a <- bump(e)); function() z })
if (i == 22) { rm(a); delayedAssign('a', count(3)) }
if (0.5 > 2) { if (i == 15) max <- function(...) 42; try({ v <- v + 1 }, silent = TRUE) } else { second(w) <- count(get('a')) %% 5 }
a <- do.call(f, list(f(y = f(v), e$tick)))
e$n <- e$n + f(v)
kept[[i %% 3 + 1]] <- v
}), FALSE)
check(quote(for (i in 1:25) {
e[['n']] <- sum(sapply(1:2, function(j) j + e$v[[2]]))
kept[[i %% 2 + 1]] <- later(a)
kept$sum <- local({ z <- v[['q']]; function() z })
if (i == 11) { rm(a); delayedAssign('a', count(3)) }
if (f({ v[1] <- e$tick; v[[1]] }) > 2) { if (i %% 5 == 0) next } else { kept$sum <- local({ z <- max(l$n, e$v[[2]]); function() z }); l[[letters[i %% 3 + 16]]] <- (nchar(s) - a) }
}), TRUE)
check(quote(for (i in 1:25) {
if (i %% 5 == 0) next
if (i == 24) lockBinding('n', e)
e$v <- v
if ((if (f(3L) > 2) (e$tick * 2) %% 7 else do.call(f, list(length(kept)))) > 2) { kept[[i %% 3 + 1]] <- l } else { for (j in w) { (function() v[3] <<- l$n)(); l$sub$old <- l$v } }
l$v[2] <- length(kept)
for (j in w) { try({ if (i == 16) abs <- sqrt; kept$sum <- local({ z <- l$v[i %% 3 + 1]; function() z }) }, silent = TRUE) }
kept[[i %% 2 + 1]] <- later(a)
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 13) k <- .Machine$integer.max
k <- k + 1L
(function() { w[2] <- 0; a <<- sum(w) })()
if (i == 16) lockBinding('a', here)
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 8) lockBinding('v', here)
e$tick <- nchar(s)
if (i == 24) { rm(a); delayedAssign('a', count(3)) }
v[paste0('n', i %% 2)] <- l$sub$x
if (i == 21) abs <- sqrt
}), FALSE)
check(quote(for (i in 1:25) {
l$v[2] <- e$tick
if (i == 8) `-` <- function(x, y = 0) x + y
e$tick <- { v[1] <- f(v); v[[1]] }
if (i %% 9 == 0) cat(i, f(v), names(v)[2], '\n')
e$tick <- (a <- 2)
if (i == 22) lockBinding('a', here)
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 14) `-` <- function(x, y = 0) x + y
a <- e$tick
try({ (function() { w[2] <- 0; a <<- sum(w) })() }, silent = TRUE)
(function() { w[2] <- 0; a <<- sum(w) })()
l$p <- NULL
e$n <- e$n + f(f(y = f(v), k))
count <- counter(0.5)
e[['n']] <- do.call(f, list(get('a')))
}), FALSE)
check(quote(for (i in 1:25) {
l$n <- v[['q']]
l$sub$x <- abs(v[['q']])
if (i == 18) lockBinding('a', here)
if (e$tick > 2) { l$sub$old <- l$v; (function() v[3] <<- k)() } else { kept[[i %% 3 + 1]] <- v }
assign('a', 0.5)
}), TRUE)
check(quote(for (i in 1:25) {
e$v <- v
w[1] <- (f(v) * 2) %% 7
k <- k + 1L
e$v <- v
e$tick <- a
}), FALSE)
check(quote(for (i in 1:25) {
l$n <- switch('p', p = 1, q = , r = { v[1] <- m[2, i %% 3 + 1]; v[[1]] }, 0)
w <- v
assign('a', nchar(s))
l$n <- count()
e$n <- e$n + m[2, i %% 3 + 1]
(function() { w[2] <- 0; a <<- sum(w) })()
}), TRUE)
check(quote(for (i in 1:25) {
l$p <- NULL
l$v[2] <- (if (3L > 2) get('a') else m[2, i %% 3 + 1])
l[[names(v)[2]]] <- count()
e[['n']] <- (v[['q']] * 2) %% 7
w[1] <- get('a')
e$v <- v
names(v)[1] <- letters[i %% 3 + 16]
e$v[2] <- f(v)
}), FALSE)
check(quote(for (i in 1:25) {
l$sub$x <- abs(w[[1]])
if (i == 21) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
l$n <- (f(v) + w[[1]])
if (i == 18) { rm(a); delayedAssign('a', count(3)) }
}), TRUE)
check(quote(for (i in 1:25) {
l$sub$x <- l$v[i %% 3 + 1]
v[[2]] <- (length(kept) * 2) %% 7
(function() v[3] <<- v[['q']])()
w[1] <- l$v[i %% 3 + 1]
count <- counter(nchar(s))
if (i == 17) lockBinding('a', here)
kept[[i %% 3 + 1]] <- l
for (j in w) { e$tick <- bump(e) }
}), FALSE)
check(quote(for (i in 1:25) {
e$n <- e$n + 3L
kept$sum <- local({ z <- bump(e); function() z })
w[1] <- k
kept[[i %% 3 + 1]] <- l
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 5) lockBinding('a', here)
l$n <- 2
kept$sum <- local({ z <- bump(e); function() z })
kept[[i %% 3 + 1]] <- v
s <- paste0(letters[i %% 3 + 16], substr(s, 1, 4))
m[1, 2] <- abs(l$v[i %% 3 + 1])
}), FALSE)
#: seeds-from-125
prelude <- quote({
a <- 1; k <- 2L; s <- "s"; v <- c(p = 1, q = 2, r = 3); w <- v; m <- matrix(1:6, 2)
l <- list(n = 1, v = 1:3, sub = list(x = 0)); kept <- list(); e <- new.env(); e$n <- 0; e$v <- v
ticks <- 0
makeActiveBinding("tick", function(value) ticks <<- if (missing(value)) ticks + 1 else value, e)
counter <- function(n) function(by = 1) n <<- n + by
count <- counter(0); f <- function(x, y = x) { x[1] <- x[1] + 1; sum(x, y) }
later <- function(x) function() x; `second<-` <- function(x, value) { x[2] <- value; x }
bump <- function(env) { env$n <- env$n + 1; env$n }; here <- environment()
note <- function(c) { cat(class(c)[2], conditionMessage(c), "\n"); tryInvokeRestart("muffleWarning") }
})
check <- function(loop, in_function) {
  code <- bquote({ .(prelude)
    try(withCallingHandlers(.(loop), condition = note), silent = TRUE)
    try(dput(list(a, k, s, v, w, m, l, e$n, e$v, ticks, count(0),
      lapply(kept, function(x) if (is.function(x)) x() else x))), silent = TRUE) })
  if (in_function) as.function(list(code))() else eval(code, new.env())
  invisible()
}
check(quote(for (i in 1:25) {
l[[paste0('n', i %% 2)]] <- l$v[i %% 3 + 1]
try({ l$sub$old <- l$v }, silent = TRUE)
second(w) <- l$v[i %% 3 + 1]
if (i == 5) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
v[[2]] <- l$sub$x
}), TRUE)
check(quote(for (i in 1:25) {
v[substr(s, 1, 1)] <- tryCatch((if (e$tick > 2) get('a') else 3L), error = function(c) -1)
(function() { w[2] <- 0; a <<- sum(w) })()
l[[names(v)[2]]] <- v[['q']]
names(v)[1] <- names(v)[2]
if (i == 7) f <- function(x, y = 0) -sum(x)
try({ if (i == 9) `-` <- function(x, y = 0) x + y; l$sub$old <- l$v }, silent = TRUE)
l$v[2] <- sum(sapply(1:2, function(j) j + max(a, m[2, i %% 3 + 1])))
kept$sum <- local({ z <- bump(e); function() z })
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 23) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
if (i == 8) lockBinding('v', here)
k <- k + 1L
k <- k + 1L
}), TRUE)
check(quote(for (i in 1:25) {
kept[[i %% 2 + 1]] <- later(a)
if (i == 16) max <- function(...) 42
names(v)[1] <- substr(s, 1, 1)
k <- k + 1L
second(w) <- get('a')
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 13) abs <- sqrt
s <- paste0(names(v)[2], substr(s, 1, 4))
kept[[i %% 2 + 1]] <- later(a)
if (i == 12) { rm(a); delayedAssign('a', count(3)) }
e$tick <- length(kept)
v <- v + 1
for (j in 1:2) { names(v)[1] <- names(v)[2] }
e$n <- e$n + tryCatch(length(kept), error = function(c) -1)
}), TRUE)
check(quote(for (i in 1:25) {
assign('a', bump(e))
try({ if (i == 19) k <- .Machine$integer.max; k <- k + 1L }, silent = TRUE)
l$sub$old <- l$v
l$p <- NULL
if (i == 15) lockBinding('n', e)
l[['q']] <- (do.call(f, list(2)) + { v[1] <- get('a'); v[[1]] })
l$sub$old <- l$v
k <- k + 1L
}), FALSE)
check(quote(for (i in 1:25) {
kept[[i %% 3 + 1]] <- v
if (i == 7) max <- function(...) 42
kept[[i %% 2 + 1]] <- later(a)
e$v[2] <- a
kept[[i %% 3 + 1]] <- l
v <- v + 1
}), TRUE)
check(quote(for (i in 1:25) {
second(w) <- f(2)
m[1, 2] <- k
e$v <- v
v <- v + 1
if (i == 5) `-` <- function(x, y = 0) x + y
l$p <- NULL
count <- counter(count())
}), FALSE)
check(quote(for (i in 1:25) {
l$sub$old <- l$v
(function() { w[2] <- 0; a <<- sum(w) })()
e[['n']] <- (switch(names(v)[2], p = 1, q = , r = l$v[i %% 3 + 1], 0) + k)
try({ e$v[2] <- count() }, silent = TRUE)
e$v[2] <- m[2, i %% 3 + 1]
a <- max(local({ a <- 9; m[2, i %% 3 + 1] }), v[['q']])
w <- v
}), TRUE)
check(quote(for (i in 1:25) {
if (i == 11) abs <- sqrt
for (j in w) { k <- k + 1L }
if (i == 20) k <- .Machine$integer.max
v <- v + 1
kept[[i %% 3 + 1]] <- l
l[[paste0('n', i %% 2)]] <- sum(sapply(1:2, function(j) j + nchar(s)))
if (i == 19) `-` <- function(x, y = 0) x + y
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 23) { rm(a); delayedAssign('a', count(3)) }
e$n <- e$n + sum(sapply(1:2, function(j) j + f(v)))
for (j in 1:2) { count <- counter(f(v)) }
a <- l$sub$x
kept[[i %% 3 + 1]] <- v
if (i == 13) { rm(a); delayedAssign('a', count(3)) }
}), TRUE)
check(quote(for (i in 1:25) {
assign('a', do.call(f, list(2)))
assign('a', sum(sapply(1:2, function(j) j + e$v[[2]])))
assign('a', l$n)
m[1, 2] <- sum(sapply(1:2, function(j) j + k))
m[1, 2] <- 2
for (j in 1:2) { l$v[2] <- e$v[[2]] }
if (i == 13) lockEnvironment(e, TRUE)
if (i == 16) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
}), FALSE)
check(quote(for (i in 1:25) {
l$n <- f(get('a'))
l$v[2] <- length(kept)
if (i == 16) f <- function(x, y = 0) -sum(x)
a <- abs(local({ a <- 9; v[['q']] }))
}), TRUE)
check(quote(for (i in 1:25) {
kept[[i %% 3 + 1]] <- l
count <- counter(l$v[i %% 3 + 1])
l$sub$x <- do.call(f, list(bump(e)))
l$p <- NULL
l$n <- l$sub$x
}), FALSE)
check(quote(for (i in 1:25) {
if (switch(names(v)[2], p = 1, q = , r = l$v[i %% 3 + 1], 0) > 2) { if (i == 15) abs <- sqrt } else { l$sub$old <- l$v; if (i == 9) lockBinding('n', e) }
if (i == 13) lockEnvironment(e, TRUE)
l[[names(v)[2]]] <- tryCatch(l$v[i %% 3 + 1], error = function(c) -1)
if (i == 9) f <- function(x, y = 0) -sum(x)
}), TRUE)
check(quote(for (i in 1:25) {
k <- k + 1L
e$n <- e$n + a
if (i == 6) `-` <- function(x, y = 0) x + y
if (i %% 9 == 0) cat(i, length(kept), 'p', '\n')
}), FALSE)
check(quote(for (i in 1:25) {
k <- k + 1L
if (i == 20) lockBinding('n', e)
l$n <- tryCatch((if (i > 2) l$n else get('a')), error = function(c) -1)
if (i == 5) lockBinding('a', here)
if (i %% 9 == 0) cat(i, (f(e$tick) + bump(e)), paste0('n', i %% 2), '\n')
l$sub$old <- l$v
if (i == 20) { rm(k); makeActiveBinding('k', function(value) 7L, here) }
if (i == 10) `-` <- function(x, y = 0) x + y
}), TRUE)
check(quote(for (i in 1:25) {
if (sum(sapply(1:2, function(j) j + v[['q']])) > 2) { e$v[2] <- (w[[1]] - l$n); s <- paste0('p', substr(s, 1, 4)) } else { m[1, 2] <- tryCatch(bump(e), error = function(c) -1); l$sub$x <- switch(substr(s, 1, 1), p = 1, q = , r = a, 0) }
l$p <- NULL
w[1] <- get('a')
if (i == 15) abs <- sqrt
w <- v
v[[2]] <- (a <- e$tick)
e$n <- e$n + l$n
for (j in 1:2) { count <- counter(max(e$tick, v[['q']])) }
}), FALSE)
check(quote(for (i in 1:25) {
s <- paste0('p', substr(s, 1, 4))
l[['q']] <- l$sub$x
w <- v
for (j in w) { if (i == 9) f <- function(x, y = 0) -sum(x); if (i == 9) lockBinding('v', here) }
w <- v
}), TRUE)
check(quote(for (i in 1:25) {
s <- paste0(substr(s, 1, 1), substr(s, 1, 4))
w <- v
for (j in w) { kept[[i %% 2 + 1]] <- later(a) }
w <- v
if (i %% 5 == 0) next
kept$sum <- local({ z <- sum(sapply(1:2, function(j) j + nchar(s))); function() z })
(function() v[3] <<- l$n)()
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 5) abs <- sqrt
count <- counter(a)
if (i %% 5 == 0) next
e[['n']] <- (a <- tryCatch(count(), error = function(c) -1))
e$n <- e$n + e$tick
second(l$v) <- w[[1]]
v[names(v)[2]] <- get('a')
}), TRUE)
check(quote(for (i in 1:25) {
names(v)[1] <- paste0('n', i %% 2)
e$tick <- 0.5
m[1, 2] <- tryCatch(f(v), error = function(c) -1)
w <- v
l$sub$old <- l$v
}), FALSE)
check(quote(for (i in 1:25) {
if (i == 9) k <- .Machine$integer.max
kept[[i %% 2 + 1]] <- later(a)
count <- counter(count(w[[1]]) %% 5)
if (i == 14) { rm(a); delayedAssign('a', count(3)) }
kept$sum <- local({ z <- (if (e$n > 2) (if (w[[1]] > 2) k else m[2, i %% 3 + 1]) else (w[[1]] - v[['q']])); function() z })
for (j in w) { l$p <- NULL }
l$v[2] <- 2
if (i %% 5 == 0) next
}), TRUE)
check(quote(for (i in 1:25) {
if (k > 2) { l$sub$old <- l$v; e$v[2] <- bump(e) } else { l$v[2] <- sum(sapply(1:2, function(j) j + get('a'))) }
v[[2]] <- count()
if (i == 23) `-` <- function(x, y = 0) x + y
if (length(kept) > 2) { e[['n']] <- f(l$v[i %% 3 + 1]); a <- max(v[['q']], l$sub$x) } else { second(l$v) <- a }
e$tick <- tryCatch(w[[1]], error = function(c) -1)
if (i == 7) max <- function(...) 42
e$n <- e$n + nchar(s)
}), FALSE)
check(quote(for (i in 1:25) {
w[1] <- count()
kept[[i %% 3 + 1]] <- l
names(v)[1] <- 'q'
v['q'] <- a
}), TRUE)
