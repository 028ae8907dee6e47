#: stepwise-forms
suppressMessages(library(gam)); data(gam.data); data(kyphosis)
scope <- list(x = ~ 1 + x + s(x, 4) + s(x, 6), z = ~ 1 + z + s(z, 4))
invisible(step.Gam(gam(y ~ x + z, data = gam.data), scope, trace = 2))
best <- step.Gam(gam(Kyphosis ~ Age + Number + Start, binomial, kyphosis), gam.scope(kyphosis, arg = "df=3"))
best; best$anova[, 1:2]$To; gam.scope(kyphosis, form = FALSE)
broom::tidy(best); broom::glance(best)

#: missing-predictors-and-kept-parts
suppressMessages(library(gam)); data(gam.data)
gam(Ozone^(1/3) ~ lo(Solar.R) + lo(Wind, Temp), data = airquality, na.action = na.gam.replace)
str(na.gam.replace(data.frame(a = c(1, NA, 3), f = factor(c("u", NA, "v")))))
fit <- gam(y ~ s(x), data = gam.data, model = FALSE, y = FALSE, start = c(0, 1))
fit; c("model", "y") %in% names(fit); coef(fit)
