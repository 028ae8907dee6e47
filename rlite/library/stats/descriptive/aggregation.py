"""`aggregate`: a summary of each column within each group."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    LazyDots,
    Promise,
    alias,
    builtin,
    caller,
    generic,
    invoke,
    labelled,
    library_function,
)
from rlite.engine.core.signals import missing_argument
from rlite.library.base.frames.assignment import height, without_names
from rlite.library.base.frames.conversion import from_matrix
from rlite.library.base.frames.matrices import flat_columns
from rlite.library.base.frames.selection import column_rows
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.keys import as_written
from rlite.values import (
    MISSING,
    Array,
    Atomic,
    Call,
    Function,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    Vector,
    array_attrs,
    as_strings,
    box,
    checked_length,
    data_frame,
    inherits,
    integer,
    is_data_frame,
    is_factor,
    is_matrix,
    is_object,
    length,
    levels_of,
    make_call,
    names_attr,
    names_of,
    other_attrs,
)
from rlite.values.grouping import group_runs, pieces
from rlite.values.ordering import sorted_codes
from rlite.values.short.frames import rebuilt

Columns = list[tuple[Any, Any]]

generic(
    "aggregate(x, ...)",
    """Apply a function to each column within each group, and collect the results in a data frame.

    > aggregate(len ~ supp, ToothGrowth, median)
      supp  len
    1   OJ 22.7
    2   VC 16.5
    """,
)


def _levels(key: Vector) -> tuple[Array, Vector]:
    """The position of each element among the key's sorted values other than NA, and those."""
    if is_factor(key):
        codes = np.arange(1, len(levels_of(key)) + 1)
        return np.subtract(key.data, 1, dtype=np.intp), integer(codes, other_attrs(key, "names"))
    codes, firsts = sorted_codes(as_written(key))
    return codes, column_rows(key, firsts[~key.take(firsts).is_na()])


def _cells(keys: list[Vector], keep: Array | None) -> tuple[Array, int, list[Vector]]:
    """Each row's cell (-1 if it is left out), a bound on the cells, and each key's levels."""
    cells, count, level_sets = np.zeros(len(keys[0]), np.intp), 1, []
    dropped = None if keep is None else ~keep
    for key in keys:
        codes, levels = _levels(key)
        if len(codes) and (codes.min() < 0 or codes.max() >= len(levels)):
            missing = key.is_na()
            dropped = missing if dropped is None else dropped | missing
        if count * len(levels) > 2**62:
            used, cells = np.unique(cells, return_inverse=True)
            count = len(used)
        codes *= count
        cells += codes
        count *= len(levels) or 1
        level_sets.append(levels)
    if dropped is not None:
        cells[dropped] = -1
    return cells, count, level_sets


def _collected(results: list[Any], simplify: bool) -> Any:
    sizes = set(map(length, results))
    if not simplify or len(sizes) != 1 or sizes == {0}:
        return List(results)
    (size,) = sizes
    if size == 1 and is_object(results[0]) and isinstance(results[0], Atomic):
        return invoke("unname", invoke("c", *results))
    flat = box(invoke("unlist", List(results), recursive=False, use_names=False))
    if size == 1:
        return flat
    by_column = np.arange(len(flat)).reshape(-1, size).ravel("F")
    return flat.take(by_column).with_attrs(
        array_attrs((len(results), size), (None, names_attr(results[0])))
    )


def _parts(column: Any, order: Array, sizes: Array) -> list[Any]:
    if column.attrs:
        return [column_rows(column, rows) for rows in pieces(order, sizes)]
    return list(map(column.kind, pieces(column.take(order).data, sizes)))


