#: recast
library(reshape2)
recast(french_fries, treatment ~ variable, id.var = 1:4, fun.aggregate = mean, na.rm = TRUE)
#: subset
library(reshape2)
only <- structure(list(quote(size > 2)), env = globalenv(), class = "quoted")
acast(tips, day ~ sex, sum, value.var = "tip", subset = only)
