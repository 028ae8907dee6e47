"""Regular sequences and repetition."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, builtin, current, generic, invoke
from rlite.library.base.language.callers import disregard_dots
from rlite.library.base.vectors.attributes import size_of
from rlite.values import (
    MAX_INT,
    MISSING,
    Array,
    Double,
    Integer,
    List,
    RError,
    Value,
    Vector,
    as_doubles,
    as_integers,
    as_number,
    attr,
    box,
    checked_length,
    coerce,
    inherits,
    integer,
    integer_range,
    is_atomic,
    is_factor,
    is_numeric,
    kept_attrs,
    length,
    names_attr,
    record,
    recycled,
    type_of,
    warn,
    with_attr,
)
from rlite.values.arithmetic import colon, compare


@builtin("seq_len(length.out)", primitive=True)
def seq_len(count: Value) -> Value:
    """The numbers 1 to `length.out`; none if that is zero."""
    if type(count) is not int:
        if length(count) != 1:
            warn("first element used of 'length.out' argument")
        count = as_number(count) if length(count) and is_atomic(count) else math.nan
    if not 0 <= count < math.inf:
        raise RError("argument must be coercible to non-negative integer")
    return integer_range(range(1, checked_length(count) + 1))


@builtin("seq_along(along.with)", primitive=True)
def seq_along(x: Value) -> Value:
    """The positions of the elements of a vector."""
    return integer_range(range(1, size_of(x) + 1))


def _end_point(value: Value, name: str) -> float | None:
    """A finite number, as an int if it was given as one."""
    if value is MISSING:
        return None
    if length(value) != 1:
        raise RError(f"'{name}' must be of length 1")
    number = as_number(value, name)
    if not math.isfinite(number):
        raise RError(f"'{name}' must be a finite number")
    return int(number) if type_of(value) in ("integer", "logical") else number


def _is_whole(number: float) -> bool:
    return abs(number) <= MAX_INT and number == int(number)


def _stepped(start: float, step: float, count: int, whole: bool) -> Vector:
    numbers = start + np.arange(count, dtype=np.float64) * step
    return integer(numbers) if whole and _is_whole(start + (count - 1) * step) else Double(numbers)


def _by_step(start: float, end: float, step: float) -> Value:
    span = end - start
    if span == 0 and end == 0:
        return end
    if step == 0 or step != step:
        if step == 0 and span == 0:
            return start
        raise RError("invalid '(to - from)/by' in seq(.)")
    steps = span / step
    if steps < 0:
        raise RError("wrong sign in 'by' argument")
    if steps > MAX_INT:
        raise RError("'by' argument is much too small")
    if abs(span) / max(abs(end), abs(start)) < 100 * sys.float_info.epsilon:
        return start
    if type(start) is type(end) is type(step) is int:
        return _stepped(start, step, int(steps) + 1, True)
    numbers = start + np.arange(int(steps + 1e-10) + 1, dtype=np.float64) * step
    numbers[0] = start
    if (numbers[-1] - end) * step > 0:
        numbers[-1] = end
    return Double(numbers)


def _by_count(
    start: float | None, end: float | None, step: float | None, count: int, is_integer: bool
) -> Value:
    if not count:
        return Integer.filled(0)
    if start is not None and end is not None:
        if step is not None:
            raise RError("too many arguments")
        step = (end - start) / max(count - 1, 1)
        even = count < 3 or not step or (is_integer and _is_whole(step))
        numbers = _stepped(start, step, count, even and type(start) is type(end) is int)
        if count > 1:
            numbers.data[-1] = end
        return numbers
    step = 1 if step is None else step
    whole = float not in (type(start), type(end), type(step))
    if end is None:
        start = 1 if start is None else start
        return _stepped(start, step, count, whole)
    backwards = _stepped(end, -step, count, whole)
    return backwards.kind(backwards.data[::-1].copy())


@builtin("seq.default(from = 1, to = 1, by, length.out = NULL, along.with = NULL, ...)")
def seq(
    start: Value = MISSING,
    end: Value = MISSING,
    by: Value = MISSING,
    count: Value = None,
    along: Value = MISSING,
    dots: LazyDots | None = None,
) -> Value:
    """A regular sequence, given by its ends and its step or length.

    > seq(0, 1, by = 0.25)
    [1] 0.00 0.25 0.50 0.75 1.00
    """
    if dots:
        disregard_dots(current().activations()[-1].call, "seq.default", dots)
    if along is not MISSING:
        count = size_of(along)
    elif count is not None:
        if not length(count):
            raise RError("argument 'length.out' must be of length 1")
        if length(count) > 1:
            warn("first element used of 'length.out' argument")
    if count is None and end is MISSING and by is MISSING and start is not MISSING:
        if not (is_numeric(start) and length(start) == 1):
            return seq_along(start)
        return colon(1, _end_point(start, "from"))
    if count is not None and any(type_of(each) == "complex" for each in (start, end, by)):
        given = (start, end, 1 if by is MISSING and MISSING in (start, end) else by)
        real, imaginary = (
            seq(*(x if x is MISSING else invoke(part, x) for x in given), count=count)  # type: ignore[misc,arg-type]
            for part in ("Re", "Im")
        )
        return invoke("complex", real=real, imaginary=imaginary)
    first, last = _end_point(start, "from"), _end_point(end, "to")
    if by is not MISSING and length(by) != 1:
        raise RError("'by' must be of length 1")
    step = None if by is MISSING else as_number(by, "by")
    if step is not None and step == step and type_of(by) == "integer":
        step = int(step)
    if count is not None:
        size = as_number(count, "length.out")
        if not 0 <= size < math.inf:
            raise RError("'length.out' must be a non-negative number")
        steps = checked_length(math.ceil(size))
        return _by_count(first, last, step, steps, type_of(count) == "integer")
    first, last = 1 if first is None else first, 1 if last is None else last
    return colon(first, last) if step is None else _by_step(first, last, step)


generic("seq(...)", seq.__doc__ or "")


@builtin("seq.int(from, to, by, length.out, along.with, ...)", primitive=True)
def seq_int(
    start: Value = MISSING,
    end: Value = MISSING,
    by: Value = MISSING,
    count: Value = None,
    along: Value = MISSING,
    _dots: Ignored = None,
) -> Value:
    """Like `seq`, but a sequence of a given length is of type integer where it can be."""
    result = box(seq(start, end, by, count, along))
    sized = count is not None or along is not MISSING
    if sized and all(map(_is_whole, result.data[[0, 1 % len(result), -1]] if len(result) else ())):
        return coerce(result, Integer)
    return result


@builtin("sequence(nvec, from = 1L, by = 1L, ...)", dispatch=True)
def sequence(counts: Value, start: Value, by: Value, _dots: Ignored) -> Value:
    """Several sequences, of the lengths in `nvec`, one after the other."""
    parts = [as_integers(part) for part in (counts, start, by)]
    if not len(parts[0]):
        return Integer.filled(0)
    sizes, starts, steps = (recycled(part, max(map(len, parts))) for part in parts)
    if (sizes < 0).any():
        raise RError("'nvec' must be a vector of non-negative integers")
    within = np.arange(checked_length(sizes.sum())) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return integer(np.repeat(starts, sizes) + within * np.repeat(steps, sizes))


def _optional_count(value: Value, name: str) -> int | None:
    if value is None:
        return None
    if length(value) != 1:
        warn(f"first element used of '{name}' argument")
    number = as_number(value, name) if length(value) else math.nan
    if number <= -1 or number == math.inf:
        raise RError(f"invalid '{name}' argument")
    return None if number != number else checked_length(number)


def _repeated(data: Array, times: Value, size: int | None, each: int | None) -> Array:
    if each is not None and each != 1:
        checked_length(len(data) * each)
        data = data.repeat(each)
    if size is not None:
        if size and not len(data):
            raise RError("invalid 'each' argument")
        return recycled(data, size)
    counts: Any = (times,) if type(times) in (int, float) else as_doubles(times)
    if len(counts) == 1 and -1 < counts[0] < math.inf:
        return recycled(data, checked_length(len(data) * int(counts[0])))
    counts = np.asarray(counts)
    if len(counts) != len(data) or not ((counts > -1) & (counts < math.inf)).all():
        raise RError("invalid 'times' argument")
    checked_length(counts.sum())
    return data.repeat(counts.astype(np.intp))


@builtin("rep(x, times = 1, length.out = NA, each = 1, ...)", dispatch=True, primitive=True)
def rep(
    x: Value, times: Value = 1, size: Value = None, each: Value = None, _dots: Ignored = None
) -> Any:
    """Repeat a vector, or each of its elements.

    > rep(c("a", "b"), times = c(2, 1))
    [1] "a" "a" "b"
    """
    x = box(x)
    if x is None:
        if size is not None and as_number(size) > 0:
            warn("'x' is NULL so the result will be NULL")
        return None
    if not isinstance(x, Vector):
        raise RError(f"attempt to replicate an object of type '{type_of(x)}'")
    count, repeats = _optional_count(size, "length.out"), _optional_count(each, "each")
    if not len(x):
        return invoke("length<-", x, value=count) if count else x
    if not x.attrs and not isinstance(x, List):
        return x.kind(_repeated(x.data, times, count, repeats))
    positions = _repeated(np.arange(len(x)), times, count, repeats)
    result, names = x.take(positions), names_attr(x)
    attrs = {} if names is None else {"names": names.take(positions)}
    if is_factor(x):
        attrs |= {"class": attr(x, "class"), "levels": attr(x, "levels")}
    elif inherits(x, "Date", "POSIXct", "difftime"):
        attrs |= kept_attrs(x, "class", "tzone", "units") or {}
    result.attrs = attrs or None
    return result


def _unnamed(x: Value) -> Value:
    return x if is_factor(x) else with_attr(x, "names", None)


@builtin("rep.int(x, times)")
def rep_int(x: Value, times: Value) -> Value:
    """Repeat a vector, without its names."""
    return _unnamed(rep(x, times))


@builtin("rep_len(x, length.out)")
def rep_len(x: Value, size: Value) -> Value:
    """Recycle a vector to a length, without its names."""
    if length(size) != 1 or not as_number(size) >= 0:
        raise RError("invalid 'length.out' value")
    if not length(x) and as_number(size):
        raise RError("attempt to replicate non-vector")
    return _unnamed(rep(x, size=size))


@builtin("rev.default(x)")
def rev(x: Value) -> Value:
    """The elements in reverse order."""
    if not isinstance(x, Vector):
        return x if length(x) <= 1 else invoke("[", x, np.arange(length(x), 0, -1))
    if x.attrs:
        return invoke("[", x, np.arange(size_of(x), 0, -1)) if len(x) else x
    return x.kind(x.data[::-1].copy())


generic("rev(x)", rev.__doc__ or "")


@builtin("rle(x)")
def run_lengths(x: Value) -> Value:
    """The lengths and values of the runs of equal elements.

    > rle(c(7, 7, 2))$lengths
    [1] 2 1
    """
    x = box(x)
    if not isinstance(x, Vector) or set(x.attrs or ()) - {"names"}:
        raise RError("'x' must be a vector of an atomic type")
    if not len(x):
        return record({"lengths": integer([]), "values": x}, "rle")
    changes = compare("!=", x.kind(x.data[1:]), x.kind(x.data[:-1])).data
    bounds = np.concatenate(((-1,), changes.nonzero()[0], (len(x) - 1,)))
    ends = bounds[1:]
    names = attr(x, "names")
    following = None if names is None else [*names.data[ends[:-1] + 1], ""]
    sizes = integer(ends - bounds[:-1], names=following)
    return record({"lengths": sizes, "values": invoke("[", x, ends + 1)}, "rle")


@builtin("inverse.rle(x, ...)")
def expand_runs(x: List, _dots: Ignored) -> Value:
    """The vector that a result of `rle` describes."""
    sizes, values = x.get("lengths"), x.get("values")
    if sizes is None or values is None or length(sizes) != length(values):
        raise RError("invalid 'rle' structure")
    return rep(values, sizes)


@builtin('print.rle(x, digits = getOption("digits"), prefix = "", ...)', visible=False)
def print_runs(x: List, digits: Value, prefix: str, _dots: Ignored) -> Value:
    """Print the lengths and values of runs."""
    write = current().write
    write(f"{prefix}Run Length Encoding\n")
    for label, name in (("lengths", "lengths"), ("values ", "values")):
        write(f"{prefix}  {label}:")
        invoke("str", x.get(name), digits_d=digits)
    return x
