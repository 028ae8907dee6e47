#: dates-from-text
as.Date(c("2024-02-29", NA, "2023-02-29", ""))
as.Date("2024/3/1"); as.Date(factor("1 jan 1960"), "%d %b %Y"); as.Date("20240301", "%Y%m%d")
as.Date("2024-061", "%Y-%j"); as.Date("2024-10-3", "%Y-%U-%u"); as.Date("2024-03", "%Y-%m")
as.Date(c("01/02/03", "2003-02-01"), c("%d/%m/%y", "%F"))
tryCatch(as.Date("March first"), error = conditionMessage)
as.Date(45000, origin = "1899-12-30"); as.Date(0); as.Date(NA); as.Date(Inf); as.Date(character())
#: dates-as-text
d <- as.Date(c(a = "2021-01-03", b = "2024-12-30", c = NA))
format(d, "%a %A %b %B %C %d %e %j %u %w %U %W %V %G %y %D %%"); as.character(d)
weekdays(d); months(d, TRUE); quarters(d[1:2]); julian(d[1]); paste(d)
#: date-arithmetic
d <- as.Date("2024-01-01") + c(0, 10, 45)
d - d[1]; d[2] - 1; 7 + d; d > "2024-01-05"; range(d); mean(d); rev(d); rep(d[1], 2); c(d[1], NA)
d + as.difftime(2, units = "weeks"); d[2] <- "2020-05-05"; sort(d); d[[3]]; is.numeric(d)
tryCatch(d + d, error = conditionMessage); tryCatch(d * 2, error = conditionMessage)
tryCatch(sum(d), error = conditionMessage)
for (day in as.list(d)) print(day)
#: date-sequences
d <- as.Date("2024-01-31")
seq(d, d + 20, by = "week"); seq(d, by = "-1 year", length.out = 2); seq(d, d + 200, "quarter")
seq(d, d + 10, length.out = 3); seq(d, d + 2); seq(to = d, by = "2 days", length.out = 2)
cut(d + c(0, 3, 9, 40), "week"); cut(d + c(0, 3, 9, 400), "year"); cut(d + 0:3, d + c(0, 2, 5))
table(cut(d + 0:100, "2 months")); trunc(d, "month")
#: date-times-in-zones
x <- as.POSIXct("2024-03-09 12:30:45", tz = "America/New_York") + 86400 * 0:1
x; format(x, "%H:%M %z %Z"); format(x, tz = "Asia/Kolkata", usetz = TRUE); as.numeric(x); diff(x)
seq(x[1], by = "DSTday", length.out = 2); seq(x[1], by = "month", length.out = 2)
as.POSIXct("2024-11-03 01:30", tz = "America/New_York") + 3600 * 0:1
as.Date(x + 36000); trunc(x[1], "days"); round(x, "hours"); cut(x, "day")
as.POSIXct("2024-01-01T10:00:00+0200", format = "%Y-%m-%dT%H:%M:%S%z", tz = "UTC")
ISOdate(2024, 2, 28:30); as.POSIXct(86400, origin = "2000-01-01", tz = "UTC")
#: calendar-fields
x <- as.POSIXlt("2024-01-31 23:59:30.25", tz = "UTC")
unlist(unclass(x)[1:9]); length(x); x$mday <- x$mday + 30L; as.Date(x); format(x, "%OS3")
y <- strptime(c("1:05 PM 2020-06-01", "x"), "%I:%M %p %F", tz = "Europe/London")
y; y$hour; is.na(y); y[1] + 60; as.character(y); rep(y[1], 2); y[1] < x
#: time-differences
t <- as.difftime(c(30, 90), units = "mins"); t; t * 2; sum(t); mean(t); format(t)
units(t) <- "hours"; t; as.numeric(t, units = "secs"); round(t); c(t, as.difftime(1, units = "days"))
as.difftime("01:30:00"); difftime("2024-01-02", "2024-01-01 23:00", tz = "UTC"); t > 1; -t
#: time-summaries
d <- as.Date("2024-01-01") + c(0, 10, 45, NA)
summary(d); median(d, na.rm = TRUE); summary(diff(d)); table(d); unique(d); str(d)
f <- data.frame(d, gap = d - d[1], at = as.POSIXct(d) + 60); f; f[order(f$d, decreasing = TRUE), ]
summary(f)
#: round-dates-for-axes
for (days in c(30, 100, 400, 3000, 20000)) print(pretty(as.Date("2020-01-03") + c(0, days)))
for (hours in c(1, 5, 20)) print(format(pretty(as.POSIXct("2020-01-03 08:05", tz = "UTC") + c(0, hours * 3600))))
#: standard-forms-that-are-not-dates
as.Date(c("2023-02-28", "2023-02-30")); as.Date("0000-01-01") < 0
as.POSIXct(c("2020-01-01 24:00:00", "2020-01-01 25:00:00"), "UTC", format = "%F %T")
range(.leap.seconds)
#: differences-in-chosen-units
diff(as.POSIXct("2020-01-01", tz = "UTC") + 0:2 * 864000, units = "weeks")
diff(as.Date("2020-01-01") + c(0, 14), units = "weeks")
