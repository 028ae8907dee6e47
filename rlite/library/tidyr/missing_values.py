"""Dropping, replacing and filling in missing values."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, LazyDots, Promise, builtin
from rlite.library.rlang.capturing import capture
from rlite.library.rlang.conditions import abort, check_dots_empty, described
from rlite.library.tidyr.tables import Table
from rlite.library.vctrs.frames import frame_of
from rlite.library.vctrs.groups import Grouping, grouping_by, grouping_of, is_grouped
from rlite.library.vctrs.slices import (
    assign,
    checked_vector,
    complete,
    is_list,
    missing,
    size,
    take,
)
from rlite.library.vctrs.types import cast, is_unspecified
from rlite.values import Array, List, Value, is_data_frame


@builtin("drop_na(data, ...)")
def drop_na(data: Value, dots: LazyDots) -> Value:
    """Drop the rows with a missing value in any of the columns in `...`, or in any at all."""
    table = Table(data)
    names = (table.chosen(dots) if len(dots) else []) or list(table.columns)
    return table.at_rows(np.flatnonzero(complete(frame_of(table.pairs(names), table.rows))))


def with_replacement(
    x: Any, value: Value, name: str | None = None, where: Array | None = None
) -> Any:
    """`x` with `value` for its missing elements, or for those of them that `where` marks."""
    labels = ("replace", "data") if name is None else (f"replace${name}", f"data${name}")
    if size(value) != 1:
        abort(f"Replacement for `{name or 'data'}` must be length 1, not length {size(value)}.")
    absent = np.flatnonzero(missing(x) if where is None else missing(x) & where)
    if not len(absent):
        return x
    if is_unspecified(x):
        x = cast(x, value)
    return assign(x, absent, cast(value, x, *labels))


@builtin("replace_na(data, replace, ...)")
def replace_na(data: Value, replace: Value, dots: LazyDots) -> Value:
    """Put `replace` for the missing values of a vector; for a frame it is a list, by column name."""
    check_dots_empty(dots)
    if not is_data_frame(data):
        return None if data is None else with_replacement(checked_vector(data, "data"), replace)
    if not isinstance(replace, List) or not is_list(replace):
        abort(f"`replace` must be a list, not {described(replace)}.")
    table = Table(data)
    new = {
        name: [(name, with_replacement(table.columns[name], value, name))]
        for name, value in replace.items()
        if name in table.columns
    }
    return table.alike(table.replaced(new))


def _filled(column: Any, grouping: Grouping, upward: bool) -> Any:
    absent = missing(column)
    if not absent.any():
        return column
    rows = grouping.order[::-1] if upward else grouping.order
    codes = grouping.codes[rows]
    stays = ~absent[rows]
    stays[1:] |= codes[1:] != codes[:-1]
    sources = np.empty(len(rows), np.intp)
    sources[rows] = rows[np.maximum.accumulate(np.where(stays, np.arange(len(rows)), 0))]
    return take(column, sources)


@builtin('fill(data, ..., .by = NULL, .direction = c("down", "up", "downup", "updown"))')
def fill(data: Value, dots: LazyDots, by: Promise, direction: Choice) -> Value:
    """Carry values over the missing ones below (or above) them, within each group or `.by`."""
    table, keys = Table(data), capture(by)
    if not keys.is_null and is_grouped(data):
        abort("Can't supply `.by` when `data` is a grouped data frame.")
    grouping = (
        grouping_of(table.frame) if keys.is_null else grouping_by(table.frame, table.chosen(keys))
    )
    columns = dict(table.columns)
    for name in table.chosen(dots):
        for upward in {
            "down": [False],
            "up": [True],
            "downup": [False, True],
            "updown": [True, False],
        }[direction]:
            columns[name] = _filled(columns[name], grouping, upward)
    return table.alike(list(columns.items()))
