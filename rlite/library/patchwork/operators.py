"""Putting ggplots beside and above each other."""

from __future__ import annotations

from typing import Any

from rlite.engine import Dots, Unsupported, builtin
from rlite.library.ggplot2.compositions import composition, joined, with_each, with_settings
from rlite.library.ggplot2.insets import inset
from rlite.library.ggplot2.plots import add
from rlite.toolkit.fields import without_nulls
from rlite.values import List, RError, Value, class_of, inherits, record, unbox, unsupported


def _checked(*plots: Value) -> list[Value]:
    for plot in plots:
        if not inherits(plot, "ggplot", "gtable", "grob"):
            raise RError(f"Can't put an object of class <{class_of(plot)[0]}> in a patchwork.")
    return list(plots)


def _in_line(first: Any, second: Value, side: str) -> Value:
    plots = _checked(first, second)
    if inherits(first, "patchwork") and unbox(first.get("layout").get(side)) == 1:
        return joined(first, second)
    return with_settings(composition(plots), "layout", {side: 1})


@builtin("`|.gg`(e1, e2)")
def beside(first: Value, second: Value) -> Value:
    """Put plots side by side."""
    return _in_line(first, second, "nrow")


@builtin("`/.gg`(e1, e2)")
def above(first: Value, second: Value) -> Value:
    """Put one plot above another."""
    return _in_line(first, second, "ncol")


@builtin("`-.gg`(e1, e2)")
def apart(first: Value, second: Value) -> Value:
    """Like `+`, but the left side stays one part."""
    return composition(_checked(first, second))


@builtin("`&.gg`(e1, e2)")
def add_everywhere(whole: Value, part: Value) -> Value:
    """Add a theme, scale or layer to every plot of a patchwork."""
    if inherits(part, "plot_annotation", "plot_layout"):
        return joined(whole, part)
    return with_each(whole, lambda plot: add(plot, part))


@builtin("`*.gg`(e1, e2)")
def add_at_top(whole: Value, part: Value) -> Value:
    """Like `&`, but not to the plots of nested patchworks."""
    return with_each(whole, lambda plot: add(plot, part), deep=False)


@builtin("""plot_layout(ncol = NULL, nrow = NULL, byrow = NULL, widths = NULL, heights = NULL,
    guides = NULL, tag_level = NULL, design = NULL, axes = NULL, axis_titles = NULL)""")
def plot_layout(
    ncol: int | None,
    nrow: int | None,
    byrow: bool | None,
    widths: Value,
    heights: Value,
    guides: str | None,
    _tag_level: Unsupported,
    design: str | None,
    _axes: Unsupported,
    _axis_titles: Unsupported,
) -> Value:
    """The grid of a patchwork. `guides = "collect"` shows equal legends once.

    `design` draws the grid as lines of letters, one letter for each plot and `#` for a gap.
    """
    grid = {"ncol": ncol, "nrow": nrow, "byrow": byrow, "widths": widths, "heights": heights}
    return record(without_nulls(grid | {"guides": guides, "design": design}), "plot_layout")


@builtin("""plot_annotation(title = NULL, subtitle = NULL, caption = NULL, tag_levels = NULL,
    tag_prefix = NULL, tag_suffix = NULL, tag_sep = NULL, theme = NULL)""")
def plot_annotation(
    title: Value,
    subtitle: Value,
    caption: Value,
    levels: Value,
    prefix: str | None,
    suffix: str | None,
    _separator: Unsupported,
    theme: Value,
) -> Value:
    """Titles for a whole patchwork. `tag_levels` numbers its plots: "A", "a", "1", "I" or "i"."""
    titles = {"title": title, "subtitle": subtitle, "caption": caption, "theme": theme}
    tags = {"tag_levels": levels, "tag_prefix": prefix, "tag_suffix": suffix}
    return record(without_nulls(titles | tags), "plot_annotation")


@builtin("""wrap_plots(..., ncol = NULL, nrow = NULL, byrow = NULL, widths = NULL, heights = NULL,
    guides = NULL, design = NULL)""")
def wrap_plots(
    dots: Dots,
    ncol: int | None,
    nrow: int | None,
    byrow: bool | None,
    widths: Value,
    heights: Value,
    guides: str | None,
    design: str | None,
) -> Value:
    """A patchwork of these plots, or of a list of them; see `plot_layout`."""
    plots = list(dots)
    if design is not None and any(dots.names):
        unsupported("placing plots in a design by their names")
    if (
        len(plots) == 1
        and isinstance(plots[0], List)
        and not inherits(plots[0], "gg", "grob", "gtable")
    ):
        plots = plots[0].data
    layout = plot_layout(ncol, nrow, byrow, widths, heights, guides, None, design, None, None)
    return joined(composition(_checked(*plots)), layout)


@builtin("wrap_elements(panel)")
def wrap_elements(panel: Value) -> Value:
    """A table or text as a part of a patchwork."""
    return composition(_checked(panel))


@builtin("plot_spacer()")
def plot_spacer() -> Value:
    """An empty cell of a patchwork."""
    return composition([], "spacer")


@builtin("guide_area()")
def guide_area() -> Value:
    """The cell of a patchwork that collected legends go in."""
    return composition([], "guide_area")


@builtin("inset_element(p, left, bottom, right, top)")
def inset_element(plot: Value, left: float, bottom: float, right: float, top: float) -> Value:
    """A plot on top of the one before, with its sides given as shares of that one's panel."""
    return inset(plot, [left, right, bottom, top], False)
