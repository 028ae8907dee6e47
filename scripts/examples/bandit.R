# Three adverts have unknown click rates. A fixed split shows each equally often to the end.
# Thompson sampling shows each as often as it is likely to be the best, and so earns while it learns.
set.seed(7)

rate <- c(0.04, 0.05, 0.08)
days <- 50
per_day <- 120

fixed_split <- function(clicks, shown) rep(per_day / 3, 3)
thompson <- function(clicks, shown) {
  guesses <- matrix(rbeta(3 * per_day, 1 + clicks, 1 + shown - clicks), ncol = 3, byrow = TRUE)
  tabulate(max.col(guesses, ties.method = "first"), 3)
}

campaign <- function(allocate) {
  clicks <- shown <- numeric(3)
  for (day in 1:days) {
    today <- allocate(clicks, shown)
    clicks <- clicks + rbinom(3, today, rate)
    shown <- shown + today
  }
  c(clicks = sum(clicks), share_of_best = shown[3] / sum(shown))
}

results <- rbind(
  fixed = rowMeans(replicate(30, campaign(fixed_split))),
  bandit = rowMeans(replicate(30, campaign(thompson)))
)
print(round(results, 2))
cat("Always showing the best would earn", max(rate) * days * per_day, "clicks\n")
