#: nearly-whole-numbers
library(tibble)
tibble(x=c(17+3.6e-15, 17+7e-15, 17+1.1e-14, 17+1.4e-14, 17+3e-14,17-3.6e-15,17-7e-15,17-1.1e-14,17-1.4e-14,1.5))
#: list-columns-give-back-room
library(tibble)
d <- tibble(a=list(as_tibble(mtcars)), m=list(lm(mpg~wt,mtcars)), b=a, c=a, dd=a, e=a)
for (w in c(60,66,72,76,80,88)) print(d, width=w)
#: glimpse-cuts
library(tibble)
glimpse(tibble(a = 1:7, b = as.Date("2020-01-01") + c(1:4, NA, 6:7)))
