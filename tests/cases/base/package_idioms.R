#: name_of_a_calls_first_element
f <- function(...) names(substitute(list(...))[-1])
f(i = 1:3)
f(a = 1, 2, b = 3)
g <- function(x, y) as.list(match.call()[-1])
g(1, 2)
#: function_argument_hidden_by_a_variable
f <- function() { max <- TRUE; list(apply(diag(2), 2, max), sapply(1:2, max)) }
f()
g <- function(FUN) match.fun(FUN)(1:3)
h <- function() { sum <- 3; g(sum) }
h()
#: missing_choice
f <- function(short = c(NA_character_, "a")) match.arg(short)
f()
#: lenient_arguments
paste(1:2, 3:4, sep = c("a", "b"))
as.numeric(list(integer(0), 1))
acosh(c(0.5 - 0.5i, 2 - 1i, -2 + 0i))
matrix(1:4, 2, dimnames = setNames(list(c("a", "b"), c("c", "d")), c(NA, "v")))
#: registered_method_replaces_a_built_in_one
.S3method("print", "htest", function(x, ...) cat("mine\n"))
t.test(1:5)
#: subsetting_without_dispatch
x <- structure(list(a = 1, b = "z"), class = "odd")
`[[.odd` <- `[.odd` <- function(x, i) stop("dispatched")
.subset2(x, "b")
.subset(x, 2:1)
.subset2(list2env(list(k = 3)), "k")
.mapply(function(a, b) a + b, list(1:2, 3:4), NULL)
.makeMessage("a", 1:2, appendLF = TRUE)
#: deprecation
old <- function() .Deprecated("new", package = "pkg")
w <- tryCatch(old(), warning = identity)
class(w)
cat(conditionMessage(w), "\n")
gone <- function() .Defunct("new")
cat(tryCatch(gone(), defunctError = conditionMessage), "\n")
later <- function() .NotYetImplemented()
tryCatch(later(), error = conditionMessage)
#: finalizers
e <- new.env()
e$self <- e
kept <- new.env()
invisible(reg.finalizer(e, function(x) cat("freed", ls(x), "\n")))
invisible(reg.finalizer(kept, function(x) cat("wrongly freed\n")))
invisible(gc())
cat("still here\n")
rm(e)
invisible(gc())
invisible(gc())
kept$a <- 1
as.list(kept)
#: hooks
setHook("mine", function() 1)
setHook("mine", function() 2, "prepend")
sapply(getHook("mine"), function(f) f())
packageEvent("pls", "attach")
#: control_files
lines <- c("Package: a", "Title: One", "  and more", " .", " last", "", "Package: b", "Extra: x")
read.dcf(textConnection(lines))
read.dcf(textConnection(lines), fields = c("Extra", "Package"))
write.dcf(list(Name = "Ada", Note = paste(rep("word", 30), collapse = " ")))
write.dcf(data.frame(a = 1:2, b = c("x", NA)))
#: compression_in_memory
for (type in c("gzip", "bzip2", "xz", "none")) print(memDecompress(memCompress("abc", type), type, TRUE))
#: points_in_space
str(xyz.coords(1:2, 3:4, 5:6))
str(xyz.coords(trees[1:2, ]))
str(with(trees[1:2, ], xyz.coords(Volume ~ Girth + Height)))
xyTable(c(1, 2, 1), c(3, 4, 3))
#: finding_code
c(isS3method("print.lm"), isS3method("t.test"), isS3method("data.frame"))
isS3stdGeneric(function(x) UseMethod("area"))
identical(getFromNamespace("sd", "stats"), sd)
file_test("-d", c(tempdir(), "absent"))
#: dispatch_from_an_environment_without_base
e <- list2env(list(fun = rbind, a = women[1, ], b = women[2, ]), parent = emptyenv())
eval(quote(fun(a, b)), e)
#: operands_with_names
do.call(`*`, list(x = 2, y = 3))
`-`(b = 1, a = 3)
#: settings_given_back_under_a_name
pdf(NULL)
old <- par(mfrow = c(2, 2))
par(mfrow = old)
par("mfrow")
#: echo_breaks_lines_as_r_does
f <- function(...) invisible()
withAutoprint({ f(wide_data, select = c("Time1", "Time2"), names_to_be_used = "Timepoint", values_to = "Score") })
#: colour_spaces
colours <- rbind(red = c(1, 0, 0), teal = c(0.1, 0.5, 0.5), dark = c(0.01, 0, 0.02))
for (space in c("XYZ", "Lab", "Luv")) {
  print(round(there <- convertColor(colours, "sRGB", space), 4))
  print(convertColor(there, space, "sRGB", scale.out = 255))
}
#: contrasts_given_as_a_function
attr(model.matrix(~Species, iris, contrasts.arg = list(Species = contr.treatment)), "contrasts")
#: calls_without_arguments
quote(f())[-1]
body(print)
#: complex_sequences
seq(1 + 1i, 3, length.out = 3)
seq(1i, by = 2, length.out = 2)
seq(to = 1i, length.out = 2)
#: labelled_items
formatUL(c("a", "b"), label = c("x", "yyy"))
#: class_given_by_a_variable
kind <- "glm"
"predict.glm" %in% methods(class = kind)
#: name_of_the_device
.Device
pdf(NULL)
.Device
invisible(dev.off())
.Device
#: random_data_of_a_formula_test
set.seed(1)
draw <- function() data.frame(y = rnorm(10), g = gl(2, 5))
c(t.test(y ~ g, draw())$p.value, kruskal.test(y ~ g, data = draw())$p.value, runif(1))
#: parsing_for_a_source_file
lines <- c("1 + 1", "f(2)")
file <- srcfilecopy("<text>", lines)
code <- parse(text = lines, srcfile = file)
identical(attr(code, "srcfile"), file)
as.character(attr(code, "srcref")[[2]])
#: hooks_of_a_new_plot
pdf(NULL)
setHook("before.plot.new", function() cat("before\n"))
setHook("plot.new", function() cat("after\n"))
plot(1)
#: third_subscript_of_a_data_frame
women[1:2, , ]
women[1:2, 1, FALSE]
#: empty_name
as.function(c(list(x = substitute()), quote(x + 1)))
#: null_for_an_unset_number
pdf(NULL)
plot(1)
print(title("a", line = NULL))
#: markup_generics
toLatex.note <- function(object, ...) structure(c("\\begin{note}", object, "\\end{note}"), class = "Latex")
toLatex(structure("Text", class = "note"))
#: null_given_back_to_par
pdf(NULL)
length(par(plt = NULL))
#: new_object_from_a_sibling
setClass("Picture", representation(size = "numeric"))
setClass("Grey", representation(grey = "numeric"), contains = "Picture")
setClass("Colour", representation(red = "numeric"), contains = "Picture")
made <- new("Grey", new("Colour", size = 2, red = 1), grey = 3)
c(made@size, made@grey)
#: using_part_of_a_package
use("tools", "file_ext")
ls("package:tools")
kappa.default(diag(2))
