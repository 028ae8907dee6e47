#: polygons_as_data
library(ggplot2)
states <- map_data("state")
str(states); tail(states, 2)
some <- map_data("state", c("Washington", "ohio"))
table(some$region, some$subregion, useNA = "ifany"); tail(some, 2)
head(map_data("county", "iowa"), 2); dim(map_data("world")); head(map_data("world", "Norway", exact = TRUE), 2)
tryCatch(map_data("state", "atlantis"), error = conditionMessage)
#: drawing
library(maps)
pdf(NULL)
drawn <- map("state", c("utah", "nevada"), fill = TRUE, col = 2:3)
drawn$names; drawn$range
map("usa", add = TRUE); map.axes()
head(us.cities, 2)
library(ggplot2)
ggplot(data.frame(x = 172, y = -42), aes(x, y)) + annotation_borders("nz") + geom_point() + coord_quickmap()
