"""x87's numbers, with 64 significant bits, for machines where numpy has none.

Each is a pair of doubles: the nearest double, and what is left. An operation is carried out in
double-double arithmetic (Dekker, 1971), and its result rounded to 64 bits. The range is a double's.
"""

from __future__ import annotations

import math
from typing import Any

from rlite.numerics.kernels import fused, kernel


@kernel
def _exact_sum(x: float, y: float) -> Any:
    total = x + y
    part = total - x
    return total, (x - (total - part)) + (y - part)


@kernel
def _rounded(first: float, rest: float) -> Any:
    if not 0 < abs(first) + abs(rest) < 1e290:
        return first, 0.0
    high, low = _exact_sum(first, rest)
    # The power of two at or below the size of `high` (Rump, 2009).
    spread = (2.0**52 + 1) * high
    unit = abs(spread - (1 - 2.0**-53) * spread)
    if unit == abs(high) and (low < 0) != (high < 0):
        unit /= 2
    shift = 1.5 * 2.0**-11 * unit
    return _exact_sum(high, (low + shift) - shift)


@kernel
def add(x: Any, y: Any) -> Any:
    high, low = _exact_sum(x[0], y[0])
    return _rounded(high, low + (x[1] + y[1]))


@kernel
def subtract(x: Any, y: Any) -> Any:
    return add(x, (-y[0], -y[1]))


@kernel
def multiply(x: Any, y: Any) -> Any:
    high = x[0] * y[0]
    return _rounded(high, fused(x[0], y[0], -high) + (x[0] * y[1] + x[1] * y[0]))


@kernel
def divide(x: Any, y: Any) -> Any:
    high = x[0] / y[0]
    return _rounded(high, (fused(-high, y[0], x[0]) + x[1] - high * y[1]) / y[0])


@kernel
def root(x: Any) -> Any:
    high = math.sqrt(x[0])
    return _rounded(high, (fused(-high, high, x[0]) + x[1]) / (2 * high))
