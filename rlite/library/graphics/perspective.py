"""A surface seen in perspective."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, builtin, generic
from rlite.library.graphics.axes import tick_labels
from rlite.library.graphics.pen import Pen, xy
from rlite.library.graphics.plot import annotate, start_plot
from rlite.library.graphics.settings import floats
from rlite.library.graphics.surfaces import surface
from rlite.library.grDevices.colour import channels, packed
from rlite.library.grDevices.coordinates import finite_range, project
from rlite.library.grDevices.ticks import tick_positions, tick_span
from rlite.values import Array, RError, Value, matrix, recycled

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_EDGES = [(a, b) for a, b in itertools.combinations(range(8), 2) if a ^ b in (1, 2, 4)]

generic("persp(x, ...)", "Draw a surface in perspective, and return the matrix for `trans3d`.")


def _rotation(degrees: float, axis: int) -> Array:
    cos, sin, turn = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), np.eye(4)
    a, b = (axis + 1) % 3, (axis + 2) % 3
    turn[a, a], turn[a, b], turn[b, a], turn[b, b] = cos, sin, -sin, cos
    return turn


def _shift(offset: Array) -> Array:
    moved = np.eye(4)
    moved[3, :3] = offset
    return moved


def _lit(colours: Array, facets: Array, light: Array, power: float) -> Array:
    normals = np.cross(facets[:, 2] - facets[:, 0], facets[:, 3] - facets[:, 1])
    facing = normals @ light / np.linalg.norm(normals, axis=1)
    rgba = channels(colours).astype(float)
    rgba[:, :3] *= np.nan_to_num((0.5 * (facing + 1)) ** power)[:, None]
    return packed(rgba)


def _draw_axes(pen: Pen, view: Array, limits: Array, names: list[Any], ticks: int) -> None:
    """An arrow, or ticks, along the outermost edge in each direction."""
    corners = limits[np.arange(3), _CORNERS]
    seen = pen.locate(*project(corners, view))
    ink = pen.on_page().using(xpd=True)
    for axis, name in enumerate(names):
        edges = [(a, b) for a, b in _EDGES if a ^ b == 4 >> axis and (axis == 2 or not a & 1)]
        a, b = min(edges, key=lambda edge: seen[list(edge), int(axis < 2)].sum())
        start, along = seen[a], seen[b] - seen[a]
        out = np.array([along[1], -along[0]]) / (np.hypot(*along) or 1)
        out *= 1 if out @ (start - seen.mean(axis=0)) > 0 else -1
        if ticks:
            at = tick_positions(
                tick_span(limits[axis, 0], limits[axis, 1], ticks, False), (), False
            )
            places = np.tile(corners[a], (len(at), 1))
            places[:, axis] = at
            feet = pen.locate(*project(places, view))
            ink.segments(*feet.T, *(feet + 0.08 * out).T)
            ink.using(cex=pen["cex.axis"]).text(*xy(feet + 0.25 * out), tick_labels(at))
        else:
            ink.arrows(
                *xy(start + 0.1 * along + 0.1 * out), *xy(start + 0.9 * along + 0.1 * out), 0.1, 10
            )
        angle = (math.degrees(math.atan2(along[1], along[0])) + 90) % 180 - 90
        words = ink.using(srt=angle, cex=pen["cex.lab"], col=pen["col.lab"])
        words.text(*xy(start + along / 2 + (0.55 if ticks else 0.25) * out), name)


@builtin(
    """persp.default(x = NULL, y = NULL, z = NULL, xlim = NULL, ylim = NULL, zlim = NULL,
    xlab = NULL, ylab = NULL, zlab = NULL, main = NULL, sub = NULL, theta = 0, phi = 15,
    r = sqrt(3), d = 1, scale = TRUE, expand = 1, col = "white", border = NULL, ltheta = -135,
    lphi = 0, shade = NA, box = TRUE, axes = TRUE, nticks = 5, ticktype = c("simple", "detailed"),
    ...)""",
    visible=False,
)
def persp_default(
    context: Context,
    x: Value,
    y: Value,
    z: Value,
    xlim: Value,
    ylim: Value,
    zlim: Value,
    xlab: Value,
    ylab: Value,
    zlab: Value,
    main: Value,
    sub: Value,
    theta: float,
    phi: float,
    r: float,
    d: float,
    scale: bool,
    expand: float,
    col: Value,
    border: Value,
    ltheta: float,
    lphi: float,
    shade: float,
    box: bool,
    axes: bool,
    nticks: int,
    ticktype: Choice,
    dots: Dots,
) -> Value:
    """Draw the surface `z` over `x` and `y`, turned by `theta` and tilted by `phi` degrees."""
    across, up, heights = grid = surface(x, y, z)
    limits = np.array(
        [
            finite_range(each) if given is None else floats(given)
            for each, given in zip(grid, (xlim, ylim, zlim), strict=True)
        ]
    )
    for name, (low, high) in zip("xyz", limits, strict=True):
        if not low < high:
            raise RError(f"invalid '{name}' limits")
    halves = np.diff(limits).ravel() / 2
    stretch = np.array([1, 1, expand]) / (halves if scale else halves.max())
    lens = np.eye(4)
    lens[2, 3] = -1 / d
    view = (
        _shift(-limits.mean(axis=1))
        @ np.diag([*stretch, 1])
        @ _rotation(-90, 0)
        @ _rotation(-theta, 1)
    )
    view = view @ _rotation(phi, 0) @ _shift(np.array([0, 0, -r - d])) @ lens

    pen, corners = Pen.of(dots, main=main, sub=sub), limits[np.arange(3), _CORNERS]
    seen = np.array(project(corners, view))
    start_plot(pen.using(asp=1), finite_range(seen[0]), finite_range(seen[1]))
    nearest = np.argmin(corners @ view[:3, 3])
    front = np.array([edge for edge in _EDGES if nearest in edge])
    back = np.array([edge for edge in _EDGES if nearest not in edge])
    if box:
        pen.segments(*seen[:, back[:, 0]], *seen[:, back[:, 1]])
    if box and axes:
        defaults = [
            context.label(each) if context.supplied(each) else each.upper() for each in "xyz"
        ]
        names = [
            given or default for given, default in zip((xlab, ylab, zlab), defaults, strict=True)
        ]
        _draw_axes(pen.plain(), view, limits, names, nticks * (ticktype == "detailed"))

    points = np.stack(np.broadcast_arrays(across[:, None], up, heights), axis=-1).swapaxes(0, 1)
    facets = np.stack(
        [points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], axis=2
    ).reshape(-1, 4, 3)
    colours = recycled(pen.using(col=col).colours("col"), len(facets))
    if shade == shade:
        light = (np.array([0, -1, 0, 1]) @ _rotation(-lphi, 0) @ _rotation(ltheta, 2))[:3]
        colours = _lit(colours, facets * stretch, light, shade if shade > 0 else 1)
    far_first = np.argsort(-facets[:, :, :2].mean(axis=1) @ view[:2, 3], kind="stable")
    tiles = pen.locate(*project(facets[far_first], view))
    pen.using(col=colours[far_first], border=border).shapes(tiles)
    if box:
        pen.using(lty="dotted").segments(*seen[:, front[:, 0]], *seen[:, front[:, 1]])
    annotate(pen)
    return matrix(view)
