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
tree(ncases ~ agegp + alcgp, esoph); tree(ncases ~ alcgp + tobgp + agegp, esoph); tree(ncases ~ agegp, esoph); tree(weight ~ feed, chickwts)$frame
#: limits
library(tree); unlist(tree.control(100, minsize = 4)); unlist(tree.control(100, mincut = 8)); unlist(tree.control(100, minsize = 30))
summary(tree(medv ~ ., MASS::Boston, control = tree.control(506, mindev = 0.002)))

#: ties-are-drawn-by-lot
library(tree); t <- prune.tree(tree(Species ~ ., iris), best = 2)
set.seed(1); predict(t, iris[48:60, ], type = "class"); runif(1)
#: cross-validation-with-tied-classes
library(tree); d <- ISLR::Carseats; d$High <- factor(ifelse(d$Sales <= 8, "No", "Yes"))
for (seed in 1:8) { set.seed(seed); cv <- cv.tree(tree(High ~ . - Sales, d, subset = sample(400, 200)), FUN = prune.misclass); cat(cv$size, "|", cv$dev, "\n") }
for (seed in 1:3) { set.seed(seed); cat(cv.tree(tree(Purchase ~ ., ISLR::OJ, subset = sample(1070, 800)), FUN = prune.misclass)$dev, "\n") }
#: cross-validation-by-deviance
library(tree); d <- ISLR::Carseats; d$High <- factor(ifelse(d$Sales <= 8, "No", "Yes"))
for (seed in 1:3) { set.seed(seed); cat(cv.tree(tree(High ~ . - Sales, d))$dev, "\n", cv.tree(tree(Sales ~ . - High, d), K = 5)$dev, "\n", cv.tree(tree(Species ~ ., iris))$dev, "\n") }
#: gini
library(tree); summary(tree(Species ~ ., iris, split = "gini")); tree(type ~ glu + age, MASS::Pima.tr[1:60, ], split = "gini")
summary(tree(ShelveLoc ~ ., ISLR::Carseats[1:120, ], split = "gini")); summary(tree(type ~ ., MASS::Pima.tr, split = "gini"))
#: weights
library(tree); tree(mpg ~ wt + hp, mtcars, weights = gear / 3.5); set.seed(1); w <- runif(506, 0.5, 3)
summary(t <- tree(medv ~ ., MASS::Boston, weights = w)); prune.tree(t)$dev; tree(type ~ glu + bmi, MASS::Pima.tr, weights = w[1:200], mindev = 0.03)
tree(breaks ~ ., warpbreaks, weights = w[1:54])
#: missing-values-stay-behind
library(tree); t <- tree(Ozone ~ Wind + Solar.R, airquality, na.action = na.pass, subset = !is.na(Ozone), mindev = 0.03); t; table(t$where)
tree(factor(Temp > 80) ~ Ozone + Solar.R + Wind, airquality, na.action = na.pass, mindev = 0.03)
na.tree.replace(data.frame(y = 1:3, f = factor(c("a", NA, "b"))))
#: new-data
library(tree); t <- tree(Species ~ ., iris); new <- iris[c(1:3, 51:54, 107, 134), ]; predict(t, new, type = "tree")
predict(t, new, type = "tree", nwts = 1:9, eps = 0.1)$frame[1:3]; new$Petal.Length <- NA_real_; predict(t, new[c(1, 4, 8), ], split = TRUE)
t <- tree(mpg ~ wt + hp, mtcars); predict(t, mtcars[1:5, ], type = "tree")
#: parts-kept
library(tree); t <- tree(Species ~ ., iris, y = FALSE, wts = FALSE, x = TRUE); names(t); head(t$x, 2); misclass.tree(tree(Species ~ ., iris), detail = TRUE)
s <- snip.tree(tree(Species ~ ., iris), c(12, 7)); summary(s); labels(s, collapse = FALSE); tryCatch(snip.tree(s, 99), warning = conditionMessage)
#: regions
library(tree); pdf(NULL); print(partition.tree(tree(mpg ~ wt, mtcars))); t <- tree(Species ~ Petal.Length + Petal.Width, iris); print(partition.tree(t))
tree.screens(); plot(t); print(suppressWarnings(tile.tree(t, iris$Species))); close.screen(all = TRUE)
#: equally-good-splits
library(tree); d <- ISLR::Carseats; d$High <- factor(ifelse(d$Sales <= 8, "No", "Yes"))
for (seed in 1:20) { set.seed(seed); f <- tree(High ~ . - Sales, d, subset = sample(400, 180))$frame; cat(f$var, "|", f$yval, "\n") }
#: saved-and-updated
library(tree); library(rpart); library(randomForest); library(gbm); set.seed(1); d <- ISLR::Carseats
fits <- list(tree(Sales ~ ., d), rpart(Sales ~ ., d), randomForest(Sales ~ ., d, ntree = 10), gbm(Sales ~ ., "gaussian", d, n.trees = 10))
for (f in fits) { saveRDS(f, p <- tempfile()); g <- readRDS(p); print(predict(g, d[1:2, ])); print(predict(update(g, . ~ Price + Age), d[1:2, ])) }
#: regions_with_a_label_that_names_nothing
library(tree)
print(partition.tree(tree(Species ~ Petal.Width + Sepal.Width, iris), label = "Species"))
#: rounding_decides_between_predictors_of_a_regression
library(tree)
set.seed(1)
cars <- transform(mtcars, cyl = factor(cyl), am = factor(am))
for (i in 1:12) cat(as.integer(tree(mpg ~ ., cars[sample(32, 28), ], minsize = 2, mindev = 0.001)$frame$var), "\n")
#: data_that_are_drawn_again_keep_the_rows_of_the_fit
library(tree)
set.seed(1)
dim(model.frame(tree(mpg ~ wt, mtcars[sample(32, 25), ])))
cv.tree(tree(Sepal.Width ~ ., iris[sample(150, 100), ]))$dev
cv.tree(tree(Sepal.Width ~ ., iris, subset = sample(150, replace = TRUE)))$dev
#: held_out_rows_are_not_weighted
library(tree)
set.seed(1)
cv.tree(tree(Sepal.Width ~ ., iris, weights = rep(1:2, 75)))$dev
fit <- tree(mpg ~ wt + hp, mtcars, weights = gear)
prune.tree(fit, newdata = model.frame(fit))$dev
prune.tree(fit, newdata = mtcars, nwts = mtcars$gear)$dev
