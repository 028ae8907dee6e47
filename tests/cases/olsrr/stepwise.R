#: by-p-value
suppressMessages(library(olsrr)); m <- lm(mpg ~ disp + hp + wt + qsec + drat, mtcars)
ols_step_forward_p(m, p_val = 0.15); ols_step_backward_p(m, p_val = 0.05)$metrics
x <- ols_step_both_p(lm(y ~ ., MASS::cement), p_enter = 0.15, p_remove = 0.15); x; x$metrics; coef(x$model)
ols_step_backward_p(lm(mpg ~ wt + hp, mtcars))
ols_step_forward_p(lm(Sepal.Length ~ ., iris), p_val = 0.05)$metrics[1:6]
ols_step_both_p(lm(mpg ~ ., mtcars), p_enter = 0.3, p_remove = 0.1)$metrics$variable
#: by-criterion
suppressMessages(library(olsrr)); m <- lm(mpg ~ disp + hp + wt + qsec + drat, mtcars)
ols_step_backward_adj_r2(m); ols_step_forward_adj_r2(m)$metrics; ols_step_both_adj_r2(m)$metrics
ols_step_forward_aic(m, include = "qsec")$metrics; ols_step_backward_sbc(m)$metrics
ols_step_both_aic(lm(y ~ ., MASS::cement))$metrics; ols_step_forward_sbic(m, exclude = "wt")$metrics
#: all-subsets
suppressMessages(library(olsrr)); m <- lm(mpg ~ hp + wt + qsec, mtcars)
x <- ols_step_all_possible(m); x; x$result; ols_step_best_subset(m)
ols_regress(lm(Sepal.Length ~ Species + Petal.Width, iris))
