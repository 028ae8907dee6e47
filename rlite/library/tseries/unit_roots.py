"""Tests of whether a series is stationary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, builtin, invoke
from rlite.library.stats.inference.htest import htest, named
from rlite.library.stats.series.correlation import (
    UNIT_ROOT_LEVELS,
    UNIT_ROOT_POINTS,
    autocovariances,
)
from rlite.values import Array, RError, Value, as_doubles, is_numeric, length, row_count, warn

# Kwiatkowski, Phillips, Schmidt and Shin (1992), table 1.
KPSS_LEVELS = (0.1, 0.05, 0.025, 0.01)
KPSS_POINTS = {"Level": (0.347, 0.463, 0.574, 0.739), "Trend": (0.119, 0.146, 0.176, 0.216)}
# Fuller (1976), table 8.5.1: minus the quantiles of n (rho - 1), with a trend.
_BIAS_POINTS = {
    25: (22.5, 19.9, 17.9, 15.6, 3.66, 2.51, 1.53, 0.43),
    50: (25.7, 22.4, 19.8, 16.8, 3.71, 2.60, 1.66, 0.65),
    100: (27.4, 23.6, 20.7, 17.5, 3.74, 2.62, 1.73, 0.75),
    250: (28.4, 24.4, 21.3, 18.0, 3.75, 2.64, 1.78, 0.82),
    500: (28.9, 24.8, 21.5, 18.1, 3.76, 2.65, 1.78, 0.84),
    100000: (29.5, 25.1, 21.8, 18.3, 3.77, 2.66, 1.79, 0.87),
}
# Fuller (1976), table 8.5.2: the 1%, 5% and 10% points of t, without and with a trend, by size.
_T_POINTS = {
    25: ((-3.75, -3.00, -2.63), (-4.38, -3.60, -3.24)),
    50: ((-3.58, -2.93, -2.60), (-4.15, -3.50, -3.18)),
    100: ((-3.51, -2.89, -2.58), (-4.04, -3.45, -3.15)),
    250: ((-3.46, -2.88, -2.57), (-3.99, -3.43, -3.13)),
    500: ((-3.44, -2.87, -2.57), (-3.98, -3.42, -3.13)),
    np.inf: ((-3.43, -2.86, -2.57), (-3.96, -3.41, -3.12)),
}
# MacKinnon (1991): the same points as polynomials in one over the size.
_T_SURFACES = (
    ((-3.4335, -5.999, -29.25), (-2.8621, -2.738, -8.36), (-2.5671, -1.438, -4.48)),
    ((-3.9638, -8.353, -47.44), (-3.4126, -4.039, -17.83), (-3.1279, -2.418, -7.58)),
)


def observations(x: Value) -> Array:
    if not is_numeric(x) or length(x) != row_count(x) or length(x) < 3:
        raise RError("x is not a vector or univariate time series")
    if not np.isfinite(values := as_doubles(x)).all():
        raise RError("NAs in x")
    return values


def _looked_up(statistic: float, points: Sequence[float], levels: Sequence[float]) -> float:
    p = float(np.interp(statistic, points, levels))
    if not points[0] <= statistic <= points[-1]:
        warn(f"p-value {'smaller' if p == min(levels) else 'greater'} than printed p-value")
    return p


def _unit_root_p(
    statistic: float, table: Mapping[int, Sequence[float]], size: int, side: str
) -> float:
    points = [-np.interp(size, list(table), column) for column in zip(*table.values(), strict=True)]
    p = _looked_up(statistic, points, UNIT_ROOT_LEVELS)
    return p if side == "stationary" else 1 - p


def _long_run_variance(errors: Array, lags: int) -> float:
    """Newey and West's estimate, with Bartlett's weights."""
    covariances = autocovariances(errors[:, None], min(lags, len(errors) - 1), False).ravel()
    return 2 * covariances @ (1 - np.arange(len(covariances)) / (lags + 1)) - covariances[0]


def _lags(size: int, is_short: bool) -> int:
    return int((4 if is_short else 12) * (size / 100) ** 0.25)


def _regression(
    y: Array, *predictors: Array, has_trend: bool = True
) -> tuple[float, float, Array, Array]:
    """The first slope and its standard error, with a trend; the residuals; and the design."""
    design = np.column_stack([*predictors, np.ones(len(y)), np.arange(len(y)) - len(y) / 2])
    design = design if has_trend else design[:, :-1]
    slopes, squares, rank, _ = np.linalg.lstsq(design, y)
    if rank < design.shape[1] or not len(squares):
        raise RError("Singularities in regression")
    variance = np.linalg.inv(design.T @ design)[0, 0] * squares[0] / (len(y) - rank)
    return slopes[0], np.sqrt(variance), y - design @ slopes, design


def unit_root_p(values: Array, test: str, has_trend: bool) -> float:
    """The p-value, from 0.01 to 0.1, of the "adf" test with one lag or of the "pp" test."""
    size, changes = len(values) - 1, np.diff(values)
    if test == "adf":
        slope, error, _, _ = _regression(
            changes[1:], values[1:-1], changes[:-1], has_trend=has_trend
        )
        statistic = slope / error
        points: Any = _T_POINTS[min(limit for limit in _T_POINTS if size < limit)][has_trend]
    else:
        slope, error, errors, design = _regression(changes, values[:-1], has_trend=has_trend)
        short, long = errors @ errors / size, _long_run_variance(errors, _lags(size, True))
        spread = error / np.sqrt(errors @ errors / (size - design.shape[1]))
        statistic = (np.sqrt(short) * slope / error - (long - short) * size * spread / 2) / np.sqrt(
            long
        )
        points = np.array(_T_SURFACES[has_trend]) @ [1, 1 / size, 1 / size**2]
    return float(np.interp(statistic, points, (0.01, 0.05, 0.1)))


@builtin(
    'adf.test(x, alternative = c("stationary", "explosive"), k = trunc((length(x) - 1)^(1/3)))'
)
def dickey_fuller(context: Context, x: Value, side: Choice, lags: int) -> Value:
    """The augmented Dickey-Fuller test of a unit root, with a trend and `k` lagged changes.

    > round(tseries::adf.test(lh)$p.value, 3)
    [1] 0.046
    """
    values = observations(x)
    if not 0 <= lags < len(values) - 1:
        raise RError("k negative" if lags < 0 else "wrong embedding dimension")
    changes = np.lib.stride_tricks.sliding_window_view(np.diff(values), lags + 1)
    slope, error, _, _ = _regression(changes[:, -1], values[lags:-1], changes[:, :-1])
    return htest(
        statistic=named("Dickey-Fuller", slope / error),
        parameter=named("Lag order", float(lags)),
        alternative=side,
        p_value=_unit_root_p(slope / error, UNIT_ROOT_POINTS, len(values) - 1, side),
        method="Augmented Dickey-Fuller Test",
        data_name=context.label("x"),
    )


@builtin(
    """pp.test(x, alternative = c("stationary", "explosive"), type = c("Z(alpha)", "Z(t_alpha)"),
    lshort = TRUE)"""
)
def phillips_perron(
    context: Context, x: Value, side: Choice, kind: Choice, is_short: bool
) -> Value:
    """The Phillips-Perron test of a unit root, with a trend."""
    values = observations(x)
    size, lags = len(values) - 1, _lags(len(values) - 1, is_short)
    if kind == "Z(alpha)":
        slope, _, errors, design = _regression(values[1:], values[:-1])
        excess = _long_run_variance(errors, lags) - errors @ errors / size
        statistic = size * (slope - 1) - size**6 * excess / (24 * np.linalg.det(design.T @ design))
    else:
        statistic = as_doubles(invoke("PP.test", values, is_short).get("statistic"))[0]
    return htest(
        statistic=named(f"Dickey-Fuller {kind}", statistic),
        parameter=named("Truncation lag parameter", float(lags)),
        alternative=side,
        p_value=_unit_root_p(
            statistic, _BIAS_POINTS if kind == "Z(alpha)" else UNIT_ROOT_POINTS, size, side
        ),
        method="Phillips-Perron Unit Root Test",
        data_name=context.label("x"),
    )


def kpss_statistic(values: Array, null: str, lags: int) -> float:
    times = np.arange(len(values))
    errors = values - np.polyval(np.polyfit(times, values, int(null == "Trend")), times)
    return np.square(errors.cumsum()).sum() / len(values) ** 2 / _long_run_variance(errors, lags)


@builtin('kpss.test(x, null = c("Level", "Trend"), lshort = TRUE)')
def kpss(context: Context, x: Value, null: Choice, is_short: bool) -> Value:
    """The KPSS test that a series is stationary around a level or a trend."""
    values = observations(x)
    statistic = kpss_statistic(values, null, lags := _lags(len(values), is_short))
    return htest(
        statistic=named(f"KPSS {null}", statistic),
        parameter=named("Truncation lag parameter", float(lags)),
        p_value=_looked_up(statistic, KPSS_POINTS[null], KPSS_LEVELS),
        method=f"KPSS Test for {null} Stationarity",
        data_name=context.label("x"),
    )
