# From a messy file to a model and a plot: do bicycle hires rise with the temperature?
library(tidyverse)

# The file, as someone might keep it by hand: a title, one column for each station, several
# spellings of dates and weather, units in the numbers, gaps, and a day that was entered twice.
set.seed(1)
days <- as.Date("2024-04-01") + 0:59
warmth <- round(12 + seq_along(days) / 6 + rnorm(60, sd = 3), 1)
wet <- runif(60) < 0.3
hires <- function(base) round(base + 6 * warmth - 40 * wet + rnorm(60, sd = 12))
lines <- paste(
  ifelse(seq_along(days) %% 2 == 0, format(days, "%d/%m/%Y"), format(days, "%d %b %Y")),
  paste(warmth, "C"),
  ifelse(wet, sample(c("rain", "Rain ", "RAIN"), 60, TRUE), sample(c("dry", " Dry"), 60, TRUE)),
  replace(hires(100), c(5, 33), "n/a"),
  hires(160),
  sep = ";"
)
path <- tempfile(fileext = ".csv")
writeLines(c("Hires, spring 2024", "Day;Temp;Weather;Harbour;Old Town", lines, lines[10]), path)

# One row for each station and day, with a proper type in each column.
rides <- read_delim(path, ";", skip = 1, na = "n/a", show_col_types = FALSE) |>
  distinct() |>
  rename_with(str_to_lower, Day:Weather) |>
  mutate(day = dmy(day), temp = parse_number(temp), weather = fct(str_to_lower(str_trim(weather)))) |>
  pivot_longer(Harbour:`Old Town`, names_to = "station", values_to = "hires") |>
  drop_na(hires)
rides

rides |>
  summarise(days = n(), across(hires, list(mean = mean, sd = sd)), .by = c(station, weather)) |>
  arrange(station, weather)

fit <- lm(hires ~ temp + fct_relevel(weather, "dry") + station, rides)
effects <- set_names(coef(fit), c("base", "degree", "rain", "old_town"))
round(effects, 1)

ggplot(rides, aes(temp, hires, colour = weather)) +
  geom_point() +
  geom_smooth(method = "lm", formula = y ~ x) +
  facet_wrap(vars(station)) +
  labs(x = "Temperature (C)", y = "Hires")
