#: bagging-rpart
library(rpart)
set.seed(401)
votes <- matrix(NA, nrow(kyphosis), 330)
timed(for (b in 1:ncol(votes)) {
  i <- sample(nrow(kyphosis), replace = TRUE)
  fit <- rpart(Kyphosis ~ Age + Number + Start, kyphosis[i, ])
  votes[-i, b] <- predict(fit, kyphosis[-i, ])[, "present"]
})
print(round(mean((rowMeans(votes, na.rm = TRUE) > 0.5) == (kyphosis$Kyphosis == "present")), 3))

#: boosting-depth
suppressMessages(library(gbm))
set.seed(402)
air <- na.omit(airquality)
timed(rmse <- sapply(1:3, function(depth) mean(replicate(92, {
  i <- sample(nrow(air), 85)
  g <- gbm(Ozone ~ ., "gaussian", air[i, ], n.trees = 80, interaction.depth = depth, n.minobsinnode = 5)
  sqrt(mean((predict(g, air[-i, ], n.trees = 80) - air$Ozone[-i])^2))
}))))
print(round(rmse, 1))

#: svm-cost-grid
library(e1071)
set.seed(403)
grid <- expand.grid(cost = c(0.1, 1, 10), gamma = c(0.1, 1))
timed(for (g in seq_len(nrow(grid))) grid$error[g] <- mean(replicate(55, {
  i <- sample(150, 90)
  m <- svm(Species ~ ., data = iris[i, ], cost = grid$cost[g], gamma = grid$gamma[g])
  mean(predict(m, iris[-i, ]) != iris$Species[-i])
})))
print(round(grid, 3))

#: ridge-against-lasso
suppressMessages(library(glmnet))
set.seed(404)
beta <- c(2, -1, 1, rep(0, 7))
timed(loss <- replicate(18, {
  x <- matrix(rnorm(500), 50); y <- drop(x %*% beta) + rnorm(50)
  sapply(c(ridge = 0, lasso = 1), function(a)
    sum((coef(cv.glmnet(x, y, alpha = a, nfolds = 5), s = "lambda.min")[-1, 1] - beta)^2))
}))
print(round(rowMeans(loss), 3))

#: kaplan-meier-bootstrap
library(survival)
set.seed(405)
timed(s <- do.call(rbind, lapply(1:210, function(b) {
  d <- lung[sample(nrow(lung), replace = TRUE), ]
  c(summary(survfit(Surv(time, status) ~ sex, d), times = 365)$surv, survdiff(Surv(time, status) ~ sex, d)$chisq)
})))
print(round(colMeans(s), 3))

#: icc-parametric-bootstrap
suppressMessages(library(lme4))
set.seed(406)
m <- lmer(Reaction ~ Days + (1 | Subject), sleepstudy)
timed(icc <- sapply(simulate(m, 120), function(y) {
  v <- as.data.frame(VarCorr(refit(m, y)))$vcov
  v[1] / sum(v)
}))
print(round(c(mean(icc), sd(icc)), 2))

#: profile-odds-ratio
set.seed(407)
timed(ci <- replicate(290, {
  dose <- rep(0:4, each = 12); dead <- rbinom(60, 1, plogis(-1.2 + 0.6 * dose))
  suppressMessages(confint(glm(dead ~ dose, family = binomial), "dose"))
}))
print(round(exp(apply(ci, 1, median)), 2))

#: interaction-permutation
set.seed(408)
Fs <- numeric(1200); w <- warpbreaks
timed(for (i in seq_along(Fs)) {
  w$breaks <- sample(w$breaks)
  Fs[i] <- summary(aov(breaks ~ wool * tension, w))[[1]][["F value"]][3]
})
print(round(quantile(Fs, c(0.5, 0.95)), 3))

#: rank-tests-heavy-tails
set.seed(409)
timed(p <- replicate(570, {
  d <- data.frame(g = gl(3, 10), y = rt(30, 2) + rep(c(0, 0.5, 1.5), each = 10))
  c(kruskal = kruskal.test(y ~ g, d)$p.value, welch = oneway.test(y ~ g, d)$p.value,
    wilcox = wilcox.test(y ~ g, droplevels(subset(d, g != 2)))$p.value)
}))
print(round(rowMeans(p < 0.05), 3))

#: prediction-interval-skewed
set.seed(410)
one <- function(n) {
  d <- data.frame(size = runif(n + 10, 40, 200), area = rep_len(c("north", "south", "east"), n + 10))
  d$price <- exp(1 + 0.8 * log(d$size) + 0.3 * (rexp(n + 10) - 1))
  p <- predict(lm(log(price) ~ log(size) + area, head(d, n)), tail(d, 10), interval = "prediction")
  mean(log(tail(d$price, 10)) > p[, "lwr"] & log(tail(d$price, 10)) < p[, "upr"])
}
timed(cover <- vapply(c(12, 40), function(n) mean(replicate(360, one(n))), 0))
print(round(cover, 3))

