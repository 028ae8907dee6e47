#: long_calls_side_by_side
fit <- lm(mpg ~ wt + hp + qsec, data = mtcars, subset = !(rownames(mtcars) %in% c("Valiant", "Fiat 128")))
x <- car::compareCoefs(fit, update(fit, . ~ . - qsec + log(disp) + I(drat^2) + sqrt(carb) + gear))
