"""Forecasts that model the seasonally adjusted series, and repeat the last seasonal pattern."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Unsupported, builtin, invoke, labelled
from rlite.library.forecast.forecasts import LEVELS, Request
from rlite.library.forecast.inputs import Scale, Series, as_called, in_order, model_of
from rlite.library.forecast.seasons import (
    WINDOWS,
    decomposition,
    seasonal_parts,
    seasonally_adjusted,
)
from rlite.toolkit.fields import with_fields, without_nulls
from rlite.toolkit.fit_checks import own
from rlite.values import (
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    inherits,
    length,
    row_count,
)

_METHODS = 'method = c("ets", "arima", "naive", "rwdrift"), etsmodel = "ZZN"'
_GROWTH = "allow.multiplicative.trend = allow.multiplicative.trend"


def _model_of(x: Value, method: str, form: Value, xreg: Value, dots: Dots, shown: str) -> List:
    if xreg is not None and method != "arima":
        raise RError("xreg arguments can only be used with an ARIMA model")
    if method == "arima":
        return invoke("forecast::auto.arima", labelled(x, "x"), dots, seasonal=False, xreg=xreg)
    fit = invoke("forecast::ets", labelled(x, "x"), dots, model=form)
    return as_called(fit, f"ets(y = {shown}, model = etsmodel, {_GROWTH})")


def _ahead(model: Value, steps: int, xreg: Value) -> List:
    regressors = {} if xreg is None else {"xreg": xreg}
    return invoke(own("forecast", "forecast"), model, h=steps, level=80.0, **regressors)


def _with_seasons(parts: Value, inner: List, name: Value, request: Request, scale: Scale) -> List:
    """A forecast of the whole series, from one of the adjusted series with an interval of 80%."""
    adjusted, seasons = Series.of(seasonally_adjusted(parts)), seasonal_parts(parts)
    season, means = sum(seasons.values()), as_doubles(inner.get("mean"))
    errors = (as_doubles(inner.get("upper")) - means) / as_number(invoke("qnorm", 0.9))
    future = sum(np.resize(part[-period:], request.steps) for period, part in seasons.items())
    fields = {
        "method": f"STL +  {as_string(inner.get('method'))}",
        "model": inner.get("model"),
        "x": adjusted.timed(scale.back(adjusted.values + season)),
        "series": name,
        "fitted": adjusted.timed(scale.back(as_doubles(inner.get("fitted")) + season)),
        "residuals": inner.get("residuals"),
    }
    made = request.ascending().result(fields, means + future, errors, scale)
    return in_order(made, "model mean level x upper lower fitted method residuals")


_FROM_PARTS = f"""object, {_METHODS}, h = NULL, {LEVELS}, lambda = NULL, biasadj = FALSE, xreg = NULL,
    newxreg = NULL, ..."""


@builtin(f"forecast.stl({_FROM_PARTS})")
@builtin(f"forecast.mstl({_FROM_PARTS})")
def forecast_decomposition(
    parts: Value, method: Choice, form: Value, count: int | None, level: Value, fan: bool, power: Value,
    gives_means: bool, xreg: Value, newxreg: Value, dots: Dots,
) -> List:  # fmt: skip
    """Forecast the seasonally adjusted series by `method`, and add the last seasonal pattern."""
    x = seasonally_adjusted(parts)
    count = (count or 2 * Series.of(x).period) if newxreg is None else row_count(newxreg)
    request = Request.of(count, level, fan)
    if method in ("naive", "rwdrift"):
        drifts = method == "rwdrift"
        inner = invoke("forecast::rwf", labelled(x, "x"), count, drifts, 80.0)
        call = f"rwf(y = x, h = h, drift = {str(drifts).upper()}, level = level)"
        inner = with_fields(inner, model=as_called(inner.get("model"), call))
    else:
        inner = _ahead(_model_of(x, method, form, xreg, dots, "na.interp(x)"), count, newxreg)
    return _with_seasons(parts, inner, None, request, Scale.of(power, gives_means))


def _decomposed(
    y: Value, scale: Scale, windows: Value, trend_window: Value, is_robust: bool
) -> Value:
    if Series.of(y).period == 1:
        raise RError("y is not a seasonal ts object")
    settings = Dots([trend_window, is_robust], ("t.window", "robust"))
    return decomposition(y, scale.power, None, 2, windows, settings)


@builtin(
    f"""stlf(y, h = frequency(y) * 2, {WINDOWS}, t.window = NULL, robust = FALSE, lambda = NULL,
    biasadj = FALSE, ...)"""
)
def forecast_by_stl(
    context: Context, y: Value, count: int, windows: Value, trend_window: Value, is_robust: bool,
    power: Value, gives_means: bool, dots: Dots,
) -> List:  # fmt: skip
    """Decompose a seasonal series by STL, and forecast from that; `...` has `method` and `level`."""
    scale = Scale.of(power, gives_means, Series.of(y))
    parts = _decomposed(y, scale, windows, trend_window, is_robust)
    scaling: Any = {"lambda": scale.power, "biasadj": gives_means}
    made = invoke("forecast::forecast.mstl", parts, dots, h=count, **scaling)
    return invoke("[[<-", made, "series", value=context.label("y"))


@builtin(
    f"""stlm(y, {WINDOWS}, t.window = NULL, robust = FALSE, method = c("ets", "arima"),
    modelfunction = NULL, model = NULL, etsmodel = "ZZN", lambda = NULL, biasadj = FALSE, xreg = NULL, ...)"""
)
def model_by_stl(
    context: Context, y: Value, windows: Value, trend_window: Value, is_robust: bool, method: Choice,
    fitter: Function | None, _earlier: Unsupported, form: Value, power: Value, gives_means: bool,
    xreg: Value, dots: Dots,
) -> List:  # fmt: skip
    """Decompose a series by STL, and fit the adjusted series by `method` or `modelfunction`."""
    scale = Scale.of(power, gives_means, x := Series.of(y))
    parts = _decomposed(y, scale, windows, trend_window, is_robust)
    adjusted = seasonally_adjusted(parts)
    if fitter is None:
        model = _model_of(adjusted, method, form, xreg, dots, "x")
    else:
        model = invoke(fitter, labelled(adjusted, "x.sa"), dots, **without_nulls({"xreg": xreg}))
        model = invoke("[[<-", model, "x", value=adjusted)
    inner = _ahead(model, 1, None) if inherits(model, "ar") else model
    if length(fitted := invoke("fitted", inner)) != len(x.values):
        raise RError("the model must have a fitted value for each observation")
    whole = as_doubles(fitted) + sum(seasonal_parts(parts).values())
    fields = {
        "stl": parts,
        "model": model,
        "modelfunction": fitter,
        "lambda": scale.field,
        "x": x.timed(),
        "series": context.label("y"),
        "m": x.timing.frequency,
        "fitted": x.timed(scale.back(whole)),
        "residuals": invoke("residuals", inner),
    }
    return model_of(fields, "stlm")


@builtin(
    f"""forecast.stlm(object, h = 2 * object$m, {LEVELS}, lambda = object$lambda,
    biasadj = attr(lambda, "biasadj"), newxreg = NULL, ...)"""
)
def forecast_stl_model(
    fit: List, count: int, level: Value, fan: bool, power: Value, gives_means: Value, newxreg: Value,
    _dots: Ignored,
) -> List:  # fmt: skip
    """Forecast from a fit of `stlm`."""
    request = Request.of(count if newxreg is None else row_count(newxreg), level, fan)
    inner = _ahead(fit.get("model"), request.steps, newxreg)
    return _with_seasons(
        fit.get("stl"), inner, fit.get("series"), request, Scale.of(power, gives_means)
    )
