"""The rows of a data frame as items: finding repeats, sorting, and splitting into groups."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    alias,
    apply_function,
    builtin,
    caller,
    current,
    evaluate,
    generic,
    invoke,
    labelled,
    python_function,
)
from rlite.library.base.frames.assignment import set_block
from rlite.library.base.frames.matrices import flat_columns
from rlite.library.base.frames.selection import one_based, subset_frame, take_rows
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    Array,
    Call,
    Function,
    List,
    RError,
    Value,
    as_int,
    as_integers,
    as_strings,
    attr,
    data_frame,
    dim_of,
    dimnames_of,
    inherits,
    integer_range,
    is_data_frame,
    is_factor,
    is_numeric,
    is_object,
    length,
    logical,
    make_list,
    names_of,
    old_class,
    option,
    other_attrs,
    row_count,
    with_attr,
    with_class,
)
from rlite.values.grouping import row_codes
from rlite.values.short.columns import list_environment
from rlite.values.short.frames import rebuilt
from rlite.values.subscripts import select


def rows_of(x: List, positions: Array) -> Any:
    """`x[positions + 1, , drop = FALSE]` for distinct positions, by the method of `x`'s class."""
    if old_class(x) == ["data.frame"]:
        return take_rows(x, positions, distinct=True)
    return apply_function(
        "[", (x, one_based(positions), MISSING, False), (None, None, None, "drop")
    )


def _repeats(x: List, from_last: bool) -> Array:
    columns = [column for _, column in flat_columns(x)]
    if from_last:
        columns = [column.kind(column.data[::-1]) for column in columns]
    repeats = np.ones(row_count(x), bool)
    repeats[row_codes(columns)[1] if columns else slice(1)] = False
    return repeats[::-1].copy() if from_last else repeats


@builtin("duplicated.data.frame(x, incomparables = FALSE, fromLast = FALSE, ...)")
def duplicated(x: List, _incomparables: Unsupported, from_last: bool, _dots: Ignored) -> Value:
    """Which rows equal an earlier row."""
    return logical(_repeats(x, from_last))


@builtin("anyDuplicated.data.frame(x, incomparables = FALSE, fromLast = FALSE, ...)")
def any_duplicated(x: List, _incomparables: Unsupported, from_last: bool, _dots: Ignored) -> int:
    """The number of the first row that equals an earlier one, or 0."""
    found = np.flatnonzero(_repeats(x, from_last))
    return int(found[-1 if from_last else 0]) + 1 if len(found) else 0


@builtin("unique.data.frame(x, incomparables = FALSE, fromLast = FALSE, ...)")
def unique(x: List, _incomparables: Unsupported, from_last: bool, _dots: Ignored) -> Value:
    """The rows without their repeats."""
    return rows_of(x, np.flatnonzero(~_repeats(x, from_last)))


@builtin("as.list.data.frame(x, ...)")
def as_list(x: List, _dots: Ignored) -> Value:
    """The columns."""
    return x.with_attrs(other_attrs(x, "class", "row.names"))


@builtin('as.vector.data.frame(x, mode = "any")')
def as_vector(x: List, mode: str) -> Value:
    """The columns."""
    return invoke("as.vector", as_list(x, None), mode)


@builtin("xtfrm.data.frame(x)")
def refuse_to_order(_x: Ignored) -> Value:
    """A data frame has no order of its own; give `order` its columns."""
    raise RError("cannot xtfrm data frames")


@builtin("droplevels.data.frame(x, except = NULL, exclude, ...)")
def drop_levels(x: List, skipped: Value, exclude: Value = MISSING, _dots: Ignored = None) -> Value:
    """Drop the unused levels of every factor but those in `except`."""
    kept = select(skipped, len(x), attr(x, "names")).positions.tolist()
    options = {} if exclude is MISSING else {"exclude": exclude}
    columns = [
        invoke("droplevels", column, **options) if is_factor(column) and at not in kept else column
        for at, column in enumerate(x.data)
    ]
    return rebuilt(x, columns)


def _groups(x: List, by: Value) -> Value:
    """A formula such as `~ a + b` stands for a list of those variables."""
    if not inherits(by, "formula"):
        return by
    variables: Call = attr(invoke("terms", by, data=x), "variables")
    scope = list_environment(x, attr(by, ".Environment") or current().global_env)
    values = [evaluate(expr, scope) for expr in variables.args]
    return make_list(values, names=list(map(deparse, variables.args)))


