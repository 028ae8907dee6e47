"""Stepping through the calendar: sequences, rounding, and cutting into periods."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, LazyDots, Unsupported, alias, builtin, invoke
from rlite.library.base.dates.clock import Clock
from rlite.library.base.dates.durations import SECONDS, bare, in_units, is_duration
from rlite.library.base.dates.operations import converted, like, numeric_form
from rlite.numerics import civil_time as civil
from rlite.numerics.civil_time import DAY
from rlite.values import (
    MISSING,
    Array,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    box,
    checked_length,
    double,
    inherits,
    is_character,
    is_numeric,
    length,
    match_choice,
    partial_match,
    with_attr,
    with_attrs,
)

_MONTHS = {"months": 1, "quarters": 3, "years": 12}
_DATE_UNITS = ("days", "weeks", *_MONTHS)
_TIME_UNITS = ("secs", "mins", "hours", "DSTdays", *_DATE_UNITS)


_ROUND_STEPS = {
    "secs": (1, 2, 5, 10, 15, 30),
    "mins": (1, 2, 5, 10, 15, 30),
    "hours": (1, 3, 6, 12),
    "days": (1, 2),
    "weeks": (1,),
    "months": (1, 3, 6),
    "years": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000),
}


def _period(text: str, x: Value, complaint: str) -> tuple[int, str]:
    """The count and the unit in a text such as "2 weeks"."""
    *count, word = text.split(" ")
    units = _DATE_UNITS if inherits(x, "Date") else _TIME_UNITS
    at = partial_match(word, units)
    if at is None or len(count) > 1 or not all(n.lstrip("+-").isdigit() for n in count):
        raise RError(complaint)
    return int(count[0]) if count else 1, units[at]


def _numbers(model: Value, clock: Clock) -> Array:
    return clock.local / DAY if inherits(model, "Date") else clock.instants


def _stepped(start: Clock, steps: Array, unit: str) -> Clock:
    """So many units after one time, by the calendar."""
    if unit in _MONTHS:
        year, month, day = start.calendar
        days = civil.days_from_civil(year, month + steps * _MONTHS[unit], day)
        return Clock(days * DAY + start.local % DAY, start.tz)
    if unit in ("secs", "mins", "hours"):
        return Clock.at(start.instants + steps * SECONDS[unit], start.tz)
    return Clock(start.local + steps * SECONDS.get(unit, DAY), start.tz)


def _steps_to_cover(seconds: float, count: int, unit: str) -> Array:
    shortest = 28 * DAY * _MONTHS[unit] if unit in _MONTHS else SECONDS.get(unit, DAY)
    if not count or not seconds / count >= 0:
        raise RError(
            "wrong sign in 'by' argument" if count else "invalid '(to - from)/by' in seq(.)"
        )
    return np.arange(checked_length(seconds / count / shortest + 3)) * count


def _calendar_sequence(
    model: Value, start: Value, end: Value, size: Value, count: int, unit: str
) -> Array:
    if start is MISSING or end is MISSING:
        steps = np.arange(checked_length(np.ceil(as_number(size)))) * count
        if start is MISSING:
            return _numbers(model, _stepped(Clock.of(like(model, end)), -steps[::-1], unit))
        return _numbers(model, _stepped(Clock.of(like(model, start)), steps, unit))
    first, last = Clock.of(like(model, start)), Clock.of(like(model, end))
    steps = _steps_to_cover(last.local[0] - first.local[0], count, unit)
    numbers = _numbers(model, _stepped(first, steps, unit))
    return numbers[(as_number(end) - numbers) * count >= 0]


@builtin("seq.Date(from, to, by, length.out = NULL, along.with = NULL, ...)")
def sequence(
    start: Value = MISSING,
    end: Value = MISSING,
    by: Value = MISSING,
    size: Value = None,
    along: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Regular dates or date-times. `by` is a number, a time difference, or text like "2 weeks".

    > seq(as.Date("2024-01-15"), by = "month", length.out = 3)
    [1] "2024-01-15" "2024-02-15" "2024-03-15"
    """
    model = numeric_form(end if start is MISSING else start)
    unit_of_numbers = "days" if inherits(model, "Date") else "secs"
    size = size if along is None else invoke("length", along)
    start, end = (
        x if x is MISSING else with_attrs(converted(model, x), None) for x in (start, end)
    )
    for name, value in (("from", start), ("to", end), ("by", by)):
        if length(value) != 1:
            raise RError(f"'{name}' must be of length 1")
    if by is MISSING and unit_of_numbers == "days" and (size is None or MISSING in (start, end)):
        by = "days"
    given = {"from": start, "to": end, "by": by, "length_out": MISSING if size is None else size}
    if sum(value is not MISSING for value in given.values()) != 3:
        raise RError(
            "exactly three of 'to', 'from', 'by' and 'length.out' / 'along.with' must be specified"
        )
    if is_character(by):
        count, unit = _period(as_string(by), model, "invalid string for 'by'")
        if unit not in SECONDS:
            return like(model, box(_calendar_sequence(model, start, end, size, count, unit)))
        given["by"] = count * SECONDS[unit] / SECONDS[unit_of_numbers]
    elif is_duration(by):
        given["by"] = in_units(by, unit_of_numbers)
    return like(model, invoke("seq.int", **{k: v for k, v in given.items() if v is not MISSING}))


