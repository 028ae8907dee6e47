#: chosen_model
library(forecast)
fit <- ets(airmiles)
summary(fit)
forecast(fit, h = 3)
coef(fit)
forecast(Nile, h = 2)
#: seasons
library(forecast)
fit <- ets(UKgas, "MAM", damped = FALSE)
fit
forecast(fit, h = 6)
forecast(ets(USAccDeaths, "ANA"), h = 14, level = 95)
forecast(ets(JohnsonJohnson, "MAA", damped = TRUE), h = 6)
#: named_methods
library(forecast)
summary(ses(Nile, h = 2))
holt(WWWusage, h = 3, damped = TRUE)
hw(UKgas, h = 5, seasonal = "multiplicative", damped = TRUE)
ses(Nile, h = 1, initial = "simple", alpha = 0.2)
holt(airmiles, h = 2, initial = "simple", alpha = 0.8, beta = 0.2)
#: refusals
library(forecast)
for (model in c("ANA", "AAM", "MNN")) print(tryCatch(ets(Nile - 900, model), error = conditionMessage))
#: short_series_and_theta
library(forecast)
ses(c(3, 5, 4, 6, 8), h = 1)
thetaf(UKgas, h = 2)
dm.test(residuals(naive(Nile))[-1], residuals(meanf(Nile))[-1], h = 2)
forecast(StructTS(Nile, "level"), h = 1)
#: fixed_rate_and_simulation
library(forecast)
ses(Nile, alpha = 0.3, h = 2)
set.seed(1)
simulate(ets(UKgas, "MAM"), 5)
simulate(Arima(LakeHuron, c(1, 0, 1)), 3)
simulate(Arima(airmiles, c(0, 1, 1), include.drift = TRUE), 3, seed = 4)
#: outliers
library(forecast)
spoilt <- replace(UKgas, c(10, 30), c(NA, 2000))
tsoutliers(spoilt)
tsclean(replace(Nile, c(3, 9), c(NA, 5000)))[1:10]
monthdays(ts(1:3, start = 2020, frequency = 12))
pdf(NULL); autoplot(mstl(UKgas)); gglagplot(UKgas, 4)
