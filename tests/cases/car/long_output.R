#: long-calls-are-wrapped
suppressMessages(library(car))
fit <- lm(log(mpg) ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear + carb, mtcars)
for (width in 58:62) {
  options(width = width)
  writeLines(trimws(capture.output(compareCoefs(fit, fit))[2]))
}
#: tiny-p-value-of-a-power
suppressMessages(library(car))
testTransform(powerTransform(lm(medv ~ ., MASS::Boston)), 0.62)
