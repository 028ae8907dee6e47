#: merge-compares-several-keys-as-text
grid <- data.frame(dose = seq(0, 0.8, by = 0.1), arm = "left", slot = 1:9)
seen <- data.frame(dose = c(0.3, 0.5, 0.7), arm = "left", hits = c(4, 9, 6))
merge(grid, seen)
merge(grid, seen, all = TRUE)
merge(grid[-2], seen[-2])
merge(data.frame(id = 1e15 + 1:2, k = 1), data.frame(id = 1e15 + 2, k = 1, b = 3))$b
#: aggregate-compares-keys-as-text
d <- data.frame(rate = c(0.1 * 3, 0.3, 0.5, NA), shop = "north", sold = c(2, 5, 1, 1))
aggregate(sold ~ rate + shop, d, sum)
aggregate(d["sold"], d["rate"], sum, drop = FALSE)
aggregate(1:2, list(1e15 + 1:2), sum)$x
#: stopifnot-local
e <- list2env(list(x = -1))
x <- 1
tryCatch(stopifnot(exprs = { x > 0 }, local = e), error = conditionMessage)
(function(x) stopifnot(exprs = { x > 0 }, local = FALSE))(-1)
#: method-named-in-an-environment
registerS3method("format", "coin", "shown", envir = list2env(list(shown = function(x, ...) "heads")))
format(structure(1, class = "coin"))
#: longest-match
sub("a?(ab)?", "X", "ab")
regmatches("xabcd", regexpr("xa*(ab)*(bcd)?", "xabcd"))
sub("a?b?(bc)?c?", "X", "abcc")
sub("^(.*)_(.*)$", "\\1", "a_b_c")
#: line-starts
gsub("(?m)^", "// ", "first\nsecond\n", perl = TRUE)
gsub("(?m)[^s]$", "!", "first\nsecond\n", perl = TRUE)
#: matrix-column-written
write.csv(aggregate(len ~ supp, ToothGrowth, function(v) c(mid = mean(v), spread = sd(v))))
d <- data.frame(n = c(1 / 3, NA))
d$m <- diag(2) / 7
write.csv(d)
#: encodings-are-listed
is.character(iconvlist())
#: seconds-are-cut
options(digits.secs = 3)
for (s in c("20.1", "20.5", "20.25", "20.3", "20")) print(as.POSIXct(paste0("2017-09-12 14:05:", s), tz = "UTC"))
#: zones-as-offsets
noon <- as.POSIXct("2021-05-05 12:00", tz = "UTC")
for (zone in c("GMT+4", "UTC-8", "IST-5:30")) print(format(noon, "%H:%M %z %Z", tz = zone))
#: str-of-everything
str(1:30, vec.len = Inf)
#: partial-sort
set.seed(1)
for (k in list(1, 7, 20, c(3, 15), c(18, 2, 9, 10), c(12, 16, 19), 1:11)) cat(sort(sample(30, 20, TRUE), partial = k), "\n")
sort(c(b = 2.5, a = NA, c = 1, d = 0), partial = 1)
tryCatch(sort(1:3 + 0, partial = 5), error = conditionMessage)
#: characters-as-bytes
writeChar("\u00e9a", raw(), 2, eos = NULL, useBytes = TRUE)
#: refused-settings
class(try(sprintf("%'d", 1000L), silent = TRUE))
class(try(read.table(text = " a , b \n c , d ", sep = ",", strip.white = c(TRUE, FALSE)), silent = TRUE))
#: row-numbers-are-plain
identical(attr(women[c(3, 1), ], "row.names"), c(3L, 1L))
identical(women[2:3, ], `row.names<-`(women[2:3, ], 2:3))
