"""Places on a page, and text, for ggplots."""

from __future__ import annotations

from rlite.engine import Dots, Ignored, builtin, current, invoke, library_function, variable
from rlite.library.ggplot2.plots import show
from rlite.library.ggplot2.viewports import Viewports, region_of, shares
from rlite.values import (
    List,
    Value,
    as_doubles,
    as_strings,
    double,
    is_numeric,
    record,
    recycled,
)


@variable("unit")
def unit() -> Value:
    """A length, as in ggplot2."""
    return library_function("ggplot2::unit")


@variable("arrow")
def arrow() -> Value:
    """An arrow head, as in ggplot2."""
    return library_function("ggplot2::arrow")


@builtin("gpar(...)")
def gpar(dots: Dots) -> Value:
    """The look of text: `fontsize`, `cex`, `col` and `fontface`."""
    return dots.as_list()


@builtin(
    """textGrob(label, x = 0.5, y = 0.5, just = "centre", hjust = NULL, vjust = NULL, rot = 0,
    gp = gpar())""",
    needs="length(x) > 0, length(y) > 0",
)
def text_grob(
    label: Value,
    x: Value,
    y: Value,
    just: Value,
    hjust: float | None,
    vjust: float | None,
    turn: float,
    look: List,
) -> Value:
    """Text for a cell or a side of `grid.arrange`, at shares `x` and `y` of its width and height."""
    sides = as_strings(just)
    across = 0.5 + 0.5 * (("right" in sides) - ("left" in sides)) if hjust is None else hjust
    up = 0.5 + 0.5 * (("top" in sides) - ("bottom" in sides)) if vjust is None else vjust
    if is_numeric(just):
        across, up = recycled(as_doubles(just), 2)
    place = double([shares(x)[0], shares(y)[0], across, up])
    return record({"label": label, "place": place, "rot": turn, "gp": look}, ["text", "grob"])


@builtin("grid.text(label, ...)", visible=False)
def draw_text(label: Value, dots: Dots) -> None:
    """Draw a `textGrob` on the current page."""
    draw(invoke("grid::textGrob", label, dots))


@builtin("rectGrob(gp = gpar())")
def frame_grob(look: List) -> Value:
    """A rectangle that fills its cell, with `col`, `fill` and `lwd`."""
    return record({"gp": look}, ["rect", "grob"])


@builtin("grid.rect(gp = gpar())", visible=False)
def draw_frame(look: List) -> None:
    """Draw a rectangle round the current viewport."""
    draw(frame_grob(look))


@builtin("linesGrob(x = c(0, 1), y = c(0, 1), gp = gpar())", needs="length(x) > 0, length(y) > 0")
def line_grob(x: Value, y: Value, look: List) -> Value:
    """A line through points at shares of its cell, with `col`, `lwd` and `lty`."""
    across, up = (
        recycled(each, max(len(shares(x)), len(shares(y)))) for each in (shares(x), shares(y))
    )
    return record({"x": double(across), "y": double(up), "gp": look}, ["lines", "grob"])


@builtin("grid.lines(...)", visible=False)
def draw_line(dots: Dots) -> None:
    """Draw a `linesGrob` on the current page."""
    draw(invoke("grid::linesGrob", dots))


@builtin("rasterGrob(image, interpolate = TRUE)")
def picture_grob(image: Value, is_smooth: bool) -> Value:
    """A matrix of colours, or an array of their parts, as a picture that fills its cell."""
    return record({"raster": image, "interpolate": is_smooth}, ["rastergrob", "grob"])


@builtin("nullGrob()")
def nothing() -> Value:
    """An empty cell for `grid.arrange`."""
    return invoke("grid::textGrob", "")


@builtin("grid.layout(nrow = 1, ncol = 1, widths = 1, heights = 1)")
def layout(rows: int, columns: int, widths: Value, heights: Value) -> Value:
    """A grid of cells for a `viewport`."""
    sizes = {
        "widths": recycled(shares(widths), columns),
        "heights": recycled(shares(heights), rows),
    }
    return record(sizes, "layout")


@builtin(
    """viewport(x = 0.5, y = 0.5, width = 1, height = 1, layout = NULL,
    layout.pos.row = NULL, layout.pos.col = NULL)""",
    needs="length(x) > 0, length(y) > 0",
)
def viewport(
    x: Value, y: Value, width: Value, height: Value, grid: Value, rows: Value, columns: Value
) -> Value:
    """A part of the page, for `print(plot, vp = )`: by its centre and size, or by cells."""
    box = double([shares(each)[0] for each in (x, y, width, height)])
    return record({"box": box, "layout": grid, "rows": rows, "columns": columns}, "viewport")


@builtin("pushViewport(..., recording = TRUE)", visible=False)
def push(dots: Dots, _recording: Ignored) -> None:
    """Make later viewports parts of this one."""
    current().state(Viewports).pushed += dots.values


@builtin("upViewport(n = 1)", visible=False)
@builtin("popViewport(n = 1)", visible=False)
def pop(count: int) -> None:
    """Leave the last `n` viewports that were pushed; 0 leaves them all."""
    del current().state(Viewports).pushed[-count:]


@builtin("grid.newpage()", visible=False)
def new_page() -> None:
    """Start an empty page."""
    show(None)


@builtin("grid.draw(x)", needs="is.object(x), !is.data.frame(x)", visible=False)
def draw(x: Value) -> None:
    """Draw a ggplot, an arrangement, a table or text on the current page."""
    show(x, region_of(None))
