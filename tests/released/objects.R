# objects.rds and objects.RData hold these objects, as the first release (commit b245a03) saved them.
set.seed(1)
x <- as.matrix(mtcars[c("wt", "hp", "qsec")])
counter <- function(n) function() n <<- n + 1
objects <- list(
  lm = lm(mpg ~ poly(wt, 2) + factor(cyl), mtcars),
  glm = glm(am ~ wt, binomial, mtcars),
  aov = aov(yield ~ block + N * P, npk),
  nls = nls(mpg ~ a + b / wt, mtcars, list(a = 1, b = 10)),
  loess = loess(dist ~ speed, cars),
  spline = smooth.spline(cars$speed, cars$dist),
  natural = lm(dist ~ splines::ns(speed, 3), cars),
  components = prcomp(USArrests, scale. = TRUE),
  arima = arima(lh, order = c(1, 0, 0)),
  test = t.test(extra ~ group, sleep),
  lda = MASS::lda(Species ~ ., iris),
  polr = MASS::polr(factor(gear) ~ wt, mtcars, Hess = TRUE),
  negbin = MASS::glm.nb(breaks ~ wool, warpbreaks),
  rlm = MASS::rlm(dist ~ speed, cars),
  glmnet = glmnet::glmnet(x, mtcars$mpg, nlambda = 5),
  lasso = glmnet::cv.glmnet(x, mtcars$mpg, foldid = rep(1:4, 8)),
  sparse = coef(glmnet::glmnet(x, mtcars$mpg), s = 1),
  subsets = leaps::regsubsets(mpg ~ wt + hp + qsec, mtcars),
  boot = boot::boot(cars$dist, function(d, i) mean(d[i]), R = 20),
  multinom = nnet::multinom(factor(gear) ~ wt, mtcars, trace = FALSE),
  anova = car::Anova(lm(mpg ~ wt + hp, mtcars)),
  coeftest = lmtest::coeftest(lm(dist ~ speed, cars)),
  mle = stats4::mle(function(m = 40) sum((cars$dist - m)^2) / 1300, method = "BFGS"),
  tibble = tibble::tibble(a = 1:3, b = c("x", NA, "z"), f = factor(1:3), l = list(1, 2:3, "a")),
  ggplot = ggplot2::ggplot(mtcars, ggplot2::aes(wt, mpg, colour = factor(cyl))) +
    ggplot2::geom_point() + ggplot2::geom_smooth(method = "lm") + ggplot2::facet_wrap(~am),
  closure = counter(10),
  library = list(mean, sum, lm, MASS::ginv, binomial()$linkinv, Negate(is.null)),
  ecdf = ecdf(cars$dist),
  interpolation = splinefun(1:5, c(1, 4, 9, 16, 25)),
  vectorised = Vectorize(function(a, b = 2) a + b)
)
use <- function(o) {
  fits <- o[!names(o) %in% c("ggplot", "closure", "library", "interpolation", "vectorised", "subsets")]
  for (each in fits) print(each)
  for (each in o[c("lm", "glm", "aov", "nls", "polr", "negbin", "rlm", "subsets", "mle")]) print(summary(each))
  for (each in o[c("lm", "glm", "nls", "multinom")]) print(predict(each, mtcars[1:2, ]))
  for (each in o[c("loess", "natural")]) print(predict(each, data.frame(speed = 10)))
  print(predict(o$lda, iris[51, ])$posterior); print(predict(o$lasso, x[1:2, ])); print(as.matrix(o$sparse))
  print(update(o$glm, . ~ . + hp)); print(head(hatvalues(o$lm))); print(o$tibble[2, ])
  print(head(ggplot2::layer_data(o$ggplot)[c("x", "y", "colour")]))
  print(c(o$closure(), o$closure(), o$library[[1]](1:3), o$library[[4]](2), o$library[[5]](0)))
  print(c(o$ecdf(30), o$interpolation(2.5), o$vectorised(1:2), o$library[[6]](1)))
}
