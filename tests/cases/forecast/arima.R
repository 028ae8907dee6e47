#: stepwise_search
library(forecast)
auto.arima(LakeHuron, trace = TRUE)
auto.arima(log(JohnsonJohnson), trace = TRUE, max.P = 1, max.Q = 1)
#: approximate_and_full_search
library(forecast)
fit <- auto.arima(treering[1:170], trace = TRUE, max.p = 2, max.q = 2)
auto.arima(lh, stepwise = FALSE, max.order = 2, ic = "bic", trace = TRUE)
c(ndiffs(BJsales), ndiffs(lh), ndiffs(austres), nsdiffs(UKgas), nsdiffs(nottem))
#: drift_scale_and_refit
library(forecast)
fit <- Arima(window(airmiles, end = 1955), c(0, 1, 1), include.drift = TRUE, lambda = 0.5)
summary(fit)
ahead <- forecast(fit, h = 5, level = 90)
ahead
accuracy(ahead, airmiles)
forecast(fit, h = 2, biasadj = TRUE)
Arima(airmiles, model = fit)
arimaorder(fit)
#: regressors
library(forecast)
fit <- Arima(LakeHuron, c(2, 0, 0), xreg = cbind(year = 1:98))
fit
forecast(fit, xreg = cbind(year = 99:101))
checkresiduals(fit, plot = FALSE)
tryCatch(forecast(fit), error = conditionMessage)
#: fits_of_stats
library(forecast)
forecast(arima(USAccDeaths, c(0, 1, 1), c(0, 1, 1)), h = 3)
forecast(ar(lh), h = 2)
forecast(HoltWinters(UKgas), h = 2)
accuracy(arima(lh, c(1, 0, 0)))
