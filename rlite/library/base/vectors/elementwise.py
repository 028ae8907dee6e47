"""Choosing between vectors, position by position."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Promise, builtin, closure, invoke, library_function
from rlite.values import (
    NA_LGL,
    Array,
    Atomic,
    Character,
    Double,
    Function,
    Integer,
    List,
    Logical,
    Raw,
    RError,
    Value,
    Vector,
    box,
    coerce,
    common_kind,
    dim_of,
    is_factor,
    is_object,
    recycled,
    replace,
    warn,
)
from rlite.values.arithmetic import compare
from rlite.values.formal import is_formal
from rlite.values.short.library import short_choice
from rlite.values.subscripts import has_na_flag

_BRANCHLESS_FROM = 2000


def _chosen(flags: Array, first: Array, second: Array) -> Array:
    if len(flags) < _BRANCHLESS_FROM or first.dtype == object or first.itemsize > 8:
        return np.where(flags, first, second)
    # `where` branches on each element, which is slow when the flags are unpredictable.
    bits = np.dtype(f"i{first.itemsize}")
    result = np.empty(len(flags), bits)
    np.bitwise_xor(first.view(bits), second.view(bits), out=result)
    result *= flags
    result ^= second.view(bits)
    return result.view(first.dtype)


def _branch(branch: Promise, size: int) -> Vector:
    value = box(branch.force())
    if not isinstance(value, Vector | None):
        invoke("rep", value)
    if value is None:
        raise RError("replacement has length zero")
    if not len(value):
        return value.kind.filled(1)
    if len(value) in (1, size):
        return value
    return value.take(np.arange(size) % len(value))


@builtin("ifelse(test, yes, no)")
def ifelse(test: Value, yes: Promise, no: Promise) -> Value:
    """For each element of `test`, the matching element of `yes` or of `no`.

    > ifelse(c(3, -1, NA) > 0, "up", "down")
    [1] "up"   "down" NA
    """
    if type(test) is bool:
        value = (yes if test else no).force()
        if type(value) in (float, int, bool, str) or isinstance(value, Function):
            return value
        return _mixed(box(test), [(np.array([True]), _branch(yes if test else no, 1))])
    if (found := short_choice(test, yes, no)) is not None:
        return found
    if is_factor(test):
        raise RError("invalid to change the storage mode of a factor")
    condition = coerce(invoke("as.logical", test) if is_formal(test) else test, Logical)
    flags, size = condition.data, len(condition)
    true, false = flags == 1, flags == 0
    parts = [
        (mask, _branch(b, size)) for mask, b in ((true, yes), (false, no)) if np.count_nonzero(mask)
    ]
    kind = common_kind([value for _, value in parts])
    if len(parts) < 2 or kind is None or not issubclass(kind, Atomic):
        return _mixed(condition, parts)
    data = _chosen(true, *(coerce(value, kind).data for _, value in parts))
    if has_na_flag(flags):
        data[flags == NA_LGL] = kind.na
    return kind(data, condition.attrs)


def _mixed(condition: Vector, parts: list[tuple[Array, Vector]]) -> Value:
    result = condition
    for mask, value in parts:
        picked = value if len(value) == 1 else value.take(np.flatnonzero(mask))
        result = replace(result, (Logical(mask.view(np.int8)),), picked)
    return result


@builtin("xor(x, y)")
def exclusive_or(x: Value, y: Value) -> Value:
    """TRUE where exactly one of `x` and `y` is."""
    return invoke("&", invoke("|", x, y), invoke("!", invoke("&", x, y)))


def _parallel_pick(best: Array, other: Array, kind: Any, largest: bool, na_rm: bool) -> Array:
    if kind is Double and not na_rm:
        return (np.maximum if largest else np.minimum)(best, other)
    wins = compare(">" if largest else "<", kind(other), kind(best)).data == 1
    return np.where(wins | kind(best if na_rm else other).is_na(), other, best)


def _parallel(dots: Dots, na_rm: bool, largest: bool) -> Value:
    if not dots:
        raise RError("no arguments")
    first = box(dots.values[0])
    if any(isinstance(x, List) or (is_object(x) and not dim_of(x)) for x in dots.values):
        return _parallel_objects(dots, na_rm, largest)
    kind: Any = common_kind([0, *dots.values])
    if kind not in (Integer, Double, Character) or any(isinstance(x, Raw) for x in dots.values):
        raise RError("invalid input type")
    operands = [coerce(x, kind).data for x in dots.values]
    sizes = list(map(len, operands))
    size = max(sizes) if min(sizes) else 0
    if size and any(size % each for each in sizes):
        warn("an argument will be fractionally recycled")
    best = recycled(operands[0], size)
    for other in operands[1:] if size else ():
        aligned = other if len(other) == 1 else recycled(other, size)
        best = _parallel_pick(best, aligned, kind, largest, na_rm)
    return kind(best, first.attrs if first is not None and len(first) == size else None)


def _parallel_objects(dots: Dots, na_rm: bool, largest: bool) -> Value:
    pick = closure(
        """function(best, other, yields, na.rm) {
            if (!is.data.frame(best)) {
                if (!length(best) || !length(other)) return(best[0])
                size <- max(length(best), length(other))
                if (length(best) < size) best <- rep(best, length.out = size)
                if (length(other) < size) other <- rep(other, length.out = size)
            }
            change <- yields(best, other)
            change <- (change & !is.na(change)) | is.na(if (na.rm) best else other)
            best[change] <- if (length(other) == 1L) other else other[change]
            best
        }"""
    )
    best, yields = dots.values[0], library_function("<" if largest else ">")
    for other in dots.values[1:]:
        best = invoke(pick, best, other, yields, na_rm)
    return best


@builtin("pmax(..., na.rm = FALSE)")
@builtin("pmax.int(..., na.rm = FALSE)")
def parallel_max(dots: Dots, na_rm: bool) -> Value:
    """The largest value at each position of several vectors.

    > pmax(c(-1, 2, 5), 0)
    [1] 0 2 5
    """
    return _parallel(dots, na_rm, True)


@builtin("pmin(..., na.rm = FALSE)")
@builtin("pmin.int(..., na.rm = FALSE)")
def parallel_min(dots: Dots, na_rm: bool) -> Value:
    """The smallest value at each position of several vectors."""
    return _parallel(dots, na_rm, False)
