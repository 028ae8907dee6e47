#: influence-three-ways
library(boot)
ratio <- function(d, w) sum(d$x * w) / sum(d$u * w)
empinf(data = city, statistic = ratio)
empinf(data = city, statistic = ratio, type = "jack")
set.seed(1)
b <- boot(city, ratio, R = 199, stype = "w")
empinf(b, type = "reg")
boot.ci(b, conf = 0.8, type = "bca")
#: glm-diagnostics
boot::glm.diag(glm(carb ~ wt, poisson, mtcars[1:4, ]))
boot::glm.diag(glm(mpg ~ wt, data = mtcars[1:4, ]))$sd
#: series-in-blocks
library(boot)
set.seed(1)
tsboot(1:10, identity, R = 3, l = 4, sim = "fixed")$t
tsboot(1:10, identity, R = 3, l = 4, sim = "fixed", endcorr = FALSE)$t
tsboot(1:10, identity, R = 3, l = 4, sim = "geom")$t
tsboot(lh, mean, R = 9, l = 4, sim = "geom")
tsboot(lh, mean, R = 9, ran.gen = function(x, n, sd) rnorm(n, 2.4, sd), ran.args = 0.5)
#: intervals-without-quantiles
library(boot)
round(abc.ci(aircondit$hours, weighted.mean, conf = c(0.9, 0.95)), 2)
round(abc.ci(as.matrix(city), corr), 3)
norm.ci(t0 = 1, var.t0 = 4)
set.seed(1)
b <- boot(precip, function(x, i) mean(x[i]), 99)
norm.ci(b)
jack.after.boot(b)
