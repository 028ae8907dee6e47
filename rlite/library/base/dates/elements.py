"""Dates, date-times and time differences as vectors: indexing, repeating, and their kin."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, Subscripts, alias, builtin, invoke
from rlite.library.base.dates.clock import FIELDS, Clock, instants_of
from rlite.library.base.dates.durations import bare
from rlite.library.base.dates.operations import converted, like, numeric_form
from rlite.values import (
    MISSING,
    Double,
    List,
    Value,
    as_doubles,
    as_strings,
    box,
    double,
    extract,
    extract_element,
    is_character,
    kept_attrs,
    length,
    logical,
    make_list,
    names_attr,
    replace,
    replace_element,
    set_attribute,
    shape_attrs,
)


def _restored(x: Value, times: Value, numbers: Value) -> Value:
    """Numbers taken from `times`, the numeric form of `x`, in the form of `x`."""
    result = like(times, numbers)
    return result if times is x else Clock.of(result).fields()


@builtin("`[.Date`(x, ..., drop = TRUE)")
def subset(x: Value, indices: Subscripts, drop: bool) -> Value:
    """Select times; a second subscript on a POSIXlt names a field."""
    at = indices.values[0] if len(indices) == 1 else None
    if type(at) is int and type(x) is Double and 0 < at <= len(x) and not shape_attrs(x):
        return Double(x.data[[at - 1]], kept_attrs(x, "class", "tzone", "units"))
    if isinstance(x, List) and len(indices) == 2:
        return extract(x.get(as_strings(indices.values[1])[0]), indices.values[:1])
    times = numeric_form(x)
    return _restored(x, times, extract(bare(times), indices.values, drop=drop))


@builtin("`[[.Date`(x, ..., drop = TRUE)")
def element(x: Value, indices: Subscripts, _drop: Ignored) -> Value:
    """Select one time, or by name one field of a POSIXlt."""
    key = indices.values[0]
    if isinstance(x, List) and is_character(key) and as_strings(key)[0] in FIELDS:
        return x.get(as_strings(key)[0])
    times = numeric_form(x)
    return _restored(x, times, extract_element(bare(times), indices.values))


@builtin("`[<-.Date`(x, ..., value)")
def set_subset(context: Context, x: Value, indices: Subscripts, value: Value = MISSING) -> Value:
    """Replace times by anything that can be converted to their class."""
    where, value = (
        (indices.values, value)
        if value is not MISSING
        else (indices.values[:-1], indices.values[-1])
    )
    if not length(value):
        return x
    times = numeric_form(x)
    change = replace_element if context.generic == "[[<-" else replace
    return _restored(x, times, change(bare(times), where, converted(times, value)))


@builtin("rep.Date(x, ...)")
def through_numbers(context: Context, x: Value, dots: LazyDots) -> Value:
    """Do to times what the function does to their numbers."""
    times = numeric_form(x)
    name = context.generic.removesuffix(".Date")
    return _restored(x, times, invoke(name, bare(times), dots))


@builtin("as.list.Date(x, ...)")
def as_list(x: Value, _dots: Ignored) -> Value:
    """A list with one time in each element."""
    times = box(numeric_form(x))
    return make_list((_restored(x, times, n) for n in times.elements()), names=names_attr(times))


@builtin("is.numeric.Date(x)")
def is_numeric(_x: Ignored) -> Value:
    """Times do not count as numbers."""
    return False


@builtin("xtfrm.Date(x)")
def sort_key(x: Value) -> Value:
    """Numbers that sort as the times do."""
    return double(as_doubles(numeric_form(x)))


@builtin("as.double.POSIXlt(x, ...)")
def clock_as_double(x: Value, _dots: Ignored) -> Value:
    """The seconds since 1970."""
    return sort_key(x)


@builtin("length.POSIXlt(x)")
def clock_length(x: List) -> Value:
    """The number of times, not of fields."""
    return max(map(length, x.data))


@builtin("names.POSIXlt(x)")
def clock_names(x: List) -> Value:
    """The names of the times, not of the fields."""
    return names_attr(x.get("year"))


@builtin("`names<-.POSIXlt`(x, value)")
def set_clock_names(x: List, value: Value) -> Value:
    """Name the times."""
    return replace_element(x, ["year"], set_attribute(x.get("year"), "names", value))


@builtin("is.na.POSIXlt(x)")
def clock_is_missing(x: Value) -> Value:
    """Which times are missing."""
    clock = Clock.of(x)
    return logical(np.isnan(clock.local), names=clock.names)


@builtin("duplicated.POSIXlt(x, ...)")
def on_instants(context: Context, x: Value, dots: LazyDots) -> Value:
    """Ask about a POSIXlt as about the same times in a POSIXct."""
    return invoke(context.generic.removesuffix(".POSIXlt"), instants_of(x), dots)


alias("[.POSIXt", "[.Date")
alias("[.difftime", "[.Date")
alias("[[.POSIXt", "[[.Date")
alias("[[.difftime", "[[.Date")
alias("[<-.POSIXt", "[<-.Date")
alias("[<-.difftime", "[<-.Date")
alias("[[<-.POSIXlt", "[<-.Date")
alias("rep.POSIXt", "rep.Date")
alias("rep.difftime", "rep.Date")
alias("length<-.Date", "rep.Date")
alias("length<-.POSIXt", "rep.Date")
alias("length<-.difftime", "rep.Date")
alias("unique.POSIXlt", "rep.Date")
alias("sort.POSIXlt", "rep.Date")
alias("rev.POSIXlt", "rep.Date")
alias("as.list.POSIXt", "as.list.Date")
alias("as.list.difftime", "as.list.Date")
alias("is.numeric.POSIXt", "is.numeric.Date")
alias("is.numeric.difftime", "is.numeric.Date")
alias("xtfrm.POSIXt", "xtfrm.Date")
alias("xtfrm.difftime", "xtfrm.Date")
alias("anyNA.POSIXlt", "duplicated.POSIXlt")
alias("is.nan.POSIXlt", "duplicated.POSIXlt")
alias("is.finite.POSIXlt", "duplicated.POSIXlt")
alias("is.infinite.POSIXlt", "duplicated.POSIXlt")
