#: linear
library(MASS); fit <- lda(type ~ glu + bmi, Pima.tr, prior = c(0.5, 0.5)); fit
p <- predict(fit, Pima.te[1:3, ]); p; names(fit)
lda(iris[1:2], iris$Species); fit <- lda(as.matrix(iris[1:4]), iris$Species, method = "mle"); fit
predict(fit, c(6, 3, 5, 1.7), dimen = 1); head(predict(fit)$x, 2)
lda(factor(gear) ~ mpg + factor(am), mtcars, subset = hp < 250)
#: quadratic
library(MASS); fit <- qda(Species ~ ., iris, subset = seq(1, 150, 2)); fit; fit$ldet; fit$scaling[, , 2]
p <- predict(fit, iris[seq(2, 150, 2), ]); table(p$class); p$posterior[35:37, ]
#: leaving-one-out
library(MASS)
lda(Species ~ ., iris, CV = TRUE)$posterior[c(71, 84, 134), ]; qda(Species ~ ., iris, CV = TRUE)$posterior[c(71, 84, 134), ]
#: refusals
library(MASS); why <- function(call) tryCatch(call, condition = conditionMessage)
why(lda(Species ~ ., cbind(iris, one = 1))); why(qda(Species ~ ., iris[c(1:3, 51:150), ]))
why(lda(Species ~ ., iris[1:100, ])); why(lda(Species ~ ., iris, prior = c(0.5, 0.6, 0.1)))
