"""Splitting a series into trend and season, and forecasting from those."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.stats.series.correlation import moving_sums, observed
from rlite.library.stats.series.timing import Timing, as_series, series
from rlite.library.stats.solvers.optim import Problem
from rlite.numerics import time_series
from rlite.numerics.solvers.brent import find_minimum
from rlite.toolkit.wording import write, write_call
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_string,
    character,
    checked_length,
    double,
    extract,
    integer,
    is_character,
    length,
    matrix,
    record,
    recycled,
    row_count,
    shaped,
    unbox,
    warn,
)


def _trend_and_figure(
    x: Array, period: int, additive: bool, weights: Array | None = None
) -> tuple[Array, Array]:
    if period <= 1 or (~np.isnan(x)).sum() < 2 * period:
        raise RError("time series has no or less than 2 periods")
    if weights is None:
        weights = (np.ones(period) if period % 2 else np.r_[0.5, np.ones(period - 1), 0.5]) / period
    trend = moving_sums(x, weights, 2, False)
    rest = x - trend if additive else x / trend
    figure = np.array([np.nanmean(rest[at::period]) for at in range(period)])
    return trend, figure - figure.mean() if additive else figure / figure.mean()


def _single(x: Value) -> Array:
    if length(x) > row_count(x):
        raise RError("only univariate series are allowed")
    return as_doubles(x)


@builtin('decompose(x, type = c("additive", "multiplicative"), filter = NULL)')
def decompose(x: Value, kind: Choice, weights: Value) -> Value:
    """Split a series into a moving-average trend, a seasonal figure and the rest."""
    data, timing, additive = _single(x), Timing.of(x), kind == "additive"
    trend, figure = _trend_and_figure(
        data, int(timing.frequency), additive, None if weights is None else as_doubles(weights)
    )
    season = recycled(figure, len(data))
    parts = {
        "seasonal": season,
        "trend": trend,
        "random": data - season - trend if additive else data / season / trend,
    }
    fields = {name: series(part, timing) for name, part in parts.items()}
    return record({"x": x, **fields, "figure": figure, "type": kind}, "decomposed.ts")


@builtin(
    """stl(x, s.window, s.degree = 0, t.window = NULL, t.degree = 1, l.window = nextodd(period),
    l.degree = t.degree, s.jump = ceiling(s.window/10), t.jump = ceiling(t.window/10),
    l.jump = ceiling(l.window/10), robust = FALSE, inner = if (robust) 1 else 2,
    outer = if (robust) 15 else 0, na.action = na.fail)"""
)
def stl(
    context: Context,
    x: Value,
    s_window: Value,
    s_degree: int,
    t_window: int | None,
    t_degree: int,
    l_window: int | None = None,
    l_degree: int | None = None,
    s_jump: int | None = None,
    t_jump: int | None = None,
    l_jump: int | None = None,
    robust: bool = False,
    inner: int | None = None,
    outer: int | None = None,
    na_action: Value = "na.fail",
) -> Value:
    """Split a series into season, trend and remainder by repeated local regression."""
    x = observed(x, na_action)
    data, timing, periodic = _single(x), Timing.of(x), is_character(s_window)
    period = int(timing.frequency)
    if period < 2 or len(data) <= 2 * period:
        raise RError("series is not periodic or has less than two periods")
    if periodic and not "periodic".startswith(as_string(s_window)):
        raise RError("unknown string value for s.window")
    seasonal = 10 * len(data) + 1 if periodic else as_int(s_window)
    windows = [
        seasonal,
        t_window or math.ceil(1.5 * period / (1 - 1.5 / seasonal)) | 1,
        l_window or period | 1,
    ]
    degrees = [0 if periodic else s_degree, t_degree, t_degree if l_degree is None else l_degree]
    if not set(degrees) <= {0, 1}:
        raise RError("degrees must be 0 or 1")
    jumps = [
        jump or math.ceil(window / 10)
        for jump, window in zip((s_jump, t_jump, l_jump), windows, strict=True)
    ]
    inner, outer = inner or 2 - robust, 15 * robust if outer is None else outer
    season, trend, weights = time_series.seasonal_trend(
        data, period, list(map(time_series.Smoother, windows, degrees, jumps)), inner, outer
    )
    if periodic:
        season = recycled(np.array([season[at::period].mean() for at in range(period)]), len(data))
    fields = {
        "time.series": series(
            np.array([season, trend, data - season - trend]).T,
            timing,
            ["seasonal", "trend", "remainder"],
        ),
        "weights": weights,
        "call": context.matched_call(),
        "win": double(windows, names=list("stl")),
        "deg": integer(degrees, names=list("stl")),
        "jump": double(jumps, names=list("stl")),
    }
    return record(fields | {"inner": inner, "outer": outer}, "stl")


@builtin("print.stl(x, ...)")
def print_stl(x: List, dots: LazyDots) -> Invisible:
    """Print the components."""
    write_call(x, " Call:\n ", "\n\nComponents\n")
    print_value(x.get("time.series"), dots)
    return Invisible(x)


@builtin('summary.stl(object, digits = getOption("digits"), ...)')
def summary_stl(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the range and the spread of each component, and the settings."""
    write_call(x, " Call:\n ", "\n\n Time.series components:\n")
    parts, weights = x.get("time.series"), as_doubles(x.get("weights"))
    print_value(invoke("summary", parts, dots))
    columns = [*shaped(parts).T, shaped(parts).sum(1)]
    ranges = np.array([as_number(invoke("IQR", column.copy())) for column in columns])
    rows = [
        invoke("format", ranges, digits=max(2, digits - 3)).data,
        invoke("format", (100 * ranges / ranges[-1]).round(1)).data,
    ]
    labels = ["STL.seasonal", "STL.trend", "STL.remainder", "data"]
    write(" IQR:\n")
    print_value(matrix(np.array(rows), ["    ", "   %"], labels), quote=False)
    write("\n Weights: all == 1\n" if (weights == 1).all() else "\n Weights:\n")
    if (weights != 1).any():
        print_value(invoke("summary", weights, dots, digits=max(3, digits - 3)))
    write("\n Other components: ")
    invoke("str", record(dict(x.items()[3:])), give_attr=False)
    return Invisible(x)


