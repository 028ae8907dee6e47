"""Dividing the number line into intervals."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from rlite.engine import Ignored, builtin, generic, invoke
from rlite.library.base.groups.factors import factor
from rlite.library.base.vectors.sequences import seq, seq_int
from rlite.numerics.pretty import pretty_grid
from rlite.values import (
    NA_INT,
    Array,
    Double,
    Integer,
    RError,
    Value,
    as_doubles,
    as_number,
    box,
    integer,
    is_numeric,
    length,
    make_factor,
)

_FEW_BREAKS = 16


def _count_below(numbers: Array, breaks: Array, strictly: bool) -> Array:
    """How many of the sorted breaks each number has reached (or passed, if `strictly`)."""
    if len(breaks) > _FEW_BREAKS or len(numbers) < 1000:
        return breaks.searchsorted(numbers, "left" if strictly else "right").astype(np.int32)
    counts = np.zeros(len(numbers), np.int8)
    for point in breaks:
        counts += (numbers > point if strictly else numbers >= point).view(np.int8)
    return counts.astype(np.int32)


@builtin(
    "findInterval(x, vec, rightmost.closed = FALSE, all.inside = FALSE, left.open = FALSE, "
    "checkSorted = TRUE, checkNA = TRUE)"
)
def find_interval(
    x: Value, points: Value, closed: bool, inside: bool, left_open: bool, check: bool, _na: Ignored
) -> Value:
    """For each number, how many of the sorted break points in `vec` it has reached."""
    numbers, breaks = as_doubles(x), as_doubles(points)
    if check and (np.isnan(breaks).any() or (breaks[1:] < breaks[:-1]).any()):
        raise RError("'vec' must be sorted non-decreasingly and not contain NAs")
    found = _count_below(numbers, breaks, left_open)
    if closed and len(breaks):
        found[numbers == breaks[0 if left_open else -1]] = 1 if left_open else len(breaks) - 1
    if inside and len(breaks):
        found = np.where(found == 0, 1, np.minimum(found, len(breaks) - 1))
    found[np.isnan(numbers)] = NA_INT
    return integer(found)


@builtin(".bincode(x, breaks, right = TRUE, include.lowest = FALSE)")
def bin_codes(x: Value, points: Value, right: bool, include_end: bool) -> Integer:
    """The number of the interval that each value falls in, or NA."""
    numbers, breaks = as_doubles(x), as_doubles(points)
    if len(breaks) < 2:
        raise RError("invalid 'breaks' argument")
    if (breaks[1:] < breaks[:-1]).any():
        raise RError("'breaks' is not sorted")
    codes = _count_below(numbers, breaks, right)
    if include_end:
        codes[numbers == breaks[0 if right else -1]] = 1 if right else len(breaks) - 1
    codes[(codes == 0) | (codes == len(breaks))] = NA_INT
    return Integer(codes)


def _even_breaks(x: Value, count: float) -> Array:
    if not count >= 2:
        raise RError("invalid number of intervals")
    low, high = as_doubles(invoke("range", x, na_rm=True)).tolist()
    margin = ((high - low) or abs(low) or 1) / 1000
    ends = (low, high) if high > low else (low - margin, high + margin)
    breaks = as_doubles(seq(*ends, count=int(count + 1))).copy()
    breaks[[0, -1]] = low - margin, high + margin
    return breaks


def _interval_labels(breaks: Array, digits: int, right: bool, include_end: bool) -> list[str]:
    for shown in range(digits, max(12, digits) + 1):
        texts = [f"{point + 0.0:.{shown}g}".replace("inf", "Inf") for point in breaks.tolist()]
        if all(a != b for a, b in itertools.pairwise(texts)):
            break
    else:
        return [f"Range_{at}" for at in range(1, len(breaks))]
    if math.isinf(breaks[0]) and math.isinf(breaks[-1]):
        texts[-1] = " Inf"
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in itertools.pairwise(texts)]
    if include_end:
        end = 0 if right else -1
        labels[end] = f"[{labels[end][1:-1]}]"
    return labels


@builtin(
    "cut.default(x, breaks, labels = NULL, include.lowest = FALSE, right = TRUE, "
    "dig.lab = 3L, ordered_result = FALSE, ...)"
)
def cut(
    x: Value,
    points: Value,
    labels: Value,
    include_end: bool,
    right: bool,
    digits: int,
    ordered: bool,
    _dots: Ignored,
) -> Value:
    """A factor that tells which interval each number falls in.

    > cut(c(1, 5, 9), breaks = c(0, 5, 10))
    [1] (0,5]  (0,5]  (5,10]
    Levels: (0,5] (5,10]
    """
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    if length(points) == 1:
        breaks = _even_breaks(x, as_number(points))
    else:
        breaks = np.sort(as_doubles(points))
        breaks = breaks[~np.isnan(breaks)]
    if (breaks[1:] == breaks[:-1]).any():
        raise RError("'breaks' are not unique")
    codes = bin_codes(x, Double(breaks), right, include_end)
    if labels is False:
        return codes
    if labels is None:
        texts = _interval_labels(breaks, digits, right, include_end)
        return make_factor(codes.data, texts, ordered=ordered)
    if length(labels) != len(breaks) - 1:
        raise RError("number of intervals and length of 'labels' differ")
    return factor(codes, integer(np.arange(1, len(breaks))), labels, ordered=ordered)


generic("cut(x, ...)", cut.__doc__ or "")


@builtin(
    "pretty.default(x, n = 5L, min.n = n %/% 3L, shrink.sml = 0.75, high.u.bias = 1.5, "
    "u5.bias = 0.5 + 1.5 * high.u.bias, eps.correct = 0L, ...)"
)
def pretty(
    x: Value,
    count: int,
    fewest: int,
    shrink: float,
    bias: float,
    five_bias: float,
    correction: int,
    _dots: Ignored,
) -> Value:
    """About n + 1 equally spaced round numbers that cover the range of `x`.

    > pretty(c(0, 97))
    [1]   0  20  40  60  80 100
    """
    numbers = as_doubles(x)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return Double(numbers)
    if count < 0 or not 0 <= fewest <= count:
        raise RError(f"invalid '{'n' if count < 0 else 'min.n'}' argument")
    low, high = float(numbers.min()), float(numbers.max())
    grid = pretty_grid(low, high, count, fewest, shrink, bias, five_bias, correction)
    ends = grid.first * grid.unit, grid.last * grid.unit
    points: Any = box(seq_int(*ends, count=grid.last - grid.first + 1))
    tiny = np.abs(points.data) < 1e-14 * grid.unit
    return Double(np.where(tiny, 0.0, points.data)) if tiny.any() and not correction else points


generic("pretty(x, ...)", pretty.__doc__ or "")
