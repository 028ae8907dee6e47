# How many tosses of a fair coin does it take to see three heads in a row?
set.seed(4)

tosses_until <- function(run) {
  tosses <- 0
  streak <- 0
  while (streak < run) {
    tosses <- tosses + 1
    streak <- if (runif(1) < 0.5) streak + 1 else 0
  }
  tosses
}
waits <- replicate(10000, tosses_until(3))
interval <- t.test(waits)$conf.int
cat("Simulated mean:", round(mean(waits), 2), " 95% interval:", round(interval, 2), "\n")

# From a streak of 0, 1 or 2, one toss leads to the next streak or back to none.
moves <- rbind(c(0.5, 0.5, 0), c(0.5, 0, 0.5), c(0.5, 0, 0))
exact <- solve(diag(3) - moves, rep(1, 3))[1]
cat("Exact mean:", exact, "\n")
