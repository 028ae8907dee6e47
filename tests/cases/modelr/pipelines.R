#: grids-errors-and-resamples
library(modelr)
d <- data.frame(x = 1:10, y = c(2, 4, 3, 7, 9, 8, 12, 15, 14, 20), g = c("a", "b"))
fit <- lm(y ~ x + g, d)
sim1 %>% data_grid(x) %>% add_predictions(lm(y ~ x, sim1))
data_grid(d, g, .model = fit)
data_grid(d, x = seq_range(x, 3), g) %>% spread_predictions(fit)
gather_predictions(d[1:2, ], fit, other = fit)
gather_residuals(d[1:2, ], fit)
str(add_residuals(d, fit))
c(rmse(fit, d), mae(fit, d), mape(fit, d), rsae(fit, d), rsquare(fit, d[1:5, ]))
qae(fit, d)
seq_range(1:10, 3, trim = 0.1)
seq_range(1:10, 3, expand = 0.1)
seq_range(c(0.12, 0.93), 5, pretty = TRUE)
list(typical(c("a", "b")), typical(c(TRUE, FALSE)), typical(ordered(1:4)), typical(c(1, 2)))
formulas(~y, a = ~x, b = add_predictors(~x, ~g))
model_matrix(d[1:2, ], y ~ g)
set.seed(1)
resample_partition(d, c(a = 0.3, b = 0.7))
folds <- crossv_kfold(d, 3)
folds
mapply(function(train, test) rmse(lm(y ~ x, train), test), folds$train, folds$test)
crossv_mc(d, 2)$test
bootstrap(d, 10)$strap[[10]]
crossv_loo(d)$test[[2]]
