"""Sorting, ordering and ranking."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, LazyDots, Unsupported, builtin, invoke
from rlite.numerics.sorting import stable_order
from rlite.values import (
    NA,
    NA_INT,
    NA_LGL,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    List,
    Logical,
    RError,
    Value,
    Vector,
    as_doubles,
    as_flag,
    as_integers,
    as_logicals,
    as_strings,
    box,
    integer,
    is_data_frame,
    is_factor,
    is_numeric,
    is_object,
    length,
    names_attr,
    record,
    recycled,
    type_of,
    with_attr,
)
from rlite.values.ordering import ordering, sort_keys

_MOST_PLACES = 10  # with more, a partial sort is a full one


def _placement(na_last: Value) -> bool | None:
    flag = as_logicals(na_last)[0] if length(na_last) else NA_LGL
    return None if flag == NA_LGL else bool(flag)


def _sortable(x: Value, position: int = 1) -> Vector:
    x = box(invoke("xtfrm", x) if is_object(x) and not is_factor(x) else x)
    if not isinstance(x, Vector):
        raise RError(f"argument {position} is not a vector")
    return x


@builtin("xtfrm(x)", dispatch=True, primitive=True)
@builtin("xtfrm.default(x)")
def xtfrm(x: Value) -> Value:
    """Numbers that sort in the same order as `x`."""
    if is_factor(x):
        return box(x).with_attrs(None)
    if is_numeric(x):
        return with_attr(x, "class", None)
    if isinstance(x, List) and is_object(x):
        positions = range(1, int(invoke("length", x)) + 1)
        items = [invoke("[", x, at) for at in positions]
        return integer([1 + sum(invoke(">", a, b) is True for b in items) for a in items])
    if not isinstance(box(x), Vector):
        raise RError(f"cannot sort or rank an object of type '{type_of(x)}'")
    return rank(box(x).with_attrs(None), "keep", "min")


@builtin('order(..., na.last = TRUE, decreasing = FALSE, method = c("auto", "shell", "radix"))')
def order(
    dots: Dots, na_last: Value = True, decreasing: Value = False, method: Choice = "auto"
) -> Any:
    """The positions that put the first vector in order; further vectors break ties.

    > order(c(30, 10, 20))
    [1] 2 3 1
    """
    columns = [_sortable(x, at) for at, x in enumerate(dots.values, 1)]
    if not columns:
        return Integer.filled(0)
    if len(set(map(len, columns))) > 1:
        raise RError("argument lengths differ")
    flags = as_logicals(decreasing)
    if not len(flags) or NA_LGL in flags:
        raise RError("'decreasing' must be TRUE or FALSE")
    directions = recycled(flags, len(columns)).astype(bool).tolist()
    found = ordering(columns, directions, _placement(na_last), bytewise=method == "radix")
    return Integer(np.add(found, 1, dtype=np.int32, casting="unsafe"))


@builtin(
    "sort.list(x, partial = NULL, na.last = TRUE, decreasing = FALSE, "
    'method = c("auto", "shell", "quick", "radix"))'
)
def sort_list(
    x: Value, _partial: Unsupported, na_last: Value, decreasing: Value, method: Choice
) -> Value:
    """`order` of one vector."""
    if isinstance(x, List):
        raise RError(
            "'x' must be atomic for 'sort.list', method \"shell\" and \"quick\"\n"
            "Have you called 'sort' on a list?"
        )
    return order(Dots([x], (None,)), na_last, decreasing, method)


def _partly_sorted(x: Vector, partial: Value, has_options: bool) -> Vector:
    from rlite.numerics.order_statistics import put_in_place

    if has_options:
        raise RError("unsupported options for partial sorting")
    if not isinstance(x, Double | Integer):
        known = x.take(np.flatnonzero(~x.is_na()))
        ranks = integer(as_integers(invoke("rank", known, ties_method="min")))
        moved = as_integers(_partly_sorted(ranks, partial, False))
        return known.take(np.argsort(ranks.data, kind="stable")[moved - 1])
    data, places = x.data[~x.is_na()].astype(float), sorted(set(as_integers(partial).tolist()))
    if outside := [place for place in places if not 1 <= place <= len(data)]:
        raise RError(f"'partial' index {outside[0]} outside bounds")
    if len(places) > _MOST_PLACES:
        data.sort()
    else:
        put_in_place(data, [place - 1 for place in places])
    return x.kind(data.astype(x.kind.dtype))


def _quick_order(keys: Array) -> Array:
    from rlite.numerics.quicksort import STACK, quicksort

    positions = np.arange(len(keys))
    quicksort.for_work(20 * len(keys))(keys, positions, np.empty(STACK, np.int64))
    return positions


@builtin(
    "sort.int(x, partial = NULL, na.last = NA, decreasing = FALSE, "
    'method = c("auto", "shell", "quick", "radix"), index.return = FALSE)'
)
def sort_int(
    x: Value, partial: Value, na_last: Value, decreasing: bool, method: Choice, with_index: bool
) -> Any:
    """Sort a plain vector; `index.return` also gives the order."""
    x = box(x)
    if x is None:
        return None
    if not isinstance(x, Atomic):
        raise RError("'x' must be atomic")
    placement, names = _placement(na_last), None if partial is not None else names_attr(x)
    if partial is not None and isinstance(x, Double | Integer | Character) and placement is None:
        return _partly_sorted(x, partial, decreasing or with_index)
    if isinstance(x, Double | Integer) and names is None and placement is None and not with_index:
        data = np.sort(x.data)
        if len(data) and (data[0] == NA_INT or data[-1] != data[-1]):
            data = data[~x.kind(data).is_na()]
        return x.kind(data[::-1].copy() if decreasing else data)
    if with_index and placement is None:
        x = invoke("[", x, ~x.is_na())
        x, names = box(x), names_attr(x)
    if method == "quick" and isinstance(x, Double | Integer) and not x.is_na().any():
        positions = _quick_order(as_doubles(x) * (-1 if decreasing else 1))
    else:
        positions = ordering([x], decreasing, placement, bytewise=method == "radix")
    result = with_attr(x.take(positions), "names", names and names.take(positions))
    return record({"x": result, "ix": positions + 1}) if with_index else result


@builtin("sort(x, decreasing = FALSE, na.last = NA, ...)", dispatch=True)
@builtin("sort.default(x, decreasing = FALSE, na.last = NA, ...)")
def sort(
    x: Value, decreasing: Value = False, na_last: Value = NA, dots: LazyDots = LazyDots()
) -> Any:
    """The elements in increasing (or decreasing) order, without the missing ones.

    > sort(c(3, NA, 1, 2), decreasing = TRUE)
    [1] 3 2 1
    """
    if type_of(decreasing) != "logical" or length(decreasing) != 1:
        raise RError(
            "'decreasing' must be a length-1 logical vector.\nDid you intend to set 'partial'?"
        )
    if is_object(x):
        return invoke("[", x, order(Dots([x], (None,)), na_last, decreasing))
    if dots:
        return invoke("sort.int", x, dots, na_last=na_last, decreasing=decreasing)
    return sort_int(x, None, na_last, as_flag(decreasing), "auto", False)


@builtin("sort_by(x, y, ...)", dispatch=True)
def sort_by(x: Value, y: Value, dots: LazyDots) -> Value:
    """`x` in the order of `y`, which may be a list of vectors."""
    keys = y.data if isinstance(y, List) else [y]
    return invoke("[", x, invoke("order", *keys, dots))


@builtin("is.unsorted(x, na.rm = FALSE, strictly = FALSE)", dispatch=True)
def is_unsorted(x: Value, na_rm: bool, strictly: bool) -> Value:
    """Whether the elements are out of increasing order."""
    if length(x) <= 1:
        return False
    values = x if isinstance(x, List) and is_data_frame(x) else _sortable(x)
    missing = values.is_na()
    if isinstance(values, List) or (missing.any() and not na_rm):
        return NA
    keys = sort_keys(values)[~missing]
    return bool((keys[1:] <= keys[:-1] if strictly else keys[1:] < keys[:-1]).any())


def ranks_of(keys: Array, ties: str = "average") -> Array:
    """One-based ranks of numbers without NA."""
    size = len(keys)
    if ties == "random":
        found = ordering([Double(keys), box(invoke("runif", size))])
    else:
        found = size - 1 - stable_order(keys[::-1]) if ties == "last" else stable_order(keys)
    ranks = np.arange(1, size + 1, dtype=np.float64 if ties == "average" else np.int32)
    ordered = keys[found]
    fresh = ordered[1:] != ordered[:-1]
    if ties in ("average", "min", "max") and not fresh.all():
        tied = np.concatenate([[False], ~fresh, [False]])
        edges = np.flatnonzero(tied[1:] != tied[:-1]) + 1
        low, high = edges[::2], edges[1::2]
        shared = (low + high) / 2 if ties == "average" else low if ties == "min" else high
        ranks[tied[1:] | tied[:-1]] = shared.repeat(high - low + 1)
    result = np.empty_like(ranks)
    result[found] = ranks
    return result


@builtin(
    'rank(x, na.last = TRUE, ties.method = c("average", "first", "last", "random", "max", "min"))'
)
def rank(x: Value, na_last: Value, ties: Choice) -> Value:
    """The rank of each element; equal ones share the mean of their ranks by default.

    > rank(c(10, 30, 10))
    [1] 1.5 3.0 1.5
    """
    values, names = _sortable(Logical.filled(0) if x is None else x), names_attr(x)
    missing = values.is_na()
    known = box(ranks_of(sort_keys(values)[~missing] if missing.any() else sort_keys(values), ties))
    if not missing.any():
        return with_attr(known, "names", names)
    keep = as_strings(na_last) == ["keep"]
    if not keep and _placement(na_last) is None:
        return with_attr(known, "names", names and names.take(np.flatnonzero(~missing)))
    result, count = known.kind.filled(len(values)), int(missing.sum())
    first = not keep and not _placement(na_last)
    result.data[~missing] = known.data + count * first
    if not keep:
        result.data[missing] = np.arange(1, count + 1) + (0 if first else len(known))
    return with_attr(result, "names", names)
