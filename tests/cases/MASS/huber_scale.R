#: location_and_scale_together
library(MASS)
hubers(chem)
hubers(chem, mu = 3)
hubers(c(abbey, NA), s = 2, k = 1)
