#: labels-are-not-counts
suppressMessages(library(janitor))
counts <- tabyl(mtcars, cyl, am)
result <- suppressWarnings(chisq.test(counts))
result; result$expected; result$observed
fisher.test(counts)
suppressWarnings(chisq.test(adorn_totals(counts, c("row", "col")))$p.value)
chisq.test(mtcars$vs, mtcars$am, correct = FALSE)
fisher.test(table(mtcars$vs, mtcars$am))
chisq.test(c(10, 20), p = c(0.4, 0.6))
