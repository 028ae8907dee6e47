#: elements
fit <- lm(mpg ~ wt + factor(cyl) + offset(hp / 100), mtcars, weights = qsec, x = TRUE, y = TRUE)
names(fit); names(summary(fit)); fit$qr$qr[1:3, ]; fit$qr$qraux; fit$effects[1:6]; fit$assign; summary(fit)
str(lm(dist ~ speed, cars)[1:9])
#: empty-and-saturated
d <- data.frame(x = 1:6, y = c(1, 3, 2, 5, 4, 7))
lm(y ~ 0, d); summary(lm(y ~ 0, d)); summary(lm(y ~ x, d[1:2, ])); anova(lm(y ~ 1, d))
coef(lm(mpg ~ ., mtcars[1:5, ]))
#: correlations
d <- data.frame(x = 1:6, y = c(1, 3, 2, 5, 4, 7), z = 2 * (1:6), g = gl(2, 3))
print(summary(lm(y ~ x + z + g, d), correlation = TRUE), digits = 3, signif.stars = FALSE)
vcov(lm(y ~ x + z, d)); confint(lm(y ~ x + z, d), level = 0.9)
#: textbook-data-round-alike
summary(lm(weight ~ group, PlantGrowth)); summary(lm(y1 ~ x1, anscombe)); lm(yield ~ N * P, npk)
summary(lm(extra ~ group + ID, sleep))
#: bad-input
why <- function(x) tryCatch(x, error = conditionMessage, warning = conditionMessage)
why(lm(mpg ~ log(am), mtcars)); why(lm(log(am) ~ wt, mtcars)); why(lm(mpg ~ wt, mtcars, weights = -wt))
why(lm(mpg ~ wt, mtcars, subset = wt > 10)); why(lm(mpg ~ mpg + wt, mtcars)); why(lm(Species ~ ., iris))
why(lm(mpg ~ wt + I(2 * wt), mtcars, singular.ok = FALSE)); why(lm(mpg ~ wt + g, cbind(mtcars, g = "a")))
why(summary(lm(I(2 * wt) ~ wt, mtcars))); why(lm.fit(cbind(1, c(1, NA, 3)), 1:3))
#: bad-new-data
why <- function(x) tryCatch(x, error = conditionMessage, warning = conditionMessage)
fit <- lm(Sepal.Length ~ Species + Petal.Length, iris)
why(predict(fit, data.frame(Species = c("a", "b"), Petal.Length = 1)))
why(predict(fit, data.frame(Species = "setosa", Petal.Length = "1")))
why(suppressWarnings(predict(fit, data.frame(Species = 1, Petal.Length = 1))))
why(predict(lm(cars$dist ~ cars$speed), data.frame(speed = 1:2)))
predict(fit, list(Species = c("virginica", NA), Petal.Length = c(5, 5)))
#: rank-deficient-prediction
d <- data.frame(x = 1:6, y = c(1, 3, 2, 5, 4, 7), z = 2 * (1:6)); new <- data.frame(x = 1:2, z = 2)
fit <- lm(y ~ x + z, d)
tryCatch(predict(fit, new), warning = conditionMessage); suppressWarnings(predict(fit, new))
predict(fit, new, rankdeficient = "NA"); predict(fit, d[1:2, ], interval = "confidence")
#: prediction-by-term
fit <- lm(mpg ~ wt + factor(cyl), mtcars)
predict(fit, mtcars[1:3, ], type = "terms", se.fit = TRUE, interval = "confidence")
head(predict(fit, type = "terms", terms = "wt"), 2); head(resid(fit, "partial"), 2)
#: weighted-prediction
fit <- lm(dist ~ speed, cars, weights = 1 / speed, offset = speed); new <- data.frame(speed = c(5, 20))
predict(fit, new, interval = "prediction", weights = ~ 1 / speed)
predict(fit, new, interval = "prediction", pred.var = 100, se.fit = TRUE)
head(weighted.residuals(fit)); logLik(fit, REML = TRUE); extractAIC(fit); deviance(fit)
#: excluded-rows
fit <- lm(Ozone ~ Wind, airquality, na.action = na.exclude)
head(cbind(predict(fit, interval = "confidence"), hatvalues(fit), rstudent(fit), cooks.distance(fit)))
head(dfbeta(fit)); nobs(fit)
#: comparisons
a <- lm(mpg ~ wt, mtcars); b <- update(a, ~ . + hp)
anova(b, a, test = "Chisq"); anova(a, b, test = "Cp"); AIC(a, b); BIC(a, b)
tryCatch(anova(a, update(b, subset = -1)), error = conditionMessage)
#: influence
fit <- lm(mpg ~ wt + factor(cyl), mtcars[1:7, ])
measures <- influence.measures(fit); measures; summary(measures)
covratio(lm(dist ~ speed, cars[1:6, ])); rstandard(fit, type = "predictive"); hat(1:4)
#: several-responses
fit <- lm(cbind(mpg, hp) ~ wt + factor(am), mtcars)
fit; summary(fit); vcov(fit); anova(fit); anova(update(fit, ~ wt), fit, test = "Wilks")
sigma(fit); predict(fit, mtcars[1:2, ]); confint(fit)
#: aliases-and-all-levels
alias(aov(yield ~ block + N * P * K, npk)); dummy.coef(lm(yield ~ block + N * P, npk))
dummy.coef(lm(mpg ~ wt * am, transform(mtcars, am = factor(am))))
#: direct-fits
x <- cbind(one = 1, speed = cars$speed)
lm.fit(x, cars$dist)[c("coefficients", "rank", "df.residual")]; lm.wfit(x, cars$dist, cars$speed)$coefficients
.lm.fit(x, cars$dist)$coefficients; lsfit(cars$speed, cars$dist)$coefficients
#: simulated-responses
set.seed(3); simulate(lm(dist ~ speed, cars[1:4, ]), 2, seed = 1); runif(1)
head(simulate(glm(count ~ spray, poisson, InsectSprays), seed = 2), 3)
simulate(glm(cbind(ncases, ncontrols) ~ alcgp, binomial, esoph), seed = 3)[[1]][1:3, ]
#: fits-outlive-their-data
set.seed(1); x <- rnorm(100); y <- rnorm(100); fit <- lm(y ~ x, model = FALSE)
y[1] <- 100; x[2] <- 50; resid(fit)[1:2]; fit$effects[1:3]; fit$qr$qr[2, ]
saveRDS(glm(am ~ wt, binomial, mtcars), "fit.rds"); back <- readRDS("fit.rds")
coef(summary(back)); predict(back, data.frame(wt = 3), type = "response"); anova(back)$Deviance
#: time-series-and-columns
fit <- lm(Nile ~ time(Nile)); fit; head(resid(fit)); lm(mtcars$mpg ~ mtcars[, "wt"] + mtcars[["hp"]])
lm(trees); coef(lm(scale(mpg) ~ scale(wt) - 1, mtcars)); coef(lm(I(mpg > 20) ~ wt, mtcars))
coef(lm("dist ~ speed", cars)); do.call("lm", list(dist ~ speed, data = quote(cars)))
#: qr-objects
x <- cbind(a = 1, b = 1:4, c = 2:5, d = c(1, 4, 9, 15)); q <- qr(x); y <- c(1, 3, 2, 6)
q; qr.coef(q, y); qr.fitted(q, y); qr.resid(q, y); qr.Q(q); qr.R(q); qr.X(q); qr.qty(q, y)
qr.solve(x[, -3], y); solve(qr(diag(2) + 1)); tryCatch(qr.solve(x, y), error = conditionMessage)
#: qr-by-size
q <- qr(cbind(1:4, c(9, 2, 30, 1)), LAPACK = TRUE); q$pivot; qr.R(q); qr.coef(q, c(1, 3, 2, 6))
#: wider-frames
fit <- lm(Wind ~ Temp, airquality, subset = 3:6)
expand.model.frame(fit, ~ Ozone); expand.model.frame(fit, "Ozone", na.expand = TRUE); is.empty.model(fit)
#: more-columns-than-rows
fit <- lm(mpg ~ ., mtcars[1:4, ])
predict(fit, mtcars[3:6, ], rankdeficient = "NA")
#: saturated-anova-prints-nan
suppressWarnings(anova(lm(mpg ~ wt, mtcars[c(1, 3), ])))
#: contrasts-in-formulas-keep-level-names
coef(lm(weight ~ C(group, treatment, base = 3), PlantGrowth))
attr(C(PlantGrowth$group, contr.treatment), "contrasts")
#: one-standard-error-has-no-name
predict(lm(mpg ~ wt + hp, mtcars), data.frame(wt = 3, hp = 100), se.fit = TRUE)$se.fit
predict(glm(am ~ wt, binomial, mtcars), data.frame(wt = 3), "response", se.fit = TRUE)$se.fit
#: lsfit-reports
fit <- lsfit(trees[1:2], trees$Volume)
ls.print(fit)
str(ls.diag(fit))
