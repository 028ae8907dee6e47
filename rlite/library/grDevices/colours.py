"""Making and converting colours."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Dots, Ignored, alias, builtin, closure, invoke
from rlite.library.grDevices.colour import (
    channels,
    hex_codes,
    named_colours,
    packed,
    resolve_colours,
)
from rlite.numerics.colour_spaces import hsv_to_rgb, lab_to_rgb, luv_to_rgb, rgb_to_hsv, rgb_to_lab
from rlite.toolkit.shapes import frame_as_matrix
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Character,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    dim_of,
    dimnames_of,
    double,
    factor_labels,
    is_factor,
    matrix,
    names_attr,
    recycled,
)
from rlite.values.core.digits import number_text


def _columns(*values: Value) -> Array:
    """The arguments that are not NULL, recycled side by side."""
    arrays = [as_doubles(value) for value in values if value is not None]
    size = max(map(len, arrays)) if min(map(len, arrays)) else 0
    return np.column_stack([recycled(array, size) for array in arrays])


def colour_codes(levels: Array, alpha: Value = None) -> Character:
    """Hex codes from rows of red, green, blue and perhaps alpha, each from 0 to 1."""
    if alpha is not None:
        levels = _columns(*map(double, levels.T), alpha)
    for what, part in ("color intensity", levels[:, :3]), ("alpha level", levels[:, 3:]):
        outside = part[~((part >= 0) & (part <= 1))]
        if outside.size:
            shown = "NA" if np.isnan(outside[0]) else number_text(outside[0], 6)
            raise RError(f"{what} {shown}, not in [0,1]")
    rgba = np.full((len(levels), 4), 255, np.uint8)
    rgba[:, : levels.shape[1]] = 255 * levels + 0.5
    return character(hex_codes(packed(rgba), levels.shape[1] == 4))


@builtin("rgb(red, green, blue, alpha = NULL, names = NULL, maxColorValue = 1)")
def rgb(
    red: Value,
    green: Value = MISSING,
    blue: Value = MISSING,
    alpha: Value = None,
    names: Value = None,
    most: float = 1,
) -> Value:
    """Colours from their red, green and blue, and perhaps their opacity.

    > rgb(1, 0, 0, 0.5)
    [1] "#FF000080"
    """
    if green is MISSING and blue is MISSING:
        red = frame_as_matrix(red)
        dim = dim_of(red) or ()
        if len(dim) != 2 or dim[1] < 3:
            raise RError("at least 3 columns needed")
        red, green, blue = map(double, as_doubles(red).reshape(dim, order="F").T[:3])
    levels = _columns(red, green, blue, alpha)
    codes = colour_codes((np.trunc(levels) if most == 255 else levels) / most)
    return character(codes.data, names=names and as_strings(names))


@builtin("hsv(h = 1, s = 1, v = 1, alpha = NULL)", needs="!is.null(h)")
def hsv(h: Value, s: Value, v: Value, alpha: Value) -> Value:
    """Colours from hue, saturation and value, each from 0 to 1."""
    levels = _columns(h, s, v)
    if not ((levels >= 0) & (levels <= 1)).all():
        raise RError("invalid hsv color")
    return colour_codes(hsv_to_rgb(levels), alpha)


@builtin("hcl(h = 0, c = 35, l = 85, alpha = NULL, fixup = TRUE)", needs="!is.null(h)")
def hcl(h: Value, c: Value, luminance: Value, alpha: Value, fixup: bool = True) -> Value:
    """Colours from a hue in degrees, a chroma and a luminance.

    > hcl(15, 100, 65)
    [1] "#F8766D"
    """
    hue, chroma, light = _columns(h, c, luminance).T
    hue, chroma = np.radians(np.nan_to_num(hue)), np.nan_to_num(chroma)
    levels = luv_to_rgb(light, chroma * np.cos(hue), chroma * np.sin(hue))
    missing = np.isnan(light) | (not fixup) & (np.abs(levels - 0.5) > 0.5 + 0.5 / 255).any(axis=1)
    codes = colour_codes(np.nan_to_num(levels).clip(0, 1), alpha).data
    codes[recycled(missing, len(codes))] = None
    return character(codes)


@builtin("gray(level, alpha = NULL)", needs="!is.null(level)")
def gray(level: Value, alpha: Value) -> Value:
    """Greys from 0 (black) to 1 (white).

    > gray(0:2 / 2)
    [1] "#000000" "#808080" "#FFFFFF"
    """
    levels = _columns(level, level, level)
    if not ((levels >= 0) & (levels <= 1)).all():
        raise RError("invalid gray level, must be in [0,1].")
    return colour_codes(levels, alpha)


alias("grey", "gray")


@builtin("colors(distinct = FALSE)")
def colors(distinct: bool) -> Value:
    """The names of the 657 colours."""
    names = named_colours()
    if not distinct:
        return character(list(names))
    first = {code: name for name, code in reversed(names.items())}
    return character([name for name, code in names.items() if first[code] == name])


alias("colours", "colors")


@builtin("col2rgb(col, alpha = FALSE)")
def col2rgb(col: Value, alpha: bool) -> Value:
    """The red, green and blue of colours, from 0 to 255.

    > col2rgb("tomato")[, 1]
      red green  blue
      255    99    71
    """
    rgba = channels(resolve_colours(factor_labels(col) if is_factor(col) else col))
    rows = ["red", "green", "blue", "alpha"][: 3 + alpha]
    return matrix(rgba.T[: len(rows)].astype(int), rows, names_attr(col))


@builtin(
    "rgb2hsv(r, g = NULL, b = NULL, maxColorValue = 255)",
    needs="is.null(g) && NROW(r) == 3 || !is.null(g) && !is.null(b)",
)
def rgb2hsv(r: Value, g: Value, b: Value, most: float) -> Value:
    """Hue, saturation and value from red, green and blue."""
    levels = as_doubles(r).reshape(-1, 3) if g is None else _columns(r, g, b)
    return matrix(rgb_to_hsv(levels / most).T, ["h", "s", "v"], [None, *dimnames_of(r)][-1])


@builtin(
    """adjustcolor(col, alpha.f = 1, red.f = 1, green.f = 1, blue.f = 1,
    offset = c(0, 0, 0, 0), transform = diag(c(red.f, green.f, blue.f, alpha.f)))""",
    needs="length(alpha.f) == 1",
)
def adjustcolor(
    col: Value,
    _alpha: Ignored,
    _red: Ignored,
    _green: Ignored,
    _blue: Ignored,
    offset: Value,
    transform: Value,
) -> Value:
    """Scale the opacity, or the red, green and blue, of colours.

    > adjustcolor("blue", alpha.f = 0.3)
    [1] "#0000FF4D"
    """
    levels = channels(resolve_colours(col)) / 255 @ as_doubles(transform).reshape(4, 4)
    return colour_codes((levels + as_doubles(offset)).clip(0, 1))


@builtin(".colour_ramp(x, colors, bias, space, interpolate, alpha)")
def ramp_levels(
    x: Value, colours: Value, bias: float, space: str, interpolate: str, alpha: bool
) -> Value:
    """The levels, from 0 to 255, at points along a ramp of colours."""
    knots = channels(resolve_colours(colours))[:, : 3 + alpha] / 255
    knots = np.repeat(knots, 2, axis=0) if len(knots) == 1 else knots
    at, places = as_doubles(x), np.linspace(0, 1, len(knots)) ** bias
    if space == "Lab":
        knots[:, :3] = rgb_to_lab(knots[:, :3])
    if interpolate == "spline":
        columns = [as_doubles(invoke(invoke("splinefun", places, each), at)) for each in knots.T]
    else:
        columns = [np.interp(at, places, each, NA_REAL, NA_REAL) for each in knots.T]
    levels = np.column_stack(columns)
    if space == "Lab":
        levels[:, :3] = lab_to_rgb(levels[:, :3]).round(5)
    return matrix(levels.clip(0, 1) * 255)


@builtin("""colorRamp(colors, bias = 1, space = c("rgb", "Lab"),
    interpolate = c("linear", "spline"), alpha = FALSE)""")
def color_ramp(
    colours: Value, bias: float, space: Choice, interpolate: Choice, alpha: bool
) -> Value:
    """A function from numbers in [0, 1] to the red, green and blue along a ramp of colours."""
    resolve_colours(colours)
    source = "function(x) .colour_ramp(x, colors, bias, space, interpolate, alpha)"
    return closure(
        source, colors=colours, bias=bias, space=space, interpolate=interpolate, alpha=alpha
    )


@builtin("colorRampPalette(colors, ...)")
def color_ramp_palette(colours: Value, dots: Dots) -> Value:
    """A function that gives `n` colours along a ramp.

    > colorRampPalette(c("red", "blue"))(3)
    [1] "#FF0000" "#7F007F" "#0000FF"
    """
    source = """function(n) {
        x <- ramp(seq(0, 1, length.out = n))
        rgb(x, alpha = if (ncol(x) == 4L) x[, 4L], maxColorValue = 255)
    }"""
    return closure(source, ramp=invoke("colorRamp", colours, dots))
