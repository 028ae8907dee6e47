"""Intervals: spans with a start and an end. Adding a span to a time, and measuring one."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin, invoke, provides
from rlite.library.base.dates.clock import Clock
from rlite.library.lubridate.instants import (
    SECONDS,
    aligned,
    at_seconds,
    clock_of,
    counted_unit,
    is_instant,
    is_number,
    like,
    month_numbers,
    months_later,
    on_days,
    on_timeline,
    seconds_of,
    unit_named,
    with_na,
    zone,
)
from rlite.library.lubridate.parsing import as_datetime
from rlite.library.lubridate.spans import (
    PARTS,
    parts_of,
    period,
    period_from,
    period_of,
    span_seconds,
    split_seconds,
)
from rlite.numerics.civil_time import DAY
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    attr,
    character,
    double,
    inherits,
    is_character,
    logical,
)

_NO_DOTS = Dots([], ())


def interval_of(start: Array, end: Array, tz: str) -> Any:
    start, end = aligned(start, end)
    attrs = {
        "start": at_seconds(start, tz),
        "tzone": character([tz]),
        "class": character(["Interval"]),
    }
    return double(with_na(end - start), attrs)


def limits(x: Value) -> tuple[Array, Array, str]:
    if not inherits(x, "Interval"):
        raise RError("The argument must be an interval.")
    start = as_doubles(attr(x, "start"))
    return start, start + as_doubles(x), as_string(attr(x, "tzone"))


def _moved(local: Array, parts: dict[str, Array], roll: str, keep_time: bool = True) -> Array:
    local, year, month, day, hour, minute, second = aligned(local, *parts.values())
    return (
        months_later(local, year * 12 + month, roll, keep_time)
        + day * DAY
        + hour * 3600
        + minute * 60
        + second
    )


def shifted(
    x: Value, span: Value, sign: float = 1, roll: str = "NA", keep_time: bool = True
) -> Any:
    """A date, date-time or interval, later by a period or a duration."""
    if inherits(x, "Interval"):
        start, end, tz = limits(x)
        start, end = (
            seconds_of(shifted(at_seconds(edge, tz), span, sign, roll)) for edge in (start, end)
        )
        return interval_of(start, end, tz)
    if inherits(span, "Period"):
        parts = {name: part * sign for name, part in parts_of(span).items()}
        has_time = any((np.abs(parts[name]) > 0).any() for name in PARTS[3:])
        return like(x, _moved(clock_of(x).local, parts, roll, keep_time), has_time)
    seconds = np.add(*aligned(seconds_of(x), span_seconds(span) * sign))
    return (
        on_days(seconds / DAY)
        if inherits(x, "Date") and not (seconds % DAY > 0).any()
        else at_seconds(seconds, zone(x))
    )


@builtin("add_with_rollback(e1, e2, roll_to_first = FALSE, preserve_hms = TRUE)")
def add_with_rollback(left: Value, right: Value, to_first: bool, keep_time: bool) -> Value:
    """Add a period. A day that the month lacks becomes its last, or the first of the next."""
    left, right = (right, left) if inherits(left, "Period") else (left, right)
    if not inherits(right, "Period"):
        raise RError("%m+% handles only Period objects as second argument")
    return shifted(left, right, 1, "first" if to_first else "last", keep_time)


@builtin("`%m+%`(e1, e2)")
def add_months(left: Value, right: Value) -> Value:
    """Add a period without passing the end of a month."""
    return add_with_rollback(left, right, False, True)


@builtin("`%m-%`(e1, e2)")
def subtract_months(left: Value, right: Value) -> Value:
    """Subtract a period without passing the end of a month."""
    return add_months(left, invoke("-", right))


def _edge(x: Value, tz: str) -> Array:
    return seconds_of(x if is_instant(x) else as_datetime(x, _NO_DOTS, tz, None, None))


def _spelled_interval(text: str | None, tz: str) -> tuple[float, float]:
    """ISO 8601's start/end, start/period or period/end."""
    first, _, last = (text or "").replace("--", "/").partition("/")
    if not last:
        return np.nan, np.nan
    if last.lstrip()[0].isalpha() or (
        not any(c in last for c in "-:") and last[-1].isalpha() and "T" not in last
    ):
        start = _edge(first, tz)
        return start[0], seconds_of(shifted(at_seconds(start, tz), period(last, None, _NO_DOTS)))[0]
    end = _edge(last, tz)
    if first.startswith("P"):
        return seconds_of(shifted(at_seconds(end, tz), period(first, None, _NO_DOTS), -1))[0], end[
            0
        ]
    return _edge(first, tz)[0], end[0]


