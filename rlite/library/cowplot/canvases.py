"""A canvas is a ggplot whose components are things to draw, each in a box of the page."""

from __future__ import annotations

import math
import string
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, alias, builtin, invoke
from rlite.library.ggplot2.components import Component
from rlite.library.ggplot2.compositions import composition
from rlite.library.ggplot2.viewports import cell_region
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    class_of,
    double,
    inherits,
    record,
    recycled,
)


def _placed(thing: Value, region: Any) -> Value:
    if not inherits(thing, "ggplot", "gtable", "grob"):
        raise RError(f"Cannot convert object of class {class_of(thing)[0]} into a grob.")
    return Component("draw_grob", {"grob": thing, "region": double(list(region))}).to_value()


def _canvas(parts: list[Value]) -> Value:
    fields = {"data": None, "mapping": invoke("ggplot2::aes"), "components": List(parts)}
    return record(fields, ["ggdraw", "ggplot", "gg"])


@builtin("ggdraw(plot = NULL)")
def canvas(plot: Value) -> Value:
    """A page from 0 to 1 each way, to which `draw_plot` and `draw_label` are added."""
    return _canvas([] if plot is None else [_placed(plot, (0, 1, 0, 1))])


@builtin("draw_plot(plot, x = 0, y = 0, width = 1, height = 1, scale = 1)")
def draw_plot(plot: Value, x: float, y: float, width: float, height: float, scale: float) -> Value:
    """A plot in the box of a canvas whose lower left corner is at `x` and `y`."""
    return _placed(plot, _shrunk((x, x + width, y, y + height), scale))


alias("draw_grob", "draw_plot")


def _shrunk(region: Any, scale: float) -> Array:
    middle = np.reshape(region, (2, 2)).mean(1).repeat(2)
    return middle + (np.array(region) - middle) * scale


@builtin("""draw_label(label, x = 0.5, y = 0.5, hjust = 0.5, vjust = 0.5, fontface = "plain",
    color = colour, size = 14, angle = 0, colour = "black")""")
def draw_label(
    label: Value,
    x: float,
    y: float,
    hjust: float,
    vjust: float,
    face: Value,
    colour: Value,
    size: float,
    angle: float,
    _spelling: Ignored,
) -> Value:
    """Text on a canvas."""
    look = record({"fontsize": size, "fontface": face, "col": colour})
    text = invoke("grid::textGrob", label, x, y, hjust=hjust, vjust=vjust, rot=angle, gp=look)
    return _placed(text, (0, 1, 0, 1))


@builtin(
    "draw_plot_label(label, x = 0, y = 1, size = 16, fontface = 'bold', color = 'black')",
    needs="length(x) > 0, length(y) > 0",
)
def draw_tags(labels: Value, x: Value, y: Value, size: float, face: Value, colour: Value) -> List:
    """Bold labels on a canvas, each below and to the right of its place."""
    texts = as_strings(labels)
    places = (recycled(as_doubles(each), len(texts)) for each in (x, y))
    return List(
        [
            draw_label(f" {text}", across, up, 0, 1.4, face, colour, size, 0, None)
            for text, across, up in zip(texts, *places, strict=True)
            if text
        ]
    )


@builtin(
    """plot_grid(..., plotlist = NULL, align = "none", axis = "none", nrow = NULL, ncol = NULL,
    rel_widths = 1, rel_heights = 1, labels = NULL, label_size = 14, label_fontface = "bold",
    label_colour = "black", label_x = 0, label_y = 1, scale = 1, byrow = TRUE)""",
    needs="length(label_x) > 0, length(label_y) > 0, length(rel_widths) > 0, length(rel_heights) > 0",
)
def plot_grid(
    dots: Dots,
    listed: List,
    align: str,
    axis: str,
    nrow: int | None,
    ncol: int | None,
    widths: Value,
    heights: Value,
    labels: Value,
    size: float,
    face: Value,
    colour: Value,
    label_x: Value,
    label_y: Value,
    scale: float,
    by_row: bool,
) -> Value:
    """Plots in a grid; NULL leaves a gap. `labels` may be "AUTO" or "auto", for letters.

    Any `align` or `axis` other than "none" lines up the panels in both directions.
    """
    plots = [*dots.values, *listed.data]
    if not plots or min(nrow or 1, ncol or 1) < 1:
        raise RError("plot_grid() needs plots, and a grid with rows and columns")
    ncol = ncol or math.ceil(len(plots) / nrow if nrow else len(plots) ** 0.5)
    nrow = nrow or math.ceil(len(plots) / ncol)
    plots = plots[: nrow * ncol]
    sizes = recycled(as_doubles(widths), ncol), recycled(as_doubles(heights), nrow)
    cells = [divmod(at, ncol) if by_row else divmod(at, nrow)[::-1] for at in range(len(plots))]
    regions = np.array(
        [cell_region((0, 1, 0, 1), *sizes, *np.array(cell)[:, None]) for cell in cells]
    )
    parts = [
        _placed(plot, _shrunk(box, scale))
        for plot, box in zip(plots, regions, strict=True)
        if plot is not None
    ]
    if (align, axis) != ("none", "none"):
        layout = {"nrow": nrow, "ncol": ncol, "widths": widths, "heights": heights, "byrow": by_row}
        filled = [composition([], "spacer") if plot is None else plot for plot in plots]
        parts = [_placed(composition(filled, "patchwork", **layout), _shrunk((0, 1, 0, 1), scale))]
    letters = {"AUTO": string.ascii_uppercase, "auto": string.ascii_lowercase}
    texts = list(letters.get("".join(as_strings(labels)), as_strings(labels)))[: len(plots)]
    if texts:
        left, right, bottom, top = regions.T
        x = left + (right - left) * recycled(as_doubles(label_x), len(plots))
        y = bottom + (top - bottom) * recycled(as_doubles(label_y), len(plots))
        parts += draw_tags(character(texts), double(x), double(y), size, face, colour).data
    return _canvas(parts)


@builtin("get_legend(plot)", needs="inherits(plot, 'ggplot')")
def legend_of(plot: Value) -> Value:
    """A plot's legends, for a cell of their own."""
    return invoke("ggplot2::ggplot_gtable", invoke("list", plot=plot)).get("grobs").data[-1]


@builtin(
    """save_plot(filename, plot, ncol = 1, nrow = 1, base_height = 3.71, base_asp = 1.618,
    base_width = NULL, ...)""",
    visible=False,
)
def save_plot(
    filename: Value,
    plot: Value,
    ncol: float,
    nrow: float,
    height: float | None,
    ratio: float,
    width: float | None,
    dots: Dots,
) -> Value:
    """Like `ggsave`, with the size of one cell of a grid given in inches."""
    height = height or (width or 6) / ratio
    return invoke(
        "ggplot2::ggsave",
        filename,
        plot,
        dots,
        width=(width or height * ratio) * ncol,
        height=height * nrow,
    )
