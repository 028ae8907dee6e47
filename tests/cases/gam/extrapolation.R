#: local_fits_go_on_beyond_the_data
library(gam)
fit <- gam(bmi ~ lo(age, span = 0.6), data = MASS::Pima.tr)
round(suppressWarnings(predict(fit, data.frame(age = c(10, 18, 40, 70, 81)))), 4)
fit <- gam(mpg ~ lo(wt, hp, span = 0.7), data = mtcars)
round(suppressWarnings(predict(fit, data.frame(wt = c(1, 3, 6, 3, 7), hp = c(100, 400, 200, 40, 500)))), 4)
#: the_start_counts_as_a_step
library(gam)
scope <- list(~ 1 + lstat + s(lstat, 4), ~ 1 + rm + s(rm, 4))
first <- gam(medv ~ lstat + rm, data = MASS::Boston)
for (steps in 1:2) print(formula(step.Gam(first, scope, steps = steps, trace = FALSE)))
