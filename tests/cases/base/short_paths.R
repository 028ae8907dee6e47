#: lists-of-scalars
l <- list(1, NA_real_, NaN, 1e5, 0.1 + 0.2)
as.character(l); as.numeric(l); is.na(c(l, NA, "a", list(1:2)))
as.character(list(TRUE, 2L, "x", 1e-20)); as.integer(list("1", "2"))
str(unique(list(1, 1L, TRUE, c(a = 1), 1, NA, NaN, NA_real_, NaN, (1:3)[1], "1", 0, -0)))
lengths(list(1, NULL, 1:3, as.POSIXlt("2020-01-01")))
identical(unserialize(serialize(list(1L, NA_real_, NaN, -0.5), NULL)), list(1L, NA_real_, NaN, -0.5))

#: scalars-of-mixed-types
c("a", 1e5, 100000L, TRUE, NA_real_, NaN, 1 / 3)
x <- y <- c(a = 1, 2L, b = TRUE); names(x)[1] <- "z"; x; y
c(1:2, 3L); c(c(1.5, 2), 3L); c(letters[1:2], "c"); c(c(TRUE, NA), FALSE); c(NULL, 1:2, 0.5)
rbind(1, 2); a <- 1L; cbind(a, 2L); rbind(p = "x", "y")

#: names-that-grow-and-repeat
n <- c(a = 1, b = 2, a = 3); n["a"]; n[2]
for (k in c("c", "a", "", "c", NA)) n[k] <- 10
n; n[c("c", "", NA, "zz", "a")]
names(n)[2] <- "q"; n["q"]; n["b"]

#: one-element-left-out
x <- c(4, 5, 6); x[-1]; x[-2.5]; x[-3]; x[-4]; x[-0.5]

#: recycling-over-columns
m <- matrix(1:16 + 0, 8); w <- c(NA, -2:4)
m * w; m %% w; m^w; m %/% w

#: long-vectors-of-few-values
s <- rep(c("Ohio", NA, "é", ""), 2000); k <- rep(c(3L, 7L, NA, -1L), 2000)
tail(nchar(s), 4); tail(substr(s, 2, 3), 4); tail(toupper(s), 4); tail(startsWith(s, "O"), 4)
tail(ppois(k, 4), 4); tail(choose(k, 2), 4); tail(paste0("k", k), 4)
tail(as.character(k[!is.na(k)]), 3)
u <- c("", paste0(c("a", "B", "_"), 1:300))
head(sort(u)); range(u); identical(unserialize(serialize(u, NULL)), u)

#: long-work-in-machine-code
u <- c("", NA, "été", paste0(state.name, 1:150))
for (partial in c(FALSE, TRUE)) {
  d <- adist(u, rev(u), costs = c(del = 2, sub = 1.5), partial = partial)
  print(c(sum(d[-1, ], na.rm = TRUE), sum(is.na(d))))
}
adist("ab", "b", costs = c(3, 2, 5))
p <- ppoints(120001)
q <- qt(p, c(3, 30, 8)); q[c(1, 7501, 7502, 120001)]; max(abs(pt(q, c(3, 30, 8)) - p)) < 1e-12
identical(unserialize(serialize(list(NA_integer_, 2L, c(a = 1)), NULL)), list(NA_integer_, 2L, c(a = 1)))

#: one-cell-of-a-labelled-matrix
m <- matrix(1:6, 2, dimnames = list(c("a", "b"), c("x", "y", "z")))
m["b", 3]; m[1.9, "y"]; m[2, 2, drop = FALSE]; table(c(1, 1, 2), c("u", "v", "v"))["1", "v"]
tryCatch(m["c", 1], error = conditionMessage); tryCatch(m[1, 4], error = conditionMessage)
rownames(m) <- NULL; m[2, "y"]

#: results-do-not-share-changes-to-names
a <- t.test(1:5); b <- t.test(2:9); f <- factor("u")
names(a)[1] <- "changed"; class(f)[1] <- "other"
names(b)[1]; names(t.test(1:3))[1]; class(factor("v"))
