"""The proleptic Gregorian calendar and time zones, on whole arrays. Days count from 1970-01-01."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

import numpy as np

from rlite.numerics.kernels import Ints

DAY = 86400
_EPOCH = datetime(1970, 1, 1)
_FIRST, _LAST = -62_135_000_000, 253_402_000_000  # the seconds that `datetime` can hold


def days_from_civil(year: Ints, month: Ints, day: Ints) -> Ints:
    """`month` counts from 0 and `day` from 1; both may run over into the next unit."""
    months = np.asarray((year - 1970) * 12 + month).astype("M8[M]")
    return months.astype("M8[D]").astype(np.int64) + day - 1


def civil_from_days(days: Ints) -> tuple[Ints, Ints, Ints]:
    """The year, the month from 0 and the day of the month."""
    if days.size > 1000 and int(days.max()) - (first := int(days.min())) < days.size // 4:
        # Many dates within a few years are looked up in a calendar of those years.
        year, month, day = civil_from_days(np.arange(first, days.max() + 1))
        places = days - first
        return year.take(places), month.take(places), day.take(places)
    months = days.astype("M8[D]").astype("M8[M]")
    years, month = np.divmod(months.astype(np.int64), 12)
    return years + 1970, month, days - months.astype("M8[D]").astype(np.int64) + 1


def weekday(days: Ints) -> Ints:
    """0 for Sunday."""
    return (days + 4) % 7


def day_of_year(days: Ints) -> Ints:
    """0 for the first of January."""
    return days - days.astype("M8[D]").astype("M8[Y]").astype("M8[D]").astype(np.int64)


class ZoneRules(NamedTuple):
    offset: Ints  # seconds east of Greenwich
    summer: Ints
    name: np.ndarray


def _rules(seconds: Ints, moment: Callable[[int], datetime]) -> ZoneRules:
    known: dict[tuple[int, bool, str | None], int] = {}

    def codes(times: Ints) -> Ints:
        found = []
        for at in map(moment, np.clip(times, _FIRST, _LAST).tolist()):
            offset = int((at.utcoffset() or timedelta()).total_seconds())
            found.append(known.setdefault((offset, bool(at.dst()), at.tzname()), len(known)))
        return np.array(found, np.int64)

    # A zone is asked about the two ends of each day, and about single times only where they differ.
    days, which = np.unique(seconds // DAY, return_inverse=True)
    morning, night = codes(days * DAY), codes(days * DAY + DAY - 1)
    chosen, changing = morning[which], (morning != night)[which]
    chosen[changing] = codes(seconds[changing])
    table = np.array(list(known), object).reshape(-1, 3)
    offset, summer = table[:, :2].astype(np.int64).T
    return ZoneRules(offset[chosen], summer[chosen], table[:, 2][chosen])


def rules_at_instants(seconds: Ints, zone: tzinfo) -> ZoneRules:
    return _rules(seconds, lambda at: zone.fromutc(_EPOCH.replace(tzinfo=zone) + timedelta(0, at)))


def rules_at_clock_times(seconds: Ints, zone: tzinfo) -> ZoneRules:
    """Of an hour that the clocks repeat, the first pass is meant."""
    return _rules(seconds, lambda at: (_EPOCH + timedelta(0, at)).replace(tzinfo=zone))
