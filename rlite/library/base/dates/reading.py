"""Dates and times from text."""

from __future__ import annotations

import functools
import math
import re
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import builtin, invoke
from rlite.library.base.dates.clock import Clock
from rlite.library.base.dates.writing import MONTHS, SHORTHANDS, WEEKDAYS, expand_shorthands
from rlite.numerics import civil_time as civil
from rlite.numerics.civil_time import DAY
from rlite.values import (
    NA_REAL,
    Array,
    RError,
    Value,
    as_strings,
    inherits,
    is_character,
    length,
    names_attr,
    recycled,
)

_SHORTHANDS = SHORTHANDS | {"c": "%a %b %e %H:%M:%S %Y", "x": "%y/%m/%d", "X": "%H:%M:%S"}
_DIRECTIVE = re.compile(r"%(OS\d?|[EO]?.)", re.S)


_STANDARD_FORMS = {
    "%Y-%m-%d": re.compile(r"\d{4}-\d\d-\d\d", re.A),
    **dict.fromkeys(
        ("%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M:%OS"),
        re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:[0-5]\d", re.A),
    ),
}


def _digits(most: int, lowest: int, highest: int) -> tuple[str, Callable[[str], float]]:
    def read(text: str) -> float:
        return int(text) if lowest <= int(text) <= highest else np.nan

    return rf" *(\d{{1,{most}}}+)", read


def _names(names: tuple[str, ...], first: int) -> tuple[str, Callable[[str], float]]:
    short = [name[:3].lower() for name in names]
    return f"((?i:{'|'.join([*names, *short])}))", lambda t: short.index(t[:3].lower()) + first


def _offset(text: str) -> float:
    digits = text[1:].replace(":", "").ljust(4, "0")
    seconds = int(digits[:2]) * 3600 + int(digits[2:]) * 60
    return np.nan if seconds > 14 * 3600 else -seconds if text[0] == "-" else seconds


# code -> the field it sets, its pattern, and the number in a match (NaN if out of range)
_READERS: dict[str, tuple[str, str, Callable[[str], float]]] = {
    code: (field, *reader)
    for codes, field, reader in [
        ("Y", "year", _digits(4, 0, 9999)),
        ("y", "short_year", _digits(2, 0, 99)),
        ("C", "century", _digits(2, 0, 99)),
        ("m", "month", _digits(2, 1, 12)),
        ("b B h", "month", _names(MONTHS, 1)),
        ("d e", "day", _digits(2, 1, 31)),
        ("j", "day_of_year", _digits(3, 1, 366)),
        ("a A", "weekday", _names(WEEKDAYS, 0)),
        ("u", "weekday", _digits(1, 1, 7)),
        ("w", "weekday", _digits(1, 0, 6)),
        ("U", "sunday_week", _digits(2, 0, 53)),
        ("W", "monday_week", _digits(2, 0, 53)),
        ("V g", "unused", _digits(2, 0, 99)),
        ("G", "unused", _digits(4, 0, 9999)),
        ("H k", "hour", _digits(2, 0, 24)),
        ("I l", "hour12", _digits(2, 1, 12)),
        ("p", "afternoon", _names(("AM", "PM"), 0)),
        ("M", "minute", _digits(2, 0, 59)),
        ("S", "second", _digits(2, 0, 61)),
        ("OS", "second", (r" *(\d++\.?\d*+)", lambda t: float(t) if float(t) < 62 else np.nan)),
        ("s", "instant", (r"(\d++)", float)),
        ("z", "offset", (r" *(Z|[+-]\d\d(?::?\d\d)?)", _offset)),
    ]
    for code in codes.split()
}


@functools.lru_cache(256)
def _compile(template: str) -> tuple[re.Pattern[str], list[str]]:
    pattern, codes = "", []
    for at, piece in enumerate(_DIRECTIVE.split(expand_shorthands(template, _SHORTHANDS))):
        code = "OS" if piece.startswith("OS") else piece[-1:]
        if at % 2 == 0:
            pattern += r"\s*".join(map(re.escape, re.split(r"\s+", piece)))
        elif code in _READERS:
            pattern += _READERS[code][1]
            codes.append(code)
        elif code == "Z":
            raise RError("use of %Z for input is not supported")
        else:
            pattern += {"%": "%", "n": r"\s*", "t": r"\s*"}.get(code, "(?!)")
    return re.compile(pattern, re.A), codes


