#: smoothers-are-rs
library(ggplot2)
pdf(NULL)
ends <- function(plot, columns, digits = 4) {
  drawn <- suppressMessages(layer_data(plot))
  for (name in columns) cat(name, signif(drawn[[name]][c(1, 30, nrow(drawn))], digits), "\n")
}
band <- c("x", "y", "ymin", "ymax")
cars <- ggplot(mtcars, aes(wt, mpg))
ends(cars + geom_smooth(), band)
ends(cars + geom_smooth(method = lm, formula = y ~ poly(x, 2), level = 0.9), band)
ends(ggplot(mtcars, aes(wt, am)) + geom_smooth(method = "glm", method.args = list(family = binomial)), band)
ends(ggplot(diamonds[1:2000 * 20, ], aes(carat, price)) + geom_smooth(), c("y", "se"), digits = 2)
ends(ggplot(mtcars, aes(mpg)) + geom_density(adjust = 0.5), c("x", "y"))
#: bins-and-summaries
library(ggplot2)
pdf(NULL)
suppressMessages(layer_data(ggplot(mpg, aes(hwy)) + geom_histogram())$count)
layer_data(ggplot(mpg, aes(hwy, after_stat(count / sum(count)))) + geom_histogram(binwidth = 8))$y
layer_data(ggplot(mpg, aes(drv, hwy)) + geom_boxplot())$upper
layer_data(ggplot(mpg, aes(drv, hwy)) + stat_summary(fun.data = mean_se))$ymax
unique(layer_data(ggplot(iris, aes(Petal.Width, Petal.Length, colour = Species)) + geom_point())$colour)
#: number-labels
scales::percent(c(0.1, 0.255))
scales::comma(c(0, 2500, 1e6))
scales::dollar(c(-1.5, 1200))
scales::label_percent(accuracy = 1)(0.123)
RColorBrewer::brewer.pal(4, "Set2")
