#: factor-response
d <- data.frame(won = factor(c("no", "yes", "no", "yes", "yes", "no")), age = c(21, 34, 25, 41, 29, 31))
fit <- suppressWarnings(lm(won ~ age, d))
tryCatch(summary(fit), warning = conditionMessage)
suppressWarnings(summary(fit))[c("r.squared", "sigma", "coefficients")]
class(try(suppressWarnings(anova(fit)), silent = TRUE))
#: offset-of-another-length
fit <- lm(dist ~ speed, cars, offset = log(cars$speed))
tryCatch(predict(fit, data.frame(speed = 1:3)), warning = conditionMessage)
tail(predict(fit, data.frame(speed = 1:2)))
counts <- glm(dist ~ speed, poisson, cars, offset = log(cars$speed))
tail(predict(counts, data.frame(speed = 1:2), type = "response"))
predict(update(fit, offset = log(speed)), data.frame(speed = 1:2), se.fit = TRUE)$fit
#: new-levels
fit <- lm(weight ~ group, PlantGrowth)
for (g in list("trt9", c("ctrl", "trt9"), c("trt9", "trt9")))
  print(tryCatch(predict(fit, data.frame(group = g)), error = conditionMessage))
#: slimmed-glm
fit <- glm(am ~ wt, binomial, mtcars)
fit$family$variance <- NULL
predict(fit, data.frame(wt = 3), type = "response")
#: wrong-names
tryCatch(glm(vs ~ mpg, family = "logistic", data = mtcars), error = conditionMessage)
tryCatch(lm("dist" ~ speed, cars), error = conditionMessage)
