#: parts_of_a_sandwich
library(sandwich)
m <- lm(mpg ~ wt + hp, mtcars)
g <- glm(mpg ~ wt, Gamma, mtcars)
n <- nls(mpg ~ a + b / wt, mtcars, start = list(a = 1, b = 10))
for (fit in list(m, g, update(m, weights = gear), glm(am ~ wt, binomial, mtcars), n)) {
  print(head(estfun(fit), 2), digits = 5)
  print(bread(fit), digits = 5)
  print(sandwich(fit), digits = 5)
}
meat(m, adjust = TRUE)
sandwich(m, adjust = TRUE)
sandwich(m, meat. = diag(3))
vcovOPG(m)
c(bwNeweyWest(m), bwAndrews(m), bwAndrews(m, kernel = "Bartlett", prewhite = 0))
#: methods_of_other_classes
library(sandwich)
estfun.level <- function(x, ...) cbind(mean = x$y - mean(x$y))
bread.level <- function(x, ...) matrix(1, dimnames = list("mean", "mean"))
sandwich(structure(list(y = cars$dist), class = "level"))
#: clusters_with_leverage
library(sandwich)
m <- lm(mpg ~ wt + hp, mtcars)
vcovCL(m, cluster = ~carb, type = "HC2")
vcovCL(m, cluster = ~cyl, type = "HC3")
vcovCL(m, cluster = ~cyl, type = "HC3", cadjust = FALSE)
