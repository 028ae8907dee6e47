"""The time base of a series, and making series."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Context, Ignored, builtin, generic, invoke
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    Array,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    dim_of,
    dimnames_of,
    double,
    inherits,
    is_data_frame,
    is_matrix,
    length,
    matrix,
    option,
    other_attrs,
    row_count,
    with_attr,
    with_attrs,
)

MULTIPLE = ("mts", "ts", "matrix", "array")


def time_tolerance() -> float:
    return option("ts.eps", 1e-5)


class Timing(NamedTuple):
    """The `tsp` attribute."""

    start: float
    end: float
    frequency: float

    @classmethod
    def of(cls, x: Value) -> Timing:
        tsp = attr(x, "tsp")
        return cls(1.0, float(row_count(x)), 1.0) if tsp is None else cls(*as_doubles(tsp).tolist())

    @classmethod
    def starting(cls, start: float, count: int, frequency: float) -> Timing:
        return cls(start, start + (count - 1) / frequency, frequency)

    @property
    def count(self) -> int:  # type: ignore[override]
        return round((self.end - self.start) * self.frequency) + 1

    @property
    def times(self) -> Array:
        return np.linspace(self.start, self.end, self.count)

    @property
    def cycle(self) -> Array:
        """Each observation's place in its period, from zero."""
        return (np.arange(self.count) + round(self.start % 1 * self.frequency)) % self.frequency

    def following(self, count: int) -> Timing:
        """The time base of forecasts."""
        return Timing.starting(self.end + 1 / self.frequency, count, self.frequency)

    def dropping(self, count: int) -> Timing:
        """The time base without its first observations."""
        return Timing.starting(
            self.end - (self.count - count - 1) / self.frequency, self.count - count, self.frequency
        )._replace(end=self.end)

    def part(self, rows: Array) -> Timing:
        """The time base of a run of observations."""
        first, last = self.times[rows[[0, -1]]].tolist()
        return Timing(first, last, self.frequency)

    def unit_and_place(self, time: float, tolerance: float) -> list[float]:
        """A time as `start` and `end` give it."""
        steps, frequency = time * self.frequency, self.frequency
        if abs(steps - round(steps)) >= tolerance * frequency or frequency != round(frequency):
            return [time]
        unit = math.floor(time + tolerance)
        return [unit, math.floor(frequency * (time - unit) + 1 + tolerance * frequency)]


def series(values: Any, timing: Timing, names: Any = None) -> Any:
    """A series from an R value or a numpy array, whose columns may be given `names`."""
    x = box(values) if names is None else matrix(values, None, names)
    classes = MULTIPLE if is_matrix(x) and length(x) > row_count(x) else ("ts",)
    return with_attrs(x, {**attrs_of(x), "tsp": double(timing), "class": character(classes)})


def untimed(x: Value) -> Any:
    return with_attrs(x, other_attrs(x, "tsp", "class"))


def rows_at(x: Value, rows: Array) -> Any:
    """The bare observations at zero-based positions; -1 gives NA."""
    if not is_matrix(x):
        return box(x).take(rows, padded=True)
    count, width = dim_of(x) or ()
    cells = np.where(rows < 0, -1, rows + count * np.arange(width)[:, None]).ravel()
    shape = array_attrs((len(rows), width), (None, dimnames_of(x)[1]))
    return box(x).take(cells, padded=True).with_attrs(shape)


def time_point(value: Value, frequency: float, name: str) -> float:
    """A time given as one number, or as a unit and a place within it."""
    parts = as_doubles(value).tolist()
    if len(parts) not in (1, 2):
        raise RError(f"bad value for '{name}'")
    return parts[0] + ((parts[1] - 1) / frequency if len(parts) == 2 else 0)


def whole_if_close(frequency: float, tolerance: float) -> float:
    is_close = frequency > 1 and abs(frequency - round(frequency)) < tolerance
    return float(round(frequency)) if is_close else frequency


@builtin(
    """ts(data = NA, start = 1, end = numeric(), frequency = 1, deltat = 1,
    ts.eps = getOption("ts.eps"), class = if (nseries > 1) c("mts", "ts", "matrix", "array") else
    "ts", names = if (!is.null(dimnames(data))) colnames(data) else paste("Series", seq(nseries)))""",
    needs="!anyNA(start), is.numeric(start)",
)
def ts(
    context: Context,
    data: Value,
    start: Value,
    end: Value = None,
    frequency: float | None = None,
    deltat: float = 1.0,
    tolerance: float | None = None,
    classes: Value = MISSING,
    names: Value = MISSING,
) -> Value:
    """Make a time series: observations at equal steps, `frequency` of them in a unit of time.

    > ts(c(3, 5, 4), start = c(2020, 2), frequency = 4)
         Qtr2 Qtr3 Qtr4
    2020    3    5    4
    """
    data = invoke("data.matrix", data) if is_data_frame(data) else data
    given, tolerance = row_count(data), tolerance or time_tolerance()
    if not given:
        raise RError("'ts' object must have one or more observations")
    frequency = whole_if_close(1 / deltat if frequency is None else frequency, tolerance)
    if not frequency > 0:
        raise RError("invalid time series parameters specified")
    timing = Timing.starting(time_point(start, frequency, "start"), given, frequency)
    if length(end):
        last = time_point(end, frequency, "end")
        first = timing.start if context.supplied("start") else last - (given - 1) / frequency
        if first > last:
            raise RError("'start' cannot be after 'end'")
        timing = Timing(first, last, frequency)
        if abs((last - first) * frequency + 1 - timing.count) > tolerance * max(frequency, 1):
            raise RError("'end' must be a whole number of cycles after 'start'")
    if timing.count != given:
        data = rows_at(data, np.arange(timing.count) % given)
    if is_matrix(data):
        width = length(data) // timing.count
        if names is MISSING:
            plain = character(numbered(width, "Series "))
            names = plain if attr(data, "dimnames") is None else dimnames_of(data)[1]
        labels = (None, None if names is None else as_strings(names))
        data = with_attrs(data, attrs_of(data) | array_attrs((timing.count, width), labels))
    result = series(data, timing)
    if classes is MISSING:
        return result
    return with_attr(result, "class", None if as_strings(classes) == ["none"] else classes)


