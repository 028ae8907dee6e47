"""How R writes numbers: the fewest digits that show them, fixed unless scientific is shorter."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from rlite.values.errors import option
from rlite.values.vectors import is_na_real


class NumberLayout(NamedTuple):
    """A format that several numbers share. `width` covers the finite ones only."""

    width: int
    decimals: int
    scientific: bool


def significant_digits(number: float, digits: int) -> tuple[int, int]:
    """The decimal exponent, and how many of at most `digits` digits a finite number needs."""
    if number == 0:
        return 0, 1
    mantissa, _, exponent = f"{abs(number):.{digits - 1}e}".partition("e")
    return int(exponent), max(len(mantissa.rstrip("0")) - 1, 1)


def number_layout(
    numbers: Iterable[float], digits: int, *, nsmall: int = 0, scipen: int | None = None
) -> NumberLayout:
    """The common format that shows each number to `digits` significant digits."""
    digits = max(digits, 1)
    left, right, most_digits, widest_exponent, negative = 0, 0, 0, 0, False
    for number in numbers:
        if not math.isfinite(number):
            continue
        exponent, needed = significant_digits(number, digits)
        # Rounding to `digits` may carry into a digit that fixed notation would not show.
        carried = 0 < exponent <= 22 and abs(number) < 10.0**exponent - 0.5 / 10.0 ** max(
            0, digits - exponent
        )
        left = max(left, max(exponent + 1 - carried, 1) + (number < 0))
        right = max(right, needed - exponent - 1)
        most_digits = max(most_digits, needed)
        widest_exponent = max(widest_exponent, abs(exponent))
        negative = negative or number < 0
    if not most_digits:
        return NumberLayout(0, 0, False)
    scientific_width = negative + most_digits + (most_digits > 1) + 4 + (widest_exponent >= 100)
    penalty = option("scipen", 0) if scipen is None else scipen
    if left + right + (right > 0) > scientific_width + penalty:
        return NumberLayout(scientific_width, most_digits - 1, True)
    right = max(right, nsmall)
    return NumberLayout(left + right + (right > 0), right, False)


def non_finite_text(number: float, na: str = "NA") -> str:
    if number != number:
        return na if is_na_real(number) else "NaN"
    return "Inf" if number > 0 else "-Inf"


def write_number(number: float, layout: NumberLayout, na: str = "NA") -> str:
    """One number in a layout, without padding."""
    if not math.isfinite(number):
        return non_finite_text(number, na)
    return f"{number + 0.0:.{layout.decimals}{'e' if layout.scientific else 'f'}}"


def number_text(number: float, digits: int = 15) -> str:
    """One number by itself, as `cat` (7 digits) and `as.character` (15) write it."""
    if -1e5 < number < 1e5 and number == int(number) and digits >= 5 and option("scipen", 0) >= 0:
        return str(int(number))
    return write_number(number, number_layout((number,), digits))


def complex_text(number: complex, digits: int = 15) -> str:
    if is_na_real(number.real) or is_na_real(number.imag):
        return "NA"
    sign = "-" if number.imag < 0 else "+"
    return f"{number_text(number.real, digits)}{sign}{number_text(abs(number.imag), digits)}i"
