#: kinds-of-resample
library(boot); shown <- function(d, i) { cat(i, "\n"); c(mean(d[i]), sd(i)) }
set.seed(1); b <- boot(1:6, shown, R = 3); b; boot.array(b); boot.array(b, TRUE); runif(1)
boot(1:6, shown, R = 2, strata = c(2, 2, 1, 1, 1, 2)); boot(1:6, shown, R = 2, sim = "permutation")
boot(1:6, shown, R = 2, sim = "balanced"); boot(1:6, shown, R = 2, simple = TRUE)$t
boot(1:6, mean, R = 4, sim = "parametric", ran.gen = function(d, p) rnorm(6, p), mle = 3)
boot(city, function(d, w) sum(d$x * w) / sum(d$u * w), R = 20, stype = "w")
boot(rivers, function(x, i, p) quantile(x[i], p), R = 20, p = c(0.1, 0.9))$t0
#: all-intervals
library(boot); set.seed(1); b <- boot(rivers, function(d, i) c(mean(d[i]), var(d[i]) / 141), R = 500)
ci <- boot.ci(b); ci; ci$bca; ci$normal; ci$student
suppressWarnings(boot.ci(b, conf = c(0.9, 0.99))); boot.ci(b, type = "perc", index = 2)
boot.ci(b, h = log, hdot = function(x) 1 / x, type = c("norm", "stud"))
boot.ci(b, h = log, hinv = exp, type = "basic")
#: intervals-from-few-resamples
library(boot); set.seed(1); b <- boot(cars, function(d, i) cor(d[i, 1], d[i, 2]), R = 60)
suppressWarnings(boot.ci(b)); boot.ci(boot(1:3, function(d, i) 1, R = 4))
b <- boot(sleep$extra, function(x, i) diff(tapply(x[i], sleep$group, mean)), R = 400, strata = sleep$group)
boot.ci(b, type = "bca")$bca
