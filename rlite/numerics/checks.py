"""Questions about all of an array, each answered in one pass and with no temporary array."""

from __future__ import annotations

import math
from typing import Any

from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.templates import run


@kernel
def _count_within(x: Floats, low: float, high: float) -> int:
    inside = 0
    for each in x:
        inside += (low <= each) & (each <= high)
    return inside


def all_within(x: Any, low: float, high: float = math.inf) -> bool:
    """Whether all these doubles lie in a closed range. NaN does not."""
    return run(_count_within, x.size, x.ravel("K"), low, high) == x.size


def all_finite(x: Any) -> bool:
    return all_within(x, -_LARGEST, _LARGEST)


_LARGEST = 1.7976931348623157e308


@kernel
def _count_fractions(x: Floats, tolerance: float) -> int:
    found = 0
    for each in x:
        found += abs(each) < 1e15 and abs(each - math.floor(each + 0.5)) > tolerance
    return found


def has_fractions(x: Any, tolerance: float = 0.0) -> bool:
    """Whether any of these doubles is further than this from a whole number."""
    return run(_count_fractions, x.size, x.ravel("K"), tolerance) > 0
