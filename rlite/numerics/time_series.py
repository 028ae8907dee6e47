"""Recursions over time: filters, exponential smoothing and STL."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.order_statistics import median_of_stl
from rlite.numerics.smoothing.lowess import bisquare_weights
from rlite.numerics.solvers.descent import Array


@kernel
def _recur(values: Floats, coefficients: Floats) -> None:
    for t in range(len(coefficients), len(values)):
        total = values[t]
        for j in range(len(coefficients)):
            total += values[t - j - 1] * coefficients[j]
        values[t] = total


def recursive_filter(x: Array, coefficients: Array, before: Array | None = None) -> Array:
    """y[t] = x[t] + sum(coefficients[j] y[t - 1 - j]). `before` are the earlier y, in time order."""
    if not len(coefficients):
        return x
    values = np.concatenate([np.zeros(len(coefficients)) if before is None else before, x])
    _recur.for_work(len(x) * (len(coefficients) + 1))(values, np.ascontiguousarray(coefficients))
    return values[len(coefficients) :]


def psi_weights(ar: Array, ma: Array, count: int) -> Array:
    """The first terms, from lag zero, of an ARMA process as an infinite moving average."""
    return recursive_filter(np.r_[1.0, ma, np.zeros(count)][:count], ar)


def extend_ar(coefficients: Array, partial: float) -> Array:
    """One Durbin-Levinson step."""
    return np.concatenate([coefficients - partial * coefficients[::-1], [partial]])


def ar_from_partials(partials: Array) -> Array:
    return functools.reduce(extend_ar, partials.tolist(), np.empty(0))


def partials_from_ar(coefficients: Array) -> Array:
    partials = coefficients.copy()
    for at in range(len(partials) - 1, 0, -1):
        partials[:at] = (partials[:at] + partials[at] * partials[:at][::-1]) / (
            1 - partials[at] ** 2
        )
    return partials


def partials_from_acf(covariances: Array) -> Array:
    """The partial autocorrelations from lag one, given autocovariances from lag zero."""
    coefficients, partials = np.empty(0), []
    for lag in range(1, len(covariances)):
        unexplained = covariances[lag] - coefficients @ covariances[lag - 1 : 0 : -1]
        partials.append(unexplained / (covariances[0] - coefficients @ covariances[1:lag]))
        coefficients = extend_ar(coefficients, partials[-1])
    return np.array(partials)


def is_stationary(ar: Array) -> bool:
    return bool((np.abs(partials_from_ar(ar)) < 1).all())


@kernel
def holt_winters(
    x: Floats,
    alpha: float,
    beta: float,
    gamma: float,
    additive: bool,
    level: Floats,
    trend: Floats,
    season: Floats,
) -> float:
    """Fill in the components after their starting values. Returns the sum of squared errors."""
    period, total = len(season) - len(x), 0.0
    for t in range(len(x)):
        expected, effect = level[t] + trend[t], season[t]
        error = x[t] - (expected + effect if additive else expected * effect)
        total += error * error
        level[t + 1] = (
            alpha * (x[t] - effect if additive else x[t] / effect) + (1 - alpha) * expected
        )
        trend[t + 1] = beta * (level[t + 1] - level[t]) + (1 - beta) * trend[t]
        season[t + period] = (
            gamma * (x[t] - level[t + 1] if additive else x[t] / level[t + 1])
            + (1 - gamma) * effect
        )
    return total


def _local_lines(y: Array, at: Array, window: int, degree: int, robustness: Array | None) -> Array:
    """Tricube-weighted fits to a sequence at positions `at`; NaN where no point has weight."""
    width = min(window, len(y))
    near = np.clip(at - window // 2, 0, len(y) - width)[:, None] + np.arange(width)
    gaps = near - at[:, None]
    ratios = np.abs(gaps) / (np.abs(gaps).max(axis=1, keepdims=True) + (window - width) // 2)
    weights = np.where(ratios <= 0.001, 1.0, np.where(ratios <= 0.999, (1 - ratios**3) ** 3, 0.0))
    weights *= 1.0 if robustness is None else robustness[near]
    weights /= weights.sum(axis=1, keepdims=True)
    if degree:
        centre = (weights * gaps).sum(axis=1, keepdims=True)
        spread = (weights * (gaps - centre) ** 2).sum(axis=1, keepdims=True)
        weights *= np.where(
            np.sqrt(spread) > 0.001 * (len(y) - 1), 1 - centre * (gaps - centre) / spread, 1
        )
    return (weights * y[near]).sum(axis=1)


class Smoother(NamedTuple):
    window: int
    degree: int
    jump: int

    def __call__(self, y: Array, robustness: Array | None, beyond: bool = False) -> Array:
        """Fit at every `jump`th point and join up; `beyond` adds a point at each end."""
        window, at = max(3, self.window) | 1, np.unique(np.r_[0 : len(y) : self.jump, len(y) - 1])
        fits = _local_lines(y, np.r_[-1, at, len(y)], window, self.degree, robustness)
        inner = np.interp(np.arange(len(y)), at, np.where(np.isnan(fits[1:-1]), y[at], fits[1:-1]))
        ends = np.where(np.isnan(fits[[0, -1]]), inner[[0, -1]], fits[[0, -1]])
        return np.r_[ends[0], inner, ends[1]] if beyond else inner


def seasonal_trend(
    y: Array, period: int, smoothers: Sequence[Smoother], inner: int, outer: int
) -> tuple[Array, Array, Array]:
    """STL (Cleveland and others, 1990): the seasonal part, the trend and the robustness weights."""
    seasonal, long_run, low_pass = smoothers
    season, trend, robustness, cycles = (
        np.zeros(len(y)),
        np.zeros(len(y)),
        np.ones(len(y)),
        np.empty(len(y) + 2 * period),
    )
    for done in range(outer + 1):
        if done:
            rest = np.abs(y - trend - season)
            robustness = bisquare_weights(rest, 6 * median_of_stl(rest) or 1e-300)
        for _ in range(inner):
            for at in range(period):
                cycles[at::period] = seasonal(
                    (y - trend)[at::period], robustness[at::period], beyond=True
                )
            drift = cycles
            for width in (period, period, 3):
                drift = np.convolve(drift, np.full(width, 1 / width), "valid")
            season = cycles[period:-period] - low_pass(drift, None)
            trend = long_run(y - season, robustness)
    return season, trend, robustness
