"""Reading and setting the parts of dates and date-times, and making them from parts."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, alias, builtin, invoke, provides
from rlite.library.base.dates.clock import Clock, zone_name
from rlite.library.base.dates.writing import WEEKDAYS
from rlite.library.lubridate.instants import (
    aligned,
    at_seconds,
    calendar_days,
    clock_of,
    is_instant,
    is_number,
    like,
    month_numbers,
    month_starts,
    months_later,
    on_days,
    on_timeline,
    seconds_of,
    whole,
    with_na,
    zone,
)
from rlite.library.lubridate.locales import require_english
from rlite.library.lubridate.parsing import MONTH_NAMES
from rlite.library.lubridate.spans import PARTS, parts_of, period_of
from rlite.numerics import civil_time as civil
from rlite.numerics.civil_time import DAY
from rlite.values import (
    MISSING,
    NA_INT,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_string,
    as_strings,
    character,
    double,
    inherits,
    integer,
    is_character,
    logical,
    make_factor,
    with_attr,
    with_class,
)

DAY_NAMES = list(WEEKDAYS)
_INTEGERS = ("day", "mday", "hour", "minute")


def _calendar_week(clock: Clock, first_day: int) -> tuple[Array, Array]:
    """A week belongs to the year of its fourth day."""
    middle = clock.days - civil.weekday(clock.days - first_day) + 3
    return civil.civil_from_days(middle)[0], civil.day_of_year(middle) // 7 + 1


_READERS: dict[str, tuple[str, Any]] = {
    "year": ("year", lambda clock: clock.calendar[0]),
    "day": ("day of the month", lambda clock: clock.calendar[2]),
    "mday": ("day of the month", lambda clock: clock.calendar[2]),
    "yday": ("day of the year", lambda clock: civil.day_of_year(clock.days) + 1),
    "qday": (
        "day of the quarter",
        lambda clock: clock.days - month_starts(month_numbers(clock) // 3 * 3) + 1,
    ),
    "week": (
        "week, counted from the first of January,",
        lambda clock: civil.day_of_year(clock.days) // 7 + 1,
    ),
    "hour": ("hour", lambda clock: clock.time_of_day // 3600),
    "minute": ("minute", lambda clock: clock.time_of_day // 60 % 60),
    "second": ("second", lambda clock: clock.seconds),
    "isoyear": ("year of the ISO 8601 week", lambda clock: _calendar_week(clock, 1)[0]),
    "isoweek": (
        "ISO 8601 week, which starts on Monday,",
        lambda clock: _calendar_week(clock, 1)[1],
    ),
    "epiyear": ("year of the epidemiological week", lambda clock: _calendar_week(clock, 0)[0]),
    "epiweek": (
        "epidemiological week, which starts on Sunday,",
        lambda clock: _calendar_week(clock, 0)[1],
    ),
}


def _doubles(clock: Clock, values: Array) -> Any:
    return double(np.where(clock.known, values, NA_REAL))


def _integers(clock: Clock, values: Array) -> Any:
    return integer(np.where(clock.known, values, NA_INT))


def _flags(clock: Clock, values: Array) -> Any:
    return logical(values, na=~clock.known)


def _declare_reader(name: str, meaning: str, read: Any) -> None:
    def part(x: Value) -> Value:
        if inherits(x, "Period") and name.replace("mday", "day") in PARTS:
            return double(parts_of(x)[name.replace("mday", "day")])
        clock = clock_of(x)
        return (_integers if name in _INTEGERS else _doubles)(clock, read(clock))

    part.__doc__ = f"The {meaning} of each date or date-time."
    builtin(f"{name}(x)")(part)


provides("year day mday yday qday week hour minute second isoyear isoweek epiyear epiweek")
for _name, _reader in _READERS.items():
    _declare_reader(_name, *_reader)


def _labelled(clock: Clock, codes: Array, names: list[str], short: bool) -> Value:
    levels = [name[:3] for name in names] if short else names
    return with_class(make_factor(_integers(clock, codes).data, levels), "ordered", "factor")


def _numbered(x: Value, count: int) -> Clock:
    """Numbers from 1 to `count`, standing in a clock only to say which are known."""
    numbers = as_doubles(x)
    if ((numbers < 1) | (numbers > count)).any():
        raise RError(f"Values are not in 1:{count}")
    return Clock(numbers, "UTC")


@builtin('month(x, label = FALSE, abbr = TRUE, locale = "en_US.UTF-8")')
def month(x: Value, label: bool, short: bool, locale: Value) -> Value:
    """The month as a number; with `label`, as an ordered factor of names, short if `abbr`."""
    require_english(locale)
    if inherits(x, "Period"):
        return double(parts_of(x)["month"])
    clock = _numbered(x, 12) if is_number(x) else clock_of(x)
    codes = whole(clock.local) if is_number(x) else clock.calendar[1] + 1
    return _labelled(clock, codes, MONTH_NAMES, short) if label else _doubles(clock, codes)


def _named_numbers(value: Value, names: list[str]) -> Array:
    if not is_character(value):
        return as_doubles(value)
    starts = [
        [at for at, name in enumerate(names, 1) if text and name.lower().startswith(text.lower())]
        for text in as_strings(value)
    ]
    return np.array([found[0] if len(found) == 1 else np.nan for found in starts], float)


def first_weekday(week_start: Value) -> int:
    """0 for Sunday."""
    numbers = _named_numbers(week_start, DAY_NAMES[1:] + DAY_NAMES[:1])
    if len(numbers) != 1 or not 1 <= numbers[0] <= 7:
        raise RError("Invalid 'week_start' argument; must be between 1 and 7")
    return int(numbers[0]) % 7


@builtin(
    'wday(x, label = FALSE, abbr = TRUE, week_start = getOption("lubridate.week.start", 7), '
    'locale = "en_US.UTF-8")'
)
def weekday(x: Value, label: bool, short: bool, week_start: Value, locale: Value) -> Value:
    """The day of the week, from `week_start` (1 is Monday, 7 Sunday); with `label`, as names."""
    require_english(locale)
    first, clock = first_weekday(week_start), _numbered(x, 7) if is_number(x) else clock_of(x)
    codes = (
        (whole(clock.local) - 1 if is_number(x) else civil.weekday(clock.days)) - first
    ) % 7 + 1
    return (
        _labelled(clock, codes, DAY_NAMES[first:] + DAY_NAMES[:first], short)
        if label
        else _doubles(clock, codes)
    )


@builtin('quarter(x, type = "quarter", fiscal_start = 1, with_year = FALSE)')
def quarter(x: Value, kind: str, fiscal_start: int, with_year: bool) -> Value:
    """The quarter of a year that starts in the month `fiscal_start`.

    `type` may also be "year.quarter", "year_start/end", "date_first" or "date_last".
    """
    clock, shift = clock_of(x), (1 - fiscal_start) % 12
    months = month_numbers(clock) + shift
    year, number = whole(months // 12), whole(months % 12 // 3 + 1)
    if with_year or kind in ("year.quarter", "TRUE"):
        return _doubles(clock, year + number / 10)
    if kind in ("date_first", "date_last"):
        is_last = kind == "date_last"
        return on_days(month_starts(months // 3 * 3 - shift + 3 * is_last) - is_last)
    if kind == "year_start/end":
        return character(
            [
                f"{y - 1}/{y % 100:02} Q{q}" if known else None
                for y, q, known in zip(year, number, clock.known, strict=True)
            ]
        )
    if kind not in ("quarter", "FALSE"):
        raise RError(f"Unsupported type {kind}")
    return _integers(clock, number)


@builtin("semester(x, with_year = FALSE)")
def semester(x: Value, with_year: bool) -> Value:
    """The half of the year; `with_year`, as in 2020.1."""
    clock = clock_of(x)
    half = clock.calendar[1] // 6 + 1
    return _doubles(clock, clock.calendar[0] + half / 10) if with_year else _integers(clock, half)


@builtin("days_in_month(x)")
def days_in_month(x: Value) -> Value:
    """The length of each date's month, under its name."""
    clock = _numbered(x, 12) if is_number(x) else clock_of(x)
    months = clock.local + 11 if is_number(x) else month_numbers(clock)
    names = [
        MONTH_NAMES[at][:3] if known else None
        for at, known in zip(whole(months) % 12, clock.known, strict=True)
    ]
    return with_attr(
        _integers(clock, whole(month_starts(months + 1) - month_starts(months))),
        "names",
        character(names),
    )


