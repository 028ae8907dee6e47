"""Colours and palettes."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import Choice, alias, builtin, closure, invoke
from rlite.library.RColorBrewer.palettes import brewer_colours, numbered_palette
from rlite.numerics.colour_spaces import hues_of, lab_to_rgb, rgb_to_lab
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    as_int,
    as_string,
    as_strings,
    character,
    is_character,
    shaped,
)

_VIRIDIS = {
    "A": "magma",
    "B": "inferno",
    "C": "plasma",
    "D": "viridis",
    "E": "cividis",
    "H": "turbo",
}


def _rgb(colours: Value) -> Array:
    return shaped(invoke("col2rgb", colours)).T / 255


def _codes(rgb: Array) -> list[str | None]:
    return [
        None if np.isnan(row).any() else "#{:02X}{:02X}{:02X}".format(*map(int, row))
        for row in np.round(rgb.clip(0, 1) * 255)
    ]


@builtin("alpha(colour, alpha = NA)")
def with_alpha(colour: Value, alpha: Value) -> Value:
    """Colours with this opacity."""
    return invoke("ggplot2::alpha", colour, alpha)


@builtin("hue_pal(h = c(15, 375), c = 100, l = 65, h.start = 0, direction = 1)")
def hue_palette(hues: Value, chroma: float, light: float, start: float, direction: int) -> Value:
    """A function that gives `n` of ggplot2's usual colours."""
    source = """function(n) {
        hues <- seq(h[1], h[2] - (diff(h) %% 360 < 1) * 360 / n, length.out = n) + start
        hcl(if (direction < 0) rev(hues) else hues, chroma, light)
    }"""
    return closure(source, h=hues, chroma=chroma, light=light, start=start, direction=direction)


@builtin("muted(colour, l = 30, c = 70)")
def muted(colour: Value, light: float, chroma: float) -> Value:
    """A darker and duller colour of the same hue."""
    return invoke("hcl", hues_of(_rgb(colour)), chroma, light)


@builtin(
    "brewer_pal(type = c('seq', 'div', 'qual'), palette = 1, direction = 1)", needs="palette >= 1"
)
def brewer_palette(kind: Choice, palette: Value, direction: int) -> Value:
    """A function that gives `n` colours of a ColorBrewer palette, chosen by name or by number."""
    name = as_string(palette) if is_character(palette) else numbered_palette(kind, as_int(palette))
    source = """function(n) {
        colours <- RColorBrewer::brewer.pal(max(n, 3), name)[seq_len(n)]
        if (direction < 0) rev(colours) else colours
    }"""
    return closure(source, name=name, direction=direction)


@builtin("grey_pal(start = 0.2, end = 0.8)")
def grey_palette(start: float, end: float) -> Value:
    """A function that gives `n` greys."""
    return closure("function(n) gray.colors(n, start, end)", start=start, end=end)


@builtin("manual_pal(values)")
def manual_palette(values: Value) -> Value:
    """A function that gives the first `n` of these values."""
    return closure("function(n) unname(values[seq_len(n)])", values=values)


@builtin("viridis_pal(alpha = 1, begin = 0, end = 1, direction = 1, option = 'D')")
def viridis_palette(alpha: float, begin: float, end: float, direction: int, option: str) -> Value:
    """A function that gives `n` colours of viridis, magma, inferno, plasma, cividis or turbo."""
    import matplotlib

    name = _VIRIDIS.get(option, option)
    if name not in _VIRIDIS.values():
        raise RError(f'rlite does not support option = "{option}"')
    table = character(_codes(matplotlib.colormaps[name](np.arange(256))[:, :3]))
    ramp = invoke("colorRamp", table, space="Lab", interpolate="spline")
    source = """function(n) {
        at <- ramp(seq(ends[1], ends[2], length.out = n)) / 255
        rgb(at[, 1], at[, 2], at[, 3], alpha)
    }"""
    return closure(
        source, ramp=ramp, alpha=alpha, ends=np.array([begin, end][:: -1 if direction < 0 else 1])
    )


