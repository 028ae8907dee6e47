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
    length,
    record,
    recycled,
    unsupported,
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


@builtin("draw_plot(plot, x = 0, y = 0, width = 1, height = 1, scale = 1, hjust = 0, vjust = 0)")
def draw_plot(
    plot: Value,
    x: float,
    y: float,
    width: float,
    height: float,
    scale: float,
    hjust: float,
    vjust: float,
) -> Value:
    """A plot in the box of a canvas whose lower left corner is at `x` and `y`."""
    x, y = x - hjust * width, y - vjust * height
    return _placed(plot, _shrunk((x, x + width, y, y + height), scale))


alias("draw_grob", "draw_plot")


def _shrunk(region: Any, scale: float) -> Array:
    middle = np.reshape(region, (2, 2)).mean(1).repeat(2)
    return middle + (np.array(region) - middle) * scale


@builtin("""draw_label(label, x = 0.5, y = 0.5, hjust = 0.5, vjust = 0.5, fontface = "plain",
    color = colour, size = 14, angle = 0, colour = "black", fontfamily = "", lineheight = 0.9,
    alpha = 1)""")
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
    family: str = "",
    spacing: float = 0.9,
    alpha: float = 1,
) -> Value:
    """Text on a canvas."""
    font = {"fontsize": size, "fontface": face, "fontfamily": family, "lineheight": spacing * 4 / 3}
    look = record(font | {"col": colour, "alpha": alpha})
    text = invoke("grid::textGrob", label, x, y, hjust=hjust, vjust=vjust, rot=angle, gp=look)
    return _placed(text, (0, 1, 0, 1))


@builtin("draw_text(text, x = 0.5, y = 0.5, ...)", needs="length(x) > 0, length(y) > 0")
def draw_texts(texts: Value, x: Value, y: Value, dots: Dots) -> Value:
    """Several texts on a canvas; see `draw_label`."""
    places = (recycled(as_doubles(each), length(texts)).tolist() for each in (x, y))
    parts = zip(as_strings(texts), *places, strict=True)
    return List([invoke("cowplot::draw_label", *part, dots) for part in parts])


@builtin("draw_line(x, y, color = colour, size = 0.5, linetype = 1, colour = 'black')")
def draw_line(
    x: Value, y: Value, colour: Value, width: float, kind: Value, _spelling: Ignored
) -> Value:
    """A line on a canvas."""
    look = record({"col": colour, "lwd": width * 72.27 / 25.4, "lty": kind})
    return _placed(invoke("grid::linesGrob", x, y, look), (0, 1, 0, 1))


@builtin(
    """draw_plot_label(label, x = 0, y = 1, hjust = -0.5, vjust = 1.5, size = 16, family = "",
    fontface = "bold", color = colour, colour = "black")""",
    needs="length(x) > 0, length(y) > 0, length(hjust) > 0, length(vjust) > 0",
)
def draw_tags(
    labels: Value, x: Value, y: Value, hjust: Value, vjust: Value, size: float, family: str,
    face: Value, colour: Value, _spelling: Ignored = None,
) -> List:  # fmt: skip
    """Bold labels on a canvas, each below and to the right of its place."""
    texts = as_strings(labels)
    places = (recycled(as_doubles(each), len(texts)).tolist() for each in (x, y, hjust, vjust))
    return List(
        [
            draw_label(text, across, up, sideways, upwards, face, colour, size, 0, None, family)
            for text, across, up, sideways, upwards in zip(texts, *places, strict=True)
            if text
        ]
    )


@builtin(
    """plot_grid(..., plotlist = NULL, align = "none", axis = "none", nrow = NULL, ncol = NULL,
    rel_widths = 1, rel_heights = 1, labels = NULL, label_size = 14, label_fontface = "bold",
    label_colour = "black", label_x = 0, label_y = 1, scale = 1, byrow = TRUE, hjust = -0.5,
    vjust = 1.5, label_fontfamily = "", greedy = TRUE)""",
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
    hjust: Value,
    vjust: Value,
    family: str,
    _greedy: Ignored,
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
        parts += draw_tags(
            character(texts), double(x), double(y), hjust, vjust, size, family, face, colour
        ).data
    return _canvas(parts)


@builtin("get_legend(plot)", needs="inherits(plot, 'ggplot')")
def legend_of(plot: Value) -> Value:
    """A plot's legends, for a cell of their own."""
    return invoke("ggplot2::ggplot_gtable", invoke("list", plot=plot)).get("grobs").data[-1]


@builtin("get_plot_component(plot, pattern, return_all = FALSE)", needs="inherits(plot, 'ggplot')")
def component_of(plot: Value, pattern: str, gives_list: bool) -> Value:
    """With a `pattern` such as "guide-box", the same as `get_legend`."""
    if "guide" not in pattern:
        unsupported("taking a part other than the legends out of a plot")
    return List([legend_of(plot)]) if gives_list else legend_of(plot)


@builtin("add_sub(plot, label, ..., size = 14)")
def add_below(plot: Value, label: Value, dots: Dots, size: float) -> Value:
    """A plot with text below it; see `draw_label`."""
    note = _canvas([invoke("cowplot::draw_label", label, dots, size=size)])
    lines = "".join(map(str, as_strings(label))).count("\n") + 2
    heights = invoke("ggplot2::unit", double([1, lines * size]), character(["null", "pt"]))
    return invoke("gridExtra::arrangeGrob", plot, note, heights=heights)


@builtin("as_gtable(plot)")
@builtin("as_grob(plot)")
def as_grob(plot: Value) -> Value:
    """The same as `ggplotGrob`."""
    return invoke("ggplot2::ggplotGrob", plot)


@builtin("ggsave2(filename, ...)", visible=False)
def save(filename: str, dots: Dots) -> Value:
    """The same as `ggsave`."""
    return invoke("ggplot2::ggsave", filename, dots)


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
