#: dates-beside-date-times
times <- as.POSIXct("2020-01-02 10:00", tz = "America/New_York") + c(-11, -9, 15) * 3600
day <- as.Date("2020-01-02")
tryCatch(times < day, warning = conditionMessage)
suppressMessages({ library(dplyr); library(lubridate) })
tibble(times) |> filter(times < day, day > times) |> nrow()
parse_date_time(c("4 March 2021", "2021-03-04", "03/15/2020"), c("ymd", "mdy", "dmy"))
mdy("4 March 2021", quiet = TRUE)
tibble(p = hours(c(2, 1, 2))) |> count(p) |> arrange(desc(p))

#: margins-of-a-cast
library(reshape2)
m <- melt(data.frame(a = c(1, 1, 2), b = c("x", "y", "x"), u = 1:3, v = 4:6), id = 1:2)
dcast(m, a + b ~ variable, sum, margins = TRUE)
dcast(m, a + b ~ variable, sum, margins = "a")
acast(m, a ~ b + variable, mean, margins = c("a", "variable"))
str(dcast(m, a ~ b, sum, margins = "b"))

#: rows-of-stacked-layers
library(ggplot2)
d <- data.frame(x = c("a", "a", "b", "b", "a"), g = c("p", "q", "p", "q", "r"), y = c(1, 2, 3, -4, 5))
layer_data(ggplot(d, aes(x, y, fill = g)) + geom_col())[c("ymin", "ymax")]
layer_data(ggplot(d[5:1, ], aes(x, fill = g)) + geom_bar())[c("ymin", "ymax")]

#: impossible-dates-and-padded-text
library(readr)
days <- suppressWarnings(read_csv(I("day,at\n2023-01-02,10:30\n2023-02-30,25:61\n"), show_col_types = FALSE))
days
problems(days)[1:4]
tibble::tibble(wide = c(" Excel", NA), narrow = c(" x", NA))
str(list(modelr::seq_range(1:10, 2), seq(1L, 10L, length.out = 4L), seq(1L, 10L, length.out = 4)))
