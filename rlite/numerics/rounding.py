"""Rounding to decimal places and to significant digits, with R 4's results."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.design import Array
from rlite.numerics.kernels import Floats, kernel

_DIGITS = 15
_MAX_EXPONENT = 308
_LOG10_2 = math.log10(2)
_POWERS = tuple(float(f"1e{k}") for k in range(_MAX_EXPONENT + 1))


@kernel
def _power_of_ten(exponent: int) -> float:
    size = _POWERS[min(abs(exponent), _MAX_EXPONENT)]
    return 1 / size if exponent < 0 else size


@kernel
def round_decimal(number: float, digits: int) -> float:
    """The closer, as doubles, of the two neighbours with `digits` decimals; ties go to even."""
    size, scale = abs(number), _power_of_ten(digits)
    scaled = size * scale
    if not scaled < 1e14 and (
        not scaled < 4e18 or digits + (math.floor(math.log2(size)) + 0.5) * _LOG10_2 > _DIGITS
    ):
        return number
    whole = math.floor(scaled)
    down, up = whole / scale, math.ceil(scaled) / scale
    below, above = size - down, up - size
    goes_down = (below < above) | ((below == above) & (whole & 1 == 0))
    return math.copysign(down if goes_down else up, number)


@kernel
def _significant(number: float, digits: int) -> float:
    if not 0 < abs(number) < math.inf or digits > 22:
        return number
    shift = max(digits, 1) - 1 - math.floor(math.log10(abs(number)))
    scale, beyond = _power_of_ten(abs(shift)), _power_of_ten(max(shift - _MAX_EXPONENT, 0))
    scaled = number / scale if shift < 0 else number * scale * beyond
    whole = round(scaled) if abs(scaled) < 4e18 else scaled
    return whole * scale if shift < 0 else whole / scale / beyond


@kernel
def _round_each(out: Floats, numbers: Floats, digits: Floats, significant: bool) -> None:
    for at in range(len(out)):
        places = digits[at if len(digits) > 1 else 0]
        if places != places:
            out[at] = numbers[at] + places
        else:
            whole = math.floor(min(max(places, -400), 400) + 0.5)
            out[at] = (
                _significant(numbers[at], whole)
                if significant
                else round_decimal(numbers[at], whole)
            )


def rounded(numbers: Array, digits: Array, significant: bool = False) -> Array:
    """`digits` has one element, or one for each number."""
    out = np.empty(len(numbers))
    _round_each.for_work(5 * len(out))(out, numbers.ravel(), digits.ravel(), significant)
    return out
