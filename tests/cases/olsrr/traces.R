#: progress_and_details
library(olsrr)
fits <- list(lm(mpg ~ wt + hp + qsec + drat + disp, mtcars), lm(y ~ ., MASS::cement))
for (fit in fits) for (kind in c("forward_p", "backward_p", "both_p", "forward_aic", "backward_aic", "both_aic")) {
  select <- get(paste0("ols_step_", kind))
  chosen <- select(fit, progress = TRUE)
  chosen <- select(fit, details = TRUE)
}
#: a_variable_leaves_again
library(olsrr)
chosen <- ols_step_both_p(lm(y ~ ., MASS::cement), p_remove = 0.1, details = TRUE)
chosen <- ols_step_backward_adj_r2(lm(y ~ ., MASS::cement), details = TRUE)
chosen <- ols_step_backward_p(lm(mpg ~ wt + hp, mtcars), details = TRUE)
