"""`format`, and other ways to turn values into text of a common width."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, LazyDots, builtin, generic, invoke
from rlite.library.base.display.cells import cells, digits_or_default
from rlite.library.base.display.classes import without_class
from rlite.library.base.display.concatenation import pasted_texts, plain_texts
from rlite.library.base.display.marks import Marks, with_marks
from rlite.library.base.display.widths import cut_to_width, pad, padded, text_width, widest
from rlite.syntax import Style, deparse_lines, quote_string
from rlite.toolkit.wording import counted
from rlite.values import (
    MAX_INT,
    Atomic,
    Character,
    Complex,
    Double,
    Environment,
    Expression,
    Function,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    Vector,
    as_int,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    dim_of,
    factor_labels,
    integer,
    is_character,
    is_factor,
    is_logical,
    is_numeric,
    is_object,
    kept_attrs,
    length,
    option,
    other_attrs,
    shape_attrs,
    with_attrs,
)
from rlite.values.formal import Instance, is_formal, stored_slots
from rlite.values.numbers import number_layout

generic("format(x, ...)", "Write a value as text, in the way that suits its class.")
generic("toString(x, ...)", "Describe a value in one string.")

_NEVER_SCIENTIFIC = 310


def _justified(texts: list[Any], justify: str, width: int, na: str | None) -> list[Any]:
    """Strings at one width. With no text for it, NA stays NA."""
    if None not in texts:
        return padded(texts, justify, width)
    if na is not None:
        return padded([na if text is None else text for text in texts], justify, width)
    present = iter(padded([text for text in texts if text is not None], justify, width))
    return [None if text is None else next(present) for text in texts]


def _format_strings(texts: list[Any], justify: str, width: int, na: str | None) -> list[Any]:
    """Like `_justified`, but text is measured as it will be printed, with its escapes."""
    joined = "".join(filter(None, texts))
    if justify == "none" or ("\\" not in joined and joined.isprintable()):
        return _justified(texts, justify, width, na)
    texts = [na if text is None else text for text in texts]
    sizes = [0 if text is None else text_width(quote_string(text, "")) for text in texts]
    width = max(width, *sizes)
    return [
        None if text is None else pad(text, width - size + text_width(text), justify)
        for text, size in zip(texts, sizes, strict=True)
    ]


def _penalty(scientific: Value) -> int | None:
    """The `scipen` that the argument `scientific` stands for."""
    scientific = box(scientific)
    if length(scientific) != 1 or not (is_logical(scientific) or is_numeric(scientific)):
        raise RError("invalid 'scientific' argument")
    assert isinstance(scientific, Atomic)
    if scientific.is_na()[0]:
        return None
    if isinstance(scientific, Logical):
        return -100 if scientific.data[0] else _NEVER_SCIENTIFIC
    return as_int(scientific)


def _format_list(context: Context, x: List, width: int, na: str | None) -> Value:
    call = context.matched_call()
    names = [name for name in context.match.positions if name != "x" and name in call.names]
    values = [context.args[context.match.positions[name]] for name in names]
    settings = {"trim": True} | dict(zip(names, values, strict=True))
    texts = []
    for item in x.data:
        flat = invoke("unlist", item) if type(item) is List or is_object(item) else item
        shown = invoke("format.default", flat, **settings)
        texts.append(item.label if isinstance(item, Environment) else ", ".join(plain_texts(shown)))
    return character(_format_strings(texts, "none", width, na), shape_attrs(x))


@builtin(
    "format.default(x, trim = FALSE, digits = NULL, nsmall = 0L, "
    'justify = c("left", "right", "centre", "none"), width = NULL, na.encode = TRUE, '
    'scientific = NA, big.mark = "", big.interval = 3L, small.mark = "", small.interval = 5L, '
    'decimal.mark = getOption("OutDec"), zero.print = NULL, drop0trailing = FALSE, ...)'
)
def format_default(
    context: Context,
    x: Value,
    trim: bool,
    digits: Value,
    nsmall: int,
    justify: Choice,
    width: int | None,
    na_encode: bool,
    scientific: Value = None,
    big: str = "",
    big_interval: int = 3,
    small: str = "",
    small_interval: int = 5,
    decimal: str | None = None,
    zero: Value = None,
    drop_zeros: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Write the elements of `x` in one format and at one width, as `print` would.

    > format(c(1, 10.5, 1234), nsmall = 2, big.mark = ",")
    [1] "    1.00" "   10.50" "1,234.00"
    """
    x, width, na = box(x), width or 0, "NA" if na_encode else None
    if isinstance(x, Environment):
        return x.label
    if isinstance(x, Instance) and is_formal(x):
        kind, count = attr(x, "class"), counted(len(stored_slots(x)), "slot")
        package = as_string(attr(kind, "package"))
        return f"<S4 class ‘{as_string(kind)}’ [package “{package}”] with {count}>"
    if isinstance(x, Expression) or not isinstance(x, Vector):
        return character(deparse_lines(x, Style(backtick=not isinstance(x, Symbol))))
    if isinstance(x, List):
        return _format_list(context, x, width, na)
    assert isinstance(x, Atomic)
    if isinstance(x, Character):
        return character(_format_strings(x.data.tolist(), justify, width, na), shape_attrs(x))
    if not 0 <= nsmall <= 20:
        raise RError("invalid 'nsmall' argument")
    scipen = None if scientific is None else _penalty(scientific)
    texts = cells(x, digits_or_default(digits), trim=trim, nsmall=nsmall, scipen=scipen, point=".")
    if not trim or width:
        texts = [t.rjust(width) for t in texts] if trim else padded(texts, "right", width)
    decimal = option("OutDec", ".") if decimal is None else decimal
    marks = Marks(big, big_interval, small, small_interval, decimal, zero, drop_zeros)
    return character(with_marks(texts, marks, "individual" if trim else "common"), shape_attrs(x))


