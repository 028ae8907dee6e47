"""Linear interpolation in the Delaunay triangles of scattered points."""

from __future__ import annotations

import numpy as np

from rlite.engine import Unsupported, builtin, invoke
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    data_frame,
    is_numeric,
    length,
    matrix,
    record,
)


def _points(x: Value, y: Value, z: Value, duplicate: str, combine: Value) -> tuple[Array, Array]:
    if not (length(x) == length(y) == length(z) and all(map(is_numeric, (x, y, z)))):
        raise RError("Lengths of x, y, and z do not match")
    points, heights = np.column_stack([as_doubles(x), as_doubles(y)]), as_doubles(z)
    if not (np.isfinite(points).all() and np.isfinite(heights).all()):
        raise RError("missing values and Infs not allowed")
    distinct, group, counts = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    if len(distinct) == len(points):
        return points, heights
    if duplicate not in ("strip", "mean", "median", "user"):
        raise RError("duplicate data points: need to set 'duplicate = ..' ")
    function = {"user": combine, "strip": "mean"}.get(duplicate, duplicate)
    merged, kept = (
        as_doubles(invoke("tapply", heights, group.ravel(), function)),
        (counts == 1) | (duplicate != "strip"),
    )
    return distinct[kept], merged[kept]


def _heights(points: Array, heights: Array, x: Array, y: Array) -> Array:
    from scipy.interpolate import LinearNDInterpolator
    from scipy.spatial import QhullError

    try:
        return LinearNDInterpolator(points, heights, NA_REAL)(x, y)
    except (QhullError, ValueError):
        raise RError("interpolation needs three or more points that are not on one line") from None


@builtin(
    """interp(x, y = NULL, z, xo, yo, linear = TRUE, extrap = FALSE, duplicate = "error", dupfun = NULL,
    nx = 40, ny = 40)"""
)
def interp(
    x: Value,
    y: Value,
    z: Value,
    across: Value = None,
    up: Value = None,
    _linear: Unsupported = None,
    _extrapolate: Unsupported = None,
    duplicate: str = "error",
    combine: Value = None,
    nx: int = 40,
    ny: int = 40,
) -> Value:
    """Interpolate `z` on the grid `xo` by `yo`, for `image` or `persp`; outside the points it is NA.

    `duplicate` says what to do with repeated points: "error", "strip", "mean", "median" or "user".
    """
    points, heights = _points(x, y, z, duplicate, combine)
    a, b = (
        as_doubles(
            invoke("seq", invoke("min", data), invoke("max", data), length_out=count)
            if given is None
            else given
        )
        for given, data, count in ((across, x, nx), (up, y, ny))
    )
    return record({"x": a, "y": b, "z": _heights(points, heights, a[:, None], b[None])})


@builtin(
    """interpp(x, y = NULL, z, xo, yo = NULL, linear = TRUE, extrap = FALSE, duplicate = "error",
    dupfun = NULL)"""
)
def interpp(
    x: Value,
    y: Value,
    z: Value,
    across: Value,
    up: Value,
    _linear: Unsupported,
    _extrapolate: Unsupported,
    duplicate: str,
    combine: Value,
) -> Value:
    """Interpolate `z` at the points `xo`, `yo`."""
    if length(across) != length(up):
        raise RError("Lengths of xo and yo do not match")
    found = _heights(*_points(x, y, z, duplicate, combine), as_doubles(across), as_doubles(up))
    return record({"x": across, "y": up, "z": found})


@builtin("interp2xyz(al, data.frame = FALSE)")
def grid_as_rows(grid: List, as_frame: bool) -> Value:
    """Give a row of x, y and z for each point of the grid that `interp` returned."""
    x, y, z = (as_doubles(grid.get(name)) for name in "xyz")
    if len(z) != len(x) * len(y):
        raise RError("'al' must be a list of x, y and a matrix z")
    columns = {"x": np.tile(x, len(y)), "y": np.repeat(y, len(x)), "z": z}
    return (
        data_frame(columns)
        if as_frame
        else matrix(np.column_stack(list(columns.values())), None, list(columns))
    )
