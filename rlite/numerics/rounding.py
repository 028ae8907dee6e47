"""Rounding to decimal places and to significant digits, with R 4's results."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

_DIGITS = 15
_MAX_EXPONENT = 308
_LOG10_2 = math.log10(2)
_POWERS = np.array([float(f"1e{k}") for k in range(_MAX_EXPONENT + 1)])


def _power_of_ten(exponent: Any) -> Any:
    size = _POWERS[np.minimum(np.abs(exponent), _MAX_EXPONENT)]
    return np.where(exponent < 0, 1 / size, size)


def round_decimals(numbers: Array, digits: Array) -> Array:
    """The closer, as doubles, of the two neighbours with `digits` decimals; ties go to even."""
    size = np.abs(numbers)
    scale = _power_of_ten(digits)
    scaled = size * scale
    floor = np.floor(scaled)
    down, up = floor / scale, np.ceil(scaled) / scale
    below, above = size - down, up - size
    result = np.where(below < above, down, up)
    ties = np.flatnonzero(below == above)
    ties = ties[floor[ties] % 2 == 0]
    result[ties] = down[ties]
    if not scaled.max(initial=0) < 1e14:
        precise = digits + (np.frexp(size)[1] - 0.5) * _LOG10_2 > _DIGITS
        result = np.where(precise | ~np.isfinite(scaled), size, result)
    return np.copysign(result, numbers)


def round_decimal(number: float, digits: int) -> float:
    """`round_decimals` for one number."""
    size, scale = abs(number), 10.0**digits if 0 <= digits <= 22 else math.inf
    scaled = size * scale
    if scaled < 1e14:
        floor = math.floor(scaled)
        if abs(scaled - floor - 0.5) > 0.05:  # far from a tie, where every method agrees
            return math.copysign(round(scaled) / scale, number)
    return float(round_decimals(np.array([number]), np.array([digits]))[0])


def round_significant(numbers: Array, digits: Array) -> Array:
    regular = np.isfinite(numbers) & (numbers != 0) & (digits <= 22)
    exponent = np.floor(np.log10(np.abs(np.where(regular, numbers, 1.0)))).astype(np.int64)
    shift = np.clip(digits, 1, 22) - 1 - exponent
    scale = _power_of_ten(np.abs(shift))
    beyond = _power_of_ten(np.maximum(shift - _MAX_EXPONENT, 0))
    result = np.where(
        shift >= 0,
        np.rint(numbers * scale * beyond) / scale / beyond,
        np.rint(numbers / scale) * scale,
    )
    return np.where(regular, result, numbers)
