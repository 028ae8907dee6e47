"""Plots of factors and tables: spikes, mosaics and spines."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    LazyDots,
    alias,
    builtin,
    generic,
    invoke,
    labelled,
)
from rlite.library.graphics.axes import draw_axis
from rlite.library.graphics.boxplot import boxplot_of
from rlite.library.graphics.formulas import with_defaults
from rlite.library.graphics.histogram import make_histogram
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import annotate, draw_data, scatter, start_plot
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.colour import resolve_colours
from rlite.library.grDevices.palettes import grey_ramp
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_flag,
    as_strings,
    attr,
    character,
    dim_of,
    dimnames_of,
    inherits,
    is_character,
    is_data_frame,
    is_factor,
    is_logical,
    is_numeric,
    names_of,
    recycled,
)
from rlite.values.coercion import parse_number

_SHADES = character(["#FF0000", "#FF8080", "white", "white", "#8080FF", "#0000FF"])
_FITTING_ROUNDS = 20  # of iterative proportional fitting
_SHADE_LABELS = ["<-4", "-4:-2", "-2:0", "0:2", "2:4", ">4"]

generic("mosaicplot(x, ...)", "Draw a table as tiles whose areas are its counts.")
generic("spineplot(x, ...)", "Draw the shares of a factor within the groups or classes of `x`.")


@builtin("plot.factor(x, y = NULL, ...)", visible=None)
def plot_factor(x: Value, y: Value, dots: LazyDots) -> Any:
    """Draw bars of a factor's counts, box plots of a numeric `y`, or the shares of a factor `y`."""
    if y is None:
        return invoke("barplot", invoke("table", x), dots)
    if is_numeric(y):
        groups = invoke("split", y, x)
        return boxplot_of(groups.data, names_of(groups), dots.evaluated(), xlab="x", ylab="y")
    if inherits(y, "formula"):
        return invoke("barplot", invoke("table", x), dots)
    return invoke(
        "spineplot" if is_factor(y) else "plot.default", labelled(x, "x"), labelled(y, "y"), dots
    )


def _axis_names(table: Value) -> list[str]:
    return names_of(attr(table, "dimnames")) or [""] * len(dim_of(table) or ())


def _spike_positions(table: Value) -> tuple[Array, list[str], bool]:
    names = as_strings(dimnames_of(table)[0]) or numbered(len(floats(table)))
    read = [parse_number(name or "x") for name in names]
    numeric = None not in read
    return np.array(read) if numeric else np.arange(1.0, len(names) + 1), names, numeric


@builtin("plot.table(x, ...)", visible=False)
def plot_table(context: Context, x: Value, dots: LazyDots) -> None:
    """Draw a spike for each count of a one-way table, or else a mosaic."""
    if dim_of(x) is None:
        raise RError("invalid table 'x'")
    if len(dim_of(x) or ()) > 1:
        invoke("mosaicplot", x, with_defaults(dots, main=context.label("x")))
        return
    at, names, numeric = _spike_positions(x)
    pen = Pen.of(dots).defaults(
        type="h",
        ylim=(0, floats(x).max()),
        lwd=2,
        xlab=_axis_names(x)[0],
        ylab=context.label("x"),
        frame_plot=numeric,
    )
    scatter(pen.using(xaxt="n"), at, floats(x))
    if pen.flag("axes", True):
        draw_axis(pen.plain(), 1, at, names)


@builtin('lines.table(x, type = "h", lwd = 2, ...)', visible=False)
def lines_table(x: Value, type: Value, lwd: Value, dots: Dots) -> None:
    """Add the counts of a one-way table to the plot."""
    if len(dim_of(x) or ()) != 1:
        raise RError("only for 1-D table")
    draw_data(Pen.of(dots, type=type, lwd=lwd), _spike_positions(x)[0], floats(x))


alias("points.table", "lines.table")


def _split(start: float, end: float, counts: Array, gap: float) -> Array:
    """The ends of strips that share a span as the counts do, with gaps between."""
    space = (end - start) * min(gap * (len(counts) - 1), 0.5)
    shares = counts / counts.sum() if counts.sum() else np.full(len(counts), 1 / len(counts))
    sizes = shares * (end - start - space)
    ends = start + np.cumsum(sizes) + np.arange(len(counts)) * space / max(len(counts) - 1, 1)
    return np.column_stack([ends - sizes, ends])


