#: autocorrelations
a <- acf(lh, plot = FALSE, lag.max = 4); a; a[1:2]; pacf(ldeaths, plot = FALSE, lag.max = 3)
ccf(mdeaths, fdeaths, plot = FALSE, lag.max = 2); acf(cbind(mdeaths, fdeaths), plot = FALSE, lag.max = 1)
acf(presidents, 3, "cov", FALSE, na.pass); Box.test(lh, 3, "Ljung", 1)$p.value
ARMAacf(c(1, -0.25), 1, lag.max = 5); ARMAacf(0.5, 0.3, 4, pacf = TRUE); ARMAacf(ma = 0.4, lag.max = 3); ARMAtoMA(0.5, 0.4, 4)
#: filters
filter(1:5, rep(1 / 3, 3)); c(filter(1:5, 1:2, circular = TRUE)); c(filter(1:4, c(0.5, 0.2), "r", init = 1:2)); embed(1:4, 2); toeplitz(1:3)
#: fourier
round(fft(c(1, 4, 2)), 6); Re(fft(fft(1:4), inverse = TRUE)); nextn(c(13, 1001)); zapsmall(convolve(1:3, c(0, 1, 0.5), type = "o"))
s <- spectrum(ldeaths, spans = c(3, 5), plot = FALSE); head(s$spec); s$df; s$bandwidth; head(spec.pgram(lh, plot = FALSE)$spec)
#: decompositions
d <- decompose(UKgas, "mult"); d$figure; head(d$trend); head(d$random)
head(stl(nottem, "periodic")$time.series, 3); tail(stl(head(log(UKgas), -1), 7, robust = TRUE)$time.series, 3)
#: holt-winters
fit <- HoltWinters(co2); fit; predict(fit, 3, TRUE); head(residuals(fit))
fit <- HoltWinters(AirPassengers, seasonal = "mult"); fit$SSE; predict(fit, 14, TRUE)[c(1, 11:14), ]
fit <- HoltWinters(Nile, gamma = FALSE, beta = FALSE); fit; predict(fit, 2)
HoltWinters(uspop, gamma = FALSE); head(fitted(HoltWinters(UKgas, 0.3, FALSE, 0.2)), 2)
#: autoregressions
fit <- ar(lh); fit; predict(fit, n.ahead = 2); ar(lh, method = "burg"); ar.ols(lh); ar.yw(LakeHuron, FALSE, 2)
#: arima
fit <- arima(lh, c(1, 0, 1)); fit; predict(fit, 3); AIC(fit); confint(fit)
fit <- arima(USAccDeaths, c(0, 1, 1), c(0, 1, 1)); fit; predict(fit, 2)
arima(lh, c(3, 0, 0), method = "CSS"); arima(presidents, c(1, 0, 0)); arima(Nile, c(0, 1, 0))
arima(LakeHuron, c(2, 0, 0), xreg = time(LakeHuron) - 1920)
arima(lh, c(2, 0, 1), fixed = c(NA, 0, NA, NA), transform.pars = FALSE); arima(log(UKgas), c(1, 0, 0), c(1, 1, 0))
#: arima-simulation
set.seed(1); c(arima.sim(list(ar = c(0.8, -0.4), ma = 0.3), 5, sd = 2)); arima.sim(list(order = c(1, 1, 0), ar = 0.7), 4)
#: unit-roots
PP.test(lh); Box.test(lh)
#: autoregressive-spectrum
s <- spec.ar(lh, 4, plot = FALSE); s$spec; s$method; spectrum(ldeaths, method = "ar", plot = FALSE)$spec[1:2]
#: structural-models
StructTS(Nile, "level")
StructTS(Nile, "trend")
fit <- StructTS(log10(UKgas), "BSM")
fit
round(fit$loglik, 2)
round(head(fitted(fit), 3), 3)
lapply(predict(fit, 2), round, 3)
#: coefficients-from-autocorrelations
round(acf2AR(ARMAacf(c(0.6, 0.3, -0.2))), 6)
