#: linear-interpolation
approx(c(1, 3, 2, NA), c(2, 8, 3, 1), n = 5); approx(1:3, c(2, 4, 9), c(0, 1.5, 3, 4), "constant", rule = 2:1, f = 0.5)$y
approxfun(c(1, 1, 2), c(1, 3, 5), ties = max)(c(1, 1.5, NA)); tryCatch(approx(c(1, 1, 2), 1:3), warning = conditionMessage)
#: cubic-interpolation
x <- c(1, 2, 4, 5, 8); y <- c(1, 3, 3.5, 9, 10); at <- c(0, 1.5, 4.5, 7, 9)
for (m in c("fmm", "natural", "monoH.FC", "hyman")) { f <- splinefun(x, y, m); cat(f(at), f(at, 1), f(at[2:4], 2), "\n") }
spline(x, c(1, 3, 0, 2, 1), method = "periodic", xout = at)$y; spline(1:3, c(1, 4, 9), n = 5)
#: step-functions
e <- ecdf(c(1, 2, 2, 5:12)); e; e(c(0, 2, 99)); knots(e); summary(e); quantile(e, 0.3)
s <- stepfun(1:2, c(1, 2, 4), right = TRUE); s; s(c(1, 1.5, 3)); summary(s)
#: densities
density(precip, kernel = "epan", adjust = 2); density(c(1, 2, NA, 5), 1, na.rm = TRUE, n = 5, from = 0, to = 6)$y
density(1:3, 0.5, weights = c(0.2, 0.3, 0.5), n = 4)$y; density(kernel = "biweight", give.Rkern = TRUE)
c(bw.nrd0(precip), bw.nrd(precip), bw.ucv(precip), bw.SJ(precip), bw.SJ(precip, method = "dpi"), bw.bcv(faithful$waiting))
#: loess-one-predictor
fit <- loess(dist ~ speed, cars); summary(fit); predict(fit, data.frame(speed = c(3, 10, 21.5)), se = TRUE)
anova(loess(dist ~ speed, cars, span = 0.5, degree = 1), fit); head(residuals(fit), 3)
direct <- loess(dist ~ speed, cars, control = loess.control(surface = "direct")); direct; predict(direct, c(10, 30), se = TRUE)
loess(dist ~ speed, cars, statistics = "exact", weights = speed); loess.smooth(cars$speed, cars$dist, evaluation = 4)
#: loess-several-predictors
fit <- loess(mpg ~ hp + wt, mtcars, family = "symmetric"); summary(fit); head(fitted(fit))
predict(fit, expand.grid(hp = c(100, 150), wt = c(2.5, 3.3)))
fit <- loess(stack.loss ~ ., stackloss, span = 1.2); fit; head(fitted(fit))
fit <- loess(mpg ~ hp + wt, mtcars, parametric = "wt", drop.square = "wt"); fit; head(fitted(fit))
#: loess-with-ties
set.seed(2)
for (k in c(8, 12, 20, 40)) { x <- rbinom(60, k * 4, 0.3); y <- sin(x) + rnorm(60); fit <- loess(y ~ x); cat(fit$kd$xi, fit$s, "\n") }
#: smoothing-splines
fit <- smooth.spline(cars$speed, cars$dist); fit; smooth.spline(cars$speed, cars$dist, df = 5)
smooth.spline(cars$speed, cars$dist, w = 1:50, lambda = 0.1); predict(fit, c(0, 10, 30)); predict(fit, c(0, 10), deriv = 1)$y
head(residuals(fit), 3); head(hatvalues(fit), 3); smooth.spline(Nile, cv = TRUE); smooth.spline(sunspot.year, spar = 0.6)
#: running-smoothers
lowess(cars, f = 0.3)$y[1:10]; ksmooth(cars$speed, cars$dist, "normal", 3, n.points = 5); ksmooth(1:4, 1:4, x.points = c(1, 1.5))$y
x <- c(1, 9, 2, 8, 3, 7, 12, 4, 5); runmed(x, 5); runmed(x, 3, "constant"); runmed(x, 7)
#: resistant-fits
isoreg(c(1, 3, 2, 4)); fitted(isoreg(c(3, 1, 2), c(1, 2, 5))); medpolish(VADeaths); line(cars)
#: loess-vertices-in-three-dimensions
signif(loess(stack.loss ~ ., stackloss, degree = 1)$kd$vval[seq(1, 120, 4)], 6); loess(dist ~ speed, cars, degree = 0, span = 0.4)
#: super-smoother
with(cars, supsmu(speed, dist))
with(cars, supsmu(speed, dist, bass = 7))$y
with(cars, supsmu(speed, dist, span = 0.3))$y
#: isoreg-orders-ties
isoreg(c(1, 2, 2, 3), c(1, 2, 4, 3))
#: loess_cells_among_ties
set.seed(2)
for (i in 1:12) {
  x <- sample(12, 8 + 2 * i, TRUE)
  fit <- suppressWarnings(loess(rnorm(x) ~ x, span = 0.5, degree = 1))
  cat(fit$kd$xi[fit$kd$a > 0], "\n")
}
fit <- loess(dist ~ speed, cars, span = 0.3)
c(fit$s, fit$trace.hat, sum(fitted(fit)))
