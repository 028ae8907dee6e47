"""Akima's (1970) spline, and linear interpolation on a grid."""

from __future__ import annotations

import numpy as np

from rlite.engine import Unsupported, builtin, invoke
from rlite.toolkit.fields import numbers
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    Vector,
    as_doubles,
    checked_length,
    dim_of,
    record,
)


def _extended(x: Array, y: Array) -> tuple[Array, Array]:
    """The points, and two more at each end on the parabola through the last three."""
    steps, slopes = np.diff(x), np.diff(y) / np.diff(x)
    for _ in range(2):
        steps = np.r_[steps[1], steps, steps[-2]]
        slopes = np.r_[2 * slopes[0] - slopes[1], slopes, 2 * slopes[-1] - slopes[-2]]
        x = np.r_[x[0] - steps[0], x, x[-1] + steps[-1]]
        y = np.r_[y[0] - steps[0] * slopes[0], y, y[-1] + steps[-1] * slopes[-1]]
    return x, y


def _spline(x: Array, y: Array, at: Array) -> Array:
    if len(x) == 2:
        return y[0] + (at - x[0]) * (y[1] - y[0]) / (x[1] - x[0])
    x, y = _extended(x, y)
    slopes = np.diff(y) / np.diff(x)
    slopes = np.r_[2 * slopes[0] - slopes[1], slopes, 2 * slopes[-1] - slopes[-2]]
    bends = np.abs(np.diff(slopes))
    before, after = (np.where(bends[2:] + bends[:-2], each, 1) for each in (bends[2:], bends[:-2]))
    tangents = (before * slopes[1:-2] + after * slopes[2:-1]) / (before + after)
    steps = np.diff(x)
    for end, last, other in ((0, 2, 3), (-1, -3, -4)):  # as in Akima (1972), for extrapolation
        skew = steps[other] * (steps[last] - steps[other]) / (steps[last] + steps[other]) ** 2
        tangents[end] -= skew * (slopes[1:-1][last] - slopes[1:-1][other]) / 2
    x, y = x[1:-1], y[1:-1]
    left = np.searchsorted(x, at, "right").clip(1, len(x) - 1) - 1
    width, first, second = x[left + 1] - x[left], tangents[left], tangents[left + 1]
    share, chord = (at - x[left]) / width, (y[left + 1] - y[left]) / width
    bend = 3 * chord - 2 * first - second + share * (first + second - 2 * chord)
    return y[left] + share * width * (first + share * bend)


@builtin('aspline(x, y = NULL, xout, n = 50, ties = mean, method = "original", degree = 3)')
def akima_spline(
    x: Value, y: Value, wanted: Value = None, count: int = 50, ties: Value = "mean",
    _method: Unsupported = None, _degree: Unsupported = None,
) -> List:  # fmt: skip
    """Interpolate with cubics that do not overshoot, at `xout` or at `n` equally spaced places.

    > akima::aspline(1:5, c(0, 0, 0, 1, 2), xout = c(2.5, 3.5))$y
    [1] -0.0625  0.4375
    """
    points = invoke("xy.coords", x, y)
    places = invoke("sort", invoke("unique", numbers(points, "x")[~np.isnan(numbers(points, "y"))]))
    points = invoke("approx", points.get("x"), points.get("y"), places, ties=ties)
    known = as_doubles(places)
    at = as_doubles(wanted)
    if wanted is None:
        at = np.linspace(known[0], known[-1], checked_length(count))
    return record({"x": at, "y": _spline(known, numbers(points, "y"), at)})


def _on_grid(x: Vector, y: Vector, z: Vector, across: Array, up: Array) -> Array:
    from scipy.interpolate import RegularGridInterpolator

    axes = as_doubles(x), as_doubles(y)
    if tuple(dim_of(z) or ()) != (len(x), len(y)):
        raise RError("dim(z) and length of x or y differs!")
    if not all(len(axis) > 1 and (np.diff(axis) > 0).all() for axis in axes):
        raise RError("'x' and 'y' must be increasing")
    table = as_doubles(z).reshape(len(x), -1, order="F")
    return RegularGridInterpolator(axes, table, bounds_error=False, fill_value=0)((across, up))


@builtin("bilinear(x, y, z, x0, y0)")
def bilinear(x: Vector, y: Vector, z: Vector, across: Vector, up: Vector) -> List:
    """Interpolate the matrix `z`, on the grid `x` by `y`, at the points (x0, y0); 0 outside it."""
    if len(across) != len(up):
        raise RError("length of y0 and x0 differs!")
    places = as_doubles(across), as_doubles(up)
    return record({"x": places[0], "y": places[1], "z": _on_grid(x, y, z, *places)})
