"""Choosing, renaming and moving columns."""

from __future__ import annotations

from rlite.engine import LazyDots, Promise, builtin, invoke
from rlite.library.dplyr.checks import checked_frame
from rlite.library.dplyr.results import selected
from rlite.library.rlang.capturing import capture
from rlite.library.rlang.conditions import abort, check_dots_empty, described, inform
from rlite.library.rlang.functions import as_function
from rlite.library.rlang.quosures import Quosure
from rlite.library.tidyselect.selection import eval_rename, eval_select, select_one
from rlite.library.vctrs.groups import group_vars
from rlite.library.vctrs.names import repaired
from rlite.values import (
    List,
    Value,
    as_strings,
    character,
    is_character,
    length,
    names_of,
)


def with_keys(data: List, chosen: dict[str, int]) -> List:
    """The chosen columns, after any keys that are not among them."""
    names = names_of(data) or []
    left_out = {key: names.index(key) for key in group_vars(data) if key in names}
    left_out = {
        key: at for key, at in left_out.items() if at not in chosen.values() and key not in chosen
    }
    if left_out:
        inform("Adding missing grouping variables: " + ", ".join(f"`{key}`" for key in left_out))
    return selected(data, {**left_out, **chosen})


@builtin("select(.data, ...)", dispatch=True)
def select(data: Value, dots: LazyDots) -> Value:
    """Keep the columns that `...` selects, in that order and under any new names.

    > dplyr::select(head(women, 1), kg = weight)
       kg
    1 115
    """
    frame = checked_frame(data, "select")
    return with_keys(frame, eval_select(dots, frame))


def renamed(data: List, changes: dict[int, str]) -> List:
    names = [changes.get(at, name) for at, name in enumerate(names_of(data) or ())]
    return selected(data, {name: at for at, name in enumerate(repaired(names, "check_unique"))})


@builtin("rename(.data, ...)", dispatch=True)
def rename(data: Value, dots: LazyDots) -> Value:
    """Rename columns, as `new = old`."""
    frame = checked_frame(data, "rename")
    return renamed(frame, {at: name for name, at in eval_rename(dots, frame).items()})


@builtin("rename_with(.data, .fn, .cols = everything(), ...)", dispatch=True)
def rename_with(
    data: Value, function: Value, columns: Promise | None = None, dots: LazyDots = LazyDots()
) -> Value:
    """Rename the columns `.cols` by what `.fn` makes of their names."""
    frame = checked_frame(data, "rename_with")
    names = names_of(frame) or []
    everything = columns is None
    places = (
        range(len(names))
        if everything
        else eval_select(columns, frame, allow_rename=False).values()
    )
    new = invoke(as_function(function), character([names[at] for at in places]), dots)
    if not is_character(new):
        abort(f"`.fn` must return a character vector, not {described(new)}.")
    if length(new) != len(places):
        abort(f"`.fn` must return a vector of length {len(places)}, not {length(new)}.")
    return renamed(frame, dict(zip(places, as_strings(new), strict=True)))


def relocated(data: List, moved: dict[str, int], before: Quosure, after: Quosure) -> dict[str, int]:
    """All columns in their new order. The moved ones go first, unless a place is given."""
    if not before.is_null and not after.is_null:
        abort("Can't supply both `.before` and `.after`.")
    if not after.is_null:
        cut = max(eval_select(after, data).values(), default=len(data) - 1) + 1
    else:
        cut = 0 if before.is_null else min(eval_select(before, data).values(), default=0)
    new_names = {at: name for name, at in moved.items()}
    others = [(name, at) for at, name in enumerate(names_of(data) or ()) if at not in new_names]
    pairs = [
        *(pair for pair in others if pair[1] < cut),
        *((name, at) for at, name in new_names.items()),
        *(pair for pair in others if pair[1] >= cut),
    ]
    repaired([name for name, _ in pairs], "check_unique")
    return dict(pairs)


@builtin("relocate(.data, ..., .before = NULL, .after = NULL)", dispatch=True)
def relocate(data: Value, dots: LazyDots, before: Promise, after: Promise) -> Value:
    """Move the selected columns to the front, or `.before` or `.after` others."""
    frame = checked_frame(data, "relocate")
    return selected(
        frame, relocated(frame, eval_select(dots, frame), capture(before), capture(after))
    )


@builtin("pull(.data, var = -1, name = NULL, ...)", dispatch=True)
def pull(data: Value, column: Promise, name: Promise, dots: LazyDots) -> Value:
    """One column as a vector, by default the last, perhaps named by the column `name`."""
    frame = checked_frame(data, "pull")
    check_dots_empty(dots)
    values = frame.data[select_one(column, frame)]
    if name.expr is None or capture(name).is_null:
        return values
    return invoke("setNames", values, frame.data[select_one(name, frame)])
