# Does a new page sell more than the old one? Fix the sample size first, then test once.
set.seed(5)

rate <- c(old = 0.10, new = 0.12)
visitors <- ceiling(power.prop.test(p1 = rate[1], p2 = rate[2], power = 0.9)$n)
cat("Visitors needed for each page:", visitors, "\n")

sales <- rbinom(2, visitors, rate)
result <- prop.test(rev(sales), c(visitors, visitors))
cat("Gain of the new page, 95% interval:", round(result$conf.int, 4), "\n")
cat("p-value:", signif(result$p.value, 2), "\n")

# Why only once? Compare two identical pages, and stop at the first of ten looks that is significant.
looks <- function() {
  n <- 500 * 1:10
  a <- cumsum(rbinom(10, 500, 0.1)) / n
  b <- cumsum(rbinom(10, 500, 0.1)) / n
  significant <- abs(a - b) > 1.96 * sqrt((a * (1 - a) + b * (1 - b)) / n)
  c(once = significant[10], peeking = any(significant))
}
false_alarms <- rowMeans(replicate(2000, looks()))
cat("Share of false alarms:\n")
print(round(false_alarms, 3))
