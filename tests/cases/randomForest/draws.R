#: classes
suppressMessages(library(randomForest)); set.seed(1); f <- randomForest(Species ~ ., iris, importance = TRUE); f; importance(f); runif(1)
getTree(f, 2, labelVar = TRUE); table(treesize(f)); varUsed(f); head(margin(f)[70:73]); f$importanceSD
#: bagging-with-tied-responses
suppressMessages(library(randomForest)); set.seed(1); train <- sample(506, 253); d <- MASS::Boston
f <- randomForest(medv ~ ., d, subset = train, mtry = 13, ntree = 100, importance = TRUE); f; importance(f); runif(1)
mean((predict(f, d[-train, ]) - d$medv[-train])^2); head(getTree(f, 3))
#: numbers-from-factors
suppressMessages(library(randomForest)); set.seed(2); f <- randomForest(Sales ~ ., ISLR::Carseats, ntree = 60, importance = TRUE, nPerm = 2); f; importance(f); runif(1)
pdf(NULL); print(partialPlot(f, ISLR::Carseats, ShelveLoc)); print(partialPlot(f, ISLR::Carseats, "Price", n.pt = 3, w = 1:400))
f <- randomForest(ncases ~ ., esoph, ntree = 50); f; head(getTree(f)); predict(f, esoph[1:3, ]); runif(1)
#: nodes-where-nothing-gains
suppressMessages(library(randomForest)); set.seed(3); f <- suppressWarnings(randomForest(gear ~ ., mtcars, ntree = 200, nodesize = 2)); f; runif(1)
sum(treesize(f)); predict(f, mtcars[1:4, ] / 2)
#: classes-from-factors
suppressMessages(library(randomForest)); set.seed(4); f <- randomForest(Purchase ~ ., ISLR::OJ, ntree = 40); f; runif(1)
table(predict(f, ISLR::OJ[1070:1, ]), ISLR::OJ$Purchase); p <- predict(f, transform(ISLR::OJ, LoyalCH = 0.5)); sum(which(p == "CH"))
sum(which(predict(f, transform(ISLR::OJ, LoyalCH = 0.5)) == "CH"))
randomForest(race ~ maritl + education + jobclass + age, ISLR::Wage[1:400, ], ntree = 30, mtry = 2); runif(1)
#: factors-with-many-levels
suppressMessages(library(randomForest)); set.seed(5); d <- data.frame(g = factor(sample(14, 150, TRUE)), x = rnorm(150), y = iris$Species)
randomForest(y ~ ., d, ntree = 10); runif(1); randomForest(factor(y == "setosa") ~ ., d, ntree = 20); runif(1); randomForest(x ~ ., d, ntree = 20); runif(1)
#: wide-data
suppressMessages(library(randomForest)); set.seed(6); x <- matrix(round(rnorm(120 * 300), 1), 120); y <- x[, 1] + x[, 2]
randomForest(x, y, ntree = 10, mtry = 5); f <- randomForest(x, factor(y > 0), ntree = 20); f; predict(f, x[1:3, ]); predict(f, x[1, ])
#: sampling
suppressMessages(library(randomForest)); set.seed(7); x <- iris[-5]; y <- iris$Species
randomForest(x, y, ntree = 30, sampsize = c(10, 20, 30)); randomForest(x, y, ntree = 30, replace = FALSE, nodesize = 8, maxnodes = 5)
randomForest(x, y, ntree = 30, strata = gl(2, 1, 150), sampsize = c(10, 20), replace = FALSE); randomForest(x, y, ntree = 30, sampsize = 3)
randomForest(x, y, ntree = 30, weights = 1:150); randomForest(x[-1], x[[1]], ntree = 30, weights = 1:150, replace = FALSE)
randomForest(x[-1], x[[1]], ntree = 30, nodesize = 20, sampsize = 60); runif(1)
#: class-weights-and-cutoffs
suppressMessages(library(randomForest)); set.seed(8); f <- randomForest(type ~ ., MASS::Pima.tr, ntree = 40, classwt = c(1, 3.3), cutoff = c(0.6, 0.4)); f; f$importance
table(predict(f, MASS::Pima.te), predict(f, MASS::Pima.te, cutoff = c(0.2, 0.8))); runif(1)
#: test-sets-and-traces
suppressMessages(library(randomForest)); set.seed(9); t <- seq(1, 150, 3)
f <- randomForest(iris[-t, -5], iris[-t, 5], iris[t, -5], iris[t, 5], ntree = 20, do.trace = 10, localImp = TRUE, proximity = TRUE); f
f$localImportance[, 46:49]; f$proximity[46:48, 46:48]; f$test$proximity[1:2, c(1, 2, 51)]; names(f$test)
f <- randomForest(iris[-t, 2:4], iris[-t, 1], iris[t, 2:4], iris[t, 1], ntree = 20, do.trace = 10, localImp = TRUE, corr.bias = TRUE, keep.forest = TRUE); f
f$localImportance[, 1:3]; f$test$predicted[1:2]; f$predicted[1:2]; predict(f, iris[1:2, ]); str(randomForest(iris[2:4], iris[, 1], iris[1:2, 2:4], ntree = 3)$test)
#: each-tree
suppressMessages(library(randomForest)); set.seed(10); f <- randomForest(Species ~ ., iris, ntree = 4, keep.inbag = TRUE); head(f$inbag, 2)
predict(f, iris[c(1, 71, 120), ], predict.all = TRUE, nodes = TRUE, proximity = TRUE); varUsed(f, by.tree = TRUE); head(predict(f, type = "prob"), 3)
predict(randomForest(mpg ~ ., mtcars, ntree = 3), mtcars[1:2, ], predict.all = TRUE)
f <- randomForest(Ozone ~ ., airquality, ntree = 20, na.action = na.exclude); head(predict(f)); predict(f, airquality[4:6, ])
#: proximities
suppressMessages(library(randomForest)); set.seed(11); f <- randomForest(iris[-5], iris[, 5], ntree = 50, proximity = TRUE); head(outlier(f)[69:75]); classCenter(iris[-5], iris[, 5], f$proximity)
pdf(NULL); MDSplot(f, iris$Species)$eig[1:3]; plot(margin(f)); u <- randomForest(iris[-5], ntree = 30); u; u$proximity[1:3, 1:3]; importance(u); runif(1)
randomForest(mpg ~ ., mtcars, ntree = 20, proximity = TRUE, oob.prox = FALSE)$proximity[1:3, 1:3]
#: missing-values
suppressMessages(library(randomForest)); set.seed(12); d <- ISLR::Carseats[1:100, c(1, 2, 6, 7)]; d$Price[1:3] <- NA; d$ShelveLoc[3:12] <- NA
head(na.roughfix(d), 4); head(rfImpute(Sales ~ ., d, iter = 2, ntree = 30), 12); na.roughfix(as.matrix(d[1:5, 1:3]))
randomForest(Sales ~ ., d, ntree = 10, na.action = na.roughfix)
#: joining
suppressMessages(library(randomForest)); set.seed(13); f <- randomForest(Species ~ ., iris, ntree = 20, importance = TRUE, norm.votes = FALSE)
g <- combine(f, update(f, ntree = 10)); g; importance(g); g$votes[69:72, ]; table(g$predicted); predict(g, iris[71, ], "vote", norm.votes = FALSE)
h <- grow(randomForest(mpg ~ ., mtcars, ntree = 20), 30); h; h$predicted[1:2]; predict(h, mtcars[1:2, ]); runif(1)
#: tuning
suppressMessages(library(randomForest)); pdf(NULL); set.seed(14); tuneRF(MASS::fgl[-10], MASS::fgl$type, stepFactor = 1.5, improve = 0.01, ntreeTry = 20)
tuneRF(mtcars[-1], mtcars$mpg, doBest = TRUE); rfcv(iris[-5], iris[, 5], ntree = 10)$error.cv; rfcv(mtcars[-1], mtcars$mpg, ntree = 10, recursive = TRUE)[1:2]
#: constant-predictors
suppressMessages(library(randomForest)); set.seed(1); d <- data.frame(a=1, b=c(rep(0,28),1,1), y=gl(2,15), z=rnorm(30)); f<-randomForest(y~a+b,d,ntree=20); f; treesize(f); runif(1); randomForest(z~a+b,d,ntree=20); runif(1)
#: many-levels-tied-with-numbers
suppressMessages(library(randomForest)); data(imports85); d <- droplevels(na.omit(imports85[-2]))
for (seed in c(1, 40, 194, 391)) { set.seed(seed); cat(getTree(randomForest(numOfDoors ~ ., d, ntree = 1))[, 3], "\n") }
#: matrices-with-and-without-names
suppressMessages(library(randomForest)); set.seed(1); x <- model.matrix(Salary~.,na.omit(ISLR::Hitters))[,-1]; y <- na.omit(ISLR::Hitters)$Salary; f <- randomForest(x,y,ntree=10); head(f$predicted,2); predict(f,x[1:2,]); u <- unname(x); g <- randomForest(u,y,ntree=10); head(importance(g),2); predict(g,u[1:2,]); head(g$predicted,2)
