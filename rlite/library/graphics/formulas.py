"""Plots that are given a formula and a data frame."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Dots, LazyDots, Promise, builtin, evaluate, invoke, labelled
from rlite.library.base.language.evaluation import evaluation_env
from rlite.library.graphics.boxplot import boxplot_of
from rlite.library.graphics.pen import RUN_LATER
from rlite.values import (
    Call,
    List,
    RError,
    Value,
    as_flag,
    attr,
    extract,
    is_character,
    is_factor,
    is_matrix,
    length,
    names_of,
    row_count,
)


def _as_table(data: Value) -> Value:
    return invoke("as.data.frame", data) if is_matrix(data) else data


def formula_frame(formula: Value, data: Value, subset: Promise, na_action: Value = None) -> List:
    """The variables of a formula, the response first."""
    rows = {} if subset.expr is None else {"subset": subset}
    return invoke(
        "model.frame", formula, data=_as_table(data), na_action=na_action or "na.pass", **rows
    )


def has_response(formula: Value) -> bool:
    return isinstance(formula, Call) and len(formula.args) == 2


def with_defaults(dots: LazyDots, **defaults: Value) -> LazyDots:
    added = {name: value for name, value in defaults.items() if name not in dots.names}
    values = [labelled(value, name) for name, value in added.items()]
    return LazyDots([*dots.args, *values], (*dots.names, *added))


def _settings_in(data: Value, dots: LazyDots, formula: Any, subset: Promise) -> LazyDots:
    """Settings such as `col = group` see the data's columns, and lose the same rows."""
    if data is None and subset.expr is None:
        return dots
    data, args = _as_table(data), []
    home = attr(formula, ".Environment")
    scope = home if data is None else evaluation_env(data, home, home)
    rows = evaluate(subset.expr, scope)
    size = row_count(evaluate(formula.args[-1 - has_response(formula)], scope)) if rows else -1
    for name, arg in zip(dots.names, dots.args, strict=True):
        if data is not None and arg.env is not None:
            arg = Promise(arg.expr, evaluation_env(data, arg.env, arg.env))
        if rows is not None and name not in RUN_LATER and length(arg.force()) == size:
            arg = labelled(extract(arg.force(), [rows]), arg.expr)
        args.append(arg)
    return LazyDots(args, dots.names)


def _categorical(values: Value) -> Value:
    return invoke("factor", values) if is_character(values) else values


@builtin("plot.formula(formula, data = NULL, ..., subset = NULL)", visible=False)
def plot_formula(formula: Value, data: Value, dots: LazyDots, subset: Promise) -> None:
    """Plot the response against each variable on the right: box plots where that is a factor."""
    frame, dots = formula_frame(formula, data, subset), _settings_in(data, dots, formula, subset)
    columns = frame.items()
    if not has_response(formula):
        invoke("plot", frame, dots)
        return
    ylab, y = columns[0]
    if len(columns) == 1:
        invoke("plot", labelled(y, "y"), with_defaults(dots, xlab="Index", ylab=ylab))
    for xlab, x in columns[1:]:
        function = "spineplot" if is_factor(y) else "plot"
        invoke(
            function,
            labelled(_categorical(x), "x"),
            labelled(y, "y"),
            with_defaults(dots, xlab=xlab, ylab=ylab),
        )


def _add(function: str, formula: Value, data: Value, dots: LazyDots, subset: Promise) -> None:
    columns = formula_frame(formula, data, subset).data
    if not has_response(formula):
        raise RError("must have a response variable")
    if len(columns) > 2:
        raise RError("cannot handle more than one 'x' coordinate")
    invoke(function, *columns[::-1], _settings_in(data, dots, formula, subset))


@builtin("points.formula(formula, data = NULL, ..., subset = NULL)", visible=False)
def points_formula(formula: Value, data: Value, dots: LazyDots, subset: Promise) -> None:
    """Add the points of `y ~ x`."""
    _add("points", formula, data, dots, subset)


@builtin("lines.formula(formula, data = NULL, ..., subset = NULL)", visible=False)
def lines_formula(formula: Value, data: Value, dots: LazyDots, subset: Promise) -> None:
    """Add a line through the points of `y ~ x`."""
    _add("lines", formula, data, dots, subset)


@builtin("text.formula(formula, data = NULL, ..., subset = NULL)", visible=False)
def text_formula(formula: Value, data: Value, dots: LazyDots, subset: Promise) -> None:
    """Write `labels` at the points of `y ~ x`."""
    _add("text", formula, data, dots, subset)


