"""`summary` of vectors, factors, lists, data frames and tables."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, builtin, generic, invoke, labelled
from rlite.library.base.display.cells import fewer_digits, format_number
from rlite.library.base.display.classes import without_class
from rlite.library.base.display.formatting import zapped
from rlite.library.base.display.printer import write_lines
from rlite.library.base.display.pvalues import format_p_values
from rlite.library.base.display.widths import pad, padded, text_width, widest
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Atomic,
    Double,
    Environment,
    Expression,
    Function,
    List,
    Logical,
    RError,
    Value,
    Vector,
    array_attrs,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_string,
    as_strings,
    attr,
    box,
    character,
    dim_of,
    dimnames_of,
    double,
    inherits,
    integer,
    is_factor,
    is_matrix,
    is_numeric,
    length,
    names_of,
    old_class,
    other_attrs,
    record,
    shape_attrs,
    with_attrs,
    with_class,
)
from rlite.values.extraction import not_subsettable

generic(
    "summary(object, ...)", "Summarise data or a fitted model, in the way that suits its class."
)

_SIX_NAMES = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
_QUARTERS = np.linspace(0, 1, 5)
_NA_LABEL = "NA's"


def six_numbers(numbers: Array, quantile_type: int = 7) -> Double:
    """The quartiles and the mean of numbers that hold no NA."""
    quartiles = invoke("quantile", numbers, _QUARTERS, names=False, type=quantile_type)
    mean = as_number(invoke("mean", numbers))
    return double(np.insert(as_doubles(quartiles), 3, mean), names=_SIX_NAMES)


def _list_summary(x: Any) -> Value:
    items = [x.get(name) for name in x.vars] if isinstance(x, Environment) else x.data
    names = list(x.vars) if isinstance(x, Environment) else names_of(x)
    lengths = padded([as_string(invoke("length", item)) for item in items], "right")
    classes = [(old_class(item) or ["-none-"])[0] for item in items]
    modes = [as_string(invoke("mode", labelled(item, "x"))) for item in items]
    labels = padded(names) if names else None, ["Length", "Class", "Mode"]
    return character(lengths + classes + modes, array_attrs((len(items), 3), labels))


def _plain_summary(x: Any, digits: Value, quantile_type: int) -> Value:
    if isinstance(x, Logical):
        counts = {"FALSE": x.data == 0, "TRUE": x.data == 1, _NA_LABEL: x.is_na()}
        present = {name: str(flags.sum()) for name, flags in counts.items() if flags.any()}
        return character(["logical", *present.values()], names=["Mode", *present])
    if is_numeric(x):
        missing = x.is_na()
        six = six_numbers(as_doubles(x)[~missing], quantile_type)
        six = six if digits is MISSING else invoke("signif", six, digits)
        if not missing.any():
            return six
        return double([*six.data, missing.sum()], names=[*_SIX_NAMES, _NA_LABEL])
    if isinstance(x, Function):
        raise not_subsettable(x)
    if isinstance(x, List | Environment) and not isinstance(x, Expression) and length(x):
        return _list_summary(x)
    facts = {name: invoke(name.lower(), labelled(x, "x")) for name in ("Length", "Class", "Mode")}
    return invoke("c", **facts)


@builtin("summary.default(object, ..., digits, quantile.type = 7)")
def summary_default(
    x: Value, dots: LazyDots, digits: Value = MISSING, quantile_type: int = 7
) -> Value:
    """Quartiles and mean of numbers, counts of logical values, or the size and type of the rest.

    > summary(c(1, 2, 6, NA))
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.    NA's
        1.0     1.5     2.0     3.0     4.0     6.0       1
    """
    if is_factor(x):
        return invoke("summary.factor", x, dots)
    if is_matrix(x):
        rounding = {} if digits is MISSING else {"digits": digits}
        return invoke("summary.matrix", x, dots, quantile_type=quantile_type, **rounding)
    return with_class(_plain_summary(box(x), digits, quantile_type), "summaryDefault", "table")


@builtin("summary.factor(object, maxsum = 100L, ...)")
def summary_factor(x: Atomic, most: int, _dots: Ignored) -> Value:
    """Count each level; beyond `maxsum` entries the rarest are lumped together.

    > summary(factor(c("a", "b", "a")))
    a b
    2 1
    """
    x = x if is_factor(x) else invoke("factor", x)
    names, missing = as_strings(attr(x, "levels")), int(x.is_na().sum())
    counts = np.bincount(x.data[x.data != NA_INT] - 1, minlength=len(names)).tolist()
    most -= bool(missing)
    if len(names) > most:
        order = sorted(range(len(names)), key=lambda at: -counts[at])
        kept, rest = order[: most - 1], order[most - 1 :]
        names = [*(names[at] for at in kept), "(Other)"]
        counts = [*(counts[at] for at in kept), sum(counts[at] for at in rest)]
    if missing:
        names, counts = [*names, _NA_LABEL], [*counts, missing]
    return integer(counts, names=names or None)


@builtin("summary.matrix(object, ...)")
def summary_matrix(x: Value, dots: LazyDots) -> Value:
    """Summarise each column."""
    return invoke("summary.data.frame", invoke("as.data.frame.matrix", x), dots)


def _finite_zapped(numbers: Array, digits: float) -> Array:
    numbers, finite = numbers.copy(), np.isfinite(numbers)
    numbers[finite] = as_doubles(zapped(Double(numbers[finite]), digits))
    return numbers


def _with_missing_count(texts: list[Any], names: list[str], count: Value) -> Value:
    if count is None:
        return character(texts, names=names)
    return character([*texts, str(as_int(count))], names=[*names, _NA_LABEL])


@builtin('format.summaryDefault(x, digits = max(3L, getOption("digits") - 3L), zdigits = 4L, ...)')
def format_summary(x: Vector, digits: int | None, extra_digits: int, dots: LazyDots) -> Value:
    """Write a summary's numbers in one format, apart from the count of NAs."""
    digits, names = fewer_digits(0, 0) if digits is None else digits, names_of(x) or []
    if inherits(x, "Date", "POSIXct", "difftime"):
        bare = without_class(
            without_class(with_attrs(x, other_attrs(x, "NAs")), "summaryDefault"), "table"
        )
        rounding = {"digits": digits if inherits(x, "difftime") else 0}
        texts = as_strings(invoke("format", bare, **({} if inherits(x, "Date") else rounding)))
        return _with_missing_count(texts, names, attr(x, "NAs"))
    if not is_numeric(x):
        return invoke("format", with_class(x), dots)
    numbers, count = _finite_zapped(as_doubles(x), digits + extra_digits), None
    if names[-1:] == [_NA_LABEL]:
        numbers, names, count = numbers[:-1], names[:-1], float(numbers[-1])
    shown = invoke("format", numbers, dots, digits=digits)
    return _with_missing_count(as_strings(shown), names, count)


