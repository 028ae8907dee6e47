#: predictions_and_approximations
library(boot)
set.seed(1)
boot(precip, function(d, i, j) mean(d[i]) + d[j], 20, m = 2)[c("t0", "t")]$t[1:2, ]
b <- boot(precip, function(d, i) mean(d[i]), 200)
linear.approx(b)[1:2]
print(boot.ci(b, type = "perc"), hinv = sqrt)
boot.ci(b, type = "norm", var.t0 = 4)$normal
plot(b, jack = TRUE)
plot(b, qdist = "chisq", df = 3)
glm.diag.plots(glm(am ~ wt, binomial, mtcars), ret = TRUE)$sd
