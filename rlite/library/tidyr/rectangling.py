"""Turning nested lists, such as parsed JSON, into rows and columns."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, Promise, builtin, catching, invoke
from rlite.library.purrr.plucking import plucked
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, inform
from rlite.library.tidyr.nesting import unchopped, unpacked
from rlite.library.tidyr.tables import Pairs, Table, by_column, functions_by_column
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.frames import frame_of
from rlite.library.vctrs.names import repaired
from rlite.library.vctrs.slices import checked_vector, chop, filled, is_list, is_vector, size
from rlite.library.vctrs.types import cast
from rlite.values import (
    NA,
    List,
    Value,
    as_flag,
    as_int,
    as_string,
    box,
    character,
    coerce,
    integer,
    is_character,
    is_data_frame,
    length,
    names_of,
    with_attr,
)


def _single(item: Any) -> Any:
    return item if size(item) else NA if item is None else filled(item, 1)


def _simplified(column: Any, name: str, simplify: Any, ptype: Any, transform: Any) -> Any:
    """A list of single values as a vector, where they have a common type."""
    if not is_list(column):
        return cast(column if transform is None else box(invoke(transform, column)), ptype)
    items = column.data if transform is None else [invoke(transform, item) for item in column.data]
    column = List(list(items), column.attrs if transform is None else None)
    if not as_flag(simplify):
        return column if ptype is None else List([cast(item, ptype) for item in items])
    fits = all(item is None or (is_vector(item) and size(item) <= 1) for item in items)
    if ptype is not None and not is_list(ptype):
        if not fits:
            abort(f"Can't simplify `{name}`; elements must be vectors of size 1.")
        return concatenate(list(map(_single, items)), None, ptype)
    if not fits or not items or any(map(is_list, items)):
        return column
    failed, joined = catching(
        lambda: concatenate(list(map(_single, items))), "vctrs_error_incompatible_type"
    )
    return joined if failed is None else column


def _all_simplified(pairs: Pairs, simplify: Value, ptype: Value, transform: Value) -> Pairs:
    names = [name for name, _ in pairs]
    wanted, types = by_column(simplify, names, "simplify"), by_column(ptype, names, "ptype")
    functions = functions_by_column(transform, names, "transform")
    return [
        (name, _simplified(x, name, wanted.get(name, True), types.get(name), functions.get(name)))
        for name, x in pairs
    ]


def _as_list(column: Any) -> List:
    return column if is_list(column) else List(chop(column, np.ones(size(column), np.intp)))


def _indices(column: List, by_name: bool) -> List:
    def of(item: Any) -> Any:
        if not by_name:
            return integer(range(1, size(item) + 1))
        return character((None if is_data_frame(item) else names_of(item)) or [""] * size(item))

    return List([None if item is None else of(item) for item in column.data])


@builtin(
    "unnest_longer(data, col, values_to = NULL, indices_to = NULL, indices_include = NULL, "
    'keep_empty = FALSE, names_repair = "check_unique", simplify = TRUE, ptype = NULL, transform = NULL)'
)
def unnest_longer(
    data: Value,
    col: Promise,
    values_to: str | None = None,
    indices_to: str | None = None,
    include: bool | None = None,
    keep_empty: bool = False,
    repair: Value = "check_unique",
    simplify: Value = True,
    ptype: Value = None,
    transform: Value = None,
) -> Value:
    """Give each element of the vectors in the list column `col` a row.

    Their names or positions go to the column `indices_to` if there are names, or `indices_include`
    is TRUE. `simplify`, `ptype` and `transform` settle the type of the values.
    """
    table = Table(data)
    if indices_to is not None and include is False:
        abort("Can't use `indices_include = FALSE` when `indices_to` is supplied.")
    lists: dict[str, Any] = {}
    made: dict[str, list[str]] = {}
    for name in table.chosen(col):
        column = _as_list(table.columns[name])
        has_names = any(names_of(item) and not is_data_frame(item) for item in column.data)
        made[name] = [(values_to or "{col}").replace("{col}", name)]
        if any(map(is_list, column.data)):
            column = List(
                [None if item is None else _as_list(checked_vector(item)) for item in column.data]
            )
        lists[made[name][0]] = column
        if indices_to is not None or (has_names if include is None else include):
            made[name].append((indices_to or made[name][0] + "_id").replace("{col}", name))
            lists[made[name][1]] = _indices(column, has_names)
    columns, rows = unchopped(table, lists, keep_empty, {})
    values = [(labels[0], columns[labels[0]]) for labels in made.values()]
    columns |= _all_simplified(values, simplify, ptype, transform)
    new = {
        name: [(label, columns[label]) for label in labels[::-1]] for name, labels in made.items()
    }
    return table.tibble(table.replaced(new, rows), len(rows), repair)


def _fields(item: Any, name: str, row: int, numbered: bool, strict: bool) -> dict[str, Any]:
    if item is None:
        return {}
    item = checked_vector(item, name)
    names = names_of(item) or [""] * size(item)
    if isinstance(item, List):
        values = [
            None if not strict and is_list(each) and not length(each) else each
            for each in item.data
        ]
    else:
        values = _as_list(with_attr(item, "names", None)).data
    if not numbered and not all(names):
        abort(
            ("i", f"In column: `{name}`."),
            ("i", f"In row: {row}."),
            "Caused by error:\n! Can't unnest elements with missing names.",
            ("i", "Supply `names_sep` to generate automatic names."),
        )
    labels = [label or str(at) for at, label in enumerate(names, 1)]
    return dict(zip(repaired(labels), values, strict=True))


@builtin(
    "unnest_wider(data, col, names_sep = NULL, simplify = TRUE, strict = FALSE, "
    'names_repair = "check_unique", ptype = NULL, transform = NULL)'
)
def unnest_wider(
    data: Value,
    col: Promise,
    sep: str | None = None,
    simplify: Value = True,
    strict: bool = False,
    repair: Value = "check_unique",
    ptype: Value = None,
    transform: Value = None,
) -> Value:
    """Make a column of each named element of the vectors in the list column `col`.

    `names_sep` puts the outer name in front, and numbers elements that have no name. `simplify`,
    `ptype` and `transform` settle the new columns' types.
    """
    table, packs = Table(data), {}
    for name in table.chosen(col):
        if is_data_frame(column := table.columns[name]):
            pairs = column.items()
        else:
            rows = [
                _fields(item, name, row, sep is not None, strict)
                for row, item in enumerate(_as_list(column).data, 1)
            ]
            labels = dict.fromkeys(label for row in rows for label in row)
            pairs = [(label, List([row.get(label) for row in rows])) for label in labels]
        prefix = "" if sep is None else name + sep
        pairs = [(prefix + label, x) for label, x in pairs]
        packs[name] = frame_of(_all_simplified(pairs, simplify, ptype, transform), table.rows)
    return table.tibble(table.replaced(unpacked(table, packs, None, repair)), table.rows, repair)


@builtin("unnest_auto(data, col)")
def unnest_auto(data: Value, col: Promise) -> Value:
    """`unnest_wider` if the elements of `col` have names in common, and else `unnest_longer`."""
    table = Table(data)
    name = table.one(col)
    names = [set(names_of(item) or ()) for item in _as_list(table.columns[name]).data]
    if names and (common := set.intersection(*names)):
        inform(f"Using `unnest_wider({name})`; elements have {len(common)} names in common")
        return unnest_wider(data, col)
    inform(f"Using `unnest_longer({name})`; the elements have no name in common")
    return unnest_longer(data, col, include=bool(names) and all(names))


def _struck(item: Any, path: list[Any]) -> Any:
    """A nested list without the element at the end of a path."""
    if not isinstance(item, List) or not path or not is_vector(path[0]):
        return item
    names = names_of(item)
    if is_character(path[0]):
        at = (
            names.index(as_string(path[0])) if as_string(path[0]) in (names or ()) and names else -1
        )
    else:
        at = as_int(path[0]) - 1
    if not 0 <= at < len(item):
        return item
    items = list(item.data)
    if path[1:]:
        items[at] = _struck(items[at], path[1:])
        return List(items, item.attrs)
    del items[at]
    return List(items, {"names": character(names[:at] + names[at + 1 :])} if names else None)


@builtin(
    "hoist(.data, .col, ..., .remove = TRUE, .simplify = TRUE, .ptype = NULL, .transform = NULL)"
)
def hoist(
    data: Value,
    col: Promise,
    dots: LazyDots,
    remove: bool,
    simplify: Value,
    ptype: Value,
    transform: Value,
) -> Value:
    """Pull elements of the list column `.col` out into columns; each of `...` is a path for `pluck`."""
    table, given = Table(data, ".data"), dynamic_dots(dots)
    name = table.one(col)
    if not is_list(column := table.columns[name]):
        abort("`.data[[.col]]` must be a list.")
    paths: dict[str, list[Any]] = {}
    for label, path in zip(given.names, given, strict=True):
        if not label and not (is_character(path) and length(path) == 1):
            abort("All elements of `...` must be named.")
        paths[label or as_string(path)] = (
            list(coerce(path, List).data) if is_vector(path) else [path]
        )
    pairs: Pairs = [
        (label, List([plucked(item, path) for item in column.data]))
        for label, path in paths.items()
    ]
    pairs, rest = _all_simplified(pairs, simplify, ptype, transform), column.data
    for path in reversed(paths.values()) if remove else ():
        rest = [_struck(item, path) for item in rest]
    if not remove or any(map(length, rest)):
        pairs.append((name, List(list(rest), column.attrs)))
    return table.tibble(table.replaced({name: pairs}), table.rows, "check_unique")
