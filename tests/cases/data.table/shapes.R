#: blank-lines
library(data.table)
fread("a\n1\n\n3\n"); fread("a\nx\n\ny\n"); fread("a\n1\n\n3\n", blank.lines.skip = TRUE)
fread("a,b\nx,2\n\ny,4\n", fill = TRUE); fread("a,b\nx,2\n\ny,4\n", fill = TRUE, blank.lines.skip = TRUE)
path <- tempfile(); fwrite(data.table(a = c(1, NA, 3, NA)), path); fread(path)
fread("\n\na\n1\n2"); fread("a,b\n1,2\n\n", fill = TRUE)
#: arrays
library(data.table)
as.data.table(array(c(1:7, NA), c(2, 2, 2)))
named <- array(c(1:3, NA), c(1, 2, 2), list(p = "u", q = c("z", "y"), NULL))
as.data.table(named); as.data.table(named, na.rm = FALSE, value.name = "v", sorted = FALSE)
as.data.table(named, key = "value"); as.data.table(diag(2)); as.data.table(HairEyeColor)[1:2]
#: chosen-columns-and-nested-groups
library(data.table)
d <- data.table(a = c(2, 2, 1), b = c("x", "y", "x"), c = 1:3)
unique(d, by = "a", cols = "c")
split(d, by = c("a", "b"), flatten = FALSE); split(d, by = c("a", "b"), flatten = FALSE, sorted = TRUE, keep.by = FALSE)
as.matrix(d[, .(a, c)], rownames.value = c("p", "q", "r"))
#: long-integers-keep-their-digits
library(data.table)
text <- "id,size,count\n3000000000123456789,1e20,3000000000\n9007199254740993,2,1"
as.character(suppressWarnings(fread(text))$id)
sapply(fread(text, integer64 = "character"), class); sapply(fread(text, integer64 = "double"), class)
