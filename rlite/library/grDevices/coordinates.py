"""The many ways to give points to a plot, and small calculations on coordinates."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Ignored, builtin, evaluate, invoke
from rlite.syntax import deparse
from rlite.values import (
    Array,
    Atomic,
    Call,
    Complex,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    box,
    dim_of,
    dimnames_of,
    double,
    inherits,
    integer,
    is_data_frame,
    names_of,
    old_class,
    record,
    recycled,
    shaped,
    warn,
)
from rlite.values.formal import is_formal


class Points(NamedTuple):
    x: Array
    y: Array
    xlab: Value = None
    ylab: Value = None


def numbers(value: Value) -> Array:
    """Coordinates from numbers, factors, dates or times."""
    if type(value) in (float, int):
        return np.array([value], float)
    if is_formal(value):
        return as_doubles(invoke("as.double", value))
    return as_doubles(invoke("as.POSIXct", value) if "POSIXlt" in old_class(value) else value)


def finite_range(*arrays: Array) -> tuple[float, float]:
    values = arrays[0] if len(arrays) == 1 else np.concatenate([np.ravel(a) for a in arrays])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if values.size else (math.inf, -math.inf)


def series_times(series: Value) -> Array:
    start, end, frequency = as_doubles(attr(series, "tsp"))
    return np.linspace(start, end, round((end - start) * frequency) + 1)


def _from_one(x: Value, label: Value) -> Points:
    def part(pattern: str) -> Any:
        return pattern.format("".join(as_strings(label)))

    x = box(x)
    if isinstance(x, Call) and inherits(x, "formula") and len(x.args) == 2:
        env, (left, right) = attr(x, ".Environment"), x.args
        sides = numbers(evaluate(right, env)), numbers(evaluate(left, env))
        return Points(*sides, deparse(right), deparse(left))
    dim = dim_of(x) or ()
    if isinstance(x, Atomic) and attr(x, "tsp") is not None:
        times = series_times(x)
        return Points(times, numbers(x)[: len(times)], "Time", label)
    if isinstance(x, Complex):
        return Points(x.data.real, x.data.imag, part("Re({})"), part("Im({})"))
    if isinstance(x, List) and is_data_frame(x):
        if len(x) == 1:
            return _from_one(x.data[0], label)
        return Points(numbers(x.data[0]), numbers(x.data[1]), *(names_of(x) or ())[:2])
    if len(dim) == 2 and dim[1] > 1:
        columns, names = numbers(x).reshape(dim, order="F"), dimnames_of(x)[1]
        labels = as_strings(names)[:2] if names else [part("{}[,1]"), part("{}[,2]")]
        return Points(columns[:, 0], columns[:, 1], *labels)
    if isinstance(x, List) and not inherits(x, "POSIXlt"):
        if not {"x", "y"} <= set(names_of(x) or ()):
            raise RError("'x' is a list, but does not have components 'x' and 'y'")
        return Points(numbers(x.get("x")), numbers(x.get("y")), part("{}$x"), part("{}$y"))
    values = numbers(x)
    return Points(np.arange(1.0, len(values) + 1), values, "Index", label)


def positive_only(values: Array, name: str) -> Array:
    """What a log axis can show; the rest becomes NA, with a warning."""
    count = int((values <= 0).sum())
    if not count:
        return values
    warn(f"{count} {name} value{'s' * (count > 1)} <= 0 omitted from logarithmic plot")
    return np.where(values > 0, values, np.nan)


def xy_points(
    x: Value, y: Value, xlab: Value = None, ylab: Value = None, log: str = "", recycle: bool = False
) -> Points:
    points = (
        _from_one(x, ylab if xlab is None else xlab)
        if y is None
        else Points(numbers(x), numbers(y), xlab, ylab)
    )
    across, up = points.x, points.y
    if len(across) != len(up):
        if not recycle or not len(across) or not len(up):
            raise RError("'x' and 'y' lengths differ")
        size = max(len(across), len(up))
        across, up = recycled(across, size), recycled(up, size)
    return points._replace(
        x=positive_only(across, "x") if "x" in log else across,
        y=positive_only(up, "y") if "y" in log else up,
    )


@builtin("""xy.coords(x, y = NULL, xlab = NULL, ylab = NULL, log = NULL, recycle = FALSE,
    setLab = TRUE)""")
def xy_coords(
    x: Value,
    y: Value,
    xlab: Value,
    ylab: Value,
    log: str | None,
    recycle: bool,
    set_labels: bool,
) -> Value:
    """The `x` and `y` that `plot` would draw, from vectors, a list, a matrix or a formula."""
    points = xy_points(x, y, xlab, ylab, log or "", recycle)
    if not set_labels:
        points = points._replace(xlab=xlab, ylab=xlab if points.ylab is xlab else ylab)
    return record(points._asdict())


@builtin("extendrange(x, r = range(x, na.rm = TRUE), f = 0.05)")
def extendrange(_x: Ignored, r: Value, f: Value) -> Value:
    """A range, widened at each end by the fraction `f`.

    > extendrange(c(0, 10))
    [1] -0.5 10.5
    """
    limits = as_doubles(r)
    if len(limits) != 2:
        raise RError("'r' must be a \"range\", hence of length 2")
    return double(limits + recycled(as_doubles(f), 2) * [-1, 1] * (limits[1] - limits[0]))


@builtin("chull(x, y = NULL)")
def chull(x: Value, y: Value) -> Value:
    """Which points lie on the convex hull, clockwise."""
    from scipy.spatial import ConvexHull, QhullError

    points = np.column_stack(xy_points(x, y, recycle=True)[:2])
    if not np.isfinite(points).all():
        raise RError("finite coordinates are needed")
    if not len(points):
        return integer([])
    try:
        corners = ConvexHull(points).vertices
    except (QhullError, ValueError):  # the points lie on one line
        order = np.lexsort(points.T[::-1])
        corners = np.unique(np.concatenate([order[:1], order[-1:]]))
    across, up = (points[corners] - points[corners].mean(axis=0)).T
    return integer(corners[np.argsort(np.arctan2(-up, across) % (2 * np.pi), kind="stable")] + 1)


def project(points: Array, view: Array) -> tuple[Array, Array]:
    """Points in space as `persp` draws them through its 4 by 4 matrix."""
    seen = points @ view[:3] + view[3]
    return seen[..., 0] / seen[..., 3], seen[..., 1] / seen[..., 3]


@builtin("trans3d(x, y, z, pmat)")
def trans3d(x: Value, y: Value, z: Value, pmat: Atomic) -> Value:
    """Project points in space on a `persp` plot, given the matrix that it returned."""
    axes = [as_doubles(each) for each in (x, y, z)]
    size = max(map(len, axes))
    across, up = project(np.column_stack([recycled(each, size) for each in axes]), shaped(pmat))
    return record({"x": across, "y": up})


def figure_grid(count: int) -> tuple[int, int]:
    """Rows and columns for `count` plots on a page."""
    if count <= 3:
        return count, 1
    if count <= 12:
        return ((count + 1) // 2, 2) if count <= 6 else ((count + 2) // 3, 3)
    rows = math.ceil(math.sqrt(count))
    return rows, math.ceil(count / rows)


@builtin("n2mfrow(nr.plots, asp = 1)", needs="nr.plots > 0, asp > 0")
def n2mfrow(count: int, aspect: float) -> Value:
    """A suitable `mfrow` for a number of plots, with about `asp` columns for each row."""
    if aspect == 1:
        return integer(figure_grid(count))
    rows = math.ceil(math.sqrt(count / aspect))
    return integer([rows, math.ceil(count / rows)])
