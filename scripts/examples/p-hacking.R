# Test enough fair coins and some will look biased. Report only those, and you have a "discovery".
set.seed(3)

coins <- 250
tosses <- 100
p_value <- function(heads) binom.test(heads, tosses, p = 0.5)$p.value

p <- sapply(rbinom(coins, tosses, 0.5), p_value)
suspects <- which(p < 0.05)
cat(length(suspects), "of", coins, "fair coins are significant at 5%; the least p-value is",
    signif(min(p), 2), "\n")

# Two cures: allow for the number of tests, or test the suspects again on fresh tosses.
after_correction <- sum(p.adjust(p, "bonferroni") < 0.05)
replicated <- sum(sapply(rbinom(length(suspects), tosses, 0.5), p_value) < 0.05)
cat("After Bonferroni's correction:", after_correction, "\n")
cat("Significant again on fresh tosses:", replicated, "\n")
