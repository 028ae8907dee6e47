"""The size of a vector, and taking, recycling and replacing its observations.

A data frame or a matrix is a vector of rows. Positions are zero-based.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.vctrs.errors import labels_for, ticked, vctrs_error
from rlite.library.vctrs.frames import frame_of, text_row_names
from rlite.library.vctrs.names import repaired
from rlite.values import (
    NA_INT,
    Array,
    Atomic,
    Call,
    Character,
    Environment,
    Expression,
    Function,
    List,
    Symbol,
    Value,
    Vector,
    array_attrs,
    box,
    dim_of,
    dimnames_of,
    integer,
    is_data_frame,
    length,
    names_of,
    old_class,
    other_attrs,
    row_count,
)
from rlite.values.grouping import missing_elements, pieces

# Classes whose attributes describe the type, and never single elements.
PLAIN_CLASSES = frozenset(
    ("factor", "ordered", "Date", "POSIXct", "difftime", "hms", "vctrs_list_of", "AsIs", "glue")
)
_SCALARS = (float, int, str, bool)


def is_list(x: Value) -> bool:
    if type(x) is not List:
        return False
    classes = old_class(x)
    return not classes or classes == ["AsIs"] or ("list" in classes and not is_data_frame(x))


def is_vector(x: Value) -> bool:
    if isinstance(x, Atomic) or type(x) in _SCALARS:
        return True
    if not isinstance(x, List) or isinstance(x, Expression):
        return False
    classes = old_class(x)
    return not classes or classes[-1] in ("data.frame", "list", "AsIs", "POSIXt", "vctrs_vctr")


def _scalar_kind(x: Value) -> str:
    if x is None:
        return "`NULL`"
    if classes := old_class(x):
        return f"a <{'/'.join(classes)}> object"
    kinds = {Function: "a function", Environment: "an environment", Symbol: "a symbol"}
    kinds |= {Call: "a call", Expression: "an expression vector"}
    return next((text for kind, text in kinds.items() if isinstance(x, kind)), "a scalar")


def checked_vector(x: Value, arg: str = "x") -> Any:
    """`x` boxed, and with POSIXlt made POSIXct, if it is a vector."""
    if isinstance(x, Atomic):
        return x
    if not is_vector(x):
        message = f"{ticked(arg) or 'Input '}must be a vector, not {_scalar_kind(x)}."
        raise vctrs_error(message, "scalar_type")
    if type(x) is List and x.attrs and "POSIXlt" in old_class(x):
        return box(invoke("as.POSIXct", x))
    return box(x)


def size(x: Value, arg: str = "x") -> int:
    if isinstance(x, Atomic):
        return row_count(x) if x.attrs else len(x)
    return 0 if x is None else row_count(checked_vector(x, arg))


def _bare_take(x: Vector, positions: Array, padded: bool) -> Any:
    if isinstance(x, List):
        return x.take(positions, padded=padded)
    if not padded:
        return type(x)(x.data.take(positions))
    if len(x) > len(positions):
        return x.take(positions, padded=True)
    return type(x)(np.concatenate([x.data, x.filled(1).data]).take(positions))


def _taken_names(names: Any, positions: Array, padded: bool) -> Character:
    taken = _bare_take(box(names), positions, padded)
    return Character(np.where(positions < 0, "", taken.data)) if padded else taken


def _take_rows(x: List, positions: Array, padded: bool) -> List:
    columns = [take(column, positions, padded) for column in x.data]
    labels = text_row_names(x)
    if labels is not None:
        labels = Character(repaired(_taken_names(labels, positions, padded).tolist(), quiet=True))
    pairs = list(zip(names_of(x) or (), columns, strict=False))
    return frame_of(pairs, len(positions) if labels is None else labels, x)


def _take_from_array(x: Vector, dim: tuple[int, ...], positions: Array, padded: bool) -> Any:
    cells = positions + dim[0] * np.arange(math.prod(dim[1:]))[:, None]
    flat = _bare_take(x, np.where(positions < 0, -1, cells).ravel(), padded)
    first, *others = dimnames_of(x)
    labels = [None if first is None else _taken_names(first, positions, padded), *others]
    axes = names_of((x.attrs or {}).get("dimnames"))
    shape = array_attrs((len(positions), *dim[1:]), labels, axes)
    flat.attrs = {**shape, **(other_attrs(x, "dim", "dimnames", "tsp") or {})}
    return flat


def take(x: Any, positions: Array, padded: bool = False) -> Any:
    """The observations at these positions. If `padded`, -1 gives a missing one."""
    x = checked_vector(x)
    attrs = x.attrs
    if not attrs:
        return _bare_take(x, positions, padded)
    classes = old_class(x)
    if "data.frame" in classes:
        return _take_rows(x, positions, padded)
    if "dim" in attrs:
        return _take_from_array(x, dim_of(x) or (), positions, padded)
    if classes and classes[0] not in PLAIN_CLASSES:
        taken = box(invoke("[", x, integer(np.where(positions < 0, NA_INT, positions + 1))))
        if old_class(taken) or "tsp" in attrs:
            return taken
    taken = _bare_take(x, positions, padded)
    if "names" in attrs:
        attrs = {**attrs, "names": _taken_names(attrs["names"], positions, padded)}
    taken.attrs = attrs
    return taken


def is_simple(x: Any) -> bool:
    """Whether it is a boxed vector whose attributes hold for any slice of it."""
    attrs = x.attrs
    if not attrs:
        return True
    classes = old_class(x)
    return not ("names" in attrs or "dim" in attrs or (classes and classes[0] not in PLAIN_CLASSES))


def chop(x: Any, sizes: Array, order: Array | None = None) -> list[Any]:
    """Consecutive pieces of these sizes, after `x` is put in this order."""
    x = checked_vector(x)
    if is_simple(x):
        kind, attrs = type(x), x.attrs
        data = x.data if order is None else _bare_take(x, order, False).data
        return [kind(piece, attrs) for piece in pieces(data, sizes)]
    if is_data_frame(x) and len(x) and text_row_names(x) is None:
        names = names_of(x) or []
        parts = zip(*(chop(column, sizes, order) for column in x.data), strict=True)
        return [
            frame_of(list(zip(names, part, strict=True)), rows, x)
            for part, rows in zip(parts, sizes.tolist(), strict=True)
        ]
    rows = np.arange(size(x)) if order is None else order
    return [take(x, piece) for piece in pieces(rows, sizes)]


def filled(like: Any, count: int) -> Any:
    return take(like, np.full(count, -1), True)


def recycle(x: Any, count: int, arg: str = "") -> Any:
    if x is None:
        return None
    x = checked_vector(x, arg)
    have = size(x)
    if have == count:
        return x
    if have != 1:
        what = f"`{arg}` (size {have})" if arg else f"input of size {have}"
        message = f"Can't recycle {what} to size {count}."
        raise vctrs_error(message, "incompatible_size", "recycle_incompatible_size")
    if isinstance(x, Atomic) and is_simple(x):
        return type(x)(x.data.repeat(count), x.attrs)
    return take(x, np.zeros(count, np.intp))


def common_size(values: Sequence[Any], args: Sequence[str | None] | None = None) -> int:
    """The size that all but NULLs have, or can be recycled to from size 1."""
    found, source = None, 0
    for at, value in enumerate(values):
        if value is None:
            continue
        have = size(value)
        if found is None or (found == 1 and have != 1):
            found, source = have, at
        elif have not in (1, found):
            labels = labels_for(args, len(values))
            message = (
                f"Can't recycle `{labels[source]}` (size {found}) "
                f"to match `{labels[at]}` (size {have})."
            )
            raise vctrs_error(message, "incompatible_size", "incompatible")
    return found or 0


def _missing_parts(x: Any) -> list[Array]:
    x = checked_vector(x)
    if is_data_frame(x):
        return [part for column in x.data for part in _missing_parts(column)]
    flags = (
        np.array([v is None for v in x.data], bool) if isinstance(x, List) else missing_elements(x)
    )
    dim = dim_of(x)
    return [flags] if dim is None else list(flags.reshape(math.prod(dim[1:]), dim[0]))


def missing(x: Any) -> Array:
    """Which observations are missing in every part."""
    parts = _missing_parts(x)
    return parts[0] if len(parts) == 1 else np.all([np.ones(size(x), bool), *parts], axis=0)


def complete(x: Any) -> Array:
    """Which observations are missing in no part."""
    parts = _missing_parts(x)
    return ~(parts[0] if len(parts) == 1 else np.any([np.zeros(size(x), bool), *parts], axis=0))


def assign(x: Any, positions: Array, value: Any) -> Any:
    """`x` with `value`, which is of its type and of size 1 or one for each position, put in."""
    x, value = box(x), box(value)
    if is_data_frame(x):
        columns = [assign(old, positions, new) for old, new in zip(x.data, value.data, strict=True)]
        return List(columns, x.attrs)
    classes = old_class(x)
    if classes and classes[0] not in PLAIN_CLASSES:
        return box(invoke("[<-", x, integer(positions + 1), value=value))
    if isinstance(x, List):
        items = list(x.data)
        news = value.data * len(positions) if length(value) == 1 else value.data
        for at, item in zip(positions.tolist(), news, strict=True):
            items[at] = item
        return List(items, x.attrs)
    data, dim = x.data.copy(), dim_of(x)
    if dim is None:
        data[positions] = value.data
    else:
        width = math.prod(dim[1:])
        data.reshape(width, dim[0])[:, positions] = value.data.reshape(width, size(value))
    return type(x)(data, x.attrs)
