"""Making dates and date-times: from other values, from their parts, and from the clock."""

from __future__ import annotations

import time

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    LazyDots,
    Unsupported,
    alias,
    builtin,
    generic,
    invoke,
    variable,
)
from rlite.library.base.dates.clock import (
    Clock,
    as_date_value,
    as_instant_value,
    instants_of,
    zone_name,
)
from rlite.library.base.dates.reading import guess_times, read_times
from rlite.library.base.dates.writing import write_times
from rlite.numerics import civil_time as civil
from rlite.values import (
    MISSING,
    RError,
    Value,
    as_doubles,
    as_strings,
    box,
    character,
    inherits,
    is_character,
    is_factor,
    is_logical,
    length,
    names_attr,
    recycled,
    warn,
    with_attr,
    with_class,
)
from rlite.values.arithmetic import arithmetic

_DATE_FORMATS = character(["%Y-%m-%d", "%Y/%m/%d"])
_TIME_FORMATS = character(
    [f"%Y{mark}%m{mark}%d{rest}" for rest in (" %H:%M:%OS", " %H:%M", "") for mark in "-/"]
)

generic(
    "as.Date(x, ...)",
    """Make dates from text, from days since 1970, or from date-times.

    > as.Date("03/01/2024", format = "%m/%d/%Y") + 0:1
    [1] "2024-03-01" "2024-03-02"
    """,
)
generic("as.POSIXct(x, tz = '', ...)", "Make date-times, stored as seconds since 1970.")
generic("as.POSIXlt(x, tz = '', ...)", "Make date-times, stored as a list of calendar fields.")
generic("julian(x, ...)", "The days since an origin.")


def _is_all_missing(x: Value) -> bool:
    return x is None or (is_logical(x) and box(x).is_na().all())


def _cannot_convert(context: Context, target: str) -> RError:
    return RError(f"do not know how to convert '{context.label('x')}' to class “{target}”")


@builtin("as.Date.default(x, ...)")
def default_as_date(context: Context, x: Value, _dots: Ignored) -> Value:
    """Dates stay as they are, and NA becomes a missing date."""
    if inherits(x, "Date"):
        return x
    if _is_all_missing(x):
        return as_date_value(as_doubles(x), names_attr(x))
    raise _cannot_convert(context, "Date")


