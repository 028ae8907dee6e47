"""Data frames as storage: a named list of columns, with row names."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from rlite.compiled import ccall
from rlite.values.coercion import converted
from rlite.values.core.attributes import attr, dim_of, is_data_frame, length
from rlite.values.core.constructors import (
    box,
    character,
    counted,
    deferred,
    make_list,
    shared_texts,
)
from rlite.values.core.memory import int_at, ready, size
from rlite.values.core.objects import Attrs, Value
from rlite.values.core.vectors import Character, Integer, List, Vector

# Automatic row names are 1:n, recognised by this very (empty) attrs dict. Row names that only
# happen to be 1:n, as after `d[1:3, ]`, are an ordinary integer vector.
_AUTOMATIC: Attrs = {}
# Likewise those that are left of automatic ones. Only Python, which counts from 0, tells them apart.
_ROW_NUMBERS: Attrs = {}
# A host program's way to write whole-number row names as text.
row_speller: ContextVar[Callable[[Vector], Any] | None] = ContextVar("row_speller", default=None)


def automatic_row_names(rows: int) -> Integer:
    names: Any = counted(1, 1, max(rows, 0))
    names.attrs = _AUTOMATIC
    return names


def has_automatic_row_names(frame: Value) -> bool:
    names = attr(frame, "row.names")
    return names is None or names.attrs is _AUTOMATIC or not len(names)


@ccall
def counts_rows(names: Vector) -> bool:
    """Whether row names are places in some frame, and not ids that someone has given."""
    if names.attrs is _AUTOMATIC or names.attrs is _ROW_NUMBERS:
        return True
    if not isinstance(names, Integer):
        return False
    for at in range(ready(names)):
        if int_at(names, at) != at + 1:
            return False
    return size(names) > 0


def numbered_like(names: Vector, *sources: Vector) -> Vector:
    """New row names, marked as places if those that they were taken from are."""
    for source in sources:
        if not counts_rows(source):
            return names
    if isinstance(names, Integer):
        names.attrs = _ROW_NUMBERS
    return names


@ccall
def row_count(x: Value) -> int:
    """R's NROW: the rows of a data frame or an array, or else the length."""
    if is_data_frame(x):
        return length(attr(x, "row.names"))
    return (dim_of(x) or (length(x),))[0]


def row_labels(frame: Value) -> Character:
    """The row names as text; numbers are not written out until someone reads them."""
    names = attr(frame, "row.names")
    if isinstance(names, Character):
        return names
    if names is not None and (spell := row_speller.get()):
        return deferred(Character, length(names), lambda: spell(names))
    return deferred(Character, length(names), lambda: converted(names, Character).data)


def data_frame(
    columns: Mapping[str, Any] | Sequence[tuple[str, Any]],
    row_names: Vector | Sequence[str] | int | None = None,
    classes: Sequence[str] = ("data.frame",),
) -> List:
    """A data frame from columns of equal length (R values or numpy arrays), unchecked.

    `row_names` may be a count, for automatic names on a frame without columns.
    """
    pairs = list(columns.items() if hasattr(columns, "items") else columns)
    values = [box(column) for _, column in pairs]
    if row_names is None:
        row_names = row_count(values[0]) if values else 0
    if isinstance(row_names, int):
        row_names = automatic_row_names(row_names)
    elif not isinstance(row_names, Vector):
        row_names = character(row_names)
    attrs = {"class": shared_texts(*classes), "row.names": row_names}
    return make_list(values, attrs, names=[name for name, _ in pairs])


def rebuilt(
    frame: List, columns: list[Any], names: Sequence[Any] | None = None, row_names: Any = None
) -> List:
    """A frame with other columns, and perhaps other names, that keeps the remaining attributes."""
    attrs = dict(frame.attrs or {})
    if names is not None:
        attrs["names"] = character(names)
    # R sets these last, which shows in `attributes` and `dput`.
    if row_names is not None:
        attrs.pop("row.names", None)
        attrs["row.names"] = row_names
    if "class" in attrs:
        attrs["class"] = attrs.pop("class")
    return List(columns, attrs)
