#: totals-below-an-ordered-factor
library(janitor)
adorn_totals(tabyl(data.frame(q = ordered(c("b", "a", "b"))), q))
