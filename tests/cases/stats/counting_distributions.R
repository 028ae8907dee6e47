#: rank-statistics
dsignrank(-1:7, 3); psignrank(c(-1, 5, 5.6, 27, 50, 60), 10); psignrank(5, 40, FALSE, TRUE); qsignrank(0:8 / 8, 10)
dwilcox(-1:7, 2, 3); pwilcox(c(-1, 3, 3.6, 20, 24), 4, 6); pwilcox(2000, 49, 45, FALSE); qwilcox(0:8 / 8, 4, 6)
set.seed(1); rsignrank(5, 10); rwilcox(5, 4, 6); runif(1)
#: multinomials-and-tables
set.seed(2); rmultinom(2, 500, c(3, 0, 1, 6, 0)); rmultinom(1, 1, c(1, 1)); r2dtable(2, c(30, 0, 22), c(10, 17, 25)); runif(1)
dmultinom(c(1, 2, 1), prob = c(1, 3, 1)); dmultinom(c(1, 0), prob = 1:0, log = TRUE)
rWishart(2, 4, matrix(c(2, 1, 0, 1, 3, 1, 0, 1, 1), 3)); runif(1)
#: birthdays
pbirthday(23); pbirthday(100, coincident = 3); qbirthday(); qbirthday(0.99, 100, 4)
#: smirnov
psmirnov(c(0, 0.3, 0.6, 2), c(7, 9)); psmirnov(0.5, c(3, 4), c(1, 1, 2, 3, 3, 4, 5), "g", lower.tail = FALSE); psmirnov(0.3, c(70, 90), exact = FALSE)
set.seed(1); rsmirnov(4, c(5, 8)); runif(1)
