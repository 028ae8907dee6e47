"""The short operations as Python code calls them. Each gives None where the general code must run."""

from __future__ import annotations

from typing import Any

from rlite.compiled import ccall, cfunc, typed
from rlite.values.core.attributes import is_factor, old_class
from rlite.values.core.constructors import box
from rlite.values.core.memory import LIST, LOGICAL, RAW, SHORT, flag_at, int_at, set_flag, size
from rlite.values.core.objects import MISSING
from rlite.values.core.vectors import (
    NA_LGL,
    NOT_A_VECTOR,
    Logical,
    Vector,
    as_vector,
    attributes_of,
    has_class,
    new_vector,
    tag_of,
)
from rlite.values.short.selection import block_of, positions_of, subset_of, taken
from rlite.values.short.shapes import DECLINED, count_of, dim_in, fits, is_real, move
from rlite.values.short.updating import with_block, with_subset


@cfunc
def _found(value: Any) -> Any:
    return None if value is DECLINED else box(value)


@ccall
def short_subset(x: Any, indices: Any, drop: bool) -> Any:
    """`x[...]` without dispatch. A factor stays one."""
    if tag_of(x) == NOT_A_VECTOR or not 0 < len(indices) <= 2:
        return None
    index, attrs = indices[0], attributes_of(x)
    if tag_of(index) != NOT_A_VECTOR and count_of(index) > SHORT:
        return None  # numpy is as quick, and keeps long names unmade
    if len(indices) == 2:
        return None if has_class(x) else _found(block_of(x, list(indices), drop))
    out = _found(subset_of(x, index))
    if out is not None and attrs is not None and "levels" in attrs and is_factor(x):
        kept = {"levels": attrs["levels"], "class": attrs["class"]}
        return typed(Vector, out).with_attrs((typed(Vector, out).attrs or {}) | kept)
    return out


@ccall
def short_replaced(x: Any, indices: Any, value: Any, owned: bool) -> Any:
    """`x[...] <- value` without dispatch."""
    if len(indices) == 2:
        return _found(with_block(x, owned, list(indices), value))
    return _found(with_subset(x, owned, indices[0], value)) if len(indices) == 1 else None


@ccall
def short_positions(index: Any, count: int, names: Any) -> Any:
    """The zero-based positions of a subscript that selects only elements that exist, as int32."""
    if count > SHORT or tag_of(index) == NOT_A_VECTOR or count_of(index) > SHORT:
        return None
    positions: Any = positions_of(index, count, names)
    return None if positions is None else positions.data


@ccall
def short_rows(columns: Any, index: Any, count: int) -> Any:
    """These rows of columns that are plain vectors or factors, their positions, and if those differ."""
    if count > 8 * SHORT or not is_real(tag_of(index)) or count_of(index) > 8 * SHORT:
        return None
    positions = positions_of(index, count, None)
    if positions is None:
        return None
    parts: list[Any] = []
    for x in typed(list[Any], columns):
        attrs = attributes_of(x)
        if tag_of(x) >= LIST or count_of(x) != count:
            return None
        if attrs is not None and not (len(attrs) == 2 and old_class(x) in _PLAIN_FACTORS):
            return None
        part = taken(as_vector(x), positions)
        part.attrs = attrs
        parts.append(part)
    seen = new_vector(LOGICAL, count)
    for at in range(count):
        set_flag(seen, at, 0)
    are_distinct = True
    for at in range(size(positions)):
        are_distinct = are_distinct and flag_at(seen, int_at(positions, at)) == 0
        set_flag(seen, int_at(positions, at), 1)
    return parts, positions, are_distinct


_PLAIN_FACTORS: Any = (["factor"], ["ordered", "factor"])


@ccall
def short_choice(test: Any, yes: Any, no: Any) -> Any:
    """`ifelse` on flags without NA. A branch is a promise, which is forced only if it is chosen."""
    if type(test) is not Logical or not 0 < count_of(test) <= SHORT or has_class(test):
        return None
    flags, chosen = as_vector(test), 0
    for at in range(size(flags)):
        if flag_at(flags, at) == NA_LGL:
            return None
        chosen += flag_at(flags, at)
    first = yes.force() if chosen else no.force()
    second = no.force() if chosen < size(flags) else first
    tag = max(tag_of(first), tag_of(second))
    if tag >= LIST or tag == RAW or not fits(min(tag_of(first), tag_of(second)), tag):
        return None
    a, b, out = as_vector(first), as_vector(second), new_vector(tag, size(flags))
    if size(a) == 0 or size(b) == 0:
        return None
    for at in range(size(flags)):
        source = a if flag_at(flags, at) else b
        move(out, at, source, at if at < size(source) else at % size(source))
    out.attrs = flags.attrs
    return out


@ccall
def short_lines(x: Any, axis: int) -> Any:
    """The rows (axis 0) or the columns of a matrix, if each has several elements."""
    dim = dim_in(attributes_of(x))
    if dim is None or size(dim) != 2 or int_at(dim, 1 - axis) < 2 or count_of(x) > SHORT:
        return None
    lines = []
    for at in range(int_at(dim, axis)):
        line = block_of(x, [MISSING, at + 1] if axis else [at + 1, MISSING], True)
        if line is DECLINED:
            return None
        lines.append(line)
    return lines