def _floor(clock: Clock, unit: str, first_weekday: int = 1) -> Clock:
    if unit in _MONTHS:
        year, month, day = clock.calendar
        local = civil.days_from_civil(year, month - month % _MONTHS[unit], np.ones_like(day)) * DAY
    elif unit == "weeks":
        local = (clock.days - (civil.weekday(clock.days) - first_weekday) % 7) * DAY
    else:
        size = int(SECONDS.get(unit, DAY))
        local = clock.days * DAY + clock.time_of_day // size * size
    summer = clock.summer if unit in ("secs", "mins", "hours") else None
    return Clock(np.where(clock.known, local, clock.local), clock.tz, summer, clock.names)


@builtin("trunc.Date(x, units = c('secs', 'mins', 'hours', 'days', 'months', 'years'), ...)")
def truncate(x: Value, unit: Choice, _dots: Ignored) -> Value:
    """The start of the second, minute, hour, day, month or year that each time is in."""
    start = _floor(Clock.of(x), unit)
    return start.dates() if inherits(x, "Date") else start.fields()


@builtin("round.Date(x, ...)")
def round_date(x: Value, _dots: Ignored) -> Value:
    """The nearest whole days."""
    return like(x, invoke("round", bare(x)))


@builtin("round.POSIXt(x, units = c('secs', 'mins', 'hours', 'days', 'months', 'years'))")
def round_time(x: Value, unit: Value) -> Value:
    """The nearest start of a second, minute, hour, day, month or year."""
    choices = ("secs", "mins", "hours", "days", "months", "years")
    name = "secs" if is_numeric(unit) else match_choice(unit, choices)
    clock = Clock.of(x)
    below = _floor(clock, name)
    above = _stepped(below, np.ones(1, np.int64), name)
    later = above.instants - clock.instants <= clock.instants - below.instants
    return Clock.at(np.where(later, above.instants, below.instants), clock.tz, clock.names).fields()


def _edges(
    x: Value,
    count: int,
    unit: str,
    first_weekday: int = 1,
    *,
    closed: bool = True,
    aligned: bool = False,
) -> Array:
    """The bounds of the periods that cover `x`. If `aligned`, they fall on multiples of `count`."""
    numbers = as_doubles(x)[np.isfinite(as_doubles(x))]
    earliest, latest = (Clock.of(like(x, end.item())) for end in (numbers.min(), numbers.max()))
    first = _floor(earliest, unit, first_weekday)
    if aligned:
        place = (
            first.calendar[unit == "months"]
            if unit in _MONTHS
            else first.time_of_day // int(SECONDS[unit])
        )
        first = _stepped(first, -(place % count), unit)
    steps = _steps_to_cover(latest.local[0] - first.local[0], count, unit)
    edges = _numbers(x, _stepped(first, steps, unit))
    return edges[: np.searchsorted(edges, numbers.max(), "left" if closed else "right") + 1]


def _cut_evenly(x: Value, groups: Value, labels: Value) -> Value:
    """Each group that has members is labelled by its earliest."""
    if labels is not None:
        return groups
    groups, numbers = invoke("droplevels", groups), as_doubles(x)
    codes = as_integers(groups)
    starts = [numbers[codes == code].min() for code in np.unique(codes[codes > 0])]
    return with_attr(groups, "levels", invoke("as.character", like(x, double(starts))))


