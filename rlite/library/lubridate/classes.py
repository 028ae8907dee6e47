"""Missing dates and times, and tests of the class of a time or a span."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke, provides, variable
from rlite.library.lubridate.instants import (
    at_seconds,
    on_days,
)
from rlite.values import (
    NA_REAL,
    Value,
    as_doubles,
    inherits,
)


@builtin("Date(length = 0L)")
def missing_dates(count: Value) -> Value:
    """This many missing dates."""
    return on_days(as_doubles(invoke("rep", NA_REAL, count)))


@builtin('POSIXct(length = 0L, tz = "UTC")')
def missing_times(count: Value, tz: str) -> Value:
    """This many missing date-times."""
    return at_seconds(as_doubles(invoke("rep", NA_REAL, count)), tz)


@variable("origin")
def origin() -> Value:
    """The start of 1970 in Greenwich."""
    return at_seconds(np.zeros(1), "UTC")


@variable("NA_Date_")
def missing_date() -> Value:
    """A missing date."""
    return on_days(np.full(1, np.nan))


@variable("NA_POSIXct_")
def missing_time() -> Value:
    """A missing date-time."""
    return at_seconds(np.full(1, np.nan), "UTC")


def _declare_test(name: str, *classes: str) -> None:
    def test(x: Value) -> bool:
        return inherits(x, *classes)

    test.__doc__ = f"Whether `x` is a {' or '.join(classes)}."
    builtin(f"is.{name}(x)")(test)


provides("is.Date is.POSIXt is.POSIXct is.POSIXlt is.difftime is.period is.duration is.interval")
provides("is.instant is.timepoint is.timespan")
for _name in ("Date", "POSIXt", "POSIXct", "POSIXlt", "difftime"):
    _declare_test(_name, _name)
for _name in ("Period", "Duration", "Interval"):
    _declare_test(_name.lower(), _name)
_declare_test("instant", "Date", "POSIXt")
_declare_test("timepoint", "Date", "POSIXt")
_declare_test("timespan", "Period", "Duration", "Interval", "difftime")
