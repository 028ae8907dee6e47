"""How R writes numbers: the fewest digits that show them, fixed unless scientific is shorter."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rlite.values.core.digits import non_finite_text as non_finite_text
from rlite.values.core.digits import number_text as number_text
from rlite.values.core.digits import option, shared_layout
from rlite.values.core.digits import significant_digits as significant_digits
from rlite.values.core.digits import write_numbers as write_numbers
from rlite.values.core.vectors import Array, is_na_real

_BLOCK = 2**15  # numbers that are written between two chances to interrupt
_VECTORISED_FROM = 48  # below this many numbers, plain Python is faster than numpy
_EXACT_DIGITS = 15  # what scaling in floating point can resolve


class NumberLayout(NamedTuple):
    """A format that several numbers share. `width` covers the finite ones only."""

    width: int
    decimals: int
    scientific: bool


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
    return NumberLayout(*shared_layout(numbers, digits, nsmall, scipen))


def write_number(number: float, layout: NumberLayout, na: str = "NA") -> str:
    """One number in a layout, without padding."""
    return write_numbers((number,), layout, na)[0]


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
    texts: list[str | None] = []
    for start in range(0, len(numbers), _BLOCK):
        texts += _block_of_texts(numbers[start : start + _BLOCK], digits, na)
    point = option("OutDec", ".")
    if point != ".":
        texts = [text and text.replace(".", point) for text in texts]
    return texts if places is None else np.array(texts, object)[places].tolist()


def _block_of_texts(numbers: Array, digits: int, na: str | None) -> list[str | None]:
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
    return texts


def complex_text(number: complex, digits: int = 15) -> str:
    if is_na_real(number.real) or is_na_real(number.imag):
        return "NA"
    sign = "-" if number.imag < 0 else "+"
    return f"{number_text(number.real, digits)}{sign}{number_text(abs(number.imag), digits)}i"
