"""Plots with a mark for each value: strip charts, dot charts and scaled symbols."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Dots, builtin, generic, invoke
from rlite.library.graphics.axes import draw_axis, draw_rules, margin_text
from rlite.library.graphics.curves import column_pens, columns_of
from rlite.library.graphics.par import temporary, units_per_inch
from rlite.library.graphics.pen import Pen, oriented
from rlite.library.graphics.plot import finish_plot, start_plot
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.coordinates import finite_range, numbers, xy_points
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_integers,
    dimnames_of,
    inherits,
    is_matrix,
    is_numeric,
    length,
    levels_of,
    names_attr,
)

generic("stripchart(x, ...)", "Draw values as points along a line, a line for each group.")


def _stack_heights(values: Array) -> Array:
    """For each value, how many equal ones come before it."""
    order = np.argsort(values, kind="stable")
    heights = np.empty(len(values))
    heights[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return heights


@builtin(
    """stripchart.default(x, method = c("overplot", "jitter", "stack"), jitter = 0.1,
    offset = 1/3, vertical = FALSE, group.names = NULL, add = FALSE, at = NULL, dlab = "",
    glab = "", ...)""",
    visible=False,
)
def stripchart_default(
    x: Value,
    method: Choice,
    jitter: float,
    offset: float,
    vertical: bool,
    names: Value,
    add: bool,
    at: Value,
    dlab: Value,
    glab: Value,
    dots: Dots,
) -> None:
    """Draw a strip chart. Equal values can be spread by `method` "jitter" or "stack"."""
    groups = [numbers(each) for each in (x.data if isinstance(x, List) else [x])]
    count, order = len(groups), slice(None, None, -1 if vertical else 1)
    places = np.arange(1.0, count + 1) if at is None else floats(at)
    if len(places) != count:
        raise RError(f"'at' must have length equal to the number {count} of groups")
    xlab, ylab = oriented(order, dlab, glab)
    pen = Pen.of(dots).defaults(pch=0, xlab=xlab, ylab=ylab)
    if not add:
        room = {"overplot": (0, 0), "jitter": (-2 * jitter, 2 * jitter), "stack": (0, 0.5)}[method]
        span = (1 + room[0], count + room[1]) if count > 1 or method == "overplot" else (0, 2)
        start_plot(pen, *oriented(order, finite_range(*groups), span))
        frame, (value_side, group_side) = pen.plain(), oriented(order, 1, 2)
        if pen.flag("axes", True):
            labels = names or (names_attr(x) if isinstance(x, List) else None)
            if count > 1:
                draw_axis(frame, group_side, places, labels or True)
            draw_axis(frame, value_side)
        finish_plot(frame.defaults(frame_plot=pen.flag("axes", True)).using(axes=False))
    step = offset * pen.number("cex", 1) * pen.par["cxy"][not vertical]
    for values, place, ink in zip(groups, places, column_pens(pen, count), strict=True):
        if method == "jitter":
            place = place + floats(invoke("runif", len(values), -jitter, jitter))
        elif method == "stack":
            place = place + _stack_heights(values) * step
        if len(values):
            ink.points(*oriented(order, values, place))


@builtin(
    """dotchart(x, labels = NULL, groups = NULL, gdata = NULL, cex = par("cex"), pt.cex = cex,
    pch = 21, gpch = 21, bg = par("bg"), color = par("fg"), gcolor = par("fg"), lcolor = "gray",
    ...)""",
    needs="length(x) > 0",
    visible=False,
)
def dotchart(
    x: Value,
    labels: Value,
    groups: Value,
    gdata: Value,
    cex: float,
    pt_cex: Value,
    pch: Value,
    gpch: Value,
    bg: Value,
    color: Value,
    gcolor: Value,
    lcolor: Value,
    dots: Dots,
) -> None:
    """Draw Cleveland's dot chart: a labelled line for each value, in groups for a matrix."""
    if not is_numeric(x):
        raise RError("'x' must be a numeric vector or matrix")
    values, count = floats(x), len(floats(x))
    if is_matrix(x):
        labels = labels or dimnames_of(x)[0]
        groups = groups or invoke("col", x, as_factor=dimnames_of(x)[1] is not None)
    texts = (label_list(labels or names_attr(x)) or [""]) * count
    groups = groups and invoke("as.factor", groups)
    codes = np.zeros(count, int) if groups is None else as_integers(groups)
    order = np.argsort(-codes, kind="stable")
    y = np.empty(count)
    y[order] = np.arange(1, count + 1) + 2 * np.cumsum([0, *(np.diff(codes[order]) != 0)])
    pen = Pen.of(dots, yaxs="i")
    with temporary(cex=cex, mai=pen.par["mai"]):
        indent = 0.125 * (groups is not None)
        inset = (
            max(pen.measure(texts[:count])[0].max() + indent, *pen.measure(levels_of(groups))[0], 0)
            + 0.1
        )
        bottom, left, top, right = pen.par["mai"]
        pen.par.set(
            "mai", (bottom, max(left, right + inset + 0.4 * ("ylab" in pen.given)), top, right)
        )
        start_plot(pen, finite_range(values), (0, y.max() + 1 + (groups is not None)))
        words = pen.plain().using(las=2, adj=0)
        margin_text(words.using(col=color), texts[:count], 2, (inset - indent) / pen.par.line, y)
        draw_rules(pen.using(col=lcolor, lty="dotted"), y, 1)
        pen.using(pch=pch, col=color, bg=bg, cex=floats(pt_cex) / cex).points(values, y)
        if groups is not None:
            heads = np.array(
                [y[codes == at + 1].max(initial=-9) + 1 for at in range(len(levels_of(groups)))]
            )
            margin_text(words.using(col=gcolor), levels_of(groups), 2, inset / pen.par.line, heads)
            if gdata is not None:
                draw_rules(pen.using(lty="dotted"), heads, 1)
                pen.using(pch=gpch, col=gcolor, bg=bg).points(floats(gdata), heads)
        finish_plot(pen.using(yaxt="n"))


