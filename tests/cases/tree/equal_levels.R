#: levels_with_equal_shares_stay_together
library(tree)
set.seed(9)
d <- data.frame(y = factor(rbinom(150, 1, .4)), a = factor(sample(letters[1:7], 150, TRUE)),
                b = factor(sample(LETTERS[1:5], 150, TRUE)), x = sample(20, 150, TRUE))
tree(y ~ ., d)
#: levels_with_equal_means_stay_together
library(tree)
set.seed(69)
d <- data.frame(y = 1 + rbinom(150, 1, .4), a = factor(sample(letters[1:7], 150, TRUE)),
                b = factor(sample(LETTERS[1:5], 150, TRUE)), x = sample(20, 150, TRUE))
tree(y ~ ., d)