def _starting_values(
    x: Array, period: int, periods: int, has_trend: bool, additive: bool
) -> tuple[int, float, float, Array]:
    """The number of observations that they use up, the level, the trend and the season."""
    if not period:
        if len(x) < 2 + has_trend:
            raise RError("time series is too short")
        return (2, x[1], x[1] - x[0], np.zeros(1)) if has_trend else (1, x[0], 0.0, np.zeros(1))
    if periods < 2:
        raise RError("need at least 2 periods to compute seasonal start values")
    trend, figure = _trend_and_figure(x[: periods * period], period, additive)
    trend = trend[~np.isnan(trend)]
    slope, level = np.polyfit(np.arange(len(trend)) + 1, trend, 1)
    return period, level, slope * has_trend, figure


def _best_constants(error: Callable[[Array], float], start: Array, control: Value) -> Array:
    if len(start) == 1:
        return np.array([find_minimum(lambda value: error(np.array([value])), 0, 1)])
    found = Problem(error, None, len(start), control).minimise("L-BFGS-B", start, 0.0, 1.0)
    if found.status > 50:
        warn(f"optimization difficulties: {found.message}")
    elif found.status:
        raise RError("optimization failure")
    return found.point


@builtin(
    """HoltWinters(x, alpha = NULL, beta = NULL, gamma = NULL,
    seasonal = c("additive", "multiplicative"), start.periods = 2, l.start = NULL, b.start = NULL,
    s.start = NULL, optim.start = c(alpha = 0.3, beta = 0.1, gamma = 0.1), optim.control = list())"""
)
def holt_winters(
    context: Context,
    x: Value,
    alpha: Value,
    beta: Value,
    gamma: Value,
    kind: Choice,
    periods: int,
    first_level: float | None,
    first_trend: float | None,
    first_season: Value,
    guesses: Value = None,
    control: Value = None,
) -> Value:
    """Exponential smoothing with a trend and a season; `beta` or `gamma = FALSE` leaves one out."""
    x, given = as_series(x), {"alpha": alpha, "beta": beta, "gamma": gamma}
    data, timing = _single(x), Timing.of(x)
    constants = np.array([0.0 if value is None else as_number(value) for value in given.values()])
    has_trend, has_season = unbox(beta) is not False, unbox(gamma) is not False
    additive, free = (
        kind == "additive" or not has_season,
        [name for name, value in given.items() if value is None],
    )
    if alpha is not None and constants[0] == 0:
        raise RError("cannot fit models without level ('alpha' must not be 0 or FALSE)")
    if not ((constants >= 0) & (constants <= 1)).all():
        raise RError("'alpha', 'beta' and 'gamma' must be within the unit interval")
    if not additive and (data == 0).any():
        raise RError("data must be non-zero for multiplicative Holt-Winters")
    if not np.isfinite(data).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    used, start, slope, figure = _starting_values(
        data, int(timing.frequency) * has_season, periods, has_trend, additive
    )
    level, trend = np.empty((2, len(data) - used + 1))
    level[0], trend[0] = (
        start if first_level is None else first_level,
        slope if first_trend is None or not has_trend else first_trend,
    )
    season = np.r_[
        figure
        if first_season is None or not has_season
        else recycled(as_doubles(first_season), used),
        data[used:],
    ]
    is_free = np.isin(list(given), free)

    def error(values: Array) -> float:
        constants[is_free] = np.clip(values, 0, 1)
        return float(
            time_series.holt_winters.for_work(10 * len(data))(
                data[used:], *constants, additive, level, trend, season
            )
        )

    best = (
        np.array([0.3, 0.1, 0.1])[is_free]
        if guesses is None
        else as_doubles(extract(guesses, [character(free)]))
    )
    total = error(_best_constants(error, best, control) if free else best)
    given |= {
        name: double(value, names=[name] if len(free) > 1 else None)
        for name, value in zip(free, constants[is_free], strict=True)
    }
    expected, effects = (level + trend)[:-1], season[: len(data) - used]
    columns = {"xhat": expected + effects if additive else expected * effects, "level": level[:-1]}
    final = {"a": level[-1]}
    if has_trend:
        columns["trend"], final["b"] = trend[:-1], trend[-1]
    if has_season:
        columns["season"] = effects
        final |= {f"s{at}": effect for at, effect in enumerate(season[-used:], 1)}
    fields = {
        "fitted": series(np.array(list(columns.values())).T, timing.dropping(used), list(columns)),
        "x": x,
        **given,
    }
    fields |= {
        "coefficients": double(list(final.values()), names=list(final)),
        "seasonal": kind,
        "SSE": total,
    }
    return record(fields | {"call": context.matched_call()}, "HoltWinters")


