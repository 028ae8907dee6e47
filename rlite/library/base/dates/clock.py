"""The three forms of a point in time (Date, POSIXct, POSIXlt) and the way between them."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

import numpy as np

from rlite.engine import invoke
from rlite.numerics import civil_time as civil
from rlite.numerics.civil_time import DAY
from rlite.values import (
    NA_INT,
    NA_REAL,
    Array,
    Character,
    List,
    RError,
    Value,
    Vector,
    as_doubles,
    as_string,
    as_strings,
    attr,
    box,
    character,
    double,
    inherits,
    integer,
    make_list,
    names_attr,
    recycled,
    with_attrs,
)

UNIVERSAL = ("UTC", "GMT", "Etc/UTC", "Etc/GMT")
FIELDS = ("sec", "min", "hour", "mday", "mon", "year", "wday", "yday", "isdst", "zone", "gmtoff")
DATE_CLASS = character(["Date"])
_INSTANT_CLASS = character(["POSIXct", "POSIXt"])
_CLOCK_CLASS = character(["POSIXlt", "POSIXt"])
_FARTHEST = 6e16  # seconds; beyond them the year is no integer


def zone_name(tz: str) -> str:
    """The zone that `tz` stands for: the empty name is the session's own."""
    return tz or as_string(invoke("Sys.getenv", "TZ")) or _system_zone()


@functools.cache
def _system_zone() -> str:
    import tzlocal

    return tzlocal.get_localzone_name() or "UTC"


def _zone(name: str) -> tzinfo:
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        if fixed := re.fullmatch(r"([A-Za-z]{3,})([+-]?)([01]?\d)(?::([0-5]\d))?", name):
            west = timedelta(hours=int(fixed[3]), minutes=int(fixed[4] or 0))  # POSIX
            return timezone(west if fixed[2] == "-" else -west, fixed[1])
        raise RError(f"unknown time zone '{name}'; OlsonNames() lists the known ones") from None


def zone_of(x: Value) -> str:
    zone = attr(x, "tzone")
    return "" if zone is None else as_string(zone)


def as_date_value(days: Value | Array, names: Character | None = None) -> Vector:
    return with_attrs(box(days), {**({"names": names} if names else {}), "class": DATE_CLASS})


def as_instant_value(seconds: Value | Array, tz: Value, names: Character | None = None) -> Vector:
    attrs = {"names": names, "class": _INSTANT_CLASS, "tzone": box(tz)}
    return with_attrs(box(seconds), {key: value for key, value in attrs.items() if value})


