"""Periods, durations and intervals as vectors: their text, subscripts and arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Subscripts,
    alias,
    builtin,
    current,
    invoke,
    provides,
)
from rlite.library.lubridate.instants import (
    SECONDS,
    aligned,
    at_seconds,
    counted_unit,
    is_instant,
    seconds_of,
)
from rlite.library.lubridate.intervals import (
    as_period,
    end_of,
    interval_of,
    limits,
    periods_in,
    shifted,
    start_of,
)
from rlite.library.lubridate.spans import PARTS, duration_of, parts_of, period_of, span_seconds
from rlite.values import (
    MISSING,
    Array,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    class_of,
    data_frame,
    double,
    extract,
    inherits,
    length,
    names_of,
    replace,
    with_attr,
)
from rlite.values.arithmetic import arithmetic
from rlite.values.core.digits import number_text

_KINDS = ("Period", "Duration", "Interval")
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")


def _period_text(parts: tuple[float, ...]) -> str:
    first = next((at for at, part in enumerate(parts) if part), 5)
    return " ".join(
        number_text(part) + letter
        for part, letter in zip(parts[first:], "ymdHMS"[first:], strict=True)
    )


def _duration_text(seconds: float) -> str:
    unit = next(
        (
            unit
            for unit in ("year", "week", "day", "hour", "minute")
            if abs(seconds) >= SECONDS[unit]
        ),
        None,
    )
    estimate = f" (~{number_text(round(seconds / SECONDS[unit], 2))} {unit}s)" if unit else ""
    return f"{number_text(seconds)}s{estimate}"


def _rows(x: Value) -> list[Any]:
    return list(zip(*(part.tolist() for part in parts_of(x).values()), strict=True))


@builtin("format.Period(x, ...)")
def format_span(x: Value, _dots: Ignored) -> Any:
    """A span as text."""
    if inherits(x, "Interval"):
        ends = (as_strings(invoke("format", edge, usetz=True)) for edge in (start_of(x), end_of(x)))
        return character(
            [f"{start or 'NA'}--{end or 'NA'}" for start, end in zip(*ends, strict=True)]
        )
    if inherits(x, "Period"):
        return character([_period_text(row) if row[-1] == row[-1] else None for row in _rows(x)])
    return character([_duration_text(n) if n == n else None for n in as_doubles(x).tolist()])


alias("as.character.Period", "format.Period")


@builtin("print.Period(x, ...)")
def print_span(x: Value, _dots: Ignored) -> Invisible:
    """Print spans as text."""
    if length(x):
        invoke("print", format_span(x, None), quote=not inherits(x, "Interval"))
    else:
        current().write(f"<{class_of(x)[0]}[0]>\n")
    return Invisible(x)


def _fields(x: Value, like: Value) -> list[Array]:
    """The vectors that make up `x`, as a span of the kind of `like`."""
    if inherits(like, "Period"):
        return list(parts_of(as_period(x)).values())
    if inherits(like, "Interval"):
        return list(limits(x)[:2]) if inherits(x, "Interval") else [as_doubles(x) * np.nan] * 2
    return [span_seconds(x)]


def _by_field(change: Callable[..., Value], x: Value, *others: Value) -> Any:
    columns = zip(*(_fields(one, x) for one in (x, *others)), strict=True)
    fields = [as_doubles(change(*map(double, column))) for column in columns]
    if inherits(x, "Period"):
        return period_of(dict(zip(PARTS, fields, strict=True)))
    return (
        interval_of(fields[0], fields[1], limits(x)[2])
        if inherits(x, "Interval")
        else duration_of(fields[0])
    )


@builtin("`[.Period`(x, ..., drop = TRUE)")
def subset(x: Value, indices: Subscripts, _drop: Ignored) -> Value:
    """Some of the spans."""
    return _by_field(lambda field: extract(field, indices.values), x)


@builtin("`[<-.Period`(x, ..., value)")
def assign(x: Value, indices: Subscripts, value: Value) -> Value:
    """Replace some of the spans."""
    return _by_field(lambda old, new: replace(old, indices.values, new), x, value)


alias("[[.Period", "[.Period")
alias("[[<-.Period", "[<-.Period")


@builtin("c.Period(...)")
def combine(dots: Dots) -> Value:
    """Join spans, as the kind of the first."""
    return _by_field(lambda *fields: invoke("c", *fields), *(dots.values or [None]))


@builtin("rep.Period(x, ...)")
def repeat(x: Value, dots: Dots) -> Value:
    """Repeat spans."""
    return _by_field(lambda field: invoke("rep", field, dots), x)


@builtin("`$.Period`(x, name)")
def part(x: Value, name: str) -> Value:
    """One part of a period, or the `start` of an interval."""
    return invoke("attr", x, name)


@builtin('as.double.Period(x, units = "secs", ...)')
def as_number(x: Value, units: str, _dots: Ignored) -> Value:
    """The length of each span in these `units`."""
    count, unit = counted_unit(units)
    return double(span_seconds(x) / (count * SECONDS.get(unit, np.nan)))


@builtin("xtfrm.Period(x)")
def sort_key(x: Value) -> Value:
    """Spans sort by their length."""
    return double(span_seconds(x))


@builtin("as.data.frame.Period(x, ..., nm = deparse(substitute(x)))")
def as_frame(x: Value, dots: Dots, name: str) -> Value:
    """A data frame with the spans as its column."""
    frame = data_frame([(name, x)])
    return with_attr(frame, "names", None) if dots.get("optional") is True else frame


@builtin("summary.Period(object, ...)")
def summary(x: Value, _dots: Ignored) -> Value:
    """The quartiles and the mean of the lengths."""
    figures = invoke("summary", double(span_seconds(x)))
    seconds = duration_of(as_doubles(figures)[:6])
    texts = as_strings(format_span(as_period(seconds) if inherits(x, "Period") else seconds, None))
    return character([*texts, *as_strings(figures)[6:]], names=names_of(figures))


@builtin("chooseOpsMethod.Period(...)")
def takes_precedence(_dots: Ignored) -> bool:
    """Arithmetic between a span and a date is the span's."""
    return True


