"""Putting ggplots beside and above each other."""

from __future__ import annotations

from typing import Any

from rlite.engine import Choice, Dots, Unsupported, builtin, invoke
from rlite.library.ggplot2.compositions import composition, joined, with_each, with_settings
from rlite.library.ggplot2.insets import inset
from rlite.library.ggplot2.plots import add
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    class_of,
    double,
    inherits,
    is_character,
    length,
    names_of,
    record,
    recycled,
    unbox,
    unsupported,
)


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
    design: Value,
    axes: str | None,
    axis_titles: str | None,
) -> Value:
    """The grid of a patchwork. `guides = "collect"` shows equal legends once.

    `design` draws the grid as lines of letters, one letter for each plot and `#` for a gap, or
    is a vector of `area`s. `axes` and `axis_titles`, as "collect", "collect_x" or "collect_y",
    leave out an axis or its title where the plot below or to the left has the same.
    """
    grid = {"ncol": ncol, "nrow": nrow, "byrow": byrow, "widths": widths, "heights": heights}
    return record(
        without_nulls(
            grid
            | {"guides": guides, "design": design, "axes": axes, "axis_titles": axis_titles or axes}
        ),
        "plot_layout",
    )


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
    guides = NULL, design = NULL, axes = NULL, axis_titles = NULL)""")
def wrap_plots(
    dots: Dots,
    ncol: int | None,
    nrow: int | None,
    byrow: bool | None,
    widths: Value,
    heights: Value,
    guides: str | None,
    design: Value,
    axes: str | None,
    axis_titles: str | None,
) -> Value:
    """A patchwork of these plots, or of a list of them; see `plot_layout`."""
    plots, names = list(dots), list(dots.names)
    if (
        len(plots) == 1
        and isinstance(plots[0], List)
        and not inherits(plots[0], "gg", "grob", "gtable")
    ):
        plots, names = plots[0].data, list(names_of(plots[0]) or [None])
    letters = (
        sorted(set("".join(as_string(design).split())) - {"#"}) if is_character(design) else []
    )
    if set(names) <= set(letters):
        by_name = dict(zip(names, plots, strict=True))
        plots = [by_name.get(letter) or plot_spacer() for letter in letters]
    layout = plot_layout(
        ncol, nrow, byrow, widths, heights, guides, None, design, axes, axis_titles
    )
    return joined(composition(_checked(*plots)), layout)


@builtin("area(t, l, b = t, r = l)", needs="length(t) > 0")
def area(top: Value, left: Value, bottom: Value, right: Value) -> Value:
    """The cells of one plot in a `design`, by its first and last row and column. `c` joins them."""
    sides = [recycled(as_doubles(each), length(top)) for each in (top, left, bottom, right)]
    if not (
        (sides[0] >= 1) & (sides[1] >= 1) & (sides[2] >= sides[0]) & (sides[3] >= sides[1])
    ).all():
        raise RError("`t` must be at most `b`, `l` at most `r`, and all at least 1")
    return record(dict(zip("tlbr", map(double, sides), strict=True)), "patch_area")


@builtin("c.patch_area(...)", needs="all(sapply(list(...), inherits, 'patch_area'))")
def areas(dots: Dots) -> Value:
    """Several areas as one design."""
    return area(
        *(invoke("unlist", List([invoke("$", each, side) for each in dots])) for side in "tlbr")
    )


@builtin("wrap_elements(panel = NULL, plot = NULL, full = NULL)")
def wrap_elements(panel: Value, plot: Value, full: Value) -> Value:
    """A table, text or plot as a part of a patchwork, whose panels are not lined up with others."""
    parts = _checked(*filter(None, (full, plot, panel)))
    if len(parts) > 1:
        unsupported("several of `panel`, `plot` and `full` at once")
    return composition([invoke("ggplot2::ggplotGrob", each) for each in parts])


@builtin('free(x, type = "panel", side = "trbl")')
def free(plot: Value, _kind: Unsupported, sides: str) -> Value:
    """A plot whose panel is not lined up with the others, on the sides whose first letters are given."""
    return composition(_checked(plot), free=sides)


@builtin("wrap_table(table)", needs="is.data.frame(table)")
def wrap_table(table: Value) -> Value:
    """A data frame as a part of a patchwork."""
    return composition([invoke("gridExtra::tableGrob", table, None)])


@builtin("plot_spacer()")
def plot_spacer() -> Value:
    """An empty cell of a patchwork."""
    return composition([], "spacer")


@builtin("guide_area()")
def guide_area() -> Value:
    """The cell of a patchwork that collected legends go in."""
    return composition([], "guide_area")


@builtin('inset_element(p, left, bottom, right, top, align_to = c("panel", "plot", "full"))')
def inset_element(
    plot: Value, left: float, bottom: float, right: float, top: float, within: Choice
) -> Value:
    """A plot on top of the one before, with its sides as shares of that one's panel, or of all of it."""
    return inset(plot, [left, right, bottom, top], False, within != "panel")
