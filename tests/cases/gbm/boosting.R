#: gaussian
suppressMessages(library(gbm)); set.seed(1); g <- gbm(Sales ~ ., "gaussian", ISLR::Carseats, interaction.depth = 3); g
pdf(NULL); summary(g); predict(g, ISLR::Carseats[1:3, ], 50); head(plot(g, "Price", return.grid = TRUE), 2)
#: bernoulli
suppressMessages(library(gbm)); set.seed(1); g <- gbm(as.numeric(type == "Yes") ~ ., "bernoulli", MASS::Pima.tr, n.trees = 30)
g$train.error[30]; predict(g, MASS::Pima.te[1:3, ], 30, type = "response")
#: cross-validation
suppressMessages(library(gbm)); pdf(NULL); set.seed(1); d <- ISLR::Carseats; g <- gbm(Sales ~ ., "gaussian", d, n.trees = 60, shrinkage = 0.4, interaction.depth = 2, cv.folds = 3, n.cores = 2)
g; tail(g$cv.error, 2); head(g$cv.fitted, 3); gbm.perf(g); runif(1); relative.influence(g, sort. = TRUE, scale. = TRUE)
d$High <- as.numeric(d$Sales > 8); g <- gbm(High ~ Price + Age, data = d, n.trees = 5, cv.folds = 2, n.cores = 1, class.stratify.cv = TRUE); g$cv.error; g$train.error; head(g$cv.fitted, 3)
#: test-rows-and-out-of-bag
suppressMessages(library(gbm)); pdf(NULL); set.seed(2); g <- gbm(medv ~ ., "gaussian", MASS::Boston, train.fraction = 0.7, verbose = TRUE); gbm.perf(g)
suppressMessages(gbm.perf(g, method = "OOB", oobag.curve = TRUE, overlay = FALSE)); summary(g, method = permutation.test.gbm); summary(g, order = FALSE, normalize = FALSE, n.trees = 5)
#: trees-one-by-one
suppressMessages(library(gbm)); set.seed(3); d <- ISLR::Carseats; d$Price[1:60] <- NA; g <- gbm(Sales ~ Price + ShelveLoc + US, "gaussian", d, n.trees = 8, interaction.depth = 3)
pretty.gbm.tree(g, 1); pretty.gbm.tree(g, 8); length(g$trees); g$c.splits[1:2]; predict(g, d[59:62, ], 1:2, single.tree = TRUE); head(predict(g, n.trees = 8)); g$var.levels[[1]]
#: more-trees
suppressMessages(library(gbm)); set.seed(4); d <- ISLR::Carseats; g <- gbm(Sales ~ ., "gaussian", d, n.trees = 15, interaction.depth = 2); m <- gbm.more(g, 12, verbose = TRUE); m
predict(m, d[1:3, ], 27); g <- update(g, keep.data = FALSE); is.null(g$data); tail(gbm.more(g, 3, data = d)$train.error)
#: medians-and-quantiles
suppressMessages(library(gbm)); set.seed(5); d <- MASS::Boston; g <- gbm(medv ~ ., "laplace", d, n.trees = 12, interaction.depth = 2, verbose = TRUE); g$initF; predict(g, d[1:3, ], 12)
g <- gbm(medv ~ rm + lstat, list(name = "quantile", alpha = 0.8), d, n.trees = 12, verbose = TRUE); g$initF; predict(g, d[1:3, ], 12)
gbm(medv ~ rm + lstat, "laplace", d, weights = rad, n.trees = 3)$train.error
#: adaboost-and-counts
suppressMessages(library(gbm)); set.seed(6); g <- gbm(as.numeric(type == "Yes") ~ ., "adaboost", MASS::Pima.tr, n.trees = 12, verbose = TRUE); predict(g, MASS::Pima.te[1:3, ], 12, "response")
g <- gbm(Claims ~ District + Group + Age + offset(log(Holders)), "poisson", MASS::Insurance, n.trees = 4, n.minobsinnode = 5, verbose = TRUE); head(g$fit, 3)
#: several-classes
suppressMessages(library(gbm)); set.seed(7); g <- suppressWarnings(gbm(Species ~ ., data = iris, n.trees = 12, interaction.depth = 2, verbose = TRUE)); g
predict(g, iris[c(1, 71), ], 12, "response"); summary(g, plotit = FALSE); head(plot(g, 3, return.grid = TRUE), 2); head(g$fit, 3)
g <- suppressWarnings(gbm(Species ~ ., "multinomial", iris, n.trees = 4, cv.folds = 2, n.cores = 2)); g$cv.error; head(g$cv.fitted, 2)
#: interactions
suppressMessages(library(gbm)); pdf(NULL); set.seed(8); d <- ISLR::Carseats; g <- gbm(Sales ~ Price + Age + ShelveLoc + US, "gaussian", d, interaction.depth = 3, var.monotone = c(-1, 0, 0, 0))
interact.gbm(g, d, c("Price", "ShelveLoc")); interact.gbm(g, d, 1:3); plot(g, c(1, 3), continuous.resolution = 2, return.grid = TRUE)
for (i in list(1, 3, 1:2, 3:4, c(3, 1), 1:3)) cat(class(print(plot(g, i, continuous.resolution = 5, col.regions = heat.colors))), "")
#: tables
suppressMessages(library(gbm)); set.seed(9); g <- gbm.fit(mtcars[-1], mtcars$mpg, distribution = "gaussian", n.trees = 3, n.minobsinnode = 3, shrinkage = 0.1); g; predict(g, mtcars[1:2, -1], 3)
#: predictors-that-mirror-each-other
suppressMessages(library(gbm)); d <- ISLR::Caravan[1:1000, c("MHHUUR", "MHKOOP", "MZFONDS", "MZPART", "PPERSAUT", "Purchase")]; d$Purchase <- as.numeric(d$Purchase == "Yes")
set.seed(342); summary(gbm(Purchase ~ ., "bernoulli", d, n.trees = 300), plotit = FALSE)
#: rare-levels
suppressMessages(library(gbm)); set.seed(1); d <- ISLR::Wage[1:600, -c(6, 10)]; g <- gbm(wage ~ ., "gaussian", d[1:400, ], n.trees = 60, interaction.depth = 3, n.minobsinnode = 5)
g$train.error[60]; sum(predict(g, d, 60)); relative.influence(g, 60)
#: fields_are_those_of_gnu_r
fit <- gbm::gbm(mpg ~ wt + hp, "gaussian", mtcars, n.trees = 2, n.minobsinnode = 3)
names(fit)
dim(eval(fit$m))
