"""Recursions over time: filters, exponential smoothing, ARIMA likelihoods and STL."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.order_statistics import median_of_stl
from rlite.numerics.smoothing.lowess import bisquare_weights
from rlite.numerics.solvers.descent import Array

_DIFFUSE = 1e4  # a larger prediction variance still comes from the prior, and is left out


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


@kernel
def _advance(
    source: Floats, target: Floats, at: int, step: int, phi: Floats, delta: Floats
) -> None:
    """Apply the transition to the state that starts at `at`, with elements `step` apart."""
    r, first = len(phi), source[at]
    for i in range(r):
        target[at + i * step] = phi[i] * first + (source[at + (i + 1) * step] if i + 1 < r else 0.0)
    for j in range(len(delta)):
        first += delta[j] * source[at + (r + j) * step]
        if j:
            target[at + (r + j) * step] = source[at + (r + j - 1) * step]
    if len(delta):
        target[at + r * step] = first


@kernel
def _kalman(
    y: Floats, phi: Floats, theta: Floats, delta: Floats, state: Floats, filtered: Floats, predicted: Floats,
    work: Floats, errors: Floats, sums: Floats,
) -> None:  # fmt: skip
    """The Kalman filter of Harvey's form. Once the variances settle, only the state is updated."""
    size, r = len(state), len(phi)
    ahead, link, scratch = work[:size], work[size : 2 * size], work[2 * size :]
    gain, spread, log_gain, settled = 0.0, 0.0, 0.0, False
    for t in range(len(y)):
        _advance(state, ahead, 0, 1, phi, delta)
        error = y[t] - ahead[0]
        for j in range(len(delta)):
            error -= delta[j] * ahead[r + j]
        known = not math.isnan(error)
        if not (settled and known):
            if t:
                for i in range(size):
                    _advance(filtered, scratch, i, size, phi, delta)
                for i in range(size):
                    _advance(scratch, filtered, i * size, 1, phi, delta)
                settled = known and not math.isnan(y[t - 1])
                for i in range(size):
                    for j in range(size):
                        value = filtered[i * size + j] + (
                            theta[i] * theta[j] if i < r and j < r else 0.0
                        )
                        settled = settled and abs(value - predicted[i * size + j]) < 1e-15
                        predicted[i * size + j] = value
            for i in range(size):
                link[i] = predicted[i * size]
                for j in range(len(delta)):
                    link[i] += predicted[i * size + r + j] * delta[j]
            gain = link[0]
            for j in range(len(delta)):
                gain += delta[j] * link[r + j]
            gain = gain if gain > 0 else math.nan
            spread, log_gain = math.sqrt(gain), math.log(gain)
            for i in range(size):
                for j in range(size):
                    filtered[i * size + j] = predicted[i * size + j] - (
                        link[i] * link[j] / gain if known else 0.0
                    )
        for i in range(size):
            state[i] = ahead[i] + (link[i] * error / gain if known else 0.0)
        errors[t] = error / spread
        if known and not gain >= _DIFFUSE:
            sums[0] += errors[t] * errors[t]
            sums[1] += log_gain
            sums[2] += 1


class StateSpace:
    """An ARIMA model whose differenced part starts with variance `kappa` (Durbin and Koopman, 2001)."""

    def __init__(self, ar: Array, ma: Array, delta: Array, kappa: float) -> None:
        r = max(len(ar), len(ma) + 1)
        self.phi, self.theta, self.delta = np.zeros(r), np.zeros(r), delta
        self.phi[: len(ar)], self.theta[0], self.theta[1 : len(ma) + 1] = ar, 1.0, ma
        power, variance = self._companion(), self.theta[:, None] * self.theta
        for _ in range(60):  # each round doubles the number of terms of the stationary variance
            if not np.vdot(power, power) > 1e-18:
                break
            variance, power = variance + power.dot(variance).dot(power.T), power.dot(power)
        self.state = np.zeros(r + len(delta))
        self.predicted = kappa * np.eye(len(self.state))
        self.predicted[:r, :r] = variance
        self.filtered = np.zeros(self.predicted.shape)

    def _companion(self) -> Array:
        companion = np.eye(len(self.phi), k=1)
        companion[:, 0] = self.phi
        return companion

    def matrices(self) -> tuple[Array, Array, Array]:
        """The observation vector, the transition and the variance of the disturbance."""
        r, noise = len(self.phi), np.r_[self.theta, 0 * self.delta]
        observation, transition = (
            np.r_[1.0, np.zeros(r - 1), self.delta],
            np.eye(len(self.state), k=-1),
        )
        transition[:r], transition[r : r + 1] = 0, observation
        transition[:r, :r] = self._companion()
        return observation, transition, np.outer(noise, noise)

    def filter(self, y: Array) -> tuple[Array, float, float]:
        """The standardised errors, their mean square, and the mean log of their variances."""
        size, errors, sums = len(self.state), np.empty(len(y)), np.zeros(3)
        model = (
            self.phi,
            self.theta,
            self.delta,
            self.state,
            self.filtered.ravel(),
            self.predicted.ravel(),
        )
        # A fit runs the filter some fifty times, so it pays to compile sooner than one run suggests.
        _kalman.for_work(20 * len(y) * size * size)(
            y, *model, np.empty(size * (size + 2)), errors, sums
        )
        return errors, sums[0] / sums[2], sums[1] / sums[2]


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