@builtin("interval(start = NULL, end = NULL, tzone = NULL)")
def interval(start: Value, end: Value, tz: str | None) -> Value:
    """The time from `start` to `end`, shown in the zone `tzone`; or from a text such as "start/end"."""
    tz = (zone(start) or zone(end)) if tz is None else tz
    if end is None and is_character(start):
        pairs = np.array([_spelled_interval(text, tz) for text in as_strings(start)]).reshape(-1, 2)
        return interval_of(pairs[:, 0], pairs[:, 1], tz)
    return interval_of(_edge(start, tz), _edge(end, tz), tz)


@builtin("`%--%`(start, end)")
def between(start: Value, end: Value) -> Value:
    """The interval from `start` to `end`."""
    return interval(start, end, None)


@builtin("as.interval(x, start, ...)")
def as_interval(x: Value, start: Value = None, _dots: Ignored = None) -> Value:
    """The interval of the length `x` that begins at `start`."""
    if inherits(x, "Interval") and start is None:
        return x
    first = at_seconds(_edge(start, zone(start)), zone(start))
    return between(x, start) if is_instant(x) else between(first, shifted(first, x))


@builtin("int_start(int)")
def start_of(x: Value) -> Value:
    """When each interval starts."""
    return at_seconds(*limits(x)[::2])


@builtin("int_end(int)")
def end_of(x: Value) -> Value:
    """When each interval ends."""
    return at_seconds(*limits(x)[1:])


@builtin("`int_start<-`(int, value)")
def set_start(x: Value, value: Value) -> Value:
    """Move the start, and keep the end."""
    return interval(value, end_of(x), limits(x)[2])


@builtin("`int_end<-`(int, value)")
def set_end(x: Value, value: Value) -> Value:
    """Move the end, and keep the start."""
    return interval(start_of(x), value, limits(x)[2])


@builtin("int_length(int)")
def length_of(x: Value) -> Value:
    """The seconds in each interval."""
    return double(as_doubles(x))


@builtin("int_flip(int)")
def flip(x: Value) -> Value:
    """Swap start and end."""
    return between(end_of(x), start_of(x))


@builtin("int_shift(int, by)")
def shift(x: Value, by: Value) -> Value:
    """Move both ends by a span."""
    return shifted(interval_of(*limits(x)), by)


def _ascending(*spans: Value) -> list[Array]:
    """The earlier and the later end of each; a time is both."""
    ends = [limits(x)[:2] if inherits(x, "Interval") else (seconds_of(x),) * 2 for x in spans]
    return aligned(*(pick(*pair) for pair in ends for pick in (np.minimum, np.maximum)))


def _truth(flags: Array, *edges: Array) -> Value:
    return logical(flags, na=np.isnan(np.sum(edges, axis=0)))


@builtin("int_standardize(int)")
def standardize(x: Value) -> Value:
    """Flip the intervals that run backwards."""
    start, end = _ascending(x)
    return interval_of(start, end, limits(x)[2])


@builtin("int_overlaps(int1, int2)")
def overlaps(x: Value, y: Value) -> Value:
    """Whether the intervals share a moment."""
    a, b, c, d = _ascending(x, y)
    return _truth((a <= d) & (c <= b), a, c)


@builtin("int_aligns(int1, int2)")
def aligns(x: Value, y: Value) -> Value:
    """Whether the intervals share their earliest or their latest moment."""
    a, b, c, d = _ascending(x, y)
    return _truth((a == c) | (b == d), a, c)


@builtin("int_diff(times)")
def differences(x: Value) -> Value:
    """The intervals between successive times."""
    seconds = seconds_of(x)
    return interval_of(seconds[:-1], seconds[1:], zone(x))


@builtin("`%within%`(a, b)")
def within(x: Value, y: Value) -> Any:
    """Whether a time or an interval lies in the interval `b`, or in any of a list of them."""
    if isinstance(y, List):
        return invoke("Reduce", "|", List([within(x, one) for one in y.data]))
    a, b, c, d = _ascending(x, interval_of(*limits(y)))
    return _truth((c <= a) & (b <= d), a, c)


