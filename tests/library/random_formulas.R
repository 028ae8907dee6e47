# Mixed data with missing values and empty cells, and a report on one formula fitted to them.
set.seed(2024)
n <- 90
pick <- function(levels) sample(levels, n, replace = TRUE)
d <- data.frame(
  x = rnorm(n), z = round(runif(n, 1, 9), 1), k = pick(0:4), w = runif(n, 0.5, 2),
  a = factor(pick(c("low", "Mid", "high"))), b = factor(pick(c("u", "v")), c("u", "unused", "v")),
  o = ordered(pick(1:3)), s = pick(c("p", "q", "R")), l = pick(c(TRUE, FALSE))
)
d$b[d$a == "high"] <- "u"
d$s[d$o == 3 & d$s == "q"] <- "p"
d$twice <- 2 * d$x - d$k
d$y <- 5 + d$x + as.integer(d$a) + rnorm(n)
for (name in c("y", "x", "a", "s", "l")) d[[name]][sample(n, 2)] <- NA

report <- function(text) {
  fit <- lm(as.formula(text), d)
  errors <- sqrt(diag(vcov(fit)))
  fields <- list(names(coef(fit)), sprintf("%.10g", coef(fit)), sprintf("%.10g", errors))
  cat(text, vapply(fields, paste, "", collapse = ";"), sep = "\t")
  cat("\n")
}
