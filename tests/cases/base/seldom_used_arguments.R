#: force-and-call-forces-only-the-first-arguments
forceAndCall(1, function(a, b) 1, cat("a\n"), cat("b\n"))

#: coordinates-without-labels
str(xy.coords(1:3, setLab = FALSE))
xy.coords(1:3, xlab = "u", setLab = FALSE)[3:4]
xy.coords(cbind(a = 1:2, b = 3:4), xlab = "u", ylab = "v", setLab = FALSE)[3:4]

#: symmetric-toeplitz-drops-the-row
toeplitz(1:3, c(1, 5, 6), symmetric = TRUE)

#: weighted-projections
fit <- lm(mpg ~ wt, mtcars, weights = cyl)
head(proj(fit), 2)
head(proj(fit, unweighted.scale = TRUE), 2)

#: outline-of-a-dendrogram
tree <- as.dendrogram(hclust(dist(c(1, 3, 7))))
str(tree, stem = "==", last.str = "'", indent.str = " >", give.attr = TRUE)
str(list(a = tree))

#: dates-with-their-zone
format(as.Date("2020-01-02"), usetz = TRUE)

#: flat-table-of-a-formula-excludes-levels
ftable(am ~ vs, mtcars, exclude = 0)

#: score-test-digits-and-numeric-outlier-labels
fit <- lm(mpg ~ wt + hp, mtcars)
print(car::ncvTest(fit), digits = 3)
car::outlierTest(fit, cutoff = Inf, n.max = 2, labels = 1:32)

#: series-bound-at-the-usual-deparse-level
a <- ts(1:2)
cbind(a, b = a, deparse.level = 1)

#: duplicated-times-by-the-method-itself
duplicated.POSIXlt(as.POSIXlt(c("2020-01-01", "2020-01-01")))

#: absent-package-as-a-logical
library(nosuch, logical.return = TRUE, quietly = TRUE)

#: subsets-labelled-by-their-columns
leaps::leaps(as.matrix(mtcars[2:4]), mtcars$mpg, strictly.compatible = FALSE)[c("which", "label")]

#: quiet-require-neither-prints-nor-warns
require(nosuch, quietly = TRUE)
print(tryCatch(require(nosuch, quietly = TRUE), warning = function(w) "warned"))
print(require(splines))