def periods_in(x: Value, step: Value) -> Array:
    """How many steps fit in each interval; the rest is a share of the step in which it falls."""
    start, end, tz = limits(x)
    start, end, size, *parts = aligned(start, end, span_seconds(step), *parts_of(step).values())
    local, sign = Clock.at(start, tz).local, np.where((end < start) != (size < 0), -1.0, 1.0)
    forward = np.where(end < start, -1.0, 1.0)

    def after(count: Array) -> Array:
        steps = {name: part * count * sign for name, part in zip(PARTS, parts, strict=True)}
        return on_timeline(_moved(local, steps, "first"), tz, "post") * forward

    count = np.floor(np.abs((end - start) / np.where(size == 0, np.nan, size)))
    for _ in range(64):  # the estimate is off by a step or two
        below, above = after(count), after(count + 1)
        change = (above <= end * forward) * 1.0 - (below > end * forward)
        if not change.any():
            break
        count += change
    return with_na(sign * (count + (end * forward - below) / (above - below)))


def _calendar_parts(x: Value, unit: str) -> dict[str, Array]:
    start, end, tz = limits(x)
    if unit in PARTS[3:]:
        return split_seconds(end - start, PARTS[PARTS.index(unit) : -1])
    first, last = (Clock.at(edge, tz) for edge in (start, end))
    if unit not in PARTS[:2]:
        return split_seconds(last.local - first.local)
    sign, months = np.where(end < start, -1.0, 1.0), month_numbers(last) - month_numbers(first)
    months -= sign * (sign * (months_later(first.local, months, "last") - last.local) > 0)
    rest = split_seconds(last.local - months_later(first.local, months, "last"))
    years = np.trunc(months / 12) * (unit == "year") + 0.0
    return {"year": years, "month": months - 12 * years, **rest}


@builtin("as.period(x, unit, ...)")
def as_period(x: Value, unit: str | None = None, _dots: Ignored = None) -> Value:
    """A span in units of the calendar, of which `unit` is the largest."""
    name = unit and unit_named(unit)
    if is_character(x):
        return period(x, None, _NO_DOTS)
    if inherits(x, "Interval"):
        return period_of(_calendar_parts(x, name or "year"))
    if inherits(x, "Period"):
        parts = parts_of(x)
        for larger, smaller, ratio in zip(
            PARTS, PARTS[1:], (12, SECONDS["month"] / DAY, 24, 60, 60), strict=False
        ):
            if name in PARTS and PARTS.index(larger) < PARTS.index(name):
                parts |= {
                    smaller: parts[smaller] + parts[larger] * ratio,
                    larger: parts[larger] * 0,
                }
        return period_of(parts)
    if inherits(x, "Duration", "difftime") or not is_number(x):
        return period_of(
            split_seconds(span_seconds(x), ("year",) * inherits(x, "Duration") + PARTS[2:-1])
        )
    return period_from({name or "second": as_doubles(x)})


@builtin('time_length(x, unit = "second")')
def time_length(x: Value, unit: str) -> Value:
    """The length of a span in a `unit`. An interval's months and years are those of the calendar."""
    count, name = counted_unit(unit)
    if name not in SECONDS:
        raise RError(f"Invalid unit name: {unit}")
    if inherits(x, "Interval") and name in PARTS[:2]:
        return double(periods_in(x, period_of({name: np.array([count])})))
    return double(span_seconds(x) / (SECONDS[name] * count))


def _combined(x: Value, y: Value, name: str) -> Value:
    a, b, c, d = _ascending(x, y)
    if name == "intersect":
        start, end = np.maximum(a, c), np.minimum(b, d)
        start = np.where(start > end, np.nan, start)
    elif name == "union":
        start, end = np.minimum(a, c), np.maximum(b, d)
    else:
        if ((a < c) & (d < b)).any():
            raise RError("Cases result in discontinuous intervals.")
        start, end = (
            np.where((c <= a) & (a < d), np.minimum(d, b), a),
            np.where((a < c) & (c < b), c, b),
        )
    backwards = np.resize(as_doubles(x) < 0, len(start))
    return interval_of(
        np.where(backwards, end, start), np.where(backwards, start, end), limits(x)[2]
    )


def _declare_set_operation(name: str, meaning: str) -> None:
    def method(x: Value, y: Value, _dots: Ignored) -> Value:
        return _combined(x, y, name)

    method.__doc__ = f"For each pair of intervals, {meaning}."
    builtin(f"{name}.Interval(x, y, ...)")(method)


provides("intersect.Interval union.Interval setdiff.Interval")
_declare_set_operation("intersect", "the time that they share")
_declare_set_operation("union", "the time from the first start to the last end")
_declare_set_operation("setdiff", "the part of `x` that is not in `y`")
