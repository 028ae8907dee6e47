"""`merge`: joining two data frames on their keys."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, builtin, generic, invoke, labelled
from rlite.library.base.frames.binding import concatenated, stack_column
from rlite.library.base.frames.construction import as_is
from rlite.library.base.frames.selection import column_rows
from rlite.numerics.joins import pair_rows, shell_order
from rlite.toolkit.keys import as_written
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    Vector,
    as_flag,
    as_integers,
    as_logicals,
    as_strings,
    box,
    character,
    checked_length,
    data_frame,
    factor_labels,
    is_character,
    is_factor,
    is_logical,
    is_numeric,
    length,
    names_of,
    row_count,
    row_labels,
    warn,
)
from rlite.values.grouping import match_positions, row_codes
from rlite.values.ordering import ordering
from rlite.values.short.frames import rebuilt

Columns = list[tuple[Any, Any]]

generic(
    "merge(x, y, ...)",
    """Join two data frames on the columns they share, or on those that `by` names.

    > merge(data.frame(id = 1:3, a = 4:6), data.frame(id = 3:2, b = c("u", "v")))
      id a b
    1  2 5 v
    2  3 6 u
    """,
)


def _key_numbers(by: Value, names: list[Any]) -> list[int]:
    """One-based column numbers; 0 stands for the row names."""
    if is_character(by):
        known, wanted = ["row.names", *names], as_strings(by)
        if bad := sum(known.count(name) != 1 for name in wanted):
            raise RError(
                "'by' must specify "
                + ("a uniquely valid column" if bad == 1 else "uniquely valid columns")
            )
        return [known.index(name) for name in wanted]
    if is_logical(by):
        if length(by) != len(names):
            raise RError("'by' must match number of columns")
        return (np.flatnonzero(as_logicals(by) == 1) + 1).tolist()
    if by is not None and not is_numeric(by):
        raise RError("'by' must specify one or more columns as numbers, names or logical")
    numbers = as_integers(by).tolist()
    if not all(0 <= number <= len(names) for number in numbers):
        raise RError("'by' must match numbers of columns")
    return numbers


def _split(frame: List, by: Value) -> tuple[Columns, Columns]:
    """The key columns, and the others."""
    numbers = list(dict.fromkeys(_key_numbers(by, names_of(frame) or [])))
    columns = [("Row.names", as_is(row_labels(frame))), *((n, box(x)) for n, x in frame.items())]
    rest = [column for at, column in enumerate(columns) if at and at not in numbers]
    return [columns[at] for at in numbers], rest


def _plain(key: Any) -> Vector:
    return factor_labels(key) if is_factor(key) else key.with_attrs(None)


def _comparable(left: Any, right: Any) -> Vector:
    if is_character(_plain(left)) != is_character(_plain(right)):  # a date against text, say
        left, right = (box(invoke("as.character", key)) for key in (left, right))
    return concatenated([_plain(left), _plain(right)])


def _key_order(keys: list[Vector], rows: Array) -> Array:
    """Several keys are ordered as one text, as R does: 10 then comes before 2."""
    if len(keys) == 1:
        return ordering([keys[0].take(rows)])
    texts = [as_strings(invoke("as.character", column_rows(key, rows))) for key in keys]
    rows_of_text = zip(*texts, strict=True)
    return ordering(
        [character(["\r".join("NA" if x is None else x for x in row) for row in rows_of_text])]
    )


def _join(
    left: list[Any], right: list[Any], by_key: bool, incomparables: Value
) -> tuple[Array, Array, Array, Array]:
    """The rows that pair up, from each side, and then each side's rows without a partner."""
    keys, size = list(map(_comparable, left, right)), len(left[0])
    codes, firsts = row_codes(keys if len(keys) == 1 else list(map(as_written, keys)))
    left_sizes = np.bincount(codes[:size], minlength=len(firsts))
    right_sizes = np.bincount(codes[size:], minlength=len(firsts))
    shared = (left_sizes > 0) & (right_sizes > 0)
    if length(incomparables) and incomparables is not False:
        if len(keys) > 1:
            raise RError("'incomparables' is supported only for merging on a single column")
        shared &= match_positions(keys[0].take(firsts), incomparables) < 0
    left_sizes, right_sizes = left_sizes[shared], right_sizes[shared]
    checked_length(float(left_sizes.astype(float) @ right_sizes))
    ranks = np.cumsum(shared) * shared
    left_rows, right_rows = shell_order(ranks[codes[:size]]), shell_order(ranks[codes[size:]])
    left_alone, right_alone = size - left_sizes.sum(), len(right_rows) - right_sizes.sum()
    groups = np.arange(len(left_sizes))
    if by_key:
        groups = _key_order(keys if len(keys) == 1 else left, firsts[shared])
    pairs = pair_rows(
        left_rows[left_alone:], right_rows[right_alone:], left_sizes, right_sizes, groups
    )
    return *pairs, left_rows[:left_alone], right_rows[:right_alone]


