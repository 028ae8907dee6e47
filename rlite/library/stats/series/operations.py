"""Cutting, joining, indexing and printing time series."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.library.stats.series.timing import (
    Timing,
    as_series,
    rows_at,
    series,
    time_point,
    time_tolerance,
    untimed,
)
from rlite.syntax import deparse
from rlite.toolkit.shapes import columns_of
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    Array,
    Function,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    dim_of,
    dimnames_of,
    double,
    inherits,
    integer,
    is_matrix,
    length,
    matrix,
    row_count,
    warn,
    with_attr,
    with_attrs,
)
from rlite.values.core.digits import number_text

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def _window_rows(
    x: Value, start: Value, end: Value, frequency: float | None, extend: bool, tolerance: float
) -> tuple[Array, Timing]:
    """The positions that a window takes (-1 outside the series), and its time base."""
    old = Timing.of(x)
    rate, step = old.frequency, 1
    if frequency is not None and frequency > 0 and rate % frequency < tolerance:
        step = round(rate / frequency)
    elif frequency is not None:
        warn("'frequency' not changed")
    first = old.start if start is None else time_point(start, rate, "start")
    last = old.end if end is None else time_point(end, rate, "end")
    if first < old.start - tolerance / rate and not extend:
        first = old.start
        warn("'start' value not changed")
    if last > old.end + tolerance / rate and not extend:
        last = old.end
        warn("'end' value not changed")
    low = math.ceil((first - old.start) * rate - tolerance)
    high = math.floor((last - old.start) * rate + tolerance)
    if low > high:
        raise RError("'start' cannot be after 'end'")
    rows = np.arange(low, high + 1, step)
    timing = Timing(old.start + low / rate, old.start + int(rows[-1]) / rate, rate / step)
    return np.where((rows < 0) | (rows >= old.count), -1, rows), timing


generic("window(x, ...)", "The part of a series between two times.")
generic("`window<-`(x, ..., value)", "Replace the part of a series between two times.")


@builtin(
    """window.default(x, start = NULL, end = NULL, frequency = NULL, deltat = NULL, extend = FALSE,
    ts.eps = getOption("ts.eps"), ...)""",
    needs="is.atomic(x), is.numeric(c(start, end, 0)), !anyNA(c(start, end)), length(start) > 0",
)
def window(
    x: Value,
    start: Value,
    end: Value,
    frequency: float | None,
    deltat: float | None,
    extend: bool,
    tolerance: float | None = None,
    _dots: Ignored = None,
) -> Value:
    """The observations from `start` to `end`, thinned to `frequency`.

    > window(ts(1:8, start = 2000, frequency = 4), start = c(2001, 3))
         Qtr3 Qtr4
    2001    7    8
    """
    frequency = frequency or (deltat and 1 / deltat)
    rows, timing = _window_rows(x, start, end, frequency, extend, tolerance or time_tolerance())
    part = rows_at(x, rows)
    return series(part, timing) if inherits(x, "ts") else with_attr(part, "tsp", double(timing))


@builtin("`window<-.ts`(x, start, end, frequency, deltat, ..., value)")
def assign_window(
    x: Value,
    start: Value = None,
    end: Value = None,
    frequency: float | None = None,
    deltat: float | None = None,
    _dots: Ignored = None,
    value: Value = None,
) -> Value:
    """Replace the observations from `start` to `end`, lengthening the series if need be."""
    frequency, old, tolerance = frequency or (deltat and 1 / deltat), Timing.of(x), time_tolerance()
    rows, timing = _window_rows(x, start, end, frequency, True, tolerance)
    if (rows < 0).any():
        warn("extending time series when replacing values", None)
        x = window(x, min(old.start, timing.start), max(old.end, timing.end), None, None, True)
        rows, _ = _window_rows(x, timing.start, timing.end, frequency, True, tolerance)
    cells = len(rows) * length(x) // row_count(x)
    if not length(value):
        raise RError("no replacement values supplied")
    if length(value) > cells:
        raise RError("too many replacement values supplied")
    if cells % length(value):
        raise RError(
            "number of values supplied is not a sub-multiple of the number of values to be replaced"
        )
    positions = (rows + row_count(x) * np.arange(cells // len(rows))[:, None]).ravel()
    return invoke("[<-", x, positions + 1, value=value)


@builtin("`[.ts`(x, i, j, drop = TRUE)")
def subset(context: Context, x: Value, _i: Ignored, _j: Ignored, _drop: Ignored) -> Value:
    """Choosing columns gives a series; choosing observations gives plain values."""
    part = context.next_method()
    if context.supplied("i") or not length(part):
        return part
    return series(part, Timing.of(x))


@builtin("`[<-.ts`(x, i, j, value)")
def assign_subset(context: Context, x: Value, _i: Ignored, _j: Ignored, _value: Ignored) -> Value:
    """Replace observations; a series cannot grow this way."""
    result = context.next_method()
    if row_count(result) != row_count(x):
        raise RError("only replacement of elements is allowed")
    return result


@builtin("t.ts(x)")
def transpose(x: Value) -> Value:
    """Transpose the values of a series, dropping its time base."""
    return invoke("t", untimed(x))


def _aligned(parts: list[Any], union: bool) -> tuple[list[Any], Timing] | None:
    """The bare observations of each part on a common time base; None if they do not overlap."""
    timings = [Timing.of(part) for part in parts if attr(part, "tsp") is not None]
    if not timings:
        raise RError("no time series supplied")
    rate, tolerance = timings[0].frequency, time_tolerance()
    if any(abs(timing.frequency - rate) > tolerance for timing in timings):
        raise RError("not all series have the same frequency")
    starts, ends, _ = zip(*timings, strict=True)
    shifts = (np.array(starts) - starts[0]) * rate
    if np.abs(shifts - shifts.round()).max() > tolerance * rate:
        raise RError("not all series have the same phase")
    common = Timing(min(starts), max(ends), rate) if union else Timing(max(starts), min(ends), rate)
    if common.count < 1:
        return None

    def on_common(part: Any) -> Any:
        rows = np.arange(common.count)
        if attr(part, "tsp") is None:
            if row_count(part) not in (1, common.count):
                raise RError("non-time series not of the correct length")
            return rows_at(part, rows % row_count(part))
        rows += round((common.start - Timing.of(part).start) * rate)
        return rows_at(part, np.where((rows < 0) | (rows >= row_count(part)), -1, rows))

    return [on_common(part) for part in parts], common


def _column_names(part: Value, label: str) -> list[str]:
    width = length(part) // row_count(part)
    if width == 1:
        return [label]
    names = dimnames_of(part)[1]
    return [f"{label}.{name}" for name in (range(1, width + 1) if names is None else names.data)]


def _bound(dots: Dots, union: bool, as_frame: bool) -> Value:
    given = zip(dots.values, dots.names, dots.exprs, strict=True)
    labelled = [(x, name or deparse(expr)) for x, name, expr in given if x is not None]
    if len(labelled) == 1 and not as_frame:
        return labelled[0][0]
    aligned = _aligned([x for x, _ in labelled], union)
    if aligned is None:
        warn("non-intersecting series")
        return None
    parts, timing = aligned
    if as_frame:
        return data_frame(
            [
                (label, series(part, timing))
                for part, (_, label) in zip(parts, labelled, strict=True)
            ]
        )
    names = [name for x, label in labelled for name in _column_names(x, label)]
    shape = array_attrs((timing.count, len(names)), (None, names))
    return series(with_attrs(invoke("c", *parts), shape), timing)


@builtin("cbind.ts(..., deparse.level = 1L)")
def cbind(dots: Dots, _level: Unsupported) -> Value:
    """Series side by side, padded with NA to cover all their times."""
    return _bound(dots, True, False)


@builtin("ts.union(..., dframe = FALSE)")
def ts_union(dots: Dots, as_frame: bool) -> Value:
    """Series side by side, padded with NA to cover all their times."""
    return _bound(dots, True, as_frame)


@builtin("ts.intersect(..., dframe = FALSE)")
def ts_intersect(dots: Dots, as_frame: bool) -> Value:
    """Series side by side, over the times that all of them cover."""
    return _bound(dots, False, as_frame)


@builtin("Ops.ts(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Arithmetic and comparison. Two series are combined over the times that they share."""
    operands = [x for x in (left, right) if x is not MISSING]
    timed = [x for x in operands if inherits(x, "ts")]
    timing = Timing.of(timed[0])
    if len(timed) == 2:
        aligned = _aligned(operands, union=False)
        if aligned is None:
            raise RError("non-intersecting series")
        operands, timing = aligned
        for at, formal in enumerate(("e1", "e2")):
            if length(operands[at]) > timing.count:
                labels = (None, _column_names(operands[at], context.label(formal)))
                operands[at] = with_attrs(
                    operands[at], array_attrs(dim_of(operands[at]) or (), labels)
                )
            else:
                operands[at] = with_attrs(operands[at], None)
    else:
        operands = [untimed(x) if inherits(x, "ts") else x for x in operands]
    result = invoke(context.generic, *operands)
    if row_count(result) != timing.count:
        raise RError("time-series/vector length mismatch")
    return series(result, timing)


