#: variances
var(1:10); var(c(1, NA)); var(c(1, NA, 4), na.rm = TRUE); var(1); var(c(1, Inf)); var(1e9 + c(1, 2, 4)); var(c(TRUE, FALSE))
sd(rep(0.1, 7)); sd(numeric()); sd(matrix(1:6, 2)); var(iris[1:2]); var(1:5, c(2, 4, 3, 9, 1)); var(c(1, NaN, 2))
tryCatch(var(iris$Species), error = conditionMessage)
#: correlations-with-missing-values
a <- airquality[1:3]
for (u in c("everything", "complete", "pair")) for (m in c("p", "k", "s")) { print(cor(a, use = u, method = m)) }
cov(a, use = "pair"); cov(a); cov(mtcars[1:2], method = "k"); cov(mtcars[1:2], method = "s"); cor(mtcars$mpg, mtcars[2:4])
cor(mtcars[2:3], mtcars$mpg); suppressWarnings(cor(cbind(a = 1:3, b = 2)))
#: correlation-refusals
m <- function(e) tryCatch(e, condition = conditionMessage)
m(cor(iris)); m(cor(1:3)); m(cor(1:3, 1:4)); m(cor(1:3, c(1, 1, 1))); m(cor(1:3, c(1, NA, 2), "all")); m(cov(iris))
m(cor(1:3, letters[1:3])); m(cor(c(1, NA), c(NA, 1), "complete")); m(cor(1:3, 1:3, "x"))
#: weighted-covariances
x <- as.matrix(trees[1:6, 1:2]); cov.wt(x); cov.wt(x, 1:6, TRUE, FALSE, "ML"); cov2cor(cov(trees))
mahalanobis(x, colMeans(x), cov(x)); mahalanobis(c(1, 2), c(0, 0), diag(2), TRUE)
#: quantile-types
x <- c(9, 1, 4, 4, 12, 7, 30, 2, 5, 11)
sapply(1:9, function(t) quantile(x, c(0, 0.1, 0.25, 0.3, 1/3, 0.5, 0.999, 1), type = t))
str(quantile(1:10)); str(quantile(1:9)); str(quantile(1:10, 0.5, type = 1)); str(quantile(1:10, 0.5, type = 2)); quantile(numeric())
quantile(x, c(NA, 0.5)); quantile(c(-Inf, 1, Inf)); quantile(x, 1e-6); names(quantile(x, 0:200 / 200))[1:3]
quantile(ordered(letters[1:5]), 0.5, type = 1); quantile(as.Date("2020-01-01") + 0:4, type = 1)
tryCatch(quantile(c(1, NA)), error = conditionMessage); tryCatch(quantile(x, 2), error = conditionMessage)
#: medians
str(median(1:5)); str(median(1:4)); str(median(c(1L, NA))); median(c(a = 2, b = NA, c = 5), TRUE); median(numeric())
median(c("b", "a", "c")); median(as.Date("2020-01-01") + 0:3); median(c(TRUE, FALSE, TRUE)); median(5000:1 / 2); median(NULL)
tryCatch(median(iris), error = conditionMessage)
#: robust-spread
IQR(rivers); IQR(rivers, type = 6); mad(rivers); mad(1:8, low = TRUE); mad(1:8, 2, 1, high = TRUE); mad(c(1, NA))
fivenum(rivers); fivenum(precip); fivenum(c(1, NA), FALSE); ppoints(5); ppoints(1:12); ppoints(0)
weighted.mean(1:3, 3:1); weighted.mean(c(1, NA, 3), 1:3, na.rm = TRUE); weighted.mean(c(1, NA), c(1, 0)); weighted.mean(1:4)
#: moments-to-the-last-bit
set.seed(1); x <- rnorm(37, 5); y <- x + runif(37)
sprintf("%.17g", c(var(x), sd(y), cor(x, y), cov(x, y), cor(cbind(x, y)), cor(1:10, 3 * (1:10) + 0.1)))
