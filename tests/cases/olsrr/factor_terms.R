#: sbic-counts-terms
library(olsrr)
cars <- transform(mtcars, cyl = factor(cyl), gear = factor(gear))
full <- lm(mpg ~ wt + cyl + gear + hp, cars)
ols_sbic(lm(mpg ~ wt + cyl, cars), full)
ols_step_forward_sbic(full)$metrics$sbic
ols_step_all_possible(full)$result$sbic
