"""Innovations state space models for exponential smoothing (Hyndman, Koehler, Ord and Snyder, 2008).

A state is the level, the slope if there is one, and the seasonal effects from newest to oldest.
`rates` are alpha, beta, gamma and phi.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.solvers.descent import Array

NONE, ADDITIVE, MULTIPLICATIVE = 0, 1, 2
_RADIUS = 1 + 1e-10  # a root on the unit circle is allowed


@kernel
def smooth(
    y: Floats, rates: Floats, has_slope: int, season: int, period: int, states: Floats, fitted: Floats
) -> None:  # fmt: skip
    """Fill in the rows of `states` after the first, and the forecasts one step ahead."""
    alpha, beta, gamma, phi = rates[0], rates[1], rates[2], rates[3]
    width = 1 + has_slope + (period if season else 0)
    for t in range(len(y)):
        old, new = t * width, (t + 1) * width
        slope = phi * states[old + 1] if has_slope else 0.0
        expected, effect = states[old] + slope, states[new - 1]
        effect = effect if season else 0.0
        fitted[t] = expected * effect if season == MULTIPLICATIVE else expected + effect
        value = fitted[t] if math.isnan(y[t]) else y[t]
        if season == MULTIPLICATIVE:
            adjusted = value / effect if abs(effect) > 1e-10 else 1e10
            seen = value / expected if abs(expected) > 1e-10 else 1e10
        else:
            adjusted, seen = value - effect, value - expected
        states[new] = expected + alpha * (adjusted - expected)
        if has_slope:
            share = beta / alpha if alpha else 0.0
            states[new + 1] = slope + share * (states[new] - states[old] - slope)
        if season:
            states[new + 1 + has_slope] = effect + gamma * (seen - effect)
            for at in range(2 + has_slope, width):
                states[new + at] = states[old + at - 1]


@kernel
def follow_shocks(
    paths: Floats, steps: int, is_relative: bool, rates: Floats, has_slope: int, season: int,
    period: int, start: Floats, work: Floats,
) -> None:  # fmt: skip
    """Turn runs of `steps` innovations into the observations that they make from the state `start`."""
    width = len(start)
    states, mean = work[: 2 * width], work[2 * width :]
    for t in range(len(paths)):
        for at in range(width):
            states[at] = states[width + at] if t % steps else start[at]
        smooth(paths[t : t + 1], rates, has_slope, season, period, states, mean)
        paths[t] = mean[0] * (1 + paths[t]) if is_relative else mean[0] + paths[t]
        smooth(paths[t : t + 1], rates, has_slope, season, period, states, mean)


@kernel
def deviance(y: Floats, fitted: Floats, is_relative: bool, errors: Floats) -> float:
    """Minus twice the log likelihood, less a constant. It fills in the innovations."""
    squares, logs = 0.0, 0.0
    for t in range(len(y)):
        errors[t] = y[t] - fitted[t]
        if is_relative:
            if fitted[t] == 0.0:
                return math.inf
            errors[t] /= fitted[t]
            logs += math.log(abs(fitted[t]))
        squares += 0.0 if math.isnan(y[t]) else errors[t] * errors[t]
    return len(y) * math.log(squares) + 2 * logs if squares != 0.0 else -math.inf


@kernel
def is_forecastable(rates: Floats, has_slope: int, period: int, work: Floats) -> int:
    """Whether old observations fade from the forecasts. `period` is 0 without seasons."""
    alpha, beta, gamma, phi = rates[0], rates[1], rates[2], rates[3]
    if not 0 < phi <= 1 + 1e-8:
        return 0
    if not period:
        if has_slope and not alpha * (phi - 1) <= beta <= (1 + phi) * (2 - alpha):
            return 0
        return 1 if 1 - 1 / phi <= alpha <= 1 + 1 / phi else 0
    if not max(1 - 1 / phi - alpha, 0.0) <= gamma <= 1 + 1 / phi - alpha:
        return 0
    if alpha < 1 - 1 / phi - gamma * (1 - period + phi + phi * period) / (2 * phi * period):
        return 0
    if beta < -(1 - phi) * (gamma / period + alpha):
        return 0
    # The characteristic polynomial, from its second coefficient. Without a slope it has a root
    # at one, which is divided out.
    degree = period + has_slope
    for at in range(degree):
        work[at] = alpha + beta - alpha * phi if has_slope else alpha
    if has_slope:
        work[0] = alpha + beta - phi
        work[degree - 2] += gamma - 1
        work[degree - 1] = phi * (1 - alpha - gamma)
    else:
        work[degree - 1] = alpha + gamma - 1
    for at in range(degree):
        work[at] /= _RADIUS ** (at + 1)
    for last in range(degree - 1, -1, -1):  # Schur and Cohn's test
        reflection = work[last]
        if not abs(reflection) < 1:
            return 0
        for at in range((last + 1) // 2):
            low, high, scale = work[at], work[last - 1 - at], 1 - reflection * reflection
            work[at] = (low - reflection * high) / scale
            work[last - 1 - at] = (high - reflection * low) / scale
    return 1


def ahead(states: Array, phi: float, has_slope: bool, season: int, count: int) -> Array:
    """For each row of states, the point forecasts of the next `count` observations."""
    growth = np.cumsum(phi ** np.arange(1.0, count + 1))
    path = states[:, :1] + (states[:, 1:2] * growth if has_slope else 0 * growth)
    if not season:
        return path
    effects = states[:, :has_slope:-1]
    effects = effects[:, np.arange(count) % effects.shape[1]]
    return path * effects if season == MULTIPLICATIVE else path + effects


def linear_variances(
    means: Array, rates: Array, period: int, variance: float, is_relative: bool
) -> Array:
    """The variances of forecasts without multiplicative seasons (classes 1 and 2 of the book)."""
    alpha, beta, gamma, phi = rates
    steps = np.arange(1.0, len(means))
    # Without a slope, GNU R's forecast counts the seasonal term one step sooner than the book.
    is_renewed = (steps + (beta == 0)) % period == 0
    weights = (alpha + beta * np.cumsum(phi**steps) + gamma * is_renewed) ** 2
    if not is_relative:
        return variance * np.cumsum(np.r_[1.0, weights])
    squares = means**2
    for at in range(1, len(means)):
        squares[at] += variance * weights[:at] @ squares[at - 1 :: -1]
    return (1 + variance) * squares - means**2


def multiplicative_moments(
    state: Array, rates: Array, has_slope: bool, variance: float, count: int
) -> tuple[Array, Array]:
    """The means and variances of forecasts with multiplicative errors and seasons (class 3)."""
    alpha, beta, gamma, phi = rates
    size = 1 + has_slope
    period = len(state) - size
    step = np.array([[1, 1], [0, phi]])[:size, :size]
    gain = np.array([[alpha, alpha], [beta, beta]])[:size, :size]
    turn, renewal = np.roll(np.eye(period), 1, axis=0), np.zeros((period, period))
    renewal[0, -1] = gamma
    seen = np.kron(np.eye(period)[-1], np.ones(size))
    moves, shocks = np.kron(turn, step), np.kron(renewal, gain)
    mixed = np.kron(renewal, step) + np.kron(turn, gain)
    mean: Any = np.kron(state[size:], state[:size])
    spread = np.zeros(moves.shape)
    means, variances = np.empty(count), np.empty(count)
    for at in range(count):
        means[at] = seen @ mean
        variances[at] = (1 + variance) * seen @ spread @ seen + variance * means[at] ** 2
        square, cross = np.outer(mean, mean), moves @ spread @ shocks.T
        spread = moves @ spread @ moves.T + variance * (
            cross
            + cross.T
            + mixed @ (spread + square) @ mixed.T
            + variance * shocks @ (3 * spread + 2 * square) @ shocks.T
        )
        mean = (moves + variance * shocks) @ mean
    return means, variances
