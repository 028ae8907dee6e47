"""Sums and means that are accumulated from left to right in extended precision, as R's are."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel

Array = np.ndarray[Any, Any]

EXTENDED = np.longdouble
_BLOCKS_FROM = 1 << 17
_BLOCK = 512


def _doubles(numbers: Array) -> Array:
    return np.ascontiguousarray(numbers, np.float64)


def _condensed(numbers: Array) -> Array | None:
    """Few numbers with the sum of a long vector, if nothing cancels and so the order cannot show."""
    if len(numbers) < _BLOCKS_FROM:
        return None
    whole = len(numbers) - len(numbers) % _BLOCK
    blocks = np.einsum("ij->i", numbers[:whole].reshape(-1, _BLOCK))
    if not (blocks.min() > 0 or blocks.max() < 0) or not np.isfinite(blocks).all():
        return None
    return np.concatenate([blocks, numbers[whole:]])


@kernel
def _running_sum(numbers: Floats) -> Any:
    running = np.longdouble(0.0)
    for x in numbers:
        running += x
    return running


@kernel
def _share(numbers: Floats, divisor: int) -> float:
    return float(_running_sum(numbers) / divisor)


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
def _by_run(out: Floats, numbers: Floats, sizes: Ints, averages: bool) -> None:
    start = 0
    for at in range(len(sizes)):
        run = numbers[start : start + sizes[at]]
        out[at] = _mean(run) if averages else _share(run, 1)
        start += sizes[at]


@kernel
def _by_line(out: Floats, numbers: Floats, divisors: Floats, step: int, stride: int) -> None:
    """A line's numbers lie `step` apart, and the lines `stride`."""
    for line in range(len(out)):
        running = np.longdouble(0.0)
        for at in range(len(numbers) // len(out)):
            running += numbers[line * stride + at * step]
        out[line] = float(running / divisors[line])


@kernel
def _accumulate(out: Floats, numbers: Floats, multiplies: bool) -> None:
    running = np.longdouble(numbers[0])
    out[0] = numbers[0]
    for at in range(1, len(numbers)):
        running = running * numbers[at] if multiplies else running + numbers[at]
        out[at] = float(running)


def total(numbers: Array) -> float:
    """R's `sum` of doubles."""
    few = _condensed(numbers)
    return _share.for_work(len(numbers))(_doubles(numbers if few is None else few), 1)


def mean(numbers: Array) -> float:
    """R's `mean` of doubles: a second pass adds the mean of the residuals."""
    if not len(numbers):
        return math.nan
    if (few := _condensed(numbers)) is not None:
        return _share.for_work(len(few))(_doubles(few), len(numbers))
    return _mean.for_work(2 * len(numbers))(_doubles(numbers))


@kernel
def _covariances(out: Floats, x: Floats, y: Floats, spreads: Floats, rows: int) -> None:
    """`spreads` takes the standard deviations of the columns of `x`, and then those of `y`."""
    width = len(x) // rows
    for i in range(len(spreads)):
        own = x[i * rows :][:rows] if i < width else y[(i - width) * rows :][:rows]
        spreads[i] = float(np.sqrt(_covariance(own, own)))
    for i in range(width):
        for j in range(len(spreads) - width):
            products = _covariance(x[i * rows :][:rows], y[j * rows :][:rows])
            out[i * (len(spreads) - width) + j] = float(products)


def covariances(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """R's `cov` of two matrices with two or more rows, and each one's standard deviations."""
    out, spreads = np.empty((x.shape[1], y.shape[1])), np.empty(x.shape[1] + y.shape[1])
    args = out.ravel(), _doubles(x.T).ravel(), _doubles(y.T).ravel(), spreads, len(x)
    _covariances.for_work(5 * len(x) * out.size)(*args)
    return out, spreads[: x.shape[1]], spreads[x.shape[1] :]


def variance(numbers: Array) -> float:
    """R's `var` of two or more doubles, but not so many that they are summed by blocks."""
    return _variance.for_work(4 * len(numbers))(_doubles(numbers))


def extended_sums(block: Array, axis: int, divisors: Any = 1.0) -> Array:
    """Sums along one axis of a matrix. They are divided before they are rounded to doubles."""
    lines = block.T if axis == 0 else block
    out = np.empty(len(lines))
    is_by_rows = lines.flags.c_contiguous or not lines.flags.f_contiguous
    numbers = _doubles(lines if is_by_rows else lines.T).ravel()
    steps = (1, lines.shape[1]) if is_by_rows else (len(lines), 1)
    _by_line.for_work(block.size)(out, numbers, np.full(len(out), divisors, np.float64), *steps)
    return out


def accumulated(numbers: Array, multiplies: bool) -> Array:
    """R's `cumsum` or `cumprod`."""
    out = np.empty(len(numbers))
    if len(out):
        _accumulate.for_work(len(out))(out, _doubles(numbers), multiplies)
    return out


def run_sums(numbers: Array, sizes: Array, averages: bool = False) -> Array:
    """R's `sum` of each consecutive run of these sizes."""
    out, sizes = np.empty(len(sizes)), np.ascontiguousarray(sizes, np.int64)
    _by_run.for_work(len(numbers))(out, _doubles(numbers), sizes, averages)
    return out


def run_means(numbers: Array, sizes: Array) -> Array:
    return run_sums(numbers, sizes, averages=True)