@builtin(
    'print.summaryDefault(x, digits = max(3L, getOption("digits") - 3L), zdigits = 4, ...)',
    visible=False,
)
def print_summary(x: Vector, digits: int | None, extra_digits: int, dots: LazyDots) -> Value:
    """Print a summary of a vector or a list."""
    shown: Any = with_class(x)
    if inherits(x, "Date", "POSIXct"):
        shown = format_summary(x, digits, extra_digits, LazyDots())
        invoke("print.default", shown, dots)
        return x
    if is_numeric(x) and dim_of(x) is not None:
        digits = fewer_digits(0, 0) if digits is None else digits
        invoke("print.table", invoke("format", shown, digits=digits), dots, right=True)
        return x
    if is_numeric(x):
        plain = x
        if inherits(x, "difftime"):
            write_lines([f"Time differences in {as_string(attr(x, 'units'))}"])
            plain = x.with_attrs(shape_attrs(x))
        texts = as_strings(format_summary(plain, digits, extra_digits, LazyDots()))
        if _NA_LABEL not in (names_of(x) or ()):
            texts = [None if gone else text for text, gone in zip(texts, x.is_na(), strict=True)]
        shown = _with_missing_count(texts, names_of(x) or [], attr(x, "NAs"))
    invoke("print.table", shown, dots)
    return x


