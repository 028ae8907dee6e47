#: collinearity-and-fit
suppressMessages(library(olsrr))
m <- lm(mpg ~ disp + hp + wt, mtcars)
ols_coll_diag(m)
ols_correlations(m)
c(ols_press(m), ols_pred_rsq(m), ols_mallows_cp(lm(mpg ~ wt, mtcars), m), ols_aic(m), ols_sbc(m))
ols_test_correlation(m)
head(ols_leverage(m))
#: equal-variances
suppressMessages(library(olsrr))
for (m in list(lm(dist ~ speed, cars), lm(mpg ~ disp + hp + wt + qsec, mtcars))) {
  print(ols_test_breusch_pagan(m))
  print(ols_test_score(m))
  print(ols_test_f(m))
}
ols_test_breusch_pagan(m, rhs = TRUE)
#: plots-print-nothing
suppressMessages(library(olsrr))
m <- lm(dist ~ speed, cars)
ols_plot_resid_fit(m); ols_plot_resid_qq(m); ols_plot_resid_hist(m); ols_plot_resid_box(m)
ols_plot_cooksd_bar(m); ols_plot_dffits(m); ols_plot_resid_stud(m); ols_plot_resid_stand(m)
ols_plot_resid_stud_fit(m); ols_plot_resid_lev(m)
cat("drawn\n")
#: normality
olsrr::ols_test_normality(lm(dist ~ speed, cars))
olsrr::ols_test_normality(lm(y ~ ., MASS::cement))
