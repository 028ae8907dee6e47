#: summaries-of-rows-and-columns
library(matrixStats)
x <- as.matrix(airquality[3:7, 1:4]); x[, 3] <- x[, 3] / 3
for (name in c("Sums2", "Means2", "Medians", "Vars", "Sds", "Mins", "Maxs", "Prods", "Mads", "IQRs", "Ranges")) {
  print(get(paste0("row", name))(x))
  print(get(paste0("col", name))(x, rows = -1, na.rm = TRUE))
}
#: quantiles-counts-and-running-sums
library(matrixStats)
x <- matrix(c(3L, 1L, NA, 4L, 1L, 5L), 2, dimnames = list(NULL, c("a", "b", "c")))
colQuantiles(x); rowQuantiles(x, probs = 0.3, na.rm = TRUE)
str(colMaxs(x)); rowCounts(x, value = 1); colCounts(x, value = NA); rowCumsums(x); colVars(x, na.rm = TRUE)
