#: prototypes-are-inherited
setClass("Base", representation("VIRTUAL", id = "integer"), prototype(id = 7L))
setClass("Leaf", contains = "Base", slots = list(tags = "character", extra = "ANY"), prototype = list(tags = "none"))
new("Leaf")
isVirtualClass("Base")
tryCatch(new("Base"), error = conditionMessage)
getSlots("Leaf")
showClass("Leaf")
#: unions-hold-null
setClassUnion("MaybeNumber", c("numeric", "NULL"))
Box <- setClass("Box", slots = c(x = "MaybeNumber"))
b <- Box()
is.null(b@x)
b@x <- 2L
b@x <- NULL
b
tryCatch(Box(x = "a"), error = conditionMessage)
#: initialize-methods-chain
setClass("A", slots = c(n = "numeric"))
setClass("B", contains = "A", slots = c(twice = "numeric"))
setMethod("initialize", "A", function(.Object, ..., n = 1) callNextMethod(.Object, ..., n = n))
setMethod("initialize", "B", function(.Object, ...) {
  .Object <- callNextMethod()
  .Object@twice <- 2 * .Object@n
  .Object
})
new("B")@twice
new("B", n = 4)@twice
initialize(new("A"), n = 3)@n
#: initialize-without-dots
setClass("T", slots = c(a = "numeric", b = "numeric"))
setMethod("initialize", "T", function(.Object, a = 5, b = a + 1) { .Object@a <- a; .Object@b <- b; .Object })
new("T", 2)@b
new("T", b = 0)@a
#: validity-runs-from-the-top
setClass("Range", slots = c(lo = "numeric", hi = "numeric"), validity = function(object) if (object@lo > object@hi) "lo exceeds hi" else TRUE)
setClass("Unit", contains = "Range", validity = function(object) c(if (object@lo < 0) "negative", if (object@hi > 1) "large"))
tryCatch(new("Unit", lo = 3, hi = 2), error = conditionMessage)
tryCatch(new("Unit", lo = -1, hi = 2), error = conditionMessage)
u <- new("Unit", lo = 0, hi = 1)
u@lo <- 5
validObject(u, test = TRUE)
#: data-parts
Length <- setClass("Length", contains = "numeric", slots = c(unit = "character"))
x <- Length(c(1.5, 2), unit = "m")
x * 2
x@.Data
c(mean(x), length(x), x[2])
x@.Data <- 1:3
str(x)
as(x, "numeric")
Grid <- setClass("Grid", contains = "matrix")
dim(Grid(matrix(1:6, 2)))
Grid(matrix(1:6, 2))
Step <- setClass("Step", contains = "function", slots = c(name = "character"))
Step(function(x) x + 1, name = "next")(1)
Bag <- setClass("Bag", contains = "list")
sapply(Bag(list(1, 2:3)), length)
#: coercion
setClass("P", slots = c(a = "numeric"))
setClass("Q", contains = "P", slots = c(b = "numeric"))
q <- new("Q", new("P", a = 1), b = 2)
as(q, "P")
as(q, "P") <- new("P", a = 9)
q@a
setAs("P", "character", function(from) paste("P", from@a))
as(q, "character")
as(3.7, "integer")
as("1", "numeric")
tryCatch(as("a", "P"), error = conditionMessage)
#: s3-sees-s4-inheritance
setClass("P", slots = c(a = "numeric"))
setClass("Q", contains = "P")
describe <- function(x) UseMethod("describe")
describe.P <- function(x) "a P"
q <- new("Q")
describe(q)
c(inherits(q, "P"), is(q, "P"), isVirtualClass("P"), isS4(q), is.object(q), is.list(q), isa(q, "P"))
toString.P <- function(x, ...) "text"
toString(q)
length.P <- function(x) 5L
length(q)
c(typeof(q), mode(q))
#: old-classes
setOldClass(c("tally", "counter"))
setGeneric("kind", function(x) standardGeneric("kind"))
setMethod("kind", "counter", function(x) "counter")
setMethod("kind", "lm", function(x) "model")
kind(structure(1, class = c("tally", "counter")))
kind(glm(mpg ~ wt, data = mtcars))
Table <- setClass("Table", contains = "data.frame", slots = c(title = "character"))
d <- Table(data.frame(a = 1:3, b = 4:6), title = "t")
dim(d)
d$b
d[2, "a"]
is.data.frame(d)
d
#: deparsing-and-saving
setClass("P", slots = c(a = "numeric", z = "ANY"))
p <- new("P", a = 1:2 / 2)
dput(p)
format(p)
str(list(p))
file <- tempfile()
saveRDS(p, file)
identical(readRDS(file), p)
isTRUE(all.equal(p, p))
isTRUE(all.equal(p, new("P", a = 3)))
rawToChar(serialize(p, NULL)[1:2])
tail(serialize(p, NULL), -23)
#: classes-that-contain-an-environment
Store <- setClass("Store", contains = "environment", slots = c(label = "character"))
s <- Store(label = "a")
t <- s
t@label <- "b"
t$x <- 1
s[["y"]] <- 2
assign("z", 3, envir = s)
c(s@label, ls(s), typeof(s))
c(s$x, get("y", t), evalq(z, s), length(s), length(Store()), is.environment(s))
identical(as(s, "environment"), t@.xData)
identical(s@.Data, s@.xData)
ls(Store(list2env(list(k = 1))))
#: a-union-as-the-data-part
setClassUnion("Number", c("numeric", "logical"))
setClass("Tagged", contains = "Number", slots = c(id = "character"))
new("Tagged", 1:3, id = "a")
validObject(new("Tagged", TRUE))
tryCatch(setClass("Clash", contains = "Tagged", slots = c(id = "numeric")), error = conditionMessage)
