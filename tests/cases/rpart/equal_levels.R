#: levels_with_equal_shares
library(rpart)
for (seed in c(17, 36)) {
  set.seed(seed)
  d <- data.frame(y = factor(rbinom(150, 1, .4)), a = factor(sample(letters[1:7], 150, TRUE)),
                  b = factor(sample(LETTERS[1:5], 150, TRUE)), x = sample(20, 150, TRUE))
  for (split in c("gini", "information"))
    print(labels(rpart(y ~ ., d, cp = .001, minsplit = 12, xval = 0, parms = list(split = split))))
}
