"""Grids of predictors, and families of formulas."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, LazyDots, alias, builtin, evaluate, invoke
from rlite.values import (
    MISSING,
    Call,
    Environment,
    Function,
    Integer,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_number,
    as_strings,
    box,
    character,
    double,
    inherits,
    is_logical,
    is_numeric,
    names_of,
    warn,
)


@builtin("typical(x, ...)", dispatch=True)
def typical(x: Value, _dots: Ignored) -> Value:
    """The median of numbers, or the commonest values of categories."""
    if inherits(x, "ordered") or (is_numeric(x) and isinstance(box(x), Integer)):
        middle = invoke("quantile", x, 0.5, type=1, na_rm=True, names=False)
        return invoke("as.character" if inherits(x, "ordered") else "as.numeric", middle)
    if is_numeric(x):
        return invoke("median", x, na_rm=True)
    if is_logical(x):
        return invoke(">=", invoke("mean", x, na_rm=True), 0.5)
    table = invoke("table", x)
    counts, labels = as_doubles(table), as_strings(invoke("names", table))
    return character(labels[at] for at in np.flatnonzero(counts == counts.max(initial=0)))


@builtin("data_grid(data, ..., .model = NULL)")
def data_grid(data: List, dots: LazyDots, model: Value) -> Value:
    """Every combination of these variables; the other predictors of `.model` are held typical."""
    grid = invoke("tidyr::expand", data, dots)
    if model is None:
        return grid
    needed = as_strings(invoke("all.vars", invoke("formula", model).args[-1]))
    absent = [name for name in needed if name in (names_of(data) or ()) and grid.get(name) is None]
    held = Dots([typical(data.get(name), None) for name in absent], tuple(absent))
    return invoke("tidyr::crossing", grid, held)


@builtin("seq_range(x, n, by, trim = NULL, expand = NULL, pretty = FALSE)")
def seq_range(
    x: Value,
    n: Value = MISSING,
    by: Value = MISSING,
    trim: float | None = None,
    expand: float | None = None,
    pretty: bool = False,
) -> Value:
    """`n` even steps over the range of `x`, less a share `trim` or plus a share `expand`.

    > seq_range(c(0, 10), 3)
    [1]  0  5 10
    """
    if (n is MISSING) == (by is MISSING):
        raise RError("May only specify one of `n` and `by`")
    ends = invoke("range", x, na_rm=True)
    if trim is not None:
        ends = invoke("quantile", x, np.array([trim / 2, 1 - trim / 2]), na_rm=True, names=False)
    if expand is not None:
        ends = invoke("+", ends, np.diff(as_doubles(ends)) * np.array([-expand, expand]) / 2)
    if pretty and by is MISSING:
        return invoke("pretty", ends, n)
    if pretty:
        ends = double(
            np.r_[
                np.floor(as_doubles(ends)[0] / as_number(by)),
                np.ceil(as_doubles(ends)[1] / as_number(by)),
            ]
            * as_number(by)
        )
    steps = {"length_out": n} if by is MISSING else {"by": by}
    return invoke("seq", invoke("[", ends, 1), invoke("[", ends, 2), **steps)


@builtin("model_matrix(data, formula, ...)")
def model_matrix(data: Value, formula: Value, dots: Dots) -> Value:
    """The design matrix of a formula, as a tibble."""
    return invoke("tibble::as_tibble", invoke("model.matrix", formula, dots, data=data))


def _right_side(formula: Any) -> Value:
    if not inherits(formula, "formula"):
        raise RError("Inputs must be formulas")
    return formula.args[-1]


@builtin("formulas(.response, ...)")
def formulas(context: Context, response: Call, sides: LazyDots) -> Value:
    """Formulas with one response and each of these right sides, which may use those before them."""
    made, scope = [], Environment(context.env, {})
    for name, expr in zip(sides.names, sides.exprs, strict=True):
        side = evaluate(expr, scope)
        if name:
            scope.set(name, side)
        made.append(
            Call(Symbol("~"), [_right_side(response), _right_side(side)], None, response.attrs)
        )
    return Dots(made, sides.names).as_list()


alias("formulae", "formulas")


@builtin('add_predictors(f, ..., fun = "+")')
def add_predictors(formula: Call, others: Dots, operator: str) -> Value:
    """Join the right sides of formulas."""
    side = _right_side(formula)
    for other in others:
        side = Call(Symbol(operator), [side, _right_side(other)])
    return Call(formula.fn, [*formula.args[:-1], side], None, formula.attrs)


@builtin("fit_with(data, .f, .formulas, ...)")
def fit_with(context: Context, data: Value, fit: Function, forms: List, dots: LazyDots) -> Value:
    """Fit each of the formulas with a function such as `lm`."""
    scope = Environment(context.env, {".f": fit, "data": data})
    calls = (
        Call(Symbol(".f"), [form, Symbol("data"), *dots.exprs], [None, "data", *dots.names])
        for form in forms.data
    )
    return List([evaluate(call, scope) for call in calls], forms.attrs)


@builtin("na.warn(object)")
def na_warn(frame: Value) -> Value:
    """Like `na.exclude`, with a warning that says how many rows go."""
    if dropped := int((as_doubles(invoke("complete.cases", frame)) == 0).sum()):
        warn(f"Dropping {dropped} rows with missing values")
    return invoke("na.exclude", frame)