def _kind(x: Value) -> str:
    return next(
        (kind for kind in _KINDS if inherits(x, kind)),
        "Duration" if inherits(x, "difftime") else "time" if is_instant(x) else "numeric",
    )


def _scaled(name: str, x: Value, by: Value) -> Value:
    if inherits(x, "Interval"):
        start, _, tz = limits(x)
        return interval_of(
            start,
            np.add(*aligned(start, as_doubles(arithmetic(name, double(as_doubles(x)), by)))),
            tz,
        )
    return _by_field(lambda field: arithmetic(name, field, double(as_doubles(by))), x)


@builtin("Ops.Period(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Add spans to times and to each other, scale them, divide one by another, or compare them."""
    name = context.generic
    if right is MISSING:
        return _scaled("*", left, -1.0) if name == "-" else left
    kinds = _kind(left), _kind(right)
    if name in ("+", "*") and (kinds[1] == "time" or kinds[0] == "numeric"):
        left, right, kinds = right, left, kinds[::-1]
    if kinds[0] == "time" and name in "+-" and kinds[1] != "Interval":
        return shifted(left, right, -1 if name == "-" else 1)
    if "time" not in kinds:
        seconds = double(span_seconds(left)), double(span_seconds(right))
        if name in _COMPARISONS:
            return invoke(name, *seconds)
        if kinds[1] == "numeric" and name in ("*", "/", "%/%", "%%"):
            return _scaled(name, left, right)
        if name in ("/", "%/%") and kinds[0] != "numeric":
            by_calendar = kinds == ("Interval", "Period")
            ratio = (
                periods_in(left, right) if by_calendar else as_doubles(arithmetic("/", *seconds))
            )
            return double(ratio if name == "/" else np.trunc(ratio))
        if name == "%%" and kinds[0] == "Interval":
            passed = _scaled("*", right, invoke("%/%", left, right))
            return interval_of(
                as_doubles(shifted(start_of(left), passed, roll="last")), *limits(left)[1:]
            )
        if (
            name in ("+", "-", "%%")
            and "Interval" not in kinds
            and set(kinds) != {"Period", "Duration"}
        ):
            if "Period" not in kinds:
                return duration_of(as_doubles(arithmetic(name, *seconds)))
            if name == "%%":
                return as_period(duration_of(as_doubles(arithmetic(name, *seconds))))
            return _by_field(lambda a, b: arithmetic(name, a, b), as_period(left), right)
    raise RError(f"Incompatible classes: <{class_of(left)[0]}> {name} <{class_of(right)[0]}>\n")


_METHODS = (
    "format as.character print [ [[ [<- [[<- c rep as.double xtfrm as.data.frame summary "
    "Ops chooseOpsMethod"
)
provides("format.Duration as.character.Duration print.Duration [.Duration [[.Duration [<-.Duration")
provides("[[<-.Duration c.Duration rep.Duration as.double.Duration xtfrm.Duration summary.Duration")
provides("as.data.frame.Duration Ops.Duration chooseOpsMethod.Duration")
provides("format.Interval as.character.Interval print.Interval [.Interval [[.Interval [<-.Interval")
provides("[[<-.Interval c.Interval rep.Interval as.double.Interval xtfrm.Interval summary.Interval")
provides("as.data.frame.Interval Ops.Interval chooseOpsMethod.Interval")
for _generic in _METHODS.split():
    for _other in _KINDS[1:]:
        alias(f"{_generic}.{_other}", f"{_generic}.Period")


def _iso_period(row: tuple[float, ...]) -> str:
    day, time = (
        "".join(number_text(n) + letter for n, letter in zip(parts, letters, strict=True) if n)
        for parts, letters in ((row[:3], "YMD"), (row[3:], "HMS"))
    )
    return f"P{day}{'T' * bool(time)}{time}" if day or time else "PT0S"


@builtin("format_ISO8601(x, usetz = FALSE, precision = NULL, ...)")
def format_iso(x: Value, with_zone: Value, precision: str | None, _dots: Ignored) -> Any:
    """A time or a span as ISO 8601 writes it, down to `precision` such as "ymdh"."""
    if inherits(x, "Interval"):
        return invoke(
            "paste",
            *(format_iso(edge, with_zone, precision, None) for edge in (start_of(x), end_of(x))),
            sep="/",
        )
    if inherits(x, "Period"):
        return character([_iso_period(row) if row[-1] == row[-1] else None for row in _rows(x)])
    if not is_instant(x):
        return character(
            [f"PT{number_text(n)}S" if n == n else None for n in span_seconds(x).tolist()]
        )
    size = min(len(precision or "ymdhms"), 3 if inherits(x, "Date") else 6)
    template, mark = "%Y-%m-%dT%H:%M:%S"[: 3 * size - 1], as_strings(with_zone)[:1]
    if mark == ["Z"] and not inherits(x, "Date"):
        return invoke("format", at_seconds(seconds_of(x), "UTC"), template + "Z")
    return invoke("format", x, template + "%z" * (mark == ["TRUE"] and not inherits(x, "Date")))