def _names(
    keys: Columns, left: Columns, right: Columns, suffixes: Value, no_dups: bool
) -> list[Any]:
    first, second = as_strings(suffixes)[:2]
    key_names, left_names, right_names = (
        [name for name, _ in part] for part in (keys, left, right)
    )
    clashing = left_names + (key_names if no_dups else [])
    names = key_names + [name + first if name in right_names else name for name in left_names]
    names += [name + second if name in clashing else name for name in right_names]
    if twice := [f"\u2018{name}\u2019" for at, name in enumerate(names) if name in names[:at]]:
        subject = "name {} is" if len(twice) == 1 else "names {} are"
        warn(f"column {subject.format(', '.join(twice))} duplicated in the result")
    return names


@builtin(
    "merge.data.frame(x, y, by = intersect(names(x), names(y)), by.x = by, by.y = by, "
    'all = FALSE, all.x = all, all.y = all, sort = TRUE, suffixes = c(".x", ".y"), '
    "no.dups = TRUE, incomparables = NULL, ...)"
)
def merge(
    x: Any,
    y: Any,
    by: Value = MISSING,
    by_x: Value = MISSING,
    by_y: Value = MISSING,
    keep_all: bool = False,
    all_x: Value = MISSING,
    all_y: Value = MISSING,
    sort: bool = True,
    suffixes: Value = character([".x", ".y"]),  # noqa: B008
    no_dups: bool = True,
    incomparables: Value = None,
    _dots: Ignored = None,
) -> Value:
    """`all.x` and `all.y` also keep the rows that have no partner, filled up with NA."""
    x, y = invoke("as.data.frame", labelled(x, "x")), invoke("as.data.frame", labelled(y, "y"))
    if by is MISSING:
        by = character(
            [name for name in dict.fromkeys(names_of(x) or ()) if name in (names_of(y) or ())]
        )
    keys, left = _split(x, by if by_x is MISSING else by_x)
    right_keys, right = _split(y, by if by_y is MISSING else by_y)
    if len(keys) != len(right_keys):
        raise RError("'by.x' and 'by.y' specify different numbers of columns")
    keeps = [keep_all if flag is MISSING else as_flag(flag, "all") for flag in (all_x, all_y)]
    key_columns, partners = [key for _, key in keys], [key for _, key in right_keys]
    if keys:
        xs, ys, x_alone, y_alone = _join(
            key_columns, partners, sort and not any(keeps), incomparables
        )
    else:
        ys, xs = np.divmod(
            np.arange(checked_length(row_count(x) * row_count(y))), row_count(x) or 1
        )
        x_alone = y_alone = xs[:0]
    x_alone, y_alone = x_alone if keeps[0] else xs[:0], y_alone if keeps[1] else xs[:0]
    if len(x_alone):
        xs, ys = np.append(xs, x_alone), np.append(ys, np.full(len(x_alone), -1))
    key_columns = [column_rows(key, xs) for key in key_columns]
    if len(y_alone):
        extras = [column_rows(key, y_alone) for key in partners]
        key_columns = list(map(stack_column, zip(key_columns, extras, strict=True)))
        xs, ys = np.append(xs, np.full(len(y_alone), -1)), np.append(ys, y_alone)
    if keys and sort and any(keeps):
        order = ordering(key_columns)
        xs, ys, key_columns = xs[order], ys[order], [column_rows(key, order) for key in key_columns]
    columns = key_columns + [column_rows(column, xs, len(y_alone) > 0) for _, column in left]
    columns += [column_rows(column, ys, len(x_alone) > 0) for _, column in right]
    frame = data_frame(
        list(zip(_names(keys, left, right, suffixes, no_dups), columns, strict=True)), len(xs)
    )
    return rebuilt(frame, frame.data)


@builtin("merge.default(x, y, ...)")
def merge_default(x: Value, y: Value, dots: LazyDots) -> Value:
    """Make data frames of both first."""
    return invoke("merge.data.frame", x, y, dots)
