#: three-classes
library(tree); t <- tree(Species ~ ., iris); t; summary(t); t$frame[1:3, ]; prune.misclass(t)
predict(t, iris[c(1, 71), ]); misclass.tree(t); deviance(t); pdf(NULL); plot(t); text(t)
#: regression-with-missing-rows
library(tree); t <- tree(Ozone ~ ., airquality); summary(t); prune.tree(t)
small <- prune.tree(t, best = 3); small; summary(small); predict(t, airquality[4:7, ])
set.seed(1); cv <- cv.tree(t); cv$dev; pdf(NULL); plot(cv)
#: factors-and-cross-validation
library(tree); d <- ISLR::Carseats; d$High <- factor(ifelse(d$Sales <= 8, "No", "Yes"))
set.seed(2); train <- sample(400, 200)
t <- tree(High ~ . - Sales, d, subset = train); t; summary(t)
table(predict(t, d[-train, ], type = "class"), d$High[-train])
set.seed(7); cv.tree(t, FUN = prune.misclass)
summary(prune.misclass(t, best = 9)); head(predict(prune.tree(t, k = 20), d, type = "where"))
#: levels-of-factors
library(tree); tree(breaks ~ ., warpbreaks); tree(factor(gear) ~ factor(carb) + factor(cyl), mtcars)
tree(ncases ~ agegp, esoph); tree(weight ~ feed, chickwts)$frame
#: limits
library(tree); unlist(tree.control(100, minsize = 4)); unlist(tree.control(100, mincut = 8)); unlist(tree.control(100, minsize = 30))
summary(tree(medv ~ ., MASS::Boston, control = tree.control(506, mindev = 0.002)))

#: ties-are-drawn-by-lot
library(tree); t <- prune.tree(tree(Species ~ ., iris), best = 2)
set.seed(1); predict(t, iris[48:60, ], type = "class"); runif(1)
