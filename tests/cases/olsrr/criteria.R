#: single-measures
library(olsrr)
fit <- lm(mpg ~ wt + hp, mtcars)
full <- lm(mpg ~ wt + hp + disp + qsec, mtcars)
c(ols_aic(fit), ols_sbc(fit), ols_sbic(fit, full), ols_mallows_cp(fit, full))
c(ols_msep(fit), ols_fpe(fit), ols_apc(fit), ols_hsp(fit), ols_press(fit), ols_pred_rsq(fit))
