#: joins
library(data.table)
x <- data.table(id = c(3L, 1L, 2L, 1L), v = c(10, 20, 30, 40))
y <- data.table(id = c(1, 4, 3), v = c("p", "q", "r"), w = 7:9)
x[y, on = "id"]
x[y, on = .(id), nomatch = NULL]
x[!y, on = "id"]
x[y, on = "id", mult = "last"]
x[y, .(.N, total = sum(v)), on = "id", by = .EACHI]
x[y, on = "id", label := i.v][]
x[y, .(id, x.v, w), on = c(id = "id")]
x[data.table(top = 25), on = .(v < top)]
x[.(c(15, 39)), on = "v", roll = TRUE]
setkey(y, v); y["q"]; y[c("r", "z"), w]
#: merge
library(data.table)
x <- data.table(id = c(3, 1, 2), v = 1:3)
y <- data.table(id = c(1, 4, 3), v = c("p", "q", "r"))
merge(x, y, by = "id")
merge(x, y, by = "id", all = TRUE, suffixes = c("", "2"))
merge(x, y, by.x = "v", by.y = "id", all.x = TRUE, sort = FALSE)
#: binding
library(data.table)
a <- data.table(x = 1:2, y = c("a", "b"))
rbind(a, data.table(y = "c", x = 2.5))
rbindlist(list(one = a, two = list(x = 9L, z = TRUE)), fill = TRUE, idcol = "from")
rbindlist(lapply(1:2, function(i) list(i = i, f = factor(letters[i]))))
tryCatch(rbind(a, data.table(x = 1)), error = conditionMessage)
cbind(a, k = 0)
b <- data.table(g = c(1, 1, 2), h = c(5, NA, 5))
unique(b, by = "g"); duplicated(b, by = "h"); uniqueN(b$g); na.omit(b)
split(b, by = "g")
CJ(p = 2:1, q = c("u", "v"))
#: reshaping
library(data.table)
wide <- data.table(id = c("b", "a"), x1 = 1:2, x2 = 3:4, y1 = c(0.5, NA), y2 = c(7, 8))
long <- melt(wide, id.vars = "id", measure.vars = c("y1", "y2")); long
melt(wide, measure.vars = patterns("^x", "^y"), value.name = c("x", "y"))
melt(wide, id = "id", measure = 4:5, na.rm = TRUE, variable.name = "when")
dcast(long, id ~ variable)
cars <- as.data.table(mtcars)
dcast(cars, cyl ~ gear, value.var = "mpg", fun.aggregate = mean)
dcast(cars, cyl ~ am + vs, length, value.var = "mpg")
dcast(cars, am ~ ., list(min, max), value.var = c("hp", "wt"))
dcast(long[-1], variable ~ id, fill = 0)
#: files
library(data.table)
fread("a,b,c,when\n1,x,1.5,2020-01-31\n2,,NA,2021-12-01")
fread("A title\n\nname;size\nu;1,5\nv;2,25")
fread(text = c("1 2", "3 4"))
fread("a\tb\tc\n1\t2\t3", select = c("c", "a"), colClasses = c(a = "character"))
d <- data.table(t = c("plain", "a,b", 'say "x"', "", NA), n = c(1 / 3, 1e6, NA, 1e-20, 5), l = NA)
fwrite(d)
fwrite(d[1:2], sep = ";", dec = ",", na = "?")
file <- tempfile(fileext = ".csv"); fwrite(iris, file); fwrite(iris[1, ], file, append = TRUE)
fread(file, drop = 1:2, stringsAsFactors = TRUE, key = "Species")
#: vectors
library(data.table)
x <- c(3, NA, 1, 1, 8)
shift(x, 1:2, type = "lead"); nafill(x, "locf"); nafill(x, fill = 0); frollmean(x, 2); frollsum(1:5, 4, align = "center")
fifelse(x > 2, "big", "small", "?"); fcase(x < 2, "a", x < 5, "b", default = "c"); fcoalesce(x, 0)
x %between% c(1, 3); c("ab", "cd") %like% "^a"; first(x); last(x)
rleid(x); rowid(x); frank(x); frank(-x, ties.method = "dense")
tstrsplit(c("a-1", "b"), "-", type.convert = TRUE)
transpose(data.table(k = c("p", "q"), v = 1:2), make.names = "k", keep.names = "was")
day <- as.IDate("2021-03-07"); c(year(day), quarter(day), month(day), week(day), wday(day), yday(day))
#: ranks_and_gaps
library(data.table)
d <- data.table(k = c("u", "v", "w"), a = c(1, NA, 1), b = c(NA, 2, 3))
frankv(d$b, order = -1); frankv(d, c("a", "b"), c(1, -1), ties.method = "min"); anyDuplicated(d, by = "a")
setnafill(d, "locf", cols = "a"); as.matrix(d, rownames = "k")
#: rolling_joins
library(data.table)
set.seed(1)
x <- data.table(g = sample(2, 12, TRUE), t = sample(20, 12, TRUE), row = 1:12)
i <- CJ(g = 1:3, t = 0:21)
for (roll in list(TRUE, -Inf, 2, -1, "nearest")) cat(x[i, row, on = .(g, t), roll = roll], "\n")
fwrite(data.table(at = as.POSIXct("2020-01-01", tz = "UTC") + c(0, 0.25, 61.000125, NA)))