def _outlines(kind: str, sizes: Array) -> Array:
    """A polygon around the origin for each row of sizes."""
    if kind in ("squares", "rectangles"):
        return sizes[:, None, [0, -1]] / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    turns = np.linspace(0, 2 * np.pi, 72 if kind == "circles" else sizes.shape[1], endpoint=False)
    return sizes[:, :, None] * np.column_stack([np.cos(turns), np.sin(turns)])


@builtin(
    """symbols(x, y = NULL, circles = NULL, squares = NULL, rectangles = NULL, stars = NULL,
    thermometers = NULL, boxplots = NULL, inches = TRUE, add = FALSE, fg = par("col"), bg = NA,
    ...)""",
    visible=False,
)
def symbols(
    context: Context,
    x: Value,
    y: Value,
    circles: Value,
    squares: Value,
    rectangles: Value,
    stars: Value,
    thermometers: Value,
    boxplots: Value,
    inches: float,
    add: bool,
    fg: Value,
    bg: Value,
    dots: Dots,
) -> None:
    """Draw a symbol of one kind at each point; the largest is `inches` big, unless FALSE.

    After a width and a height, `thermometers` has the share that is filled, or its two ends, and
    `boxplots` the lengths of the whiskers and the share below the median.
    """
    kinds = {"circles": circles, "squares": squares, "rectangles": rectangles, "stars": stars}
    kinds |= {"thermometers": thermometers, "boxplots": boxplots}
    chosen = [kind for kind, sizes in kinds.items() if sizes is not None]
    if len(chosen) != 1:
        raise RError("exactly one symbol type must be specified")
    points, sizes = (
        xy_points(x, y, context.label("x"), context.label("y")),
        columns_of(kinds[chosen[0]]),
    )
    if len(sizes) != len(points.x):
        raise RError("x/y/parameter length mismatch")
    if sizes.shape[1] not in {"thermometers": (3, 4), "boxplots": (5,)}.get(
        chosen[0], sizes.shape[1:]
    ):
        raise RError(f"invalid '{chosen[0]}' data")
    details = sizes[:, 2:]
    if chosen[0] in ("thermometers", "boxplots"):
        sizes, chosen = sizes[:, :2], ["rectangles"]
    pen = Pen.of(dots, col=bg, border=fg).defaults(xlab=points.xlab, ylab=points.ylab)
    if not add:
        spans = [np.array(finite_range(each)) for each in points[:2]]
        margins = [0.1 * np.ptp(span) if inches else np.nanmax(sizes) for span in spans]
        start_plot(pen, *(span + np.array([-m, m]) for span, m in zip(spans, margins, strict=True)))
        finish_plot(pen)
    scale = [1 / units_per_inch(0), 1 / units_per_inch(chosen[0] == "rectangles")]
    outlines = _outlines(chosen[0], sizes) * (
        inches / np.nanmax(sizes) if inches else np.array(scale)
    )
    corners = pen.locate(points.x, points.y)[:, None] + outlines
    pen.shapes(corners)
    if thermometers is None and boxplots is None:
        return
    ink, (left, bottom), (right, top) = (
        pen.on_page().using(col=fg),
        corners[:, 0].T,
        corners[:, 2].T,
    )
    levels = bottom + details.T * (top - bottom)
    if thermometers is not None:
        ink.rects(left, levels[0], right, levels[1] if len(levels) > 1 else bottom)
        return
    middle, whiskers = (left + right) / 2, details[:, :2].T * (top - bottom) / sizes[:, 1]
    ink.segments(left, levels[2], right, levels[2])
    ink.segments(middle, bottom, middle, bottom - whiskers[0])
    ink.segments(middle, top, middle, top + whiskers[1])


