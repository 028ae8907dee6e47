"""The probability of a box under a normal or t distribution, after Genz and Bretz (2002).

The correlation matrix may be singular, as that of all pairwise differences is.
"""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]

_POINTS = 1 << 16
_NEGLIGIBLE = 1e-10


@functools.lru_cache(maxsize=32)
def _coordinate(axis: int) -> Array:
    """Richtmyer's points, folded so that the integrand is periodic."""
    primes = (n for n in itertools.count(2) if all(n % d for d in range(2, math.isqrt(n) + 1)))
    step = math.sqrt(next(itertools.islice(primes, axis, None)))
    return np.abs(2 * (np.arange(1, _POINTS + 1) * step % 1) - 1)


@functools.lru_cache(maxsize=4)
def _radii(df: float) -> Array:
    from scipy.special import chdtri

    return np.sqrt(chdtri(df, (np.arange(_POINTS) + 0.5) / _POINTS) / df)


def _root(correlation: Array) -> Array:
    """Cholesky's factor with pivoting, with as many columns as the rank."""
    left, columns = correlation.copy(), []
    while (variance := left.diagonal().max()) > _NEGLIGIBLE:
        columns.append(column := left[left.diagonal().argmax()] / math.sqrt(variance))
        left -= np.outer(column, column)
    return np.array(columns).T


def box_probability(lower: Array, upper: Array, correlation: Array, df: float) -> float:
    """`df` is infinite for a normal distribution. The rule is fixed, and good to about 1e-5."""
    from scipy.special import ndtr, ndtri

    root = _root(correlation)
    rank, radii = root.shape[1], 1.0 if math.isinf(df) else _radii(df)
    # Each limit bounds the last of the independent variables that it involves.
    last = rank - 1 - (np.abs(root[:, ::-1]) > math.sqrt(_NEGLIGIBLE)).argmax(1)
    draws, weights = np.zeros((rank, _POINTS)), np.ones(_POINTS)
    for axis in range(rank):
        low, high = np.full(_POINTS, -np.inf), np.full(_POINTS, np.inf)
        for row in np.flatnonzero(last == axis):
            known, slope = root[row, :axis] @ draws[:axis], root[row, axis]
            ends = [(limit[row] * radii - known) / slope for limit in (lower, upper)]
            first, second = ends if slope > 0 else ends[::-1]
            low, high = np.maximum(low, first), np.minimum(high, second)
        share = np.maximum(ndtr(high) - (below := ndtr(low)), 0)
        weights *= share
        if axis < rank - 1:
            draws[axis] = ndtri((below + _coordinate(axis) * share).clip(1e-16, 1 - 1e-16))
    return float(weights.mean())


@functools.cache
def _crowded_rule() -> tuple[Array, Array]:
    """The tanh-sinh rule on (0, 1), whose points crowd at both ends."""
    steps = np.arange(-200, 201) / 64
    inner = np.pi / 2 * np.sinh(steps)
    return 1 / (1 + np.exp(-2 * inner)), np.pi / 256 * np.cosh(steps) / np.cosh(inner) ** 2


def _quadrant(h: float, k: float, correlation: float, df: float) -> float:
    """From a correlation of -1 onwards, by Plackett's formula as Genz (2004) has it for t."""
    from scipy.special import ndtr, stdtr

    below = ndtr if math.isinf(df) else functools.partial(stdtr, df)
    if math.isinf(h) or math.isinf(k):
        return float(below(min(h, k)))
    (points, weights), span = _crowded_rule(), math.acos(-correlation)
    half = points * span / 2
    squares = (((h + k) / np.sin(half)) ** 2 + ((h - k) / np.cos(half)) ** 2) / 4
    heights = np.exp(-squares / 2 if math.isinf(df) else -df / 2 * np.log1p(squares / df))
    return float(max(below(h) - below(-k), 0) + span * (weights @ heights) / (2 * np.pi))


def rectangle_probability(lower: Array, upper: Array, correlation: float, df: float) -> float:
    """In two dimensions, to rounding error. The correlation is strictly between -1 and 1."""
    (a, b), (c, d) = lower.tolist(), upper.tolist()
    corner = functools.partial(_quadrant, correlation=correlation, df=df)
    return max(corner(c, d) - corner(a, d) - corner(c, b) + corner(a, b), 0.0)
