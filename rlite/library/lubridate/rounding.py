"""Rounding dates and date-times to units of the calendar and the clock."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, alias, builtin, invoke
from rlite.library.base.dates.clock import Clock
from rlite.library.lubridate.instants import (
    MONTHS,
    SECONDS,
    at_seconds,
    clock_of,
    counted_unit,
    is_instant,
    like,
    month_numbers,
    month_starts,
    seconds_of,
    zone,
)
from rlite.library.lubridate.parts import first_weekday
from rlite.library.lubridate.spans import parts_of
from rlite.numerics import civil_time as civil
from rlite.numerics.civil_time import DAY
from rlite.values import Array, RError, Value, as_flag, as_string, as_strings, double, inherits

_ENCLOSING = {"second": 60, "minute": 3600, "hour": DAY}


def _step(unit: Value) -> tuple[float, str]:
    if inherits(unit, "Period"):
        used = [(float(part[0]), name) for name, part in parts_of(unit).items() if part.any()]
        if len(used) != 1:
            raise RError("Heterogeneous unit in unit specification")
        count, name = used[0]
    else:
        count, name = counted_unit(as_string(unit))
    if not count > 0:
        raise RError("The unit must be longer than zero.")
    return count, name


def _neighbours(clock: Clock, count: float, unit: str, week_start: Value) -> tuple[Array, Array]:
    """The boundaries at or before, and after, each clock time."""
    local = clock.local
    if unit in MONTHS:
        months, size = month_numbers(clock), count * MONTHS[unit]
        origin = -1 if unit == "season" else 0 if unit == "year" else months // 12 * 12
        first = origin + (months - origin) // size * size
        return month_starts(first) * DAY, month_starts(first + size) * DAY
    size = count * SECONDS[unit]
    if unit == "week":
        below = (local // DAY - civil.weekday(clock.days - first_weekday(week_start))) * DAY
        return below, below + SECONDS[unit]
    origin = (
        month_starts(month_numbers(clock)) * DAY
        if unit == "day"
        else local - local % _ENCLOSING[unit]
    )
    below = origin + np.floor((local - origin) / size + 1e-9) * size
    return below, below + size


def _rounded(
    x: Value, unit: Value, week_start: Value, choose: str, on_boundary: bool = False
) -> Value:
    clock = clock_of(x)
    if is_instant(unit):
        edges, seconds = np.r_[np.nan, np.sort(seconds_of(unit)), np.nan], seconds_of(x)
        at = np.searchsorted(edges[1:-1], seconds, "right")
        here, below, above, name = seconds, edges[at], edges[at + 1], ""
    else:
        count, name = _step(unit)
        here, (below, above) = clock.local, _neighbours(clock, count, name, week_start)
    goes_up = {
        "floor": False,
        "ceiling": (here > below) | on_boundary,
        "round": here - below >= above - here,
    }
    result = np.where(goes_up[choose], above, below)
    if not name:
        return at_seconds(result, zone(x))
    if name in _ENCLOSING and inherits(x, "POSIXct"):  # stays in the same pass of a repeated hour
        moved = clock.local * 0 + seconds_of(x) + result - here
        if np.array_equal(Clock.at(moved, zone(x)).local, result, equal_nan=True):
            return at_seconds(moved, zone(x))
    return like(x, result, name in _ENCLOSING, "post")


@builtin('floor_date(x, unit = "seconds", week_start = getOption("lubridate.week.start", 7))')
def floor_date(x: Value, unit: Value, week_start: Value) -> Value:
    """Round down to a `unit` such as "month", "week" or "15 mins"."""
    return _rounded(x, unit, week_start, "floor")


@builtin('round_date(x, unit = "second", week_start = getOption("lubridate.week.start", 7))')
def round_date(x: Value, unit: Value, week_start: Value) -> Value:
    """Round to the nearest `unit`; halves go up."""
    return _rounded(x, unit, week_start, "round")


@builtin(
    'ceiling_date(x, unit = "seconds", change_on_boundary = NULL, '
    'week_start = getOption("lubridate.week.start", 7))'
)
def ceiling_date(x: Value, unit: Value, on_boundary: Value, week_start: Value) -> Value:
    """Round up to a `unit`. By default a date on a boundary moves on, and a date-time stays."""
    return _rounded(
        x,
        unit,
        week_start,
        "ceiling",
        inherits(x, "Date") if on_boundary is None else as_flag(on_boundary),
    )


def _month_edge(x: Value, ahead: int, to_first: bool, keep_time: bool) -> Value:
    clock = clock_of(x)
    return like(
        x,
        (month_starts(month_numbers(clock) + ahead) - (not to_first)) * DAY
        + clock.local % DAY * keep_time,
    )


@builtin("rollbackward(dates, roll_to_first = FALSE, preserve_hms = TRUE)")
def roll_backward(x: Value, to_first: bool, keep_time: bool) -> Value:
    """The last day of the month before, or the first of this month."""
    return _month_edge(x, 0, to_first, keep_time)


alias("rollback", "rollbackward")


@builtin("rollforward(dates, roll_to_first = FALSE, preserve_hms = TRUE)")
def roll_forward(x: Value, to_first: bool, keep_time: bool) -> Value:
    """The last day of this month, or the first of the next."""
    return _month_edge(x, 1, to_first, keep_time)


@builtin(
    'cyclic_encoding(x, periods, encoders = c("sin", "cos"), '
    'week_start = getOption("lubridate.week.start", 7))'
)
def cyclic_encoding(x: Value, periods: Value, encoders: Value, week_start: Value) -> Value:
    """A matrix of the sine and cosine of where each time lies within periods such as "day"."""
    columns: dict[str, Value] = {}
    for unit in as_strings(periods):
        below, above = (
            seconds_of(_rounded(x, unit, week_start, way, True)) for way in ("floor", "ceiling")
        )
        angle = double(2 * np.pi * ((seconds_of(x) - below) / (above - below)))
        columns |= {f"{name}.{unit}": invoke(name or "", angle) for name in as_strings(encoders)}
    return invoke("cbind", Dots(list(columns.values()), tuple(columns)))
