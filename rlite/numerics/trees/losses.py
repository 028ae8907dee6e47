"""The losses that boosting lowers. Only the quantile loss reads `alpha`."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.quicksort import STACK, quicksort

LOSSES = ("gaussian", "bernoulli", "poisson", "adaboost", "multinomial", "laplace", "quantile")
GAUSSIAN, BERNOULLI, POISSON, ADABOOST, MULTINOMIAL, LAPLACE, QUANTILE = range(7)


@kernel
def deviance(loss: int, alpha: float, y: float, f: float) -> float:
    if loss == GAUSSIAN:
        return (y - f) * (y - f)
    if loss == ADABOOST:
        return math.exp(-(2 * y - 1) * f)
    if loss == LAPLACE:
        return abs(y - f)
    if loss == QUANTILE:
        return (y - f) * (alpha if y > f else alpha - 1)
    return -2 * (y * f - (math.exp(f) if loss == POISSON else math.log(1 + math.exp(f))))


@kernel
def slope(loss: int, alpha: float, y: float, f: float) -> tuple[float, float]:
    """The working response, and the curvature by which Newton's step divides it."""
    if loss == GAUSSIAN:
        return y - f, 1.0
    if loss == ADABOOST:
        return (2 * y - 1) * math.exp(-(2 * y - 1) * f), math.exp(-(2 * y - 1) * f)
    if loss == LAPLACE:
        return 1.0 if y > f else -1.0, 1.0
    if loss == QUANTILE:
        return alpha if y > f else -(1 - alpha), 1.0
    mean = math.exp(f) if loss == POISSON else 1 / (1 + math.exp(-f))
    z = y - mean
    return z, mean if loss == POISSON else (y - z) * (1 - y + z)


@kernel
def class_share(f: Floats, rows: int, row: int, group: int) -> float:
    """A class's probability, from a score for each class and row."""
    total = 0.0
    for at in range(row, len(f), rows):
        total += math.exp(f[at])
    return math.exp(f[group * rows + row]) / total


@kernel
def location(loss: int, alpha: float, values: Floats, rows: Ints, w: Floats, stack: Ints) -> float:
    """The weighted median or the quantile of the values, which are those of `rows`. Sorts both."""
    quicksort(values, rows, stack)
    if loss == QUANTILE:
        return values[min(int(len(values) * alpha), len(values) - 1)]
    half, below = 0.0, 0.0
    for at in range(len(values)):
        half += w[rows[at]] / 2
    for at in range(len(values)):
        if below >= half and w[rows[at]] > 0:
            return (values[at - 1] + values[at]) / 2
        below += w[rows[at]]
        if below > half:
            return values[at]
    return 0.0


@kernel
def total_deviance(loss: int, alpha: float, y: Floats, f: Floats, w: Floats) -> float:
    total = 0.0
    for row in range(len(y)):
        if loss == MULTINOMIAL:
            total -= w[row] * math.log(class_share(f, len(y), row, int(y[row])))
        else:
            total += w[row] * deviance(loss, alpha, y[row], f[row])
    return total


def initial_value(loss: int, alpha: float, y: Floats, w: Floats, offset: Floats) -> float:
    if loss == MULTINOMIAL:
        return 0.0
    if loss in (LAPLACE, QUANTILE):
        stack = np.zeros(STACK, np.int64)
        return location.compiled(loss, alpha, y - offset, np.arange(len(y)), w, stack)
    if loss == GAUSSIAN:
        return float(np.cumsum(w * (y - offset))[-1] / w.sum())
    if loss == POISSON:
        return float(np.log(w @ y / (w @ np.exp(offset))))
    if loss == ADABOOST:
        return float(np.log((w * y) @ np.exp(-offset) / ((w * (1 - y)) @ np.exp(offset))) / 2)
    value = float(np.log(w @ y / (w @ (1 - y))))
    for _ in range(25 * offset.any()):
        mean = 1 / (1 + np.exp(-value - offset))
        value += w @ (y - mean) / (w @ (mean * (1 - mean)))
    return value
