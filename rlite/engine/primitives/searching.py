"""Sorting, and looking values up among others."""

from __future__ import annotations

from typing import Any, Final

from rlite.compiled import ccall, cfunc, typed
from rlite.engine.core.shortcuts import binary, ternary, unary
from rlite.engine.primitives.making import plain_text
from rlite.engine.primitives.operands import flag_in, plain_vector
from rlite.values.collation import collation_keys
from rlite.values.core.constructors import integer, shared_texts
from rlite.values.core.memory import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    TEXT,
    Extended,
    double_at,
    fabs,
    int_at,
    narrowed,
    set_double,
    set_flag,
    set_int,
    size,
    text_at,
    texts_of,
    widened,
)
from rlite.values.core.objects import Attrs
from rlite.values.core.vectors import (
    NA_INT,
    Character,
    Vector,
    as_vector,
    attributes_of,
    element_at,
    has_class,
    new_vector,
    real_at,
    same_text,
    simplest,
    tag_of,
    vector_of,
)
from rlite.values.short.operators import ADD, inverted, operated
from rlite.values.short.reading import holds_na
from rlite.values.short.selection import run_of, subset_of, taken_with_names
from rlite.values.short.shapes import (
    DECLINED,
    copy_as,
    count_of,
    has_only_names,
    is_real,
    move,
    set_whole,
)

_PAIRS: Final = 4096  # comparisons that cost about as much as setting up a hash table
_FEW_LEVELS: Final = 32
_FACTOR: Any = shared_texts("factor")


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
    return v if v is not None and is_real(v.tag) and size(v) <= 500 and not holds_na(v) else None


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
def _median(x: Any) -> Any:
    v = _sortable(x)
    if v is None or size(v) == 0 or v.tag != DOUBLE:
        return DECLINED
    order = _ordering(v, False)
    low = double_at(v, int_at(order, (size(v) - 1) // 2))
    total: Extended = widened(low) + double_at(v, int_at(order, size(v) // 2))
    return narrowed(total / 2) if fabs(low) < 1e300 else DECLINED


@cfunc
def _factor(x: Any) -> Any:
    """Of a vector with few distinct values."""
    v = _searchable(x) if has_only_names(attributes_of(x)) else None
    if v is None or size(v) == 0 or holds_na(v):
        return DECLINED
    codes, firsts = new_vector(INTEGER, size(v)), new_vector(v.tag, _FEW_LEVELS)
    count: int = 0
    for at in range(size(v)):
        place = _first_place(v, at, firsts, count)
        if place < 0:
            if count == _FEW_LEVELS:
                return DECLINED
            move(firsts, count, v, at)
            place, count = count, count + 1
        set_int(codes, at, place)
    distinct = run_of(firsts, 0, count)
    if v.tag == TEXT:
        keys = collation_keys(texts_of(distinct))
        order = as_vector(integer(sorted(range(count), key=keys.__getitem__)))
    else:
        order = _ordering(distinct, False)
    ranks, levels = new_vector(INTEGER, count), []
    for at in range(count):
        set_int(ranks, int_at(order, at), at + 1)
        levels.append(plain_text(element_at(distinct, int_at(order, at))))
    if v.tag == DOUBLE and len(set(levels)) < count:
        return DECLINED
    for at in range(size(v)):
        set_int(codes, at, int_at(ranks, int_at(codes, at)))
    attrs: Attrs = {} if v.attrs is None else v.attrs.copy()
    attrs["levels"], attrs["class"] = vector_of(TEXT, levels, None), _FACTOR
    codes.attrs = attrs
    return codes


@ccall
def short_factor(x: Any) -> Any:
    """`factor(x)`, or None if the library must work it out."""
    found = _factor(x)
    return None if found is DECLINED else found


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
    if v is None or table is None or (v.tag == TEXT) != (table.tag == TEXT) or holds_na(v):
        return DECLINED
    count = 0 if among is None else size(table)
    index: Any = None
    if v.tag == TEXT and size(v) > 6 and count > 8:
        index = typed(Character, table).firsts()
    elif size(v) * count > 4 * _PAIRS:
        return DECLINED
    out = new_vector(tag, size(v))
    for at in range(size(v)):
        place: int = (
            _first_place(v, at, table, count) if index is None else index.get(text_at(v, at), -1)
        )
        set_whole(
            out,
            at,
            typed(int, place >= 0) if out.tag == LOGICAL else place + 1 if place >= 0 else NA_INT,
        )
    return simplest(out)


@cfunc
def _repeats(x: Any) -> Any:
    v = _searchable(x) if has_only_names(attributes_of(x)) else None
    if v is None or (v.tag != TEXT and size(v) * size(v) > 8 * _PAIRS) or holds_na(v):
        return DECLINED
    out = new_vector(LOGICAL, size(v))
    seen: set[Any] = set()
    for at in range(size(v)):
        if v.tag == TEXT:
            set_flag(out, at, text_at(v, at) in seen)
            seen.add(text_at(v, at))
        else:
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
unary("median median.default", _median, "x")
unary("factor as.factor", _factor, "x")
binary("order", _order, "... decreasing")
ternary("match", _matched, "x table @fixed", INTEGER)
ternary("%in%", _matched, "x table @fixed", LOGICAL)
unary("duplicated.default", _repeats, "x")
unary("unique.default", _distinct, "x")
ternary("setdiff", _difference, "x y @fixed", 0)
ternary("intersect", _difference, "x y @fixed", 1)
