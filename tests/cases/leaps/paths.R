#: sums-of-squares-follow-the-path
for (method in c("forward", "backward"))
  print(leaps::regsubsets(mpg ~ drat + qsec + wt + hp, mtcars, method = method)$rss)
