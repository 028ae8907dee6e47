"""Reading dates and times from the order of their parts, whatever stands between them."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, builtin, invoke, provides
from rlite.library.base.dates.clock import Clock, offset_seconds
from rlite.library.base.dates.writing import MONTHS
from rlite.library.base.text.elementwise import texts_of
from rlite.library.lubridate.instants import (
    at_seconds,
    calendar_days,
    clock_of,
    is_instant,
    is_number,
    on_days,
    on_timeline,
    seconds_of,
    zone,
)
from rlite.library.lubridate.locales import require_english
from rlite.numerics.civil_time import DAY
from rlite.toolkit.uniform_times import uniform_times
from rlite.values import Array, RError, Value, as_doubles, as_strings, inherits, warn

MONTH_NAMES = list(MONTHS)
_MONTH_NUMBERS = {name[:3].lower(): at for at, name in enumerate(MONTH_NAMES, 1)}
_NAMED_MONTH = (
    "(?<![a-z])(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTH_NAMES) + ")(?![a-z])"
)
_ALONE = r"\d(?!\d)"
_MONTH = rf"0[1-9]|1[0-2]|{_ALONE}|{_NAMED_MONTH}"
_PARTS = {
    "Y": r"\d{4}", "y": r"\d{4}|(?!(?<!\d)\d{4}(?!\d))\d\d", "m": _MONTH, "b": _MONTH, "B": _MONTH,
    "d": rf"[0-2]\d|3[01]|{_ALONE}", "H": rf"[01]\d|2[0-4]|{_ALONE}", "I": rf"0\d|1[0-2]|{_ALONE}",
    "M": rf"[0-5]\d|{_ALONE}", "S": rf"(?:[0-5]\d|6[01]|{_ALONE})(?:[.,]\d+)?", "q": "0?[1-4]",
    "j": r"\d{1,3}", "p": r"[ap]\.?m\b", "z": r"Z\b|[-+]\d\d?(?::?\d\d)?",
}  # fmt: skip
_SAME = {"y": "Y", "b": "m", "B": "m", "I": "H"}
_SHORTHANDS = {
    "T": "%H:%M:%S",
    "R": "%H:%M",
    "r": "%I:%M:%S %p",
    "F": "%Y-%m-%d",
    "D": "%m/%d/%y",
    "e": "%d",
    "h": "%b",
}
_ISO_ORDERS = ("ymdHMS", "ymdHM", "ymdH", "ymd")


def _letters(order: str) -> str:
    order = re.sub("[TRrFDeh]", lambda found: _SHORTHANDS[found[0]], order)
    return re.sub("[^a-zA-Z]|[OaA]", "", order)


def _group(letter: str) -> str:
    if letter not in _PARTS:
        raise RError(f"Unknown formats supplied: {letter}")
    return f"(?P<{_SAME.get(letter, letter)}>{_PARTS[letter]})"


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.I | re.S)
    except re.error:
        raise RError("A format names the same part twice.") from None


@functools.lru_cache(256)
def order_pattern(order: str) -> re.Pattern[str]:
    letters = _letters(order)
    # The name of a month is never mere filling between two parts.
    pattern = r"\D*?" + rf"(?:(?!{_NAMED_MONTH})\D)*?".join(map(_group, letters))
    # The last digits of 01/02/2020 are no day and hour.
    pattern = pattern.replace("(?P<H>", r"(?<![-/.]\d\d(?=\d))(?P<H>")
    if re.search("[HI]", letters):
        pattern += "".join(rf"(?:\s*{_group(letter)})?" for letter in "pz" if letter not in letters)
    return _compiled(pattern + r"\D*")


def _format_pattern(template: str) -> re.Pattern[str]:
    template = re.sub("%([TRrFDeh])", lambda found: _SHORTHANDS[found[1]], template)

    def piece(found: re.Match[str]) -> str:
        if not found[1]:
            return r"\s*" if found[0].isspace() else re.escape(found[0])
        return (
            "[a-z]+"
            if found[1] in "aA"
            else r"(?P<Y>\d\d)"
            if found[1] == "y"
            else _group(found[1])
        )

    return _compiled(re.sub(r"%O?([a-zA-Z])|.", piece, template))


def _numbers(column: Sequence[Any], read: Callable[[str], float], default: float) -> Array:
    known = {text: default if text is None else read(text) for text in set(column)}
    return np.fromiter(map(known.__getitem__, column), float, len(column))


def _times(pattern: re.Pattern[str], rows: list[Any], cutoff: int) -> tuple[Array, Array]:
    """Clock times, and their offsets from Greenwich (NaN where the text has none)."""
    columns = dict(zip(pattern.groupindex, zip(*rows, strict=True), strict=True))

    def part(name: str, default: float = 0, read: Callable[[str], float] = float) -> Array:
        return (
            _numbers(columns[name], read, default)
            if name in columns
            else np.full(len(rows), default, float)
        )

    year = part(
        "Y", 0, lambda text: int(text) + (len(text) == 2) * (2000 if int(text) <= cutoff else 1900)
    )
    month = part("m", 1, lambda text: _MONTH_NUMBERS.get(text[:3].lower()) or int(text)) + 3 * (
        part("q", 1) - 1
    )
    days = calendar_days(year, month, part("d", 1)) + part("j", 1) - 1
    hour, half = part("H"), part("p", -1, lambda text: text[0] in "pP")
    hour = np.where((half < 0) | (hour > 12), hour, hour % 12 + 12 * half)
    seconds = (
        hour * 3600 + part("M") * 60 + part("S", 0, lambda text: float(text.replace(",", ".")))
    )
    return days * DAY + seconds, part("z", np.nan, offset_seconds)


def _texts(x: Value) -> list[Any]:
    if not is_number(x):
        return texts_of(x)
    texts = [f"{number:.0f}" if np.isfinite(number) else None for number in as_doubles(x).tolist()]
    return [text and text.zfill(len(text) + len(text) % 2 * (len(text) > 4)) for text in texts]


def parsed(
    texts: list[Any],
    patterns: Sequence[re.Pattern[str]],
    tz: str,
    quiet: bool,
    cutoff: int = 68,
    train: bool = True,
) -> Array:
    """Seconds since 1970. With `train`, the pattern that fits most texts is tried first."""
    places = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    seconds, has_matched = np.full(len(places), np.nan), False
    left = [text for text in places if text]
    if train and len(patterns) > 1:
        sample = left[:: len(left) // 100 + 1]
        patterns = sorted(
            patterns, key=lambda pattern: -sum(map(bool, map(pattern.fullmatch, sample)))
        )
    for pattern in patterns:
        if uniform := uniform_times(left, pattern):
            read = uniform[0] if uniform[1] else on_timeline(uniform[0], tz)
            if not np.isnan(read).any():
                seconds[list(map(places.__getitem__, left))], left = read, []
                break
        found = [one for one in map(pattern.fullmatch, left) if one]
        if found and pattern.groups:
            local, offset = _times(pattern, [one.groups() for one in found], cutoff)
            at = [places[one.string] for one in found]
            seconds[at] = np.where(np.isnan(offset), on_timeline(local, tz), local - offset)
            unread, has_matched = np.isnan(seconds).tolist(), True
            left = [text for text in left if unread[places[text]]]
    if left and not quiet:
        failed = sum(map(set(left).__contains__, texts))
        warn(
            f" {failed} failed to parse."
            if has_matched
            else "All formats failed to parse. No formats found.",
            None,
        )
    return seconds if len(places) == len(texts) else seconds[list(map(places.__getitem__, texts))]


def _patterns(orders: Sequence[Any], truncated: int = 0) -> list[re.Pattern[str]]:
    letters = [_letters(order or "") for order in orders]
    return [
        order_pattern(order[: len(order) - cut])
        for order in letters
        for cut in range(min(truncated, len(order) - 1) + 1)
    ]


def _declare_reader(name: str) -> None:
    day, _, time = name.partition("_")

    def read(dots: Dots, quiet: bool, tz: str | None, locale: Value, truncated: int) -> Value:
        require_english(locale)
        texts = [
            text for x in dots for text in _texts(invoke("unlist", x) if inherits(x, "list") else x)
        ]
        seconds = parsed(
            texts, _patterns([day + time.upper()], truncated), "UTC" if tz is None else tz, quiet
        )
        return on_days(seconds / DAY) if tz is None else at_seconds(seconds, tz)

    read.__doc__ = f"""Read {"date-times" if time else "dates"} whose parts come in the order {name}.

    `tz` is their time zone, and up to `truncated` parts may be missing at the end.
    """
    default = '"UTC"' if time else "NULL"
    builtin(f'{name}(..., quiet = FALSE, tz = {default}, locale = "en_US.UTF-8", truncated = 0)')(
        read
    )


provides("ymd ydm mdy myd dmy dym ym my yq ymd_hms ymd_hm ymd_h dmy_hms dmy_hm dmy_h")
provides("mdy_hms mdy_hm mdy_h ydm_hms ydm_hm ydm_h")
for _name in ["ymd", "ydm", "mdy", "myd", "dmy", "dym", "ym", "my", "yq"]:
    _declare_reader(_name)
for _name in ("ymd", "dmy", "mdy", "ydm"):
    for _time in ("hms", "hm", "h"):
        _declare_reader(f"{_name}_{_time}")


@builtin(
    'parse_date_time(x, orders, tz = "UTC", truncated = 0, quiet = FALSE, '
    'locale = "en_US.UTF-8", select_formats = NULL, exact = FALSE, train = TRUE, drop = FALSE)'
)
def parse_date_time(
    x: Value,
    orders: Value,
    tz: str,
    truncated: int,
    quiet: bool,
    locale: Value,
    _select: Unsupported,
    exact: bool,
    train: bool,
    _drop: Unsupported,
) -> Value:
    """Read date-times by any of several `orders` such as "dmy HM"; with `exact`, they are formats."""
    require_english(locale)
    patterns = (
        list(map(_format_pattern, filter(None, as_strings(orders))))
        if exact
        else _patterns(as_strings(orders), truncated)
    )
    return at_seconds(parsed(_texts(x), patterns, tz, quiet, train=train), tz)


@builtin('parse_date_time2(x, orders, tz = "UTC", exact = FALSE, lt = FALSE, cutoff_2000 = 68L)')
def parse_quietly(
    x: Value, orders: Value, tz: str, exact: bool, as_fields: bool, cutoff: int
) -> Value:
    """`parse_date_time` without warnings. Two-digit years up to `cutoff_2000` are after 2000."""
    patterns = list(
        map(_format_pattern if exact else order_pattern, filter(None, as_strings(orders)))
    )
    result = at_seconds(parsed(_texts(x), patterns, tz, True, cutoff), tz)
    return invoke("as.POSIXlt", result) if as_fields else result


@builtin('fast_strptime(x, format, tz = "UTC", lt = TRUE, cutoff_2000 = 68L)')
def fast_strptime(x: Value, formats: Value, tz: str, as_fields: bool, cutoff: int) -> Value:
    """Read date-times by exact formats; a POSIXlt unless `lt = FALSE`."""
    return parse_quietly(x, formats, tz, True, as_fields, cutoff)


@builtin("as_date(x, ..., tz = NULL, format = NULL, origin = NULL)")
def as_date(x: Value, _dots: Ignored, tz: str | None, formats: Value, origin: Value) -> Value:
    """Dates from date-times (in their own zone, or in `tz`), from text, or from days since `origin`."""
    if is_instant(x):
        return x if inherits(x, "Date") else Clock.of(x, tz).dates()
    if is_number(x):
        return on_days(as_doubles(x) + (0 if origin is None else clock_of(origin).days[0]))
    return as_date(as_datetime(x, Dots([], ()), None, formats, None), None, None, None, None)


@builtin("as_datetime(x, ..., tz = NULL, format = NULL, origin = NULL)")
def as_datetime(x: Value, dots: Dots, tz: str | None, formats: Value, origin: Value) -> Value:
    """Date-times in the zone `tz` from dates, from text, or from seconds since `origin`."""
    tz = next(iter(as_strings(dots.values[0])), None) if dots and dots.names[0] is None else tz
    tz = zone(x) if tz is None else tz
    if inherits(x, "Date"):
        return at_seconds(on_timeline(clock_of(x).local, tz), tz)
    if is_instant(x):
        return at_seconds(seconds_of(x), tz)
    if is_number(x) or inherits(x, "hms"):
        return at_seconds(as_doubles(x) + (0 if origin is None else seconds_of(origin)[0]), tz)
    patterns = (
        _patterns(_ISO_ORDERS)
        if formats is None
        else list(map(_format_pattern, filter(None, as_strings(formats))))
    )
    return at_seconds(parsed(texts_of(x), patterns, tz, False), tz)


@builtin("comparable_time.Date(x, time)")
def comparable_time(x: Value, time: Value) -> Value:
    """Compared with a date-time, a date stands for its midnight in that one's zone."""
    return as_datetime(x, Dots([], ()), zone(time), None, None)
