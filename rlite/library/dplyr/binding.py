"""Binding data frames, and treating their rows as sets."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, builtin, catching, invoke
from rlite.engine.conditions import condition_message
from rlite.library.dplyr.checks import checked_frame, deprecated
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, check_dots_empty
from rlite.library.rlang.functions import as_function
from rlite.library.vctrs import combining
from rlite.library.vctrs.errors import in_words
from rlite.library.vctrs.frames import columns_of, frame_of
from rlite.library.vctrs.groups import reconstructed
from rlite.library.vctrs.keys import group_ids, match
from rlite.library.vctrs.names import repaired
from rlite.library.vctrs.slices import checked_vector, common_size, is_list, recycle, size, take
from rlite.library.vctrs.types import cast_common
from rlite.values import (
    Atomic,
    Character,
    List,
    Value,
    as_strings,
    attr,
    box,
    character,
    dim_of,
    dimnames_of,
    inherits,
    integer,
    is_character,
    is_data_frame,
    is_matrix,
    length,
    make_list,
    names_of,
    with_attr,
    with_attrs,
)


def _flat_items(given: list[tuple[Any, Any]], named_too: bool) -> list[tuple[str | None, Any]]:
    """With the elements of lists in their places. A named list may be the columns of one table."""
    items: list[tuple[str | None, Any]] = []
    for name, value in given:
        opened = is_list(value) and (named_too or not all(names_of(value) or [""]))
        items += value.items() if opened else [(name, value)]
    return [(name, box(value)) for name, value in items if value is not None]


def _matrix_columns(x: Any) -> list[tuple[str, Any]]:
    rows, count = dim_of(x) or (0, 0)
    names = dimnames_of(x)[1]
    cells = np.arange(rows * count).reshape(count, rows)
    return [("" if names is None else names.data[at], x.take(cells[at])) for at in range(count)]


def _as_rows(value: Any, number: int) -> List:
    if is_data_frame(value):
        return value
    names = names_of(value)
    if isinstance(value, List) and (names or not len(value)):
        columns = [(name, box(each)) for name, each in value.items() if each is not None]
        rows = common_size([each for _, each in columns], [name for name, _ in columns])
        return frame_of([(name, recycle(each, rows)) for name, each in columns], rows)
    if not isinstance(value, Atomic) or not names:
        abort(f"Argument {number} must be a data frame or a named atomic vector.")
    bare = with_attr(value, "dimnames" if dim_of(value) else "names", None)
    if inherits(value, "table") and not dim_of(value):  # a summary
        bare = with_attrs(bare, {"dim": integer([len(names)]), "class": character(["table"])})
    return frame_of(
        [(name, take(bare, np.array([at]))) for at, name in enumerate(repaired(names))], 1
    )


def stacked(frames: list[List]) -> List:
    """In the class of the first."""
    bound = combining.bind_rows(frames)
    return reconstructed(bound, frames[0]) if frames else bound


@builtin("bind_rows(..., .id = NULL)")
def bind_rows(dots: LazyDots, label: str | None) -> Value:
    """Stack data frames (or lists of them), matching columns by name and filling gaps with NA.

    `.id` names a new column that tells which one each row came from.
    """
    given = dynamic_dots(dots).as_list().items()
    items = _flat_items(
        given[0][1].items() if len(given) == 1 and is_list(given[0][1]) else given, False
    )
    if all(name for name, _ in items) and not all(
        is_data_frame(x) or names_of(x) for _, x in items
    ):
        return _as_rows(make_list([x for _, x in items], names=[name for name, _ in items]), 1)
    frames = [_as_rows(value, number) for number, (_, value) in enumerate(items, 1)]
    bound = combining.bind_rows(frames)
    if label is not None:
        named = all(name for name, _ in items)
        names = [name if named else str(at) for at, (name, _) in enumerate(items, 1)]
        sources = Character(np.array(names, object).repeat(list(map(size, frames))))
        others = {name: x for name, x in columns_of(bound).items() if name != label}
        labels = attr(bound, "row.names")
        bound = frame_of(
            {label: sources, **others}, labels if isinstance(labels, Character) else size(bound)
        )
    return reconstructed(bound, frames[0]) if frames else bound


@builtin('bind_cols(..., .name_repair = c("unique", "universal", "check_unique", "minimal"))')
def bind_cols(dots: LazyDots, repair: Value) -> Value:
    """Put data frames (or vectors) side by side. `.name_repair` says how repeated names are mended."""
    items, frames = _flat_items(dynamic_dots(dots).as_list().items(), True), []
    for name, value in items:
        if is_data_frame(value):
            frames.append(value)
        elif is_matrix(value) and not name:
            frames.append(frame_of(_matrix_columns(value), size(value)))
        else:
            frames.append(frame_of({name or "": checked_vector(value)}))
    how = as_strings(repair)[0] if is_character(repair) and length(repair) else as_function(repair)
    bound = combining.bind_columns(frames, how)
    return reconstructed(bound, frames[0]) if frames else bound


def _comparable(x: Any, y: Any, dots: LazyDots) -> list[Any]:
    """Both, with the same columns in the same order and types."""
    check_dots_empty(dots)
    header, left = "`x` and `y` are not compatible.", names_of(x) or []
    if not is_data_frame(y):
        abort(header, "`y` must be a data frame.")
    right = names_of(y) or []
    if len(left) != len(right):
        abort(header, ("x", f"Different number of columns: {len(left)} vs {len(right)}."))
    if set(left) != set(right):
        only = [
            [f"`{name}`" for name in a if name not in b] for a, b in ((right, left), (left, right))
        ]
        abort(
            header,
            ("x", f"Cols in `y` but not `x`: {in_words(only[0])}."),
            ("x", f"Cols in `x` but not `y`: {in_words(only[1])}."),
        )
    return cast_common([frame_of(columns_of(each), size(each)) for each in (x, y)], ("x", "y"))


def _distinct(frame: List, wanted: Any = None) -> Any:
    firsts = group_ids([frame])[1]
    return take(frame, firsts if wanted is None else firsts[wanted[firsts]])


def _own_rows(x: Any, y: Any, dots: LazyDots, shared: bool) -> Value:
    left, right = _comparable(x, y, dots)
    labels = attr(x, "row.names")
    named = with_attr(left, "row.names", labels) if isinstance(labels, Character) else left
    return reconstructed(_distinct(named, (match(left, right) >= 0) == shared), x)


@builtin("intersect(x, y, ...)", dispatch=True)
def intersect(x: Value, y: Value, dots: LazyDots) -> Value:
    """The distinct rows (or elements) that are in both."""
    return (
        _own_rows(x, y, dots, True) if is_data_frame(x) else invoke("base::intersect", x, y, dots)
    )


@builtin("setdiff(x, y, ...)", dispatch=True)
def setdiff(x: Value, y: Value, dots: LazyDots) -> Value:
    """The distinct rows (or elements) of `x` that are not in `y`."""
    return _own_rows(x, y, dots, False) if is_data_frame(x) else invoke("base::setdiff", x, y, dots)


@builtin("union_all(x, y, ...)", dispatch=True)
def union_all(x: Value, y: Value, dots: LazyDots) -> Value:
    """The rows (or elements) of both, repeated ones included."""
    if not is_data_frame(x):
        check_dots_empty(dots)
        return combining.concatenate([x, y])
    _comparable(x, y, dots)
    return stacked([box(x), box(y)])


@builtin("union(x, y, ...)", dispatch=True)
def union(x: Value, y: Value, dots: LazyDots) -> Value:
    """The distinct rows (or elements) that are in either."""
    if not is_data_frame(x):
        return invoke("base::union", x, y, dots)
    return reconstructed(_distinct(box(union_all(x, y, dots))), box(x))


@builtin("symdiff(x, y, ...)", dispatch=True)
def symdiff(x: Value, y: Value, dots: LazyDots) -> Value:
    """The distinct rows (or elements) that are in just one of the two."""
    return union(setdiff(x, y, dots), setdiff(y, x, dots), dots)


@builtin("setequal(x, y, ...)", dispatch=True)
def setequal(x: Value, y: Value, dots: LazyDots) -> Value:
    """Whether both have the same rows (or elements), in any order and however often."""
    if not is_data_frame(x):
        return invoke("base::setequal", x, y, dots)
    left, right = _comparable(x, y, dots)
    return bool((match(left, right) >= 0).all() and (match(right, left) >= 0).all())


@builtin("all_equal(target, current, ignore_col_order = TRUE, ignore_row_order = TRUE)")
def all_equal(x: Value, y: Value, any_columns: bool, any_rows: bool) -> Value:
    """TRUE if two data frames hold the same rows, or else a text that says how they differ."""
    deprecated("`all_equal()`", "1.1.0", "Please use `all.equal()` instead.")
    left, right = checked_frame(x, "all_equal"), checked_frame(y, "all_equal")
    if not any_columns and names_of(left) != names_of(right):
        return "Same column names, but different order."
    caught, tables = catching(lambda: _comparable(left, right, LazyDots()), "error")
    if caught is not None:
        return condition_message(tables)
    if size(left) != size(right):
        return "Different number of rows."
    ours, theirs = np.split(group_ids([combining.bind_rows(tables)])[0], 2)
    if not np.array_equal(np.sort(ours), np.sort(theirs)):
        return "The rows differ."
    return any_rows or np.array_equal(ours, theirs) or "Same row values, but different order."