@builtin("leap_year(date)")
def leap_year(x: Value) -> Value:
    """Whether each year, or the year of each date, has 366 days."""
    years = as_doubles(x) if is_number(x) else month_numbers(clock_of(x)) // 12
    return logical((years % 4 == 0) & ((years % 100 != 0) | (years % 400 == 0)), na=np.isnan(years))


@builtin("am(x)")
def is_morning(x: Value) -> Value:
    """Whether each time is before noon."""
    return _flags(clock := clock_of(x), clock.time_of_day < DAY / 2)


@builtin("pm(x)")
def is_afternoon(x: Value) -> Value:
    """Whether each time is noon or later."""
    return _flags(clock := clock_of(x), clock.time_of_day >= DAY / 2)


@builtin("dst(x)")
def is_summer_time(x: Value) -> Value:
    """Whether daylight saving time holds."""
    return _flags(clock := clock_of(x), clock.rules.summer > 0)


@builtin("date(x)")
def date(x: Value = MISSING) -> Value:
    """The date of each date-time; without `x`, the present time as text."""
    return invoke("base::date") if x is MISSING else clock_of(x).dates()


@builtin("`date<-`(x, value)")
def set_date(x: Value, value: Value) -> Value:
    """Change the date and keep the time of day."""
    old, new = aligned(clock_of(x).local, clock_of(value).local)
    return like(x, new // DAY * DAY + old % DAY)


def _updated(
    x: Value,
    changes: dict[str, Value],
    week_start: Value = 7,
    roll: Value = "post",
    lacking: str = "",
) -> Value:
    """Parts run over into the next unit; a day that a new month is `lacking` may roll otherwise."""
    local, *values = aligned(
        clock_of(x).local,
        *(
            _named_numbers(value, MONTH_NAMES) if name == "month" else as_doubles(value)
            for name, value in changes.items()
        ),
    )
    new, clock = dict(zip(changes, values, strict=True)), Clock(local, "UTC")
    months = new.get("year", clock.calendar[0]) * 12 + new.get("month", clock.calendar[1] + 1) - 1
    if lacking:
        local = months_later(local, months - month_numbers(clock), lacking)
    else:
        local = (
            month_starts(months * 1.0) + new.get("day", new.get("mday", clock.calendar[2])) - 1
        ) * DAY + local % DAY
    for name, step in {
        "yday": DAY,
        "qday": DAY,
        "week": 7 * DAY,
        "hour": 3600,
        "minute": 60,
        "second": 1,
    }.items():
        if name in new:
            local = local + (new[name] - _READERS[name][1](Clock(local, "UTC"))) * step
    if "wday" in new:
        local = (
            local
            + (
                new["wday"]
                - 1
                - civil.weekday(Clock(local, "UTC").days - first_weekday(week_start))
            )
            * DAY
        )
    return like(x, local, bool((local % DAY > 0).any()), roll)


def _declare_setter(name: str) -> None:
    def change(x: Value, value: Value) -> Value:
        if inherits(x, "Period") and name in PARTS:
            return period_of({**parts_of(x), name: as_doubles(value)})
        return _updated(x, {name: value}, lacking="NA" if name in ("year", "month") else "")

    change.__doc__ = f"Set `{name}(x)`. A value that is too large runs over into the next unit."
    builtin(f"`{name}<-`(x, value)")(change)


provides("year<- month<- day<- mday<- yday<- qday<- week<- hour<- minute<- second<-")
for _name in ["year", "month", "day", "mday", "yday", "qday", "week", "hour", "minute", "second"]:
    _declare_setter(_name)


@builtin('`wday<-`(x, week_start = getOption("lubridate.week.start", 7), value)')
def set_weekday(x: Value, week_start: Value, value: Value) -> Value:
    """Move to this day, by number or by name, of the same week."""
    first = first_weekday(week_start)
    return _updated(
        x,
        {"wday": double(_named_numbers(value, DAY_NAMES[first:] + DAY_NAMES[:first]))},
        week_start,
    )


@builtin(
    'update.POSIXt(object, ..., roll_dst = "post", week_start = getOption("lubridate.week.start", 7))'
)
def update(x: Value, dots: Dots, roll: Value, week_start: Value) -> Value:
    """Set several parts at once, such as `year = 2020, hour = 3`; `tz` forces a time zone."""
    changes = {
        (name or "").removesuffix("s"): value for name, value in zip(dots.names, dots, strict=True)
    }
    changes = {
        {"min": "minute", "sec": "second", "tzone": "tz"}.get(name, name): value
        for name, value in changes.items()
    }
    tz = changes.pop("tz", None)
    if unknown := set(changes) - {*PARTS, "mday", "yday", "qday", "wday", "week"}:
        raise RError(f"unused argument ({min(unknown)})")
    result = _updated(x, changes, week_start, roll)
    return result if tz is None else force_zone(result, as_string(tz), Dots([], ()), roll)


alias("update.Date", "update.POSIXt")


@builtin("make_date(year = 1970L, month = 1L, day = 1L)")
def make_date(year: Value, month: Value, day: Value) -> Value:
    """Dates from their parts; NA where there is no such date."""
    return on_days(
        calendar_days(*aligned(*(np.trunc(as_doubles(part)) for part in (year, month, day))))
    )


@builtin(
    'make_datetime(year = 1970L, month = 1L, day = 1L, hour = 0L, min = 0L, sec = 0, tz = "UTC")'
)
def make_datetime(
    year: Value, month: Value, day: Value, hour: Value, minute: Value, second: Value, tz: str
) -> Value:
    """Date-times in the zone `tz` from their parts."""
    days, hours, minutes, seconds = aligned(
        *map(as_doubles, (make_date(year, month, day), hour, minute, second))
    )
    return at_seconds(
        on_timeline(days * DAY + np.trunc(hours) * 3600 + np.trunc(minutes) * 60 + seconds, tz), tz
    )


@builtin("tz(x)")
def time_zone(x: Value) -> str:
    """The name of the time zone; "" is the session's own."""
    return zone(x)


@builtin('with_tz(time, tzone = "", ...)')
def with_zone(x: Value, tz: str, _dots: Ignored) -> Value:
    """The same moments, as the clocks of another zone show them."""
    if isinstance(x, List) and inherits(x, "data.frame"):
        return List(
            [with_zone(one, tz, None) if inherits(one, "POSIXt") else one for one in x.data],
            x.attrs,
        )
    Clock.at(np.zeros(1), tz)  # refuses an unknown zone
    result = at_seconds(seconds_of(x), tz)
    return invoke("as.POSIXlt", result) if inherits(x, "POSIXlt") else result


@builtin('force_tz(time, tzone = "", ..., roll_dst = c("NA", "post"))')
def force_zone(x: Value, tz: str, dots: Dots, roll: Value) -> Value:
    """The same clock times in another zone. `roll_dst` ("NA", "pre", "boundary", "post") is for
    skipped ones.
    """
    if isinstance(x, List) and inherits(x, "data.frame"):
        return List(
            [force_zone(one, tz, dots, roll) if inherits(one, "POSIXt") else one for one in x.data],
            x.attrs,
        )
    roll = "boundary" if dots and as_flag(dots.get("roll", False)) else roll
    return at_seconds(on_timeline(clock_of(x).local, tz, roll, ["post", *as_strings(roll)][-1]), tz)


@builtin('force_tzs(time, tzones, tzone_out = "UTC", roll_dst = c("NA", "post"))')
def force_zones(x: Value, zones: Value, shown: str, roll: Value) -> Value:
    """`force_tz` with a zone for each time; the result is shown in `tzone_out`."""
    local, names = aligned(clock_of(x).local, np.array(as_strings(zones), str))
    seconds = np.empty(len(local))
    for name in set(names.tolist()):
        seconds[names == name] = on_timeline(local[names == name], name, roll)
    return at_seconds(seconds, shown)


@builtin("`tz<-`(x, value)")
def set_zone(x: Value, tz: str) -> Value:
    """Keep the clock times, and change the zone."""
    return at_seconds(on_timeline(clock_of(x).local, tz), tz)


@builtin('local_time(dt, tz = NULL, units = "secs")')
def local_time(x: Value, zones: Value, units: str) -> Value:
    """The time since midnight in these zones."""
    seconds, names = aligned(
        seconds_of(x), np.array([zone(x)] if zones is None else as_strings(zones), str)
    )
    local = np.empty(len(seconds))
    for name in set(names.tolist()):
        local[names == name] = Clock.at(seconds[names == name], name).local
    return invoke("units<-", invoke("as.difftime", double(local % DAY), units="secs"), value=units)


@builtin('now(tzone = "")')
def now(tz: str) -> Value:
    """The present time."""
    return with_zone(invoke("Sys.time"), tz, None)


@builtin('today(tzone = "")')
def today(tz: str) -> Value:
    """The present date in a zone."""
    return date(now(zone_name(tz)))


def _year_limits(years: Array, tz: str) -> tuple[Array, Array]:
    start, end = (
        on_timeline(month_starts(12 * year) * DAY, tz, "post") for year in (years, years + 1)
    )
    return start, end - start


@builtin("decimal_date(date)")
def decimal_date(x: Value) -> Value:
    """The year, with the share of it that has passed."""
    if not is_instant(x):
        raise RError("date(s) not in POSIXt or Date format")
    years = month_numbers(clock_of(x)) // 12
    start, size = _year_limits(years, zone(x))
    return double(with_na(years + (seconds_of(x) - start) / size))


@builtin('date_decimal(decimal, tz = "UTC")')
def date_decimal(x: Value, tz: str) -> Value:
    """The date-times that years with fractions stand for."""
    years = np.trunc(as_doubles(x))
    start, size = _year_limits(years, tz)
    return at_seconds(start + size * (as_doubles(x) - years), tz)
