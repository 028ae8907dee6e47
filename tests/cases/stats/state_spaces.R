#: kalman
model <- makeARIMA(0.5, 0.3, numeric())
y <- replace(lh[1:8], 4, NA)
run <- KalmanRun(y, model, update = TRUE)
run[1:3]
lapply(attr(run, "mod")[c("a", "P", "Pn")], round, 8)
KalmanLike(y, model, nit = 2L)
lapply(KalmanSmooth(y, model), round, 6)
ahead <- KalmanForecast(3, attr(run, "mod"), TRUE)
ahead[1:2]
KalmanForecast(2, attr(ahead, "mod"))
#: structural
fit <- StructTS(log10(UKgas), "BSM")
names(fit)
round(c(fit$loglik0, fit$model$a), 2)
round(tail(tsSmooth(fit), 3), 3)
round(head(tsSmooth(StructTS(Nile, "level")), 3))
tsdiag(fit)