def _tiles(counts: Array, axes: list[int], gaps: Array) -> tuple[Array, list[list[float]]]:
    """Each cell's left, right, top and bottom, from the top left; and each variable's middles."""
    tiles = np.empty((*counts.shape, 4))
    middles: list[list[float]] = [[] for _ in axes]
    tiles[...] = 0, 1, 0, 1
    for depth, axis in enumerate(axes):
        for cell in np.ndindex(counts.shape[:depth]):
            part, span = tiles[cell], slice(2 * axis, 2 * axis + 2)
            sums = counts[cell].reshape(counts.shape[depth], -1).sum(axis=1)
            start, end = part.reshape(-1, 4)[0, span]
            strips = _split(start, end, sums, gaps[depth])
            part[..., span] = strips.reshape(len(sums), *[1] * (part.ndim - 2), 2)
            if not any(at for at, other in zip(cell, axes, strict=False) if other != axis):
                middles[depth] += strips.mean(axis=1).tolist()  # these strips lie along the edge
    return tiles, middles


def _residual_classes(counts: Array, margins: list[list[int]]) -> Array:
    """Which shade each cell's Pearson residual has, in the model that fits these margins."""
    expected = np.ones(counts.shape)
    for margin in margins * _FITTING_ROUNDS:
        others = tuple(axis for axis in range(counts.ndim) if axis not in margin)
        expected *= np.nan_to_num(
            counts.sum(others, keepdims=True) / expected.sum(others, keepdims=True)
        )
    return np.searchsorted(
        [-4, -2, 0, 2, 4], np.nan_to_num((counts - expected) / np.sqrt(expected))
    )


def _shade_key(pen: Pen, left: float, bottom: float, top: float) -> None:
    edges, line = np.linspace(bottom, top, 7), pen.par["csi"]
    pen.using(col=_SHADES, lty=np.repeat([2, 1], 3)).rects(
        left, edges[:-1] + 0.04, left + line / 2, edges[1:] - 0.04
    )
    words = pen.using(srt=90, cex=0.66)
    words.text(left + line, (edges[1:] + edges[:-1]) / 2, _SHADE_LABELS)
    words.text(left + 1.8 * line, (bottom + top) / 2, "Standardized residuals")


@builtin(
    """mosaicplot.default(x, main = deparse1(substitute(x)), sub = NULL, xlab = NULL,
    ylab = NULL, sort = NULL, off = NULL, dir = NULL, color = NULL, shade = FALSE, margin = NULL,
    cex.axis = 0.66, las = 0, border = NULL, ...)""",
    visible=False,
)
def mosaicplot_default(
    x: Value,
    main: Value,
    sub: Value,
    xlab: Value,
    ylab: Value,
    sort: Value,
    off: Value,
    directions: Value,
    color: Value,
    shade: bool,
    margin: List,
    cex_axis: float,
    las: int,
    border: Value,
    dots: Dots,
) -> None:
    """Draw a mosaic. `shade = TRUE` colours the tiles by their residuals from independence."""
    x = invoke("data.matrix", x) if is_data_frame(x) else x
    x = invoke("as.table", x) if sort is None else invoke("aperm", x, sort)
    counts = floats(x).reshape(dim_of(x) or (), order="F")
    if not counts.size or not np.isfinite(counts).all():
        raise RError(
            "'x' must not have 0 dimensionality"
            if not counts.size
            else "missing values in contingency table"
        )
    axes = [int(each == "h") for each in (as_strings(directions) or ["v", "h"]) * counts.ndim][
        : counts.ndim
    ]
    gaps = (
        np.array([0.02 if at < 2 else 0.08 for at in range(counts.ndim)])
        if off is None
        else recycled(floats(off), counts.ndim) / 100
    )
    tiles, middles = _tiles(counts, axes, gaps)
    names = [
        next((name for name, each in zip(_axis_names(x), axes, strict=True) if each == axis), "")
        for axis in (0, 1)
    ]
    pen = Pen.of(dots, main=main, sub=sub, xlab=xlab, ylab=ylab, mgp=(1, 1, 0)).defaults(
        xlab=names[0], ylab=names[1]
    )
    start_plot(pen.using(xaxs="i", yaxs="i"), (0, 1), (0, 1))
    ink, line = Pen().on_page().unclipped(), pen.par["csi"] * cex_axis
    left, right, bottom, top = pen.par.panel.region
    labels = [label_list(each) for each in dimnames_of(x)]
    turned = [las in ((1, 2) if axis else (2, 3)) for axis in axes]
    depths = [
        ink.using(cex=cex_axis).measure(each)[0].max() + 0.3 * line if turn else line
        for each, turn in zip(labels, turned, strict=True)
    ]
    bands = [
        sum(depth for depth, each in zip(depths, axes, strict=True) if each == axis)
        for axis in (0, 1)
    ]
    x0, x1, y0 = left + bands[1], right - shade * 2.5 * pen.par["csi"], top - bands[0]
    offsets = [0.0, 0.0]
    for texts, axis, at, depth, turn in zip(
        labels, axes, map(np.array, middles), depths, turned, strict=True
    ):
        middle = offsets[axis] + depth / 2
        place: tuple[Any, Any] = (
            (left + middle, y0 - at * (y0 - bottom))
            if axis
            else (x0 + at * (x1 - x0), top - middle)
        )
        ink.using(cex=cex_axis, srt=90 * (axis != turn)).text(*place, texts)
        offsets[axis] += depth
    if shade:
        margins = [(floats(each).astype(int) - 1).tolist() for each in margin.data]
        classes = _residual_classes(
            counts, margins or [[axis] for axis in range(counts.ndim)]
        ).ravel()
        ink = ink.using(col=resolve_colours(_SHADES)[classes], lty=np.where(classes < 3, 2, 1))
        _shade_key(Pen().on_page().unclipped(), x1 + 0.1, bottom, y0)
    else:
        color = (
            (grey_ramp(counts.shape[-1]) if as_flag(color) else None)
            if is_logical(color)
            else color
        )
        ink = ink.using(col=recycled(resolve_colours(color or "grey"), counts.shape[-1]))
    a, b, c, d = tiles.reshape(-1, 4).T
    ink.using(border=border).rects(
        x0 + a * (x1 - x0), y0 - d * (y0 - bottom), x0 + b * (x1 - x0), y0 - c * (y0 - bottom)
    )
    annotate(pen)


