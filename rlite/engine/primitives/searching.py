"""Sorting, and looking values up among others."""

from __future__ import annotations

from typing import Any, Final

from rlite.compiled import cfunc, typed
from rlite.engine.core.shortcuts import binary, ternary, unary
from rlite.engine.primitives.operands import flag_in, has_missing, plain_vector
from rlite.values.core.memory import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    TEXT,
    double_at,
    int_at,
    set_double,
    set_flag,
    set_int,
    size,
    text_at,
)
from rlite.values.core.vectors import (
    NA_INT,
    Vector,
    as_vector,
    attributes_of,
    has_class,
    new_vector,
    real_at,
    same_text,
    simplest,
    tag_of,
)
from rlite.values.short.operators import ADD, inverted, operated
from rlite.values.short.selection import subset_of, taken_with_names
from rlite.values.short.shapes import (
    DECLINED,
    copy_as,
    count_of,
    has_only_names,
    is_real,
    set_whole,
)

_PAIRS: Final = 4096  # comparisons that cost about as much as setting up a hash table


@cfunc
def _ordering(v: Vector, decreasing: bool) -> Vector:
    """Zero-based positions, by a stable merge sort."""
    count, keys = size(v), copy_as(v, DOUBLE)
    order, spare = new_vector(INTEGER, count), new_vector(INTEGER, count)
    for at in range(count):
        set_int(order, at, at)
        set_double(keys, at, -double_at(keys, at) if decreasing else double_at(keys, at))
    width: int = 1
    while width < count:
        start: int = 0
        while start < count:
            middle, end = min(start + width, count), min(start + 2 * width, count)
            i, j = start, middle
            for at in range(start, end):
                from_right = i == middle or (
                    j < end
                    and double_at(keys, int_at(order, j)) < double_at(keys, int_at(order, i))
                )
                set_int(spare, at, int_at(order, j if from_right else i))
                i, j = i + (not from_right), j + from_right
            start = end
        order, spare, width = spare, order, 2 * width
    return order


@cfunc
def _sortable(x: Any) -> Vector | None:
    v = plain_vector(x)
    return v if v is not None and is_real(v.tag) and size(v) <= 500 and not has_missing(v) else None


@cfunc
def _sort(x: Any, decreasing: Any) -> Any:
    v = _sortable(x)
    if v is None or flag_in(decreasing, 0) < 0:
        return DECLINED
    return taken_with_names(v, _ordering(v, decreasing is True))


@cfunc
def _order(values: Any, decreasing: Any) -> Any:
    v = _sortable(values[0]) if len(values) == 1 else None
    if v is None or flag_in(decreasing, 0) < 0:
        return DECLINED
    return operated(ADD, _ordering(v, decreasing is True), 1)


@cfunc
def _searchable(x: Any) -> Vector | None:
    tag = tag_of(x)
    if x is None or not (is_real(tag) or tag == TEXT) or count_of(x) > _PAIRS or has_class(x):
        return None
    return as_vector(x)


@cfunc
def _first_place(v: Vector, at: int, table: Vector, count: int) -> int:
    """Of an element that is not missing, among the first `count` of the table; else -1."""
    if v.tag != TEXT:
        number = real_at(v, at)
        for place in range(count):
            if real_at(table, place) == number:
                return place
        return -1
    text = text_at(v, at)
    for place in range(count):
        if same_text(text_at(table, place), text):
            return place
    return -1


@cfunc
def _matched(x: Any, among: Any, tag: Any) -> Any:
    """`match` for INTEGER, and `%in%` for LOGICAL."""
    v = _searchable(x)
    table = v if among is None else _searchable(among)
    if v is None or table is None or (v.tag == TEXT) != (table.tag == TEXT) or has_missing(v):
        return DECLINED
    count = 0 if among is None else size(table)
    if size(v) * count > 4 * _PAIRS:
        return DECLINED
    out = new_vector(tag, size(v))
    for at in range(size(v)):
        place = _first_place(v, at, table, count)
        set_whole(
            out,
            at,
            typed(int, place >= 0) if out.tag == LOGICAL else place + 1 if place >= 0 else NA_INT,
        )
    return simplest(out)


@cfunc
def _repeats(x: Any) -> Any:
    v = _searchable(x) if has_only_names(attributes_of(x)) else None
    if v is None or size(v) * size(v) > 8 * _PAIRS or has_missing(v):
        return DECLINED
    out = new_vector(LOGICAL, size(v))
    for at in range(size(v)):
        set_flag(out, at, _first_place(v, at, v, at) >= 0)
    return simplest(out)


@cfunc
def _distinct(x: Any) -> Any:
    repeats = _repeats(x)
    return (
        DECLINED
        if repeats is DECLINED
        else subset_of(as_vector(x).with_attrs(None), inverted(repeats))
    )


@cfunc
def _difference(x: Any, y: Any, keeps_shared: Any) -> Any:
    """`setdiff`, or `intersect`."""
    if attributes_of(x) is not None or (keeps_shared and tag_of(x) != tag_of(y)):
        return DECLINED
    found = _matched(x, y, LOGICAL)
    if found is DECLINED:
        return DECLINED
    kept = subset_of(x, found if keeps_shared else inverted(found))
    return DECLINED if kept is DECLINED else _distinct(kept)


binary("sort sort.default", _sort, "x decreasing")
binary("order", _order, "... decreasing")
ternary("match", _matched, "x table @fixed", INTEGER)
ternary("%in%", _matched, "x table @fixed", LOGICAL)
unary("duplicated.default", _repeats, "x")
unary("unique.default", _distinct, "x")
ternary("setdiff", _difference, "x y @fixed", 0)
ternary("intersect", _difference, "x y @fixed", 1)
