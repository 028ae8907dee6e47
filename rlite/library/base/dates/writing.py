"""Dates and times as text."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, LazyDots, builtin, current, generic, invoke
from rlite.library.base.dates.clock import Clock
from rlite.numerics import civil_time as civil
from rlite.values import (
    Array,
    Character,
    RError,
    Value,
    as_int,
    as_strings,
    character,
    class_of,
    inherits,
    is_character,
    kept_attrs,
    length,
    option,
    recycled,
)
from rlite.values.core.digits import non_finite_text

WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July",
    "August", "September", "October", "November", "December",
)  # fmt: skip
SHORTHANDS = {"D": "%m/%d/%y", "F": "%Y-%m-%d", "R": "%H:%M", "T": "%H:%M:%S", "r": "%I:%M:%S %p"}
_WRITTEN_SHORTHANDS = SHORTHANDS | {
    "c": "%a %d %b %Y %I:%M:%S %p %Z",
    "x": "%m/%d/%Y",
    "X": "%I:%M:%S %p",
}
_DIRECTIVE = re.compile(r"%(OS\d?|[-_0^]?\d*[EO]?.)", re.S)


def expand_shorthands(template: str, shorthands: dict[str, str]) -> str:
    return _DIRECTIVE.sub(lambda found: shorthands.get(found[1], found[0]), template)


def _thursday(clock: Clock) -> Array:
    """The day that decides which year an ISO week belongs to."""
    return clock.days - (civil.weekday(clock.days) + 6) % 7 + 3


def _week(clock: Clock, first_day: int) -> Array:
    return (civil.day_of_year(clock.days) + 7 - (civil.weekday(clock.days) - first_day) % 7) // 7


def _offset(seconds: int) -> str:
    return f"{'-' if seconds < 0 else '+'}{abs(seconds) // 3600:02}{abs(seconds) // 60 % 60:02}"


# letter -> the number it shows, and how that is padded
_NUMBERS: dict[str, tuple[Callable[[Clock], Array], str]] = {
    "C": (lambda c: c.calendar[0] // 100, "02"),
    "d": (lambda c: c.calendar[2], "02"),
    "e": (lambda c: c.calendar[2], "2"),
    "G": (lambda c: civil.civil_from_days(_thursday(c))[0], ""),
    "g": (lambda c: civil.civil_from_days(_thursday(c))[0] % 100, "02"),
    "H": (lambda c: c.time_of_day // 3600, "02"),
    "I": (lambda c: (c.time_of_day // 3600 + 11) % 12 + 1, "02"),
    "j": (lambda c: civil.day_of_year(c.days) + 1, "03"),
    "k": (lambda c: c.time_of_day // 3600, "2"),
    "l": (lambda c: (c.time_of_day // 3600 + 11) % 12 + 1, "2"),
    "M": (lambda c: c.time_of_day // 60 % 60, "02"),
    "m": (lambda c: c.calendar[1] + 1, "02"),
    "S": (lambda c: c.time_of_day % 60, "02"),
    "s": (lambda c: np.floor(np.where(c.known, c.instants, 0)).astype(np.int64), ""),
    "U": (lambda c: _week(c, 0), "02"),
    "u": (lambda c: (civil.weekday(c.days) + 6) % 7 + 1, ""),
    "V": (lambda c: civil.day_of_year(_thursday(c)) // 7 + 1, "02"),
    "W": (lambda c: _week(c, 1), "02"),
    "w": (lambda c: civil.weekday(c.days), ""),
    "Y": (lambda c: c.calendar[0], ""),
    "y": (lambda c: c.calendar[0] % 100, "02"),
}
_WORDS: dict[str, tuple[Callable[[Clock], Array], Callable[..., str]]] = {
    "A": (lambda c: civil.weekday(c.days), WEEKDAYS.__getitem__),
    "a": (lambda c: civil.weekday(c.days), lambda day: WEEKDAYS[day][:3]),
    "B": (lambda c: c.calendar[1], MONTHS.__getitem__),
    "b": (lambda c: c.calendar[1], lambda month: MONTHS[month][:3]),
    "h": (lambda c: c.calendar[1], lambda month: MONTHS[month][:3]),
    "p": (lambda c: c.time_of_day // 43200, ("AM", "PM").__getitem__),
    "P": (lambda c: c.time_of_day // 43200, ("am", "pm").__getitem__),
    "z": (lambda c: c.rules.offset, _offset),
    "Z": (lambda c: c.rules.name, str),
}


def _each(values: Array, write: Callable[..., str]) -> list[str]:
    items = values.tolist()
    return list(map({item: write(item) for item in set(items)}.__getitem__, items))


def _directive(clock: Clock, code: str, digits: int) -> list[str]:
    if code.startswith("OS"):
        digits = min(int(code[2:] or digits), 6)
        cut = np.floor(np.nan_to_num(clock.seconds) * 10**digits) / 10**digits
        return _each(cut, f"{{:0{2 + digits + bool(digits)}.{digits}f}}".format)
    flags, letter = code[:-1].rstrip("EO"), code[-1]
    if letter in _NUMBERS:
        number, padding = _NUMBERS[letter]
        width = flags.lstrip("-_0^") or padding.lstrip("0")
        blank = flags[:1] == "_" or (padding == "2" and flags[:1] != "0")
        padding = "" if flags[:1] == "-" else width if blank else f"0{width}"
        return _each(number(clock), f"{{:{padding}}}".format)
    if letter in _WORDS:
        number, word = _WORDS[letter]
        return _each(number(clock), (lambda n: word(n).upper()) if "^" in flags else word)
    return [{"%": "%", "n": "\n", "t": "\t"}.get(letter, f"%{code}")] * len(clock.local)


@functools.lru_cache(64)
def _pieces(template: str) -> list[str]:
    """Plain text and directives in turn."""
    return _DIRECTIVE.split(expand_shorthands(template, _WRITTEN_SHORTHANDS))


def _write(clock: Clock, template: str, digits: int = 0) -> Array:
    pieces, size = _pieces(template), len(clock.local)
    columns = [
        _directive(clock, piece, digits) if at % 2 else [piece] * size
        for at, piece in enumerate(pieces)
        if piece or not at
    ]
    texts = np.array(list(map("".join, zip(*columns, strict=True))), object)
    for at in (~clock.known).nonzero()[0].tolist():
        text = non_finite_text(clock.local[at])
        texts[at] = None if text == "NA" or np.isfinite(clock.local[at]) else text
    return texts


def _needed_decimals(clock: Clock, most: int) -> int:
    seconds = clock.seconds[clock.known]
    # Decimals are cut off, not rounded, so 20.0999999 needs them all.
    enough = (n for n in range(most) if (seconds - np.floor(seconds * 10**n) / 10**n < 1e-6).all())
    return next(enough, most)


def _usual_format(clock: Clock) -> str:
    return "%F %H:%M:%OS" if np.count_nonzero(clock.local[clock.known] % civil.DAY) else "%F"


def write_times(
    clock: Clock, templates: Value = "", usetz: bool = False, digits: Value = None
) -> Character:
    if not is_character(templates) or not length(templates):
        raise RError("invalid 'format' argument")
    decimals = 0 if digits is None else _needed_decimals(clock, min(as_int(digits), 6))
    wanted = [(text or _usual_format(clock)) + " %Z" * usetz for text in as_strings(templates)]
    if len(wanted) == 1 or not len(clock.local):
        return character(_write(clock, wanted[0], decimals), names=clock.names)
    size = max(len(wanted), len(clock.local))
    chosen, texts = recycled(np.array(wanted, object), size), np.empty(size, object)
    for template in set(wanted):
        texts = np.where(
            chosen == template, recycled(_write(clock, template, decimals), size), texts
        )
    return character(texts, names=clock.names if size == len(clock.local) else None)


@builtin("format.Date(x, format = '%Y-%m-%d', ..., usetz = FALSE)")
def format_date(x: Value, template: Value, _dots: Ignored, usetz: bool = False) -> Value:
    """Write dates as text; `strftime` lists the codes.

    > format(as.Date("2024-03-01"), "%A %d %B %Y")
    [1] "Friday 01 March 2024"
    """
    texts = write_times(Clock.of(x), template, usetz)
    return texts.with_attrs(kept_attrs(x, "dim", "dimnames") or texts.attrs)


@builtin("format.POSIXct(x, format = '', tz = '', usetz = FALSE, ...)")
def format_instants(x: Value, template: Value, tz: str, usetz: bool, dots: Dots) -> Value:
    """Write date-times as text, as clocks in the zone `tz` show them."""
    digits = dots.get("digits", option("digits.secs"))
    return write_times(Clock.of(x, tz or None), template, usetz, digits)


@builtin("format.POSIXlt(x, format = '', usetz = FALSE, digits = getOption('digits.secs'), ...)")
def format_clock(x: Value, template: Value, usetz: bool, digits: Value, _dots: Ignored) -> Value:
    """Write date-times as text, with up to `digits` decimals of a second."""
    return write_times(Clock.of(x), template, usetz, digits)


@builtin("strftime(x, format = '', tz = '', usetz = FALSE, ...)")
def strftime(x: Value, template: Value, tz: str, usetz: bool, dots: LazyDots) -> Value:
    """Write date-times as text.

    %Y and %y are the year, %m, %b and %B the month, %d the day, %a and %A the weekday, %j the day
    of the year, %H, %M and %S the time, %I and %p the time on a 12-hour clock, %Z and %z the zone.
    """
    return invoke("format", invoke("as.POSIXlt", x, tz=tz), template, usetz, dots)


@builtin("as.character.Date(x, ...)")
def date_as_character(x: Value, dots: Dots) -> Value:
    """Dates as year-month-day."""
    template = dots.get("format", dots.values[0] if dots.names[:1] == (None,) else "%F")
    return write_times(Clock.of(x), template).with_attrs(None)


@builtin("as.character.POSIXt(x, digits = 6L, OutDec = '.', ...)")
def time_as_character(x: Value, digits: int, point: str, dots: Dots) -> Value:
    """Each date-time with as much of its time of day as is not zero."""
    clock = Clock.of(x)
    if "format" in dots.names:
        return write_times(clock, dots.get("format")).with_attrs(None)
    texts = _write(clock, "%F %T")
    midnight = clock.known & (clock.local % civil.DAY == 0)
    texts[midnight] = [text[:-9] for text in texts[midnight]]
    for at in np.flatnonzero(clock.known & (clock.local % 1 != 0)).tolist():
        texts[at] += (
            f"{clock.local[at] % 1:.{digits}f}"[1:].rstrip("0").rstrip(".").replace(".", point)
        )
    return character(texts)


def _print_texts(x: Value, texts: Value, most: Value, dots: LazyDots) -> Invisible:
    if length(texts):
        invoke("print", texts, dots, max=most)
    else:
        current().write(f"{class_of(x)[0]} of length 0\n")
    return Invisible(x)


@builtin("print.Date(x, max = NULL, ...)")
def print_date(x: Value, most: Value, dots: LazyDots) -> Invisible:
    """Print dates as year-month-day."""
    return _print_texts(x, invoke("format", x), most, dots)


@builtin(
    "print.POSIXt(x, tz = '', usetz = TRUE, max = NULL, digits = getOption('digits.secs'), ...)"
)
def print_time(
    x: Value, tz: str, usetz: bool, most: Value, digits: Value, dots: LazyDots
) -> Invisible:
    """Print date-times with their time zone."""
    return _print_texts(x, write_times(Clock.of(x, tz or None), "", usetz, digits), most, dots)


generic("weekdays(x, abbreviate)", "The name of each date's day of the week.")
generic("months(x, abbreviate)", "The name of each date's month.")
generic("quarters(x, abbreviate)", "Each date's quarter of the year, from Q1 to Q4.")


def _calendar_clock(x: Value, name: str) -> Clock:
    if not inherits(x, "Date", "POSIXt"):
        raise RError(
            f"no applicable method for '{name}' applied to an object of class \"{class_of(x)[0]}\""
        )
    return Clock.of(x)


@builtin("weekdays.default(x, abbreviate = FALSE)")
def weekdays(x: Value, abbreviate: bool) -> Value:
    """The name of each date's day of the week."""
    return write_times(_calendar_clock(x, "weekdays"), "%a" if abbreviate else "%A")


@builtin("months.default(x, abbreviate = FALSE)")
def months(x: Value, abbreviate: bool) -> Value:
    """The name of each date's month."""
    return write_times(_calendar_clock(x, "months"), "%b" if abbreviate else "%B")


@builtin("quarters.default(x, ...)")
def quarters(x: Value, _dots: Ignored) -> Value:
    """Each date's quarter of the year."""
    clock = _calendar_clock(x, "quarters")
    return character(
        np.where(clock.known, _each(clock.calendar[1] // 3 + 1, "Q{}".format), "QNA").tolist()
    )
