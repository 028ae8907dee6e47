#: three-classes
library(nnet); m <- multinom(Species ~ Sepal.Width, iris); m; summary(m); confint(m); logLik(m)
head(fitted(m), 2); predict(m, iris[c(1, 60), ]); predict(m, iris[1, ], "probs")
anova(multinom(Species ~ 1, iris, trace = FALSE), m)
#: two-classes
library(nnet); m <- multinom(am ~ wt, mtcars); summary(m, Wald.ratios = TRUE); head(predict(m, type = "probs"), 2)
table(predict(m, mtcars)); confint(m)
#: counts-and-weights
library(nnet); multinom(Sat ~ Infl + Cont, MASS::housing, weights = Freq, decay = 0.1)
coef(multinom(cbind(a = ncases, b = ncontrols, c = 2) ~ as.integer(agegp), esoph, maxit = 5))
#: unequal-scales
fit <- nnet::multinom(ShelveLoc ~ ., ISLR2::Carseats, trace = FALSE)
summary(fit)$standard.errors[, 1:4]
