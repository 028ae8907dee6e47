"""Thousands separators and other touches to numbers that are already text: `prettyNum`."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from rlite.engine import Choice, LazyDots, Unsupported, builtin, invoke
from rlite.library.base.display.widths import padded
from rlite.values import (
    Value,
    as_string,
    as_strings,
    attrs_of,
    box,
    character,
    is_character,
    is_logical,
    shape_attrs,
    warn,
)
from rlite.values.coercion import parse_number

_COMPLEX = re.compile(r"(.*[0-9a-zA-Z](?<!e))([-+])(.*)i")


class Marks(NamedTuple):
    big: str = ""
    big_interval: int = 3
    small: str = ""
    small_interval: int = 5
    decimal: str = "."
    zero: Value = None
    drop_zeros: bool = False
    replace_zero: bool = False


def zero_text(text: str, zero: Value, replace: bool, warns: bool = True) -> str:
    """`text`, which is a zero, with the mark `zero` in place of its digits."""
    mark = ("0" if zero is True else " ") if is_logical(zero) else as_string(zero)
    if replace:
        return mark
    if warns and len(mark) > len(text):
        warn("'zero.print' is truncated to fit into formatted zeros; consider 'replace=TRUE'")
    start = max(min(text.find("0"), len(text) - len(mark)), 0)
    return (text[:start] + mark).ljust(len(text))[: len(text)]


def _grouped(digits: str, interval: int, mark: str) -> str:
    return re.sub(rf"(\d{{{interval}}})\B", lambda run: run[1] + mark, digits)


def _marked(text: str, marks: Marks, point: str) -> str:
    parts = _COMPLEX.fullmatch(text) if text.endswith("i") else None
    if parts:
        return f"{_marked(parts[1], marks, point)}{parts[2]}{_marked(parts[3], marks, point)}i"
    whole, has_point, fraction = text.partition(point)
    if marks.big:
        whole = _grouped(whole[::-1], marks.big_interval, marks.big[::-1])[::-1]
    if marks.small:
        fraction = _grouped(fraction, marks.small_interval, marks.small)
    if marks.drop_zeros:
        fraction = re.sub(r"e[+-]0+$", "", fraction) if "e" in fraction else fraction.rstrip("0")
        has_point = has_point if fraction else ""
    return whole + (marks.decimal if has_point else "") + fraction


def with_marks(texts: list[Any], marks: Marks, widths: str, point: str = ".") -> list[Any]:
    """Numbers, written with this decimal `point`, under `marks`. `widths` is `preserve.width`."""
    if marks.zero is not None:
        texts = [
            zero_text(text, marks.zero, marks.replace_zero)
            if text and parse_number(text.replace(point, ".")) == 0
            else text
            for text in texts
        ]
    if not (marks.big or marks.small or marks.drop_zeros or marks.decimal != point):
        return texts
    if marks.big == marks.decimal:
        warn(f"'big.mark' and 'decimal.mark' are both '{marks.big}', which could be confusing")
    texts = ["NA" if text is None else text for text in texts]
    marked = [_marked(text, marks, point) for text in texts]
    growth = [len(new) - len(old) for new, old in zip(marked, texts, strict=True)]
    if widths == "none" or max(growth, default=0) <= 0:
        return marked
    if widths == "common":
        return padded(marked, "right")
    return [
        text[:grown].lstrip(" ") + text[grown:] if grown > 0 else text
        for text, grown in zip(marked, growth, strict=True)
    ]


@builtin(
    'prettyNum(x, big.mark = "", big.interval = 3L, small.mark = "", small.interval = 5L, '
    'decimal.mark = getOption("OutDec"), input.d.mark = decimal.mark, '
    'preserve.width = c("common", "individual", "none"), zero.print = NULL, '
    "replace.zero = FALSE, drop0trailing = FALSE, is.cmplx = NA, ...)",
    needs="is.vector(unclass(x))",
)
def pretty_num(
    x: Value,
    big: str,
    big_interval: int,
    small: str,
    small_interval: int,
    decimal: str,
    point: str,
    widths: Choice,
    zero: Value,
    replace_zero: bool,
    drop_zeros: bool,
    _is_complex: Unsupported,
    dots: LazyDots,
) -> Value:
    """Write each number by itself, with marks between groups of digits.

    > prettyNum(1234567, big.mark = ",")
    [1] "1,234,567"
    """
    marks = Marks(big, big_interval, small, small_interval, decimal, zero, drop_zeros, replace_zero)
    if is_character(x):
        return character(with_marks(as_strings(x), marks, widths, point), attrs_of(x))
    items = [] if x is None else box(x).elements()
    texts = [as_string(invoke("format", item, dots, decimal_mark=".")) for item in items]
    return character(with_marks(texts, marks, "none"), shape_attrs(x))


@builtin(
    ".format.zeros(x, zero.print, nx = suppressWarnings(as.numeric(x)), replace = FALSE, "
    "warn.non.fitting = TRUE)"
)
def format_zeros(x: Value, zero: Value, numbers: Value, replace: bool, warns: bool) -> Value:
    """Put `zero.print` in the place of each formatted zero."""
    if zero is None:
        return x
    pairs = zip(as_strings(x), box(numbers).data.tolist(), strict=True)
    return character(
        [zero_text(t, zero, replace, warns) if n == 0 else t for t, n in pairs], attrs_of(x)
    )