@builtin("diff.ts(x, lag = 1, differences = 1, ...)")
def diff(x: Value, lag: int, differences: int, _dots: Ignored) -> Value:
    """The changes of a series over `lag` steps, taken `differences` times."""
    if lag < 1 or differences < 1:
        raise RError("bad value for 'lag' or 'differences'")
    if lag * differences >= row_count(x):
        return box(x).kind.filled(0)
    changes = invoke("diff", rows_at(x, np.arange(row_count(x))), lag, differences)
    return series(changes, Timing.of(x).dropping(lag * differences))


generic("diffinv(x, ...)", "Undo `diff`.")


@builtin("diffinv.default(x, lag = 1, differences = 1, xi, ...)")
def diffinv(
    x: Value, lag: int, differences: int, first: Value = None, _dots: Ignored = None
) -> Value:
    """The values whose differences are `x`, beginning with `xi` (zeros by default)."""
    if lag < 1 or differences < 1:
        raise RError("bad value for 'lag' or 'differences'")
    values = columns_of(x)
    shape = (lag * differences, values.shape[1])
    if first is not None and length(first) != math.prod(shape):
        raise RError("'xi' does not have the right length")
    heads = [np.zeros(shape) if first is None else as_doubles(first).reshape(shape, order="F")]
    for _ in range(differences - 1):
        heads.append(heads[-1][lag:] - heads[-1][:-lag])
    for head in reversed(heads):
        values = np.vstack([head[:lag], values])
        for offset in range(lag):
            values[offset::lag] = values[offset::lag].cumsum(axis=0)
    result = matrix(values, None, dimnames_of(x)[1]) if is_matrix(x) else double(values)
    return (
        series(result, Timing.of(x).dropping(-lag * differences)) if inherits(x, "ts") else result
    )


