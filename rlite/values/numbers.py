"""How R writes numbers: the fewest digits that show them, fixed unless scientific is shorter."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rlite.values.core.vectors import Array, is_na_real
from rlite.values.errors import option

_VECTORISED_FROM = 48  # below this many numbers, plain Python is faster than numpy
_EXACT_DIGITS = 15  # what scaling in floating point can resolve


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


def _telling_numbers(numbers: Array, digits: int) -> list[float]:
    """A few of many numbers that lead to the same layout as all of them."""
    numbers = numbers[np.isfinite(numbers)]
    size = np.abs(numbers)
    if not size.any() or digits > _EXACT_DIGITS:
        return np.unique(numbers).tolist()
    telling = [numbers.min(), numbers.max(), size[size > 0].min()]
    numbers, size = numbers[size > 0], size[size > 0]
    exponent = np.floor(np.log10(size)).astype(np.int64)
    lowest = int(exponent.min())
    scales = np.longdouble(10) ** (digits - 1 - np.arange(lowest, exponent.max() + 1))
    scaled = size * scales[exponent - lowest]
    # Near a tie or a power of ten only exact decimal conversion can tell.
    doubtful = ~(np.abs(scaled - np.rint(scaled)) < 0.49) | (scaled < 10 ** (digits - 1))
    mantissa = np.rint(np.where(doubtful, 0, scaled)).astype(np.int64)
    zeros = np.zeros(len(numbers), np.int64)
    for power in range(1, digits + 1):
        zeros += mantissa % 10**power == 0
    telling += [numbers[zeros.argmin()], numbers[(zeros + exponent).argmin()]]
    return [*map(float, telling), *np.unique(numbers[doubtful]).tolist()]


def number_layout(
    numbers: Iterable[float] | Array, digits: int, *, nsmall: int = 0, scipen: int | None = None
) -> NumberLayout:
    """The common format that shows each number to `digits` significant digits."""
    digits = max(digits, 1)
    if isinstance(numbers, np.ndarray):
        few = len(numbers) < _VECTORISED_FROM
        numbers = numbers.tolist() if few else _telling_numbers(numbers, digits)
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


def write_numbers(
    numbers: Iterable[float], layout: NumberLayout, na: str = "NA", width: int = 0
) -> list[str]:
    """Many numbers in one layout; the finite ones are padded to `width`."""
    pattern = f"%{width or ''}.{layout.decimals}{'e' if layout.scientific else 'f'}"
    return [pattern % (x + 0.0) if x - x == 0 else non_finite_text(x, na) for x in numbers]


def number_text(number: float, digits: int = 15) -> str:
    """One number by itself, as `cat` (7 digits) and `as.character` (15) write it."""
    text = "%.*g" % (digits, number + 0.0)  # noqa: UP031
    # C's choice of notation is R's, except where there are many zeros.
    if "e" in text or "n" in text or "000" in text or option("scipen", 0) < 0:
        return write_number(number, number_layout((number,), digits))
    return text


def number_texts(numbers: Array, digits: int = 15, na: str | None = "NA") -> list[Any]:
    """`number_text` of each number, with the decimal mark of the option `OutDec`."""
    places = None
    if len(numbers) >= _VECTORISED_FROM:
        sample = numbers[:: len(numbers) // 1000 + 1]
        if len(np.unique(sample)) < 0.9 * len(sample):
            bits, places = np.unique(
                np.ascontiguousarray(numbers).view(np.int64), return_inverse=True
            )
            numbers = bits.view(np.float64)
    items = numbers.tolist()
    texts: list[str | None]
    if len(items) < _VECTORISED_FROM or option("scipen", 0) < 0:
        texts, awkward = [None] * len(items), list(range(len(items)))
    else:
        texts = list((f"%.{digits}g " * len(items) % tuple(items)).split())
        size = np.abs(numbers)
        roundish = (size > 1) & (np.rint(size) % 100_000 == 0)
        awkward = np.flatnonzero(roundish | ~((size >= 1e-3) & (size < 10.0**digits - 1))).tolist()
    for at in awkward:
        texts[at] = na if is_na_real(items[at]) else number_text(items[at], digits)
    point = option("OutDec", ".")
    if point != ".":
        texts = [text and text.replace(".", point) for text in texts]
    return texts if places is None else np.array(texts, object)[places].tolist()


def complex_text(number: complex, digits: int = 15) -> str:
    if is_na_real(number.real) or is_na_real(number.imag):
        return "NA"
    sign = "-" if number.imag < 0 else "+"
    return f"{number_text(number.real, digits)}{sign}{number_text(abs(number.imag), digits)}i"
