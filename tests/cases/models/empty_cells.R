#: an_empty_cell_has_a_blank_mean
d <- subset(warpbreaks, wool == "A" | tension != "H")
model.tables(aov(breaks ~ wool * tension, d), "means")
