#: sums-of-squares-follow-the-path
for (method in c("forward", "backward"))
  print(leaps::regsubsets(mpg ~ drat + qsec + wt + hp, mtcars, method = method)$rss)
#: sequential_replacement
library(leaps)
set.seed(2)
for (size in c(4, 6, 9, 12)) for (keep in 1:2) {
  x <- matrix(rnorm(30 * size), 30) + rnorm(30)
  found <- summary(regsubsets(x, x %*% rnorm(size) + rnorm(30, sd = 3), method = "seqrep", nbest = keep))
  cat(apply(found$which[, -1], 1, function(used) paste(letters[which(used)], collapse = "")), "\n")
}
