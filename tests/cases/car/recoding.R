#: recode-by-rules
suppressMessages(library(car))
recode(c(1, 2.5, 7, NA), "lo:2 = 'low'; 2:5 = 'mid'; else = 'high'")
recode(factor(c("a", "b", "c")), "c('a', 'b') = 'x'")
recode(c(1, NA, 3), "NA = 0; 3 = NA")
recode(c("y", "n"), "'y' = 1; 'n' = 0")
logit(c(10, 50))
set.seed(1)
some(cars, 3)
