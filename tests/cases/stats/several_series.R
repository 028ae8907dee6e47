#: yule_walker
m <- ts.union(mdeaths, fdeaths)
(fit <- ar(m, order.max = 3))
str(fit, vec.len = 2)
predict(fit, n.ahead = 2, se.fit = FALSE)
ar(m)$aic
ar.yw(m, FALSE, 1)
#: least_squares
m <- ts.union(mdeaths, fdeaths)
(fit <- ar.ols(m, order.max = 2))
fit[c("aic", "asy.se.coef")]
head(fit$resid)
predict(fit, m, n.ahead = 2)
ar.ols(ts.union(BJsales, BJsales.lead))$order
#: other_methods_for_one_series
fit <- ar.burg(lh, var.method = 2)
fit[c("var.pred", "aic", "method")]
ar.mle(lh)
#: partial_correlations
pacf(ts.union(mdeaths, fdeaths), 2, plot = FALSE)
#: coherency
s <- spec.pgram(ts.union(mdeaths, fdeaths, rev = rev(ldeaths)), spans = c(3, 3))
lapply(s[c("spec", "coh", "phase", "snames", "df", "bandwidth")], head, 3)
plot(s, plot.type = "coherency")
plot(s, plot.type = "phase")
#: windows
k <- kernel("daniell", c(1, 2))
c(k[-1:4], df.kernel(k), bandwidth.kernel(k), is.tskernel(k))
kernapply(k, kernel("daniell", 1))
kernapply(cbind(a = 1:8, b = (1:8)^2), k)
spec.taper(ts(1:10), 0.2)
toeplitz2(1:6, 3)
cpgram(ar(lh)$resid)
