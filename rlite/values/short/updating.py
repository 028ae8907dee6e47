"""`[<-` and `[[<-`. A vector that is `owned`, so that nobody else can see it, changes in place."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, inline, typed
from rlite.values.core.memory import (
    DOUBLE,
    HAS_DIM,
    LIST,
    LOGICAL,
    SHORT,
    TEXT,
    forget_traits,
    int_at,
    items_of,
    lengthen,
    owns_storage,
    references,
    set_double,
    set_text,
    size,
    texts_of,
    traits_of,
    truncated,
)
from rlite.values.core.objects import Attrs
from rlite.values.core.vectors import (
    MAX_INT,
    NOT_A_VECTOR,
    Character,
    Vector,
    as_vector,
    has_class,
    is_scalar,
    tag_of,
    vector_of,
)
from rlite.values.short.selection import (
    axis_names,
    block_offsets,
    cell_offset,
    has_lazy_names,
    is_flat_index,
    one_position,
    positions_of,
    without,
)
from rlite.values.short.shapes import (
    DECLINED,
    copy_as,
    count_of,
    dim_in,
    fits,
    is_number,
    lone_number,
    lone_text,
    move,
    names_in,
    number_of,
    set_missing,
    set_whole,
)


@cfunc
def writable(v: Vector, owned: bool, tag: int) -> Vector:
    if not (owned and v.tag == tag and owns_storage(v)):
        return copy_as(v, tag)
    if tag == TEXT:
        typed(Character, v).index = None
    return v


@cfunc
def _holding_tag(v: Vector, value: Any) -> int:
    """The type of `v` once it has taken the elements of `value`; -1 if that needs coercion."""
    tag = tag_of(value)
    if tag == NOT_A_VECTOR:
        return -1
    if v.tag == LIST or fits(tag, v.tag):
        return v.tag
    return tag if fits(v.tag, tag) else -1


@inline
def store_at(v: Vector, at: int, value: Any) -> None:
    """Set an element from a value of length one, or to any value in a list."""
    if v.tag == LIST:
        items_of(v)[at] = value
    elif type(value) is str:
        set_text(v, at, value)
    elif not is_scalar(value):
        move(v, at, as_vector(value), 0)
    elif v.tag == DOUBLE:
        set_double(v, at, number_of(value))
    else:
        set_whole(v, at, typed(int, value))


@cfunc
def _append_name(v: Vector, text: Any) -> None:
    """Call it before `v` itself grows. Names that only `v` has grow in place, with their index."""
    names = names_in(v)
    count = size(v)
    if names is None:
        v.attrs = {"names": vector_of(TEXT, [""] * count + [text], None), **(v.attrs or {})}
        return
    attrs = typed(Attrs, v.attrs)
    forget_traits(attrs)
    if references(attrs) != 2 or references(names) != 2 or not owns_storage(names):
        v.attrs = {**attrs, "names": vector_of(TEXT, [*texts_of(names), text], None)}
        return
    lengthen(names, count + 1)
    set_text(names, count, text)
    index = typed(Character, names).index
    if index is not None:
        index.setdefault(text, count)


@cfunc
def _grown(v: Vector, owned: bool, tag: int, index: Any, value: Any) -> Any:
    """Set one element past the end."""
    count, text = size(v), lone_text(index)
    number = count + 1.0 if text else lone_number(index) if tag_of(index) != LOGICAL else 0.0
    if not count + 1 <= number < count + SHORT + 1.0 or number > MAX_INT:
        return DECLINED
    if v.attrs is not None and ("dim" in v.attrs or "tsp" in v.attrs or number >= count + 2):
        return DECLINED
    v = writable(v, owned, tag)
    if text or names_in(v) is not None:
        _append_name(v, text or "")
    lengthen(v, truncated(number))
    for at in range(count, size(v) - 1):
        set_missing(v, at)
    store_at(v, size(v) - 1, value)
    return v


@cfunc
def _removed(v: Vector, owned: bool, at: int) -> Any:
    if v.attrs is not None and "dim" in v.attrs:
        return DECLINED
    names = names_in(v)
    v = writable(v, owned, LIST)
    del items_of(v)[at]
    if names is not None and at < size(names):
        v.attrs = {**typed(Attrs, v.attrs), "names": without(names, at)}
    return v


@cfunc
def with_element(x: Any, owned: bool, index: Any, value: Any) -> Any:
    """`x[[index]] <- value`, for an `x` without methods."""
    if tag_of(x) == NOT_A_VECTOR:
        return DECLINED
    v = as_vector(x)
    tag = LIST if v.tag == LIST else _holding_tag(v, value)
    if tag < 0 or (tag != LIST and count_of(value) != 1):
        return DECLINED
    if v.attrs is None or is_number(index):
        at = one_position(index, size(v), None)
    elif traits_of(v.attrs) & HAS_DIM:
        return DECLINED
    else:
        at = one_position(index, size(v), v.attrs.get("names"))
    if at >= size(v):
        return DECLINED
    if value is None:
        return _removed(v, owned, at) if at >= 0 else x if type(index) is str else DECLINED
    if at < 0:
        return _grown(v, owned, tag, index, value)
    v = writable(v, owned, tag)
    store_at(v, at, value)
    return v


@cfunc
def _scattered(v: Vector, owned: bool, positions: Vector | None, value: Any) -> Any:
    tag = _holding_tag(v, value)
    if tag < 0 or positions is None or count_of(value) == 0 or size(positions) % count_of(value):
        return DECLINED
    source, out = as_vector(value), writable(v, owned, tag)
    step: int = 0
    for at in range(size(positions)):
        move(out, int_at(positions, at), source, step)
        step = step + 1 if step + 1 < size(source) else 0
    return out


@cfunc
def with_subset(x: Any, owned: bool, index: Any, value: Any) -> Any:
    """`x[index] <- value`, for an `x` without methods."""
    if tag_of(x) == NOT_A_VECTOR or tag_of(value) == NOT_A_VECTOR or has_class(value):
        return DECLINED
    is_one = is_scalar(value) or (
        tag_of(value) != LIST and tag_of(x) != LIST and count_of(value) == 1
    )
    if is_one and (type(index) is str or (is_number(index) and number_of(index) >= 1)):
        return with_element(x, owned, index, value)
    v = as_vector(x)
    if not is_flat_index(v, index) or has_lazy_names(v):
        return DECLINED
    return _scattered(v, owned, positions_of(index, size(v), names_in(v)), value)


@cfunc
def with_cell(v: Vector, owned: bool, at: int, value: Any) -> Any:
    tag = _holding_tag(v, value)
    if tag < 0 or tag == LIST or count_of(value) != 1:
        return DECLINED
    v = writable(v, owned, tag)
    store_at(v, at, value)
    return v


@cfunc
def with_block(x: Any, owned: bool, indices: list[Any], value: Any) -> Any:
    """`x[i, j] <- value`, or the same for one cell of any array, for an `x` without methods."""
    if tag_of(x) >= LIST or is_scalar(x):
        return DECLINED
    v = as_vector(x)
    at = cell_offset(v, indices)
    if at >= 0:
        return with_cell(v, owned, at, value)
    dim = dim_in(v.attrs)
    if dim is None or size(dim) != 2 or len(indices) != 2:
        return DECLINED
    rows = positions_of(indices[0], int_at(dim, 0), axis_names(v, 0))
    columns = positions_of(indices[1], int_at(dim, 1), axis_names(v, 1))
    if rows is None or columns is None:
        return DECLINED
    return _scattered(v, owned, block_offsets(v, rows, columns, int_at(dim, 0)), value)