@builtin(
    'aggregate.ts(x, nfrequency = 1, FUN = sum, ndeltat = 1, ts.eps = getOption("ts.eps"), ...)',
    needs="is.ts(x)",
)
def aggregate(
    x: Value,
    frequency: float | None = None,
    function: Function | None = None,
    deltat: float = 1.0,
    tolerance: float | None = None,
    dots: LazyDots | None = None,
) -> Value:
    """Apply `FUN` to successive blocks of a series, such as the months of each year."""
    old, frequency = Timing.of(x), frequency or 1 / deltat
    size = round(old.frequency / frequency)
    if not size or abs(old.frequency / frequency - size) > (tolerance or time_tolerance()):
        raise RError(f"cannot change frequency from {old.frequency:g} to {frequency:g}")
    if size == 1:
        return x
    count, width = old.count // size, length(x) // old.count
    blocks = with_attrs(rows_at(x, np.arange(count * size)), array_attrs((size, count * width)))
    values = invoke("apply", blocks, 2, function or "sum", dots)
    if is_matrix(x):
        values = with_attrs(values, array_attrs((count, width), (None, dimnames_of(x)[1])))
    return series(values, Timing.starting(old.start, count, frequency))


def _end_of(name: str, x: Value, n: Value, dots: LazyDots) -> Value:
    old = Timing.of(x)
    rows = as_doubles(invoke(name, np.arange(old.count), box(n).element(0))).astype(int)
    if not len(rows):
        return rows_at(x, rows)
    part = rows_at(x, rows) if length(n) == 1 else invoke(name, untimed(x), n, dots, keepnums=False)
    if not is_matrix(x) and (names := attr(x, "names")) is not None:
        return with_attr(series(part, old.part(rows)), "names", names.take(rows))
    return series(part, old.part(rows))


