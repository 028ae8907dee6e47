"""Harvey's (1989) structural models: a level, a slope and a season that each drift."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    generic,
    invoke,
    python_function,
)
from rlite.library.stats.series.state_spaces import system_fields, system_of
from rlite.library.stats.series.timing import Timing, series
from rlite.numerics.state_space import LinearSystem
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import write_call
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    checked_length,
    dimnames_of,
    double,
    is_matrix,
    length,
    matrix,
    record,
)

_PARTS = {"level": 1, "trend": 2, "BSM": 3}
_SEARCH_RUNS = 200


def _model(y: Array, period: int, variances: Array) -> LinearSystem:
    parts = len(variances) - 1
    size = period + 1 if parts == 3 else parts
    step, link, noise, state = np.eye(size, k=-1), np.zeros(size), np.zeros(size), np.zeros(size)
    step[:3] = 0
    step[:2, :2] = np.triu(np.ones((min(size, 2),) * 2))
    step[2:3, 2:] = -1
    link[:3:2], noise[:parts], state[0] = 1, variances[:-1], y[~np.isnan(y)][0]
    vague = np.full((size, size), 1e4 * np.nanvar(y, ddof=1))
    return LinearSystem(link, step, np.diag(noise), float(variances[-1]), state, vague)


@builtin(
    """StructTS(x, type = c("level", "trend", "BSM"), init = NULL, fixed = NULL,
    optim.control = list())"""
)
def structural(
    context: Context, x: Value, kind: Choice, start: Value, fixed: Value, control: Value
) -> Value:
    """Estimate the variances of the parts of a series. NA in `fixed` leaves one free.

    > round(StructTS(Nile, "level")$coef)
      level epsilon
       1469   15099
    """
    y, timing = as_doubles(x), Timing.of(x)
    if is_matrix(x) or len(np.unique(y[np.isfinite(y)])) < 2:
        raise RError("only implemented for univariate time series that vary")
    period, unit = int(timing.frequency), np.nanvar(y, ddof=1) / 100
    parts = _PARTS[kind] if context.supplied("type") else 3 if period > 1 else 2
    if parts == 3 and period < 2:
        raise RError("frequency must be a positive integer >= 2 for BSM")
    variances = np.full(parts + 1, np.nan) if fixed is None else as_doubles(fixed).copy()
    if len(variances) != parts + 1 or not (free := np.isnan(variances)).any():
        raise RError(f"'fixed' must have {parts + 1} elements, and some NA")

    def loss(shares: Value) -> float:
        variances[free] = as_doubles(shares) * unit
        if not variances.any():
            return 1000.0
        forecasts, spreads, *_ = _model(y, period, variances).filtered(y, _SEARCH_RUNS)
        return float(np.nanmean((y - forecasts) ** 2 / spreads + np.log(spreads))) / 2

    first = np.ones(free.sum()) if start is None else as_doubles(start)[free] / unit
    objective = python_function("f(par)", loss)
    found = invoke("optim", first, objective, method="L-BFGS-B", lower=0.0, control=control)
    likelihood = -len(y) * (loss(found.get("par")) + np.log(2 * np.pi) / 2)
    system = _model(y, period, variances)
    forecasts, spreads, states, spread, predicted = system.filtered(y)
    fields = {
        "coef": double(variances, names=[*("level", "slope", "seas")[:parts], "epsilon"]),
        "loglik": likelihood,
        "loglik0": -len(y) * loss(found.get("par")) + len(y) * np.log(2 * np.pi),
        "data": x,
        "residuals": series(double((y - forecasts) / np.sqrt(spreads)), timing),
        "fitted": series(
            matrix(states[:, :parts], None, ["level", "slope", "sea"][:parts]), timing
        ),
        "call": context.matched_call(),
        "series": context.label("x"),
        "code": found.get("convergence"),
        "model": system_fields(system._replace(state=states[-1].copy(), spread=spread), predicted),
        "model0": system_fields(system, 0 * predicted),
        "xtsp": double(timing),
    }
    return record(fields, "StructTS")


@builtin('print.StructTS(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_structural(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the variances."""
    write_call(x, "\nCall:\n", "\n\nVariances:\n")
    invoke("print.default", x.get("coef"), dots, print_gap=2, digits=digits)
    return Invisible(x)


@builtin("fitted.StructTS(object, ...)")
def filtered_parts(fit: List, _dots: Ignored) -> Value:
    """Each part, as estimated from the observations up to each time."""
    return fit.get("fitted")


@builtin("predict.StructTS(object, n.ahead = 1L, se.fit = TRUE, ...)")
def forecast(fit: List, count: int, with_errors: bool, _dots: Ignored) -> Value:
    """Forecasts, and their standard errors."""
    y, timing = numbers(fit, "data"), Timing.of(fit.get("data"))
    model = _model(y, int(timing.frequency), numbers(fit, "coef"))
    means, spreads, *_ = model.filtered(np.r_[y, np.full(checked_length(count), np.nan)])
    ahead, errors = (
        series(double(v[len(y) :]), timing.following(count)) for v in (means, spreads**0.5)
    )
    return record({"pred": ahead, "se": errors}) if with_errors else ahead


generic("tsSmooth(object, ...)", "Estimate the state of a time series model from all the data.")


@builtin("tsSmooth.StructTS(object, ...)")
def smoothed_parts(fit: List, _dots: Ignored) -> Value:
    """Each part, as estimated from all the observations."""
    system, names = system_of(fit.get("model0")), dimnames_of(fit.get("fitted"))[1]
    states = system.smoothed(numbers(fit, "data"), system.spread, -1)[0]
    return series(matrix(states[:, : length(names)], None, names), Timing.of(fit.get("data")))