@builtin(
    "sunflowerplot(x, y = NULL, size = 1/8, seg.col = 2, seg.lwd = 1.5, add = FALSE, ..., "
    "number = NULL, data = NULL, rotate = FALSE)",
    visible=False,
)
def sunflowerplot(
    context: Context,
    x: Value,
    y: Value,
    size: float,
    seg_col: Value,
    seg_lwd: Value,
    add: bool,
    dots: Dots,
    number: Value,
    data: Value,
    rotate: bool,
) -> None:
    """Draw a scatter plot in which a point that is repeated has a petal for each time."""
    if inherits(x, "formula"):
        x, y = invoke("rev", invoke("model.frame", x, y or data)), None
    points = xy_points(x, y, context.label("x"), context.label("y"))
    places, counts = np.unique(np.column_stack(points[:2]), axis=0, return_counts=True)
    if number is not None:
        if length(number) != len(points.x):
            raise RError("'number' must have same length as 'x' and 'y'")
        counts = as_integers(number)
        places, counts = np.column_stack(points[:2])[counts > 0], counts[counts > 0]
    pen = Pen.of(dots).defaults(pch=16, cex=0.8, xlab=points.xlab, ylab=points.ylab)
    if not add:
        start_plot(pen, finite_range(points.x), finite_range(points.y))
        finish_plot(pen)
    pen.points(*places.T)
    petals = np.where(counts > 1, counts, 0)
    centres = np.repeat(pen.locate(*places.T), petals, axis=0)
    turns = np.concatenate([np.arange(count) / max(count, 1) for count in petals]) * 2 * np.pi
    if rotate:
        turns += (
            2
            * np.pi
            * np.repeat(floats(invoke("runif", int((counts > 1).sum()))), counts[counts > 1])
        )
    tips = centres + size * np.column_stack([np.sin(turns), np.cos(turns)])
    pen.on_page().using(col=seg_col, lwd=seg_lwd).segments(*centres.T, *tips.T)