generic("as.ts(x, ...)", "Turn a vector or matrix into a time series.")


@builtin("as.ts.default(x, ...)")
def as_series(x: Value, _dots: Ignored = None) -> Any:
    """`x` as a series, on its own time base if it has one, and otherwise at times 1, 2, ..."""
    if inherits(x, "ts"):
        return x
    start, end, frequency = Timing.of(x)
    return invoke("ts", x, start, end, frequency)


@builtin("is.ts(x)")
def is_ts(x: Value) -> Value:
    """Whether `x` is a time series."""
    return inherits(x, "ts") and length(x) > 0


@builtin("is.mts(x)")
def is_mts(x: Value) -> Value:
    """Whether `x` holds several time series."""
    return inherits(x, "mts") and is_matrix(x)


@builtin("tsp(x)")
def tsp(x: Value) -> Value:
    """The start, end and frequency of a series."""
    return attr(x, "tsp")


@builtin("`tsp<-`(x, value)")
def assign_tsp(x: Value, value: Value) -> Value:
    """Set the start, end and frequency; NULL makes a series an ordinary vector or matrix."""
    if value is None:
        return untimed(x) if inherits(x, "ts") else with_attr(x, "tsp", None)
    return invoke("attr<-", x, "tsp", value)


@builtin("hasTsp(x)")
def has_tsp(x: Value) -> Value:
    """`x` with a `tsp` attribute."""
    return with_attr(x, "tsp", double(Timing.of(x)))


generic("start(x, ...)", "The time of the first observation.")
generic("end(x, ...)", "The time of the last observation.")
generic("frequency(x, ...)", "The number of observations in a unit of time.")
generic("deltat(x, ...)", "The time between observations.")
generic("time(x, ...)", "The time of each observation.")
generic("cycle(x, ...)", "The place of each observation in its period.")
generic("lag(x, ...)", "Shift a series in time.")


@builtin('start.default(x, ts.eps = getOption("ts.eps"), ...)', needs="is.numeric(ts.eps)")
def start(x: Value, tolerance: float | None = None, _dots: Ignored = None) -> Value:
    """The first time, as a unit and a place within it where it falls on one."""
    timing = Timing.of(x)
    return double(timing.unit_and_place(timing.start, tolerance or time_tolerance()))


@builtin('end.default(x, ts.eps = getOption("ts.eps"), ...)', needs="is.numeric(ts.eps)")
def end(x: Value, tolerance: float | None = None, _dots: Ignored = None) -> Value:
    """The last time, as a unit and a place within it where it falls on one."""
    timing = Timing.of(x)
    return double(timing.unit_and_place(timing.end, tolerance or time_tolerance()))


@builtin("frequency.default(x, ...)")
def frequency(x: Value, _dots: Ignored) -> Value:
    """The number of observations in a unit of time; 1 for what is no series."""
    return Timing.of(x).frequency


@builtin("deltat.default(x, ...)")
def deltat(x: Value, _dots: Ignored) -> Value:
    """The time between observations."""
    return 1 / Timing.of(x).frequency


def _timed_like(x: Value, values: Array) -> Value:
    timing = Timing.of(x)
    return series(values, timing) if inherits(x, "ts") else double(values, {"tsp": double(timing)})


@builtin('time.default(x, offset = 0, ts.eps = getOption("ts.eps"), ...)')
def time(x: Value, offset: float, tolerance: float | None = None, _dots: Ignored = None) -> Value:
    """The time of each observation, moved on by `offset` steps."""
    timing = Timing.of(x)
    times = timing.times + offset / timing.frequency
    just_short = (np.round(times) - times < (tolerance or time_tolerance())) & (
        np.round(times) > times
    )
    return _timed_like(x, np.where(just_short, np.round(times), times))


@builtin("cycle.default(x, ...)")
def cycle(x: Value, _dots: Ignored) -> Value:
    """The month, quarter or other place in the period of each observation."""
    return _timed_like(x, Timing.of(x).cycle + 1.0)


@builtin("lag.default(x, k = 1, ...)", needs="is.numeric(k)")
def lag(x: Value, k: float, _dots: Ignored) -> Value:
    """The same observations, `k` steps earlier."""
    first, last, rate = Timing.of(x)
    return with_attr(x, "tsp", double([first - round(k) / rate, last - round(k) / rate, rate]))