@builtin("format.factor(x, ...)")
def format_factor(x: Value, dots: LazyDots) -> Value:
    """Format a factor's labels."""
    return invoke("format", factor_labels(x).with_attrs(shape_attrs(x)), dots)


@builtin("format.AsIs(x, width = 12, ...)")
def format_as_is(x: Vector, width: int | None, dots: LazyDots) -> Value:
    """Format a value that `I` protects; each element of a list is cut to `width`."""
    if isinstance(x, Character):
        return invoke("format.default", x, dots)
    bare = without_class(x, "AsIs")
    if not isinstance(x, List) and dim_of(x):
        return invoke("format", bare, dots)
    items = x.data if isinstance(x, List) else box(invoke("as.list", bare)).data
    texts = [_shortened(as_strings(invoke("toString", item))[0], width) for item in items]
    return character(padded(texts, "right"), kept_attrs(x, "dim", "dimnames"))


def _shortened(text: str, width: int | None) -> str:
    if width is None or text_width(text) <= width:
        return text
    return cut_to_width(text, max(width, 6) - 4) + "...."


@builtin("toString.default(x, width = NULL, ...)")
def to_string(x: Value, width: float | None, _dots: Ignored) -> Value:
    """The elements with commas between them, cut to `width`.

    > toString(1:10, width = 12)
    [1] "1, 2, 3,...."
    """
    if width is not None and width < 0:
        raise RError("'width' must be positive")
    return _shortened(", ".join(pasted_texts(x)), int(width) if width and width < MAX_INT else None)


@builtin("format.info(x, digits = NULL, nsmall = 0L)")
def format_info(x: Atomic, digits: Value, nsmall: int) -> Value:
    """The width that `format` would use; for doubles also the decimals and exponent digits.

    > format.info(123.456)
    [1] 7 3 0
    """
    shown = digits_or_default(digits)

    def describe(numbers: Any) -> list[int]:
        layout = number_layout(numbers, shown, nsmall=nsmall)
        texts = cells(Double(numbers), shown, nsmall=nsmall)
        long_exponent = any(re.search(r"e.\d{3}", text) for text in texts)
        return [widest(texts), layout.decimals, layout.scientific + long_exponent]

    if isinstance(x, Complex):
        return integer(describe(x.data.real.copy()) + describe(np.abs(x.data.imag)))
    return integer(
        describe(x.data) if isinstance(x, Double) else [widest(cells(x, shown, na="NA"))]
    )


