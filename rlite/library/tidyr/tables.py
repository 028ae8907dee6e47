"""What all of tidyr's verbs do with a frame: open it, choose columns, and build the result."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from rlite.engine import Promise, invoke
from rlite.library.rlang.capturing import capture
from rlite.library.rlang.conditions import abort, described
from rlite.library.rlang.functions import as_function
from rlite.library.tidyselect.selection import select_one, selected_names
from rlite.library.vctrs.frames import columns_of, frame_of, text_row_names
from rlite.library.vctrs.groups import drops_empty_groups, group_vars, grouped, is_grouped
from rlite.library.vctrs.names import repaired
from rlite.library.vctrs.slices import is_list, take
from rlite.values import (
    MISSING,
    Array,
    Character,
    Function,
    List,
    Symbol,
    Value,
    as_string,
    as_strings,
    box,
    checked_length,
    inherits,
    is_character,
    is_data_frame,
    is_object,
    length,
    names_of,
    row_count,
)

Pairs: TypeAlias = list[tuple[str, Any]]


class Table:
    """A data frame that a verb was given."""

    def __init__(self, data: Value, arg: str = "data") -> None:
        if not isinstance(data, List) or not is_data_frame(data):
            abort(f"`{arg}` must be a data frame, not {described(data)}.")
        self.frame, self.columns, self.rows = data, columns_of(data), row_count(data)
        if len(self.columns) < len(data):
            repaired(names_of(data) or [], "check_unique")

    def chosen(self, what: Any, **options: Any) -> list[str]:
        if isinstance(what, Promise) and what.expr is MISSING:
            abort("A selection of columns is absent but must be supplied.")
        return selected_names(what, self.frame, **{"allow_rename": False, **options})

    def one(self, what: Any) -> str:
        return list(self.columns)[select_one(what, self.frame)]

    def pairs(self, names: Iterable[str], rows: Array | None = None) -> Pairs:
        if rows is None:
            return [(name, self.columns[name]) for name in names]
        return [(name, take(self.columns[name], rows)) for name in names]

    def others(self, names: Collection[str]) -> list[str]:
        return [name for name in self.columns if name not in names]

    def replaced(self, new: Mapping[str, Pairs], rows: Array | None = None) -> Pairs:
        """The columns, at these rows, with each one in `new` giving way to its replacements."""
        parts = (new[name] if name in new else self.pairs([name], rows) for name in self.columns)
        return [pair for part in parts for pair in part]

    def tibble(
        self, pairs: Pairs, rows: int, repair: Any = "minimal", lost: Collection[str] = ()
    ) -> List:
        """A tibble, grouped by those of this frame's groups that it still has."""
        frame = frame_of(with_repaired_names(pairs, repair), rows)
        return self._regrouped(frame, lost)

    def alike(self, pairs: Pairs, rows: int | None = None, lost: Collection[str] = ()) -> List:
        """A frame of this one's class. Without `rows` it has the same rows, and keeps their names."""
        if rows is None:
            return self._regrouped(
                frame_of(pairs, text_row_names(self.frame) or self.rows, self.frame), lost
            )
        return self._regrouped(frame_of(pairs, rows, self.frame), lost)

    def at_rows(self, rows: Array) -> List:
        return self._regrouped(take(self.frame, rows), ())

    def _regrouped(self, frame: List, lost: Collection[str]) -> List:
        if not is_grouped(self.frame):
            return frame
        present = names_of(frame) or ()
        kept = [name for name in group_vars(self.frame) if name in present and name not in lost]
        return grouped(frame, kept, drops_empty_groups(self.frame))

    @property
    def is_tibble(self) -> bool:
        return inherits(self.frame, "tbl_df")


def with_repaired_names(pairs: Pairs, repair: Any) -> Pairs:
    how = repair if is_character(repair) else as_function(repair, arg="names_repair")
    names = repaired([name for name, _ in pairs], how)
    return [(name, column) for name, (_, column) in zip(names, pairs, strict=True)]


def new_name(promise: Promise) -> str:
    """A name that was given bare or as a string."""
    expr = capture(promise).expr
    if type(expr) is not Symbol and not (is_character(expr) and length(expr) == 1):
        abort(f"A column's name must be a string or a symbol, not {described(expr)}.")
    return as_string(expr)


def texts_of(column: Value) -> Character:
    """`as.character`."""
    column = box(invoke("as.character", column) if is_object(column) else column)
    return column if type(column) is Character else box(invoke("as.character", column))


def pasted(column: Value) -> list[str]:
    """The texts of a column as `paste` writes them."""
    return ["NA" if text is None else text for text in as_strings(texts_of(column))]


def converted(texts: Value) -> Any:
    return box(invoke("type.convert", texts, as_is=True))


def by_column(given: Value, names: Iterable[str], arg: str) -> dict[str, Any]:
    """An argument that is one value for all columns, or a named list of them."""
    if given is None:
        return {}
    if not isinstance(given, List) or not is_list(given):
        return dict.fromkeys(names, given)
    if not len(given):
        return {}
    if not all(names_of(given) or [""]):
        abort(f"All elements of `{arg}` must be named.")
    return {name: value for name, value in given.items() if value is not None}


def functions_by_column(given: Value, names: Iterable[str], arg: str) -> dict[str, Function]:
    return {name: as_function(each, arg=arg) for name, each in by_column(given, names, arg).items()}


def grid_positions(sizes: Sequence[int], first_fastest: bool = False) -> list[Array]:
    """For each of several vectors, its positions in the table of all their combinations."""
    if first_fastest:
        return grid_positions(sizes[::-1])[::-1]
    total = checked_length(float(np.prod(sizes, dtype=float)))
    positions, each = [], total
    for size in sizes:
        each = each // size if total else 0
        run = np.repeat(np.arange(size), each)
        positions.append(np.tile(run, total // len(run)) if total else run)
    return positions


def ranks_within(sizes: Array) -> Array:
    """0, 1, ... within each of consecutive runs of these sizes."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
