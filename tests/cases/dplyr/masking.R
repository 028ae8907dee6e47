#: vars-of-ggplot2-selects-columns
suppressMessages({library(dplyr); library(ggplot2)})
summarise_at(mtcars, vars(mpg, w = wt), list(mean = mean))
names(select_at(iris, vars(starts_with("Sepal"))))
#: the-later-package-has-select
suppressMessages({library(dplyr); library(MASS)})
inherits(try(select(cars, speed), silent = TRUE), "try-error")
head(dplyr::select(cars, speed), 2)
find("select")
