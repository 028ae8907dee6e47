#: printing-a-mapping
library(ggplot2)
aes(x, y = log(z), colour = "a"); aes()
#: printing-an-arrangement
library(ggplot2); library(gridExtra)
p <- ggplot(cars, aes(speed, dist))
arrangeGrob(p, p, p, layout_matrix = rbind(1, 2:3))
dim(tableGrob(head(cars), theme = ttheme_minimal(8)))
#: shingles
library(lattice)
parts <- equal.count(cars$dist, 3, overlap = 0.1)
levels(parts); dim(xyplot(speed ~ dist | parts, cars))
make.groups(a = 1:2, b = 5:7)
#: ranges-of-a-panel
library(ggplot2)
ggplot_build(ggplot(mpg, aes(displ, hwy)) + geom_point())$layout$panel_params[[1]][c("x.range", "y.range")]
