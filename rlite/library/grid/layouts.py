"""Places on a page, and text, for ggplots."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin, current, library_function, variable
from rlite.library.ggplot2.components import Component, is_component
from rlite.library.ggplot2.plots import Settings, show
from rlite.library.grDevices.display import Region
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    double,
    record,
    recycled,
    unsupported,
)


@variable("unit")
def unit() -> Value:
    """A length, as in ggplot2."""
    return library_function("ggplot2::unit")


@variable("arrow")
def arrow() -> Value:
    """An arrow head, as in ggplot2."""
    return library_function("ggplot2::arrow")


def shares(sizes: Value) -> Array:
    """Relative sizes, given as numbers or as a `unit`."""
    if not is_component(sizes):
        return as_doubles(sizes)
    args = Component.of(sizes).args
    if not set(as_strings(args.get("units"))) <= {"null", "npc"}:
        unsupported('sizes in a layout other than in "null" or "npc" units')
    return as_doubles(args.get("x"))


def cell_region(
    whole: Region, widths: Array, heights: Array, rows: Array, columns: Array
) -> Region:
    """What some zero-based rows and columns of a grid cover."""
    left, right, bottom, top = whole
    across = left + (right - left) * np.cumsum([0, *widths]) / widths.sum()
    down = top - (top - bottom) * np.cumsum([0, *heights]) / heights.sum()
    return across[columns.min()], across[columns.max() + 1], down[rows.max() + 1], down[rows.min()]


@builtin("gpar(...)")
def gpar(dots: Dots) -> Value:
    """The look of text: `fontsize`, `cex`, `col` and `fontface`."""
    return dots.as_list()


@builtin("textGrob(label, rot = 0, gp = gpar())")
def text_grob(label: Value, turn: float, look: List) -> Value:
    """Text for a cell or a side of `grid.arrange`."""
    return record({"label": label, "rot": turn, "gp": look}, ["text", "grob"])


@builtin("grid.layout(nrow = 1, ncol = 1, widths = 1, heights = 1)")
def layout(rows: int, columns: int, widths: Value, heights: Value) -> Value:
    """A grid of cells for a `viewport`."""
    sizes = {
        "widths": recycled(shares(widths), columns),
        "heights": recycled(shares(heights), rows),
    }
    return record(sizes, "layout")


@builtin("""viewport(x = 0.5, y = 0.5, width = 1, height = 1, layout = NULL,
    layout.pos.row = NULL, layout.pos.col = NULL)""")
def viewport(
    x: Value, y: Value, width: Value, height: Value, grid: Value, rows: Value, columns: Value
) -> Value:
    """A part of the page, for `print(plot, vp = )`: by its centre and size, or by cells."""
    box = double([shares(each)[0] for each in (x, y, width, height)])
    return record({"box": box, "layout": grid, "rows": rows, "columns": columns}, "viewport")


def region_of(innermost: Any) -> Region:
    """The part of the page that a viewport covers, within those that were pushed."""
    region: Region = (0, 1, 0, 1)
    grid = None
    for port in filter(None, (*current().state(Settings).viewports, innermost)):
        if port.get("rows") or port.get("columns"):
            if grid is None:
                raise RError("Cannot specify layout.pos without a layout")
            widths, heights = (as_doubles(grid.get(name)) for name in ("widths", "heights"))
            rows, columns = (
                as_integers(port.get(name)) - 1 if port.get(name) else np.arange(len(sizes))
                for name, sizes in (("rows", heights), ("columns", widths))
            )
            region = cell_region(region, widths, heights, rows, columns)
        else:
            x, y, width, height = as_doubles(port.get("box"))
            left, right = region[0] + (region[1] - region[0]) * (x + np.array([-0.5, 0.5]) * width)
            low, high = region[2] + (region[3] - region[2]) * (y + np.array([-0.5, 0.5]) * height)
            region = left, right, low, high
        grid = port.get("layout")
    return region


@builtin("pushViewport(..., recording = TRUE)", visible=False)
def push(dots: Dots, _recording: Ignored) -> None:
    """Make later viewports parts of this one."""
    current().state(Settings).viewports += dots.values


@builtin("popViewport(n = 1)", visible=False)
def pop(count: int) -> None:
    """Leave the last `n` viewports that were pushed; 0 leaves them all."""
    del current().state(Settings).viewports[-count:]


@builtin("grid.newpage()", visible=False)
def new_page() -> None:
    """Start an empty page."""
    show(None)


@builtin("grid.draw(x)", visible=False)
def draw(x: Value) -> None:
    """Draw a ggplot, an arrangement, a table or text on the current page."""
    show(x, region_of(None))
