"""Round break points that cover a range: multiples of 1, 2 or 5 times a power of ten."""

from __future__ import annotations

import math
import sys
from typing import NamedTuple

_EPSILON = sys.float_info.epsilon
_SLACK = 1e-10


class Grid(NamedTuple):
    """Break points from `first * unit` to `last * unit`."""

    first: int
    last: int
    unit: float


def pretty_grid(
    low: float,
    high: float,
    intervals: int = 5,
    fewest: int = 1,
    shrink: float = 0.75,
    bias: float = 1.5,
    five_bias: float = 2.75,
    correction: int = 0,
) -> Grid:
    """About `intervals` (and at least `fewest`) steps. A larger bias favours larger units."""
    span, size = high - low, max(abs(low), abs(high))
    resolution = 1 + (1 / (1 + bias) if five_bias >= 1.5 * bias + 0.5 else 1.5 / (1 + five_bias))
    tiny = not size or span < size * resolution * max(1, intervals) * _EPSILON * 3
    if tiny:
        cell = (9 + size / 10 if size > 10 else size or 1) * shrink / max(fewest, 1)
    else:
        cell = span / max(intervals, 1)
    cell = min(max(cell, 2.0**-10 * sys.float_info.min), sys.float_info.max / 1.25)
    base = unit = 10.0 ** math.floor(math.log10(cell))
    for multiple, favour in ((2, bias), (5, five_bias), (10, bias)):
        if not multiple * base - cell < favour * (cell - unit):
            break
        unit = multiple * base
    first, last = math.floor(low / unit + 1e-7), math.ceil(high / unit - 1e-7)
    if correction > 1 or (correction and not tiny):
        low = low * (1 - _EPSILON) if low else -sys.float_info.min
        high = high * (1 + _EPSILON) if high else sys.float_info.min
    while first * unit > low + _SLACK * unit:
        first -= 1
    while last * unit < high - _SLACK * unit:
        last += 1
    lacking = fewest - (last - first)
    if lacking > 0:
        below = lacking // 2 + (lacking % 2 if first >= 0 and last >= 0 and size else 0)
        below = lacking - lacking // 2 if not size else below
        first, last = first - below, last + lacking - below
    return Grid(first, last, unit)
