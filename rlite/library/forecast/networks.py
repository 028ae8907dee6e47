"""Autoregression by an average of small neural networks."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, Unsupported, builtin, invoke
from rlite.library.forecast.arima import Regressors
from rlite.library.forecast.forecasts import Request, path_quantiles
from rlite.library.forecast.inputs import Scale, Series, model_of
from rlite.library.forecast.seasons import interpolate, seasonally_adjusted
from rlite.library.forecast.shocks import Shocks
from rlite.library.stats.series.timing import Timing, series
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_string,
    attr,
    double,
    integer,
    matrix,
    record,
    row_count,
    with_class,
)


def _scaling(values: Array) -> List:
    """The mean and standard deviation of each column, to the last bit as `scale` finds them."""
    scaled = invoke("scale", matrix(values.reshape(len(values), -1)))
    return record({name: attr(scaled, f"scaled:{name}") for name in ("center", "scale")})


def _scaled(values: Array, scaling: List | None) -> Array:
    if scaling is None:
        return values
    return (values - as_doubles(scaling.get("center"))) / as_doubles(scaling.get("scale"))


def _unscaled(values: Array, scaling: List | None) -> Array:
    if scaling is None:
        return values
    return values * as_doubles(scaling.get("scale")) + as_doubles(scaling.get("center"))


def _linear_order(x: Series) -> int:
    """That of the best linear autoregression of the seasonally adjusted series."""
    filled = interpolate(x.timed(), None, False)
    if x.period > 1 and len(x.values) > 2 * x.period:
        filled = seasonally_adjusted(invoke("forecast::mstl", filled))
    return max(as_int(invoke("ar", filled).get("order")), 1)


@builtin(
    """nnetar(y, p = NULL, P = 1, size = NULL, repeats = 20, xreg = NULL, lambda = NULL, model = NULL,
    subset = NULL, scale.inputs = TRUE, ...)""",
    needs="c(p, P) >= 0, repeats >= 1, repeats < 1e6",
)
def network_autoregression(
    context: Context, y: Value, order: int | None, seasonal_order: int, size: int | None, repeats: int,
    xreg: Value, power: Value, _earlier: Unsupported, _subset: Unsupported, is_scaled: bool, dots: Dots,
) -> List:  # fmt: skip
    """Predict a series from its last `p` values and `P` seasons, by `repeats` random networks.

    Each has `size` hidden units. Further arguments, such as `decay`, go to `nnet`.
    """
    x = Series.of(y)
    scale, count = Scale.of(power, x=x), len(x.values)
    values, regressors = scale.forward(x.values), Regressors.of(xreg, count).columns
    if count < 3:
        raise RError("Not enough data to fit a model")
    scaling = _scaling(values) if is_scaled else None
    regressor_scaling = _scaling(regressors) if is_scaled and xreg is not None else None
    values, regressors = _scaled(values, scaling), _scaled(regressors, regressor_scaling)
    order = min(_linear_order(x._replace(values=values)) if order is None else order, count - 1)
    seasonal_order *= x.period > 1 and count >= x.period * seasonal_order + 2
    lags = np.union1d(np.arange(1, order + 1), x.period * np.arange(1, seasonal_order + 1))
    if not len(lags):
        raise RError("'p' and 'P' cannot both be zero")
    times = np.arange(lags[-1], count)
    inputs = np.c_[values[times[:, None] - lags], regressors[times]]
    known = ~np.isnan(inputs.sum(axis=1) + values[times])
    size = round((inputs.shape[1] + 1) / 2) if size is None else size
    data = matrix(inputs[known]), values[times[known]]
    networks = [
        invoke("nnet::nnet", *data, dots, size=size, linout=True, trace=False)
        for _ in range(repeats)
    ]
    fitted = np.full(count, NA_REAL)
    fitted[times[known]] = np.mean(
        [as_doubles(net.get("fitted.values")) for net in networks], axis=0
    )
    fitted = _unscaled(fitted, scaling)
    method = (
        f"NNAR({order},{seasonal_order},{size})[{x.period}]"
        if seasonal_order
        else f"NNAR({order},{size})"
    )
    fields = {
        "x": x.timed(),
        "m": float(x.period),
        "p": float(order),
        "P": float(seasonal_order),
        "scalex": scaling,
        "scalexreg": regressor_scaling,
        "size": float(size),
        "xreg": xreg,
        "lambda": scale.field,
        "subset": integer(np.arange(count) + 1),
        "model": with_class(List(networks), "nnetarmodels"),
        "nnetargs": invoke("list", dots),
        "fitted": x.timed(scale.back(fitted)),
        "residuals": x.timed(scale.forward(x.values) - fitted),
        "lags": lags.astype(float),
        "series": context.label("y"),
        "method": method,
        "call": context.matched_call(),
    }
    return model_of(without_nulls(fields), "nnetar")


@builtin("print.nnetarmodels(x, ...)")
def print_networks(x: List, _dots: Ignored = None) -> Invisible:
    """Print the number of networks and their shape."""
    write(f"\nAverage of {len(x.data)} networks, each of which is\n")
    invoke("print", x.data[0])
    return Invisible(x)


@builtin('print.nnetar(x, digits = max(3, getOption("digits") - 3), ...)')
def print_network_model(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the lags, the networks' shape and the mean squared error."""
    write(f"Series: {as_string(x.get('series'))} \nModel:  {as_string(x.get('method'))} \n")
    write(f"Call:   {call_text(x.get('call'))}\n")
    print_networks(x.get("model"))
    variance = np.nanmean(as_doubles(x.get("residuals")) ** 2)
    write(f"\nsigma^2 estimated as {formatted(variance, digits)}\n")
    return Invisible(x)


