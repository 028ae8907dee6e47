"""Checking the residuals of a time series model by eye."""

from __future__ import annotations

import math

from rlite.engine import Ignored, builtin, generic, invoke
from rlite.values import List, as_number, double

generic("tsdiag(object, gof.lag, ...)", "Draw diagnostics for a time series model.")


@builtin("tsdiag.StructTS(object, gof.lag = 10, ...)", visible=False)
@builtin("tsdiag.Arima(object, gof.lag = 10, ...)", visible=False)
def tsdiag(fit: List, lags: int, _dots: Ignored) -> None:
    """Draw the standardised residuals, their autocorrelations and Ljung-Box p-values."""
    errors, before = fit.get("residuals"), invoke("par", mfrow=double([3, 1]))
    try:
        standardised = invoke("/", errors, math.sqrt(as_number(fit.get("sigma2") or 1.0)))
        invoke("plot", standardised, type="h", main="Standardized Residuals", ylab="")
        invoke("abline", h=0.0)
        invoke("acf", errors, main="ACF of Residuals", na_action="na.pass")
        tests = (invoke("Box.test", errors, lag + 1, "Ljung-Box") for lag in range(lags))
        p_values = double([test.get("p.value") for test in tests])
        titles = {"xlab": "lag", "ylab": "p value", "main": "p values for Ljung-Box statistic"}
        invoke("plot", p_values, ylim=double([0, 1]), **titles)
        invoke("abline", h=0.05, lty=2, col="blue")
    finally:
        invoke("par", before)
