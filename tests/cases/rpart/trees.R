#: regression-with-surrogates
library(rpart); set.seed(1); d <- transform(airquality, Month = factor(Month))
f <- rpart(Ozone ~ ., d, cp = 0.02); f; summary(f); printcp(f); f$csplit; labels(f)
d$Temp[1:3] <- NA; d$Wind[2] <- NA; predict(f, d[1:4, ]); rpart(Solar.R ~ ., d)$cptable
pdf(NULL); plot(f, compress = TRUE); text(f, use.n = TRUE); plotcp(f)
#: two-classes
library(rpart); set.seed(1); k <- rpart(Kyphosis ~ ., kyphosis); k; summary(k, cp = 0.05); k$variable.importance
head(predict(k), 2); table(predict(k, kyphosis, type = "class")); prune(k, 0.1); path.rpart(k, 11); sum(residuals(k))
#: priors-losses-and-information
library(rpart); set.seed(1)
printcp(print(rpart(Kyphosis ~ ., kyphosis, parms = list(prior = c(0.65, 0.35), split = "information"))))
summary(rpart(Kyphosis ~ ., kyphosis, parms = list(loss = matrix(c(0, 3, 1, 0), 2))), cp = 0.2)
#: many-classes-and-levels
library(rpart); set.seed(1); f <- rpart(Reliability ~ ., cu.summary); f; f$cptable; f$variable.importance
summary(rpart(Price ~ ., cu.summary), cp = 0.1); rpart(Species ~ ., iris)
#: deep-trees
library(rpart); set.seed(1); f <- rpart(Sales ~ ., ISLR::Carseats, control = rpart.control(cp = 0.005)); printcp(f)
p <- prune(f, cp = 0.03); p; p$cptable; round(p$variable.importance, 2)
rpart(Purchase ~ ., ISLR::OJ, cp = 0.002, minbucket = 10)$cptable
rpart(mpg ~ wt + hp, mtcars, weights = gear, minsplit = 8, maxdepth = 2, xval = 0)
