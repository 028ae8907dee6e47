"""`dcast` and `acast`: molten data laid out as a formula says."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    LazyDots,
    builtin,
    caller,
    invoke,
    library_function,
    match_function,
)
from rlite.library.rlang.conditions import inform
from rlite.library.rlang.masks import eval_tidy
from rlite.library.rlang.quosures import Quosure, as_label
from rlite.library.tidyr.tables import Table, pasted
from rlite.library.tidyr.wider import distinct_keys
from rlite.library.vctrs.frames import bare_frame, frame_of
from rlite.library.vctrs.slices import chop, recycle, take
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    DOTS,
    MISSING,
    List,
    RError,
    Symbol,
    Value,
    array_attrs,
    as_strings,
    attr,
    box,
    checked_length,
    inherits,
    is_call_to,
    is_factor,
    length,
    levels_of,
    logical,
    make_factor,
    row_count,
    unbox,
)
from rlite.values.grouping import group_runs

_ARGUMENTS = (
    "data, formula, fun.aggregate = NULL, ..., margins = NULL, subset = NULL, fill = NULL, "
    "drop = TRUE, value.var = guess_value(data))"
)


def _operands(expr: Any, operator: str) -> list[Any]:
    if not is_call_to(expr, operator):
        return [expr]
    return [each for arg in expr.args for each in _operands(arg, operator)]


def _sides(ctx: Context, table: Table, formula: Value, value_name: str) -> list[dict[str, Any]]:
    """For each side of the formula, its key columns."""
    formula = invoke("as.formula", formula)
    sides = [
        [term for term in _operands(side, "+") if term is not Symbol(".")]
        for side in _operands(formula, "~")
    ]
    rest = [
        Symbol(name)
        for name in table.others({value_name, *(as_label(term) for side in sides for term in side)})
    ]
    return [
        {
            as_label(term): recycle(eval_tidy(Quosure(term, ctx.env), table.columns), table.rows)
            for written in side
            for term in (rest if written is DOTS else [written])
        }
        for side in sides
    ]


def _add_margins(sides: list[dict[str, Any]], margins: Value, rows: int) -> int:
    """Repeat the keys for each margin, with "(all)" for what it sums over. Gives how often."""
    wanted = [name for side in sides for name in side] if margins is True else as_strings(margins)
    # A margin of one key also sums over the keys after it on its side.
    choices = [
        [[], *(list(side)[at:] for at, name in enumerate(side) if name in wanted)] for side in sides
    ]
    copies = [set().union(*parts) for parts in itertools.product(*choices)]
    for side in sides:
        for name, key in side.items():
            side[name] = take(key, np.tile(np.arange(rows), len(copies)))
            if any(summed := [name in each for each in copies]):
                factor = box(invoke("as.factor", side[name]))
                levels = [*levels_of(factor), "(all)"]
                codes = np.where(np.repeat(summed, rows), len(levels), factor.data)
                side[name] = make_factor(codes, levels)
    return len(copies)


def _axis(columns: dict[str, Any], rows: int, drop: bool) -> tuple[Any, Any]:
    """The sorted keys of one side, and which of them each row has."""
    keys = Table(frame_of(columns or {".": recycle(".", rows)}, rows))
    return distinct_keys(keys, list(keys.columns), True, not drop)


def _cast(
    ctx: Context,
    data: Value,
    formula: Value,
    aggregate: Value,
    dots: LazyDots,
    margins: Value,
    fill: Value,
    drop: bool,
    value_name: str | None,
) -> tuple[list[List], Any]:
    """The keys along each dimension, and the cells."""
    table = Table(data)
    if value_name is None:
        value_name = (
            "value" if "value" in table.columns or not table.columns else list(table.columns)[-1]
        )
        if value_name != "value":
            inform(f"Using {value_name} as value column: use value.var to override.")
    if value_name not in table.columns:
        raise RError(f"value.var ({value_name}) not found in input", None)
    sides, values = _sides(ctx, table, formula, value_name), table.columns[value_name]
    if margins is not None:
        copies = _add_margins(sides, unbox(margins), table.rows)
        values = take(values, np.tile(np.arange(table.rows), copies))
    axes = [_axis(side, row_count(values), drop) for side in sides]
    dim = [row_count(keys) for keys, _ in axes]
    count = checked_length(math.prod(dim))
    cells = (
        np.ravel_multi_index([codes for _, codes in axes], dim, order="F")
        if count
        else np.zeros(0, np.intp)
    )
    rows, sizes = group_runs(cells, count)
    used = sizes > 0
    if aggregate is None and sizes.max(initial=0) > 1:
        inform("Aggregation function missing: defaulting to length")
        aggregate = library_function("length")
    if aggregate is None:
        found = take(box(invoke("as.character", values)) if is_factor(values) else values, rows)
    else:
        summary = caller(match_function(aggregate, ctx.env), ".fun(.value[i], ...)", ctx.env, dots)
        results = summary.each(chop(values, sizes[used], rows))
        if fill is None and not used.all():
            fill = summary(take(values, rows[:0]))
        if any(length(each) != 1 for each in results):
            raise RError("Aggregation function must return a single value")
        found = box(invoke("unlist", List(results), use_names=False)) or values
    laid_out = take(found, np.where(used, np.cumsum(used) - 1, -1), True)
    if fill is not None:
        laid_out = box(
            invoke(
                "[<-",
                laid_out,
                logical(laid_out.is_na() if aggregate is None else ~used),
                value=fill,
            )
        )
    return [keys for keys, _ in axes], laid_out


def _rows(ctx: Context, data: Value, subset: Value) -> Value:
    """The rows for which a condition in plyr's `.()` holds."""
    if subset is None:
        return data
    if not inherits(subset, "quoted") or not length(subset):
        raise RError("'subset' must be a condition inside plyr's .()")
    holds = invoke(
        "eval", invoke("[[", invoke("unclass", subset), 1), data, attr(subset, "env") or ctx.env
    )
    return invoke("[", data, invoke("which", holds), MISSING, drop=False)