def _row_numbers(x: Value) -> Value:
    return integer_range(range(1, row_count(x) + 1))


@builtin("sort_by.data.frame(x, y, ...)")
def sort_by(x: List, by: Value, dots: LazyDots) -> Value:
    """The rows in the order of a formula's variables, or of a list of vectors."""
    keys = _groups(x, by)
    if (
        isinstance(keys, List)
        and len(keys) == 1
        and isinstance(keys.data[0], List)
        and not is_object(keys.data[0])
    ):
        keys = keys.data[0]
    order = invoke("order", *(keys.data if isinstance(keys, List) else [keys]), dots)
    return rows_of(x, as_integers(order) - 1)


@builtin("split.data.frame(x, f, drop = FALSE, ...)")
def split(x: Any, by: Value, drop: bool, dots: LazyDots) -> Value:
    """A list with the rows of each group."""
    groups = invoke("split", _row_numbers(x), _groups(x, by), dots, drop=drop)
    return List([rows_of(x, as_integers(rows) - 1) for rows in groups.data], groups.attrs)


@builtin("`split<-.data.frame`(x, f, drop = FALSE, ..., value)")
def replace_groups(x: List, by: Value, drop: bool, dots: LazyDots, value: List) -> Value:
    """Replace the rows of each group."""
    groups = invoke("split", _row_numbers(x), _groups(x, by), dots, drop=drop)
    for at, rows in enumerate(groups.data):
        x = set_block(x, rows, MISSING, value.data[at % len(value)])
    return x


@builtin("rowsum.data.frame(x, group, reorder = TRUE, na.rm = FALSE, ...)")
def row_sums(x: List, group: Value, reorder: bool, na_rm: bool, _dots: Ignored) -> Value:
    """The sum of each column within each group."""
    if not all(map(is_numeric, x.data)):
        raise RError("non-numeric data frame in rowsum")
    sums = [invoke("rowsum", column, group, reorder=reorder, na_rm=na_rm) for column in x.data]
    columns = zip(names_of(x) or (), (each.with_attrs(None) for each in sums), strict=True)
    return data_frame(list(columns), dimnames_of(sums[0])[0] if sums else 0)


generic("by(data, INDICES, FUN, ..., simplify = TRUE)", "Apply a function to each group of rows.")


@builtin("by.default(data, INDICES, FUN, ..., simplify = TRUE)")
def by_groups(
    context: Context,
    data: Value,
    indices: Value,
    function: Function,
    dots: LazyDots,
    simplify: bool,
) -> Value:
    """`FUN` gets a data frame, or a vector if `data` is one."""
    frame: Any = data if is_data_frame(data) else invoke("as.data.frame", labelled(data, "data"))
    is_matrix = len(dim_of(data) or ()) > 1
    indices = _groups(frame, indices)
    if not isinstance(indices, List):
        indices = make_list([indices], names=["INDICES" if is_matrix else context.label("INDICES")])
    apply = caller(function, "FUN(data[x, , drop = FALSE], ...)", context.env, dots)

    def on_rows(rows: Value) -> Value:
        if is_matrix or frame is data:
            return apply(rows_of(frame, as_integers(rows) - 1))
        return apply(subset_frame(frame, rows, MISSING))

    on_group = python_function("FUN(x)", on_rows)
    results = invoke("tapply", _row_numbers(frame), indices, on_group, simplify=simplify)
    call = context.matched_call("by.data.frame" if frame is data else "by.default")
    return with_class(with_attr(results, "call", call), "by")


alias("by.data.frame", "by.default")


@builtin("print.by(x, ..., vsep)")
def print_by(x: Any, dots: LazyDots, rule: str | None = None) -> Invisible:
    """Print each group's result under its labels."""
    rule = "-" * int(0.75 * as_int(option("width", 80))) if rule is None else rule
    axes = names_of(attr(x, "dimnames")) or [""] * len(dimnames_of(x))
    labels = [as_strings(names) or [""] for names in dimnames_of(x)]
    for at in range(length(x)):
        cell = np.unravel_index(at, dim_of(x) or (length(x),), "F")
        lines = [f"{axis}: {names[k]}" for axis, names, k in zip(axes, labels, cell, strict=False)]
        current().write("".join(f"{line}\n" for line in ([f"{rule} "] if at else []) + lines))
        invoke("print", x.element(at), dots)
    return Invisible(x)