@builtin(
    "spineplot.default(x, y = NULL, breaks = NULL, off = NULL, ylevels = NULL, col = NULL, ...)",
    needs="!is.null(y) || length(dim(x)) == 2 && is.atomic(x)",
    visible=False,
)
def spineplot_default(
    context: Context,
    x: Value,
    y: Value,
    breaks: Value,
    off: float | None,
    order: Value,
    col: Value,
    dots: Dots,
) -> Value:
    """Draw a bar for each group or class of `x`, as wide as its count, split as `y` is."""
    edges, table = None, x
    xlab, ylab = _axis_names(x)[:2] if y is None else (context.label("x"), context.label("y"))
    if y is not None:
        if not (is_factor(x) or is_character(x)):
            edges = make_histogram(floats(x), breaks or "Sturges", "").get("breaks")
            x = invoke("cut", floats(x), edges, include_lowest=True)
        known = invoke("levels", invoke("as.factor", y))
        order = invoke("[", known, order) if is_numeric(order) else order
        y = invoke("factor", y, levels=order or known)
        table = invoke(
            "table",
            x,
            y,
            dnn=character(
                [as_strings(dots.get(n, d))[0] for n, d in (("xlab", xlab), ("ylab", ylab))]
            ),
        )
    counts = floats(table).reshape(dim_of(table) or (), order="F")[
        :, ::-1
    ]  # the first level on top
    gap = (0.02 if edges is None else 0) if off is None else off / 100
    widths = counts.sum(axis=1) / counts.sum()
    starts = np.cumsum([0, *(widths + gap)])
    tops = np.nan_to_num(np.cumsum(counts, axis=1) / counts.sum(axis=1, keepdims=True))
    bottoms, levels = np.column_stack([np.zeros(len(tops)), tops[:, :-1]]), counts.shape[1]
    pen = Pen.of(dots, "border").defaults(xlab=xlab, ylab=ylab, xaxs="i", yaxs="i")
    start_plot(pen, (0, starts[-1] - gap), (0, 1))
    bars = pen.using(col=recycled(resolve_colours(col or grey_ramp(levels)), levels), xpd=True)
    bars.rects(
        np.repeat(starts[:-1], levels), bottoms, np.repeat(starts[:-1] + widths, levels), tops
    )
    frame, (groups, outcomes) = pen.plain(), dimnames_of(table)
    if pen.flag("axes", True):
        if edges is None:
            draw_axis(frame.using(tick=False), 1, starts[:-1] + widths / 2, groups or True)
        else:
            draw_axis(frame, 1, starts, edges)
        heights = (tops[0] + bottoms[0]) / 2
        even = np.linspace(0, 1, 2 * levels + 1)[1::2]
        draw_axis(
            frame.using(tick=False),
            2,
            heights if (np.diff(heights) > 0.05).all() else even,
            invoke("rev", outcomes) or True,
        )
        draw_axis(frame, 4)
    annotate(frame)
    return table
