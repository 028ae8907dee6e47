#: gaussian-path
library(glmnet); x <- as.matrix(mtcars[-1]); y <- mtcars$mpg
fit <- glmnet(x, y, nlambda = 8); fit; fit$npasses; coef(fit)[, -1]; coef(fit, s = c(1, 0.1))
predict(fit, x[1:2, ], s = 1); predict(fit, s = c(a = 1, b = 9), type = "nonzero"); deviance(fit)
coef(fit, s = 0.3, exact = TRUE, x = x, y = y)[1:4, ]
#: gaussian-options
library(glmnet); x <- as.matrix(swiss[-1]); y <- swiss$Fertility
last <- function(...) { fit <- glmnet(x, y, ...); print(c(fit$npasses, fit$dim)); coef(fit)[, fit$dim[2]] }
last(alpha = 0); last(alpha = 0.3, weights = 1:47); last(standardize = FALSE); last(intercept = FALSE)
last(penalty.factor = c(0, 1, 2, 1, Inf)); last(lower.limits = 0); last(upper.limits = 0.5, exclude = 2)
last(type.gaussian = "naive"); last(offset = x[, 1] / 2); last(control = list(dfmax = 2, thresh = 1e-12))
#: more-columns-than-rows
library(glmnet); set.seed(1); x <- matrix(rnorm(40 * 600), 40); y <- x[, 1] * 2 - x[, 2] + rnorm(40)
cv <- cv.glmnet(x, y); cv; b <- coef(cv); b[b[, 1] != 0, ]; which(b != 0)
#: binomial-path
library(glmnet); x <- as.matrix(MASS::Pima.tr[1:7]); y <- MASS::Pima.tr$type
fit <- glmnet(x, y, "binomial"); c(fit$npasses, fit$dim); coef(fit, s = 0.01); fit$nulldev
predict(fit, x[1:3, ], s = 0.05, type = "response"); predict(fit, x[1:3, ], s = 0.05, type = "class")
for (m in c("deviance", "class", "auc", "mse", "mae"))
  print(cv.glmnet(x, y, family = "binomial", type.measure = m, foldid = rep(1:4, 50), nlambda = 20))
#: poisson-path
library(glmnet); x <- as.matrix(mtcars[1:6]); y <- mtcars$carb
fit <- glmnet(x, y, "poisson", alpha = 0.5); c(fit$npasses, fit$dim); coef(fit, s = 0.02)
fit <- glmnet(x, y, "poisson", offset = log(mtcars$gear))
predict(fit, x[1:2, ], s = 0.1, newoffset = c(1, 2), type = "response")
set.seed(2); cv.glmnet(x, y, family = "poisson", nfolds = 4)
#: cross-validation
library(glmnet); x <- as.matrix(swiss[-1]); y <- swiss$Fertility; set.seed(3)
cv <- cv.glmnet(x, y, keep = TRUE); cv; names(cv); cv$fit.preval[1:2, 1:3]; cv$glmnet.fit$call
coef(cv, s = "lambda.min"); predict(cv, x[1:2, ])
cv.glmnet(x, y, alpha = 0, lambda = 10^(2:-2), weights = 47:1, type.measure = "mae")
suppressWarnings(cv.glmnet(x, y, nfolds = 47))
#: sparse-coefficients
library(glmnet); fit <- glmnet(as.matrix(mtcars[2:5]), mtcars$mpg, nlambda = 12); b <- coef(fit, s = 3)
b != 0; b * 1e-9; summary(b); t(b); round(b, 3); as.vector(b); rownames(b)[b[, 1] != 0]; sum(b != 0)
b@i; b@x; b@Dimnames[[1]]; round(fit$beta, 2)
#: refusals
library(glmnet); x <- as.matrix(mtcars[2:4]); y <- mtcars$mpg
why <- function(call) tryCatch(call, error = conditionMessage)
why(glmnet(x[, 1, drop = FALSE], y)); why(glmnet(x, y[-1])); why(glmnet(replace(x, 1, NA), y))
why(glmnet(x, y * 0)); why(cv.glmnet(x, y, nfolds = 2)); why(predict(glmnet(x, y), x[, 1:2]))
#: interpolation-on-a-huge-grid
library(glmnet); h <- na.omit(ISLR2::Hitters)
fit <- glmnet(model.matrix(Salary ~ ., h)[, -1], h$Salary, lambda = 10^seq(10, -2, length = 100))
b <- coef(fit, s = 9.3); b@x; cbind(b, b)[1:4, ]
#: many-passes-on-correlated-columns
library(glmnet); d <- MASS::biopsy[complete.cases(MASS::biopsy), ]
fit <- glmnet(model.matrix(class ~ (V1 + V2 + V3)^3, d)[, -1], d$class, "binomial"); fit$npasses; coef(fit, s = 1e-4)