#: logistic-growth-selfstart
set.seed(411)
timed(est <- replicate(290, {
  d <- data.frame(day = 1:20); d$h <- 100 / (1 + exp((10 - d$day) / 2)) + rnorm(20, 0, 3)
  fit <- try(nls(h ~ SSlogis(day, Asym, xmid, scal), d), silent = TRUE)
  if (inherits(fit, "try-error")) c(NA, NA) else summary(fit)$parameters["xmid", 1:2]
}))
print(round(rowMeans(est, na.rm = TRUE), 3))

#: cv-glm-models
library(boot)
set.seed(412)
forms <- list(low ~ lwt, low ~ lwt + smoke, low ~ lwt + smoke + factor(race) + ht)
bw <- MASS::birthwt
cost <- function(y, p) mean(abs(y - p) > 0.5)
timed(e <- sapply(forms, function(f) {
  fit <- do.call(glm, list(f, family = quote(binomial), data = quote(bw)))
  mean(replicate(18, cv.glm(bw, fit, cost, K = 10)$delta[1]))
}))
print(round(e, 3))

#: optional-stopping
set.seed(413)
peek <- function() {
  x <- rnorm(10); y <- rnorm(10)
  while (cor.test(x, y)$p.value > 0.05 && length(x) < 60) { x <- c(x, rnorm(5)); y <- c(y, rnorm(5)) }
  length(x)
}
timed(n <- replicate(1800, peek()))
print(round(mean(n < 60), 3))

#: bootstrap-t-coverage
set.seed(414)
timed(hit <- replicate(340, {
  x <- rlnorm(20)
  m <- matrix(sample(x, 20 * 400, TRUE), 400)
  tstar <- (rowMeans(m) - mean(x)) / apply(m, 1, sd)
  ci <- mean(x) - quantile(tstar, c(0.975, 0.025)) * sd(x)
  c(boot = findInterval(exp(0.5), ci) == 1, t = findInterval(exp(0.5), t.test(x)$conf.int) == 1)
}))
print(round(rowMeans(hit), 3))

#: propensity-weighting
set.seed(415)
timed(est <- do.call(rbind, lapply(1:540, function(i) {
  d <- data.frame(age = rnorm(100), male = rbinom(100, 1, 0.5))
  d$z <- rbinom(100, 1, plogis(d$age - 0.5 * d$male)); d$y <- d$z + d$age + rnorm(100)
  ps <- predict(glm(z ~ age + male, binomial, d), type = "response")
  d$w <- ifelse(d$z == 1, 1 / ps, 1 / (1 - ps))
  data.frame(naive = coef(lm(y ~ z, d))[[2]], ipw = coef(lm(y ~ z, d, weights = w))[[2]])
})))
print(round(colMeans(est), 3))

#: zero-inflated-wald
set.seed(416)
nll <- function(th, y) { p <- plogis(th[1]); -sum(log(p * (y == 0) + (1 - p) * dpois(y, exp(th[2])))) }
timed(z <- replicate(1600, {
  y <- rpois(60, 3) * rbinom(60, 1, 0.7)
  o <- optim(c(0, 1), nll, y = y, method = "BFGS", hessian = TRUE)
  (o$par[2] - log(3)) / sqrt(solve(o$hessian)[2, 2])
}))
print(round(mean(abs(z) < 1.96), 3))

#: repeated-measures-power
set.seed(417)
timed(p <- replicate(760, {
  d <- expand.grid(time = factor(1:3), id = factor(1:10))
  d$y <- rnorm(10)[d$id] + 0.4 * as.numeric(d$time) + rnorm(30)
  summary(aov(y ~ time + Error(id), d))[["Error: Within"]][[1]][1, "Pr(>F)"]
}))
print(round(mean(p < 0.05), 3))

#: robust-slopes-outliers
library(MASS)
set.seed(418)
timed(b <- sapply(c(0, 0.1, 0.2), function(eps) apply(replicate(340, {
  x <- rnorm(30); y <- x + rnorm(30, sd = ifelse(runif(30) < eps, 8, 1))
  c(ols = coef(lm(y ~ x))[[2]], huber = coef(rlm(y ~ x, maxit = 100))[[2]])
}), 1, sd)))
print(round(b, 3))

#: smoother-bias-variance
set.seed(419)
x <- seq(0, 1, length.out = 50); truth <- sin(2 * pi * x)
timed(fits <- replicate(700, {
  y <- truth + rnorm(50, 0, 0.3)
  cbind(loess = predict(loess(y ~ x, span = 0.5)), spline = predict(smooth.spline(x, y, df = 6), x)$y,
    ns = fitted(lm(y ~ splines::ns(x, 5))))
}))
print(round(colMeans(apply(fits, 1:2, var)), 4))

#: nested-f-test-jackknife
set.seed(420)
timed(worst <- replicate(18, {
  d <- transform(trees, Volume = Volume + rnorm(31))
  f <- sapply(1:31, function(i) {
    small <- lm(Volume ~ Girth, d[-i, ])
    anova(small, update(small, . ~ . + Height))$F[2]
  })
  range(f)
}))
print(round(rowMeans(worst), 2))
