#: names-of-columns
m <- matrix(1:4, 2); x <- 1:2
names(data.frame(m, a = m, m + 1, x, x, x + 1, 5, "s", I(x), q = data.frame(z = 1:2)))
names(data.frame(l = list(a = 1, 2), list(3, b = 4))); names(data.frame(matrix(1:2), k = matrix(1:2)))
names(data.frame(x, 2, fix.empty.names = FALSE)); names(data.frame(table(x)))
make.names(c("a b", "_x", ".1", "..", "", NA, "é", "TRUE", "a.b"), unique = TRUE)
make.unique(c("a", "a", "a.1", "a", NA, NA))
#: row-names-of-new-frames
data.frame(a = c(x = 1, y = 2), b = c(p = 1, q = 2)); data.frame(a = c(x = 1, x = 2))
data.frame(k = c("u", "v"), n = 1:2, row.names = "k"); data.frame(n = c(a = 1, b = 2), row.names = NULL)
data.frame(n = 1, row.names = "only"); dim(data.frame(row.names = 1:3))
tryCatch(data.frame(n = 1:2, row.names = c("a", "a")), error = conditionMessage)
tryCatch(data.frame(n = 1:3, row.names = c("a", "b")), error = conditionMessage)
tryCatch(data.frame(a = c(x = 1), b = 1:2), warning = conditionMessage)
tryCatch(data.frame(a = 1:2, b = NULL), error = conditionMessage)
tryCatch(data.frame(a = mean), error = conditionMessage)
#: special-columns
d <- data.frame(day = as.Date("2024-01-30") + 0:2, l = I(list(1, "a", 1:3)), m = I(matrix(1:6, 3)))
d[c(3, 1), ]; dim(d); d[2, "day"]; d[2, "m"]; sapply(d[-1, ], function(x) class(x)[1])
d[3, "day"] <- as.Date("2020-02-02"); d$day; d$m <- NULL; d[5, "day"] <- "2021-01-01"; d$day
str(data.frame(t = as.POSIXlt("2020-01-01", tz = "UTC"), s = "a", stringsAsFactors = TRUE))
#: coercion-to-frames
as.data.frame(c(a = 1, b = 2)); as.data.frame(list(a = 1:2, b = list(c = 3, d = "x")))
as.data.frame(matrix(1:4, 2, dimnames = list(c("a", "a"), c("x", ""))))
as.data.frame(array(1:8, c(2, 2, 2))); as.data.frame(Titanic)[1:2, ]; as.data.frame(NULL)
as.data.frame(table(c(1, 1, 2), c("a", "b", NA), useNA = "ifany"), responseName = "n")
head(as.data.frame(EuStockMarkets), 2); head(as.data.frame(Nile), 2); str(as.data.frame(letters[1:2]))
as.data.frame(as.table(matrix(1:4, 2))); as.data.frame(list(1:2, 3:4), col.names = c("p", "q"))
list2DF(list(a = 1:2, b = list(1, 2))); str(expand.grid(a = 1:2, c("z", "y"))); dim(expand.grid(list(a = 1:2, b = character())))
#: subscripts
d <- data.frame(a = 1:3, b = c("x", "y", "z"), f = factor(c("u", "v", "u")))
d[0, ]; d[, 0]; d[-1, -1]; d[NA, ]; d[c(TRUE, FALSE), ]; d[5, 1]; d[1, "no"]; d[c(1, 1)]; d[]
d[2, , drop = TRUE]; d[cbind(1:2, 2:1)]; d[d == "x"]; d[["f"]]; d[[2, "f"]]; d[2:3, "f"]; d[factor(c("b", "a")), ]
d["9", ]; mtcars[c("Valiant", "Dat", "Merc"), 1:2]; d[, c(TRUE, FALSE)]; d[2.9, 1.9]; d[NULL]; d[1]
tryCatch(d[4], error = conditionMessage)
tryCatch(d[1:2, c("a", "no")], error = conditionMessage)
tryCatch(d[[7]], error = conditionMessage)
tryCatch(d[list(1), ], error = conditionMessage)
#: attributes-survive-row-subsets
d <- structure(data.frame(a = 1:3, b = 4:6), note = "n", class = c("mine", "data.frame"))
names(attributes(d[1:2, ])); names(attributes(d[1:2, 1:2])); names(attributes(d[1])); class(d[1, ])
`[.mine` <- function(x, ...) { cat("mine\n"); NextMethod() }
d[2, ]; head(d, 1); d[, "a"]
dput(head(iris[1:2], 3)); dput(women[c(2, 2), ]); dput(data.frame(a = 1))
#: replacing-blocks
d <- data.frame(a = 1:3, b = c("x", "y", "z"), f = factor(c("u", "v", "u")))
e <- d; e[2, ] <- NA; e; e[] <- lapply(d, as.character); str(e)
e <- d; e[c("p", "q")] <- 0; e[, 6] <- 1:3; e["r", "a"] <- 7L; e
e <- d; e[1:2, 1:2] <- matrix(5:8, 2); e; e[2:3] <- list(NULL); e
e <- d; e[nrow(e) + 1, ] <- d[1, ]; e[6, ] <- list(1, "w", "v"); e; e[, "b"] <- NULL; names(e)
e <- d; e[e$a > 5, "b"] <- "none"; e[e$a > 5, "new"] <- 1; e[2, "g"] <- factor("k"); e
e <- d; e[[2, 1]] <- 9L; e[["z"]] <- c(i = 1, j = 2, k = 3); e[[5]] <- TRUE; e$m <- diag(3); e; e$z
e <- d; e[cbind(1:2, 1)] <- c(10L, 20L); e[e == "z"] <- "Z"; e[-1, "a"] <- 0; e
e <- data.frame(a = numeric(), b = character()); e[1, ] <- list(1, "a"); e[2, ] <- c(2, "b"); str(e)
e <- data.frame(); e[1, "a"] <- 5; e[2, "b"] <- "k"; e; e <- data.frame(); e[1, 1] <- 2; e
e <- data.frame(matrix(NA, 2, 2)); e[1, ] <- 1:2; e[, 2] <- c("a", "b"); e; e$l <- list(1, 2:3); e
e <- d; e[2, "b"] <- factor("q"); e$a[2] <- 2.5; names(e)[2] <- "B"; levels(e$f)[1] <- "U"; e
#: replacement-faults
d <- data.frame(a = 1:3, f = factor(c("u", "v", "u")))
tryCatch(d[1, "f"] <- "new", warning = conditionMessage)
tryCatch(d[1, ] <- list(1, "u", 3), warning = conditionMessage)
tryCatch(d[c(NA, TRUE, TRUE), "a"] <- 0, error = conditionMessage)
tryCatch(d[, 5] <- 1, error = conditionMessage)
tryCatch(d[1:2, "a"] <- 1:3, error = conditionMessage)
tryCatch(d[, 1:2] <- 1:4, error = conditionMessage)
tryCatch(d[, c(1, 1)] <- 1, error = conditionMessage)
tryCatch(d[1:3, ] <- list(1:2, "u"), error = conditionMessage)
tryCatch(d[1, "a"] <- NULL, error = conditionMessage)
tryCatch(d$z <- numeric(), error = conditionMessage)
tryCatch(d[1, ] <- 1:3, error = conditionMessage)
#: setting-row-names
d <- data.frame(a = 1:2); row.names(d) <- c("x", "y"); dimnames(d); rownames(d) <- c(10, 20); attr(d, "row.names")
dimnames(d) <- list(c("p", "q"), "z"); d; colnames(d) <- "w"; .row_names_info(d); row.names(d) <- NULL; .row_names_info(d)
tryCatch(suppressWarnings(row.names(d) <- c("a", "a")), error = conditionMessage)
tryCatch(row.names(d) <- "a", error = conditionMessage)
tryCatch(row.names(d) <- c("a", NA), error = conditionMessage)
#: binding-rows
a <- data.frame(n = 1:2, s = c("x", "y"))
rbind(a, list(3, "z"), total = c(6, "-")); rbind(p = a, q = a[1, ]); rbind(a[2, ], a[2, ], a); rbind(a, a, make.row.names = FALSE)
rbind(NULL, a, a[0, ]); rbind(c(0, "w"), a); rbind(a[0, ], list(5, "k")); rbind(data.frame(), c(1, 2), c(3, 4))
rbind(a, matrix(c("7", "m"), 1, dimnames = list(NULL, c("n", "s")))); rbind(a, NA); rbind(a[2:1, ], 9)
str(rbind(data.frame(f = factor("b"), d = as.Date("2020-01-01")), data.frame(f = factor("a"), d = "2021-02-03")))
str(rbind(data.frame(s = "b", n = NA), data.frame(s = factor("a"), n = 2L)))
do.call(rbind.data.frame, list(list(a = 1, b = "x"), list(a = 2, b = "y"))); rbind(data.frame(), list(a = 1, b = "x"))
tryCatch(rbind(a, data.frame(n = 1)), error = conditionMessage)
tryCatch(rbind(a, 1:3), warning = conditionMessage)
#: binding-columns
a <- data.frame(n = 1:2, row.names = c("x", "y")); v <- c("p", "q")
cbind(a, v, 3:4, k = 1); cbind(1, a); cbind(a, list(z = 1, y = 2)); str(cbind(a, v, stringsAsFactors = TRUE))
tryCatch(cbind(a, 1:3), error = conditionMessage)
#: as-matrices
d <- data.frame(l = c(TRUE, FALSE, NA), s = c("a", NA, "c"), n = c(1.5, NA, 10), d = as.Date("2020-01-01"))
as.matrix(d); as.matrix(d[c(1, 3)]); as.matrix(d[2:3, 3, drop = FALSE]); as.matrix(d[0, ]); t(d[1:2, 1:3]); is.na(d); data.matrix(d)
as.matrix(data.frame(a = 1:2, m = I(matrix(1:4, 2)))); typeof(as.matrix(data.frame(a = TRUE))); anyNA(d); anyNA(women)
#: arithmetic
d <- data.frame(a = 1:2, b = c(2.5, 4), row.names = c("x", "y"))
d + d; -d; 1 / d; d * c(1, 10); d - list(1, 2); d == 2; !(d > 1); d %% 2; d - diag(2); round(d / 3, 2); cumsum(d); range(d); sum(d); d & TRUE
data.frame(`a b` = 1, check.names = FALSE) * 2
tryCatch(d + d[1, ], error = conditionMessage)
tryCatch(log(iris), error = conditionMessage)
tryCatch(max(iris), error = conditionMessage)
tryCatch(iris[1, 4:5] + 1, warning = conditionMessage)
#: repeats-and-groups
d <- data.frame(g = c("a", "b", "a", "a"), v = c(1, 2, 1, NA), f = factor(c("x", "y", "x", "x"), c("x", "y", "z")))
duplicated(d); duplicated(d, fromLast = TRUE); anyDuplicated(d); unique(d[1]); levels(droplevels(d)$f); as.list(d[1:2])
split(d, d$g); names(split(d, ~ g + f, drop = TRUE)); unsplit(split(d, d$g), d$g); sort_by(d, ~v); rowsum(d["v"], d$g); rev(d)
#: by-groups
by(warpbreaks[1], warpbreaks[2:3], function(d) mean(d$breaks))
by(iris[1:2], iris$Species, colMeans); r <- by(women, list(tall = women$height > 65), nrow); r; as.vector(r)
by(as.matrix(women), rep(1:3, 5), colSums)
#: scopes
d <- data.frame(a = 1:3, b = c(2, NA, 6)); k <- 2
within(d, { z <- a * k; rm(b); a[1] <- 0L; y <- 1 }); within(list(p = 1), q <- p + 1); transform(d, b = NULL, c = -a, e = "x")
subset(d, b > k, a); subset(d, b > k, a, drop = TRUE); subset(d, select = "b"); subset(d$b, d$b > 1); subset(as.matrix(d), d$a > 1, b)
f <- function(k) with(d, a + k); f(10); with(list(u = 1), u)
tryCatch(subset(d, a), error = conditionMessage)
#: merging-orders
set.seed(1); a <- data.frame(k = sample(8, 40, TRUE), i = 1:40); b <- data.frame(k = sample(3:10, 12, TRUE), j = 1:12)
m <- merge(a, b); m$i; m$j; m <- merge(a, b, sort = FALSE); m$i; m$j
m <- merge(a, b, all = TRUE); m$k; m$i; m$j; m <- merge(a, b, all = TRUE, sort = FALSE); m$i; m$j
merge(a[1:4, ], data.frame(k = c(7, 1), z = 1:2)); merge(a[1:6, ], data.frame(k = 7, z = 1), all.x = TRUE, sort = FALSE)
#: merging-keys
a <- data.frame(f = factor(c("b", "a", "c"), c("c", "b", "a")), v = 1:3); b <- data.frame(f = c("a", "b", "d"), v = 4:6)
merge(a, b, by = "f"); merge(a, b, by = "f", all = TRUE); merge(b, a, by = 1, all.y = TRUE); merge(a, b); merge(a, b, all = TRUE)
merge(a, b, by = 0); merge(a, b, by = NULL)[1:4, ]; merge(a, b, by.x = "v", by.y = "row.names")
merge(data.frame(k = c(NA, 1)), data.frame(k = c(NA, 1), z = 1:2), incomparables = NA)
merge(data.frame(d = as.Date("2020-01-02") - 0:1, x = 1:2), data.frame(d = as.Date("2020-01-01") + 0:2, y = 1:3), all = TRUE)
tryCatch(merge(a, b, by = "no"), error = conditionMessage)
#: columns-are-evaluated-before-rows
set.seed(1); mtcars[sample(32, 2), sample(11, 2)]
#: cells-as-rows
array2DF(tapply(ToothGrowth$len, ToothGrowth[2], range)); array2DF(by(warpbreaks, ~tension, function(d) c(n = nrow(d), top = max(d$breaks))))
#: edge-subscripts
d <- data.frame(a = 1:2); attr(d[1, , drop = FALSE][c(TRUE, FALSE), , drop = FALSE], "row.names"); d == NULL
d$t <- tapply(1:2, c("x", "y"), sum); d[0, c("a", "z")] <- 0.5; str(d)
