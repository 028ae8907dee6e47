#: terms-attributes
t <- terms(y ~ a * b + offset(w) + s(x), specials = c("s", "t"))
attributes(t)[c("variables", "offset", "factors", "term.labels", "specials", "order")]
attr(terms(y ~ a:b + a:c + `odd name`, keep.order = TRUE), "factors")
attr(terms(~ 1), "factors"); attr(delete.response(t), "offset"); labels(t)
#: operators
show <- function(f) cat(attr(terms(f), "term.labels"), "|", attr(terms(f), "intercept"), "\n")
show(y ~ a * (b + c) * d); show(y ~ (a + b) / (c + d)); show(y ~ (a + b) %in% (c + d))
show(y ~ (a + b + c + d)^3); show(y ~ -a + b - (1 + c)); show(y ~ a + b - a + a); show(y ~ x + I(x^2L))
for (f in c(y ~ 2 + a, y ~ "a", y ~ a^b, y ~ .)) print(tryCatch(terms(f), error = conditionMessage))
#: dot
d <- data.frame(y = 1, a = 1, `b c` = 2, check.names = FALSE)
for (f in c(y ~ ., log(y) ~ .^2, y ~ . - a, y ~ a:.)) print(formula(terms(f, data = d)))
names(coef(lm(mpg ~ . + I(wt^2) + hp:wt, mtcars[c("mpg", "hp", "wt")])))
names(coef(lm(mpg ~ I(wt^2) + ., mtcars[c("mpg", "hp", "wt")])))
#: update
update(y ~ a + b, . ~ . * c - 1); update(y ~ a + offset(w), ~ . - a); update(~ a, z ~ . + b)
update(y ~ a + (1 | g), . ~ . + b); update(y + z ~ a, 2 * . ~ .); update(y ~ a, "~ . + b")
fit <- lm(mpg ~ wt, mtcars, subset = am == 1)
update(fit, . ~ . + hp, subset = NULL, weights = qsec, evaluate = FALSE)
#: building-formulas
as.formula("y ~ a"); reformulate(c("a", "b:c"), quote(log(y)), intercept = FALSE); formula(trees)
f <- y ~ a + b; f[[3]]; length(f); f[-2]; as.character(f); deparse(f); format(f); f[[2]] <- quote(z); f
all.vars(f); all.names(f); f == (z ~ a + b); identical(f, z ~ a + b); environment(f)
tryCatch(as.formula("a"), error = conditionMessage); tryCatch(as.formula(1), error = conditionMessage)
#: dropping-terms
t <- terms(lm(mpg ~ poly(hp, 2) + wt + offset(qsec), mtcars))
formula(drop.terms(t, 2, keep.response = TRUE)); formula(t[-1]); attr(t[1], "predvars")[[3]]
#: model-frames
mf <- model.frame(Ozone ~ log(Wind) + poly(Temp, 2), airquality, subset = Day < 3, weights = Day)
mf; attr(mf, "na.action"); attr(terms(mf), "dataClasses"); model.weights(mf); model.response(mf)
head(model.frame(~ Ozone, airquality, na.action = na.pass)); head(get_all_vars(log(dist) ~ speed, cars), 2)
y <- c(a = 1, a = 2, b = 4); resid(lm(y ~ 1))
#: model-frame-errors
why <- function(x) tryCatch(x, error = conditionMessage)
x <- 1:3; y <- 1:4
why(lm(y ~ x)); why(lm(y ~ nowhere)); why(lm(mpg ~ mean, mtcars)); why(lm(y ~ x, matrix(1:4, 2)))
why(lm(Ozone ~ Wind, airquality, na.action = na.fail)); why(lm(x ~ z, list(z = list(1, 2, 3))))
#: model-matrices
model.matrix(~ a + b, list(a = c(TRUE, NA, FALSE), b = cbind(1:3, 2)))
d <- data.frame(f = gl(3, 1), g = c("b", "A", "a"), day = as.Date("2020-01-01") + 0:2)
model.matrix(~ 0 + f:day + g, d); model.matrix(~ f, d, contrasts.arg = list(f = diag(3)))
model.matrix(~ f, d[0, ]); model.matrix(~ f, model.frame(~ f, d[c(1, NA), ], na.action = na.pass))
#: contrasts
contr.poly(4); contr.helmert(letters[1:3]); contr.SAS(3); contr.treatment(3, base = 2); contr.sum(3, FALSE)
g <- gl(3, 1); contrasts(g) <- cbind(first = c(1, 0, -1)); contrasts(g)
contrasts(g, 1) <- contr.poly(3); g; C(gl(3, 1), contr.treatment, base = 3); contrasts(c(TRUE, FALSE))
options(contrasts = c("contr.sum", "contr.poly")); coef(lm(breaks ~ wool * tension, warpbreaks))
#: polynomial-bases
p <- poly(c(1, 2, 4, 7, 11), 2); p; predict(p, c(3, NA)); poly(1:3, c(2, 5, 3), degree = 2, raw = TRUE)
predict(lm(mpg ~ poly(wt, hp, degree = 2), mtcars), mtcars[1:2, ])
predict(lm(mpg ~ stats::poly(wt, 3) + scale(hp, scale = FALSE), mtcars), mtcars[1, ])
tryCatch(poly(c(1, 1, 2), 2), error = conditionMessage); tryCatch(poly(c(1, NA, 2)), error = conditionMessage)
