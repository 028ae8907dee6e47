"""`xyplot` and its kin: from a formula and data to an object of class trellis."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Subscripts,
    builtin,
    evaluate,
    generic,
    invoke,
)
from rlite.library.lattice.shingles import memberships
from rlite.syntax import deparse
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    MISSING,
    Array,
    Call,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    dim_of,
    double,
    inherits,
    integer,
    is_call_to,
    is_character,
    is_logical,
    is_numeric,
    length,
    levels_of,
    make_list,
    names_of,
    record,
    unbox,
    unsupported,
    with_class,
)

OF_ONE_VARIABLE = ("histogram", "densityplot", "qqmath")
BY_CATEGORY = ("bwplot", "stripplot", "dotplot", "barchart")
SURFACES = ("levelplot", "contourplot", "wireframe", "cloud")
_LACKING = ("legend", "perm.cond", "skip", "page", "strip.left")

generic("xyplot(x, data, ...)", "Draw scatter plots of `y ~ x | g`, one for each level of g.")
generic("histogram(x, data, ...)", "Draw histograms of `~ x | g`, one for each level of g.")
generic("densityplot(x, data, ...)", "Draw densities of `~ x | g`, one for each level of g.")
generic("qqmath(x, data, ...)", "Draw quantiles of `~ x | g` against a distribution's.")
generic("bwplot(x, data, ...)", "Draw box plots of `y ~ f | g`, a panel for each level of g.")
generic("stripplot(x, data, ...)", "Draw the values of `f ~ x | g` in a strip for each level of f.")
generic("dotplot(x, data, ...)", "Draw the values of `f ~ x | g` on a line for each level of f.")
generic("levelplot(x, data, ...)", "Draw the heights of `z ~ x * y | g` as colours.")
generic("contourplot(x, data, ...)", "Draw the heights of `z ~ x * y | g` as contour lines.")
generic("wireframe(x, data, ...)", "Draw the heights of `z ~ x * y | g` in perspective.")
generic(
    "qq(x, data, ...)", "Draw the quantiles of `f ~ x | g` for one level of f against the other."
)
generic("cloud(x, data, ...)", "Draw the points of `z ~ x * y | g` in perspective.")
generic("barchart(x, data, ...)", "Draw bars of `f ~ x | g`, a panel for each level of g.")


def terms_of(expr: Any, *operators: str) -> list[Any]:
    if any(is_call_to(expr, operator) for operator in operators) and len(expr.args) == 2:
        return [term for side in expr.args for term in terms_of(side, *operators)]
    return [expr]


def scope_of(data: Value, parent: Value) -> Environment:
    if isinstance(data, Environment):
        return data
    return invoke("list2env", invoke("as.list", data), parent=parent)


def _condition(x: Value, copies: int) -> Value:
    if inherits(x, "shingle"):
        return double(np.tile(as_doubles(x), copies), attrs_of(x))
    return invoke("rep", invoke("as.factor", x), copies)


def _name_samples(values: dict[str, Any], chosen: Value) -> dict[str, str]:
    """The two levels of y, which label the axes of `qq`."""
    levels = levels_of(invoke("factor", invoke("[", values.get("y"), chosen)))
    if len(levels) != 2:
        raise RError("y must have exactly 2 levels")
    values["y"] = invoke("as.integer", invoke("factor", values["y"], character(levels)))
    return dict(zip("xy", levels, strict=True))


def _take_logarithms(values: dict[str, Any], options: dict[str, Any]) -> None:
    """Of each axis whose `scales` asks for `log`."""
    for axis in "xy":
        base = log_base(options.get("scales"), axis)
        if base and is_numeric(values.get(axis)) and not inherits(values[axis], "factor"):
            values[axis] = invoke("log", values[axis], base)
            if options.get(f"{axis}lim") is not None:
                options[f"{axis}lim"] = invoke("log", options[f"{axis}lim"], base)


def log_base(scales: Value, axis: str) -> float | None:
    if not isinstance(scales, List):
        return None
    own = scales.get(axis)
    base = unbox((own.get("log") if isinstance(own, List) else None) or scales.get("log"))
    if base is None or base is False:
        return None
    return 10 if base is True else math.e if base == "e" else as_number(base)


def _as_formula(kind: str, x: Value, env: Environment) -> tuple[Call, Value]:
    """A vector or a table, as a formula and its data."""
    if kind in SURFACES:
        cells = {
            "z": invoke("c", x),
            "row": invoke("c", invoke("row", x)),
            "column": invoke("c", invoke("col", x)),
        }
        return invoke("as.formula", "z ~ row * column", env=env), record(cells)
    if kind == "xyplot" and inherits(x, "ts") and not dim_of(x):
        series = {"x": as_doubles(x), "Time": as_doubles(invoke("time", x))}
        return invoke("as.formula", "x ~ Time", env=env), record(series)
    if kind == "xyplot" and inherits(x, "ts"):
        names, times = invoke("colnames", x), as_doubles(invoke("time", x))
        which = invoke("gl", length(names), len(times), labels=names)
        series = {"x": as_doubles(x), "Time": np.tile(times, length(names)), "series": which}
        formula = invoke("as.formula", "x ~ Time | series", env=env)
        return formula, invoke("list2env", record(series), parent=env)
    if kind in ("barchart", "dotplot") and (dim_of(x) or names_of(x)):
        table = invoke("as.data.frame", invoke("as.table", x))
        keys = [f"`{name}`" for name in (names_of(table) or [])[:-1]]
        given = " | " + " * ".join(keys[1:-1]) if len(keys) > 2 else ""
        return invoke("as.formula", f"{keys[0]} ~ Freq{given}", env=env), table
    return invoke("as.formula", "~ x", env=env), record({"x": x})


def _variables(
    kind: str, formula: Call, scope: Environment
) -> tuple[dict[str, Any], dict[str, str], list[Any]]:
    """The values and labels of the axes, and the conditions. `y1 + y2 ~ x` stacks its terms."""
    right, *given = terms_of(formula.args[-1], "|")
    sides = {"x": right} | ({"y": formula.args[0]} if len(formula.args) == 2 else {})
    if kind in SURFACES:
        plane = terms_of(right, "*", "+")
        if len(plane) != 2 or "y" not in sides:
            raise RError(f"{kind} needs a formula such as z ~ x * y")
        sides = {"x": plane[0], "y": plane[1], "z": sides["y"]}
    terms = {axis: terms_of(side, "+") for axis, side in sides.items()}
    if sum(len(own) > 1 for own in terms.values()) > 1:
        unsupported("sums of variables on both sides of a lattice formula")
    stacked = max(terms.values(), key=len)
    values = {}
    for axis, own in terms.items():
        parts = [evaluate(term, scope) for term in own] * (len(stacked) // len(own))
        values[axis] = box(parts[0] if len(parts) == 1 else invoke("c", *parts))
    if len(stacked) > 1:
        labels = character([deparse(term) for term in stacked])
        values["groups"] = invoke(
            "gl", len(stacked), length(values["x"]) // len(stacked), labels=labels
        )
    conditions = [
        _condition(evaluate(term, scope), len(stacked))
        for each in given
        for term in terms_of(each, "*", "+")
    ]
    return values, {axis: deparse(side) for axis, side in sides.items()}, conditions


def _orient(kind: str, values: dict[str, Any], options: dict[str, Any]) -> None:
    """Make a factor of each axis that shows categories."""
    if kind in BY_CATEGORY:
        values.setdefault("y", invoke("factor", invoke("rep", "", length(values["x"]))))
        options.setdefault(
            "horizontal", is_numeric(values["x"]) and not inherits(values["x"], "factor")
        )
        axis = "y" if invoke("isTRUE", options["horizontal"]) is True else "x"
        values[axis] = invoke("as.factor", values[axis])
    elif (kind in OF_ONE_VARIABLE) == ("y" in values):
        raise RError(f"{kind} needs a formula such as {'~ x' if 'y' in values else 'y ~ x'}")
    for name, value in values.items():
        if name == "groups" or is_character(value) or is_logical(value):
            values[name] = invoke("as.factor", value)


@builtin("xyplot.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("histogram.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("densityplot.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("qqmath.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("bwplot.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("stripplot.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("dotplot.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("levelplot.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("contourplot.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("wireframe.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("qq.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("cloud.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
@builtin("barchart.default(x, data = NULL, ..., groups = NULL, subset = TRUE)")
def trellis(
    ctx: Context, x: Value, data: Value, dots: LazyDots, groups: Promise, subset: Promise
) -> Value:
    """Make a lattice plot, which is drawn when it is printed.

    `groups` tells cases apart within a panel, and `subset` chooses them. `main`, `sub`, `xlab`,
    `ylab`, `xlim`, `ylim`, `layout`, `as.table`, `aspect`, `scales`, `auto.key` and `par.settings`
    shape the page. Other arguments go to the function `panel`, which draws each panel.
    """
    kind, label = ctx.function.code.name.removesuffix(".default"), None
    grouping = groups.expr
    if grouping is None and "group" in dots.names:
        grouping, dots = dots.exprs[dots.names.index("group")], dots.without("group")
    options = {name: arg.force() for name, arg in zip(dots.names, dots.args, strict=True) if name}
    if lacking := next((name for name in _LACKING if options.get(name) is not None), None):
        unsupported(f"the argument '{lacking}' of lattice plots")
    if not (isinstance(x, Call) and is_call_to(x, "~")):
        if inherits(x, "ts") and kind == "xyplot":
            options = {"type": "l", "ylab": None} | options
            if sizes := dim_of(x):
                free = record({"y": record({"relation": "free"})})
                options = {
                    "layout": integer([1, sizes[-1]]),
                    "as.table": True,
                    "scales": free,
                } | options
        x, data = _as_formula(kind, x, ctx.env)
        label = ctx.label("x") if names_of(data) == ["x"] else None
        if kind not in SURFACES and length(data) > 2 and isinstance(data, List):
            grouping = data.data[-2]
            options.setdefault("stack", True)
        options.setdefault("origin", 0.0)
    scope = scope_of(data, attr(x, ".Environment") or ctx.env)
    values, labels, conditions = _variables(kind, x, scope)
    if (given := evaluate(grouping, scope)) is not None:
        if "groups" in values:
            conditions.append(values["groups"])
        values["groups"] = invoke("rep", given, length_out=length(values["x"]))
    chosen = evaluate(subset.expr, scope)
    if kind == "qq":
        labels = _name_samples(values, chosen)
    _orient(kind, values, options)
    _take_logarithms(values, options)
    size = length(values["x"])
    if any(length(value) != size for value in [*values.values(), *conditions]):
        raise RError("the variables of the formula differ in length")
    rows = invoke("[", np.arange(1, size + 1), chosen)
    for axis, text in labels.items():
        if kind not in BY_CATEGORY or not inherits(values[axis], "factor"):
            options.setdefault("ylab" if kind == "qqmath" else f"{axis}lab", label or text)
    if kind == "contourplot":
        options = {"contour": True, "region": False, "cuts": 7} | options
    if kind == "qqmath":
        named = "distribution" in dots.names
        options.setdefault(
            "xlab", deparse(dots.exprs[dots.names.index("distribution")]) if named else "qnorm"
        )
    fields = {"kind": kind, "call": ctx.call, "values": record(values), "options": record(options)}
    given = [term for each in terms_of(x.args[-1], "|")[1:] for term in terms_of(each, "*", "+")]
    fields["condition.names"] = character(map(deparse, given))
    fields |= {"conditions": make_list(conditions), "rows": invoke("sort", rows)}
    return with_class(record(fields), "trellis")


@builtin("update.trellis(object, ...)")
def update_plot(plot: List, dots: LazyDots) -> Value:
    """The plot with other titles, limits, layout or arguments for its panels."""
    changes = invoke("list", dots)
    if lacking := set(as_strings(invoke("names", changes))) & {*_LACKING, "groups", "subset"}:
        unsupported(f"updating the '{min(lacking)}' of a lattice plot")
    return invoke("modifyList", plot, record({"options": changes}))


@builtin("dim.trellis(x)")
def panel_counts(plot: List) -> Value:
    """The number of levels of each condition."""
    rows = as_integers(plot.get("rows"))
    return integer([len(memberships(each, rows)) for each in plot.get("conditions").data] or [1])


@builtin("t.trellis(x)")
def transposed_plot(plot: List) -> Value:
    """The plot with its two conditions in the other order."""
    if length(plot.get("conditions")) != 2:
        raise RError("length(dim(x)) == 2 is not TRUE")
    turned = {name: invoke("rev", plot.get(name)) for name in ("conditions", "condition.names")}
    return record(dict(plot.items()) | turned, "trellis")


@builtin("[.trellis(x, ...)")
def chosen_panels(plot: List, places: Subscripts) -> Value:
    """The plot with some levels of each condition."""
    orders = [True if each is MISSING else each for each in places]
    options = dict(plot.get("options").items()) | {"index.cond": make_list(orders)}
    return record(dict(plot.items()) | {"options": record(options)}, "trellis")


def _labels(condition: Value, rows: Array) -> Value:
    return character(label for label, _ in memberships(condition, rows))


@builtin("dimnames.trellis(x)")
def panel_names(plot: List) -> Value:
    """The levels of each condition."""
    rows, conditions = as_integers(plot.get("rows")), plot.get("conditions").data
    levels = [
        attr(each, "levels") if inherits(each, "shingle") else _labels(each, rows)
        for each in conditions
    ]
    return invoke("setNames", List(levels), plot.get("condition.names")) if levels else None


@builtin("summary.trellis(object, ...)")
def summarise_plot(plot: List, _dots: Ignored) -> Value:
    """The call, and the number of observations in each panel."""
    rows = as_integers(plot.get("rows"))
    inside = np.ones(len(rows), bool)
    for condition in plot.get("conditions").data:
        inside = inside[..., None, :] & np.array([each for _, each in memberships(condition, rows)])
    sizes: Value = len(rows)
    if inside.ndim > 1:
        labels = List([_labels(each, rows) for each in plot.get("conditions").data])
        names = invoke("setNames", labels, plot.get("condition.names"))
        sizes = invoke("array", inside.sum(-1).ravel("F"), panel_counts(plot), names)
    call = invoke("[[<-", plot.get("call"), 1, value=Symbol(as_string(plot.get("kind"))))
    return record({"call": call, "packet.sizes": sizes}, "summary.trellis")


@builtin("print.summary.trellis(x, ...)")
def print_plot_summary(x: List, _dots: Ignored) -> Invisible:
    """Print the call, and the number of observations in each panel."""
    write(f"\nCall:\n{call_text(x.get('call'))}\n\nNumber of observations:\n")
    invoke("print", x.get("packet.sizes"))
    return Invisible(x)


@builtin("make.groups(...)")
def make_groups(dots: LazyDots) -> Value:
    """Vectors or data frames stacked into one frame, whose column `which` says where each row is from."""
    names = [name or deparse(expr) for name, expr in zip(dots.names, dots.exprs, strict=True)]
    parts = [arg.force() for arg in dots.args]
    frames = [
        each if inherits(each, "data.frame") else invoke("data.frame", data=each) for each in parts
    ]
    levels = character(names)
    marked = [
        invoke("cbind", frame, which=invoke("factor", name, levels))
        for name, frame in zip(names, frames, strict=True)
    ]
    whole = invoke("do.call", "rbind", make_list(marked, names=names))
    if any(inherits(each, "data.frame") for each in parts):
        return whole
    return invoke(
        "row.names<-", whole, invoke("names", invoke("unlist", make_list(parts, names=names)))
    )