@builtin("cut.Date(x, breaks, labels = NULL, start.on.monday = TRUE, right = FALSE, ...)")
def cut(
    x: Value, breaks: Value, labels: Value, from_monday: bool, right: bool, dots: LazyDots
) -> Value:
    """Group times into periods, each labelled by its start.

    > cut(as.Date(c("2024-01-15", "2024-02-20")), "month")
    [1] 2024-01-01 2024-02-01
    Levels: 2024-01-01 2024-02-01
    """
    x = numeric_form(x)
    numbers = as_doubles(x)
    if is_character(breaks) and length(breaks) == 1:
        count, unit = _period(as_string(breaks), x, "invalid specification of 'breaks'")
        edges = _edges(x, count, unit, int(from_monday), closed=right)
    elif inherits(breaks, "Date", "POSIXt"):
        edges = np.sort(as_doubles(converted(x, breaks)))
    elif is_numeric(breaks) and length(breaks) == 1:
        return _cut_evenly(
            x, invoke("cut", numbers, breaks, dots, labels=labels, right=right), labels
        )
    else:
        raise RError("invalid specification of 'breaks'")
    groups = invoke("cut", numbers, edges, dots, labels=labels, right=right)
    if labels is not None:
        return groups
    return with_attr(groups, "levels", invoke("as.character", like(x, box(edges[:-1]))))


def _half_months(x: Value, numbers: Array) -> Array:
    """The 1st and the 15th of each month, as far as they are needed to cover the numbers."""
    firsts = np.asarray(_edges(x, 1, "months", aligned=True))
    edges = np.sort(np.r_[firsts, firsts + 14 * (1 if inherits(x, "Date") else DAY)])
    start = np.searchsorted(edges, numbers.min(), "right") - 1
    return edges[start : np.searchsorted(edges, numbers.max()) + 1]


# The format of labels that are less than so many seconds apart.
_LABELS = {
    30: "%S", 60: "%H:%M:%S", 5 * 3600: "%H:%M", 0.9 * DAY: "%b %d %H:%M", 27 * DAY: "%b %d",
    100 * DAY: "%b", 300 * DAY: "%Y-%m",
}  # fmt: skip


def _with_labels(x: Value, edges: Any) -> Value:
    result = like(x, double(edges))
    steps = np.diff(edges) * (DAY if inherits(x, "Date") else 1)
    step = steps.max(initial=0)
    layout = next((text for limit, text in _LABELS.items() if step < limit), "%Y")
    if layout == "%b" and steps.sum() > 366 * DAY:
        layout = "%b %Y"
    return with_attr(
        with_attr(result, "labels", invoke("format", result, layout)), "format", layout
    )


@builtin("pretty.Date(x, n = 5, min.n = n%/%2, sep = ' ', ...)")
def pretty(
    x: Value, intervals: int, _fewest: Unsupported, _sep: Unsupported, _dots: Ignored
) -> Value:
    """Round dates or times that cover `x` in about `n` equal steps."""
    x = numeric_form(x)
    numbers = as_doubles(x)[np.isfinite(as_doubles(x))]
    if not len(numbers):
        return like(x, double([]))
    if inherits(x, "Date") and (spare := intervals - int(np.ptp(numbers))) > 0:
        return _with_labels(
            x, numbers.min() - spare // 2 + np.arange(checked_length(intervals + 1))
        )
    if np.ptp(numbers) < 1 <= intervals:
        first = math.floor(numbers.min()) - intervals // 2
        return _with_labels(x, first + np.arange(checked_length(intervals + 1)))
    span = max(np.ptp(numbers) * (DAY if inherits(x, "Date") else 1), 1.0)
    steps = [
        (count, unit)
        for unit, counts in _ROUND_STEPS.items()
        for count in counts
        if unit in _DATE_UNITS or not inherits(x, "Date")
    ]
    sizes = np.array(
        [count * (SECONDS.get(unit) or _MONTHS[unit] * 30.4375 * DAY) for count, unit in steps]
    )
    sizes = np.append(sizes, 15.2 * DAY)  # half a month
    by_size = np.argsort(sizes)

    def edges_at(place: int) -> Any:
        at = by_size[min(max(place, 0), len(sizes) - 1)]
        return _edges(x, *steps[at], aligned=True) if at < len(steps) else _half_months(x, numbers)

    place = int(np.abs(span / max(intervals, 1) - sizes[by_size]).argmin())
    first = edges_at(place)
    choices = first, edges_at(place + (1 if len(first) - 1 > intervals else -1))
    return _with_labels(x, min(choices, key=lambda edges: abs(len(edges) - 1 - intervals)))


alias("pretty.POSIXt", "pretty.Date")
alias("seq.POSIXt", "seq.Date")
alias("trunc.POSIXt", "trunc.Date")
alias("cut.POSIXt", "cut.Date")
