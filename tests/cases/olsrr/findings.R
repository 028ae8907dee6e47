#: outliers_without_drawing
library(olsrr)
m <- lm(mpg ~ disp + hp + wt + qsec, mtcars)
for (plot in list(ols_plot_cooksd_bar, ols_plot_dffits, ols_plot_resid_stud, ols_plot_resid_stand,
                  ols_plot_resid_stud_fit, ols_plot_resid_lev)) print(plot(m, print_plot = FALSE)[-1])
ols_plot_resid_lev(lm(y ~ ., surgical), print_plot = FALSE)$leverage
ols_plot_dfbetas(m, print_plot = FALSE)$outliers[1:2]
sapply(1:5, function(type) ols_plot_cooksd_chart(m, type, print_plot = FALSE)$threshold)
ols_plot_dffits(m, size_adj_threshold = FALSE, print_plot = FALSE)$threshold
#: plots_as_objects
library(olsrr)
m <- lm(mpg ~ wt, mtcars)
plots <- lapply(list(ols_plot_resid_qq, ols_plot_resid_hist, ols_plot_resid_box, ols_plot_hadi), \(f) f(m, print_plot = FALSE))
sapply(plots, function(each) nrow(ggplot2::layer_data(each)) > 0)
#: criteria_of_other_programs
library(olsrr)
m <- lm(mpg ~ disp + hp + wt + qsec, mtcars)
c(ols_aic(m, "STATA"), ols_aic(m, "SAS"), ols_aic(m, "SAS", TRUE), ols_sbc(m, "STATA"), ols_sbc(m, "SAS"))
ols_step_all_possible_betas(lm(mpg ~ wt + hp, mtcars))
#: chosen_models
library(olsrr)
m <- lm(mpg ~ disp + hp + wt + qsec + drat + am, mtcars)
ols_step_backward_p(m)$model
ols_step_forward_p(m, 0.05, include = c("drat", "disp"))$metrics
head(capture.output(ols_step_backward_p(m, exclude = "wt")), 9)
chosen <- ols_step_both_aic(m)$model
summary(chosen)$call
car::vif(chosen)
#: equal_variances_and_fields
library(olsrr)
ols_test_bartlett(hsb, "read", "write")
ols_test_bartlett(mtcars, "mpg", "hp", "wt")
unlist(ols_regress(mpg ~ wt + hp, data = mtcars)[c("rsq", "mse", "prsq", "ess", "rss", "f", "p", "tvalues")])
ols_test_normality(resid(lm(y ~ ., surgical)))
