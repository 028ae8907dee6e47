"""Plots of effects: interactions, terms, differences of means, and smooth trends."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, builtin, evaluate, invoke
from rlite.library.base.language.evaluation import evaluation_env
from rlite.library.graphics.axes import draw_axis, draw_rug, draw_rules
from rlite.library.graphics.curves import columns_of, draw_columns
from rlite.library.graphics.legend import draw_legend
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import finish_plot, scatter, start_plot
from rlite.library.graphics.settings import floats, line_types, symbol_codes
from rlite.library.grDevices.coordinates import finite_range, xy_points
from rlite.syntax import deparse, parse_one
from rlite.toolkit.fields import with_fields
from rlite.values import (
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_flag,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
    dimnames_of,
    is_character,
    is_factor,
    is_logical,
    is_matrix,
    is_numeric,
    length,
    levels_of,
    record,
    recycled,
    with_attr,
)


@builtin(
    """interaction.plot(x.factor, trace.factor, response, fun = mean, type = "l",
    legend = TRUE, trace.label = deparse1(substitute(trace.factor)), fixed = FALSE, leg.bg = NULL,
    leg.bty = "n", xtick = FALSE, ...)""",
    visible=False,
)
def interaction_plot(
    context: Context,
    x: Value,
    trace: Value,
    response: Value,
    fun: Function,
    type: str,
    legend: bool,
    trace_label: Value,
    fixed: bool,
    leg_bg: Value,
    leg_bty: Value,
    xtick: bool,
    dots: Dots,
) -> None:
    """Draw the mean response along one factor, with a line for each level of another."""
    table = invoke("tapply", response, List([x, trace]), fun)
    cells, (steps, traces) = columns_of(table), map(as_strings, dimnames_of(table))
    rows, count = cells.shape
    summary = context.label("fun") if context.supplied("fun") else "mean"
    pen = Pen.of(dots, type=type).defaults(
        xlab=context.label("x.factor"),
        ylab=f"{summary} of  {context.label('response')}",
        xlim=(1 - 0.02 * (rows - 1), rows + (0.2 if legend else 0.02) * (rows - 1)),
        lty=np.arange(count, 0, -1),
        pch=character(list("1234567890abcdefghijklmnopqrstuvwxyz")),
    )
    at = np.arange(1.0, rows + 1)
    draw_columns(pen.using(xaxt="n"), at[:, None], cells, add=False)
    if pen.flag("axes", True):
        draw_axis(pen.plain().using(tick=xtick), 1, at, steps)
    if legend:
        order = np.arange(count) if fixed else np.argsort(-cells[-1], kind="stable")
        types = line_types(pen.get("lty")) * count
        keys = Pen().using(
            col=recycled(pen.colours("col"), count)[order],
            lty=[types[each] for each in order] if type != "p" else None,
            pch=recycled(symbol_codes(pen.get("pch")), count)[order] if type in "pbo" else None,
        )
        keys = keys.using(title=trace_label, bty=leg_bty, bg=leg_bg, inset=(0, 0.02))
        draw_legend(keys, "topright", [traces[each] for each in order])


@builtin("plot.TukeyHSD(x, ...)", visible=False)
def plot_tukey(x: List, dots: Dots) -> None:
    """Draw the confidence interval of each difference between means."""
    level = as_number(attr(x, "conf.level"))
    for term, table in x.items():
        estimate, low, high = columns_of(table).T[:3]
        y = np.arange(len(low), 0, -1.0)
        pen = Pen.of(dots).defaults(
            main=f"{100 * level:g}% family-wise confidence level\n",
            xlab=f"Differences in mean levels of {term}",
        )
        start_plot(pen, finite_range(low, high), (0.5, len(y) + 0.5))
        finish_plot(pen.using(yaxt="n"))
        draw_axis(pen.plain(), 2, y, dimnames_of(table)[0])
        draw_rules(Pen({"col": "lightgray", "lwd": 0.5}), y, 1)
        draw_rules(Pen({"lty": 2, "lwd": 0.5}), 0, 0)
        pen.segments(low, y, high, y)
        for marks in low, estimate, high:
            pen.segments(marks, y - 0.1, marks, y + 0.1)


@builtin(
    """scatter.smooth(x, y = NULL, span = 2/3, degree = 1, family = "symmetric",
    evaluation = 50, ..., lpars = list())""",
    needs="is.numeric(x), length(x) > 1, is.null(y) || length(x) == length(y)",
    visible=False,
)
def scatter_smooth(
    context: Context,
    x: Value,
    y: Value,
    span: Value,
    degree: Value,
    family: Value,
    evaluation: Value,
    dots: Dots,
    lpars: List,
) -> None:
    """Draw a scatter plot with a loess curve."""
    points = xy_points(x, y, context.label("x"), context.label("y"))
    fit = invoke("loess.smooth", points.x, points.y, span, degree, family, evaluation)
    ylim = finite_range(points.y, floats(fit.get("y")))
    scatter(
        Pen.of(dots).defaults(xlab=points.xlab, ylab=points.ylab, ylim=ylim), points.x, points.y
    )
    Pen(dict(lpars.items())).lines(fit.get("x"), fit.get("y"))


def _carrier(model: List, term: str, transformed: bool, data: Value) -> tuple[str, Value]:
    """The variable that a term such as `log(x)` is a function of."""
    frame, name = invoke("model.frame", model), as_string(invoke("all.vars", parse_one(term)))
    if is_factor(frame.get(term)) or (transformed and not is_matrix(frame.get(term))):
        return term if transformed else name, frame.get(term)
    values = frame.get(name)
    if values is None:
        home = attr(model.get("terms"), ".Environment")
        data = data or evaluate(model.get("call").arg("data"), home)
        values = evaluate(Symbol(name), home if data is None else evaluation_env(data, home, home))
        dropped = model.get("na.action")
        values = values if dropped is None else invoke("[", values, -floats(dropped))
    return name, invoke("factor", values) if is_character(values) else values


@builtin(
    """termplot(model, partial.resid = FALSE, rug = FALSE, terms = NULL, se = FALSE,
    col.term = 2, lwd.term = 1.5, col.se = "orange", lty.se = 2, col.res = "gray", ask = FALSE,
    xlabs = NULL, ylabs = NULL, main = NULL, smooth = NULL, col.smth = "darkred", lty.smth = 2,
    span.smth = 2/3, lwd.se = 1, ylim = "common", plot = TRUE, transform.x = FALSE, data = NULL,
    ...)"""
)
def termplot(
    model: List,
    partial: bool,
    rug: bool,
    terms: Value,
    se: bool,
    col_term: Value,
    lwd_term: Value,
    col_se: Value,
    lty_se: Value,
    col_res: Value,
    _ask: Ignored,
    xlabs: Value,
    ylabs: Value,
    titles: Value,
    smooth: Function | None,
    col_smooth: Value,
    lty_smooth: Value,
    span: Value,
    lwd_se: Value,
    limits: Value,
    is_drawn: bool,
    transformed: bool,
    data: Value,
    dots: Dots,
) -> Value | Invisible:
    """Draw each term's part in a fit against its variable, perhaps with two standard errors.

    `smooth = panel.smooth` adds a curve through the partial residuals. With `plot = FALSE`, give a
    data frame of the points for each term instead.
    """
    # Rows that were left out are not drawn.
    fitted = invoke("predict", with_fields(model, na_action=None), type="terms", se_fit=True)
    names = as_strings(dimnames_of(fitted.get("fit"))[1])
    effects, errors = columns_of(fitted.get("fit")), 2 * se * columns_of(fitted.get("se.fit"))
    residuals = effects + floats(model.get("residuals"))[:, None] * partial
    ylim = finite_range(effects - errors, effects + errors, residuals)
    chosen = (
        [names.index(each) for each in as_strings(terms)]
        if is_character(terms)
        else (floats(terms).astype(int) - 1).tolist()
    )
    chosen = chosen or [at for at, name in enumerate(names) if ":" not in name]
    if not is_drawn:
        tables = {}
        for at in chosen:
            name, carrier = _carrier(model, names[at], transformed, data)
            first = np.unique(floats(carrier), return_index=True)[1]
            columns = {"x": invoke("[", carrier, first + 1), "y": effects[first, at]}
            tables[name] = data_frame(columns | ({"se": errors[first, at] / 2} if se else {}))
        return with_attr(record(tables), "constant", attr(fitted.get("fit"), "constant"))
    if is_logical(titles):
        titles = deparse(model.get("call")) if as_flag(titles) else None
    for turn, at in enumerate(chosen):
        name, carrier = _carrier(model, names[at], transformed, data)
        x, levels = floats(carrier), levels_of(carrier)
        first = np.unique(x, return_index=True)[1]
        xlab, ylab, main = (
            texts and invoke("[", texts, turn % length(texts) + 1)
            for texts in (xlabs, ylabs, titles)
        )
        pen = Pen.of(dots, main=main).defaults(
            xlab=xlab or name, ylab=ylab or f"Partial for {names[at]}"
        )
        if is_numeric(limits):
            ylim = finite_range(floats(limits))
        elif as_string(limits) == "free":
            ylim = finite_range(
                *(each[:, at] for each in (effects - errors, effects + errors, residuals))
            )
        start_plot(pen, (0.5, len(levels) + 0.5) if levels else finite_range(x), ylim)
        finish_plot(pen.using(xaxt="n") if levels else pen)
        if levels:
            draw_axis(pen.plain(), 1, np.arange(len(levels)) + 1, levels)
        for sign in (0, -1, 1)[: 1 + 2 * se]:
            ink = (
                pen.using(col=col_se, lty=lty_se, lwd=lwd_se)
                if sign
                else pen.using(col=col_term, lwd=lwd_term)
            )
            y = (effects + sign * errors)[first, at]
            if levels:
                ink.segments(x[first] - 0.4, y, x[first] + 0.4, y)
            else:
                ink.lines(x[first], y)
        if partial and smooth is not None and not levels:
            style = {"lty": lty_smooth, "col": col_res, "col_smooth": col_smooth, "span": span}
            invoke(smooth, x, residuals[:, at], **style)
        elif partial:
            pen.using(col=col_res).points(x, residuals[:, at])
        if rug:
            draw_rug(pen.plain(), x)
    return Invisible(len(chosen))


@builtin("plot.design(x, data = NULL, fun = mean, ...)", visible=False)
def plot_design(context: Context, x: Value, data: Value, fun: Function, dots: Dots) -> None:
    """Draw the mean response at each level of each factor, from a formula or a data frame."""
    columns = (x if isinstance(x, List) else invoke("model.frame", x, data=data)).items()
    factors = {name: invoke("factor", each) for name, each in columns if not is_numeric(each)}
    if not factors:
        raise RError("all columns/components of 'x' must be factors")
    summary, at = (
        context.label("fun") if context.supplied("fun") else "mean",
        np.arange(len(factors)) + 1.0,
    )
    for response, y in (column for column in columns if is_numeric(column[1])):
        means = [floats(invoke("tapply", y, each, fun)) for each in factors.values()]
        pen = Pen.of(dots).defaults(xlab="Factors", ylab=f"{summary} of {response}")
        start_plot(pen, (0, len(at) + 1), finite_range(*means))
        finish_plot(pen.using(xaxt="n"))
        draw_axis(pen.plain().using(tick=False), 1, at, list(factors))
        overall = floats(invoke(fun, y))
        pen.segments(0.5, overall, len(at) + 0.5, overall)
        for place, heights, factor in zip(at, means, factors.values(), strict=True):
            pen.segments(place, np.nanmin(heights), place, np.nanmax(heights))
            pen.segments(place - 0.05, heights, place + 0.05, heights)
            pen.text(place - 0.1, heights, levels_of(factor), (1, 0.5))
