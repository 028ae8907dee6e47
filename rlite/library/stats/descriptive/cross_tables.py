"""Tables from formulas, and tables with their totals."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    LazyDots,
    Promise,
    builtin,
    evaluate,
    invoke,
    library_function,
)
from rlite.library.base.display.printer import write_lines
from rlite.library.base.groups.factors import add_na, drop_levels, factor
from rlite.library.base.groups.tabulation import cell_codes
from rlite.library.base.matrices.arrays import axes_of, permuted
from rlite.library.base.vectors.combining import concatenate
from rlite.numerics.summation import run_sums
from rlite.values import (
    MISSING,
    NA,
    Call,
    Double,
    Function,
    Integer,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    array_attrs,
    as_doubles,
    as_strings,
    attr,
    box,
    character,
    class_of,
    coerce,
    dim_of,
    dimnames_of,
    double,
    inherits,
    integer,
    is_factor,
    is_matrix,
    length,
    levels_of,
    names_of,
    with_attr,
    with_class,
)
from rlite.values.grouping import group_runs


def _cell_sums(response: Value, cells: Any, count: int, na_rm: bool) -> Any:
    order, sizes = group_runs(cells, count)
    columns = as_doubles(response).reshape(-1, len(cells)) if len(cells) else np.empty((1, 0))
    sums = np.zeros((len(columns), count))
    for target, column in zip(sums, columns[:, order], strict=True):
        if len(order):
            known = np.where(np.isnan(column), 0, column) if na_rm else column
            target[sizes > 0] = run_sums(known, sizes[sizes > 0])
    totals = double(sums.ravel())
    return totals if isinstance(box(response), Double) else coerce(totals, Integer)


@builtin(
    "xtabs(formula = ~., data = parent.frame(), subset, sparse = FALSE, na.action, na.rm = FALSE, "
    "addNA = FALSE, exclude = if (!addNA) c(NA, NaN), drop.unused.levels = FALSE)"
)
def xtabs(
    context: Context,
    formula: Value = MISSING,
    data: Value = None,
    subset: Promise | None = None,
    sparse: bool = False,
    na_action: Value = None,
    na_rm: bool = False,
    with_na: bool = False,
    exclude: Value = MISSING,
    drop: bool = False,
) -> Value:
    """A table of the variables right of the `~`: counts, or sums of the variable on its left."""
    if formula is MISSING:
        if data is None:
            raise RError("must supply either 'formula' or 'data'")
        formula = evaluate(Call(Symbol("~"), (Symbol("."),)), context.env)
    formula = invoke("as.formula", formula)
    if dim_of(data):
        data = invoke("as.data.frame", data)
    chosen = {} if subset is None else {"subset": subset}
    frame = invoke("model.frame", formula, data=data, na_action=na_action, **chosen)
    columns = frame.items()
    response = columns.pop(0)[1] if length(formula) == 3 else None
    factors = []
    for _, column in columns:
        if not is_factor(column) or exclude is not MISSING:
            left_out = exclude if exclude is not MISSING else None if with_na else NA
            column = factor(column, attr(column, "levels") or MISSING, exclude=left_out)
        column = add_na(column, True) if with_na else column
        factors.append(drop_levels(column) if drop else column)
    shape, labels = [len(levels_of(x)) for x in factors], [attr(x, "levels") for x in factors]
    cells, titles = cell_codes(factors), [name for name, _ in columns]
    if response is None:
        result = integer(np.bincount(cells[cells >= 0], minlength=math.prod(shape)))
    else:
        result = _cell_sums(response, cells, math.prod(shape), na_rm)
        if is_matrix(response):
            shape.append((dim_of(response) or ())[1])
            names = as_strings(dimnames_of(response)[1]) or [""] * shape[-1]
            labels.append([name or f"V{at}" for at, name in enumerate(names, 1)])
            titles.append("")
    if sparse:
        if len(shape) != 2:
            raise RError("xtabs(*, sparse=TRUE) applies only to two-way tables")
        table = coerce(result, Double).with_attrs(array_attrs(shape, labels, titles))
        return invoke(
            "as", invoke("Matrix::Matrix", table, sparse=True, doDiag=False), "generalMatrix"
        )
    extra = {"class": character(["xtabs", "table"]), "call": context.matched_call()}
    return result.with_attrs(array_attrs(shape, labels, titles) | extra)


@builtin('print.xtabs(x, na.print = "", ...)', visible=False)
def print_xtabs(x: Value, na_print: Value, dots: LazyDots) -> Value:
    """Print a table that `xtabs` made."""
    invoke("print.table", with_attr(x, "call", None), dots, na_print=na_print)
    return x


def _named_functions(value: Value, expr: Value, name: str = "") -> list[tuple[str, Any]]:
    if not isinstance(value, List):
        return [(name or (expr.name if isinstance(expr, Symbol) else ""), value)]
    exprs = (
        expr.args
        if isinstance(expr, Call) and len(expr.args) == len(value)
        else [None] * len(value)
    )
    return [
        (tag or (each.name if isinstance(each, Symbol) else ""), item)
        if not isinstance(item, List)
        else (tag, _named_functions(item, each))
        for (tag, item), each in zip(value.items(), exprs, strict=True)
    ]


def _with_margin(x: Any, axis: int, functions: list[tuple[str, Function]]) -> Any:
    dim, labels = list(dim_of(x) or ()), dimnames_of(x)
    others = tuple(a for a in range(len(dim)) if a != axis)
    parts = [permuted(x, tuple(dim), (*others, axis))]
    for _, function in functions:
        parts.append(
            invoke("apply", x, integer(others).data + 1, function)
            if others
            else invoke(function, parts[0])
        )
    names = as_strings(labels[axis]) or [""] * dim[axis]
    labels[axis] = character(names + [name or f"Margin {axis + 1}" for name, _ in functions])
    dim[axis] += len(functions)
    joined, order = concatenate(parts), (*others, axis)
    assert joined is not None
    result = permuted(joined, tuple(dim[a] for a in order), tuple(np.argsort(order).tolist()))
    return result.with_attrs(array_attrs(dim, labels, names_of(attr(x, "dimnames"))))


@builtin("addmargins(A, margin = seq_along(dim(A)), FUN = sum, quiet = FALSE)")
def add_margins(
    context: Context,
    x: Value,
    margin: Value = MISSING,
    summary: Value = MISSING,
    quiet: bool = False,
) -> Value:
    """Add totals (or other summaries) to the dimensions of a table."""
    if not dim_of(x):
        raise RError("'A' must be an array or table")
    axes = tuple(range(len(dim_of(x) or ()))) if margin is MISSING else axes_of(margin, x, "margin")
    if summary is MISSING:
        chosen = [("Sum", library_function("sum"))]
    else:
        chosen = _named_functions(summary, context.expr("FUN"))
    if len(chosen) not in (1, len(axes)):
        raise RError(
            f"length of FUN, {len(chosen)},\n does not match the length of the margins, {len(axes)}"
        )
    result = with_class(x)
    if isinstance(result, Integer | Logical) and summary is MISSING:
        result = coerce(result, Double)
    for axis, (name, function) in zip(axes, itertools.cycle(chosen)):
        result = _with_margin(
            result, axis, function if isinstance(function, list) else [(name, function)]
        )
    if not quiet and summary is not MISSING and len(axes) > 1:
        titles = names_of(attr(x, "dimnames")) or [""] * (max(axes) + 1)
        listed = [f"{at}: {titles[axis]}" for at, axis in enumerate(axes, 1)]
        write_lines(["Margins computed over dimensions", "in the following order:", *listed])
    return with_class(result, "table", *class_of(result)) if inherits(x, "table") else result