@builtin("residuals.HoltWinters(object, ...)")
def holt_winters_residuals(fit: List, _dots: Ignored) -> Any:
    """The errors of the forecasts one step ahead."""
    expected = shaped(fit.get("fitted"))[:, 0]
    return series(
        as_doubles(fit.get("x"))[-len(expected) :] - expected, Timing.of(fit.get("fitted"))
    )


@builtin(
    "predict.HoltWinters(object, n.ahead = 1L, prediction.interval = FALSE, level = 0.95, ...)"
)
def predict_holt_winters(
    fit: List, count: int, with_interval: bool, level: float, _dots: Ignored
) -> Value:
    """Forecasts, with an interval for each if asked."""
    values, timing, steps = (
        as_doubles(fit.get("coefficients")),
        Timing.of(fit.get("fitted")),
        np.arange(checked_length(count)),
    )
    has_trend, period = unbox(fit.get("beta")) is not False, max(int(timing.frequency), 1)
    forecasts, season = (
        values[0] + (steps + 1) * (values[1] if has_trend else 0),
        values[1 + has_trend :],
    )
    additive = as_string(fit.get("seasonal")) == "additive" or not len(season)
    if len(season):
        forecasts = (
            forecasts + season[steps % period] if additive else forecasts * season[steps % period]
        )
    if not with_interval:
        return series(forecasts[:, None], timing.following(count), ["fit"])
    alpha, beta, gamma = (as_number(fit.get(name)) for name in ("alpha", "beta", "gamma"))
    psi = alpha * (1 + steps * beta) + (steps % period == 0) * gamma * (1 - alpha)
    if additive:
        growth = (np.r_[1, psi[1:]] ** 2).cumsum()
    else:
        growth = np.array(
            [
                (
                    (psi * values[2 + h % period] / values[1 + (h + 1 - steps) % period])[: h + 1]
                    ** 2
                ).sum()
                for h in steps
            ]
        )
    margin = as_number(invoke("qnorm", (1 + level) / 2)) * np.sqrt(
        holt_winters_residuals(fit, None).data.var(ddof=1) * growth
    )
    return series(
        np.array([forecasts, forecasts + margin, forecasts - margin]).T,
        timing.following(count),
        ["fit", "upr", "lwr"],
    )


@builtin("print.HoltWinters(x, ...)")
def print_holt_winters(x: List, _dots: Ignored) -> Invisible:
    """Print the smoothing constants and the final components."""
    trend = "without" if unbox(x.get("beta")) is False else "with"
    season = (
        "without"
        if unbox(x.get("gamma")) is False
        else "with " * (trend == "without") + as_string(x.get("seasonal"))
    )
    write_call(
        x,
        f"Holt-Winters exponential smoothing {trend} trend and {season} seasonal component.\n\nCall:\n",
        "\n\nSmoothing parameters:\n",
    )
    for name in ("alpha", "beta", "gamma"):
        current().write(f" {name:5}: {as_string(invoke('format', x.get(name)))}\n")
    current().write("\nCoefficients:\n")
    print_value(invoke("as.matrix", x.get("coefficients")))
    return Invisible(x)
