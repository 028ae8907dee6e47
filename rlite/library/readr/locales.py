"""How numbers, dates and text are written in a file."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from rlite.engine import Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.library.base.dates.clock import Clock
from rlite.library.base.dates.writing import MONTHS, WEEKDAYS
from rlite.library.rlang.conditions import abort
from rlite.values import (
    List,
    Value,
    as_doubles,
    as_string,
    as_strings,
    character,
    inherits,
    is_character,
    names_of,
    record,
)

_SHORT_MONTHS = tuple(name[:3] for name in MONTHS)
_FIELDS = ("date_format", "time_format", "decimal_mark", "grouping_mark", "tz", "encoding")


class Locale(NamedTuple):
    date_format: str = "%AD"
    time_format: str = "%AT"
    decimal: str = "."
    grouping: str = ","
    tz: str = "UTC"
    encoding: str = "UTF-8"
    months: tuple[str, ...] = MONTHS + _SHORT_MONTHS  # long, then short
    halves: tuple[str, ...] = ("AM", "PM")


def locale_of(value: Any) -> Locale:
    if value is None:
        return Locale()
    if not (isinstance(value, List) and inherits(value, "locale")):
        abort("`locale` must be made by `locale()`.")
    names = value.get("date_names")
    months = (*as_strings(names.get("mon")), *as_strings(names.get("mon_ab")))
    return Locale._make(
        [
            *(as_string(value.get(name)) for name in _FIELDS),
            months,
            tuple(as_strings(names.get("am_pm"))),
        ]
    )


@builtin('date_names(mon, mon_ab = mon, day, day_ab = day, am_pm = c("AM", "PM"))')
def date_names(
    months: Value, short_months: Value, days: Value, short_days: Value, halves: Value
) -> Value:
    """The names of the months, of the days from Sunday, and of the halves of the day."""
    parts = {
        "mon": months,
        "mon_ab": short_months,
        "day": days,
        "day_ab": short_days,
        "am_pm": halves,
    }
    for (name, part), size in zip(parts.items(), (12, 12, 7, 7, 2), strict=True):
        if not is_character(part) or len(as_strings(part)) != size:
            abort(f"`{name}` must be a character vector of length {size}.")
    return record(parts, "date_names")


def _languages() -> Any:
    return invoke("readRDS", str(Path(__file__).with_name("date-names.rds")))


@builtin("date_names_lang(language)")
def names_in(language: str) -> Value:
    """The names of months and days in a language such as "fr"."""
    if language == "en":
        lists = (
            MONTHS,
            _SHORT_MONTHS,
            WEEKDAYS,
            [name[:3] for name in WEEKDAYS],
            ["AM", "PM"],
        )
        return date_names(*map(character, lists))
    return _languages().get(language) or abort(f"Unknown language '{language}'")


@builtin("date_names_langs()")
def languages() -> Value:
    """The languages that `date_names_lang` knows."""
    return character(names_of(_languages()) or [])


@builtin(
    'locale(date_names = "en", date_format = "%AD", time_format = "%AT", decimal_mark = ".", '
    'grouping_mark = ",", tz = "UTC", encoding = "UTF-8", asciify = FALSE)'
)
def locale(
    names: Value,
    date_format: str,
    time_format: str,
    decimal: str | None = None,
    grouping: str | None = None,
    tz: str = "UTC",
    encoding: str = "UTF-8",
    _asciify: Unsupported = None,
) -> Value:
    """The language of dates, their formats, the marks in numbers, the time zone and the encoding."""
    decimal = decimal or ("," if grouping == "." else ".")
    grouping = ("." if decimal == "," else ",") if grouping is None else grouping
    if decimal not in (".", ",") or decimal == grouping:
        abort("`decimal_mark` must be . or , and differ from `grouping_mark`")
    Clock.at(as_doubles(0.0), tz)  # refuses an unknown zone
    names = names if inherits(names, "date_names") else names_in(as_string(names))
    fields = zip(_FIELDS, (date_format, time_format, decimal, grouping, tz, encoding), strict=True)
    return record({"date_names": names, **dict(fields)}, "locale")


@builtin("default_locale()")
def default_locale() -> Value:
    """English names, a decimal point, UTC and UTF-8."""
    return locale("en", "%AD", "%AT")


@builtin("print.date_names(x, ...)")
def print_names(x: List, _dots: Ignored) -> Invisible:
    """Print the names of days and months."""
    lines = ["<date_names>"]
    for label, field in (("Days:   ", "day"), ("Months: ", "mon")):
        long, short = as_strings(x.get(field)), as_strings(x.get(f"{field}_ab"))
        names = long if long == short else [f"{a} ({b})" for a, b in zip(long, short, strict=True)]
        wrapped = as_strings(invoke("strwrap", ", ".join(names), width=72, exdent=8))
        lines.append(label + "\n".join(wrapped))
    lines.append("AM/PM:  " + "/".join(as_strings(x.get("am_pm"))))
    current().write("".join(f"{line}\n" for line in lines))
    return Invisible(x)


@builtin("print.locale(x, ...)")
def print_locale(x: List, _dots: Ignored) -> Invisible:
    """Print the conventions."""
    own = locale_of(x)
    current().write(
        f"<locale>\nNumbers:  123{own.grouping}456{own.decimal}78\n"
        f"Formats:  {own.date_format} / {own.time_format}\n"
        f"Timezone: {own.tz}\nEncoding: {own.encoding}\n"
    )
    print_names(x.get("date_names"), None)
    return Invisible(x)
