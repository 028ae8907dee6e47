#: cuts
library(ggplot2)
table(cut_width(mtcars$wt, 1))
table(cut_width(mtcars$wt, 0.75, boundary = 0, closed = "left"))
table(cut_interval(mtcars$wt, 3))
table(cut_number(mtcars$wt, 3, labels = c("low", "middle", "high")))
#: fortified-fit
head(ggplot2::fortify(lm(mpg ~ wt, mtcars)), 2)
#: injected-variables
library(ggplot2)
counts <- function(v) layer_data(ggplot(mtcars, aes({{ v }})) + geom_bar())$count
counts(cyl)
name <- "gear"
ggplot_build(ggplot(mtcars, aes(!!sym(name))) + geom_bar())$data[[1]]$count
#: colours-and-ranges
scales::hue_pal()(3)
scales::muted(c("red", "blue"))
scales::alpha("red", 0.3)
scales::rescale(c(1, 2, 5), c(0, 10))
scales::squish(c(-1, 0.5, 2))
#: narrow-table-columns
knitr::kable(data.frame(a = 1:2, row.names = c("x", "y")), escape = FALSE)
#: simple-tables
knitr::kable(head(iris[4:5], 2), format = "simple", caption = "Flowers")
knitr::kable(mtcars[1:2, 1:2], "simple", align = "c")
#: computed-groups-and-quantiles
library(ggplot2)
layer_data(ggplot(mtcars, aes(factor(cyl), fill = factor(after_stat(x)))) + geom_bar())$fill
lines <- layer_data(ggplot(mtcars, aes(wt, mpg)) + geom_quantile(formula = y ~ x, quantiles = 0.3))
range(lines$y)
#: parts-of-a-plot
library(ggplot2)
p <- ggplot(mtcars, aes(wt, mpg)) + geom_point() + layer("line", "identity", position = "identity") + ggtitle("Cars")
c(length(p$layers), p$labels$title)
p$layers[[1]] <- NULL
p$labels$x <- "Weight"
c(length(p$layers), p$labels$x)
resolution(mtcars$cyl)
#: error-bars-without-caps
library(ggplot2)
d <- data.frame(a = c(1, 2))
layer_data(ggplot(d, aes(a, ymin = 0, ymax = a)) + geom_errorbar(width = 0))$xmin
layer_data(ggplot(d, aes(a, a)) + stat_summary(fun = mean, fun.min = min, fun.max = max, geom = "errorbar", width = 0.5))$xmin
#: pages-of-plots
library(ggplot2)
p <- ggplot(cars, aes(speed, dist)) + geom_point()
length(gridExtra::marrangeGrob(list(p, p, p), nrow = 1, ncol = 2))
#: opacity
ggplot2::alpha("red", c(0.1, 0.25, 0.3, 0.5, 0.7, 0.9))
