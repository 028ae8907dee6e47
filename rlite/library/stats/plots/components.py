"""Plots of principal components."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, LazyDots, alias, builtin, generic, invoke
from rlite.library.graphics.axes import draw_axis, draw_box
from rlite.library.graphics.curves import columns_of
from rlite.library.graphics.formulas import with_defaults
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen, xy
from rlite.library.graphics.plot import finish_plot, scatter, set_window, start_plot
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.colour import resolve_colours
from rlite.toolkit.wording import numbered
from rlite.values import (
    List,
    RError,
    Value,
    as_integers,
    dimnames_of,
    double,
    matrix,
    names_of,
    recycled,
)

generic("biplot(x, ...)", "Draw the cases and the variables on two principal components.")
generic("screeplot(x, ...)", "Draw the variance of each principal component.")


def _row_names(x: Value, prefix: str) -> list[Any]:
    return label_list(dimnames_of(x)[0]) or numbered(len(columns_of(x)), prefix)


@builtin(
    """biplot.default(x, y, var.axes = TRUE, col = 1:2, cex = 1, ..., xlabs = NULL,
    ylabs = NULL, expand = 1, arrow.len = 0.1)""",
    needs="is.matrix(x), is.matrix(y)",
    visible=False,
)
def biplot_default(
    x: Value,
    y: Value,
    arrows: bool,
    col: Value,
    cex: Value,
    dots: Dots,
    xlabs: Value,
    ylabs: Value,
    expand: float,
    arrow_len: float,
) -> None:
    """Draw the rows of `x` as labels and those of `y` as arrows, each on their own axes."""
    cases, variables = columns_of(x), columns_of(y)
    colours, sizes = recycled(resolve_colours(col), 2), recycled(floats(cex), 2)
    reaches = [np.abs([each.min(axis=0), each.max(axis=0)]) for each in (cases, variables)]
    span = -reaches[0][0].max(), reaches[0][1].max()
    ratio = (reaches[1].max(axis=1) / np.abs(span)).max() / expand
    xlab, ylab = label_list(dimnames_of(x)[1]) or ["", ""]
    pen = Pen.of(dots).defaults(xlab=xlab, ylab=ylab, xlim=span, ylim=span)
    with temporary(pty="s"):
        start_plot(pen, span, span)
        finish_plot(pen)
        pen.using(col=colours[:1], cex=sizes[0]).text(*xy(cases), xlabs or _row_names(x, ""))
        set_window(
            pen.without("xlim", "ylim"),
            pen.numbers("xlim", 0) * ratio,
            pen.numbers("ylim", 0) * ratio,
        )
        ink = pen.using(col=colours[1:], cex=sizes[1])
        for side in (3, 4) * pen.flag("axes", True):
            draw_axis(ink, side)
        draw_box(pen.plain())
        ink.text(*xy(variables), ylabs or _row_names(y, "Var "))
        if arrows:
            ink.arrows(0, 0, *xy(0.8 * variables), arrow_len)


@builtin("biplot.prcomp(x, choices = 1:2, scale = 1, pc.biplot = FALSE, ...)", visible=False)
def biplot_prcomp(x: List, choices: Value, scale: float, pc_biplot: bool, dots: Dots) -> None:
    """Draw a biplot. With `scale = 0`, it shows the scores and loadings as they are."""
    scores, loadings = x.get("x", x.get("scores")), x.get("rotation", x.get("loadings"))
    if scores is None:
        raise RError("object has no scores")
    chosen, root = as_integers(choices) - 1, len(columns_of(scores)) ** 0.5
    if len(chosen) != 2:
        raise RError("length of choices must be 2")
    weights = (floats(x.get("sdev"))[chosen] * root) ** scale / (root if pc_biplot else 1)
    names = [label_list(dimnames_of(scores)[1])[at] for at in chosen]
    cases = matrix(columns_of(scores)[:, chosen] / weights, dimnames_of(scores)[0], names)
    invoke(
        "biplot.default",
        cases,
        matrix(columns_of(loadings)[:, chosen] * weights, dimnames_of(loadings)[0]),
        dots,
    )


alias("biplot.princomp", "biplot.prcomp")


@builtin(
    """screeplot.default(x, npcs = min(10, length(x$sdev)), type = c("barplot", "lines"),
    ...)""",
    visible=False,
)
def screeplot_default(context: Context, x: List, count: int, kind: Choice, dots: LazyDots) -> None:
    """Draw the variances of the first `npcs` components, as bars or as a line."""
    variances, names = floats(x.get("sdev"))[:count] ** 2, names_of(x.get("sdev"))
    dots = with_defaults(dots, main=context.label("x"), ylab="Variances")
    if kind == "barplot":
        invoke("barplot", double(variances, names=names and names[:count]), dots)
        return
    pen, at = Pen.of(dots.evaluated(), type="b", axes=False), np.arange(1.0, len(variances) + 1)
    scatter(pen, at, variances)
    draw_axis(pen.plain(), 1, at, names[:count] if names else True)
    draw_axis(pen.plain(), 2)


alias("plot.prcomp", "screeplot.default")
alias("plot.princomp", "screeplot.default")
