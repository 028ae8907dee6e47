#: colours-skip-unused-levels
library(ggplot2)
d <- data.frame(x = 1:4, g = factor(c("d", "b", "d", "b"), levels = letters[1:5]))
p <- ggplot(d, aes(x, x, colour = g)) + geom_point()
layer_data(p)$colour
layer_data(p + scale_colour_discrete(drop = FALSE))$colour
layer_data(p + scale_colour_manual(values = c("#FF0000", "#0000FF")))$colour
layer_data(p + scale_colour_brewer(palette = "Set1"))$colour
layer_data(ggplot(d, aes(g, fill = g)) + geom_bar())$fill
layer_data(p + geom_line(data = transform(d, g = factor("a", letters[1:5]))))$colour
layer_data(p + geom_line(data = transform(d, g = factor("a", letters[1:5]))) + scale_colour_discrete(drop = FALSE))$colour
