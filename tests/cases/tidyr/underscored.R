#: verbs-with-names-as-text
library(tidyr)
d <- data.frame(g = c("a-1", "b-2"), x = 1:2, y = 3:4)
suppressWarnings({
  long <- gather_(d, "k", "v", c("x", "y"), factor_key = TRUE)
  print(long)
  print(spread_(long, "k", "v"))
  print(separate_(d, "g", c("l", "n"), convert = TRUE))
  print(unite_(d, "xy", c("x", "y"), sep = "/"))
})
