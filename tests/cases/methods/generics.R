#: nearest-method-wins
setClass("A", representation("VIRTUAL")); setClass("B", contains = "A", slots = c(x = "numeric")); setClass("C", contains = "B")
setGeneric("meet", function(x, y, ...) standardGeneric("meet"))
setMethod("meet", signature("A", "ANY"), function(x, y, ...) "A, any")
setMethod("meet", signature("B", "numeric"), function(x, y, ...) c("B, numeric", callNextMethod()))
setMethod("meet", signature(x = "C", y = "missing"), function(x, y, ..., loud = FALSE) if (loud) "ALONE" else "alone")
meet(new("C"), 1L)
meet(y = "a", new("C"))
meet(new("C"), loud = TRUE)
showMethods("meet", inherited = FALSE)
c(existsMethod("meet", c("C", "numeric")), hasMethod("meet", c("C", "numeric")), isGeneric("meet"))
selectMethod("meet", c("C", "character"))@defined[[1]]
removeMethod("meet", c("B", "numeric"))
meet(new("C"), 1L)
#: arguments-stay-lazy-and-keep-their-code
setGeneric("label", function(x, suffix = "!", unused) standardGeneric("label"))
setMethod("label", "numeric", function(x, suffix = "?", unused) paste0(deparse(substitute(x)), suffix))
label(1 + 2, unused = stop("never"))
setMethod("label", "character", function(x, suffix, unused) paste0(x, suffix))
label("a")
#: existing-functions-become-defaults
setClass("P", slots = c(a = "numeric"))
setMethod("summary", "P", function(object, ...) cat("a P\n"))
summary(new("P"))
summary(1:4)
twice <- function(x) 2 * x
setGeneric("twice")
setMethod("twice", "character", function(x) strrep(x, 2))
list(twice(2), twice("a"))
sapply(list(1, 2), twice)
#: replacement-and-indexing
V <- setClass("V", slots = c(x = "numeric"))
setGeneric("values<-", function(object, value) standardGeneric("values<-"))
setReplaceMethod("values", "V", function(object, value) initialize(object, x = value))
setMethod("[", "V", function(x, i, ...) V(x = x@x[i]))
setMethod("[[", signature("V", "numeric"), function(x, i, ...) x@x[[i]])
setMethod("$", "V", function(x, name) x@x[[name]])
setReplaceMethod("[", "V", function(x, i, ..., value) { x@x[i] <- value; x })
setReplaceMethod("$", "V", function(x, name, value) { x@x[[name]] <- value; x })
v <- V()
values(v) <- c(a = 1, b = 2)
v[2] <- 5
v$c <- 7
v@x[1] <- 0
v[-1]@x
c(v[[1]], v$b)
#: groups
M <- setClass("M", slots = c(x = "numeric"))
setMethod("Ops", signature("M", "M"), function(e1, e2) callGeneric(e1@x, e2@x))
setMethod("Arith", signature("numeric", "M"), function(e1, e2) paste(.Generic, e1))
setMethod("-", signature("M", "missing"), function(e1, e2) M(x = -e1@x))
setMethod("Math", "M", function(x) M(x = callGeneric(x@x)))
setMethod("Summary", "M", function(x, ..., na.rm = FALSE) callGeneric(x@x, ..., na.rm = na.rm))
setMethod("c", "M", function(x, ...) M(x = unlist(lapply(list(x, ...), slot, "x"))))
setMethod("as.character", "M", function(x, ...) "an M")
setMethod("%*%", c("M", "M"), function(x, y) sum(x@x * y@x))
m <- M(x = c(4, 9))
list(m + m, m > m, 2 * m, (-m)@x, sqrt(m)@x, range(m), c(m, m)@x, as.character(m), m %*% m)
#: next-method-reaches-a-primitive
N <- setClass("N", contains = "numeric")
setMethod("[", "N", function(x, i, ...) N(callNextMethod()))
N(c(3, 4, 5))[2:3]
#: dots-dispatch
setGeneric("join", function(...) standardGeneric("join"))
setMethod("join", "character", function(...) paste(...))
setMethod("join", "numeric", function(...) sum(...))
join("a", "b")
join(1L, 2.5)
#: generics-may-do-more
setGeneric("half", function(x) { x <- x / 2; standardGeneric("half") }, valueClass = "numeric")
setMethod("half", "numeric", function(x) x)
half(3)
#: binding
R <- setClass("R", slots = c(n = "numeric"))
setMethod("rbind2", c("R", "R"), function(x, y, ...) R(n = x@n + y@n))
rbind(R(n = 1), R(n = 2))@n
#: methods_by_their_home
invisible(setGeneric("area", function(x) standardGeneric("area")))
invisible(setMethod("area", "numeric", function(x) 1))
for (place in list(globalenv(), 1, new.env(), asNamespace("stats"), "package:stats"))
  cat(existsMethod("area", "numeric", where = place), length(findMethods("area", where = place)),
      is.null(getMethod("area", "numeric", where = place, optional = TRUE)), "area" %in% getGenerics(where = place), "\n")
