"""Dates and date-times as wall clocks, and the way back to the class that they came in."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.base.dates.clock import Clock, as_date_value, as_instant_value, zone_of
from rlite.numerics import civil_time as civil
from rlite.numerics.civil_time import DAY
from rlite.values import (
    NA_REAL,
    Array,
    RError,
    Value,
    as_doubles,
    as_string,
    double,
    inherits,
    is_numeric,
    recycled,
    warn,
)

SECONDS = {
    "second": 1.0, "minute": 60.0, "hour": 3600.0, "day": 86400.0, "week": 604800.0,
    "month": 2629800.0, "year": 31557600.0,
}  # fmt: skip
MONTHS = {"month": 1, "bimonth": 2, "quarter": 3, "season": 3, "halfyear": 6, "year": 12}
_LETTERS = {"m": "month", "M": "minute", "s": "second", "S": "second"}


def unit_named(text: str) -> str:
    """The unit that a word such as "mins" or "Days" stands for."""
    stem = text.lower().removesuffix("s")
    found = _LETTERS.get(text) or next(
        (unit for unit in SECONDS | MONTHS if stem and unit.startswith(stem)), None
    )
    if found is None:
        raise RError(f"Invalid unit name: {text}")
    return found


def counted_unit(text: str) -> tuple[float, str]:
    """Such as "15 minutes"."""
    found: Any = re.fullmatch(r"\s*(\d*\.?\d*)\s*(.*?)\s*", text, re.S)
    return float((found[1].strip(".") and found[1]) or 1), unit_named(found[2])


def aligned(*arrays: Array) -> list[Array]:
    count = max(map(len, arrays)) if all(map(len, arrays)) else 0
    return [x if len(x) == count else recycled(x, count) for x in arrays]


def whole(numbers: Array) -> Array:
    return np.where(np.abs(numbers) < 1e11, numbers, 0).astype(np.int64)


def with_na(numbers: Array) -> Array:
    return np.where(np.isnan(numbers), NA_REAL, numbers)


def is_instant(x: Value) -> bool:
    return inherits(x, "Date", "POSIXt")


def is_number(x: Value) -> bool:
    return is_numeric(x) and not inherits(x, "Date", "POSIXt", "difftime")


def clock_of(x: Value) -> Clock:
    if inherits(x, "hms"):
        return Clock(as_doubles(x), "UTC")
    if is_number(x):
        warn(
            'tz(): Don\'t know how to compute timezone for object of class numeric; returning "UTC".',
            None,
        )
    return Clock.of(x if is_instant(x) else invoke("as.POSIXlt", x, tz="UTC"))


def seconds_of(x: Value) -> Array:
    """Since 1970 in Greenwich."""
    return as_doubles(x) if inherits(x, "POSIXct") else clock_of(x).instants


def zone(x: Value) -> str:
    return zone_of(x) if inherits(x, "POSIXt") else "UTC"


def at_seconds(seconds: Array, tz: str) -> Any:
    return as_instant_value(double(with_na(seconds)), tz)


def on_days(days: Array) -> Any:
    return as_date_value(double(with_na(np.floor(days))))


def on_timeline(local: Array, tz: str, roll: Value = "NA", repeated: str = "pre") -> Array:
    """When a zone's clocks show these times; `roll` is for skipped ones, `repeated` for double ones."""
    seconds = Clock(local, tz).instants
    if seconds is local:
        return seconds
    gap = Clock.at(seconds, tz).local - local
    if repeated != "pre":
        is_double = Clock.at(seconds + 3600, tz).local == local
        second = {"post": seconds + 3600, "boundary": seconds + 3600 - local % 3600}
        seconds = np.where(is_double & (gap == 0), second.get(repeated, np.nan), seconds)
    way = as_string(roll)
    moved = {"post": seconds + np.maximum(-gap, 0), "pre": seconds - np.maximum(gap, 0)}
    moved["boundary"] = moved["post"] - local % 3600
    return np.where(gap == 0, seconds, moved.get(way, np.nan))


def like(x: Value, local: Array, has_time: bool = False, roll: Value = "NA") -> Any:
    """Clock times in the class and zone of `x`. A date that `has_time` becomes a date-time."""
    if inherits(x, "Date") and not has_time:
        return on_days(local / DAY)
    result = at_seconds(on_timeline(local, zone(x), roll), zone(x))
    return invoke("as.POSIXlt", result) if inherits(x, "POSIXlt") else result


def month_starts(months: Array) -> Array:
    """The day on which each month, counted from January of the year 0, starts."""
    counted = whole(months)
    return np.where(
        np.isfinite(months), civil.days_from_civil(counted * 0, counted, counted * 0 + 1), np.nan
    )


def month_numbers(clock: Clock) -> Array:
    year, month, _ = clock.calendar
    return np.where(clock.known, year * 12 + month, np.nan)


def calendar_days(year: Array, month: Array, day: Array) -> Array:
    """NaN where there is no such date."""
    months = year * 12 + month - 1
    days = month_starts(months) + day - 1
    return np.where(
        (month >= 1) & (month <= 12) & (day >= 1) & (days < month_starts(months + 1)), days, np.nan
    )


def months_later(local: Array, months: Array, roll: str = "NA", keep_time: bool = True) -> Array:
    """A day that the new month lacks becomes NA, its "last" day, or the next one's "first"."""
    if not months.any():
        return local
    clock = Clock(local, "UTC")
    target = month_numbers(clock) + months
    days, limit = month_starts(target) + clock.calendar[2] - 1, month_starts(target + 1)
    rolled = {"last": limit - 1, "first": limit}.get(roll, np.nan) * DAY + local % DAY * keep_time
    return np.where(days < limit, days * DAY + local % DAY, rolled)
