#: relaxed_path
library(glmnet)
x <- as.matrix(mtcars[c("wt", "hp", "qsec", "drat", "disp")])
fit <- glmnet(x, mtcars$mpg, relax = TRUE, nlambda = 8)
fit
class(fit)
names(fit)
class(fit$relaxed)
coef(fit, s = 1, gamma = 0)
coef(fit, s = c(2, 0.5), gamma = 0.5)
predict(fit, x[1:2, ], s = 1)
plot(fit, gamma = 0)
relax.glmnet(glmnet(x, mtcars$vs, "binomial", lambda = c(0.3, 0.2)), x = x, y = mtcars$vs, family = "binomial")
glmnet(x[1:7, ], mtcars$mpg[1:7], relax = TRUE, nlambda = 6)
#: relaxed_validation
library(glmnet)
x <- as.matrix(mtcars[c("wt", "hp", "qsec", "drat", "disp")])
set.seed(1)
cv <- cv.glmnet(x, mtcars$mpg, relax = TRUE, nfolds = 4, nlambda = 20)
cv
class(cv)
names(cv)
names(cv$relaxed)
names(cv$relaxed$statlist)
names(cv$relaxed$statlist[[1]])
cv$relaxed[-1]
cv$lambda.min
coef(cv)
predict(cv, x[1:2, ], s = "lambda.min")
predict(cv, x[1:2, ], s = 1, gamma = 0.3)
plot(cv)
print(cv.glmnet(x, mtcars$mpg, relax = TRUE, gamma = 0, foldid = rep(1:4, 8), nlambda = 20))
#: unpenalised
library(glmnet)
fit <- bigGlm(as.matrix(mtcars[c("wt", "hp")]), mtcars$mpg)
fit
class(fit)
coef(fit)
#: family_objects
library(glmnet)
x <- as.matrix(mtcars[c("wt", "hp", "qsec")])
fit <- glmnet(x, mtcars$mpg, family = gaussian(), nlambda = 6)
fit
class(fit)
names(fit)
coef(fit, s = 1)
fit <- glmnet(x, mtcars$mpg, family = Gamma(link = "log"), nlambda = 6, alpha = 0.5)
fit
coef(fit)
predict(fit, x[1:2, ], s = 0.01, type = "response")
glmnet(x, mtcars$am, family = binomial(link = "probit"), lambda = c(0.2, 0.1))$beta
length(glmnet(x, mtcars$carb, family = quasipoisson())$lambda)
cv.glmnet(x, mtcars$carb, family = quasipoisson, foldid = rep(1:4, 8), nlambda = 10)
family(glmnet(x, mtcars$mpg))
family(fit)
#: more_variables_than_can_be_relaxed
library(glmnet)
x <- as.matrix(mtcars[1:7, c("wt", "hp", "qsec", "drat", "disp")])
coef(glmnet(x, mtcars$mpg[1:7], relax = TRUE, nlambda = 6), gamma = 0, s = 0.002)
