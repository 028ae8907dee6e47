"""Rounding to decimal places and to significant digits, with R 4's results."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

_DIGITS = 15
_SAFE, _CLEAR = 1e12, 0.499  # below this size and distance, the nearest is plain to see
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


def round_alike(numbers: Array, digits: int) -> Array:
    """`round_decimals` to one number of digits, from 0 to 22. Only near ties need its care."""
    scale = 10.0**digits
    scaled = numbers * scale
    result = np.rint(scaled)
    gap = np.abs(scaled - result)
    doubtful = ((gap > _CLEAR) | (np.abs(scaled) >= _SAFE)).nonzero()[0]
    result /= scale
    if len(doubtful):
        result[doubtful] = round_decimals(numbers[doubtful], np.array([digits]))
    return result


def round_decimal(number: float, digits: int) -> float:
    """`round_alike` for one number."""
    scale = 10.0**digits
    scaled = number * scale
    if abs(scaled) < _SAFE and abs(scaled - (nearest := round(scaled))) <= _CLEAR:
        return math.copysign(nearest / scale, number)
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
