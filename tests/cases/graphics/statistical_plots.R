#: times_in_a_histogram
x <- as.POSIXct("2020-01-15 06:00", "UTC") + 86400 * c(0, 3, 20, 21, 50)
for (unit in c("months", "weeks", "days")) str(hist(x, unit)[c("breaks", "counts")], digits.d = 10)
#: conditional_densities
shares <- cdplot(factor(am) ~ wt, mtcars, plot = FALSE)
round(shares[[1]](3), 3)
sapply(cdplot(Species ~ Sepal.Length, iris), function(f) round(f(6), 3))
round(cdplot(factor(am) ~ wt, mtcars, ylevels = 1:2)[[1]](3), 3)
dimnames(spineplot(factor(am) ~ wt, mtcars, ylevels = 2:1))[[2]]
#: given_intervals
coplot(mpg ~ wt | hp, mtcars, given.values = cbind(c(50, 150), c(150, 400)), subscripts = TRUE,
  panel = function(x, y, subscripts, ...) cat(length(x), sum(subscripts), "\n"))
pairs(trees, log = 1:2, panel = function(x, y, ...) cat(par("xlog"), par("ylog"), "\n"))
#: terms
fit <- lm(mpg ~ log(wt) + factor(cyl), mtcars)
lapply(termplot(fit, se = TRUE, plot = FALSE), head, 2)
print(termplot(fit, partial.resid = TRUE, smooth = panel.smooth, transform.x = TRUE, ylim = "free"))
#: heat_maps
found <- heatmap(cor(attitude), Rowv = FALSE, symm = TRUE, keep.dendro = TRUE)
found[1:2]
labels(found$Colv)
#: other_symbols
symbols(1:2, 1:2, thermometers = cbind(0.5, 1, c(0.2, 0.8)))
symbols(1:2, 1:2, boxplots = cbind(0.5, 1, 0.3, 0.4, c(0.2, 0.8)))
sunflowerplot(Petal.Width ~ Petal.Length, data = iris)
round(par("usr"), 2)
plot(stepfun(1:3, 1:4), xval = 1:2)$t
pairs(profile(glm(am ~ wt, binomial, mtcars)))
is.na(densCols(c(1:9, NA), 1:10))
#: rasters
r <- as.raster(matrix(0:5 / 5, 2))
dput(r[1, ])
r[2:3]
r[1, 2] <- "red"
r[5] <- NA
r
r == "red"
is.na(r)
#: labels_of_one_argument
unlist(xy.coords(1i, ylab = "f")[3:4])
unlist(xy.coords(list(x = 1, y = 2), ylab = "l")[3:4])
#: chosen_boxes_and_orders
plot(tree <- hclust(dist(USArrests)))
lengths(rect.hclust(tree, h = 50, x = c(2, 20)))
heatmap(as.matrix(mtcars), reorderfun = function(d, w) rev(reorder(d, w)), add.expr = cat("added\n"))$colInd
lag.plot(lh, 2, layout = c(1, 2), diag.col = "red")
#: returned_tables
spineplot(factor(am) ~ factor(cyl), mtcars)
xyTable(c(1, NA, NA, 1), c(1, NA, NA, 1))
as.raster(c("red", "blue"), nrow = 1)
set.seed(1)
sunflowerplot(c(1, 1, 2), c(1, 1, 2), rotate = TRUE)
runif(1)
