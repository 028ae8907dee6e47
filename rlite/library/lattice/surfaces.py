"""Panels of heights over a grid."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Invisible, builtin, invoke
from rlite.library.lattice.panels import Options
from rlite.values import NA_REAL, Array, Value, as_doubles, as_int, length, matrix


def _grid(x: Value, y: Value, z: Value) -> tuple[Array, Array, Array]:
    """The distinct x and y, and the matrix of heights."""
    (across, rows), (up, columns) = (np.unique(as_doubles(v), return_inverse=True) for v in (x, y))
    heights = np.full((len(across), len(up)), NA_REAL)
    heights[rows, columns] = as_doubles(z)
    return across, up, heights


def bands(z: Value, options: Options) -> tuple[Array, Value]:
    """The heights at which the colour changes, and the colours between them."""
    if options.get("at") is not None:
        at = as_doubles(options["at"])
    else:
        at = as_doubles(invoke("pretty", z, as_int(options.get("cuts", 15))))
    palette = options.get("col.regions") or invoke("hcl.colors", 100, "YlGnBu", rev=True)
    if length(palette) == 1 and invoke("is.function", palette) is True:
        palette = invoke(palette, len(at) - 1)
    return at, invoke("[", palette, np.linspace(1, length(palette), len(at) - 1).round())


@builtin("panel.levelplot(x, y, z, ...)")
@builtin("panel.contourplot(x, y, z, ...)")
def panel_levelplot(x: Value, y: Value, z: Value, dots: Dots) -> Invisible:
    """Colour each cell by its height if `region`, and draw lines at the heights `at` if `contour`."""
    options = Options.of(dots)
    (across, up, heights), (at, colours) = _grid(x, y, z), bands(z, options)
    if options.flag("region", True):
        invoke("image", across, up, matrix(heights), breaks=at, col=colours, add=True)
    if options.flag("contour"):
        style = options.among("col", "lty", "lwd") | {"drawlabels": options.flag("labels", True)}
        invoke("contour", across, up, matrix(heights), levels=at, add=True, **style)
    return Invisible()


def _view(given: Options) -> dict[str, Any]:
    screen = Options(invoke("as.list", given.get("screen")).items())
    return {
        "theta": -as_doubles(screen.get("z", 40))[0],
        "phi": 90 + as_doubles(screen.get("x", -60))[0],
    }


def draw_cloud(given: Options) -> None:
    floor = matrix(np.full((2, 2), as_doubles(given["zlim"])[0]))
    labels = given.among("xlab", "ylab", "zlab", "zlim")
    view = invoke("persp", given["xlim"], given["ylim"], floor, **_view(given), **labels)
    for group, *places in given.groups(given["x"], given["y"], given["z"]):
        invoke("points", invoke("trans3d", *places, view), **given.style("symbol", group))


def draw_wireframe(given: Options) -> None:
    across, up, heights = _grid(given["x"], given["y"], given["z"])
    view = _view(given)
    if given.flag("drape"):
        at, colours = bands(given["z"], given)
        middles = (heights[1:, 1:] + heights[:-1, 1:] + heights[1:, :-1] + heights[:-1, :-1]) / 4
        view["col"] = invoke("[", colours, np.searchsorted(at, middles.ravel("F")).clip(1))
    if given.flag("shade"):
        view["shade"] = 0.6
    labels = given.among("xlab", "ylab", "zlab", "zlim")
    invoke("persp", across, up, matrix(heights), **view, **labels)
