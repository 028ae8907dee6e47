#: levels
f <- factor(1:3); levels(f) <- list(A = 1:2, B = 3); f; f[2] <- "B"; f; factor(1:3, labels = "L")
factor(c(TRUE, NA), exclude = NULL); factor(as.Date("2020-01-02") + 1:0); gl(2, 2, labels = c("a", "b"))
reorder(iris$Species, -iris$Sepal.Width)[c(1, 51)]; relevel(iris$Species, "virginica")[1]
interaction(1:2, c("a", "b"), lex.order = TRUE); max(ordered(1:3)); ordered(1:3) > 2
#: cutting
cut(c(1, 50, 1e5), 3); cut(1:3, c(0, 1, 3), c("a", "b"), ordered_result = TRUE); cut(rep(1, 3), 2)
cut(c(0, 1), c(-Inf, 0, Inf), right = FALSE, include.lowest = TRUE)
#: summaries-by-group
with(mtcars, tapply(mpg, list(cyl, gear), mean)); with(mtcars, tapply(mpg, am, range))
tapply(mtcars$carb, mtcars[c("cyl", "gear")], sum, default = 0)
ave(1:4, c(1, 1, 2, 2), FUN = cumsum); rowsum(mtcars[1:2], mtcars$cyl)
#: splitting
split(1:4, list(c(1, 1, 2, 2), c("a", "a", "b", "a")), drop = TRUE)
unsplit(split(head(mtcars[1:2], 4), 1:2), rep(1:2, 2))
#: tables
counts <- table(cyl = mtcars$cyl, am = mtcars$am)
counts[1:2, ]; class(counts[1, ]); sort(table(mtcars$cyl), decreasing = TRUE); prop.table(counts, "am")
table(c(1, NA), c(NA, 2), useNA = "always"); margin.table(Titanic, c(4, 1)); as.table(diag(2))
#: margins
counts <- xtabs(~ cyl + gear, mtcars, subset = am == 1)
addmargins(counts); addmargins(counts, FUN = mean); addmargins(counts, 1, list(list(Min = min, Max = max)))
xtabs(cbind(mpg, hp) ~ cyl, mtcars)
#: flat-tables
ftable(Titanic, row.vars = 1:2); flat <- ftable(Survived ~ Sex + Class, Titanic); flat
as.table(flat)[, , 1]; print(ftable(mtcars[c("cyl", "vs", "am")]), method = "compact")
