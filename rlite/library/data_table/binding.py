"""Tables below and beside each other, and their distinct rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, apply_function, builtin, invoke
from rlite.library.data_table.tables import (
    Columns,
    as_table,
    columns_of,
    data_table,
    key_among,
    key_of,
    names_at,
    ordered,
    positions,
    recycled,
    rows_of,
    spread_out,
    table_of,
)
from rlite.library.vctrs import slices
from rlite.library.vctrs.groups import Grouping
from rlite.library.vctrs.keys import group_ids
from rlite.library.vctrs.types import is_unspecified
from rlite.values import (
    Array,
    List,
    Logical,
    RError,
    Value,
    as_integers,
    as_logicals,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    class_of,
    integer,
    is_character,
    is_factor,
    names_of,
    row_count,
    unbox,
)


def end_to_end(parts: Sequence[Any]) -> Any:
    """One column from several. Types rise as in `c`; texts that meet a factor become its levels."""
    classed = next((part for part in parts if getattr(part, "attrs", None)), None)
    if classed is None:
        return box(apply_function("c", parts))
    parts = [
        slices.filled(classed, len(box(part))) if is_unspecified(part) else part for part in parts
    ]
    if any(map(is_factor, parts)):
        parts = [
            part if is_factor(part) else invoke("factor", part, invoke("unique", part))
            for part in parts
        ]
    elif any(attrs_of(part).get("class") is None for part in parts):
        raise RError("Class attribute on a column does not match with that of another item.")
    return box(apply_function("c", parts))


def _by_name(tables: list[tuple[int, Columns]], fills: bool) -> tuple[list[str], list[list[Any]]]:
    def numbered_names(columns: Columns) -> list[tuple[str, int]]:
        names = [name for name, _ in columns]
        return [(name, names[:at].count(name)) for at, name in enumerate(names)]

    slots = list(dict.fromkeys(slot for _, columns in tables for slot in numbered_names(columns)))
    rows = []
    for number, columns in tables:
        own = dict(zip(numbered_names(columns), (column for _, column in columns), strict=True))
        for at, slot in enumerate(own):
            if not fills and slots.index(slot) >= len(own):
                raise RError(
                    f"Column {at + 1} ['{slot[0]}'] of item {number} is missing in item {tables[0][0]}. Use "
                    "fill=TRUE to fill with NA (NULL for list columns), or use.names=FALSE "
                    "to ignore column names."
                )
        absent = Logical.filled(len(columns[0][1]))
        rows.append([own.get(slot, absent) for slot in slots])
    return [name for name, _ in slots], rows


@builtin('rbindlist(l, use.names = "check", fill = FALSE, idcol = NULL)')
def bind_list(items: Value, by_name: Value, fills: bool, label: Value) -> List:
    """Tables, data frames or lists below each other.

    Columns go by position, or by name with `use.names` or `fill`, which gives NA for absent ones.
    `idcol` adds a column that tells which item a row came from.
    """
    if items is not None and not isinstance(items, List):
        raise RError(
            f"Input is {class_of(items)[0]} but should be a plain list of items to be stacked"
        )
    tables = []
    for number, item in enumerate(items.data if items is not None else [], 1):
        if item is not None and not isinstance(item, List):
            raise RError(f"Item {number} of input is not a data.frame, data.table or list")
        if item is not None and (columns := recycled(spread_out(columns_of(item)))):
            tables.append((number, columns))
            if not fills and len(columns) != len(tables[0][1]):
                raise RError(
                    f"Item {number} has {len(columns)} columns, inconsistent with item "
                    f"{tables[0][0]} which has "
                    f"{len(tables[0][1])} columns. To fill missing columns use fill=TRUE."
                )
    if not tables:
        return table_of([])
    if fills or unbox(by_name) is True:
        names, rows = _by_name(tables, fills)
    else:
        names, rows = (
            [name for name, _ in tables[0][1]],
            [[x for _, x in columns] for _, columns in tables],
        )
    stacked = [
        (name, end_to_end(parts))
        for name, parts in zip(names, zip(*rows, strict=True), strict=True)
    ]
    if label is not None and unbox(label) is not False:
        origins = np.repeat([number for number, _ in tables], [len(row[0]) for row in rows])
        titles = attr(items, "names")
        column = integer(origins) if titles is None else box(titles).take(origins - 1)
        stacked.insert(0, (as_strings(label)[0] if is_character(label) else ".id", column))
    return table_of(stacked)


@builtin("rbind.data.table(..., deparse.level = 1, use.names = TRUE, fill = FALSE, idcol = NULL)")
def bind_rows(dots: Dots, _level: Ignored, by_name: Value, fills: bool, label: Value) -> Value:
    """Tables below each other, with columns matched by name; see `rbindlist`."""
    is_named = all(names_of(item) for item in dots if item is not None)
    return bind_list(dots.as_list(), by_name if is_named else False, fills, label)


@builtin("cbind.data.table(..., deparse.level = 1)")
def bind_columns(dots: Dots, _level: Ignored) -> Value:
    """Tables and vectors beside each other."""
    return data_table(dots, False, False, None, False)


def _groups(x: List, by: Value) -> tuple[Array, Array]:
    chosen = x.data if by is None else [x.data[at] for at in positions(x, by)]
    return (
        group_ids([box(column) for column in chosen])
        if chosen
        else (np.empty(0, int), np.empty(0, int))
    )


@builtin("duplicated.data.table(x, incomparables = FALSE, fromLast = FALSE, by = NULL, ...)")
def duplicated(
    x: List, _never: Unsupported, from_last: bool, by: Value, _dots: Ignored = None
) -> Value:
    """Which rows repeat an earlier one in the columns `by`."""
    return invoke("duplicated", _groups(x, by)[0], fromLast=from_last)


@builtin(
    "unique.data.table(x, incomparables = FALSE, fromLast = FALSE, by = NULL, cols = NULL, ...)"
)
def unique(
    x: List, _never: Unsupported, from_last: bool, by: Value, others: Value, _dots: Ignored
) -> Value:
    """The first row for each combination of the columns `by`; `cols` names the others to keep."""
    rows = np.flatnonzero(as_logicals(duplicated(x, None, from_last, by)) == 0)
    columns = columns_of(x)
    if others is not None and by is not None:
        columns = [columns[at] for at in dict.fromkeys([*positions(x, by), *positions(x, others)])]
    return table_of(rows_of(columns, rows), key_among(key_of(x), dict(columns)))


@builtin("anyDuplicated.data.table(x, incomparables = FALSE, fromLast = FALSE, by = NULL, ...)")
def first_repeat(x: List, _never: Unsupported, from_last: bool, by: Value, _dots: Ignored) -> Value:
    """The number of the first row that repeats another in the columns `by`, or 0."""
    return invoke("anyDuplicated", _groups(x, by)[0], fromLast=from_last)


@builtin("uniqueN(x, by = NULL, na.rm = FALSE)", needs="is.atomic(x) || is.list(x)")
def count_distinct(x: Value, by: Value, drops_missing: bool) -> int:
    """The number of distinct values, or of distinct rows in the columns `by`."""
    table = as_table(x)
    table = (
        table if by is None else table_of([columns_of(table)[at] for at in positions(table, by)])
    )
    return len(_groups(invoke("na.omit", table) if drops_missing else table, None)[1])


@builtin("na.omit.data.table(object, cols = seq_along(object), invert = FALSE, ...)")
def omit_missing(x: List, chosen: Value, inverts: bool, _dots: Ignored) -> Value:
    """The rows without NA in the columns `cols`; with `invert`, the others."""
    missing = np.zeros(row_count(x), bool)
    for at in positions(x, chosen):
        missing |= box(x.data[at]).is_na()
    return table_of(rows_of(columns_of(x), np.flatnonzero(missing == inverts)), key_of(x))


@builtin(
    "split.data.table(x, f, drop = FALSE, by, sorted = FALSE, keep.by = TRUE, flatten = TRUE, ...)"
)
def split(
    x: List, by_value: Value = None, drops: bool = False, by: Value = None, is_sorted: bool = False,
    keeps: bool = True, is_flat: bool = True, _dots: Ignored = None,
) -> Value:  # fmt: skip
    """A list of tables: one for each value of `f`, or for each combination of the columns `by`.

    With `flatten = FALSE` the lists are nested, a level for each column.
    """
    names = names_at(x, by)
    if not is_flat and len(names) > 1:
        outer: Any = split(x, None, drops, names[0], is_sorted, keeps)
        rest = character(names[1:])
        return List(
            [split(part, None, drops, rest, is_sorted, keeps, False) for part in outer.data],
            outer.attrs,
        )
    if by is not None:
        labels = apply_function(
            "paste", [*(x.get(name) for name in names), "."], [None] * len(names) + ["sep"]
        )
        first = (
            invoke("[", labels, ordered([box(x.get(name)) for name in names]) + 1)
            if is_sorted
            else labels
        )
        by_value = invoke("factor", labels, invoke("unique", first))
    groups = invoke("split", np.arange(row_count(x)), by_value, drop=drops)
    columns = [(name, column) for name, column in columns_of(x) if keeps or name not in names]
    key = key_among(key_of(x), dict(columns))
    return List(
        [table_of(rows_of(columns, as_integers(rows)), key) for rows in groups.data], groups.attrs
    )


def _numbered_rows(x: List, y: List, counts_repeats: bool) -> tuple[List, Array, Array]:
    """Both tables stacked, a code that equal rows share, and the first row with each code.

    If repeats count, the second copy of a row in one table equals only the second in the other.
    """
    if names_of(x) != names_of(y):
        raise RError("x and y must have the same column names")
    both = bind_list(List([x, y]), False, False, None)
    codes, firsts = _groups(both, None)
    if counts_repeats and len(codes):
        copies = [
            Grouping(part, len(firsts), {}).places for part in np.split(codes, [row_count(x)])
        ]
        codes, firsts = group_ids([integer(codes), integer(np.concatenate(copies))])
    return both, codes, firsts


def _set_operation(x: List, y: List, counts_repeats: bool, is_in_y: bool) -> List:
    (both, codes, firsts), size = _numbered_rows(x, y, counts_repeats), row_count(x)
    firsts = firsts[(firsts < size) & (np.isin(codes[firsts], codes[size:]) == is_in_y)]
    return table_of(rows_of(columns_of(both), firsts))


@builtin("fintersect(x, y, all = FALSE)")
def intersection(x: List, y: List, counts_repeats: bool) -> Value:
    """The distinct rows that are in both tables; with `all`, as often as they are in both."""
    return _set_operation(x, y, counts_repeats, True)


@builtin("fsetdiff(x, y, all = FALSE)")
def difference(x: List, y: List, counts_repeats: bool) -> List:
    """The distinct rows of `x` that are not in `y`; with `all`, its further copies too."""
    return _set_operation(x, y, counts_repeats, False)


@builtin("funion(x, y, all = FALSE)")
def union(x: List, y: List, counts_repeats: bool) -> Value:
    """The distinct rows that are in either table, or `all` of them."""
    both, _, firsts = _numbered_rows(x, y, False)
    return both if counts_repeats else table_of(rows_of(columns_of(both), firsts))


@builtin("fsetequal(x, y, all = TRUE)")
def have_same_rows(x: List, y: List, counts_repeats: bool) -> bool:
    """Whether two tables have the same rows in any order; with `all`, each as often."""
    return not any(row_count(difference(a, b, counts_repeats)) for a, b in ((x, y), (y, x)))


@builtin("cbindlist(l)")
def bind_list_of_columns(items: List) -> Value:
    """The tables in a list beside each other."""
    return table_of(
        recycled([column for item in items.data for column in columns_of(as_table(item))])
    )
