"""Times of day as whole seconds, and more parts of dates."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, builtin, invoke
from rlite.library.data_table.tables import table_of
from rlite.library.data_table.vectors import as_integer_date
from rlite.values import (
    Integer,
    Value,
    as_doubles,
    as_strings,
    character,
    coerce,
    double,
    inherits,
    is_character,
    with_class,
)

_DAY = 86400
_FORMATS = ("%Y-%m-%d %H:%M:%OS", "%H:%M:%OS", "%Y-%m-%d %H:%M", "%H:%M")


def _field(x: Value, name: str) -> np.ndarray:
    return as_doubles(invoke("unclass", invoke("as.POSIXlt", x)).get(name))


@builtin("as.ITime(x, format = NULL)")
def as_time(x: Value, pattern: Value = None) -> Value:
    """Times of day, as whole seconds since midnight.

    > data.table::as.ITime("10:45")
    [1] "10:45:00"
    """
    if is_character(x):
        seconds = np.full(len(as_strings(x)), np.nan)
        for each in as_strings(pattern) or _FORMATS:
            read = as_doubles(invoke("as.POSIXct", x, "UTC", format=each))
            seconds = np.where(np.isnan(seconds), read, seconds)
    elif inherits(x, "POSIXt"):
        seconds = 3600 * _field(x, "hour") + 60 * _field(x, "min") + _field(x, "sec")
    else:
        seconds = as_doubles(x) * (not inherits(x, "Date"))
    return with_class(coerce(double(np.floor(seconds) % _DAY), Integer), "ITime")


@builtin("as.character.ITime(x, ...)")
@builtin("format.ITime(x, ...)")
def time_texts(x: Value, _dots: Ignored) -> Value:
    """Hours, minutes and seconds."""
    return character(
        f"{'-' * (t < 0)}{abs(t) // 3600:02.0f}:{abs(t) // 60 % 60:02.0f}:{abs(t) % 60:02.0f}"
        if t == t
        else None
        for t in as_doubles(x).tolist()
    )


@builtin("print.ITime(x, ...)")
def print_time(x: Value, dots: Dots) -> Invisible:
    """Print times of day."""
    invoke("print", time_texts(x, None), dots)
    return Invisible(x)


@builtin("`[.ITime`(x, ...)")
def some_times(x: Value, dots: Dots) -> Value:
    """Some of the times."""
    return with_class(invoke("[", invoke("unclass", x), dots), "ITime")


@builtin("as.POSIXlt.ITime(x, ...)")
def time_parts(x: Value, _dots: Ignored) -> Value:
    """The times on the first day of 1970."""
    return invoke("as.POSIXlt", invoke(".POSIXct", double(as_doubles(x)), "UTC"))


@builtin("IDateTime(x)")
def date_and_time(x: Value) -> Value:
    """A table of the dates, `idate`, and the times of day, `itime`."""
    moments = invoke("as.POSIXlt", x)
    return table_of([("idate", as_integer_date(moments)), ("itime", as_time(moments))])


@builtin("isoweek(x)")
def iso_week(x: Value) -> Value:
    """The week of the year by ISO 8601."""
    return coerce(invoke("format", invoke("as.Date", x), "%V"), Integer)


@builtin("isoyear(x)")
def iso_year(x: Value) -> Value:
    """The year that `isoweek` counts in."""
    return coerce(invoke("format", invoke("as.Date", x), "%G"), Integer)


@builtin("yearmon(x)")
def year_and_month(x: Value) -> Value:
    """The year, with the months before this one as a fraction."""
    return double(1900 + _field(x, "year") + _field(x, "mon") / 12)


@builtin("yearqtr(x)")
def year_and_quarter(x: Value) -> Value:
    """The year, with the quarters before this one as a fraction."""
    return double(1900 + _field(x, "year") + _field(x, "mon") // 3 / 4)