def _merged_columns(name: str, summary: Any) -> tuple[str, list[Any]]:
    """The summary of a matrix or a list, as the one column that it takes in a frame's."""
    rows = (dim_of(summary) or (0,))[0]
    texts = padded([text or "" for text in as_strings(summary)])
    headings = [f"{name}.{label.lstrip()}" for label in as_strings(dimnames_of(summary)[1])]
    heading = "  ".join(pad(each, widest(texts), "centre") for each in headings)
    return heading, ["  ".join(texts[row::rows]) for row in range(rows)]


def _column_block(name: str, summary: Any, digits: int) -> tuple[str, list[Any]]:
    """The heading and the lines of one variable in a frame's summary."""
    if is_matrix(summary):
        return _merged_columns(name, summary)
    shown = invoke("format", summary, digits=digits)
    labels = padded(["NA" if label is None else label for label in names_of(shown) or []])
    values = ["NA" if text is None else text for text in as_strings(shown)]
    lines = [f"{label}:{text}  " for label, text in zip(labels, values, strict=True)]
    margin = math.floor(text_width(labels[0] if labels else "") - text_width(name) / 2)
    return " " * margin + name, lines


@builtin('summary.data.frame(object, maxsum = 7L, digits = max(3L, getOption("digits") - 3L), ...)')
def summary_data_frame(x: List, most: Value, digits: int, dots: LazyDots) -> Value:
    """Summarise each column, side by side.

    > summary(data.frame(g = factor(c("a", "b", "a"))))
     g
     a:2
     b:1
    """
    blocks = [
        _column_block(
            "NA" if name is None else name,
            box(invoke("summary", column, dots, maxsum=most, digits=12)),
            digits,
        )
        for name, column in x.items()
    ]
    rows = max((len(lines) for _, lines in blocks), default=0)
    texts = [text for _, lines in blocks for text in [*lines, *[None] * (rows - len(lines))]]
    attrs = array_attrs((rows, len(blocks)), ([""] * rows, [heading for heading, _ in blocks]))
    return with_class(character(texts, attrs), "table")


@builtin("summary.table(object, ...)")
def summary_table(x: Atomic, _dots: Ignored) -> Value:
    """Count a table's cases, and test whether its factors are independent."""
    if not inherits(x, "table"):
        raise RError("'object' must inherit from class “table”")
    dim = dim_of(x) or (len(x),)
    fields = {"n.vars": len(dim), "n.cases": invoke("sum", with_attrs(x, None))}
    if len(dim) > 1:
        counts = as_doubles(x).reshape(dim, order="F")
        axes = set(range(len(dim)))
        shares = [counts.sum(tuple(axes - {axis}), keepdims=True) / counts.sum() for axis in axes]
        expected = math.prod(shares) * counts.sum()
        statistic = float(((counts - expected) ** 2 / expected).sum())
        freedom = float(math.prod(dim) - 1 - sum(size - 1 for size in dim))
        fields |= {
            "statistic": statistic,
            "parameter": freedom,
            "approx.ok": bool((expected >= 5).all()),
            "p.value": invoke("pchisq", statistic, freedom, lower_tail=False),
            "call": attr(x, "call"),
        }
    return record(fields, "summary.table")


@builtin('print.summary.table(x, digits = max(1L, getOption("digits") - 3L), ...)', visible=False)
def print_table_summary(x: List, digits: int, _dots: Ignored) -> Value:
    """Print the size of a table and its test of independence."""
    if x.get("call") is not None:
        invoke("cat", "Call: ")
        invoke("print", labelled(x.get("call"), "x"))
    invoke("cat", "Number of cases in table:", x.get("n.cases"), "\n")
    invoke("cat", "Number of factors:", x.get("n.vars"), "\n")
    if as_int(x.get("n.vars")) > 1:
        statistic = as_number(x.get("statistic"))
        places = digits - math.log10(statistic) if statistic > 0 else 0
        shown = format_number(as_number(invoke("round", statistic, max(0, places))))
        p_value = format_p_values([as_number(x.get("p.value"))], digits, 0)[0]
        test = f"\tChisq = {shown}, df = {as_string(x.get('parameter'))}, p-value = {p_value}"
        write_lines(["Test for independence of all factors:", test])
        if not as_flag(x.get("approx.ok")):
            write_lines(["\tChi-squared approximation may be incorrect"])
    return x
