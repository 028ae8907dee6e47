#: printing
library(data.table)
d <- data.table(a = c("x", NA, "y"), l = list(1:10, NULL, c(a = 1.5)), f = factor(c("a", NA, "b")), z = c(1.5, NA, 2),
                day = as.Date("2020-02-28") + 0:2, m = list(data.table(1), list(1, 2), "a"))
d
d[0]
data.table()
as.data.table(iris)
as.data.table(mtcars, keep.rownames = "car")[1:22, 1:3]
print(as.data.table(women), topn = 2, class = FALSE)
as.data.table(table(cyl = mtcars$cyl, mtcars$am))
data.table(matrix(1:4, 2), k = 1)
#: rows_and_columns
library(data.table)
d <- as.data.table(airquality[1:8, ])
d[Ozone > 20 & Wind < 12]
d[order(-Ozone, Day)][1:3]
d[.N]; d[c(2, 20)]; d[-(1:6)]; d[!is.na(Ozone), .N]
d[, Temp]; d[1:2, .(Temp, twice = 2 * Temp, Day + 1)]
wanted <- c("Day", "Wind")
d[1, ..wanted]; d[1, wanted, with = FALSE]; d[1, !c("Day", "Wind")]; d[1, Wind:Month]; d[1, 2:3]; d[1, -..wanted]
d[, lapply(.SD, mean, na.rm = TRUE), .SDcols = patterns("^[OW]")]
d[Temp > 70, which = TRUE]
d[, cor(Wind, Temp)]
tryCatch(d[, wanted], error = conditionMessage)
d[, max(v), env = list(v = "Wind")]
#: groups
library(data.table)
d <- as.data.table(mtcars)
d[, .N, by = cyl]
d[, .(m = mean(mpg), s = sd(mpg), n = .N), keyby = .(cyl, am)]
d[, mean(hp), by = .(heavy = wt > 3)]
d[, sum(hp), by = "gear,vs"][order(-V1)]
d[, lapply(.SD, median), by = c("am"), .SDcols = c("mpg", "wt")]
d[, .SD[which.max(mpg)], by = cyl, .SDcols = 4:6]
d[, head(.SD, 1), by = gear]
d[, .I[1], by = cyl]; d[, .GRP, by = am]
d[, as.list(coef(lm(mpg ~ wt))), by = am]
d[, .(range(mpg), cyl * 2), by = cyl]
d[, if (.N > 10) .(top = max(mpg)), by = cyl]
d[mpg > 100, .(m = mean(hp)), by = cyl]
d[, .N, by = round(wt)]; d[, .N, by = wt > 3]
d[1:6, .(share = mpg / sum(mpg)), by = cyl]
d[, .(all = list(unique(gear))), by = am]
#: assignment
library(data.table)
d <- data.table(g = c("a", "b", "a", "b"), x = 1:4)
same <- d; apart <- copy(d)
d[, y := x * 1.5]
d[x > 2, flag := TRUE]
d[, c("lo", "hi") := .(min(x), max(x)), by = g]
d[, `:=`(n = .N, before = shift(x), centred = y - mean(y)), by = g]
same; apart
cols <- c("lo", "hi")
d[, (cols) := lapply(.SD, as.character), .SDcols = cols][, c("flag", "n") := NULL][]
add <- function(table) table[, z := 0]
add(apart)
apart
d[g == "a", x := 0L]
d
tryCatch(d[, q := 1:3], error = conditionMessage)
set(d, 2L, "y", -1); d$w <- 4:1; d[, .(y, w)]
f <- data.table(k = factor(c("u", "v")))
f[2, k := "new"]; levels(f$k)
#: setters
library(data.table)
d <- data.frame(b = c("b", "B", "a", NA), n = c(2, NA, 1, 5))
setDT(d); class(d)
setnames(d, "n", "count"); setorder(d, -count); d
setkey(d, b); d; key(d)
setcolorder(d, "count"); setnames(d, toupper); d
d[, .(B)]; d[, sum(COUNT), by = B]
d[, B := tolower(B)]; key(d)
setDF(d); d
#: as_a_data_frame
library(data.table)
d <- as.data.table(cars)
coef(lm(dist ~ speed, d))
summary(d); dim(d); tail(d, 2); subset(d, dist > 90)
aggregate(dist ~ speed > 15, d, mean)
sapply(d, max); cor(d); head(as.matrix(d), 2)
d[2, "dist"] <- 0; d[1:2]
transform(d, r = dist / speed)[1:2]
dplyr::filter(d, dist > 100)
#: each_row_of_a_join
library(data.table)
d <- data.table(k = c("a", "b", "a", "c"), v = 1:4)
d[data.table(k = c("a", "z"), w = c(10, 20)), sum(v) * w, by = .EACHI, on = "k"]
d[!"a", sum(v), by = .EACHI, on = "k"]
d[, c(.N, lapply(.SD, max)), by = k]; d[, .SD[1], by = k]; d[, .SD[.N], by = k]
d[, .(v)] * 2
fsetdiff(d, d[2:3]); fintersect(d, d[4])
str(d)
file <- tempfile(); saveRDS(d, file); back <- readRDS(file); back[, v := 0L]; back[1]
