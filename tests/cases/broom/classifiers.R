#: medoids
library(broom)
fit <- cluster::pam(iris[1:4], 3)
tidy(fit)
glance(fit)
augment(fit, iris)
#: confusion
library(broom)
tidy(caret::confusionMatrix(factor(mtcars$am), factor(mtcars$vs)))
table <- caret::confusionMatrix(iris$Species[c(5:150, 1:4)], iris$Species)
tidy(table)
tidy(table, by_class = FALSE)