@builtin(
    'encodeString(x, width = 0L, quote = "", na.encode = TRUE, '
    'justify = c("left", "right", "centre", "none"))',
    needs="is.numeric(width), length(width) == 1",
)
def encode_string(x: Value, width: Value, quote: str, na_encode: bool, justify: Choice) -> Value:
    """Write strings with their escapes, as `print` does. `width = NA` gives all the same width.

    > cat(encodeString("a\\tb", quote = '"'), "\\n")
    "a\\tb"
    """
    na = ("NA" if quote else "<NA>") if na_encode else None
    texts = [na if text is None else quote_string(text, quote[:1]) for text in as_strings(x)]
    if width is None or box(width).is_na()[0]:
        width = widest([quote_string("NA" if t is None else t, quote[:1]) for t in as_strings(x)])
    texts = [None if text is None else pad(text, as_int(width), justify) for text in texts]
    return character(texts, shape_attrs(x) if is_factor(x) else other_attrs(x, "class"))


def _quoted(x: Value, style: Value, marks: list[str], own: slice) -> Value:
    """`marks` are the plain, typographic and TeX pairs; `own` selects among four given marks."""
    plain, fancy, tex = (pair.split() for pair in marks)
    texts = as_strings(style) if is_character(style) else []
    is_fancy = style is True or style is None or texts == ["UTF-8"]
    named = tex if texts == ["TeX"] else fancy if is_fancy else plain
    before, after = texts[own] if len(texts) >= 4 else named
    return character([before + text + after for text in pasted_texts(x)])


@builtin('sQuote(x, q = getOption("useFancyQuotes"))')
def single_quote(x: Value, q: Value) -> Value:
    """Put text between single quotes, typographic ones unless `q` is FALSE.

    > sQuote("a", FALSE)
    [1] "'a'"
    """
    return _quoted(x, q, ["' '", "‘ ’", "` '"], slice(0, 2))


@builtin('dQuote(x, q = getOption("useFancyQuotes"))')
def double_quote(x: Value, q: Value) -> Value:
    """Put text between double quotes, typographic ones unless `q` is FALSE."""
    return _quoted(x, q, ['" "', "“ ”", "`` ''"], slice(2, 4))


@builtin("strtrim(x, width)")
def strtrim(x: Value, width: Atomic) -> Value:
    """Cut strings to a display width.

    > strtrim("abcdef", 3)
    [1] "abc"
    """
    texts = as_strings(x)
    limits = [as_int(each, "width") for each in width.elements()]
    if texts and (
        not limits or min(limits) < 0 or (len(limits) < len(texts) and len(texts) % len(limits))
    ):
        raise RError("invalid 'width' argument")
    cut = [text and cut_to_width(text, limits[at % len(limits)]) for at, text in enumerate(texts)]
    return character(cut, attrs_of(x) if is_character(x) else None)


def zapped(x: Value, digits: float, largest: float | None = None, least: float = 0) -> Any:
    """`x` rounded so that its largest finite element keeps `digits` digits."""
    if largest is None:
        sizes = np.abs(box(x).data[~box(x).is_na()])
        largest = float(sizes[np.isfinite(sizes)].max(initial=0))
    return invoke("round", x, max(least, digits - math.log10(largest)) if largest > 0 else digits)


@builtin(
    'zapsmall(x, digits = getOption("digits"), mFUN = function(x, ina) max(abs(x[!ina])), '
    "min.d = 0L)"
)
def zapsmall(x: Value, digits: float, measure: Function | None = None, least: float = 0) -> Value:
    """Round so that numbers which are tiny beside the largest become zero.

    > zapsmall(c(1, 1e-20))
    [1] 1 0
    """
    x = box(x)
    if not length(x):
        return x
    if not isinstance(x, Atomic) or is_character(x):
        raise RError("invalid 'x'")
    missing = x.is_na()
    if missing.all():
        return x
    if measure is None:
        largest = float(np.abs(x.data[~missing]).max())
    else:
        largest = box(invoke(measure, x, missing)).data.item(0)
    return with_attrs(zapped(x, digits, largest, least), x.attrs)
