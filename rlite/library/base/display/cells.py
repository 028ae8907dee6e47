"""The elements of an atomic vector as text, in the format that they share."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.base.display.widths import padded
from rlite.syntax import quote_string
from rlite.values import (
    NA_INT,
    NA_LGL,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    RError,
    Value,
    as_number,
    na_real_mask,
    option,
)
from rlite.values.core.digits import non_finite_text, number_text, write_numbers
from rlite.values.numbers import number_layout

_MAX_DIGITS = 22


def digits_or_default(
    digits: Value, complaint: str = "invalid value {} for 'digits' argument"
) -> int:
    """A checked `digits` argument; NULL stands for the option."""
    if digits is None:
        return int(option("digits", 7))
    number = as_number(digits, "digits")
    if not 1 <= number <= _MAX_DIGITS:
        raise RError(complaint.format(int(number) if np.isfinite(number) else NA_INT))
    return int(number)


def fewer_digits(fewer: int, least: int = 3) -> int:
    """R's `max(least, getOption("digits") - fewer)`."""
    return max(least, int(option("digits", 7)) - fewer)


def format_numbers(
    numbers: Any,
    digits: int | None = None,
    *,
    nsmall: int = 0,
    na: str = "NA",
    scipen: int | None = None,
    trim: bool = False,
    point: str | None = None,
) -> list[str]:
    """R's `format(numbers, digits = digits)`, for an array or a list of floats."""
    numbers = np.asarray(numbers, np.float64).ravel("F")
    digits = int(option("digits", 7)) if digits is None else digits
    layout = number_layout(numbers, digits, nsmall=nsmall, scipen=scipen)
    texts = write_numbers(numbers.tolist(), layout, na, 0 if trim else layout.width)
    point = option("OutDec", ".") if point is None else point
    if point != ".":
        marked = zip(texts, np.isfinite(numbers), strict=True)
        texts = [text.replace(".", point) if finite else text for text, finite in marked]
    return texts if trim else padded(texts, "right", layout.width)


def format_number(number: float, digits: int | None = None, na: str = "NA") -> str:
    """R's `format(number, digits = digits)`."""
    if number != number:
        return non_finite_text(number, na)
    text = number_text(number, int(option("digits", 7)) if digits is None else digits)
    return text.replace(".", option("OutDec", "."))


def _complex_cells(numbers: Array, digits: int, na: str, trim: bool, **style: Any) -> list[str]:
    missing = na_real_mask(numbers.real) | na_real_mask(numbers.imag)
    present = numbers[~missing]
    reals = format_numbers(present.real, digits, trim=trim, **style)
    imaginaries = format_numbers(np.abs(present.imag), digits, trim=trim, **style)
    signs = np.where(present.imag < 0, "-", "+").tolist()
    texts = (f"{a}{sign}{b}i" for a, sign, b in zip(reals, signs, imaginaries, strict=True))
    return [na if gone else next(texts) for gone in missing.tolist()]


def string_cells(texts: list[Any], quote: bool = False, na: str | None = None) -> list[str]:
    """Strings with their escapes, unpadded."""
    if na is None:
        na = "NA" if quote else "<NA>"
    mark = '"' if quote else ""
    return [na if text is None else quote_string(text, mark) for text in texts]


def cells(
    x: Atomic,
    digits: int,
    *,
    quote: bool = False,
    na: str | None = None,
    trim: bool = False,
    **style: Any,
) -> list[str]:
    """Each element as `print` shows it. Callers pad them; `style` goes to `format_numbers`."""
    if isinstance(x, Character):
        return string_cells(x.data.tolist(), quote, na)
    na = "NA" if na is None else na
    if isinstance(x, Double):
        return format_numbers(x.data, digits, na=na, trim=trim, **style)
    if isinstance(x, Complex):
        return _complex_cells(x.data, digits, na, trim, **style)
    items = x.data.tolist()
    if isinstance(x, Integer):
        return [na if item == NA_INT else str(item) for item in items]
    if isinstance(x, Logical):
        return [na if item == NA_LGL else "TRUE" if item else "FALSE" for item in items]
    return [f"{byte:02x}" for byte in items]


def joined_numbers(numbers: Any, separator: str = " ", digits: int | None = None) -> str:
    """The numbers as `cat` shows them."""
    return separator.join(format_number(float(number), digits) for number in numbers)
