"""Random continuations of a series, by its model."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.forecast.forecasts import response_of
from rlite.library.forecast.inputs import Scale, Series
from rlite.library.forecast.smoothing import Form, rates_of
from rlite.library.stats.series.timing import series
from rlite.numerics.exponential_smoothing import ahead, smooth
from rlite.numerics.time_series import recursive_filter
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    checked_length,
    names_of,
    shaped,
    unsupported,
)

_ARGUMENTS = """object, nsim = length(object$x), seed = NULL, future = TRUE, bootstrap = FALSE,
    innov = NULL, ..."""


def _shocks(fit: List, count: int, seed: Value, given: Value) -> Array:
    if count < 1:
        raise RError("nsim must be positive")
    if given is not None:
        if len(shocks := as_doubles(given)) != count:
            raise RError("Length of innov must be equal to nsim")
        return shocks
    if seed is not None:
        invoke("set.seed", seed)
    return as_doubles(
        invoke("rnorm", checked_length(count), 0.0, np.sqrt(as_number(fit.get("sigma2"))))
    )


@builtin(f"simulate.ets({_ARGUMENTS})")
def simulate_ets(
    fit: List,
    count: int,
    seed: Value,
    _future: Unsupported,
    _bootstrap: Unsupported,
    given: Value,
    _dots: Ignored,
) -> Value:
    """`nsim` further observations, from normal innovations or from those in `innov`."""
    form, rates, x = Form.of(fit), rates_of(fit), Series.of(fit.get("x"))
    states, path = (
        np.tile(shaped(fit.get("states"))[-1], (2, 1)),
        _shocks(fit, count, seed, given).copy(),
    )
    for at, shock in enumerate(path.tolist()):
        mean = ahead(states[:1], rates[3], form.has_slope, form.season_code, 1)[0, 0]
        path[at] = mean * (1 + shock) if form.error == "M" else mean + shock
        smooth(
            path[at : at + 1],
            rates,
            int(form.has_slope),
            form.season_code,
            x.period,
            states.ravel(),
            np.empty(1),
        )
        states[0] = states[1]
    return series(Scale.of(fit.get("lambda")).back(path), x.timing.following(count))


@builtin(f"simulate.Arima({_ARGUMENTS}, lambda = object$lambda)")
def simulate_arima(
    fit: List,
    count: int,
    seed: Value,
    _future: Unsupported,
    _bootstrap: Unsupported,
    given: Value,
    _dots: Ignored,
    power: Value,
) -> Value:
    """`nsim` further observations, from normal innovations or from those in `innov`."""
    x, scale, model = Series.of(response_of(fit)), Scale.of(power), fit.get("model")
    pairs = list(zip(names_of(fit.get("coef")) or [], as_doubles(fit.get("coef")), strict=True))
    slopes = dict(pairs[as_integers(fit.get("arma"))[:4].sum() :])
    if slopes.keys() - {"intercept", "drift"}:
        unsupported("simulating a model with regressors")
    shocks, size = (
        np.r_[as_doubles(fit.get("residuals")), _shocks(fit, count, seed, given)],
        len(x.values),
    )
    line = slopes.get("intercept", 0) + slopes.get("drift", 0) * np.arange(1, len(shocks) + 1)
    ar = -np.convolve(*(np.r_[1, -as_doubles(model.get(name))] for name in ("phi", "Delta")))[1:]
    driven = np.convolve(shocks, np.r_[1, as_doubles(model.get("theta"))])[size : len(shocks)]
    before = np.r_[np.zeros(len(ar)), scale.forward(x.values) - line[:size]][size:]
    return series(
        scale.back(recursive_filter(driven, ar, before) + line[size:]), x.timing.following(count)
    )
