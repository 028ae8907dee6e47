"""`formatC`: each number by itself, in a C format."""

from __future__ import annotations

import math
import re

import numpy as np

from rlite.engine import builtin
from rlite.library.base.display.marks import Marks, with_marks
from rlite.library.base.display.sprintf import LONGEST_FIELD, Field, in_field, real_text
from rlite.values import (
    MAX_INT,
    NA_REAL,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    Raw,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    is_object,
    match_choice,
    option,
    other_attrs,
    warn,
)
from rlite.values.core.digits import non_finite_text


def _significant_text(number: float, digits: int, flags: str, width: int) -> str:
    """The format "fg": `digits` significant digits, but never an exponent."""
    if number == 0:
        return "0"
    text = f"%{flags}{width or ''}.{digits}g" % number
    if "e" not in text:
        return text
    exponent = int(text.partition("e")[2])
    if exponent >= 0:
        return f"%{flags}{width or ''}.0f" % (
            float(text) if abs(number) < 10.0**exponent else number
        )
    text = f"%{flags}{width or ''}.{max(digits, 1) - 1 - exponent}f" % number
    return text if "#" in flags else text.rstrip("0")


def _c_texts(x: Atomic, letter: str, width: int, digits: int, flags: str) -> list[str]:
    precision = "" if digits < 0 else f".{digits}"
    flags = flags.replace("'", "") + "-" * (width < 0)
    field = Field("", 0, flags, str(abs(width) or ""), precision, letter, None)
    if letter == "s":
        return [in_field("NA" if text is None else text, field) for text in as_strings(x)]
    numbers = as_doubles(x)
    if letter == "d":
        if (beyond := np.isfinite(numbers) & (np.abs(numbers) >= MAX_INT + 1.0)).any():
            warn("NAs introduced by coercion to integer range")
            numbers = np.where(beyond, NA_REAL, numbers)
        numbers, field = np.trunc(numbers) + 0.0, field._replace(letter="f", precision=".0")
    special = [non_finite_text(n) for n in numbers[~np.isfinite(numbers)].tolist()]
    special_field = field._replace(width=str(max([abs(width), *map(len, special)])))

    def write(number: float) -> str:
        if not math.isfinite(number):
            return in_field(non_finite_text(number), special_field)
        if letter == "fg":
            return _significant_text(number, 6 if digits < 0 else digits, flags, abs(width))
        return real_text(number, field)

    if letter != "fg" and not special:
        return list(map(field.pattern().__mod__, numbers.tolist()))
    return list(map(write, numbers.tolist()))


@builtin(
    'formatC(x, digits = NULL, width = NULL, format = NULL, flag = "", mode = NULL, big.mark = "", '
    'big.interval = 3L, small.mark = "", small.interval = 5L, decimal.mark = getOption("OutDec"), '
    'preserve.width = "individual", zero.print = NULL, replace.zero = TRUE, drop0trailing = FALSE)'
)
def format_c(
    x: Atomic,
    digits: int | None = None,
    width: int | None = None,
    letter: str | None = None,
    flag: str = "",
    mode: str | None = None,
    big: str = "",
    big_interval: int = 3,
    small: str = "",
    small_interval: int = 5,
    decimal: str | None = None,
    widths: Value = "individual",
    zero: Value = None,
    replace_zero: bool = True,
    drop_zeros: bool = False,
) -> Value:
    """Format each number by itself with a C format: "f", "e", "g", "d", "s" and so on.

    "fg" shows `digits` significant digits without an exponent.

    > formatC(c(1.5, 1234.567), format = "f", digits = 1, big.mark = ",")
    [1] "1.5"     "1,234.6"
    """
    if is_object(x):
        x = x.with_attrs(other_attrs(x, "class"))
        warn("class of 'x' was discarded")
    if re.search(r"[^0+\- #'I]", flag):
        raise RError("'flag' should contain only characters [0+- #'I]")
    if isinstance(x, Character) and letter not in (None, "s"):
        warn('coercing argument to "character" for format="s"')
        letter = "s"
    if isinstance(x, Raw) or (isinstance(x, Logical) and letter not in ("d", "s") and len(x)):
        raise RError("unsupported type ")
    whole = mode == "integer" or (isinstance(x, Integer | Logical) and mode != "double")
    letter = letter or ("s" if isinstance(x, Character) else "d" if whole else "g")
    if letter not in (*"dfeEgGs", "fg"):
        raise RError('\'format\' must be one of {"f","e","E","g","G", "fg", "s"}')
    if width is None:
        width = 0 if digits is None else digits + 1
    digits = 4 if digits is None else digits
    if max(abs(width), digits) > LONGEST_FIELD:
        raise RError(f"a field is limited to {LONGEST_FIELD} characters")
    if isinstance(x, Complex):
        parts = np.where(x.is_na(), NA_REAL, x.data.real), np.abs(x.data.imag)
        real, imaginary = (_c_texts(Double(p), letter, width, digits, flag) for p in parts)
        signs = np.where(x.data.imag < 0, "-", "+")
        texts = [f"{a}{sign}{b}i" for a, sign, b in zip(real, signs, imaginary, strict=True)]
    else:
        texts = _c_texts(x, letter, width, digits, flag)
    if letter != "s":
        decimal = option("OutDec", ".") if decimal is None else decimal
        marks = Marks(
            big, big_interval, small, small_interval, decimal, zero, drop_zeros, replace_zero
        )
        texts = with_marks(texts, marks, match_choice(widths, ("common", "individual", "none")))
    return character(texts, x.attrs)
