#: aggregate-by-lists
aggregate(state.x77[, 1:2], list(Region = state.region, Cold = state.x77[, "Frost"] > 130), mean)
d <- data.frame(g = c("b", "a", NA, "b"), h = factor(c("u", "v", "u", "u"), c("v", "u", "w")), x = c(1, NA, 3, 4))
aggregate(d["x"], d[1:2], sum); aggregate(d["x"], d[1:2], length, drop = FALSE); aggregate(d$x, d["h"], mean, na.rm = TRUE)
str(aggregate(d$x, d["h"], identity)); aggregate(d$x, d["h"], range); aggregate(d["g"], d["h"], toString)
tryCatch(aggregate(d$x, d$g, sum), error = conditionMessage)
tryCatch(aggregate(d$x, list(1:2), sum), error = conditionMessage)
#: aggregate-by-formulas
aggregate(Ozone ~ Month, airquality, max); aggregate(Ozone ~ Month, airquality, length, na.action = na.pass)
aggregate(log(breaks) ~ ., warpbreaks, "mean", subset = tension != "M"); aggregate(mpg ~ 1, mtcars, sd)
aggregate(mtcars, mpg ~ I(wt > 3), quantile); aggregate(mtcars$mpg ~ mtcars$am, FUN = summary)
aggregate(day ~ g, data.frame(day = as.Date("2020-01-01") + 0:3, g = 1:2), max); aggregate(cbind(n = mpg, hp / 2) ~ vs, mtcars, length)
str(aggregate(len ~ supp, ToothGrowth, mean)); aggregate(factor(cyl) ~ am, mtcars, table)
#: missing-rows
d <- data.frame(a = c(1, NA, 3), b = c("x", "y", NA), row.names = c("p", "q", "r"))
dput(na.omit(d)); na.action(na.exclude(d)); na.omit(c(a = 1, b = NA)); na.omit(cbind(1:2, c(NA, 1))); na.omit(1:2); dput(na.omit(women[1:3, ]))
complete.cases(d, 1:3); complete.cases(as.matrix(d)); na.omit(factor(c("a", NA)))
tryCatch(na.fail(d), error = conditionMessage)
tryCatch(complete.cases(d, 1:2), error = conditionMessage)
#: reshape-long
w <- data.frame(id = 1:2, x.1 = c(5, 6), y.1 = c("a", "b"), x.2 = c(7, 8), y.2 = c("c", "d"))
l <- reshape(w, direction = "long", varying = 2:5); l; str(attr(l, "reshapeLong")); reshape(l)
reshape(w[-1], direction = "long", varying = list(c(1, 3), c(2, 4)), v.names = c("X", "Y"), times = c("pre", "post"))
reshape(w, direction = "long", varying = list(c("x.1", "x.2")), drop = c("y.1", "y.2"), new.row.names = 1:4)
reshape(w, direction = "long", varying = 2:5, v.names = c("z", "a"))
reshape(data.frame(a1 = 1, a2 = 2), direction = "long", varying = 1:2, sep = "")
#: reshape-wide
w <- reshape(Indometh[Indometh$time < 1, ], direction = "wide", idvar = "Subject", timevar = "time", v.names = "conc", sep = "_")
w; str(attr(w, "reshapeWide")); head(reshape(w), 3)
tryCatch(reshape(data.frame(id = 1, time = 1, x = 1:2), direction = "wide"), warning = conditionMessage)
reshape(data.frame(a = 1, b = c(1, 1, 2), t = c("x", "y", "x"), v = 1:3, u = 4:6), direction = "wide", idvar = c("a", "b"), timevar = "t")
#: stacking
s <- stack(data.frame(b = 1:2, a = c(3.5, 4))); s; levels(s$ind); unstack(s); unstack(PlantGrowth[c(1, 2, 11, 21), ], weight ~ group)
stack(women[1:2, ], select = -height); stack(c(a = 1, b = 2)); head(unstack(PlantGrowth), 2)
