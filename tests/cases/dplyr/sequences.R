#: printing-a-functional-sequence
library(magrittr)
top <- . %>% sort(decreasing = TRUE) %>% head(3)
top; top(1:5); functions(top)[[2]](1:9); sapply(list(1:4), top)