def _paths(fit: List, scale: Scale, regressors: Array, shocks: Array) -> Array:
    """The futures that follow from each row of innovations, each step an input to the next."""
    scaling, lags = fit.get("scalex"), as_integers(fit.get("lags"))
    past = _scaled(scale.forward(as_doubles(fit.get("x"))), scaling)[-lags[-1] :]
    spread = 1 if scaling is None else as_doubles(scaling.get("scale"))
    paths = np.c_[np.tile(past, (len(shocks), 1)), shocks / spread]
    for at, row in enumerate(regressors, len(past)):
        inputs = np.c_[paths[:, at - lags], np.tile(row, (len(paths), 1))]
        if np.isnan(inputs).any():
            raise RError(
                "I can't forecast when there are missing values near the end of the series."
            )
        said = [as_doubles(invoke("predict", net, matrix(inputs))) for net in fit.get("model").data]
        paths[:, at] += np.mean(said, axis=0)
    return scale.back(_unscaled(paths[:, len(past) :], scaling))


@builtin(
    """forecast.nnetar(object, h = if (object$m > 1) 2 * object$m else 10, PI = FALSE,
    level = c(80, 95), fan = FALSE, xreg = NULL, lambda = object$lambda, bootstrap = FALSE,
    npaths = 1000, innov = NULL, ...)"""
)
def forecast_networks(
    fit: List, count: int, with_intervals: bool, level: Value, fan: bool, xreg: Value, power: Value,
    _bootstrap: Unsupported, path_count: int, _innovations: Unsupported, _dots: Ignored,
) -> List:  # fmt: skip
    """Forecast a step at a time. With `PI`, intervals come from `npaths` random futures."""
    if xreg is None and fit.get("xreg") is not None:
        raise RError("No external regressors provided")
    xreg = None if fit.get("xreg") is None else xreg
    request = Request.of(count if xreg is None else row_count(xreg), level, fan)
    scale, timing = Scale.of(power), Timing.of(fit.get("x")).following(request.steps)
    regressors = _scaled(Regressors.of(xreg, request.steps).columns, fit.get("scalexreg"))
    calm = np.zeros((1, request.steps))
    made = {"mean": series(_paths(fit, scale, regressors, calm)[0], timing)}
    if with_intervals:
        errors = fit.get("residuals")
        noise = record({"residuals": errors, "sigma2": invoke("var", errors, na_rm=True)})
        shocks = Shocks(path_count).drawn(noise, request.steps)
        ends = path_quantiles(_paths(fit, scale, regressors, shocks), 0.5 + request.levels / 200)
        names = [f"{formatted(each)}%" for each in request.levels.tolist()]
        made |= {"lower": series(ends[0], timing, names), "upper": series(ends[1], timing, names)}
        made["level"] = double(request.levels)
    return record(dict(fit.items()) | made, "forecast")
