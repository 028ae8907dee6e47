#: several-responses
suppressMessages(library(glmnet))
x <- as.matrix(mtcars[, c("cyl", "disp", "hp", "wt", "drat")]); y <- as.matrix(mtcars[, c("mpg", "qsec")])
fit <- glmnet(x, y, family = "mgaussian", nlambda = 12)
fit
class(fit); names(fit); fit$dfmat[, 1:4]; fit$a0[, 2:3]; fit$nulldev
coef(fit, s = 0.5)
predict(fit, x[1:2, ], s = c(1, 0.1))
coef(glmnet(x, y, family = "mgaussian", alpha = 0.5, standardize.response = TRUE, lambda = 0.1))
set.seed(1); cv.glmnet(x, y, family = "mgaussian", nfolds = 4)

#: proportional-hazards
suppressMessages({library(glmnet); library(survival)})
x <- as.matrix(veteran[, c("trt", "karno", "diagtime", "age", "prior")]); y <- Surv(veteran$time, veteran$status)
# At its default threshold glmnet stops well short of the optimum.
tight <- list(thresh = 1e-15, maxit = 1e7)
fit <- glmnet(x, y, family = "cox", nlambda = 12, control = tight)
fit
class(fit); names(fit); fit$nulldev
round(as.matrix(coef(fit, s = 0.02)), 4)
round(predict(fit, x[1:2, ], s = 0.02, type = "response"), 3)
round(coef(glmnet(x, y, family = "cox", lambda = 0.01, cox.ties = "efron", control = tight))[, 1], 4)
set.seed(1); cv.glmnet(x, y, family = "cox", nfolds = 5, nlambda = 20, control = tight)
set.seed(1); cv.glmnet(x, y, family = "cox", nfolds = 5, type.measure = "C")
#: columns_of_a_cox_model_are_numbered
fit <- glmnet::glmnet(as.matrix(mtcars[c("wt", "hp")]), survival::Surv(mtcars$qsec, mtcars$am), family = "cox")
colnames(coef(fit, s = c(a = 0.1, b = 0.2)))
