"""Periods (units of the calendar) and durations (exact seconds), and making them.

Each kind of span is a vector of seconds. A period's other parts, and an interval's start, are
attributes with an element for each.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin, invoke, provides
from rlite.library.base.dates.durations import from_seconds, in_units
from rlite.library.base.text.elementwise import texts_of
from rlite.library.lubridate.instants import SECONDS, aligned, unit_named, with_na
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    character,
    double,
    inherits,
    is_character,
    warn,
)

PARTS = ("year", "month", "day", "hour", "minute", "second")
_FRACTIONS = {"millisecond": 1e-3, "microsecond": 1e-6, "nanosecond": 1e-9, "picosecond": 1e-12}
_TERM = re.compile(r"(-?\d*\.?\d+)?\s*([A-Za-z]+)")


def duration_of(seconds: Array) -> Any:
    return double(with_na(seconds), {"class": character(["Duration"])})


def period_of(parts: Mapping[str, Array]) -> Any:
    *larger, seconds = aligned(*(parts.get(name, np.zeros(1)) for name in PARTS))
    if any((part % 1 > 0).any() for part in larger):
        raise RError("invalid class \u201cPeriod\u201d object: periods must have integer values")
    unknown = sum(larger, seconds) * 0
    attrs = {
        name: double(with_na(part + unknown)) for name, part in zip(PARTS, larger, strict=False)
    }
    return double(with_na(seconds + unknown), {**attrs, "class": character(["Period"])})


def parts_of(x: Value) -> dict[str, Array]:
    return {**{name: as_doubles(attr(x, name)) for name in PARTS[:-1]}, "second": as_doubles(x)}


def span_seconds(x: Value) -> Array:
    """The length of any span; for a period, with months and years of average length."""
    if inherits(x, "Period"):
        return sum((part * SECONDS[name] for name, part in parts_of(x).items()), np.zeros(1))
    if is_character(x):
        return _total(_spelled(x))
    return as_doubles(in_units(x, "secs") if inherits(x, "difftime") else x)


def split_seconds(seconds: Array, units: tuple[str, ...] = PARTS[2:-1]) -> dict[str, Array]:
    parts, left = {}, np.abs(seconds)
    for unit in units:
        parts[unit], left = np.divmod(left, SECONDS[unit])
    return {name: part * np.sign(seconds) + 0.0 for name, part in {**parts, "second": left}.items()}


def _terms(text: str | None) -> list[tuple[str, float]]:
    if text is None or not (found := _TERM.findall(re.sub(r"\(.*?\)|^\s*P(?=[\dT])", "", text))):
        return [("second", np.nan)]
    terms, is_date_part = [], text.lstrip().startswith("P")
    for count, word in found:
        starts_time = word.endswith("T") and len(word) < 3
        word = word.removesuffix("T") if starts_time else word
        try:
            terms += (
                [("month" if is_date_part and word == "M" else unit_named(word), float(count or 1))]
                if word
                else []
            )
        except RError:
            return [("second", np.nan)]
        is_date_part &= not starts_time
    return terms


def _spelled(x: Value) -> dict[str, Array]:
    """The amounts in texts such as "2 days 3h" or "P2DT3H"."""
    texts = as_strings(x)
    amounts = {unit: np.zeros(len(texts)) for unit in SECONDS}
    for at, text in enumerate(texts):
        for unit, count in _terms(text):
            amounts[_plain_unit(unit)][at] += count
    return amounts


def _plain_unit(text: str) -> str:
    if (unit := unit_named(text)) not in SECONDS:
        raise RError(f"Invalid unit name: {text}")
    return unit


def _amounts(number: Value, units: Value, dots: Dots) -> dict[str, Array]:
    if is_character(number):
        return _spelled(number)
    pairs = [(name or "", as_doubles(value)) for name, value in zip(dots.names, dots, strict=True)]
    if number is not None:
        names, numbers = as_strings(units), as_doubles(number)
        if len(names) not in (1, len(numbers)):
            raise RError("Arguments `num` and `units` must have same length")
        pairs += zip(names, [numbers] if len(names) == 1 else numbers[:, None], strict=True)
    amounts: dict[str, Array] = {} if pairs else {"second": np.empty(0)}
    for name, values in pairs:
        unit = _plain_unit(name or "")
        amounts[unit] = np.add(*aligned(amounts.get(unit, np.zeros(1)), values))
    return amounts


def _total(amounts: dict[str, Array]) -> Array:
    return np.sum(aligned(*(values * SECONDS[unit] for unit, values in amounts.items())), axis=0)


def period_from(amounts: dict[str, Array]) -> Any:
    days, weeks = aligned(*(amounts.get(unit, np.zeros(1)) for unit in ("day", "week")))
    return period_of({**amounts, "day": days + 7 * weeks})


@builtin('period(num = NULL, units = "second", ...)')
def period(number: Value, units: Value, dots: Dots) -> Value:
    """A span in units of the calendar: `period(2, "days")`, `period(day = 2)` or `period("2d")`."""
    if number is not None and dots:
        return invoke("c", period(number, units, Dots([], ())), period(None, None, dots))
    amounts = _amounts(number, units, dots)
    if is_character(number):  # a fraction of a unit is kept as seconds
        fractions = {unit: values % 1 for unit, values in amounts.items()}
        amounts = {unit: values - fractions[unit] for unit, values in amounts.items()}
        amounts["second"] += _total(fractions)
    return period_from(amounts)


@builtin('duration(num = NULL, units = "seconds", ...)')
def duration(number: Value, units: Value, dots: Dots) -> Value:
    """A span of exact seconds: `duration(2, "days")`, `duration(day = 2)` or `duration("2d")`."""
    return duration_of(_total(_amounts(number, units, dots)))


@builtin('make_difftime(num = NULL, units = "auto", ...)')
def make_difftime(number: Value, units: str, dots: Dots) -> Value:
    """A `difftime` in these `units`, from seconds or from amounts such as `day = 2`."""
    short = {"second": "secs", "minute": "mins"}
    wanted = units if units == "auto" else short.get(_plain_unit(units), _plain_unit(units) + "s")
    parts = [as_doubles(number), _total(_amounts(None, None, dots))]
    return from_seconds(double(np.concatenate(parts)), wanted)


def _declare_makers(name: str) -> None:
    unit, scale = ("second", _FRACTIONS[name]) if name in _FRACTIONS else (name, 1.0)

    def calendar(x: Value, _dots: Ignored = None) -> Value:
        return period_from({unit: as_doubles(x) * scale})

    def exact(x: Value) -> Value:
        return duration_of(as_doubles(x) * scale * SECONDS[unit])

    calendar.__doc__ = f"A period of `x` {name}s, which follows the calendar and the clock."
    exact.__doc__ = f"A duration of `x` {name}s of {SECONDS[unit] * scale:.10g} seconds."
    builtin("months.numeric(x, ...)" if name == "month" else f"{name}s(x = 1, ...)")(calendar)
    builtin(f"d{name}s(x = 1)")(exact)


provides("seconds minutes hours days weeks months.numeric years")
provides("dseconds dminutes dhours ddays dweeks dmonths dyears")
provides("milliseconds microseconds nanoseconds picoseconds")
provides("dmilliseconds dmicroseconds dnanoseconds dpicoseconds")
for _name in (*SECONDS, *_FRACTIONS):
    _declare_makers(_name)


@builtin("as.duration(x, ...)")
def as_duration(x: Value, _dots: Ignored) -> Value:
    """The exact length of a span, or of a number of seconds."""
    return duration_of(span_seconds(x))


@builtin("period_to_seconds(x)")
def period_to_seconds(x: Value) -> Value:
    """The seconds in a period, with months and years of average length."""
    return double(span_seconds(x))


@builtin("seconds_to_period(x)")
def seconds_to_period(x: Value) -> Value:
    """Seconds as days, hours, minutes and seconds."""
    return period_of(split_seconds(span_seconds(x)))


def _clock_period(dots: Dots, units: tuple[str, ...], quiet: bool, roll: bool) -> Value:
    texts = [text for x in dots for text in texts_of(x)]
    found = [
        re.findall(r"-?\d+(?:\.\d+)?" if units[-1] == "second" else r"-?\d+", text or "")
        for text in texts
    ]
    table = np.array(
        [row if len(row) == len(units) else ["nan"] * len(units) for row in found], float
    ).reshape(-1, len(units))
    if not quiet and np.isnan(table).any():
        warn("Some strings failed to parse", None)
    parts = dict(zip(units, table.T, strict=True))
    return period_of(split_seconds(_total(parts), ("hour", "minute")) if roll else parts)


@builtin("hms(..., quiet = FALSE, roll = FALSE)")
def read_hms(dots: Dots, quiet: bool, roll: bool) -> Value:
    """Periods from texts of hours, minutes and seconds. `roll` carries 60 or more over."""
    return _clock_period(dots, PARTS[3:], quiet, roll)


@builtin("hm(..., quiet = FALSE, roll = FALSE)")
def read_hm(dots: Dots, quiet: bool, roll: bool) -> Value:
    """Periods from texts of hours and minutes."""
    return _clock_period(dots, PARTS[3:5], quiet, roll)


@builtin("ms(..., quiet = FALSE, roll = FALSE)")
def read_ms(dots: Dots, quiet: bool, roll: bool) -> Value:
    """Periods from texts of minutes and seconds."""
    return _clock_period(dots, PARTS[4:], quiet, roll)
