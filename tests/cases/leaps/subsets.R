#: several-of-each-size
library(leaps); r <- regsubsets(mpg ~ cyl + disp + hp + wt, mtcars, nbest = 2); r
s <- summary(r); s$outmat; s$which; s$cp; s$bic; coef(r, 1:2); vcov(r, 3)
for (m in c("forward", "backward"))
  print(summary(regsubsets(mpg ~ cyl + disp + hp + wt, mtcars, nbest = 2, method = m))$which)
#: exhaustive-search-of-many-columns
library(leaps); set.seed(1); x <- matrix(rnorm(100 * 22), 100) + rnorm(100); y <- x[, 1] - x[, 9] + rnorm(100) * 3
s <- summary(regsubsets(x, y, nvmax = 22, nbest = 3)); s$rss; colSums(s$which)
summary(regsubsets(x, y, nvmax = 3, weights = 1:100))$adjr2
#: forced-variables
library(leaps); r <- regsubsets(mpg ~ cyl + disp + hp + wt, mtcars, force.in = 3, force.out = 1)
summary(r); summary(r)$cp; coef(r, 1)
summary(regsubsets(as.matrix(mtcars[2:4]), mtcars$mpg, intercept = FALSE))[1:6]
#: factors-and-redundant-columns
library(leaps); coef(regsubsets(Sepal.Length ~ ., iris), 4)
s <- summary(suppressWarnings(regsubsets(mpg ~ cyl + disp + I(cyl + disp) + wt, mtcars))); s$rss
#: older-interface
leaps::leaps(as.matrix(mtcars[2:4]), mtcars$mpg, nbest = 2)
leaps::leaps(as.matrix(mtcars[2:4]), mtcars$mpg, method = "adjr2", nbest = 1, names = c("a", "b", "c"))
