#: funs-take-further-arguments
library(dplyr)
summarise_all(tibble(a=c(1,NA)), funs(mean, m=max(.)), na.rm=TRUE)
