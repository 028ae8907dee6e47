"""Sums and means that are accumulated from left to right in extended precision, as R's are."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel

Array = np.ndarray[Any, Any]

EXTENDED = np.longdouble
_DOUBLE = np.dtype(np.float64)
_ONES = np.ones(4096, EXTENDED)
_BLOCKS_FROM = 1 << 17
_BLOCK = 512


def _in_order(numbers: Array) -> Any:
    if len(numbers) <= len(_ONES):
        return numbers.astype(EXTENDED, copy=False).dot(_ONES[: len(numbers)])
    # numpy adds pairwise, but it subtracts in order.
    return 0 - np.subtract.reduce(numbers, dtype=EXTENDED, initial=0)


def _by_blocks(numbers: Array) -> Any:
    """The sum of a long vector, where nothing cancels and so the order cannot show; else None."""
    whole = len(numbers) - len(numbers) % _BLOCK
    blocks = np.einsum("ij->i", numbers[:whole].reshape(-1, _BLOCK))
    if not (blocks.min() > 0 or blocks.max() < 0) or not np.isfinite(blocks).all():
        return None
    return _in_order(blocks) + _in_order(numbers[whole:])


@kernel
def _running_sum(numbers: Floats) -> Any:
    running = np.longdouble(0.0)
    for x in numbers:
        running += x
    return running


@kernel
def _total(numbers: Floats) -> float:
    return float(_running_sum(numbers))


@kernel
def _mean(numbers: Floats) -> float:
    first, residual = _running_sum(numbers) / len(numbers), np.longdouble(0.0)
    if not math.isfinite(float(first)):
        return float(first)
    for x in numbers:
        residual += x - first
    return float(first + residual / len(numbers))


@kernel
def _covariance(first: Floats, second: Floats) -> Any:
    left, right = np.longdouble(_mean(first)), np.longdouble(_mean(second))
    products = np.longdouble(0.0)
    for at in range(len(first)):
        products += (first[at] - left) * (second[at] - right)
    return products / (len(first) - 1)


@kernel
def _variance(numbers: Floats) -> float:
    centre, squares = np.longdouble(_mean(numbers)), np.longdouble(0.0)
    for x in numbers:
        squares += (x - centre) * (x - centre)
    return float(squares / (len(numbers) - 1))


@kernel
def correlation(first: Floats, second: Floats) -> float:
    """R's `cor` of two vectors of one length, before it is cut to [-1, 1]; NaN without a spread."""
    below = float(np.sqrt(_covariance(first, first))) * float(np.sqrt(_covariance(second, second)))
    return float(_covariance(first, second)) / below if 0 < below < math.inf else math.nan


@kernel
def _run_means(out: Floats, numbers: Floats, sizes: Ints) -> None:
    start = 0
    for at in range(len(sizes)):
        out[at] = _mean(numbers[start : start + sizes[at]])
        start += sizes[at]


def total(numbers: Array) -> float:
    """R's `sum` of doubles."""
    count = len(numbers)
    if count >= _BLOCKS_FROM and (found := _by_blocks(numbers)) is not None:
        return float(found)
    if (
        numbers.dtype is _DOUBLE
        and (found := _total.on_array(numbers, 0.5 + count / 500)) is not None
    ):
        return found
    return float(_in_order(numbers))


def mean(numbers: Array) -> float:
    """R's `mean` of doubles: a second pass adds the mean of the residuals."""
    count = len(numbers)
    if not count:
        return math.nan
    if count >= _BLOCKS_FROM and (found := _by_blocks(numbers)) is not None:
        return float(found / count)
    if numbers.dtype is _DOUBLE and (found := _mean.on_array(numbers, 4 + count / 100)) is not None:
        return found
    wide = numbers.astype(EXTENDED)
    first = _in_order(wide) / count
    if not math.isfinite(first):
        return float(first)
    wide -= first
    return float(first + _in_order(wide) / count)


def deviations(numbers: Array) -> Array:
    """From the mean, in extended precision."""
    wide = numbers.astype(EXTENDED)
    wide -= mean(numbers)
    return wide


def variance(numbers: Array) -> float:
    """R's `var` of two or more doubles, but not so many that they are summed by blocks."""
    steps = 8 + len(numbers) / 50
    if numbers.dtype is _DOUBLE and (found := _variance.on_array(numbers, steps)) is not None:
        return found
    wide = deviations(numbers)
    return float(wide.dot(wide) / (len(numbers) - 1))


def extended_sums(block: Array, axis: int) -> Array:
    """Sums along one axis of a matrix, left in extended precision."""
    return 0 - np.subtract.reduce(block, axis=axis, dtype=EXTENDED, initial=0)


def run_sums(numbers: Array, sizes: Array) -> Array:
    """The extended sums of consecutive runs of these sizes, none of them zero."""
    starts = np.cumsum(sizes) - sizes
    negated = np.negative(numbers, dtype=EXTENDED)
    negated[starts] = numbers[starts]
    return np.subtract.reduceat(negated, starts)


def run_means(numbers: Array, sizes: Array) -> Array:
    """R's `mean` of each consecutive run of these sizes, none of them zero."""
    out = np.empty(len(sizes))
    sizes = np.ascontiguousarray(sizes, np.int64)
    _run_means.for_work(len(numbers))(out, np.ascontiguousarray(numbers, _DOUBLE), sizes)
    return out
