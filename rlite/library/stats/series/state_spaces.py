"""Filtering, smoothing and forecasting with a state-space model that is given as a list."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, builtin, invoke
from rlite.numerics.arima import StateSpace
from rlite.numerics.state_space import Filtered, LinearSystem
from rlite.toolkit.fields import with_fields
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    checked_length,
    matrix,
    record,
    to_value,
    with_attr,
)


def arima_fields(space: StateSpace) -> Value:
    observation, transition, noise = space.matrices()
    fields = {"phi": space.ar, "theta": space.theta[1:], "Delta": space.delta, "Z": observation}
    fields |= {"a": space.state, "P": space.filtered, "T": transition, "V": noise}
    return record(fields | {"h": 0.0, "Pn": space.predicted})


def system_fields(system: LinearSystem, predicted: Array) -> List:
    fields = {"Z": system.link, "a": system.state, "P": system.spread, "T": system.step}
    return record(fields | {"V": system.noise, "h": system.error, "Pn": predicted})


def system_of(model: List) -> LinearSystem:
    link, state, error = (as_doubles(model.get(name)) for name in "Zah")
    squares = [as_doubles(model.get(name)) for name in "TVP"]
    size = len(state)
    if not size or (len(link), len(error), {*map(len, squares)}) != (size, 1, {size**2}):
        raise RError("invalid argument type")
    step, noise, spread = (each.reshape(size, size).T for each in squares)
    return LinearSystem(link, step, noise, float(error[0]), state, spread)


def _filtered(y: Value, model: List, start: int) -> Filtered:
    """Up to time `start`, the variance of the predicted state is the model's own `Pn`."""
    system, given = system_of(model), as_doubles(model.get("Pn"))
    if len(given) != system.spread.size:
        raise RError("invalid argument type")
    return system.filtered(as_doubles(y), given=given, given_until=start)


def _likelihood(y: Array, run: Filtered) -> dict[str, float]:
    known = ~np.isnan(y)
    scale = ((y - run.forecasts) ** 2 / run.variances)[known].sum() / known.sum()
    return {
        "Lik": (np.log(scale) + np.log(run.variances[known]).sum() / known.sum()) / 2,
        "s2": scale,
    }


def _with_model(result: List, model: List, run: Filtered, wanted: bool) -> Value:
    if not (wanted and len(run.states)):
        return result
    changes: Any = {"a": run.states[-1].copy(), "P": run.spread, "Pn": run.predicted}
    return with_attr(
        result, "mod", with_fields(model, **{k: to_value(changes[k]) for k in changes})
    )


@builtin(
    """makeARIMA(phi, theta, Delta, kappa = 1e+06, SSinit = c("Gardner1980", "Rossignol2011"),
    tol = .Machine$double.eps)"""
)
def make_arima(
    ar: Value, ma: Value, delta: Value, kappa: float, _method: Ignored, _tolerance: Ignored
) -> Value:
    """The state-space form of an ARIMA model, from its AR, MA and differencing coefficients."""
    parts = [as_doubles(each) for each in (ar, ma, delta)]
    return arima_fields(StateSpace(parts[0], parts[1], parts[2], kappa))


@builtin("KalmanLike(y, mod, nit = 0L, update = FALSE)")
def likelihood(y: Value, model: List, start: int, update: bool) -> Value:
    """Minus the log likelihood for each observation, less a constant, and the scale of the variances."""
    run = _filtered(y, model, start)
    return _with_model(record(_likelihood(as_doubles(y), run)), model, run, update)


@builtin("KalmanRun(y, mod, nit = 0L, update = FALSE)")
def run_filter(y: Value, model: List, start: int, update: bool) -> Value:
    """The likelihood, the standardised one-step errors, and each state given the data up to then."""
    run, data = _filtered(y, model, start), as_doubles(y)
    fields = {
        "values": invoke("unlist", record(_likelihood(data, run))),
        "resid": (data - run.forecasts) / np.sqrt(run.variances),
        "states": matrix(run.states),
    }
    return _with_model(record(fields), model, run, update)


@builtin("KalmanSmooth(y, mod, nit = 0L)")
def smooth_states(y: Value, model: List, start: int) -> Value:
    """Each state and its variance, given all the data."""
    system = system_of(model)
    given = as_doubles(model.get("Pn"))
    if len(given) != system.spread.size:
        raise RError("invalid argument type")
    states, spreads = system.smoothed(as_doubles(y), given.reshape(system.spread.shape), start)
    return record({"smooth": matrix(states), "var": spreads})


@builtin("KalmanForecast(n.ahead = 10L, mod, update = FALSE)")
def forecast(count: int, model: List, update: bool) -> Value:
    """Forecasts from the model's current state, and their unscaled variances."""
    run = system_of(model).filtered(np.full(checked_length(count), np.nan))
    result = record({"pred": run.forecasts.copy(), "var": run.variances.copy()})
    return _with_model(result, model, run._replace(predicted=model.get("Pn")), update)
