"""A matrix seen from above: images and contours."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, Promise, Unsupported, builtin, generic, invoke
from rlite.library.graphics.axes import draw_axis, draw_box, tick_labels
from rlite.library.graphics.curves import column_pens
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen, xy
from rlite.library.graphics.plot import finish_plot, start_plot
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.colour import TRANSPARENT, hex_codes, packed, resolve_colours
from rlite.library.grDevices.coordinates import finite_range, numbers, xy_points
from rlite.library.grDevices.display import Picture
from rlite.library.grDevices.palettes import hcl_colors
from rlite.library.grDevices.parameters import Layout
from rlite.numerics.contours import traced_lines
from rlite.values import (
    NA,
    Array,
    List,
    RError,
    Value,
    array_attrs,
    as_strings,
    character,
    dim_of,
    double,
    inherits,
    is_character,
    is_matrix,
    make_list,
    record,
    recycled,
    warn,
    with_class,
)

generic("image(x, ...)", "Draw a matrix as coloured cells: rows run across, and columns up.")
generic("contour(x, ...)", "Draw the contour lines of a matrix of heights.")


def surface(x: Value, y: Value, z: Value, edges: bool = False) -> tuple[Array, Array, Array]:
    """The grid and the heights, given as `x, y, z`, as a list of them, or as `z` alone."""
    if isinstance(x, List):
        x, y, z = x.get("x"), x.get("y"), x.get("z", z)
    elif z is None:
        x, z = None, x
    if z is None:
        raise RError("no 'z' matrix specified")
    if not is_matrix(z) or is_character(z):
        raise RError("'z' must be a matrix")
    heights = floats(z).reshape(dim_of(z) or (), order="F")
    grid = [
        np.linspace(0, 1, size) if given is None else numbers(given)
        for given, size in zip((x, y), heights.shape, strict=True)
    ]
    if not all((np.diff(each) > 0).all() for each in grid):
        raise RError("increasing 'x' and 'y' values expected")
    if not all(
        0 <= len(each) - size <= edges for each, size in zip(grid, heights.shape, strict=True)
    ):
        raise RError(
            "dimensions of z are not length(x)(-1) times length(y)(-1)"
            if edges
            else "dimensions of 'x', 'y' and 'z' do not match"
        )
    return grid[0], grid[1], heights


def _cell_edges(at: Array, cells: int) -> Array:
    if len(at) > cells:
        return at
    halves = np.diff(at) / 2 if cells > 1 else np.ones(1)
    return np.concatenate([at[:1] - halves[0], at[:-1] + halves[: cells - 1], at[-1:] + halves[-1]])


def draw_cells(pen: Pen, x: Array, y: Array, colours: Array) -> None:
    """A grid of coloured cells between edges: one picture if they are even, else rectangles."""
    across, up = pen.par.panel.to_inches(x, 0), pen.par.panel.to_inches(y, 1)
    if all(np.allclose(np.diff(each), each[1] - each[0], rtol=1e-3) for each in (across, up)):
        pixels = colours.T[:: -1 if up[0] < up[1] else 1, :: 1 if across[0] < across[1] else -1]
        pen.record(Picture(pixels, (across.min(), across.max(), up.min(), up.max()), False))
        return
    i, j = np.nonzero(colours != TRANSPARENT)
    pen.using(col=colours[i, j], border=NA).rects(x[i], y[j], x[i + 1], y[j + 1])


def cell_colours(z: Array, palette: Array, zlim: Value = None, breaks: Value = None) -> Array:
    if breaks is not None:
        cuts = np.sort(floats(breaks))
        if len(cuts) != len(palette) + 1:
            raise RError("must have one more break than colour")
        low, high, index = cuts[0], cuts[-1], np.searchsorted(cuts, z) - 1
    else:
        low, high = finite_range(z) if zlim is None else floats(zlim)
        if not low <= high:
            raise RError("invalid z limits")
        share = (z - low) / (high - low) if high > low else z * 0 + 0.5
        index = np.floor((len(palette) - 1e-5) * np.nan_to_num(share) + 1e-7).astype(int)
    return np.where(
        (z >= low) & (z <= high), palette[index.clip(0, len(palette) - 1)], np.uint32(TRANSPARENT)
    )


@builtin(
    """image.default(x = NULL, y = NULL, z = NULL, zlim = NULL, col = NULL, add = FALSE,
    breaks = NULL, useRaster = FALSE, ...)""",
    visible=False,
)
def image_default(
    context: Context,
    x: Value,
    y: Value,
    z: Value,
    zlim: Value,
    col: Value,
    add: bool,
    breaks: Value,
    _use_raster: Ignored,
    dots: Dots,
) -> None:
    """Draw the matrix `z` as cells around `x` and `y`, coloured from `col` by their values."""
    across, up, heights = surface(x, y, z, edges=True)
    across, up = _cell_edges(across, heights.shape[0]), _cell_edges(up, heights.shape[1])
    colours = cell_colours(
        heights, resolve_colours(col or hcl_colors(12, "YlOrRd", rev=True)), zlim, breaks
    )
    names = {
        f"{name}lab": context.label(name)
        for name in "xy"
        if z is not None and context.supplied(name)
    }
    pen = Pen.of(dots).defaults(xaxs="i", yaxs="i", **names)
    if not add:
        start_plot(pen, finite_range(across), finite_range(up))
    pen.require_plot()
    draw_cells(pen, across, up, colours)
    if not add:
        finish_plot(pen, x, y)


def _levels(heights: Array, levels: Value, count: int, zlim: Value = None) -> Array:
    if levels is None:
        levels = invoke("pretty", zlim or double(finite_range(heights)), count)
    return floats(levels)


def contour_lines(x: Array, y: Array, z: Array, levels: Array) -> list[list[Array]]:
    """For each level, the lines at that height."""
    from contourpy import contour_generator

    if min(z.shape) < 2:
        raise RError("no proper 'z' matrix specified")
    tracer: Any = contour_generator(x, y, np.ma.masked_invalid(z.T), line_type="Separate")
    return [tracer.lines(level) for level in levels]


@builtin("contourLines(x = NULL, y = NULL, z = NULL, nlevels = 10, levels = NULL)")
def contour_lines_list(x: Value, y: Value, z: Value, nlevels: int, levels: Value) -> Value:
    """The contour lines of a matrix: a list with the `level`, `x` and `y` of each."""
    grid = surface(x, y, z)
    heights = _levels(grid[2], levels, nlevels)
    if min(grid[2].shape) < 2:
        raise RError("no proper 'z' matrix specified")
    return make_list(
        record({"level": level, "x": line[:, 0], "y": line[:, 1]})
        for level in heights.tolist()
        for line in traced_lines(*grid, level)
    )


def _label_line(pen: Pen, line: Array, label: str, taken: list[Array]) -> list[Array]:
    """Write a label in the straightest free stretch of a line, and return the rest of the line."""
    width = pen.measure([label])[0][0] + 0.06
    along = np.cumsum([0, *np.hypot(*np.diff(line, axis=0).T)])
    if along[-1] < 3 * width:
        return [line]

    def at(distances: Array) -> Array:
        return np.column_stack([np.interp(distances, along, each) for each in line.T])

    starts = np.linspace(width / 2, along[-1] - 1.5 * width, 40)
    first, last = at(starts), at(starts + width)
    middles, (across, up) = (first + last) / 2, (last - first).T
    crowding = sum(np.hypot(*(middles - other).T) < 1.2 * width for other in taken)
    best = np.argmax(np.hypot(across, up) + 0.05 * np.abs(across) - crowding)
    taken.append(middles[best])
    angle = (math.degrees(math.atan2(up[best], across[best])) + 90) % 180 - 90
    pen.using(srt=angle).text(*xy(middles[best]), [label])
    return [
        np.vstack([line[along < starts[best]], first[best]]),
        np.vstack([last[best], line[along > starts[best] + width]]),
    ]


@builtin(
    """contour.default(x = NULL, y = NULL, z = NULL, nlevels = 10, levels = NULL,
    labels = NULL, zlim = NULL, labcex = 0.6, drawlabels = TRUE, method = "flattest", vfont = NULL,
    add = FALSE, ...)""",
    visible=False,
)
def contour_default(
    x: Value,
    y: Value,
    z: Value,
    nlevels: int,
    levels: Value,
    labels: Value,
    zlim: Value,
    labcex: float,
    drawlabels: bool,
    method: str,
    vfont: Value,
    add: bool,
    dots: Dots,
) -> None:
    """Draw contour lines of `z` over the grid of `x` and `y`, at `levels` or about `nlevels`."""
    across, up, heights = surface(x, y, z)
    if method != "flattest" or vfont is not None:
        warn(f"rlite ignores the setting '{'vfont' if vfont else 'method'}' of contour labels")
    pen, chosen = Pen.of(dots), _levels(heights, levels, nlevels, zlim)
    if not add:
        start_plot(pen, finite_range(across), finite_range(up))
        finish_plot(pen)
    texts = label_list(labels) * len(chosen) or [tick_labels(each)[0] for each in chosen[:, None]]
    taken: list[Array] = []
    for lines, text, ink in zip(
        contour_lines(across, up, heights, chosen),
        texts,
        column_pens(pen, len(chosen)),
        strict=False,
    ):
        parts = [pen.locate(*line.T) for line in lines]
        if drawlabels:
            words = ink.on_page().using(cex=labcex / pen.par["cex"])
            parts = [part for line in parts for part in _label_line(words, line, text, taken)]
        ink.paths(parts, ink.colours("col"))


@builtin(
    """filled.contour(x = NULL, y = NULL, z = NULL, zlim = NULL, levels = NULL, nlevels = 20,
    color.palette = NULL, col = NULL, plot.title = NULL, plot.axes = NULL, key.title = NULL,
    key.axes = NULL, ...)""",
    visible=False,
)
def filled_contour(
    x: Value,
    y: Value,
    z: Value,
    zlim: Value,
    levels: Value,
    nlevels: int,
    palette: Any,
    col: Value,
    title: Promise,
    axes: Promise,
    key_title: Promise,
    key_axes: Promise,
    dots: Dots,
) -> None:
    """Draw the bands between the contours of `z` in colour, with a key."""
    from contourpy import contour_generator

    across, up, heights = surface(x, y, z)
    cuts = _levels(heights, levels, nlevels, zlim)
    count = len(cuts) - 1
    colours = recycled(
        resolve_colours(
            col or (invoke(palette, count) if palette else hcl_colors(count, "YlOrRd", rev=True))
        ),
        count,
    )
    pen = Pen.of(dots).defaults(xaxs="i", yaxs="i", las=1)
    bottom, left, top, _ = mar = pen.par["mar"]
    with temporary(mfrow=(1, 1), mar=(bottom, 1.0, top, left), las=pen["las"]):
        widths = np.array([1, -(3 + left) * pen.par["csi"]])
        pen.par.set_layout(Layout(np.array([[2, 1]]), widths, np.ones(1)))
        start_plot(Pen({"xaxs": "i", "yaxs": "i"}), (0, 1), finite_range(cuts))
        Pen({"col": colours}).rects(0, cuts[:-1], 1, cuts[1:])
        key_axes.force() if key_axes.expr is not None else draw_axis(Pen(), 4)
        draw_box(Pen())
        key_title.force()
        pen.par.set("mar", (*mar[:3], 1.0))
        start_plot(pen, finite_range(across), finite_range(up))
        tracer = contour_generator(
            across, up, np.ma.masked_invalid(heights.T), fill_type="OuterOffset"
        )
        # Each band is painted over the ones below, so that no seam shows between them.
        for low, colour in zip(cuts[:-1], colours, strict=True):
            bands = [
                pen.locate(*_joined(*each).T)
                for each in zip(*tracer.filled(low - 1e-12 * abs(low), cuts[-1]), strict=True)
            ]
            pen.using(col=colour, border=NA).shapes(bands)
        axes.force()
        finish_plot(pen.using(frame_plot=True, axes=axes.expr is None and pen.flag("axes", True)))
        title.force()


def _joined(points: Array, offsets: Array) -> Array:
    """One polygon from an outline and its holes, each reached and left by the same path."""
    rings = np.split(points, offsets[1:-1])
    return np.vstack([part for ring in rings for part in (ring, points[:1])])


@builtin(
    """polypath(x, y = NULL, border = NULL, col = NA, lty = par("lty"), rule = "winding", ...)""",
    visible=False,
)
def polypath(
    x: Value, y: Value, border: Value, col: Value, lty: Value, _rule: Unsupported, dots: Dots
) -> None:
    """Add one shape from rings that NAs separate. A ring that runs the other way round is a hole."""
    pen = Pen.of(dots, lty=lty)
    points = pen.locate(*xy_points(x, y)[:2])
    breaks = np.flatnonzero(~np.isfinite(points).all(axis=1))
    pieces = (each[np.isfinite(each).all(axis=1)] for each in np.split(points, breaks))
    if rings := [np.vstack([each, each[:1]]) for each in pieces if len(each)]:
        pen.using(col=col, border=NA).shapes(
            [_joined(np.vstack(rings), np.cumsum([0, *map(len, rings)]))]
        )
        pen.using(col=NA, border=border).shapes(rings)


def _raster_colours(image: Value, most: float = 1) -> Array:
    dim = dim_of(image) or (len(as_strings(image)), 1)
    if is_character(image):
        return resolve_colours(image).reshape(dim, order="C" if inherits(image, "raster") else "F")
    levels = floats(image).reshape((*dim[:2], -1), order="F") / most
    if ((levels < 0) | (levels > 1)).any():
        raise RError("color intensity not in [0,1]")
    rgba = np.full((*dim[:2], 4), 255.0)
    rgba[..., : max(3, levels.shape[2])] = 255 * levels + 0.5
    return np.where(
        np.isnan(levels).any(axis=2), np.uint32(TRANSPARENT), packed(np.nan_to_num(rgba))
    )


@builtin("as.raster(x, max = 1, ...)", needs="length(x) > 0")
def as_raster(x: Value, most: float, dots: Dots) -> Value:
    """An image from a matrix of greys or colours, or an array of red, green and blue planes."""
    x = invoke("matrix", x, dots) if dim_of(x) is None else x
    colours = _raster_colours(x, most)
    codes = hex_codes(colours.ravel(), (dim_of(x) or ())[2:] == (4,))
    if is_character(x):
        codes = as_strings(x if inherits(x, "raster") else invoke("t", x))
    return with_class(character(codes, array_attrs(colours.shape)), "raster")


@builtin(
    "rasterImage(image, xleft, ybottom, xright, ytop, angle = 0, interpolate = TRUE, ...)",
    visible=False,
)
def raster_image(
    image: Value,
    left: float,
    bottom: float,
    right: float,
    top: float,
    _angle: Unsupported,
    interpolate: bool,
    dots: Dots,
) -> None:
    """Add an image to the plot, between two corners."""
    pen = Pen.of(dots)
    (x0, y0), (x1, y1) = pen.locate(np.array([left, right]), np.array([bottom, top]))
    pixels = _raster_colours(image)[:: 1 if y0 < y1 else -1, :: 1 if x0 < x1 else -1]
    pen.record(Picture(pixels, (min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1)), interpolate))


@builtin("plot.raster(x, ..., interpolate = TRUE)", visible=False)
def plot_raster(x: Value, dots: Dots, interpolate: bool) -> None:
    """Draw an image."""
    rows, columns = dim_of(x) or (1, 1)
    start_plot(Pen.of(dots).defaults(asp=1, xaxs="i", yaxs="i"), (0, columns), (0, rows))
    raster_image(x, 0, 0, columns, rows, None, interpolate, dots)