def _grouped(
    formula: Value, data: Value, subset: Promise, na_action: Value, **splitting: Any
) -> tuple[List, str, str]:
    """The response in groups, its name, and that of the grouping."""
    if not has_response(formula):
        raise RError("'formula' missing or incorrect")
    frame = formula_frame(formula, data, subset, na_action)
    names = names_of(frame) or []
    if len(names) == 1:
        return List(frame.data), names[0], ""
    groups = invoke("split", frame.data[0], List(frame.data[1:]), **splitting)
    return groups, names[0], " : ".join(names[1:])


@builtin("""boxplot.formula(formula, data = NULL, ..., subset = NULL, na.action = NULL,
    drop = FALSE, sep = ".", lex.order = FALSE)""")
def boxplot_formula(
    formula: Value,
    data: Value,
    dots: Dots,
    subset: Promise,
    na_action: Value,
    drop: bool,
    sep: str,
    lex_order: bool,
) -> Any:
    """Draw a box of `y` for each group of `y ~ group`, or each combination of `y ~ a + b`."""
    groups, ylab, xlab = _grouped(
        formula, data, subset, na_action, drop=drop, sep=sep, lex_order=lex_order
    )
    if as_flag(dots.get("horizontal", False)):
        xlab, ylab = ylab, xlab
    return boxplot_of(groups.data, names_of(groups), dots, xlab=xlab, ylab=ylab)


@builtin("stripchart.formula(x, data = NULL, ..., subset = NULL, na.action = NULL)", visible=False)
def stripchart_formula(
    formula: Value, data: Value, dots: LazyDots, subset: Promise, na_action: Value
) -> None:
    """Draw a strip of points for each group of `y ~ group`."""
    groups, name, _ = _grouped(formula, data, subset, na_action)
    invoke("stripchart", groups, with_defaults(dots, dlab=name))


@builtin("barplot.formula(formula, data = NULL, subset = NULL, horiz = FALSE, ...)", visible=False)
def barplot_formula(
    formula: Value, data: Value, subset: Promise, horiz: bool, dots: LazyDots
) -> Value:
    """Draw a bar of height `y` for each level of `y ~ a`, or each combination of `y ~ a + b`."""
    frame = formula_frame(formula, invoke("as.data.frame", data) if data else None, subset)
    names, (heights, *groups) = names_of(frame) or [], frame.data
    if not 1 <= len(groups) <= 2 - is_matrix(heights):
        raise RError("formula must specify one or two categorical variables")
    if invoke("anyDuplicated", invoke("paste", *groups)):
        raise RError("duplicated categorical values - try using another formula or subset")
    if is_matrix(heights):
        heights, names[0] = invoke("t", invoke("rowsum", heights, groups[0])), ""
    else:
        heights = invoke("tapply", heights, List(groups), "c")
    xlab, ylab = (names[0], names[-1]) if horiz else (names[-1], names[0])
    return invoke("barplot", heights, with_defaults(dots, xlab=xlab, ylab=ylab, horiz=horiz))


@builtin("pairs.formula(formula, data = NULL, ..., subset = NULL, na.action = NULL)", visible=False)
def pairs_formula(
    formula: Value, data: Value, dots: LazyDots, subset: Promise, na_action: Value
) -> None:
    """Draw a matrix of scatter plots of the variables in `~ a + b + c`."""
    frame = formula_frame(formula, data, subset, na_action)
    invoke("pairs", frame, _settings_in(data, dots, formula, subset))


@builtin("mosaicplot.formula(formula, data = NULL, ..., subset = NULL)", visible=False)
def mosaicplot_formula(
    context: Context, formula: Value, data: Value, dots: LazyDots, subset: Promise
) -> None:
    """Draw a mosaic of the counts of `~ a + b`."""
    if attr(data, "dim") is None:
        counts = invoke("table", formula_frame(formula, data, subset))
    else:
        names = invoke("all.vars", formula)
        counts = data if invoke("identical", names, ".") else invoke("marginSums", data, names)
    invoke("mosaicplot", counts, with_defaults(dots, main=context.label("data")))


@builtin("spineplot.formula(formula, data = NULL, ..., subset = NULL)", visible=False)
def spineplot_formula(formula: Value, data: Value, dots: LazyDots, subset: Promise) -> Value:
    """Draw the shares of the factor `y` along `x`, for `y ~ x`."""
    (ylab, y), (xlab, x) = formula_frame(formula, data, subset, "na.omit").items()[:2]
    return invoke(
        "spineplot", labelled(x, "x"), labelled(y, "y"), with_defaults(dots, xlab=xlab, ylab=ylab)
    )
