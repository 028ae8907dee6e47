"""Arranging ggplots in a grid."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, alias, builtin, invoke
from rlite.library.ggplot2.plots import show
from rlite.library.ggplot2.viewports import shares
from rlite.library.graphics.curves import columns_of
from rlite.library.grDevices.coordinates import figure_grid
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    as_strings,
    character,
    inherits,
    matrix,
    record,
    recycled,
)

_SIDES = ("top", "bottom", "left", "right")


@builtin("""arrangeGrob(..., grobs = NULL, layout_matrix = NULL, as.table = TRUE, nrow = NULL,
    ncol = NULL, widths = NULL, heights = NULL, top = NULL, bottom = NULL, left = NULL,
    right = NULL)""")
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
) -> Value:
    """Arrange ggplots in a grid without drawing them, as for `ggsave`."""
    plots = [*dots.values, *grobs.data]
    if not plots or not all(inherits(each, "ggplot", "gtable", "grob") for each in plots):
        raise RError("only ggplots, tables and text can be arranged")
    if layout is None:
        nrow, ncol = nrow or len(shares(heights)), ncol or len(shares(widths))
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
        "widths": recycled(shares(widths or 1), cells.shape[1]),
        "heights": recycled(shares(heights or 1), cells.shape[0]),
    }
    return record(fields | dict(zip(_SIDES, (top, bottom, left, right), strict=True)), "gtable")


@builtin("plot.gtable(x, ...)", visible=False)
def plot_gtable(x: Value, _dots: Ignored) -> Value:
    """Draw an arrangement of ggplots."""
    show(x)
    return x


@builtin("grid.arrange(..., newpage = TRUE)", visible=False)
def grid_arrange(dots: Dots, _newpage: Unsupported) -> Value:
    """Draw ggplots in a grid of `nrow` by `ncol`, or as `layout_matrix` says."""
    return plot_gtable(invoke("gridExtra::arrangeGrob", dots), None)


@builtin("marrangeGrob(grobs, ..., ncol = 1, nrow = 1, top = NULL)")
def arrange_pages(grobs: List, dots: Dots, ncol: int, nrow: int, top: Value) -> Value:
    """Arrange ggplots on several pages, column by column, for `print` or `ggsave`."""
    cells = np.arange(1, nrow * ncol + 1).reshape(ncol, nrow).T
    parts = [grobs.data[at : at + cells.size] for at in range(0, len(grobs), cells.size)]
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


@builtin("tableGrob(d, rows, cols)")
def table_grob(table: Value, rows: Value = MISSING, names: Value = MISSING) -> Value:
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
    return record({"columns": columns, "has_labels": rows is not None}, ["tableGrob", "gtable"])


@builtin("grid.table(...)", needs="...length() == 1", visible=False)
def grid_table(dots: Dots) -> None:
    """Draw a data frame or matrix as a picture."""
    invoke("grid::grid.draw", invoke("gridExtra::tableGrob", dots))
