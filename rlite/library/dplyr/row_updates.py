"""Changing the rows of one table by those of another, as SQL's INSERT, UPDATE and DELETE do."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, LazyDots, Unsupported, builtin
from rlite.library.dplyr.binding import stacked
from rlite.library.dplyr.checks import checked_frame
from rlite.library.dplyr.joins import second_table
from rlite.library.dplyr.results import with_columns, with_rows
from rlite.library.rlang.conditions import abort, check_dots_empty, inform
from rlite.library.vctrs.errors import in_words
from rlite.library.vctrs.frames import columns_of, frame_of
from rlite.library.vctrs.keys import group_ids, match
from rlite.library.vctrs.slices import assign, missing, size, take
from rlite.library.vctrs.types import cast
from rlite.values import Array, List, Value, as_strings, is_character, length, names_of


def _shown(flags: Array) -> str:
    return f"`c({', '.join(map(str, (np.flatnonzero(flags)[:20] + 1).tolist()))})`"


class _Tables:
    def __init__(self, verb: str, x: Value, y: Value, dots: LazyDots, copy: bool) -> None:
        self.x: List = checked_frame(x, verb)
        check_dots_empty(dots)
        self.y: List = second_table(self.x, y, copy)
        self.keys: list[str] = []

    def keyed(self, by: Value) -> _Tables:
        if by is None:
            self.keys = (names_of(self.y) or [])[:1]
            if not self.keys:
                abort("`y` must have at least one column to use as a key.")
            inform(f'Matching, by = "{self.keys[0]}"')
        elif not is_character(by) or not length(by) or names_of(by):
            abort("`by` must be an unnamed character vector of at least one column.")
        else:
            self.keys = as_strings(by)
        for side, frame in (("x", self.x), ("y", self.y)):
            self._require(
                self.keys,
                frame,
                "All columns specified through `by` must exist in `x` and `y`.",
                f"are missing from `{side}`",
            )
        return self

    def _require(self, names: list[str], frame: List, header: str, problem: str) -> None:
        absent = [f"`{name}`" for name in names if name not in (names_of(frame) or ())]
        if absent:
            abort(header, ("i", f"The following columns {problem}: {in_words(absent)}."))

    def _key_of(self, frame: List) -> List:
        columns = columns_of(frame)
        return frame_of({key: columns[key] for key in self.keys}, size(frame))

    def rows_in_y(self) -> Array:
        return match(self._key_of(self.x), self._key_of(self.y), ("x", "y"))

    def known(self) -> Array:
        """Which rows of `y` have a key that `x` has."""
        return match(self._key_of(self.y), self._key_of(self.x), ("y", "x")) >= 0

    def new_values(self) -> dict[str, Any]:
        self._require(
            names_of(self.y) or [],
            self.x,
            "All columns in `y` must exist in `x`.",
            "only exist in `y`",
        )
        old = columns_of(self.x)
        return {n: cast(new, old[n], f"y${n}", f"x${n}") for n, new in columns_of(self.y).items()}

    def check_known(self, unmatched: str) -> None:
        if unmatched == "error" and not (known := self.known()).all():
            abort(
                "`y` must contain keys that already exist in `x`.",
                (
                    "i",
                    f"The following rows in `y` have keys that don't exist in `x`: {_shown(~known)}.",
                ),
                ("i", 'Use `unmatched = "ignore"` if you want to ignore these `y` rows.'),
            )

    def updated(self, unmatched: str, only_missing: bool = False) -> List:
        values, codes = self.new_values(), group_ids([self._key_of(self.y)])[0]
        if (repeated := np.bincount(codes)[codes] > 1).any():
            problem = ("i", f"The following rows contain duplicate key values: {_shown(repeated)}.")
            abort("`y` key values must be unique.", problem)
        self.check_known(unmatched)
        columns, sources = columns_of(self.x), self.rows_in_y()
        for name in values.keys() - set(self.keys):
            rows = np.flatnonzero(
                (sources >= 0) & (missing(columns[name]) if only_missing else True)
            )
            columns[name] = assign(columns[name], rows, take(values[name], sources[rows]))
        return with_columns(self.x, columns)

    def appended(self, to: List, wanted: Array) -> List:
        return stacked(
            [to, take(frame_of(self.new_values(), size(self.y)), np.flatnonzero(wanted))]
        )


@builtin("rows_append(x, y, ..., copy = FALSE, in_place = FALSE)", dispatch=True)
def rows_append(x: Value, y: Value, dots: LazyDots, copy: bool, _in_place: Unsupported) -> Value:
    """Add the rows of `y`, in the types of `x`."""
    tables = _Tables("rows_append", x, y, dots, copy)
    return tables.appended(tables.x, np.ones(size(tables.y), bool))


@builtin(
    'rows_insert(x, y, by = NULL, ..., conflict = c("error", "ignore"), copy = FALSE, in_place = FALSE)',
    dispatch=True,
)
def rows_insert(
    x: Value,
    y: Value,
    by: Value,
    dots: LazyDots,
    conflict: Choice,
    copy: bool,
    _in_place: Unsupported,
) -> Value:
    """Add the rows of `y`, whose keys `by` must be new, unless `conflict = "ignore"`."""
    tables = _Tables("rows_insert", x, y, dots, copy).keyed(by)
    known = tables.known()
    if conflict == "error" and known.any():
        abort(
            "`y` can't contain keys that already exist in `x`.",
            (
                "i",
                f"The following rows in `y` have keys that already exist in `x`: {_shown(known)}.",
            ),
            ("i", 'Use `conflict = "ignore"` if you want to ignore these `y` rows.'),
        )
    return tables.appended(tables.x, ~known)


@builtin(
    'rows_update(x, y, by = NULL, ..., unmatched = c("error", "ignore"), copy = FALSE, in_place = FALSE)',
    dispatch=True,
)
def rows_update(
    x: Value,
    y: Value,
    by: Value,
    dots: LazyDots,
    unmatched: Choice,
    copy: bool,
    _in_place: Unsupported,
) -> Value:
    """Overwrite the rows of `x` with those of `y` that have the same keys `by`."""
    return _Tables("rows_update", x, y, dots, copy).keyed(by).updated(unmatched)


@builtin(
    'rows_patch(x, y, by = NULL, ..., unmatched = c("error", "ignore"), copy = FALSE, in_place = FALSE)',
    dispatch=True,
)
def rows_patch(
    x: Value,
    y: Value,
    by: Value,
    dots: LazyDots,
    unmatched: Choice,
    copy: bool,
    _in_place: Unsupported,
) -> Value:
    """Like `rows_update`, but overwrites only missing values."""
    return _Tables("rows_patch", x, y, dots, copy).keyed(by).updated(unmatched, True)


@builtin("rows_upsert(x, y, by = NULL, ..., copy = FALSE, in_place = FALSE)", dispatch=True)
def rows_upsert(
    x: Value, y: Value, by: Value, dots: LazyDots, copy: bool, _in_place: Unsupported
) -> Value:
    """Update the rows whose keys `by` are in `x`, and add the others."""
    tables = _Tables("rows_upsert", x, y, dots, copy).keyed(by)
    return tables.appended(tables.updated("ignore"), ~tables.known())


@builtin(
    'rows_delete(x, y, by = NULL, ..., unmatched = c("error", "ignore"), copy = FALSE, in_place = FALSE)',
    dispatch=True,
)
def rows_delete(
    x: Value,
    y: Value,
    by: Value,
    dots: LazyDots,
    unmatched: Choice,
    copy: bool,
    _in_place: Unsupported,
) -> Value:
    """Remove the rows of `x` whose keys `by` are in `y`."""
    tables = _Tables("rows_delete", x, y, dots, copy).keyed(by)
    tables.check_known(unmatched)
    if extra := [name for name in names_of(tables.y) or () if name not in tables.keys]:
        inform(f"Ignoring extra `y` columns: {', '.join(extra)}")
    return with_rows(tables.x, np.flatnonzero(tables.rows_in_y() < 0))
