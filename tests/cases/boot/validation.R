#: linear-models
library(boot); set.seed(1)
cv.glm(mtcars, glm(mpg ~ wt * factor(am) + log(hp), data = mtcars))$delta
cv.glm(mtcars, glm(mpg ~ I(wt - mean(wt)) - 1, data = mtcars), K = 4)$delta
suppressWarnings(cv.glm(mtcars, glm(mpg ~ wt, data = mtcars), K = 20))[c("K", "delta")]
cv.glm(mtcars, glm(mpg ~ wt, data = mtcars, weights = hp), function(y, p) max(abs(y - p)), 8)$delta
#: logistic-models
library(boot); set.seed(2); d <- MASS::Pima.tr; fit <- glm(type ~ glu + poly(age, 2), binomial, d)
cv.glm(d, fit, function(y, p) mean(abs(y - p) > 0.5), K = 10)$delta; cv.glm(d, fit, K = 5)$delta
#: level-seen-only-once
tryCatch(boot::cv.glm(mtcars, glm(mpg ~ factor(carb), data = mtcars)), error = function(e) "new level")
