#: printing-series
ts(matrix(1:4, 2), start = c(2000, 2), frequency = 4); ts(cbind(a = 1:2, b = c(2.5, NA)), start = 3)
ts(1:9, frequency = 7); ts(1:3, frequency = 12, start = c(2000, 2)); ts(c(1.5, NA, 3), start = 1.5)
ts(matrix(1:4, 2), frequency = 7); print(ts(1:9, frequency = 7), calendar = TRUE); ts(c("a", "b"), frequency = 4)
ts(1:3, frequency = 365.25, start = 2000); ts(1:2, start = 1, end = 5); ts(1:3, end = c(2001, 1), frequency = 12)
print(ts(c(pi, 10), frequency = 4), digits = 3); ts(cbind(a = 1:2, b = 3:4), frequency = 12)
#: time-base
x <- ts(1:8, start = c(2000, 2), frequency = 4)
start(x); end(x); frequency(x); deltat(x); time(x); cycle(x); tsp(lag(x, -2)); is.ts(x); time(1:2)
#: windows
x <- ts(1:8, start = 2000, frequency = 4)
window(x, 2001); window(x, c(2000, 2), frequency = 1); window(x, 1999.5, 2000, extend = TRUE); head(x, 2); tail(x, 2)
tryCatch(window(x, 2005), error = conditionMessage); window(x, 2001, 2001.25) <- 0L; x
#: arithmetic-on-shared-times
x <- ts(c(1, 4, 9, 16, 25, 36), start = 2000, frequency = 4)
x - lag(x, -1); -x; x > 4; log(x); diff(x, 2); diffinv(diff(x), xi = 1); aggregate(x, 2, mean)
m <- cbind(x, y = lag(x)); m; m[, "y"]; m[2, ]; m * x; ts.intersect(x, lag(x, 3)); na.omit(m[, 1])
tryCatch(x[20] <- 1, error = conditionMessage); tryCatch(x + ts(1:2), error = conditionMessage)
#: smoothing-kernels
kernel("modified.daniell", c(1, 1))
kernel("fejer", 2, r = 2)
kernapply(window(lh, end = 8), kernel("daniell", 1))
spec.pgram(lh, kernel("daniell", 2), plot = FALSE)[c("df", "bandwidth")]
cpgram(lh)
#: summary-of-stl
summary(stl(log(UKgas), "periodic"))
#: autoregression-by-likelihood
ar(lh, method = "mle")
#: head-of-a-series-keeps-names
head(resid(lm(lh ~ time(lh), na.action = NULL)), 3)
#: spectra-are-drawn
spectrum(lh)
spec.pgram(lh, kernel("daniell", 2), taper = 0, log = "no")$df
spec.ar(lh, log = "dB")
plot(spectrum(lh, spans = 3, plot = FALSE), add = TRUE, col = 2)
#: month-plot-of-a-decomposition
print(monthplot(stl(nottem, "periodic"), choice = "trend"))
