"""Adding and changing columns: `mutate` and `transmute`."""

from __future__ import annotations

from typing import Any

from rlite.engine import Choice, LazyDots, Promise, builtin
from rlite.library.dplyr.across import batches
from rlite.library.dplyr.checks import checked_frame
from rlite.library.dplyr.columns import relocated
from rlite.library.dplyr.results import with_columns
from rlite.library.dplyr.scope import Scope, by_names
from rlite.library.dplyr.spreads import Spread
from rlite.library.rlang.capturing import capture, capture_dots
from rlite.library.rlang.conditions import abort
from rlite.library.rlang.quosures import Quosure
from rlite.library.vctrs.frames import columns_of
from rlite.library.vctrs.groups import group_vars
from rlite.values import List, Value, is_data_frame, names_of

Arguments = list[tuple[str | None, Quosure]]


def compute_columns(scope: Scope, arguments: Arguments) -> list[str]:
    """Evaluate the arguments into the scope's columns. Gives the names that were set and remain."""
    made: dict[str, None] = {}
    with scope.running():
        for steps in batches(scope, arguments):
            results: dict[str, Any] = {}
            for name, quosure, scope.column in steps:
                label = name or quosure.label
                column = scope.column_for(quosure, label)
                if name is None and is_data_frame(column):
                    results.update(columns_of(column))
                elif name is not None or column is not None:
                    results[label] = column
            for name, column in results.items():
                scope.set(name, None if column is None else Spread(column, scope.grouping))
                made[name] = None
    return [name for name in made if name in scope.columns]


def _in_original_order(scope: Scope) -> dict[str, Any]:
    names = dict.fromkeys([*(names_of(scope.data) or ()), *scope.columns])
    return {name: scope.columns[name].value for name in names if name in scope.columns}


def mutated(data: List, arguments: Arguments, verb: str = "mutate") -> tuple[List, list[str]]:
    """`data` with the columns computed, and their names."""
    scope = Scope(data, verb)
    made = compute_columns(scope, arguments)
    return with_columns(data, _in_original_order(scope)), made


@builtin(
    'mutate(.data, ..., .by = NULL, .keep = c("all", "used", "unused", "none"), '
    ".before = NULL, .after = NULL)",
    dispatch=True,
)
def mutate(
    data: Value, dots: LazyDots, by: Promise, keep: Choice, before: Promise, after: Promise
) -> Value:
    """Add, change or (with NULL) remove columns, computing within each group or by `.by`.

    `.keep` says which other columns stay, and `.before` or `.after` where the new ones go.

    > dplyr::mutate(data.frame(x = 1:2), y = x * 10)
      x  y
    1 1 10
    2 2 20
    """
    frame = checked_frame(data, "mutate")
    scope = Scope(frame, "mutate", by_names(frame, by))
    original = set(scope.columns)
    made = compute_columns(scope, capture_dots(dots))
    for key in group_vars(frame):
        if key not in scope.columns:
            abort(f"`vars` missing from `data`: `{key}`.")
    columns = _in_original_order(scope)
    if before.expr is not None or after.expr is not None:
        fresh = {name: at for at, name in enumerate(columns) if name not in original}
        places = relocated(with_columns(frame, columns), fresh, capture(before), capture(after))
        columns = {name: columns[name] for name in places}
    if keep != "all":
        needed = {*made, *scope.keys}
        columns = {
            name: column
            for name, column in columns.items()
            if name in needed or (keep != "none" and (name in scope.used) == (keep == "used"))
        }
    return with_columns(frame, columns)


def transmuted(data: List, arguments: Arguments) -> List:
    frame, made = mutated(data, arguments, "transmute")
    columns = columns_of(frame)
    names = [*(key for key in group_vars(frame) if key not in made), *made]
    return with_columns(frame, {name: columns[name] for name in names})


@builtin("transmute(.data, ...)", dispatch=True)
def transmute(data: Value, dots: LazyDots) -> Value:
    """Like `mutate`, but keeps only the keys and the columns that it names, in that order."""
    for name in (".keep", ".before", ".after"):
        if name in dots.names:
            abort(f"The `{name}` argument is not supported.")
    return transmuted(checked_frame(data, "transmute"), capture_dots(dots))
