"""Bar plots and pie charts."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Invisible, LazyDots, builtin, generic
from rlite.library.graphics.axes import draw_axis
from rlite.library.graphics.legend import draw_legend, legend_pen
from rlite.library.graphics.pen import Pen, oriented
from rlite.library.graphics.plot import annotate, log_axes, start_plot
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.coordinates import finite_range
from rlite.library.grDevices.palettes import grey_ramp
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    Atomic,
    List,
    RError,
    Value,
    as_flag,
    as_string,
    box,
    character,
    dim_of,
    dimnames_of,
    is_character,
    is_factor,
    is_logical,
    is_numeric,
    names_attr,
    recycled,
    to_value,
    warn,
)

_PIE_COLOURS = character(["white", "lightblue", "mistyrose", "lightcyan", "lavender", "cornsilk"])

generic("barplot(height, ...)", "Draw bars for a vector, or stacked or grouped ones for a matrix.")


def _bar_legend(pen: Pen, labels: list[Any], settings: Value, reverse: bool) -> None:
    given = dict(settings.items()) if isinstance(settings, List) else {}
    x, y, labels = (
        given.pop("x", None),
        given.pop("y", None),
        label_list(given.pop("legend", labels)),
    )
    order = slice(None, None, -1 if reverse else 1)
    keys = {"fill": recycled(pen.colours("col"), len(labels))[order]}
    if "density" in pen.given:
        keys |= {
            name: recycled(pen.numbers(name, 45), len(labels))[order]
            for name in ("density", "angle")
        }
    ink = legend_pen(Dots(list(given.values()), tuple(given))).defaults(xjust=1, **keys)
    _, right, _, top = pen.par.panel.region
    if x is None:
        place: Any = np.array([[right - 0.1, top - 0.1]])
    else:
        place = as_string(x) if is_character(x) else pen.locate(floats(x), floats(y))
    draw_legend(ink, place, labels[order])


def _name_bars(pen: Pen, side: int, middles: Array, names: list[Any]) -> None:
    if len(names) not in (middles.size, middles.shape[1]):
        raise RError("incorrect number of names")
    at = middles.ravel("F") if len(names) == middles.size else middles.mean(axis=0)
    draw_axis(pen.using(lty=pen.get("axis.lty", 0), cex_axis=pen.get("cex.names")), side, at, names)


@builtin("""barplot.default(height, width = 1, space = NULL, names.arg = NULL, legend.text = NULL,
    beside = FALSE, horiz = FALSE, density = NULL, angle = 45, col = NULL, border = NULL,
    axisnames = TRUE, cex.names = NULL, inside = TRUE, plot = TRUE, offset = 0, add = FALSE,
    args.legend = NULL, ...)""")
def barplot_default(
    height: Value,
    width: Value,
    space: Value,
    names: Value,
    legend_text: Value,
    beside: bool,
    horiz: bool,
    density: Value,
    angle: Value,
    col: Value,
    border: Value,
    axisnames: bool,
    cex_names: Value,
    inside: bool,
    plot: bool,
    offset: Value,
    add: bool,
    args_legend: Value,
    dots: LazyDots,
) -> Any:
    """Draw bars, and return their midpoints. A matrix's columns are stacked, or `beside` in groups.

    > barplot(c(a = 3, b = 5, c = 2), plot = FALSE)[, 1]
    [1] 0.7 1.9 3.1
    """
    if not inside:
        warn("argument 'inside' is not used (yet)", None)
    dim = dim_of(height) or ()
    if not isinstance(box(height), Atomic) or is_factor(height) or len(dim) > 2:
        raise RError("'height' must be a vector or a matrix")
    if is_character(height):
        raise RError("non-numeric argument to binary operator")
    is_vector = len(dim) < 2
    heights = floats(height).reshape((1, -1) if is_vector else dim, order="F")
    if not heights.size:
        raise RError("need finite 'xlim' values")
    rows, columns = heights.shape
    grouped = beside and not is_vector
    count = heights.size if grouped else columns
    gaps = floats(((0, 1) if grouped else 0.2) if space is None else space)
    if grouped and len(gaps) == 2:
        gaps = np.array([gaps[1]] + [gaps[0]] * (rows - 1))
    widths = recycled(floats(width), count)
    right = np.cumsum(recycled(gaps, count) * floats(width).mean() + widths)
    middles = (right - widths / 2).reshape((-1, columns), order="F")
    result = to_value(middles if grouped else middles.T if is_vector else middles[0])
    if not plot:
        return result

    pen = Pen.of(
        dots, "axis.lty", density=density, angle=angle, col=col, border=border, cex_names=cex_names
    )
    pen = pen.defaults(col="grey" if is_vector else grey_ramp(rows), xpd=True)
    order, log = slice(None, None, -1 if horiz else 1), "yx"[horiz] in log_axes(pen)
    base = recycled(floats(offset), count)
    if log and (heights + base.min() <= 0).any():
        raise RError("log scale error: at least one 'height + offset' value <= 0")
    tops = (heights.reshape(1, -1, order="F") if grouped else np.cumsum(heights, axis=0)) + base
    if log:
        base = np.full(count, pen.numbers("yx"[horiz] + "lim", 0.9 * np.nanmin(tops))[0])
    bottoms = np.vstack([base, tops[:-1]])
    if not add:
        reach = finite_range(tops, base if log else base - 0.01 * (tops - base))
        window = pen.defaults(**{"yx"[horiz] + "axs": "i"})
        start_plot(window, *oriented(order, (right[0] - widths[0], right[-1]), reach))
    stacked = len(tops)
    if stacked > 1:  # each stack starts again with the first colour
        pen = pen.using(col=recycled(pen.colours("col"), stacked))
    starts = np.repeat(right - widths, stacked), bottoms.ravel("F")
    ends = np.repeat(right, stacked), tops.ravel("F")
    pen.without("lwd", "lty").rects(*starts[order], *ends[order])

    frame, (name_side, value_side) = pen.plain(), oriented(order, 1, 2)
    if names is None:
        names = names_attr(height) if is_vector else dimnames_of(height)[1]
    if axisnames and names is not None:
        _name_bars(frame, name_side, middles, label_list(names))
    if is_logical(legend_text):
        legend_text = dimnames_of(height)[0] if as_flag(legend_text) and not is_vector else None
    if legend_text is not None:
        _bar_legend(pen, label_list(legend_text), args_legend, (grouped or is_vector) == horiz)
    annotate(frame.defaults(ann=False) if add else frame)
    if pen.flag("axes", True):
        draw_axis(frame, value_side)
    return Invisible(result)


@builtin(
    """pie(x, labels = names(x), edges = 200, radius = 0.8, clockwise = FALSE,
    init.angle = if (clockwise) 90 else 0, density = NULL, angle = 45, col = NULL, border = NULL,
    ...)""",
    visible=False,
)
def pie(
    x: Value,
    labels: Value,
    edges: int,
    radius: float,
    clockwise: bool,
    start: float,
    density: Value,
    angle: Value,
    col: Value,
    border: Value,
    dots: Dots,
) -> None:
    """Draw a pie chart."""
    if not is_numeric(x) or not (floats(x) >= 0).all() or not floats(x).any():
        raise RError("'x' values must be positive.")
    pen = Pen.of(dots, density=density, angle=angle, col=col, border=border, asp=1)
    pen = pen.defaults(col=_PIE_COLOURS if density is None else pen.par["fg"])
    shares = np.cumsum([0, *floats(x)]) / floats(x).sum()
    turns = np.radians(start) + shares * (-2 if clockwise else 2) * np.pi
    start_plot(pen, (-1, 1), (-1, 1))
    slices = []
    for first, last, share in zip(turns[:-1], turns[1:], np.diff(shares), strict=True):
        arc = np.linspace(first, last, max(2, int(edges * share)))
        slices.append(
            pen.locate(np.append(radius * np.cos(arc), 0), np.append(radius * np.sin(arc), 0))
        )
    pen.shapes(slices)
    texts = numbered(len(slices)) if labels is None else label_list(labels)
    middles = (turns[:-1] + turns[1:]) / 2
    for text, across, up in zip(
        texts, radius * np.cos(middles), radius * np.sin(middles), strict=False
    ):
        if text:
            Pen().segments(across, up, 1.05 * across, 1.05 * up)
            pen.without("col").using(xpd=True).text(
                1.1 * across, 1.1 * up, [text], (float(across < 0), 0.5)
            )
    annotate(pen)