@builtin("head.ts(x, n = 6L, ...)")
def head(x: Value, n: Value, dots: LazyDots) -> Value:
    """The first observations, as a series."""
    return _end_of("head", x, n, dots)


@builtin("tail.ts(x, n = 6L, ...)")
def tail(x: Value, n: Value, dots: LazyDots) -> Value:
    """The last observations, as a series."""
    return _end_of("tail", x, n, dots)


@builtin("na.omit.ts(object, ...)")
def na_omit(x: Value, _dots: Ignored) -> Value:
    """Drop missing observations from the ends of a series."""
    old = Timing.of(x)
    missing = box(x).is_na().reshape((old.count, -1), order="F").any(axis=1)
    kept = np.flatnonzero(~missing)
    if not len(kept):
        raise RError("all times contain an NA")
    if kept[-1] - kept[0] >= len(kept):
        raise RError("time series contains internal NAs")
    if not missing.any():
        return x
    omitted = integer(np.flatnonzero(missing) + 1, {"class": box("omit")})
    timing = old.part(kept)
    return series(with_attr(rows_at(x, kept), "na.action", omitted), timing)


def _period_names(frequency: int, quarter: str) -> list[str]:
    prefix = quarter if frequency == 4 else "p"
    return list(_MONTHS) if frequency == 12 else numbered(frequency, prefix)


def _calendar(x: Value, timing: Timing, dots: Dots | None) -> Value:
    """One series as a table of text, with a row for each year."""
    frequency, tolerance = int(timing.frequency), time_tolerance()
    texts = as_strings(invoke("format", with_attrs(x, None), dots))
    first, last = (math.floor(time + tolerance) for time in timing[:2])
    names, before = _period_names(frequency, "Qtr"), int(timing.cycle[0])
    if first == last:
        return matrix(np.array([texts], object), [str(first)], names[before : before + len(texts)])
    cells = [""] * before + texts + [""] * (-(before + len(texts)) % frequency)
    years = [str(year) for year in range(first, last + 1)]
    return matrix(np.array(cells, object).reshape(-1, frequency), years, names)


@builtin(".preformat.ts(x, calendar, ...)")
def preformat(x: Value, calendar: Value = MISSING, dots: Dots | None = None) -> Value:
    """The labelled table that `print` shows for a series."""
    timing, several = Timing.of(x), length(x) > row_count(x)
    if not _by_calendar(timing, calendar):
        if not several:
            return untimed(x)
        labels = as_strings(invoke("format", timing.times))
    elif timing.frequency == 1 and not several:
        labels = [number_text(time) for time in timing.times.tolist()]
        return character(as_strings(invoke("format", with_attrs(x, None), dots)), names=labels)
    elif not several:
        return _calendar(x, timing, dots)
    elif timing.frequency > 1:
        names, places = _period_names(int(timing.frequency), "Q"), timing.cycle.astype(int)
        years = np.floor(timing.times + time_tolerance()).astype(int)
        form = "{1} {0}" if timing.frequency == 12 else "{0} {1}"
        labels = [form.format(year, names[at]) for year, at in zip(years, places, strict=True)]
    else:
        labels = as_strings(invoke("format", timing.times))
    return with_attrs(x, array_attrs(dim_of(x) or (), (labels, dimnames_of(x)[1])))


def _by_calendar(timing: Timing, calendar: Value) -> bool:
    if calendar is not MISSING:
        return as_flag(calendar, "calendar")
    return (
        timing.frequency in (4, 12)
        and len(timing.unit_and_place(timing.start, time_tolerance())) == 2
    )


@builtin("print.ts(x, calendar, ...)")
def print_series(x: Value, calendar: Value = MISSING, dots: Dots | None = None) -> Invisible:
    """Print a series: monthly and quarterly ones as a calendar, others under their time base."""
    timing = Timing.of(as_series(x))

    def shown(time: float) -> str:
        parts = timing.unit_and_place(time, time_tolerance()) if timing.frequency > 1 else [time]
        return deparse(double(parts))

    if not _by_calendar(timing, calendar):
        current().write(
            f"Time Series:\nStart = {shown(timing.start)} \nEnd = {shown(timing.end)} \n"
            f"Frequency = {number_text(timing.frequency)} \n"
        )
    invoke("print", preformat(x, calendar, dots), dots, quote=False, right=True)
    return Invisible(x)
