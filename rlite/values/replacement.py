"""The default `[<-`, `[[<-` and `$<-`. They return a new value unless told that `x` is owned."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.values.coercion import call_as_list, common_kind, list_as_call, recycled
from rlite.values.core.attributes import dim_of, length, names_attr, other_attrs, type_of
from rlite.values.core.constructors import box, character, unbox
from rlite.values.core.environments import Environment
from rlite.values.core.objects import MISSING, Call, Value
from rlite.values.core.vectors import UNBOXABLE, Atomic, List, Logical, Raw, Vector
from rlite.values.errors import RError, checked_length, warn
from rlite.values.extraction import (
    cell_position,
    environment_key,
    extract_element,
    matrix_line,
    not_subsettable,
    select_block,
)
from rlite.values.formal import Instance
from rlite.values.short.library import short_replaced
from rlite.values.short.reading import as_strings, coerce
from rlite.values.subscripts import (
    Selection,
    flat_positions,
    has_na_flag,
    select,
    select_cells,
    select_one,
)

_NOT_A_MULTIPLE = "number of items to replace is not a multiple of replacement length"


def _grown(x: Vector, reach: int, new_names: Sequence[str | None]) -> Vector:
    """A copy of `x` with room for `reach` elements."""
    extra = checked_length(reach) - len(x)
    if not extra:
        return x.kind(x.data.copy(), x.attrs)
    padding = x.kind.filled(extra).data
    data = x.data + padding if isinstance(x, List) else np.concatenate([x.data, padding])
    attrs = other_attrs(x, "dim", "dimnames", "tsp") or {}
    names = names_attr(x)
    if names is not None or new_names:
        old = character([""] * len(x)) if names is None else names
        attrs["names"] = old.extended(new_names or [""] * extra)
    return x.kind(data, attrs or None)


def _without(x: List, selection: Selection) -> List:
    x = _grown(x, selection.reach, selection.new_names)  # type: ignore[assignment]
    keep = np.ones(len(x), bool)
    keep[selection.positions[selection.positions >= 0]] = False
    if keep.all():
        return x
    kept = np.flatnonzero(keep)
    attrs = other_attrs(x, "dim", "dimnames") or {}
    names = names_attr(x)
    if names is not None:
        attrs["names"] = names.take(kept)
    return x.kind(x.take(kept).data, attrs or None)  # type: ignore[return-value]


def _holding(x: Vector, value: Value) -> type[Vector]:
    if type(value) is x.kind:
        return x.kind
    kind = common_kind((x, value))
    assert kind is not None
    if issubclass(kind, Atomic) and isinstance(x, Raw) != isinstance(value, Raw):
        raise RError(
            f"incompatible types (from {type_of(value)} to {x.type_name}) in subassignment type fix"
        )
    return x.kind if x.rank == kind.rank else kind


def _selection(x: Vector, indices: Sequence[Value]) -> Selection:
    if len(indices) <= 1:
        index = indices[0] if indices else MISSING
        if not x.attrs:
            return select(index, len(x))
        return select_cells(x, index) or select(index, len(x), names_attr(x))
    dim = dim_of(x)
    if dim is None or len(dim) != len(indices):
        raise RError("incorrect number of subscripts" + (" on matrix" if len(indices) == 2 else ""))
    return flat_positions(select_block(x, indices, dim), dim)


def replace(x: Value, indices: Sequence[Value], value: Value, *, owned: bool = False) -> Any:
    """`x[...] <- value` without dispatch. An `owned` x may be changed in place."""
    if (found := short_replaced(x, indices, value, owned)) is not None:
        return found
    x, value = box(x), box(value)
    if len(indices) == 1 and type(x) is type(value) in UNBOXABLE and len(value.data) == 1:
        index = indices[0]
        if (
            type(index) is Logical
            and len(index.data) == len(x.data)
            and not has_na_flag(index.data)
        ):
            x = x if owned else _grown(x, len(x), ())
            x.data[index.data.view(np.bool_).nonzero()[0]] = value.data
            return x
    if len(indices) == 2 and isinstance(x, Atomic) and isinstance(value, x.kind):
        line = matrix_line(x, *indices)
        if line is not None and len(value) in (1, len(x.data[line])):
            x = x if owned else _grown(x, len(x), ())
            x.data[line] = value.data
            return x
    if isinstance(x, Call):
        return list_as_call(replace(call_as_list(x), indices, value), x.attrs)
    if x is None:
        if not length(value):
            return None
        x = (value.kind if isinstance(value, Vector) else List).filled(0)
    if not isinstance(x, Vector):
        raise not_subsettable(x)
    if not isinstance(value, Vector | None):
        if isinstance(x, Atomic):
            raise RError(
                f"incompatible types (from {type_of(value)} to {x.type_name}) "
                "in subassignment type fix"
            )
        value = call_as_list(value) if isinstance(value, Call) else List([value])
    selection = _selection(x, indices)
    if value is None and isinstance(x, List) and len(indices) <= 1:
        return _without(x, selection)
    positions, count = selection.positions, length(value)
    if selection.has_na:
        if count > 1:
            raise RError("NAs are not allowed in subscripted assignments")
        positions = positions[positions >= 0]
    if len(selection.positions) and not count:
        raise RError("replacement has length zero")
    if count and len(positions) % count:
        if len(indices) > 1:
            raise RError(_NOT_A_MULTIPLE)
        warn(_NOT_A_MULTIPLE)
    kind = _holding(x, value) if value is not None else x.kind
    if not owned or kind is not x.kind or selection.reach > len(x):
        x = _grown(coerce(x, kind), selection.reach, selection.new_names)
    items = coerce(value, kind).data
    if isinstance(x, List):
        for step, at in enumerate(positions.tolist()):
            x.data[at] = items[step % count]
    elif count:
        x.data[positions] = items if count == 1 else recycled(items, len(positions))
    return x


def replace_element(x: Value, indices: Sequence[Value], value: Value) -> Any:
    """`x[[...]] <- value` without dispatch."""
    x = box(x)
    if isinstance(x, Environment):
        x.set(environment_key(indices), unbox(value))
        return x
    if isinstance(x, Call):
        return list_as_call(replace_element(call_as_list(x), indices, value), x.attrs)
    if x is None:
        if value is None:
            return None
        x = List([])
    if not isinstance(x, Vector):
        raise not_subsettable(x)
    if not indices or indices[0] is MISSING:
        raise RError("[[ ]] with missing subscript")
    index = indices[0]
    if isinstance(x, Atomic) and isinstance(index, Atomic) and len(index) == 2:
        select_one(index.element(0), len(x), names_attr(x), assigning=True)
    if isinstance(x, List) and len(indices) == 1 and isinstance(index, Atomic) and len(index) > 1:
        first, rest = index.element(0), index.kind(index.data[1:])
        inside = select_one(first, len(x), names_attr(x), assigning=True) < len(x)
        inner = extract_element(x, (first,)) if inside else None
        if inner is None:
            raise RError("no such index at level 1\n")
        return replace_element(x, (first,), replace_element(inner, (rest,), value))
    if len(indices) > 1:
        at = cell_position(x, indices)
    else:
        at = select_one(index, len(x), names_attr(x), assigning=True)
    by_name = len(indices) == 1 and type_of(index) in ("character", "symbol")
    if at < 0:
        if not by_name:
            raise RError("[[ ]] subscript out of bounds")
        at = len(x)
    if value is None and isinstance(x, List):
        return x if at >= len(x) else _without(x, Selection(np.array([at]), len(x)))
    if isinstance(x, Atomic):
        if not length(value):
            raise RError("replacement has length zero")
        if length(value) > 1 and isinstance(value, Vector):
            raise RError("more elements supplied than there are to replace")
        x = coerce(x, _holding(x, box(value)))
    new_names = as_strings(index) if by_name and at >= len(x) else ()
    result = _grown(x, max(len(x), at + 1), new_names)
    result.data[at] = value if isinstance(result, List) else coerce(value, result.kind).data[0]
    return result


def replace_member(x: Value, name: str, value: Value) -> Any:
    """`x$name <- value` without dispatch."""
    x = box(x)
    if isinstance(x, Atomic):
        warn("Coercing LHS to a list")
        names = names_attr(x)
        x = List(list(x.elements()), None if names is None else {"names": names})
    if isinstance(x, Instance):
        raise RError("no method for assigning subsets of this S4 class")
    if not isinstance(x, List | Environment | Call | None):
        raise not_subsettable(x)
    return replace_element(x, (name,), value)
