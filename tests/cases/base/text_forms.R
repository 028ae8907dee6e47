#: ascii_files
x <- list(a = c(0.1, NA, 1 / 3, -Inf), b = c("a b\n\"é", NA), c = as.raw(10), d = c(NA, TRUE), e = 1i, f = quote(g(h, h)))
cat(strsplit(rawToChar(serialize(x, NULL, TRUE)), "\n")[[1]][-(1:4)], fill = TRUE)
saveRDS(iris, file <- tempfile(), ascii = TRUE)
identical(readRDS(file), iris)
y <- 2
save(y, file = file, ascii = TRUE)
readLines(file, 2)
get(load(file))
#: exact_numbers
dput(c(1, 0.5, pi, NA, -2.5, 0, Inf), control = "exact")
deparse(0.1, control = "hexNumeric")
#: labels_of_round_dates
for (days in c(3, 20, 100, 160, 400, 700, 3000)) cat(attr(pretty(as.Date("2020-10-01") + c(0, days)), "labels"), "\n")
for (secs in c(10, 100, 600, 2e5)) cat(attr(pretty(as.POSIXct("2020-01-01", "UTC") + c(0, secs)), "labels"), "\n")
#: rarely_used_methods
sort_by(mtcars, ~ list(am, -mpg))[1, 1:2]
c(isS3method("qr.coef"), isS3method("sort.list"), isS3method("qr.default"), is.nan(as.POSIXlt("2020-01-01")))
toBibtex(c(person("A", "B"), person("Team")))
as.data.frame(logLik(lm(mpg ~ wt, mtcars)))
predict(smooth.spline(cars$speed, cars$dist)$fit, 10)
xtabs(~ cyl + am, mtcars, sparse = TRUE)
#: bits_of_doubles
numToInts(c(1, pi))
which(numToBits(1) == 1)
packBits(numToBits(pi), "double")
#: fortran_formats
writeLines(c("123456ab", "987654cd"), file <- tempfile())
str(read.fortran(file, c("2F2.1", "X", "I1", "A2")))
read.fortran(file, list(c("2I2", "4X"), "F3.2"))
#: one_moment
pretty(as.POSIXct("2020-01-01 10:00:28.3", "UTC"))
#: vertical_space
x <- c("\n", "\r", "\v", " ", "v")
rbind(grepl("\\v", x, perl = TRUE), grepl("[\\h\\v]", x, perl = TRUE), grepl("\\V", x, perl = TRUE))