@builtin(".between_colours(colours, x, values = NULL)", needs="length(colours) > 0")
def between_colours(colours: Value, x: Value, places: Value) -> Value:
    """The colours at `x` on a path through `colours` in the Lab space; NA beyond its ends."""
    stops = rgb_to_lab(_rgb(colours))
    at = np.linspace(0, 1, len(stops)) if places is None else as_doubles(places)
    if len(at) != len(stops):
        raise RError("`values` must have one number for each colour")
    lab = [np.interp(as_doubles(x), at, axis, np.nan, np.nan) for axis in stops.T]
    return character(_codes(lab_to_rgb(np.column_stack(lab))))


@builtin("gradient_n_pal(colours, values = NULL)")
def gradient(colours: Value, places: Value) -> Value:
    """A function that maps numbers from 0 to 1 to a gradient through these colours."""
    return closure(
        "function(x) scales:::.between_colours(colours, x, at)", colours=colours, at=places
    )


@builtin("colour_ramp(colors)")
def colour_ramp(colours: Value) -> Value:
    """A function that maps numbers from 0 to 1 to colours."""
    return gradient(colours, None)


@builtin("seq_gradient_pal(low = '#2B6788', high = '#90503F')")
def sequential_gradient(low: str, high: str) -> Value:
    """A function that maps numbers from 0 to 1 to colours from `low` to `high`."""
    return gradient(character([low, high]), None)


@builtin("div_gradient_pal(low = '#2B6788', mid = '#CBCBCB', high = '#90503F')")
def diverging_gradient(low: str, middle: str, high: str) -> Value:
    """A function that maps numbers from 0 to 1 to colours from `low` through `mid` to `high`."""
    return gradient(character([low, middle, high]), None)


alias("pal_hue", "hue_pal")
alias("pal_brewer", "brewer_pal")
alias("pal_grey", "grey_pal")
alias("pal_manual", "manual_pal")
alias("pal_viridis", "viridis_pal")
alias("pal_gradient_n", "gradient_n_pal")
alias("pal_seq_gradient", "seq_gradient_pal")
alias("pal_div_gradient", "div_gradient_pal")


@builtin("col_numeric(palette, domain, na.color = '#808080', reverse = FALSE)")
def numeric_colours(palette: Value, domain: Value, absent: Value, reverse: bool) -> Value:
    """A function that maps numbers in `domain` to some colours, or to a ColorBrewer palette."""
    colours = as_strings(palette)
    if len(colours) == 1:
        colours = brewer_colours(colours[0], None)
    source = """function(x) {
        found <- ramp(scales::rescale(x, from = range(if (is.null(domain)) x else domain, na.rm = TRUE)))
        replace(found, is.na(found), absent)
    }"""
    ramp = gradient(character(colours[:: -1 if reverse else 1]), None)
    return closure(source, ramp=ramp, domain=domain, absent=absent)


@builtin(
    "show_col(colours, labels = TRUE, borders = NULL, cex_label = 1, ncol = NULL)",
    visible=False,
    needs="length(colours) > 0, is.null(ncol) || ncol >= 1",
)
def show_colours(
    colours: Value, labels: bool, borders: Value, size: float, columns: int | None
) -> None:
    """Draw colours as a grid of squares, with their names."""
    lightness = rgb_to_lab(_rgb(colours))[:, 0]
    row, column = np.divmod(np.arange(len(lightness)), columns or math.ceil(len(lightness) ** 0.5))
    before = invoke("par", mar=np.zeros(4))
    try:
        invoke("plot.new")
        invoke(
            "plot.window", np.array([0.0, column.max() + 1]), np.array([-1.0 - row.max(), 0]), asp=1
        )
        invoke("rect", column, -row - 1, column + 1, -row, col=colours, border=borders)
        if labels:
            ink = character(np.where(lightness > 50, "black", "white").tolist())
            invoke("text", column + 0.5, -row - 0.5, colours, cex=size, col=ink)
    finally:
        invoke("par", before)
