#: printing
library(tibble)
ggplot2::mpg; head(ggplot2::economics, 3); as_tibble(MASS::Boston); ggplot2::mpg[0, 1:3]
tibble(a = c(1e-5, 1, NA), b = c(123456.789, 1000, -0.5), e = c(1e-20, 2e-20, Inf), s = c(NA, "a", " b"), `f g` = factor(c(NA, "a", "b")), z = list(1, 1:2, NULL))
print(as_tibble(mtcars, rownames = "model"), n = 2, width = Inf)
#: subsetting
library(tibble)
t <- tibble(number = 1:3, double = number * 2, k = "x"); t[2:3, 1]; t[, 2, drop = TRUE]; t["k"]; str(t)
tryCatch(t$num, warning = conditionMessage)
tribble(~a, ~b, 1, "x", 2, "y"); as.data.frame(t[3:2, ])
