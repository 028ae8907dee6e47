#: fields-are-checked-and-locked
Account <- setRefClass("Account", fields = list(owner = "character", balance = "numeric"), methods = list(
  deposit = function(x) { "Add money"; balance <<- balance + x; invisible(.self) }))
Account$lock("owner")
a <- Account(owner = "A", balance = 1)
b <- a
b$deposit(2)
a
tryCatch(a$balance <- "x", error = conditionMessage)
tryCatch(a$owner <- "B", error = conditionMessage)
tryCatch(a$other, error = conditionMessage)
a$field("balance", 9)
a$field("balance")
Account$fields()
#: initialize-and-show
Node <- setRefClass("Node", fields = c("value", "rest"), methods = list(
  initialize = function(..., value = 0) { rest <<- NULL; callSuper(..., value = value) },
  show = function() cat("<", value, ">\n")))
Leaf <- setRefClass("Leaf", contains = "Node", methods = list(
  initialize = function(...) { callSuper(...); value <<- value + 1 },
  show = function() { cat("leaf "); callSuper() }))
n <- Leaf$new(value = 2)
n
print(list(n))
c(is(n, "Node"), inherits(n, "Node"), is.null(n$rest))
#: copies-are-deep
Inner <- setRefClass("Inner", fields = list(n = "numeric"))
Outer <- setRefClass("Outer", fields = list(inner = "Inner"))
Outer$methods(count = function() inner$n)
o <- Outer(inner = Inner(n = 1))
p <- o$copy()
p$inner$n <- 2
c(o$count(), p$count())
#: computed-fields-and-accessors
Square <- setRefClass("Square", fields = list(side = "numeric", area = function(v) side^2))
Square$accessors("side")
s <- Square(side = 2)
s$setSide(3)
c(s$getSide(), s$area)
#: generics-and-files
Cell <- setRefClass("Cell", fields = list(x = "numeric"), methods = list(bump = function() x <<- x + 1))
setGeneric("content", function(cell) standardGeneric("content"))
setMethod("content", "Cell", function(cell) cell$x)
twin <- unserialize(serialize(Cell(x = 1), NULL))
twin$bump()
content(twin)
