"""The default `[`, `[[` and `$`."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.values.coercion import call_as_list, list_as_call, partial_match
from rlite.values.core.attributes import (
    array_attrs,
    attr,
    dim_of,
    dimnames_of,
    is_factor,
    is_object,
    kept_attrs,
    length,
    names_attr,
    names_of,
    type_of,
)
from rlite.values.core.constructors import box, compact_range, deferred, is_deferred
from rlite.values.core.digits import option
from rlite.values.core.environments import Environment
from rlite.values.core.objects import MISSING, Attrs, Call, Value
from rlite.values.core.vectors import Atomic, Character, List, Vector
from rlite.values.errors import RError, warn
from rlite.values.short.library import short_subset
from rlite.values.short.reading import as_string
from rlite.values.subscripts import (
    Selection,
    flat_positions,
    out_of_bounds,
    select,
    select_cells,
    select_one,
    select_within,
)


def not_subsettable(x: Value) -> RError:
    return RError(
        f"object of type '{type_of(x)}' is not subsettable", classes=("notSubsettableError",)
    )


@functools.lru_cache(maxsize=256)
def bare_matrix(rows: int, columns: int) -> Attrs:
    """The attributes of a matrix without names. Matrices that share them compare at a glance."""
    return array_attrs((rows, columns))


def matrix_line(x: Vector, row: Any, column: Any) -> slice | None:
    """Where a matrix keeps `x[i, ]` or `x[, j]`; None for other subscripts."""
    index, axis = (row, 0) if column is MISSING else (column, 1) if row is MISSING else (0, 0)
    dim = dim_of(x) or ()
    if type(index) not in (int, float) or len(dim) != 2 or not 1 <= index <= dim[axis]:
        return None
    at, rows = int(index) - 1, dim[0]
    return slice(at * rows, (at + 1) * rows) if axis else slice(at, None, rows)


def _extract_plain(x: Atomic, index: Any) -> Vector:
    """`x[index]` for a vector without attributes."""
    data = x.data
    span = compact_range(index)
    if span is not None and span.step == 1 and span.start >= 1 and span.stop <= len(data) + 1:
        return x.kind(data[span.start - 1 : span.stop - 1].copy())
    positions, reach, padded, _ = select(index, len(data))
    if reach > len(data):
        positions, padded = np.where(positions < len(data), positions, -1), True
    return x.take(positions, padded=True) if padded else x.kind(data.take(positions))


def _taken_names(names: Character, positions: Any, padded: bool) -> Character:
    if is_deferred(names):
        return deferred(
            Character, len(positions), lambda: names.take(positions, padded=padded).data
        )
    return names.take(positions, padded=padded)


def _extract_flat(x: Vector, index: Value, drop: bool) -> Vector:
    size = len(x)
    names = names_attr(x) if x.attrs else None
    cells = select_cells(x, index) if x.attrs else None
    positions, reach, padded, _ = cells or select(index, size, names)
    beyond = positions >= size if reach > size else None
    if beyond is not None:
        positions, padded = np.where(beyond, -1, positions), True
    result = x.take(positions, padded=padded)
    if not x.attrs:
        return result
    attrs: Attrs = {}
    if names is not None:
        names = _taken_names(names, positions, padded)
    if length(attr(x, "dim")) == 1 and (len(result) > 1 or not drop):
        attrs = array_attrs((len(result),), (names,), names_of(attr(x, "dimnames")))
    elif names is not None:
        attrs["names"] = names
    if is_factor(x):
        attrs |= kept_attrs(x, "levels", "class") or {}
    result.attrs = attrs or None
    return result


def dropped_attrs(dim: Sequence[int], dimnames: Sequence[Any], axes: list[str] | None) -> Attrs:
    """The attributes of an array once its dimensions of extent one are dropped."""
    kept = [axis for axis, extent in enumerate(dim) if extent != 1]
    if len(kept) > 1:
        labels = [dimnames[axis] for axis in kept]
        named = axes is not None and any(names is not None for names in labels)
        kept_axes = [axes[axis] for axis in kept] if axes and named else None
        return array_attrs([dim[axis] for axis in kept], labels, kept_axes)
    labels = [dimnames[axis] for axis in kept or range(len(dim)) if dimnames[axis] is not None]
    return {"names": labels[0]} if len(labels) == 1 and len(labels[0]) else {}


def select_block(x: Vector, indices: Sequence[Value], dim: tuple[int, ...]) -> list[Selection]:
    if "dimnames" not in (x.attrs or ()) and any(isinstance(i, str | Character) for i in indices):
        raise RError("no 'dimnames' attribute for array")
    parts = zip(indices, dim, dimnames_of(x), strict=True)
    return [select_within(index, extent, names) for index, extent, names in parts]


def _extract_unnamed_block(x: Atomic, dim: Sequence[int], indices: Any, drop: bool) -> Any:
    """`x[i, j]` of a matrix that has no other attribute; None if a subscript is text or has NA."""
    block = x.data.reshape(dim[1], dim[0])
    for axis in (1, 0):
        if (index := indices[axis]) is not MISSING:
            if type(index) is str or isinstance(index, Character):
                return None
            selection = select(index, dim[axis])
            if selection.has_na or selection.reach > dim[axis]:
                return None
            block = block.take(selection.positions, 1 - axis)
    columns, rows = block.shape
    flat = drop and (rows == 1 or columns == 1)
    return x.kind(block.ravel(), None if flat else bare_matrix(rows, columns))


def _extract_block(x: Vector, indices: Sequence[Value], drop: bool) -> Vector:
    dim = dim_of(x)
    if dim is None or len(dim) != len(indices):
        raise RError("incorrect number of dimensions")
    bare = len(dim) == 2 and len(x.attrs or ()) == 1
    if bare and isinstance(x, Atomic) and (found := _extract_unnamed_block(x, dim, indices, drop)):
        return found
    selections = select_block(x, indices, dim)
    if isinstance(x, Atomic) and not any(selection.has_na for selection in selections):
        # The transpose is in C order, where numpy copies whole runs at once.
        block = x.data.reshape(dim[::-1])
        order = sorted(range(len(dim)), key=lambda a: len(selections[a].positions) / (dim[a] or 1))
        for axis in order:
            if indices[axis] is not MISSING:
                block = block.take(selections[axis].positions, len(dim) - 1 - axis)
        result: Vector = x.kind(block.ravel())
    else:
        flat = flat_positions(selections, dim)
        result = x.take(flat.positions, padded=flat.has_na)
    shape = [len(selection.positions) for selection in selections]
    labels = [
        names if names is None or index is MISSING else _taken_names(names, s.positions, s.has_na)
        for names, s, index in zip(dimnames_of(x), selections, indices, strict=True)
    ]
    axes = names_of(attr(x, "dimnames"))
    attrs = (
        dropped_attrs(shape, labels, axes)
        if drop and 1 in shape
        else array_attrs(shape, labels, axes)
    )
    if "dim" in attrs and (titles := names_attr(attr(x, "dim"))) is not None:
        kept = np.flatnonzero([not drop or extent != 1 for extent in shape])
        attrs = attrs | {"dim": attrs["dim"].with_attrs({"names": titles.take(kept)})}
    if is_factor(x):
        attrs |= kept_attrs(x, "levels", "class") or {}
    result.attrs = attrs or None
    return result


def extract(x: Value, indices: Sequence[Value], *, drop: bool = True) -> Any:
    """`x[...]` without dispatch; MISSING stands for an empty subscript."""
    if (found := short_subset(x, indices, drop)) is not None:
        return found
    if isinstance(x, Atomic) and not x.attrs and len(indices) == 1:
        return _extract_plain(x, indices[0])
    if isinstance(x, Atomic) and drop and len(indices) == 2 and (line := matrix_line(x, *indices)):
        data, names = x.data[line].copy(), dimnames_of(x)[indices[1] is MISSING]
        if len(data) > 1 and not is_object(x):
            return x.kind(data, None if names is None else {"names": names})
    x = box(x)
    if isinstance(x, Call):
        parts = extract(call_as_list(x), indices)
        return list_as_call(parts) if len(parts) else None
    if x is None:
        return None
    if not isinstance(x, Vector):
        raise not_subsettable(x)
    if len(indices) > 1:
        return _extract_block(x, indices, drop)
    return x if not indices or indices[0] is MISSING else _extract_flat(x, indices[0], drop)


def cell_position(x: Vector, indices: Sequence[Value]) -> int:
    """The flat position of `x[[i, j, ...]]`."""
    dim = dim_of(x)
    if dim is None or len(dim) != len(indices):
        raise RError("incorrect number of subscripts")
    position, stride = 0, 1
    for index, extent, names in zip(indices, dim, dimnames_of(x), strict=True):
        at = select_one(index, extent, names)
        if not 0 <= at < extent:
            raise out_of_bounds()
        position, stride = position + at * stride, stride * extent
    return position


def environment_key(indices: Sequence[Value]) -> str:
    if len(indices) != 1 or type_of(indices[0]) != "character" or length(indices[0]) != 1:
        raise RError("wrong arguments for subsetting an environment")
    return as_string(indices[0])


def extract_element(x: Value, indices: Sequence[Value], *, exact: bool = True) -> Any:
    """`x[[...]]` without dispatch."""
    x = box(x)
    if isinstance(x, Environment):
        return x.get(environment_key(indices))
    if isinstance(x, Call):
        x = call_as_list(x)
    if x is None:
        return None
    if not isinstance(x, Vector):
        raise not_subsettable(x)
    if not indices:
        raise RError("no index specified")
    if len(indices) > 1:
        return x.element(cell_position(x, indices))
    index = indices[0]
    if isinstance(x, List) and isinstance(index, Atomic) and len(index) > 1:
        return _extract_path(x, index.elements(), exact)
    at = select_one(index, len(x), names_attr(x), exact=exact)
    by_name = type_of(index) == "character"
    if isinstance(x, List) and (at < 0 or (by_name and at >= len(x))):
        return None
    if not 0 <= at < len(x):
        raise out_of_bounds()
    item = x.element(at)
    return box(item).with_attrs(kept_attrs(x, "levels", "class")) if is_factor(x) else item


def _extract_path(x: Value, path: Sequence[Value], exact: bool) -> Value:
    for level, step in enumerate(path[:-1], 1):
        if not isinstance(x, List | Call):
            raise RError(f"recursive indexing failed at level {level}\n")
        x = extract_element(x, (step,), exact=exact)
        if x is None:
            raise RError(f"no such index at level {level}")
    return extract_element(x, path[-1:], exact=exact)


def extract_member(x: Value, name: str) -> Any:
    """`x$name` without dispatch: a unique prefix of a list's name is enough."""
    if isinstance(x, Call):
        x = call_as_list(x)
    if isinstance(x, List):
        names = names_of(x) or ()
        at = partial_match(name, names)
        if at is not None and names[at] != name and option("warnPartialMatchDollar"):
            warn(f"partial match of '{name}' to '{names[at]}'")
        return None if at is None else x.data[at]
    if isinstance(x, Environment):
        return x.get(name)
    if x is None:
        return None
    if isinstance(box(x), Atomic):
        raise RError("$ operator is invalid for atomic vectors")
    if type_of(x) == "S4":
        raise RError("$ operator not defined for this S4 class")
    raise not_subsettable(x)