@dataclass
class Clock:
    """Times as a wall clock in the zone `tz` shows them."""

    local: Array  # seconds since 1970 by that clock; not finite where the time is not
    tz: str
    summer: Array | None = None  # 1, 0, or -1 where it is for the zone to say
    names: Character | None = None

    @classmethod
    def at(cls, seconds: Array, tz: str, names: Character | None = None) -> Clock:
        name = zone_name(tz)
        if name in UNIVERSAL:
            return cls(seconds, tz, None, names)
        rules = civil.rules_at_instants(_whole(seconds), _zone(name))
        return cls(seconds + rules.offset, tz, rules.summer, names)

    @classmethod
    def of(cls, x: Value, tz: str | None = None) -> Clock:
        """From a Date, POSIXct or POSIXlt. `tz` is where to read a POSIXct."""
        if inherits(x, "POSIXlt"):
            return cls._from_fields(box(x))
        if inherits(x, "Date"):
            return cls(as_doubles(x) * DAY, tz or "UTC", None, names_attr(x))
        return cls.at(as_doubles(x), zone_of(x) if tz is None else tz, names_attr(x))

    @classmethod
    def _from_fields(cls, x: List) -> Clock:
        if not isinstance(x, List) or len(x) < 9:
            raise RError("invalid 'x' argument")
        parts = [as_doubles(part) for part in x.data[:9]]
        size = max(map(len, parts)) if all(map(len, parts)) else 0
        sec, minute, hour, day, month, year, _, _, summer = (recycled(p, size) for p in parts)
        days = civil.days_from_civil(_whole(year) + 1900, _whole(month), _whole(day))
        days = np.where(np.isnan(year + month + day), NA_REAL, days)
        local = np.where(np.isinf(sec), sec, days * DAY + hour * 3600 + minute * 60 + sec)
        names = names_attr(x.data[5])
        names = names if names is not None and len(names) == size else None
        return cls(local, zone_of(x), np.nan_to_num(summer, nan=-1).astype(np.int64), names)

    @functools.cached_property
    def known(self) -> Array:
        return np.abs(self.local) < _FARTHEST

    @functools.cached_property
    def days(self) -> Array:
        return _whole(self.local) // DAY

    @functools.cached_property
    def time_of_day(self) -> Array:
        return _whole(self.local) % DAY

    @property
    def seconds(self) -> Array:
        return np.where(self.known, self.local - _whole(self.local) // 60 * 60, self.local)

    @functools.cached_property
    def calendar(self) -> tuple[Array, Array, Array]:
        return civil.civil_from_days(self.days)

    @functools.cached_property
    def instants(self) -> Array:
        """Seconds since 1970 in Greenwich."""
        name = zone_name(self.tz)
        if name in UNIVERSAL:
            return self.local
        rules = civil.rules_at_clock_times(_whole(self.local), _zone(name))
        stated = rules.summer if self.summer is None else self.summer
        shift = np.where(stated < 0, 0, np.sign(stated) - rules.summer)
        return self.local - rules.offset - 3600 * shift

    @functools.cached_property
    def rules(self) -> civil.ZoneRules:
        name = zone_name(self.tz)
        if name not in UNIVERSAL:
            return civil.rules_at_instants(_whole(self.instants), _zone(name))
        zeros = np.zeros(len(self.local), np.int64)
        return civil.ZoneRules(zeros, zeros, np.full(len(zeros), name[-3:], object))

    def dates(self) -> Vector:
        return as_date_value(np.where(self.known, self.days, self.local), self.names)

    def fields(self, *, offsets: bool = True) -> List:
        """The POSIXlt. A time that was read from text has no `offsets` from Greenwich."""
        name = zone_name(self.tz)
        universal = name in UNIVERSAL

        def field(values: Array | int, missing: int = NA_INT) -> Vector:
            return integer(np.where(self.known, values, missing))

        year, month, day = self.calendar
        parts = [
            double(self.seconds),
            field(self.time_of_day // 60 % 60),
            field(self.time_of_day // 3600),
            field(day),
            field(month),
            integer(field(year - 1900).data, names=self.names),
            field(civil.weekday(self.days)),
            field(civil.day_of_year(self.days)),
            field(self.rules.summer, -1),
            character(np.where(self.known | universal, self.rules.name, "")),
            field(
                self.rules.offset if offsets or universal else NA_INT, 0 if universal else NA_INT
            ),
        ]
        tzone = [name] if universal else [self.tz, *_abbreviations(name)]
        attrs = {"class": _CLOCK_CLASS, "tzone": character(tzone), "balanced": box(True)}
        return make_list(parts, attrs, names=list(FIELDS))


def _abbreviations(name: str) -> list[str | None]:
    year = datetime.now(UTC).year
    seasons = [datetime(year, month, 1, tzinfo=_zone(name)) for month in (1, 7)]
    return [season.tzname() for season in sorted(seasons, key=lambda at: bool(at.dst()))]


def _whole(numbers: Array) -> Array:
    return np.where(np.abs(numbers) < _FARTHEST, np.floor(numbers), 0).astype(np.int64)


def instants_of(x: Value) -> Vector:
    """Anything that stands for times, as a POSIXct."""
    if inherits(x, "POSIXct"):
        return box(x)
    if inherits(x, "POSIXlt"):
        clock = Clock.of(x)
        return as_instant_value(clock.instants, clock.tz, clock.names)
    return box(invoke("as.POSIXct", x))


def common_zone(times: list[Value]) -> str | None:
    zones = {as_strings(attr(x, "tzone") or "")[0] for x in times}
    return zones.pop() if len(zones) == 1 and attr(times[0], "tzone") else None


def offset_seconds(text: str) -> int:
    """How far east of Greenwich an offset such as "Z", "+01" or "-05:30" is."""
    hours, minutes = re.findall(r"(\d\d?):?(\d\d)?$", text + "0" * (text in "zZ"))[0]
    return (int(hours) * 3600 + int(minutes or 0) * 60) * (-1 if text[0] == "-" else 1)
