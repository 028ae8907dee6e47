#: bins_of_dates_end_where_the_data_do
day <- as.Date("2020-01-01")
for (unit in c("days", "weeks", "months", "quarters", "years")) {
  for (right in c(TRUE, FALSE)) for (n in c(5, 30, 89, 365)) {
    h <- hist(day + 0:n, unit, plot = FALSE, right = right)
    cat(unit, right, n, length(h$counts), range(h$breaks), tail(h$counts, 2), "\n")
  }
}
#: bins_of_times_end_where_the_data_do
midnight <- as.POSIXct("2020-01-01", tz = "UTC")
for (unit in c("hours", "days", "weeks", "months")) for (n in c(4.4, 5, 30)) {
  h <- hist(midnight + c(0, 1, n) * 86400, unit, plot = FALSE)
  cat(unit, n, length(h$counts), range(h$breaks) / 86400, tail(h$counts, 2), "\n")
}
