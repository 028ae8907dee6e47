"""Arranging ggplots in a grid."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import Context, Dots, Ignored, Unsupported, alias, builtin, invoke
from rlite.library.ggplot2.plots import show
from rlite.library.ggplot2.viewports import cell_region, shares_or_lengths
from rlite.library.graphics.curves import columns_of
from rlite.library.grDevices.coordinates import figure_grid
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    inherits,
    length,
    matrix,
    record,
    recycled,
)

_SIDES = ("top", "bottom", "left", "right")


@builtin("""arrangeGrob(..., grobs = NULL, layout_matrix = NULL, as.table = TRUE, nrow = NULL,
    ncol = NULL, widths = NULL, heights = NULL, top = NULL, bottom = NULL, left = NULL,
    right = NULL, padding = NULL, respect = FALSE, clip = "off", name = "arrange")""")
def arrange_grob(
    dots: Dots,
    grobs: List,
    layout: Value,
    as_table: bool,
    nrow: int | None,
    ncol: int | None,
    widths: Value,
    heights: Value,
    top: Value,
    bottom: Value,
    left: Value,
    right: Value,
    padding: Value,
    _respect: Unsupported,
    _clip: Ignored,
    _name: Ignored,
) -> Value:
    """Arrange ggplots in a grid without drawing them, as for `ggsave`."""
    plots = [*dots.values, *grobs.data]
    kinds = ("ggplot", "gtable", "grob"), ("trellis",)
    if not plots or not any(all(inherits(each, *kind) for each in plots) for kind in kinds):
        raise RError("only ggplots, tables and text, or else only lattice plots, can be arranged")
    if layout is None:
        nrow, ncol = nrow or len(shares_or_lengths(heights)), ncol or len(shares_or_lengths(widths))
        if not nrow and not ncol:
            nrow, ncol = figure_grid(len(plots))
        nrow = nrow or math.ceil(len(plots) / ncol)
        ncol = ncol or math.ceil(len(plots) / nrow)
        if nrow * ncol < len(plots):
            raise RError("nrow * ncol >= n is not TRUE")
        cells = np.arange(1.0, nrow * ncol + 1).reshape(nrow, ncol)[:: 1 if as_table else -1]
    else:
        cells = columns_of(layout)
    fields = {
        "grobs": List(plots),
        "cells": cells,
        "padding": padding,
        "widths": recycled(shares_or_lengths(widths or 1), cells.shape[1]),
        "heights": recycled(shares_or_lengths(heights or 1), cells.shape[0]),
    }
    return record(fields | dict(zip(_SIDES, (top, bottom, left, right), strict=True)), "gtable")


@builtin("plot.gtable(x, ...)", visible=False)
def plot_gtable(x: Value, _dots: Ignored) -> Value:
    """Draw an arrangement of plots."""
    if isinstance(x, List) and inherits(invoke("[[", x.get("grobs") or List([None]), 1), "trellis"):
        _draw_lattice(x)
    else:
        show(x)
    return x


def _draw_lattice(grid: List) -> None:
    titles = [grid.get(side) for side in ("left", "right", "bottom", "top")]
    inner = [abs(at % 2 - 0.05 * (title is not None)) for at, title in enumerate(titles)]
    cells, plots = columns_of(grid.get("cells")), grid.get("grobs").data
    sizes = as_doubles(grid.get("widths")), as_doubles(grid.get("heights"))
    placed = list(zip(np.unique(cells[cells > 0]), plots, strict=False))
    for at, (number, plot) in enumerate(placed, 1):
        box = cell_region(
            (inner[0], inner[1], inner[2], inner[3]), *sizes, *np.nonzero(cells == number)
        )
        invoke("print", plot, position=np.array(box)[[0, 2, 1, 3]], more=at < len(placed))
    for side, title in zip((2, 4, 1, 3), titles, strict=True):
        if title is not None:
            text = title.get("label") if isinstance(title, List) else title
            invoke("mtext", text, side, line=-1.2, outer=True)


@builtin("grid.arrange(..., newpage = TRUE)", visible=False)
def grid_arrange(dots: Dots, on_new_page: bool) -> Value:
    """Draw ggplots in a grid of `nrow` by `ncol`, or as `layout_matrix` says."""
    whole = invoke("gridExtra::arrangeGrob", dots)
    if on_new_page:
        return plot_gtable(whole, None)
    invoke("grid::grid.draw", whole)
    return whole


@builtin("marrangeGrob(grobs, ..., ncol = 1, nrow = 1, top = NULL, layout_matrix = NULL)")
def arrange_pages(
    grobs: List, dots: Dots, ncol: int, nrow: int, top: Value, layout: Value
) -> Value:
    """Arrange ggplots on several pages, column by column, for `print` or `ggsave`."""
    cells = (
        np.arange(1, nrow * ncol + 1).reshape(ncol, nrow).T
        if layout is None
        else columns_of(layout)
    )
    size = max(len(np.unique(cells[cells > 0])), 1)
    parts = [grobs.data[at : at + size] for at in range(0, len(grobs), size)]
    pages = [
        invoke(
            "gridExtra::arrangeGrob",
            dots,
            Dots([matrix(cells)], ("layout_matrix",)),
            grobs=List(part),
            top=top or f"page {number} of {len(parts)}",
        )
        for number, part in enumerate(parts, 1)
    ]
    return List(pages, {"class": character(["arrangelist", "list"])})


@builtin("print.arrangelist(x, ...)", visible=False)
def print_pages(x: List, _dots: Ignored) -> Value:
    """Draw each page of an arrangement."""
    for page in x.data:
        show(page)
    return x


alias("plot.arrangelist", "print.arrangelist")


@builtin("print.gtable(x, ...)", visible=False)
def print_arrangement(x: List, _dots: Ignored) -> Value:
    """List the cells of an arrangement; `grid.draw` or `plot` draws it."""
    if inherits(x, "tableGrob") or any(x.get(side) is not None for side in _SIDES):
        write("TableGrob: use grid.draw() to draw it\n")
        return x
    cells, grobs = columns_of(x.get("cells")), x.get("grobs").data
    spans = [
        np.argwhere(cells == number) + 1 for number in np.unique(cells[cells > 0])[: len(grobs)]
    ]
    write(f'TableGrob ({len(cells)} x {cells.shape[1]}) "arrange": {len(spans)} grobs\n')
    table = {
        "z": np.arange(len(spans)) + 1,
        "cells": character(
            "({}-{},{}-{})".format(*np.c_[at.min(0), at.max(0)].ravel()) for at in spans
        ),
        "name": character(["arrange"] * len(spans)),
        "grob": character(
            f"gtable[{'layout' if inherits(x, 'ggplot') else 'arrange'}]"
            for x in grobs[: len(spans)]
        ),
    }
    invoke("print", data_frame(table))
    return x


@builtin("dim.gtable(x)")
def grid_size(x: List) -> Value:
    """The numbers of rows and columns of an arrangement or a table."""
    columns = x.get("columns")
    if columns is None:
        return invoke("dim", x.get("cells"))
    return invoke("c", invoke("length", invoke("[[", columns, 1)), length(columns))


_TABLE_LOOK = """base_size = 12, base_colour = "black", base_family = "", padding = NULL,
    core = list(), colhead = list(), rowhead = list()"""


@builtin(f"ttheme_default({_TABLE_LOOK})")
@builtin(f"ttheme_minimal({_TABLE_LOOK})")
def table_theme(
    context: Context, size: float, colour: Value, family: str, padding: Value, core: List,
    heading: List, labels: List,
) -> Value:  # fmt: skip
    """The look of a `tableGrob`: with shaded rows by default, and without if minimal.

    `core`, `colhead` and `rowhead` are lists of `fg_params` (`fontsize`, `cex`, `col`, `fontface`)
    and `bg_params` (`fill`, `col`).
    """
    is_shaded = context.function.code.name == "ttheme_default"
    parts = {"core": core, "colhead": heading, "rowhead": labels, "padding": padding}
    return record(
        {"size": size, "colour": colour, "family": family, "is_shaded": is_shaded} | parts
    )


@builtin("tableGrob(d, rows, cols, theme = ttheme_default())")
def table_grob(
    table: Value, rows: Value = MISSING, names: Value = MISSING, theme: Value = None
) -> Value:
    """A data frame or matrix as a picture for `grid.arrange`; `rows = NULL` omits the row names."""
    rows = invoke("rownames", table) if rows is MISSING else rows
    cells = invoke(
        "as.data.frame", invoke("as.matrix", invoke("format", invoke("as.data.frame", table)))
    ).data
    heads = as_strings(invoke("colnames", table) if names is MISSING else names) or [""] * len(
        cells
    )
    pairs = [("", rows)] * (rows is not None) + list(zip(heads, cells, strict=True))
    columns = List([character([head, *as_strings(column)]) for head, column in pairs])
    return record(
        {
            "columns": columns,
            "has_labels": rows is not None,
            "theme": theme or invoke("gridExtra::ttheme_default"),
        },
        ["tableGrob", "gtable"],
    )


@builtin("grid.table(...)", needs="...length() > 0", visible=False)
def grid_table(dots: Dots) -> None:
    """Draw a data frame or matrix as a picture."""
    invoke("grid::grid.draw", invoke("gridExtra::tableGrob", dots))
