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
