#: a-binned-axis-counts-the-values-between-its-breaks
library(ggplot2)
layer_data(ggplot(mtcars, aes(mpg)) + geom_bar() + scale_x_binned())[c("x", "xmin", "xmax", "count")]

#: binned-sizes-and-opacities
library(ggplot2)
p <- ggplot(mtcars, aes(mpg, wt, size = hp, alpha = hp)) + geom_point()
layer_data(p + scale_size_binned() + scale_alpha_binned())[1:8, c("size", "alpha")]

#: jitter-comes-from-Rs-random-numbers
library(ggplot2)
set.seed(3)
p <- ggplot(mtcars, aes(cyl, gear))
head(layer_data(p + geom_jitter())[c("x", "y")])
head(layer_data(p + geom_jitter(width = 0, height = 0.1))[c("x", "y")])
head(layer_data(p + geom_point(position = position_jitter(0.2, seed = 7)))[c("x", "y")])
runif(1)

#: gradients-are-blended-in-Lab-space
library(ggplot2)
p <- ggplot(BOD, aes(Time, demand, colour = demand)) + geom_point()
layer_data(p)$colour
layer_data(p + scale_colour_viridis_c())$colour
layer_data(p + scale_colour_distiller(palette = "Reds"))$colour
layer_data(p + scale_colour_gradient2(midpoint = 12))$colour
layer_data(p + scale_colour_gradientn(colours = c("red", "white", "blue"), values = c(0, 0.2, 1)))$colour

#: areas-with-different-x-are-aligned-before-they-are-stacked
library(ggplot2)
d <- data.frame(x = c(1, 3, 5, 2, 4, 6), y = c(2, 5, 1, 3, 6, 7), g = rep(c("a", "b"), each = 3))
layer_data(ggplot(d, aes(x, y, fill = g)) + geom_area())[c("x", "ymin", "ymax")]

#: layers-that-run-along-y
library(ggplot2)
p <- ggplot(mtcars, aes(mpg, factor(cyl))) + geom_boxplot() + geom_text(aes(label = gear), nudge_x = 1)
layer_data(p)[c("xlower", "xmiddle", "xupper")]
head(layer_data(p, 2)$x)
p <- ggplot(cars, aes(speed, dist)) + geom_smooth(method = "lm", formula = y ~ x, n = 3, orientation = "y") +
  geom_smooth(method = "lm", formula = y ~ x, n = 3)
layer_data(p, 1)[c("x", "y", "xmin")]
layer_data(p, 2)[c("x", "y", "ymin")]

#: stages-reversed-dodging-and-a-function-for-the-width-of-bins
library(ggplot2)
p <- ggplot(mtcars, aes(factor(cyl), mpg))
layer_data(p + geom_text(aes(y = stage(mpg, after_stat = 0), label = after_stat(ymax)), stat = "boxplot"))$y
unclass(layer_data(ggplot(mtcars, aes(factor(am), fill = factor(vs))) + geom_bar(position = position_dodge(reverse = TRUE)))$xmin)[1:4] |> sort()
layer_data(ggplot(cars, aes(dist)) + geom_histogram(binwidth = function(x) IQR(x)))$count

#: the-parts-of-a-layer
library(ggplot2)
p <- ggplot(mpg, aes(displ, hwy)) + geom_point(aes(colour = drv), size = 2) + geom_smooth() + facet_wrap(~cyl)
names(p$layers)
class(p$layers[[1]]$geom)
class(p$layers[[2]]$stat)
class(geom_col()$geom)
class(geom_jitter()$position)
class(p$facet)
p$layers[[1]]$aes_params
c(is_layer(p$layers[[1]]), is_theme(theme_bw()), is_scale(p))
get_labs(ggplot(mpg, aes(displ, colour = drv)) + geom_bar())[c("x", "y", "colour")]
layer_scales(ggplot(cars, aes(speed, dist)) + geom_point())$x$range$range
.pt

#: a-statistic-of-ones-own
library(ggplot2)
StatHull <- ggproto("StatHull", Stat, required_aes = c("x", "y"),
  compute_group = function(data, scales, most = 99) head(data[sort(chull(data$x, data$y)), ], most))
hull <- layer(stat = StatHull, geom = "polygon", position = "identity", params = list(most = 4))
layer_data(ggplot(cars, aes(speed, dist)) + hull)[c("x", "y")] |> as.list()
Parent <- ggproto("Parent", k = 2, times = function(self, x) self$k * x)
Child <- ggproto("Child", Parent, k = 5, times = function(self, x) ggproto_parent(Parent, self)$times(x) + 1)
Child$times(3)

#: hashes-of-plain-data
for (x in list(NULL, 1.5, c(TRUE, NA), c(b = "é"), NA_character_, list(1L, "a"), data.frame(a = 1:3))) print(rlang::hash(x))

#: dodged-groups-are-jittered-as-in-R
library(ggplot2)
p <- ggplot(mtcars, aes(factor(cyl), mpg, colour = factor(am)))
head(unclass(layer_data(p + geom_point(position = position_jitterdodge(seed = 1)))$x))
head(unclass(layer_data(p + geom_point(position = position_jitterdodge(0.1, 0.2, 0.9, seed = 2)))$x))

#: free-scales-are-those-that-are-shown
library(ggplot2)
d <- data.frame(word = c("a", "b", "c", "d"), n = c(1, 2, 30, 40), g = c(1, 1, 2, 2))
ranges <- function(p) for (each in ggplot_build(p)$layout$panel_params) cat(each$x.range, "|", each$y.range, "\n")
p <- ggplot(d, aes(n, word)) + geom_col()
ranges(p + facet_wrap(~g, scales = "free_y"))
ranges(p + facet_wrap(~g, scales = "free_x"))
ranges(ggplot(d, aes(word, n)) + geom_col() + coord_flip() + facet_wrap(~g, scales = "free_y"))

#: levels-without-a-manual-value-are-grey
library(ggplot2)
p <- ggplot(data.frame(g = c("a", "b", "c")), aes(g, 1, colour = g)) + geom_point()
toupper(rgb(t(col2rgb(layer_data(p + scale_colour_manual(values = c(c = "red", b = "blue")))$colour)), maxColorValue = 255))

#: usual-widths-and-levels
library(ggplot2)
unlist(layer_data(ggplot(BOD[1:2, ], aes(Time, ymin = 0, ymax = demand)) + geom_errorbar())[c("xmin", "xmax")])
unique(layer_data(ggplot(faithfuld, aes(waiting, eruptions, z = density)) + geom_contour(bins = 4))$level)
substr(layer_data(ggplot(BOD, aes(Time, 1, colour = demand)) + geom_point() + scale_colour_viridis_b())$colour, 1, 7)
layer_data(ggplot(BOD, aes(Time)) + geom_step(aes(y = 1 - after_stat(y)), stat = "ecdf", pad = FALSE))$y
