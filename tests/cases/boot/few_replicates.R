#: the_jackknife_serves_when_rows_outnumber_replicates
library(boot)
set.seed(1)
y <- rnorm(12)
for (R in c(10, 11, 12)) for (strata in list(rep(1, 12), rep(1:2, c(5, 7)))) {
  b <- boot(y, function(d, i) sd(d[i]), R, strata = strata)
  print(head(empinf(b), 3))
}
b <- boot(faithful$waiting, function(d, i) mean(d[i]), 199)
boot.ci(b)
#: regression_on_too_few_replicates_is_missing
library(boot)
set.seed(1)
b <- boot(rnorm(12), function(d, i) sd(d[i]), 10)
empinf(b, type = "reg")
tryCatch(boot.ci(b, t0 = b$t0, t = b$t[, 1], type = "bca"), error = conditionMessage)
