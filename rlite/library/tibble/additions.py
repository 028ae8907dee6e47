"""Adding rows and columns to a data frame, and moving its row names."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, alias, builtin, invoke
from rlite.library.rlang.conditions import abort, listed
from rlite.library.tibble.frames import built_columns, make_tibble, repaired_names
from rlite.library.tibble.printing import checked_frame
from rlite.library.tibble.subsetting import like
from rlite.library.vctrs.combining import bind_rows
from rlite.library.vctrs.frames import text_row_names
from rlite.library.vctrs.groups import is_grouped
from rlite.library.vctrs.slices import recycle, take
from rlite.values import (
    Value,
    as_int,
    as_string,
    automatic_row_names,
    has_automatic_row_names,
    integer,
    is_character,
    is_data_frame,
    names_of,
    row_count,
    row_labels,
    with_attr,
)


def _place(before: Value, after: Value, count: int, names: list[Any]) -> int:
    """How many stay in front of what is added."""
    if before is not None and after is not None:
        abort("Can't specify both `.before` and `.after`.")
    given = after if before is None else before
    if given is None:
        return count
    if is_character(given) and as_string(given) not in names:
        abort(f"Can't find column `{as_string(given)}` in `.data`.")
    at = (
        names.index(as_string(given)) + 1
        if is_character(given)
        else as_int(invoke("min", given, count + 1))
    )
    return min(max(at - (before is not None), 0), count)


@builtin("add_row(.data, ..., .before = NULL, .after = NULL)")
def add_row(data: Value, dots: LazyDots, before: Value, after: Value) -> Value:
    """Add rows at the end, or `.before` or `.after` a row. Columns that are left out get NA."""
    frame = checked_frame(data, ".data")
    if is_grouped(frame):
        abort("Can't add rows to grouped data frames.")
    columns, rows = built_columns(dots)
    unknown = [f"`{name}`" for name, _ in columns if name not in (names_of(frame) or ())]
    if unknown:
        abort(
            "New rows can't add columns.",
            ("x", f"Can't find column{'s' * (len(unknown) > 1)} {listed(unknown)} in `.data`."),
        )
    count = row_count(frame)
    at = _place(before, after, count, [])
    joined = bind_rows([frame, make_tibble(columns, 1 if rows is None else rows)])
    return take(joined, np.r_[:at, count : row_count(joined), at:count])


alias("add_case", "add_row")


@builtin('add_column(.data, ..., .before = NULL, .after = NULL, .name_repair = "check_unique")')
def add_column(data: Value, dots: LazyDots, before: Value, after: Value, repair: Value) -> Value:
    """Add columns at the end, or `.before` or `.after` a column."""
    frame = checked_frame(data, ".data")
    (added, rows), count = built_columns(dots), row_count(frame)
    if rows not in (None, 1, count):
        subject = "New columns have" if len(added) > 1 else "New column has"
        abort(
            "New columns must be compatible with `.data`.",
            ("x", f"{subject} {rows} rows."),
            ("i", f"`.data` has {count} row{'s' * (count != 1)}."),
        )
    columns = frame.items()
    at = _place(before, after, len(frame), names_of(frame) or [])
    columns[at:at] = [(name, recycle(value, count)) for name, value in added]
    names = repaired_names([name for name, _ in columns], repair)
    return like(frame, names, [value for _, value in columns])


@builtin("has_rownames(.data)")
def has_rownames(data: Value) -> bool:
    """Whether a data frame has row names other than the automatic numbers."""
    return is_data_frame(data) and row_count(data) > 0 and not has_automatic_row_names(data)


@builtin("remove_rownames(.data)")
def remove_rownames(data: Value) -> Any:
    """The data frame with its rows numbered afresh."""
    return with_attr(
        checked_frame(data, ".data"), "row.names", automatic_row_names(row_count(data))
    )


def _with_first(data: Value, name: str, column: Any) -> Value:
    frame = remove_rownames(data)
    return like(
        frame,
        repaired_names([name, *(names_of(frame) or ())], "check_unique"),
        [column, *frame.data],
    )


@builtin('rownames_to_column(.data, var = "rowname")')
def rownames_to_column(data: Value, name: str) -> Value:
    """Move the row names into a first column."""
    return _with_first(data, name, row_labels(checked_frame(data, ".data")))


@builtin('rowid_to_column(.data, var = "rowid")')
def rowid_to_column(data: Value, name: str) -> Value:
    """Number the rows in a first column, and drop the row names."""
    return _with_first(data, name, integer(np.arange(1, row_count(data) + 1)))


@builtin('column_to_rownames(.data, var = "rowname")')
def column_to_rownames(data: Value, name: str) -> Value:
    """A plain data frame whose row names are the column `var`."""
    frame = checked_frame(data, ".data")
    if text_row_names(frame) is not None:
        abort("`.data` must be a data frame without row names.")
    if name not in (names_of(frame) or ()):
        abort(f"Can't find column `{name}` in `.data`.")
    plain = invoke("row.names<-", invoke("as.data.frame", frame), value=frame.get(name))
    return invoke("[[<-", plain, name, value=None)
