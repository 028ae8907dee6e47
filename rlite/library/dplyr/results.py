"""Building a verb's result from its input, with the class and the groups that it should keep."""

from __future__ import annotations

from typing import Any

from rlite.library.vctrs.frames import bare_frame, columns_of, frame_of
from rlite.library.vctrs.groups import (
    drops_empty_groups,
    group_vars,
    grouping_of,
    is_grouped,
    is_rowwise,
    reconstructed,
    row_by_row,
    with_grouping,
)
from rlite.library.vctrs.slices import take
from rlite.values import (
    Array,
    Character,
    List,
    attrs_of,
    inherits,
    is_atomic,
    old_class,
    other_attrs,
    row_count,
    with_attr,
)


def _lasting_attrs(data: List) -> dict[str, Any]:
    """How readr read a file says nothing about other columns."""
    attrs = attrs_of(data)
    if "spec" not in attrs or not inherits(data, "spec_tbl_df"):
        return attrs
    classes = Character([name for name in old_class(data) if name != "spec_tbl_df"])
    return {**(other_attrs(data, "spec", "problems") or {}), "class": classes}


def with_columns(data: List, columns: dict[str, Any]) -> List:
    """Other columns for the same rows. Groups are made anew only if a key has changed."""
    frame = List(
        list(columns.values()), {**_lasting_attrs(data), "names": Character(list(columns))}
    )
    keys = group_vars(data)
    if keys:
        old = columns_of(data)
        if any(columns.get(key) is not old.get(key) for key in keys):
            return reconstructed(frame, data)
    return frame


def with_rows(data: List, rows: Array, preserve: bool = False) -> List:
    """These rows of it. With `preserve`, groups that lose all their rows stay."""
    chosen = take(data, rows)
    if is_rowwise(data):
        return row_by_row(chosen, group_vars(data))
    if not is_grouped(data):
        return chosen
    drop = drops_empty_groups(data)
    return with_grouping(chosen, grouping_of(data).of_rows(rows, preserve or not drop), drop)


def fresh_frame(data: List, columns: dict[str, Any], rows: int) -> List:
    """A tibble if `data` is one, or else a plain data frame."""
    if inherits(data, "tbl_df"):
        return frame_of(columns, rows)
    unnamed = {n: with_attr(x, "names", None) if is_atomic(x) else x for n, x in columns.items()}
    return bare_frame(unnamed, rows)


def renamed_groups(data: List, new_names: dict[str, str]) -> List:
    """`data` with its keys renamed in the table of groups alone."""
    if all(new_names.get(key, key) == key for key in group_vars(data)):
        return data
    table = attrs_of(data)["groups"]
    names = Character([*(new_names.get(key, key) for key in group_vars(data)), ".rows"])
    return with_attr(data, "groups", with_attr(table, "names", names))


def selected(data: List, chosen: dict[str, int]) -> List:
    """The columns at these positions, under these names. The keys must be among them."""
    old = list(columns_of(data))
    attrs = {**_lasting_attrs(data), "names": Character(list(chosen))}
    frame = List([data.data[at] for at in chosen.values()], attrs)
    new_names = {old[at]: name for name, at in reversed(chosen.items())}
    return renamed_groups(frame, new_names)


def as_tibble(data: List) -> List:
    """Without groups or row names."""
    return frame_of(columns_of(data), row_count(data))
