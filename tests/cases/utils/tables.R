#: head-and-tail
m <- matrix(1:40, 10); head(m, 2); tail(m, 2); tail(m, c(2, 2)); head(m, c(-8, -2)); tail(m, 1, keepnums = FALSE)
head(1:10, -7); tail(c(a = 1, b = 2), 1); tail(list(1, "a"), -1); head(factor(letters), 2); tail(iris, c(1, 2)); head(NULL); head(women, 0)
tail(table(mtcars$carb), 2); head(function(x) x + 1); head(letters, Inf)[26]; dim(head(Titanic, 1)); tail(Nile, 2)
tryCatch(head(1:3, 1:2), error = conditionMessage)
#: column-types
str(read.csv(text = "a,b,c,d,e,f\n1 , 2,T , T,true,1L\n3,4,F,F,False,2L"))
str(read.csv(text = "a,b,c,d,e,f,g\n0x1A,1d2, NA,1i,nan,3000000000,1e\n1,Inf,1,2,-inf,1,2"))
str(type.convert(list(a = c("1", ""), b = c("x", "NA"), c = "1,5"), as.is = FALSE, dec = ",")); type.convert(matrix(c("1", "2")), as.is = TRUE)
type.convert("12345678901234567890", as.is = TRUE, numerals = "no.loss"); type.convert(c("T", "F"), as.is = TRUE, tryLogical = FALSE)
#: column-classes
t <- "a,b,c,d\n01,x,2020-01-02,5\n02,y,2020-03-04,"
str(read.csv(text = t, colClasses = c("character", "factor", "Date", "numeric"))); str(read.csv(text = t, colClasses = c(b = "NULL", c = "POSIXct")))
str(read.csv(text = t, as.is = "b")); str(read.csv(text = t, colClasses = "character", na.strings = c("", "x")))
tryCatch(read.csv(text = t, colClasses = "integer"), error = conditionMessage)
#: quotes-and-blanks
dput(read.table(text = '"a\\"b" "c\\\\d" e"f "g"h \'i # j\' "" # note')); dput(read.csv(text = ' a b ," c "\n1,x"y"z\n"2","l1\nl2 ""q"""'))
dput(read.csv(text = 'a\n""\nx\n \ny')); dput(read.csv(text = "a,b\n1,2\n \n\n3")); dput(read.csv(text = 'a,b\n x ," y " ', strip.white = TRUE))
dput(read.csv(text = "a,b\n1,2\n\n3,4", blank.lines.skip = FALSE)); dput(read.table(text = "# top\n\nit's\t2\n", quote = "")); dput(read.csv(text = "a,b"))
#: headers-and-row-names
dput(read.table(text = "a b\n1 1 2\n2 3 4")); read.table(text = "a b\nx 1 2", row.names = NULL); dput(read.csv(text = "a,b\n1,2\n3,4", row.names = 1))
read.csv(text = ",a,a,1 x\nr,1,2,3"); read.csv(text = ",a,1 x\nr,1,2", check.names = FALSE, row.names = 1); read.csv(text = "k,v\nx,1\ny,2", row.names = "k")
read.csv(text = "1,2\n3,4", header = FALSE, col.names = c("p q", "r")); read.csv(text = "junk\na,b\n1,2\n\n3,4\n5,6", skip = 1, nrows = 2)
read.table(text = "1 2 x\n3 4", col.names = c("a", "b", "c", "d"), fill = TRUE); read.csv2(text = "a;b\n1,5;x"); read.delim(text = "a b\tc\n\t1")
tryCatch(read.csv(text = ""), error = conditionMessage)
tryCatch(read.table(text = "a b\n1 2\n3", header = TRUE), error = conditionMessage)
tryCatch(read.table(text = "1 2\n3 4", col.names = c("a", "b", "c")), error = conditionMessage)
tryCatch(read.csv(text = "a,b\n1,2,3\n1,3,4"), error = conditionMessage)
tryCatch(suppressWarnings(read.csv("absent.csv")), error = conditionMessage)
tryCatch(read.csv("absent.csv"), warning = conditionMessage)
#: reading-in-chunks
write.csv(women, "w.csv", row.names = FALSE); con <- file("w.csv", "r")
read.csv(con, nrows = 2); read.csv(con, nrows = 1, header = FALSE); readLines(con, 1); nrow(read.csv(con, header = FALSE)); close(con)
count.fields("w.csv", sep = ",")[1:2]; writeLines(c("12345", "987"), "f.txt"); read.fwf("f.txt", c(1, -1, 1, 2), col.names = c("a", "b", "c"))
#: large-tables
set.seed(1); n <- 9000
d <- data.frame(i = c(NA, 2:n), x = rnorm(n) * 2^sample(-24:55, n, TRUE), s = sample(c("a,b", 'q"', "l\nm", "é", NA), n, TRUE), late = c(1:(n - 1), 0.5), l = NA, r = round(runif(n), 3) * sample(c(1e-6, 1e-3, 1, 1e3, 1e6), n, TRUE))
write.csv(d, "d.csv"); unname(tools::md5sum("d.csv")); back <- read.csv("d.csv", row.names = 1); str(back); all.equal(back, d)
write.table(d[-3], "d.txt", dec = ",", sep = "\t", quote = FALSE, row.names = FALSE); unname(tools::md5sum("d.txt")); all.equal(read.table("d.txt", TRUE, dec = ","), d[-3])
#: writing
d <- data.frame(a = c(1e-5, 123456.7, 1e15, 1e5, NaN, -Inf), b = "q\"\\", d = as.Date("2020-01-01"), l = c(TRUE, NA))
write.table(d); write.csv2(d[1:2, ], na = ""); write.table(d[1, ], quote = 1, col.names = NA, sep = ";"); write.table(d[1, 1:2], row.names = "r", col.names = c("x", "y"), eol = "|\n")
write.csv(matrix(1:4, 2)); write.csv(table(a = 1:2)); write.csv(table(1:2, 1:2)); write.csv(data.frame()); write.csv(c(a = 1)); write.csv(list(a = 1, b = "x")); write.csv(women[0, ])
write.csv(data.frame(t = as.POSIXct("2020-01-01 10:00", tz = "UTC"), z = 1i, m = I(cbind(1, 2)))); write.csv(matrix(c("a", NA)), quote = FALSE)
tryCatch(write.csv(d, col.names = FALSE), warning = conditionMessage)
#: scanning
scan(text = "1,,3\n\n4,", sep = ","); scan(text = "a,,c\n\nd,", sep = ",", what = ""); scan(text = "a 'b c'\nNA", what = character())
str(scan(text = "1 a 2\nb 3 c", what = list(x = 0L, y = ""))); scan(text = "1 2\n3 4\n5", nlines = 1, skip = 1); scan(text = "1 2\n3 4", n = 3)
str(scan(text = "1 a z\n2", what = list(0, NULL), flush = TRUE, fill = TRUE)); scan(text = "a b\nc", what = "", sep = "\n"); scan(text = "")
tryCatch(scan(text = "1 x"), error = conditionMessage)
#: data-sets
data(Boston, package = "MASS"); dim(Boston); data("state"); ls(); x <- data(list = "iris"); x; levels(ISLR::Default$student)
tryCatch(data(nothing), warning = conditionMessage)
tryCatch(data(Boston, package = "nowhere"), error = conditionMessage)