def _labels(keys: List) -> list[str]:
    return list(map("_".join, zip(*map(pasted, keys.data), strict=True)))


@builtin("dcast(" + _ARGUMENTS)
def dcast(
    ctx: Context,
    data: Value,
    formula: Value,
    aggregate: Value,
    dots: LazyDots,
    margins: Value,
    subset: Value,
    fill: Value,
    drop: bool,
    value_name: str | None = None,
) -> Value:
    """A frame with a row for each key left of `~`, and a column for each key right of it.

    `fun.aggregate` summarises the values of `value.var` in each cell, `fill` fills the empty cells,
    and `drop = FALSE` keeps combinations that do not occur. `margins` is TRUE, or names the keys
    that get an "(all)".
    """
    axes, cells = _cast(
        ctx, _rows(ctx, data, subset), formula, aggregate, dots, margins, fill, drop, value_name
    )
    if len(axes) != 2:
        raise RError("Dataframes have at most two output dimensions")
    rows, labels = row_count(axes[0]), _labels(axes[1])
    return bare_frame(
        [*axes[0].items(), *zip(labels, chop(cells, np.full(len(labels), rows)), strict=True)], rows
    )


@builtin("acast(" + _ARGUMENTS)
def acast(
    ctx: Context,
    data: Value,
    formula: Value,
    aggregate: Value,
    dots: LazyDots,
    margins: Value,
    subset: Value,
    fill: Value,
    drop: bool,
    value_name: str | None = None,
) -> Value:
    """Like `dcast`, but an array, with a dimension for each part of the formula."""
    axes, cells = _cast(
        ctx, _rows(ctx, data, subset), formula, aggregate, dots, margins, fill, drop, value_name
    )
    return cells.with_attrs(array_attrs(list(map(row_count, axes)), list(map(_labels, axes))))


@builtin("recast(data, formula, ..., id.var, measure.var)")
def recast(
    data: Value, formula: Value, dots: LazyDots, keys: Value = None, measures: Value = None
) -> Value:
    """`melt` a frame, then `dcast` it."""
    roles = without_nulls({"id_vars": keys, "measure_vars": measures})
    return invoke("reshape2::dcast", invoke("reshape2::melt", data, **roles), formula, dots)
