"""Time differences."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.library.base.dates.clock import instants_of
from rlite.library.base.dates.reading import read_times
from rlite.values import (
    MISSING,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    inherits,
    is_character,
    is_numeric,
    length,
    names_attr,
    other_attrs,
    shape_attrs,
    with_attrs,
)
from rlite.values.arithmetic import COMPARISONS, arithmetic, compare, negate

SECONDS = {"secs": 1.0, "mins": 60.0, "hours": 3600.0, "days": 86400.0, "weeks": 604800.0}


def is_duration(x: Value) -> bool:
    return inherits(x, "difftime")


def bare(x: Value) -> Value:
    """The numbers of a date, time or duration, with only their shape."""
    return with_attrs(x, shape_attrs(x))


def units_of(x: Value) -> str:
    return as_string(attr(x, "units"))


def _checked(units: str) -> str:
    if units not in SECONDS:
        raise RError("invalid units specified")
    return units


def duration(numbers: Value, units: str) -> Value:
    marks = {"class": box("difftime"), "units": box(units)}
    return with_attrs(numbers, {**(other_attrs(numbers, "tzone") or {}), **marks})


def in_units(x: Value, units: str) -> Value:
    if units_of(x) == units:
        return bare(x)
    return arithmetic("*", bare(x), SECONDS[units_of(x)] / SECONDS[_checked(units)])


def from_seconds(seconds: Value, units: str = "auto") -> Value:
    if units == "auto":
        sizes = np.abs(as_doubles(seconds))
        least = sizes[~np.isnan(sizes)].min(initial=np.inf)
        fitting = (name for name in ("days", "hours", "mins") if SECONDS[name] <= least < np.inf)
        units = next(fitting, "secs")
    return duration(arithmetic("/", seconds, SECONDS[_checked(units)]), units)


def in_common_units(durations: list[Value]) -> tuple[list[Value], str]:
    """The numbers of several durations, in seconds unless all have the same units."""
    found = {units_of(x) for x in durations if is_duration(x)}
    units = found.pop() if len(found) == 1 else "secs"
    return [in_units(x, units) if is_duration(x) else x for x in durations], units


@builtin("difftime(time1, time2, tz, units = c('auto', 'secs', 'mins', 'hours', 'days', 'weeks'))")
def difftime(later: Value, earlier: Value, tz: Value = MISSING, units: Choice = "auto") -> Value:
    """The time from `time2` to `time1`.

    > difftime("2024-03-15", "2024-03-01", tz = "UTC", units = "weeks")
    Time difference of 2 weeks
    """
    ends = (
        instants_of(x) if tz is MISSING else invoke("as.POSIXct", x, tz=tz)
        for x in (later, earlier)
    )
    return from_seconds(arithmetic("-", *map(bare, ends)), units)


@builtin("as.difftime(tim, format = '%X', units = 'auto', tz = 'UTC')")
def as_duration(x: Value, template: Value, units: str, tz: str) -> Value:
    """Time differences from numbers in the given units, or from times of day as text."""
    if is_duration(x):
        return x
    if is_character(x):
        seconds = read_times(x, template, tz).local - read_times("0", "%H", tz).local
        return from_seconds(with_attrs(box(seconds), shape_attrs(x)), units)
    if not is_numeric(x):
        raise RError("'tim' is not character or numeric")
    if units == "auto":
        raise RError("need explicit units for numeric conversion")
    return duration(arithmetic("*", x, 1.0), _checked(units))


@builtin(".difftime(xx, units, cl = 'difftime')")
def bare_duration(x: Value, units: str, classes: Value) -> Value:
    """Mark numbers as time differences."""
    return with_attrs(x, {**attrs_of(x), "class": box(classes), "units": box(units)})


generic("units(x)", "The units of a time difference.")
generic("`units<-`(x, value)", "Convert a time difference to other units.")


@builtin("units.difftime(x)")
def get_units(x: Value) -> Value:
    """One of "secs", "mins", "hours", "days" and "weeks"."""
    return attr(x, "units")


@builtin("`units<-.difftime`(x, value)")
def set_units(x: Value, units: str) -> Value:
    """The same lengths of time, in other units."""
    return duration(in_units(x, units), units)


@builtin("as.double.difftime(x, units = 'auto', ...)")
def duration_as_double(x: Value, units: str, _dots: Ignored) -> Value:
    """The number of `units` in a time difference."""
    return box(as_doubles(x if units == "auto" else in_units(x, units)))


@builtin("format.difftime(x, ..., with.units = TRUE)")
def format_duration(x: Value, dots: LazyDots, with_units: bool) -> Value:
    """Time differences as text, with their units."""
    suffix = f" {units_of(x)}" if with_units else ""
    texts = as_strings(invoke("format", bare(x), dots))
    return character([text + suffix for text in texts], names=names_attr(x))


@builtin("print.difftime(x, digits = getOption('digits'), ...)")
def print_duration(x: Value, digits: Value, dots: LazyDots) -> Invisible:
    """Print time differences with their units."""
    if not length(x):
        current().write("difftime of length 0\n")
    elif length(x) > 1 or attr(x, "dim"):
        current().write(f"Time differences in {units_of(x)}\n")
        invoke("print", with_attrs(x, other_attrs(x, "class", "units")), dots, digits=digits)
    else:
        number = as_string(invoke("format", bare(x), digits=digits))
        current().write(f"Time difference of {number} {units_of(x)}\n")
    return Invisible(x)


@builtin("Ops.difftime(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Compare, add and subtract time differences, or scale them by a number."""
    name = context.generic
    if right is MISSING:
        if name not in ("+", "-"):
            raise RError(f"unary '{name}' not defined for \"difftime\" objects")
        return duration(negate(name, bare(left)), units_of(left))
    both = is_duration(left) and is_duration(right)
    if name == "*" and both:
        raise RError('both arguments of * cannot be "difftime" objects')
    if name == "/" and not is_duration(left):
        raise RError('second argument of / cannot be a "difftime" object')
    numbers, units = in_common_units([left, right])
    if name in COMPARISONS:
        return compare(name, *numbers)
    if name not in ("+", "-", "*", "/"):
        raise RError(f"'{name}' not defined for \"difftime\" objects")
    result = arithmetic(name, *numbers)
    return result if name == "/" and both else duration(result, units)


@builtin("Math.difftime(x, ...)")
def math(context: Context, x: Value, dots: LazyDots) -> Value:
    """Round time differences, or take their sign, size or running sum."""
    name = context.generic
    if name not in (
        "abs",
        "sign",
        "floor",
        "ceiling",
        "trunc",
        "round",
        "signif",
        "cumsum",
        "cummax",
        "cummin",
    ):
        raise RError(f"'{name}' not defined for \"difftime\" objects")
    return duration(invoke(name, bare(x), dots), units_of(x))


@builtin("Summary.difftime(..., na.rm = FALSE)")
def summarise(context: Context, dots: Dots, skip_missing: bool) -> Value:
    """The sum or the extremes of time differences."""
    if context.generic not in ("max", "min", "sum", "range"):
        raise RError(f"'{context.generic}' not defined for \"difftime\" objects")
    numbers, units = in_common_units(dots.values)
    return duration(invoke(context.generic, Dots(numbers, dots.names), na_rm=skip_missing), units)


@builtin("c.difftime(..., recursive = FALSE)")
def combine(dots: Dots, _recursive: Ignored) -> Value:
    """Join time differences, in seconds if their units differ."""
    numbers, units = in_common_units(dots.values)
    return duration(invoke("c", Dots(numbers, dots.names)), units)
