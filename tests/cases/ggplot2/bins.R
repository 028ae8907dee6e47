#: edges-and-counts
library(ggplot2)
bins <- function(x, ...) {
  d <- layer_data(ggplot(data.frame(x), aes(x)) + geom_histogram(...))
  cat(d$xmin[1], tail(d$xmax, 1), "|", d$count, "\n")
}
bins(iris$Sepal.Length, bins = 20)
bins(iris$Sepal.Length, binwidth = 0.2)
bins(iris$Sepal.Length, binwidth = 0.2, closed = "left")
bins(iris$Sepal.Length, breaks = seq(5, 7, 0.1))
bins(iris$Sepal.Length, breaks = seq(5, 7, 0.1), closed = "left")
for (count in c(1, 2, 10)) bins(mtcars$mpg, bins = count)
bins(mtcars$mpg, bins = 10, boundary = 0)
bins(mtcars$mpg, bins = 10, center = 0)
bins(0:10, bins = 5, boundary = 0)
bins(0:10, binwidth = 2, boundary = 0, closed = "left")
bins(-7:10, bins = 7)
bins(c(5, 5), bins = 10)
#: summaries-and-polygons-share-the-histogram-bins
library(ggplot2)
pdf(NULL)
for (a in list(list(binwidth = .5), list(bins = 4), list(bins = 7), list(breaks = c(4, 5, 6.5, 8)))) {
  layer <- do.call(stat_summary_bin, c(list(fun = length, geom = "point"), a))
  d <- layer_data(ggplot(iris, aes(Sepal.Length, Sepal.Width)) + layer)
  print(rbind(d$x, d$y))
}
d <- layer_data(ggplot(iris, aes(Sepal.Length)) + geom_freqpoly(bins = 4))
rbind(d$x, d$count)