@builtin(
    "as.Date.character(x, format, tryFormats = c('%Y-%m-%d', '%Y/%m/%d'), optional = FALSE, ...)"
)
def text_as_date(
    x: Value,
    template: Value = MISSING,
    tried: Value = _DATE_FORMATS,
    optional: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Read dates by `format`, or by the first of `tryFormats` that fits the first text."""
    if template is not MISSING:
        return read_times(x, template, "UTC").dates()
    return guess_times(x, tried, "UTC", by_first=True, optional=optional).dates()


alias("as.Date.factor", "as.Date.character")


@builtin("as.Date.numeric(x, origin, ...)")
def number_as_date(x: Value, origin: Value = MISSING, dots: LazyDots = LazyDots()) -> Value:
    """The dates so many days after `origin`, or after the start of 1970."""
    return (
        with_class(x, "Date")
        if origin is MISSING
        else invoke("+", invoke("as.Date", origin, dots), x)
    )


@builtin("as.Date.POSIXt(x, tz = 'UTC', ...)")
def time_as_date(x: Value, tz: str, _dots: Ignored) -> Value:
    """The day on which each time falls, in the zone `tz`; a POSIXlt keeps its own."""
    return Clock.of(x, tz).dates()


def _from_text(x: Value, tz: str, dots: LazyDots) -> Clock:
    template = dots.get("format", dots.args[0].force() if dots.names[:1] == (None,) else None)
    if template is not None:
        return read_times(x, template, tz)
    tried, optional = dots.get("tryFormats", _TIME_FORMATS), bool(dots.get("optional"))
    return guess_times(x, tried, tz, by_first=False, optional=optional)


@builtin("as.POSIXct.default(x, tz = '', ...)")
def as_instants(context: Context, x: Value, tz: str | None, dots: LazyDots) -> Value:
    """Date-times from text (see `strptime` for `format`), dates, or seconds since `origin`.

    > as.POSIXct("2024-03-01 14:30", tz = "Europe/Paris") + 3600
    [1] "2024-03-01 15:30:00 CET"
    """
    given, tz = context.supplied("tz"), tz or ""
    if inherits(x, "POSIXct"):
        return with_attr(x, "tzone", tz) if given else x
    if inherits(x, "Date"):
        return as_instant_value(as_doubles(x) * civil.DAY, tz if given else "UTC", names_attr(x))
    if inherits(x, "POSIXlt"):
        clock = Clock.of(x)
        clock = Clock(clock.local, tz, None, clock.names) if tz and tz != clock.tz else clock
    elif is_character(x) or is_factor(x):
        clock = _from_text(x, tz, dots)
    elif _is_all_missing(x) or inherits(x, "numeric", "integer"):
        origin = dots.get("origin", dots.args[0].force() if dots.names[:1] == (None,) else 0.0)
        start = as_doubles(invoke("as.POSIXct", origin, tz="GMT")) if origin != 0.0 else 0.0
        return as_instant_value(as_doubles(x) + start, tz, names_attr(x))
    else:
        raise _cannot_convert(context, context.generic.removeprefix("as."))
    return as_instant_value(clock.instants, clock.tz, clock.names)


@builtin("as.POSIXlt.default(x, tz = '', ...)")
def as_clock(context: Context, x: Value, tz: str | None, dots: LazyDots) -> Value:
    """Date-times as lists of `sec`, `min`, `hour`, `mday`, `mon` (from 0), `year` (from 1900)..."""
    if inherits(x, "POSIXlt"):
        return x
    if is_character(x) or is_factor(x):
        return _from_text(x, tz or "", dots).fields(offsets=False)
    if not inherits(x, "Date", "POSIXct"):
        x = as_instants(context, x, tz, dots)
    return Clock.of(x, tz if context.supplied("tz") else None).fields()


@builtin("ISOdatetime(year, month, day, hour, min, sec, tz = '')")
def iso_datetime(
    year: Value, month: Value, day: Value, hour: Value, minute: Value, second: Value, tz: str
) -> Value:
    """Date-times from their parts; NA where there is no such time."""
    parts = (year, month, day, hour, minute, second)
    size = max(map(length, parts)) if all(map(length, parts)) else 0
    columns = (recycled(np.array(as_strings(part), object), size) for part in parts)
    texts = character(["-".join(map(str, row)) for row in zip(*columns, strict=True)])
    return as_instant_value(read_times(texts, "%Y-%m-%d-%H-%M-%OS", tz).instants, tz)


@builtin("ISOdate(year, month, day, hour = 12, min = 0, sec = 0, tz = 'GMT')")
def iso_date(
    year: Value, month: Value, day: Value, hour: Value, minute: Value, second: Value, tz: str
) -> Value:
    """Date-times from their parts, at noon in Greenwich unless told otherwise."""
    return iso_datetime(year, month, day, hour, minute, second, tz)


@builtin("julian.Date(x, origin = as.Date('1970-01-01'), ...)")
def julian_date(x: Value, origin: Value, _dots: Ignored) -> Value:
    """The days since `origin`."""
    return with_attr(arithmetic("-", with_class(x), with_class(origin)), "origin", origin)


@builtin("julian.POSIXt(x, origin = as.POSIXct('1970-01-01', tz = 'GMT'), ...)")
def julian_time(x: Value, origin: Value, _dots: Ignored) -> Value:
    """The time since `origin`, in days."""
    return with_attr(invoke("difftime", x, origin, units="days"), "origin", instants_of(origin))


def _now() -> Clock:
    return Clock.at(np.array([time.time()]), "")


@builtin("Sys.time()")
def system_time() -> Value:
    """The current date and time."""
    return as_instant_value(time.time(), None)


@builtin("Sys.Date()")
def system_date() -> Value:
    """Today's date."""
    return _now().dates()


@builtin("date()")
def date() -> Value:
    """The current date and time, as text."""
    return write_times(_now(), "%a %b %e %H:%M:%S %Y")


@builtin("Sys.timezone(location = TRUE)")
def system_zone(location: bool) -> Value:
    """The name of the current time zone."""
    if not location:
        warn("Sys.timezone(location = FALSE) is defunct and ignored")
    return zone_name("")


@builtin("OlsonNames(tzdir = NULL)")
def zone_names(_folder: Unsupported) -> Value:
    """The names of all time zones."""
    import zoneinfo

    return invoke("sort", character(zoneinfo.available_timezones()))


@variable(".leap.seconds")
def leap_seconds() -> Value:
    """The midnights before which a leap second was inserted."""
    januaries = [*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017]
    julys = [1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015]
    months = np.sort(np.append(np.array(januaries) * 12, np.array(julys) * 12 + 6))
    days = civil.days_from_civil(months // 12, months % 12, np.ones_like(months))
    return as_instant_value(days * float(civil.DAY), "GMT")


@builtin(".Date(xx, cl = 'Date')")
def bare_date(days: Value, classes: Value) -> Value:
    """Mark numbers as dates."""
    return with_attr(days, "class", classes)


@builtin(".POSIXct(xx, tz = NULL, cl = c('POSIXct', 'POSIXt'))")
def bare_instants(seconds: Value, tz: Value, classes: Value) -> Value:
    """Mark numbers as date-times."""
    return with_attr(with_attr(seconds, "class", classes), "tzone", tz)


@builtin("balancePOSIXlt(x, fill.only = FALSE, classed = TRUE)")
def balance(x: Value, _fill_only: Unsupported, classed: bool) -> Value:
    """Bring the fields of a POSIXlt to one length, and each into its range."""
    fields = Clock.of(x).fields()
    return fields if classed else with_class(fields)
