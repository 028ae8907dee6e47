"""Handing each group to a function, or keeping it as a data frame of its own."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Invisible, LazyDots, builtin, invoke
from rlite.library.dplyr.checks import checked_frame
from rlite.library.dplyr.grouping import regrouped
from rlite.library.rlang.capturing import capture_dots
from rlite.library.rlang.conditions import abort, warning
from rlite.library.rlang.functions import as_function
from rlite.library.rlang.masks import eval_tidy
from rlite.library.vctrs.combining import bind_rows
from rlite.library.vctrs.frames import columns_of, frame_of
from rlite.library.vctrs.groups import (
    drops_empty_groups,
    group_vars,
    grouped,
    grouping_of,
    is_grouped,
    is_rowwise,
    reconstructed,
    row_by_row,
)
from rlite.library.vctrs.lists import list_of
from rlite.library.vctrs.slices import chop, is_list, size, take
from rlite.library.vctrs.types import ptype
from rlite.values import (
    Closure,
    List,
    Value,
    character,
    class_of,
    is_data_frame,
    names_of,
)


def _parts(data: List, keep: bool) -> List:
    """A tibble for each group, as a `list_of`."""
    keys, grouping = group_vars(data), grouping_of(data)
    table = frame_of(
        {n: x for n, x in columns_of(data).items() if keep or n not in keys}, size(data)
    )
    return list_of(chop(table, grouping.sizes, grouping.order), ptype(table))


def _keyed(data: Value, dots: LazyDots, verb: str) -> Any:
    frame = checked_frame(data, verb)
    if not len(dots):
        return frame
    if is_grouped(frame) or is_rowwise(frame):
        if verb == "nest_by":
            abort(
                "Can't re-group while nesting",
                ("i", "Either `ungroup()` first or don't supply arguments to `nest_by()`"),
            )
        warning(
            f"Calling `{verb}()` on a grouped data frame ignores `...`. "
            "Please use `group_by(..., .add = TRUE)` first."
        )
        return frame
    return regrouped(frame, capture_dots(dots), False, None)


@builtin("group_split(.tbl, ..., .keep = TRUE)", dispatch=True)
def group_split(data: Value, dots: LazyDots, keep: bool) -> Value:
    """A list with a tibble for each group. `.keep = FALSE` leaves out the keys."""
    return _parts(_keyed(data, dots, "group_split"), keep)


def _nested(frame: List, key: str, keep: bool) -> List:
    return frame_of({**grouping_of(frame).key_columns, key: _parts(frame, keep)})


@builtin('group_nest(.tbl, ..., .key = "data", keep = FALSE)', dispatch=True)
def group_nest(data: Value, dots: LazyDots, key: str, keep: bool) -> Value:
    """A row for each group, with its keys, and its rows in the list column `.key`."""
    frame = _keyed(data, dots, "group_nest")
    return _nested(frame, key, keep) if is_grouped(frame) else frame_of({key: List([frame])})


@builtin('nest_by(.data, ..., .key = "data", .keep = FALSE)', dispatch=True)
def nest_by(data: Value, dots: LazyDots, key: str, keep: bool) -> Value:
    """Like `group_nest`, but gives a row-wise data frame."""
    frame = _keyed(data, dots, "nest_by")
    return row_by_row(_nested(frame, key, keep), group_vars(frame))


def _mapped(frame: List, function: Value, dots: LazyDots, keep: bool) -> list[Any]:
    callee, keys = as_function(function), grouping_of(frame).keys
    if (
        isinstance(callee, Closure)
        and len(callee.code.parameters) < 2
        and "..." not in callee.code.parameters
    ):
        abort(
            "`.f` must accept at least two arguments.",
            ("i", "You can use `...` to absorb unused components."),
        )
    parts = _parts(frame, keep).data if is_grouped(frame) or is_rowwise(frame) else [frame]
    return [invoke(callee, part, take(keys, np.array([at])), dots) for at, part in enumerate(parts)]


@builtin("group_map(.data, .f, ..., .keep = FALSE)", dispatch=True)
def group_map(data: Value, function: Value, dots: LazyDots, keep: bool) -> Value:
    """A list of what `.f` gives for each group's rows (`.x`) and keys (`.y`)."""
    return List(_mapped(checked_frame(data, "group_map"), function, dots, keep))


@builtin("group_walk(.data, .f, ..., .keep = FALSE)")
def group_walk(data: Value, function: Value, dots: LazyDots, keep: bool) -> Invisible:
    """Like `group_map`, for the side effects; gives the data back invisibly."""
    group_map(data, function, dots, keep)
    return Invisible(data)


def _labelled(frame: List, results: list[Any]) -> List:
    """The groups' results, stacked, after the keys that they lack."""
    bound = bind_rows(results)
    groups = np.arange(len(results)).repeat(list(map(size, results)))
    columns, keys = columns_of(bound), grouping_of(frame).key_columns
    labels = {name: take(key, groups) for name, key in keys.items() if name not in columns}
    return frame_of({**labels, **columns}, len(groups))


@builtin("group_modify(.data, .f, ..., .keep = FALSE)", dispatch=True)
def group_modify(data: Value, function: Value, dots: LazyDots, keep: bool) -> Value:
    """Replace each group by the data frame that `.f` makes of its rows (`.x`) and keys (`.y`)."""
    frame = checked_frame(data, "group_modify")
    if not is_grouped(frame):
        return invoke(as_function(function), frame, grouping_of(frame).keys, dots)
    results, keys = _mapped(frame, function, dots, keep), group_vars(frame)
    for result in results:
        if not is_data_frame(result):
            abort("The result of `.f` must be a data frame.")
        if clashes := [key for key in keys if key in (names_of(result) or ())]:
            abort(
                f"The returned data frame cannot contain the original grouping variables: "
                f"{', '.join(clashes)}."
            )
    return grouped(_labelled(frame, results), keys, drops_empty_groups(frame))


@builtin("do(.data, ...)", dispatch=True)
def do(data: Value, dots: LazyDots) -> Value:
    """Evaluate with `.` as each group: one expression for a data frame, or named ones for anything."""
    frame, arguments = checked_frame(data, "do"), capture_dots(dots)
    named = [bool(name) for name, _ in arguments]
    if any(named) != all(named):
        abort("Arguments must either be all named or all unnamed.")
    if len(named) > 1 and not any(named):
        abort(f"Can only supply one unnamed argument, not {len(named)}.")
    parts = _parts(frame, True).data if is_grouped(frame) or is_rowwise(frame) else [frame]
    if is_rowwise(frame):
        cells = ([x.data[0] if is_list(x) else x for x in part.data] for part in parts)
        parts = [List(row, {"names": character(names_of(frame) or ())}) for row in cells]
    results = [
        [eval_tidy(quosure, {".": part, ".data": part}) for _, quosure in arguments]
        for part in parts
    ]
    keys = grouping_of(frame).key_columns
    if all(named):
        lists = {
            str(name): List([row[at] for row in results]) for at, (name, _) in enumerate(arguments)
        }
        table = frame_of({**keys, **lists}, len(parts))
        return row_by_row(table) if is_grouped(frame) or is_rowwise(frame) else table
    for number, (result,) in enumerate(results, 1):
        if not is_data_frame(result):
            abort(f"Results {number} must be data frames, not {'/'.join(class_of(result))}.")
    if not is_grouped(frame) and not is_rowwise(frame):
        return results[0][0]
    tables = [result for (result,) in results]
    return reconstructed(
        bind_rows(tables) if is_rowwise(frame) else _labelled(frame, tables), frame
    )
