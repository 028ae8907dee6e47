"""Roman numerals."""

from __future__ import annotations

import re

from rlite.engine import Context, Dots, Ignored, LazyDots, builtin, invoke, labelled
from rlite.library.base.display.printer import print_value
from rlite.values import (
    MISSING,
    NA_INT,
    Value,
    as_integers,
    as_strings,
    character,
    inherits,
    integer,
    is_character,
    shape_attrs,
    warn,
    with_attrs,
    with_class,
)

_LARGEST = 4999
_NUMERALS = {
    "M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40,
    "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1,
}  # fmt: skip
_WELL_FORMED = re.compile("M{0,4}(CM|CD|D?C{0,4})(XC|XL|L?X{0,4})(IX|IV|V?I{0,4}|I{5,6})")


def _numeral(number: int) -> str | None:
    text = ""
    for letters, worth in _NUMERALS.items():
        count, number = divmod(max(number, 0), worth)
        text += letters * count
    return text or None


def _number(text: str | None) -> int:
    if not text:
        return NA_INT
    if text.isdecimal():
        return min(int(text), _LARGEST + 1)
    if not _WELL_FORMED.fullmatch(text.upper()):
        warn(f"invalid roman numeral: {text}")
        return NA_INT
    return sum(_NUMERALS[part] for part in re.findall("|".join(_NUMERALS), text.upper()))


@builtin("as.roman(x)")
def as_roman(x: Value) -> Value:
    """Whole numbers that print as Roman numerals, from numbers or from such numerals.

    > as.roman(c(4, 1999))
    [1] IV      MCMXCIX
    """
    numbers = map(_number, as_strings(x)) if is_character(x) else as_integers(x).tolist()
    return with_class(integer([n if 0 < n <= _LARGEST else NA_INT for n in numbers]), "roman")


@builtin("as.character.roman(x, ...)")
def roman_texts(x: Value, _dots: Ignored) -> Value:
    """The numerals as text."""
    return character(map(_numeral, as_integers(x).tolist()))


@builtin('format.roman(x, ..., justify = "left")')
def format_roman(x: Value, dots: LazyDots, justify: str) -> Value:
    """The numerals at one width."""
    return invoke("format", roman_texts(x, None), dots, justify=justify)


@builtin("print.roman(x, quote = FALSE, ...)", visible=False)
def print_roman(x: Value, quote: bool, dots: LazyDots) -> Value:
    """Print the numerals."""
    print_value(with_attrs(roman_texts(x, None), shape_attrs(x)), dots, quote=quote)
    return x


@builtin("as.data.frame.roman(x, row.names = NULL, optional = FALSE, ...)")
def roman_frame(
    context: Context, x: Value, row_names: Value, optional: bool, _dots: Ignored
) -> Value:
    """A data frame with the numerals as its one column."""
    column = labelled(x, context.label("x"))
    return invoke("as.data.frame.vector", column, row_names=row_names, optional=optional)


@builtin("Ops.roman(e1, e2)")
def roman_operator(context: Context, first: Value, second: Value = MISSING) -> Value:
    """Arithmetic gives numerals again; comparison works on their values."""
    operands = [x for x in (first, second) if x is not MISSING]
    bare = [
        with_class(as_roman(x)) if is_character(x) or inherits(x, "roman") else x for x in operands
    ]
    result = invoke(context.generic, *bare)
    return as_roman(result) if context.generic in ("+", "-", "*", "/", "^", "%%", "%/%") else result


@builtin("Summary.roman(..., na.rm = FALSE)")
def roman_summary(context: Context, dots: Dots, na_rm: bool) -> Value:
    """The sum, product, range or extremes, as numerals."""
    result = invoke(context.generic, *map(with_class, dots), na_rm=na_rm)
    return result if context.generic in ("any", "all") else as_roman(result)
