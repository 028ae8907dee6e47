"""One query for several sets of grouping columns."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Promise, builtin, evaluate, invoke, library_function
from rlite.library.data_table.binding import bind_list
from rlite.library.data_table.tables import as_table, columns_of, names_at, table_of
from rlite.library.vctrs import slices
from rlite.values import (
    Call,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_strings,
    box,
    character,
    class_of,
    integer,
    is_call_to,
    names_of,
    row_count,
)


def _for_all(x: List, name: str, total: Value, size: int) -> Any:
    """What a column that is left out shows."""
    kind = class_of(x.get(name))[0]
    if isinstance(total, List):
        total = total.get(name) or total.get(kind)
    if total is None or class_of(total)[0] != kind:
        return slices.filled(x.get(name), size)
    return box(invoke("rep_len", total, size))


def _for_sets(
    env: Environment, x: List, j: Any, by: list[str], sets: list[list[str]], subset: Value,
    has_id: bool, total: Value,
) -> Value:  # fmt: skip
    names_at(x, character(by), "columns in 'by' are not in the table: [{}]")
    if strays := [name for each in sets for name in each if name not in by]:
        raise RError(
            "All columns used in 'sets' argument must be in 'by' too. Columns used in 'sets' but "
            f"not present in 'by': [{', '.join(strays)}]"
        )
    others = [name for name in names_of(x) or () if name not in by]
    j = j if is_call_to(j, "list", ".", "c", "lapply", "{") else Call(Symbol("list"), [j])
    parts: list[Value] = []
    for chosen in sets:
        args = [
            Symbol(".table"),
            j,
            character(chosen) if chosen else None,
            subset or character(others),
        ]
        call = Call(
            library_function("data.table::[.data.table"), args, (None, "j", "by", ".SDcols")
        )
        found = as_table(evaluate(call, Environment(env, {".table": x})))
        size, own = row_count(found), dict(columns_of(found))
        keys = [
            (name, own.pop(name) if name in chosen else _for_all(x, name, total, size))
            for name in by
        ]
        number = sum(2**at for at, name in enumerate(reversed(by)) if name not in chosen)
        label = [("grouping", integer(np.full(size, number)))] * has_id
        parts.append(table_of([*label, *keys, *own.items()]))
    return bind_list(List(parts), True, False, None)


@builtin("groupingsets(x, j, by, sets, .SDcols = NULL, id = FALSE, label = NULL)")
def grouping_sets(
    context: Context,
    x: List,
    j: Promise,
    by: Value,
    sets: List,
    subset: Value,
    has_id: bool,
    total: Value,
) -> Value:
    """`x[, j, by]` for each of the `sets` of columns, stacked; the other columns of `by` are NA.

    `id` adds a column `grouping`, whose bits say which columns were left out. `label` stands for NA
    in columns of its own class; as a list it is named by columns or by classes.
    """
    chosen = [as_strings(each) for each in sets.data]
    return _for_sets(j.env or context.env, x, j.expr, as_strings(by), chosen, subset, has_id, total)


@builtin("rollup(x, j, by, .SDcols = NULL, id = FALSE, label = NULL)")
def rollup(
    context: Context, x: List, j: Promise, by: Value, subset: Value, has_id: bool, total: Value
) -> Value:
    """Like `groupingsets`, for all of `by`, all but the last, and so on to the grand total.

    > data.table::rollup(data.table::data.table(g = c("a", "b"), v = 1:2), sum(v), by = "g")
            g    V1
       <char> <int>
    1:      a     1
    2:      b     2
    3:   <NA>     3
    """
    names = as_strings(by)
    sets = [names[:count] for count in range(len(names), -1, -1)]
    return _for_sets(j.env or context.env, x, j.expr, names, sets, subset, has_id, total)


@builtin("cube(x, j, by, .SDcols = NULL, id = FALSE, label = NULL)", needs="length(by) <= 16")
def cube(
    context: Context, x: List, j: Promise, by: Value, subset: Value, has_id: bool, total: Value
) -> Value:
    """Like `groupingsets`, for every subset of `by`."""
    names = as_strings(by)
    names_at(x, by, "columns in 'by' are not in the table: [{}]")
    sets = [
        [name for name, is_out in zip(names, left_out, strict=True) if not is_out]
        for left_out in np.ndindex(*[2] * len(names))
    ]
    return _for_sets(j.env or context.env, x, j.expr, names, sets, subset, has_id, total)
