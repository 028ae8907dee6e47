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
#: rates
library(rpart); set.seed(1); f <- rpart(skips ~ ., solder, method = "poisson", cp = 0.03); f; printcp(f); summary(f, cp = 0.1); str(f$parms); head(f$y, 2)
c(head(residuals(f), 3), use.names = FALSE); predict(f, solder[1:2, ], "matrix"); f$numresp
rpart(cbind(pgtime, pgstat) ~ age + g2 + grade + ploidy, stagec, parms = list(method = "sqrt"))$cptable
rpart(Claims ~ District + Group + Age + offset(log(Holders)), MASS::Insurance, method = "poisson", parms = list(shrink = 0.5))
#: survival-times
library(rpart); set.seed(1); f <- rpart(survival::Surv(pgtime, pgstat) ~ ., stagec); f; printcp(f); f$variable.importance; head(f$y, 3); pdf(NULL); plot(f); text(f, use.n = TRUE)
#: held-out-predictions
library(rpart); set.seed(1); f <- rpart(Mileage ~ Weight, car.test.frame); head(xpred.rpart(f), 3); c(head(xpred.rpart(f, rep(1:3, 20), cp = c(0.2, 0.05)), 3))
k <- rpart(Kyphosis ~ ., kyphosis); colSums(xpred.rpart(k, 5)); xpred.rpart(k, return.all = TRUE)[1, , ]; colMeans(xpred.rpart(rpart(Ozone ~ ., airquality)))
#: costs-weights-and-surrogate-rules
library(rpart); set.seed(1); summary(rpart(Ozone ~ ., airquality, cost = c(1, 1, 3, 1, 2), maxdepth = 1))
for (use in 0:2) { f <- rpart(Temp ~ Ozone + Solar.R + Day, airquality, usesurrogate = use, surrogatestyle = use %% 2, weights = Month); print(f$cptable[, if (use < 2) 1:3 else 1:5]); print(table(f$where)) }
rpart(Kyphosis ~ ., kyphosis, weights = Number)$cptable; f <- rpart(ncases ~ ., esoph); f; f$csplit
#: snipping-and-files
library(rpart); set.seed(1); f <- rpart(Mileage ~ Weight, car.test.frame); snip.rpart(f, 2)
summary(f, file = path <- tempfile()); length(readLines(path)); pdf(NULL); print(meanvar(f)); plot(f); tryCatch(text(f, label = "n"), warning = conditionMessage); rsq.rpart(f)
#: equally-good-splits-and-unseen-levels
library(rpart); set.seed(4); d <- MASS::Boston[sample(506, 354), ]; set.seed(4); rpart(medv ~ ., d, cp = 0.005)$cptable[, "xerror"]
set.seed(1); d <- ISLR::Wage[1:600, -c(6, 10)][sample(600, 420), ]; set.seed(1); rpart(wage ~ ., d, cp = 0.005)$cptable[, "xerror"]
#: only-a-root
library(rpart); set.seed(1); f <- rpart(mpg~wt,mtcars[1:10,]); f; printcp(f); summary(f); predict(f,mtcars[1:2,]); f$variable.importance; names(f)
#: data-kept
library(rpart); set.seed(1); f <- rpart(Price~.,cu.summary,model=TRUE,x=TRUE); names(f); head(f$x,2); head(model.frame(f),2); head(residuals(f),2); labels(f,minlength=3); print(f,digits=3,cp=.1)
#: rounding_decides_between_equal_cuts_and_classes
library(rpart)
set.seed(1)
for (n in 51:70) {
  d <- data.frame(x = rnorm(n), y = factor(rbinom(n, 1, 0.3)))
  cat(rpart(y ~ x, d, parms = list(prior = c(0.5, 0.5)), xval = 0)$frame$yval[1], "")
}
for (n in 151:190) {
  d <- data.frame(x = rnorm(n), z = runif(n), y = factor(rbinom(n, 1, 0.4)))
  cat(round(sum(rpart(y ~ ., d)$cptable), 4), "\n")
}
#: probabilities_when_classes_weigh_less_than_one
library(rpart)
rpart(Kyphosis ~ Start, kyphosis, weights = rep(1:3 / 150, 27), xval = 0, maxdepth = 1)$frame$yval2
#: other_packages_find_the_leaves_of_new_rows
fit <- rpart::rpart(Mileage ~ Price + Type, rpart::cu.summary)
frame <- model.frame(delete.response(fit$terms), rpart::cu.summary[c(1, 40, 70, 100), ])
(x <- rpart:::rpart.matrix(frame))[, 2]
rpart:::pred.rpart(fit, x)
#: probabilities_agree_to_the_last_digit
fit <- rpart::rpart(type ~ ., MASS::Pima.te[1:103, ], maxdepth = 2, xval = 0)
sprintf("%.17g", fit$frame$yval2[, 5:6])
