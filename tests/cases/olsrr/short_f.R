#: f_without_trailing_zero
olsrr::ols_regress(mpg ~ wt * hp, mtcars)
