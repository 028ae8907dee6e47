"""Random continuations of a series, by its model."""

from __future__ import annotations

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.forecast.arima import arima_paths, future_regressors
from rlite.library.forecast.forecasts import response_of
from rlite.library.forecast.holt_winters import ets_paths
from rlite.library.forecast.inputs import Scale
from rlite.library.forecast.shocks import Shocks
from rlite.library.stats.series.timing import Timing, series
from rlite.values import Array, List, Value, row_count

_ARGUMENTS = "future = TRUE, bootstrap = FALSE, innov = NULL, ..."


def _one_run(fit: List, count: int, seed: Value, resampled: bool, given: Value) -> Array:
    if seed is not None and given is None:
        invoke("set.seed", seed)
    return Shocks(1, resampled, given).drawn(fit, count)


def _continuation(fit: List, paths: Array, power: Value) -> Value:
    timing = Timing.of(response_of(fit)).following(paths.size)
    return series(Scale.of(power).back(paths[0]), timing)


@builtin(f"simulate.ets(object, nsim = length(object$x), seed = NULL, {_ARGUMENTS})")
def simulate_ets(
    fit: List, count: int, seed: Value, _future: Unsupported, resampled: bool, given: Value,
    _dots: Ignored,
) -> Value:  # fmt: skip
    """`nsim` further observations, from normal innovations, resampled ones or those in `innov`."""
    return _continuation(
        fit, ets_paths(fit, _one_run(fit, count, seed, resampled, given)), fit.get("lambda")
    )


@builtin(
    f"""simulate.Arima(object, nsim = length(object$x), seed = NULL, xreg = NULL, {_ARGUMENTS},
    lambda = object$lambda)"""
)
def simulate_arima(
    fit: List, count: int, seed: Value, xreg: Value, _future: Unsupported, resampled: bool,
    given: Value, _dots: Ignored, power: Value,
) -> Value:  # fmt: skip
    """`nsim` further observations, or one for each row of the regressors `xreg`."""
    count = count if xreg is None else row_count(xreg)
    shocks = _one_run(fit, count, seed, resampled, given)
    return _continuation(fit, arima_paths(fit, future_regressors(fit, xreg, count), shocks), power)
