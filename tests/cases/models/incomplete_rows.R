#: cross_validation_without_every_response_is_missing
set.seed(1)
boot::cv.glm(cars, lm(dist ~ speed, cars), K = 5)[2:3]
boot::cv.glm(airquality, glm(Ozone ~ Temp, data = airquality), K = 5)$delta
runif(1)
#: a_machine_skips_rows_with_a_gap_in_any_column
machine <- e1071::svm(Ozone ~ Temp, airquality)
rows <- airquality[3:8, ]
predict(machine, rows)
predict(machine, rows["Temp"])
predict(machine, rows, na.action = na.exclude)
predict(machine, rows, na.action = na.pass)
predict(machine, transform(rows, Ozone = NA))
#: diagnostic_plots_are_chosen_by_whole_parts
fit <- lm(mpg ~ wt, mtcars)
plot(fit, mtcars$wt)
tryCatch(plot(fit, 6.5), error = conditionMessage)
