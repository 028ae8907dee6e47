"""Finding the rows of one table that match those of another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.data_table.binding import end_to_end
from rlite.library.data_table.tables import (
    as_table,
    columns_of,
    key_of,
    keyed,
    names_at,
    rows_of,
    table_of,
)
from rlite.library.vctrs import slices
from rlite.library.vctrs.keys import group_ids
from rlite.numerics.joins import runs
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_logicals,
    as_strings,
    box,
    character,
    checked_length,
    is_character,
    is_factor,
    names_of,
    row_count,
    type_of,
)
from rlite.values.grouping import group_runs


class Condition(NamedTuple):
    """A column of `x`, how it compares, and a column of `i`."""

    own: str
    sign: str
    other: str


class Matches(NamedTuple):
    """Pairs of rows, in the order of `i`. A row of `i` without a match is paired with -1."""

    own: Array
    other: Array

    def kept(self, flags: Array) -> Matches:
        return Matches(self.own[flags], self.other[flags])

    def with_strays(self, count: int) -> Matches:
        strays = np.flatnonzero(np.bincount(self.other, minlength=count) == 0)
        places = np.searchsorted(self.other, strays)
        return Matches(np.insert(self.own, places, -1), np.insert(self.other, places, strays))

    def one_each(self, which: str) -> Matches:
        if which == "all":
            return self
        return self.kept(
            np.diff(self.other, **{"prepend" if which == "first" else "append": -1}) != 0
        )


def _both(x: List, i: List, condition: Condition) -> Any:
    pair = [box(x.get(condition.own)), box(i.get(condition.other))]
    texts = [is_factor(column) or is_character(column) for column in pair]
    if texts[0] != texts[1] and not any(column.is_na().all() for column in pair):
        raise RError(
            f"Incompatible join types: x.{condition.own} ({type_of(pair[0])}) and "
            f"i.{condition.other} ({type_of(pair[1])})"
        )
    return end_to_end(
        [invoke("as.character" if any(texts) else "as.vector", column) for column in pair]
    )


def _codes(x: List, i: List, conditions: Sequence[Condition]) -> Array:
    """A number for each row of `x` and then of `i`, which rows that agree in these columns share."""
    if not conditions:
        return np.zeros(row_count(x) + row_count(i), int)
    return group_ids([_both(x, i, condition) for condition in conditions])[0]


def _equal_pairs(x: List, i: List, conditions: Sequence[Condition]) -> Matches:
    size, codes = row_count(x), _codes(x, i, conditions)
    rows, sizes = group_runs(codes[:size], int(codes.max(initial=0)) + 1)
    wanted = codes[size:]
    checked_length(int(sizes[wanted].sum()))
    found = runs((np.cumsum(sizes) - sizes)[wanted], sizes[wanted])
    return Matches(rows[found], np.repeat(np.arange(len(wanted)), sizes[wanted]))


def _rolled(x: List, i: List, conditions: Sequence[Condition], reach: float | None) -> Matches:
    """Pair each row with the latest one before it, at most `reach` away; a negative `reach` looks
    ahead, and None takes the nearest."""
    exact, size = _equal_pairs(x, i, conditions), row_count(x)
    if not size:
        return exact
    groups, values = _codes(x, i, conditions[:-1]), as_doubles(_both(x, i, conditions[-1]))
    order = np.lexsort((values, groups))
    own = order[order < size]
    strays = np.setdiff1d(np.arange(row_count(i)), exact.other) + size
    following = np.cumsum(order < size)[np.argsort(order)[strays]]
    beside = own[np.clip([following - 1, following], 0, size - 1)]
    gaps = values[strays] - values[beside]
    allowed = (groups[beside] == groups[strays]) & ~np.isnan(gaps)
    if reach is not None:
        allowed &= (gaps * np.sign(reach) > 0) & (abs(gaps) <= abs(reach))
    nearer = beside[np.where(allowed, abs(gaps), np.inf).argmin(axis=0), np.arange(len(strays))]
    found = allowed.any(axis=0)
    pairs = Matches(np.r_[exact.own, nearer[found]], np.r_[exact.other, strays[found] - size])
    return pairs.kept(np.argsort(pairs.other, kind="stable"))


def matches(x: List, i: List, conditions: Sequence[Condition], reach: float | None = 0) -> Matches:
    """The pairs of rows that meet all conditions."""
    for table, names, side in (
        (x, [c.own for c in conditions], "x"),
        (i, [c.other for c in conditions], "i"),
    ):
        names_at(
            table,
            character(names),
            f"argument specifying columns received non-existing column(s) of {side}: {{}}",
        )
    if reach != 0:
        return _rolled(x, i, conditions, reach)
    pairs = _equal_pairs(x, i, [condition for condition in conditions if condition.sign == "=="])
    for own, sign, other in conditions:
        if sign != "==":
            sides = (
                slices.take(box(x.get(own)), pairs.own),
                slices.take(box(i.get(other)), pairs.other),
            )
            pairs = pairs.kept(as_logicals(invoke(sign, *sides)) == 1)
    return pairs


def refuse_explosion(pairs: Matches, x: List, i: List) -> None:
    if len(pairs.own) > (limit := row_count(x) + row_count(i)):
        raise RError(
            f"Join results in {len(pairs.own)} rows; more than {limit} = nrow(x)+nrow(i). "
            "Check for duplicate "
            "key values in i each of which join to the same group in x over and over again. If you are "
            "sure you wish to proceed, rerun with allow.cartesian=TRUE."
        )


def _shared_names(x: List, y: List) -> list[str]:
    keys = [name for name in key_of(x) if name in key_of(y)]
    return keys or key_of(x) or [name for name in names_of(x) or [] if name in (names_of(y) or [])]


@builtin(
    """merge.data.table(x, y, by = NULL, by.x = NULL, by.y = NULL, all = FALSE, all.x = all,
    all.y = all, sort = TRUE, suffixes = c(".x", ".y"), no.dups = TRUE, allow.cartesian = FALSE,
    incomparables = NULL, ...)""",
    needs="length(suffixes) == 2",
)
def merge(
    x: List, given: List, by: Value, by_x: Value, by_y: Value, _all: Ignored, all_x: bool, all_y: bool,
    is_sorted: bool, suffixes: Value, _renames: Unsupported, may_explode: bool, _never: Unsupported,
    _dots: Ignored,
) -> Value:  # fmt: skip
    """Join two tables on the columns `by`: by default their keys, or else their common columns."""
    y = as_table(given)
    left, right = (
        as_strings(by if own is None else own) or _shared_names(x, y) for own in (by_x, by_y)
    )
    if not left or len(left) != len(right):
        raise RError("A non-empty vector of column names for `by` is required.")
    pairs = matches(y, x, [Condition(b, "==", a) for a, b in zip(left, right, strict=True)])
    if not may_explode:
        refuse_explosion(pairs, x, y)
    y_rows, x_rows = pairs.with_strays(row_count(x)) if all_x else pairs
    strays = np.setdiff1d(np.arange(row_count(y) * all_y), y_rows)
    keys = [
        (
            a,
            end_to_end(
                [slices.take(box(x.get(a)), x_rows), *[slices.take(box(y.get(b)), strays)] * all_y]
            ),
        )
        for a, b in zip(left, right, strict=True)
    ]
    first = rows_of(
        [c for c in columns_of(x) if c[0] not in left], np.r_[x_rows, np.full(len(strays), -1)]
    )
    second = rows_of([c for c in columns_of(y) if c[0] not in right], np.r_[y_rows, strays])
    clashes, ends = dict(first + keys).keys() & dict(second).keys(), as_strings(suffixes)
    for part, suffix in zip((first, second), ends, strict=True):
        keys += [(name + suffix * (name in clashes), column) for name, column in part]
    return keyed(table_of(keys), left if is_sorted else [])