def _aggregate(
    columns: Columns,
    by: Columns,
    apply: Callable[[Value], Any],
    simplify: bool,
    drop: bool,
    keep: Array | None = None,
) -> Value:
    rows = height(columns[0][1])
    if not rows or (keep is not None and not keep.any()):
        raise RError("no rows to aggregate")
    if any(height(key) != rows for _, key in by):
        raise RError("arguments must have same length")
    keys = [box(invoke("as.POSIXct", key) if inherits(key, "POSIXlt") else key) for _, key in by]
    cells, count, level_sets = _cells(keys or [Logical(np.ones(rows, np.int8))], keep)
    if drop and count > 4 * rows:
        used, cells = np.unique(cells, return_inverse=True)
        cells, count = cells - (used[0] < 0), len(used)
    order, sizes = group_runs(cells, checked_length(count))
    is_filled, sizes = sizes > 0, sizes[sizes > 0]
    results = [_collected(list(map(apply, _parts(x, order, sizes))), simplify) for _, x in columns]
    if drop:
        labels = [column_rows(key, order[np.cumsum(sizes) - sizes]) for key in keys]
    else:
        grid = np.unravel_index(np.arange(count), list(map(len, level_sets)), "F")
        labels = [column_rows(levels, at) for levels, at in zip(level_sets, grid, strict=True)]
        places = np.where(is_filled, np.cumsum(is_filled) - 1, -1)
        results = [column_rows(result, places, True) for result in results]
    labels, names = labels[: len(by)], [name for name, _ in by + columns]
    frame = data_frame(list(zip(names, map(without_names, labels + results), strict=True)))
    return rebuilt(frame, frame.data)


@builtin("aggregate.data.frame(x, by, FUN, ..., simplify = TRUE, drop = TRUE)")
def aggregate_frame(
    context: Context,
    x: Value,
    by: Value,
    function: Function,
    dots: LazyDots,
    simplify: bool,
    drop: bool,
) -> Value:
    """`by` is a list of grouping vectors, or a formula. Rows whose group is NA are left out."""
    if inherits(by, "formula"):
        return invoke("aggregate", by, x, function, dots, simplify=simplify, drop=drop)
    frame = x if is_data_frame(x) else invoke("as.data.frame", labelled(x, "x"))
    if not isinstance(by, List):
        raise RError("'by' must be a list")
    if not length(frame):
        raise RError("no rows to aggregate")
    keys = [(name or f"Group.{at}", key) for at, (name, key) in enumerate(by.items(), 1)]
    apply = caller(function, "FUN(X[[i]], ...)", context.env, dots)
    return _aggregate(list(flat_columns(frame)), keys, apply, simplify, drop)


alias("aggregate.default", "aggregate.data.frame")


def _with_dot_spelled_out(formula: Call, data: Value) -> Call:
    if len(formula.args) != 2:
        raise RError("argument 'x' must have both left and right hand sides")
    if formula.args[0] is not Symbol("."):
        return formula
    grouping = as_strings(invoke("all.vars", formula.args[1]))
    others = [Symbol(name) for name in names_of(data) or () if name not in grouping]
    return Call(formula.fn, (make_call("cbind", *others), formula.args[1]), None, formula.attrs)


@builtin(
    "aggregate.formula(x, data, FUN, ..., subset, na.action = na.omit, "
    "simplify = TRUE, drop = TRUE)"
)
def aggregate_formula(
    context: Context,
    formula: Call,
    data: Value = None,
    function: Function = MISSING,  # type: ignore[assignment]
    dots: LazyDots | None = None,
    subset: Promise | None = None,
    na_action: Value = MISSING,
    simplify: bool = True,
    drop: bool = True,
) -> Value:
    """Summarise the left side within the groups of the right. Incomplete rows are left out."""
    if function is MISSING:
        raise missing_argument("FUN")
    data = invoke("as.data.frame", data) if is_matrix(data) else data
    given = {"data": data, "subset": subset}
    frame = invoke(
        "model.frame",
        _with_dot_spelled_out(formula, data),
        na_action=library_function("na.pass") if na_action is MISSING else na_action,
        **without_nulls(given),
    )
    (name, response), *keys = frame.items()
    columns = from_matrix(response).items() if is_matrix(response) else [(name, box(response))]
    keep = None
    if na_action is MISSING and invoke("anyNA", response):
        keep = box(invoke("complete.cases", response)).data == 1
    apply = caller(function, "FUN(X[[i]], ...)", context.env, dots)
    return _aggregate(columns, keys, apply, simplify, drop, keep)
