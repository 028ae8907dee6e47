#: subtotals
library(data.table)
d <- data.table(g = c("b", "a", "b", "a"), f = factor(c("x", "x", "y", "x")), v = 1:4, w = c(2, 4, 8, 16))
cube(d, .(total = sum(v), n = .N), by = c("g", "f"))
rollup(d, sum(w), by = c("g", "f"), id = TRUE)
rollup(d, lapply(.SD, mean), by = "g", .SDcols = c("v", "w"))
groupingsets(d, c(list(n = .N), lapply(.SD, sum)), by = c("g", "f"), sets = list("f", character()), id = TRUE)

#: keys-after-joins-by-each-row
library(data.table)
k <- data.table(g = c("a", "a", "b", "c"), v = c(1, 5, 3, 2), key = "g")
k[c("a", "b"), .N, by = .EACHI]
k[c("b", "a"), .N, by = .EACHI]
k[data.table(from = c(1, 3)), on = .(v >= from), .N, by = .EACHI]

#: windows
library(data.table)
x <- c(3, 1, NA, 4, 1, 5, 9)
frollmax(x, 2); frollmin(x, 3, na.rm = TRUE); frollsd(x, 3, align = "left"); frollprod(x, 2, fill = 0)
frollmean(x, 4, align = "center", na.rm = TRUE); frollmedian(x, 3); frollsum(1:5, 3, partial = TRUE)
frollmean(1:4, c(1, 2, 2, 3), adaptive = TRUE)
frollsum(data.table(a = 1:3), 1:2, give.names = TRUE)
frollapply(x, 2, function(v) v[2] - v[1])
names(shift(data.table(a = 1:3), c(1, -1), give.names = TRUE))

#: intervals
library(data.table)
inrange(c(1, 4, 6, 9), c(5, 0), c(6, 2)); c(1, 4) %inrange% list(3, 5); inrange(6, 5, 6, FALSE)
x <- data.table(id = c("a", "a", "b"), start = c(5, 31, 22), end = c(8, 50, 25), v = 1:3)
y <- data.table(id = c("a", "a", "b"), start = c(1, 7, 30), end = c(9, 35, 40), w = 4:6, key = c("id", "start", "end"))
foverlaps(x, y)
foverlaps(x, y, type = "within", nomatch = NULL)
foverlaps(x, y, which = TRUE)
foverlaps(x, y, mult = "last", which = TRUE)

#: sets-with-repeats
library(data.table)
x <- data.table(a = c(1, 2, 2, 2, 3)); y <- data.table(a = c(2, 2, 4))
fintersect(x, y, all = TRUE)$a; fsetdiff(x, y, all = TRUE)$a; funion(x, y, all = TRUE)$a
c(fsetequal(x, unique(x)), fsetequal(x, unique(x), all = FALSE), fsetequal(x, x[5:1]))

#: names-split-while-melting
library(data.table)
d <- data.table(id = 1:2, a_1 = c(1, 2), a_2 = c(3, 4), b_1 = c(5, 6))
melt(d, measure.vars = measure(kind, time = as.integer))
melt(d, measure.vars = measure(value.name, time, pattern = "(.)_(.)"))
dcast(melt(d, "id"), id ~ variable, subset = .(value > 1))

#: times-of-day
library(data.table)
t <- as.ITime(c("10:45", "01:02:03", NA)); t; hour(t); t[2]
IDateTime(as.POSIXct("2021-01-03 04:05:06", tz = "UTC"))
day <- as.IDate("2021-01-03"); c(isoweek(day), isoyear(day), yearmon(day + 40), yearqtr(day + 100))

#: small-helpers
library(data.table)
d <- rowwiseDT(g =, v =, "b", 2, "b", 1, "a", 2); d
frank(d, g, -v); rleidv(d, "g"); rowidv(d, "v"); fctr(d$g); fsort(c(2, NA, 1)); chmatch("a", d$g)
fcase(d$v > 0, 1L, stop("not reached"), 2L); fcase(d$v > 1, "x", default = d$g)
substitute2(f(a, b), list(a = "x", b = 2))
"a.b" %flike% c("."); tstrsplit("1/2", "/", type.convert = as.numeric)

#: options-of-files
library(data.table)
text <- "zip,n,ok\n007,1,0\n120,2,1"
str(as.list(fread(text, keepLeadingZeros = TRUE, logical01 = TRUE)))
str(as.list(fread(text, select = c(n = "character", ok = "numeric"))))
fwrite(data.table(a = c(TRUE, NA), t = as.POSIXct("2020-01-02 03:04:05", tz = "UTC")), logical01 = TRUE, dateTimeAs = "write.csv")

#: a-large-file-is-written-as-a-small-one
library(data.table)
set.seed(1)
d <- data.table(x = c(rnorm(190) * 10^(-9:9), 1e5, 120000, 0, NA, Inf, 0.001, 1e-4, 99999.9999999999999, 1000, 1e15),
  n = c(NA, 1:199 * 1000L), s = c("a,b", "", NA, "é"), day = as.IDate("2020-01-01") + 0:1)
small <- tempfile(); large <- tempfile()
fwrite(d, small); fwrite(d[rep(1:200, 150)], large)
identical(readLines(large)[-1], rep(readLines(small)[-1], 150))
tail(readLines(large), 10)

#: labelled-subtotals
library(data.table)
d <- data.table(g = c("b", "a"), k = 1:2, v = c(2, 4))
rollup(d, sum(v), by = c("g", "k"), label = "all")
cube(d, sum(v), by = c("g", "k"), label = list(g = "any", integer = 0L))