def _days(fields: dict[str, Array], size: int) -> Array:
    """The day that the fields name; NaN where there is no such day. No date at all means today."""
    today = time.localtime()
    year = fields.get("year", np.full(size, today.tm_year))
    if "short_year" in fields:
        short = fields["short_year"]
        year = short + 100 * fields.get("century", np.where(short < 69, 20, 19))
    year = year.astype(np.int64)
    new_year = civil.days_from_civil(year, np.zeros_like(year), np.ones_like(year))
    week = next((name for name in ("sunday_week", "monday_week") if name in fields), None)
    if "day" in fields or not (week or "day_of_year" in fields or "month" in fields):
        month = fields.get("month", np.full(size, today.tm_mon)).astype(np.int64) - 1
        day = fields.get("day", np.full(size, today.tm_mday)).astype(np.int64)
        days = civil.days_from_civil(year, month, day)
        return np.where(civil.civil_from_days(days)[2] == day, days, np.nan)
    if "day_of_year" in fields:
        days = new_year + fields["day_of_year"].astype(np.int64) - 1
    elif week and "weekday" in fields:
        first = int(week == "monday_week")
        start = new_year + (first - civil.weekday(new_year)) % 7
        days = (start + 7 * (fields[week] - 1) + (fields["weekday"] - first) % 7).astype(np.int64)
        days = np.where(days < new_year, days + 7, days)
    else:
        return np.full(size, np.nan)
    return np.where(civil.civil_from_days(days)[0] == year, days, np.nan)


def _read_standard(texts: list[Any], template: str) -> Array | None:
    """numpy reads ISO 8601 itself. None unless every text is exactly of that form, and valid."""
    form = _STANDARD_FORMS.get(template)
    if form is None or None in texts or not all(map(form.fullmatch, texts)):
        return None
    try:
        return np.array(texts, "M8[s]").astype(np.float64)
    except ValueError:
        return None


def _read(texts: list[str | None], template: str, tz: str) -> Array:
    if (standard := _read_standard(texts, template)) is not None:
        return standard
    pattern, codes = _compile(template)
    matches = {text: found for text in set(texts) if text and (found := pattern.match(text))}
    valid, fields = np.ones(len(matches), bool), {}
    columns = zip(*(found.groups() for found in matches.values()), strict=True)
    for code, column in zip(codes, columns, strict=False):
        name, _, read = _READERS[code]
        numbers = np.array(list(map({t: read(t) for t in set(column)}.__getitem__, column)), float)
        valid &= ~np.isnan(numbers)
        fields[name] = np.nan_to_num(numbers, nan=1)
    hour = fields.get("hour", 0)
    if "hour12" in fields:
        hour = fields["hour12"] % 12 + 12 * fields.get("afternoon", 0)
    past_hour = fields.get("minute", 0) * 60 + fields.get("second", 0)
    valid &= (hour != 24) | (past_hour == 0)
    local = _days(fields, len(matches)) * DAY + hour * 3600 + past_hour
    if "instant" in fields or "offset" in fields:
        local = Clock.at(fields.get("instant", local - fields.get("offset", 0)), tz).local
    local = np.where(valid & ~np.isnan(local), local, NA_REAL)
    known = {"Inf": np.inf, "-Inf": -np.inf} | dict(zip(matches, local.tolist(), strict=True))
    return np.array([known.get(text, NA_REAL) for text in texts], float)  # type: ignore[arg-type]


def read_times(x: Value, templates: Value, tz: str) -> Clock:
    if not is_character(templates) or not length(templates):
        raise RError("invalid 'format' argument")
    texts, wanted = as_strings(x), as_strings(templates)
    if len(wanted) == 1 and wanted[0] is not None:
        return Clock(_read(texts, wanted[0], tz), tz, None, names_attr(x))
    size = max(len(texts), len(wanted)) if texts else 0
    each, chosen = (recycled(np.array(items, object), size) for items in (texts, wanted))
    local = np.full(size, NA_REAL)
    for template in set(wanted) - {None}:
        local[chosen == template] = _read(each[chosen == template].tolist(), template, tz)
    return Clock(local, tz, None, names_attr(x) if size == len(texts) else None)


def guess_times(x: Value, templates: Value, tz: str, *, by_first: bool, optional: bool) -> Clock:
    """Read by the first template that fits every text, or only the first text."""
    present = [text for text in as_strings(x) if text]
    for template in as_strings(templates):
        if not math.isnan(sum(_read(present[:1], template, tz))):
            clock = read_times(x, template, tz)
            if by_first or (~np.isnan(clock.local)).sum() == len(present):
                return clock
    if optional:
        return Clock(np.full(length(x), NA_REAL), tz)
    raise RError("character string is not in a standard unambiguous format")


@builtin("strptime(x, format, tz = '')")
def strptime(x: Value, template: Value, tz: str) -> Value:
    """Read date-times from text, by the codes of `strftime`. What does not fit becomes NA.

    > strptime("1 March 2024, 2:30 pm", "%d %B %Y, %I:%M %p", tz = "UTC")
    [1] "2024-03-01 14:30:00 UTC"
    """
    if inherits(x, "Date", "POSIXt"):
        x = invoke("as.character", x)
    return read_times(x, template, tz).fields(offsets=False)
