"""Maps of distances and of tables: Sammon (1969), Kruskal (1964) and correspondence analysis."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    invoke,
)
from rlite.engine.builtins import python_function
from rlite.toolkit.shapes import columns_of
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_strings,
    attr,
    dimnames_of,
    inherits,
    is_data_frame,
    length,
    matrix,
    names_of,
    record,
    shaped,
)


def _problem(distances: Value, start: Value, size: int) -> tuple[Array, Array, Value]:
    """The distances as a square, the first map, and the labels."""
    given, points = columns_of(invoke("as.matrix", distances)), columns_of(start)
    if not np.isfinite(given).all() or not np.isfinite(points).all():
        raise RError("NAs/Infs not allowed in 'd'")
    if points.shape != (len(given), size):
        raise RError("invalid initial configuration")
    if len(same := np.argwhere(np.triu(given <= 0, 1))):
        raise RError(
            f"zero or negative distance between objects {same[0, 0] + 1} and {same[0, 1] + 1}"
        )
    return given, points, attr(distances, "Labels") or dimnames_of(start)[0]


def _gaps(points: Array) -> tuple[Array, Array]:
    """Differences and distances between rows; a row's distance to itself is taken as one."""
    steps = points[:, None] - points
    return steps, np.sqrt((steps**2).sum(2)) + np.eye(len(points))


@builtin(
    "sammon(d, y = cmdscale(d, k), k = 2, niter = 100, trace = TRUE, magic = 0.2, tol = 1e-04)"
)
def sammon(
    context: Context,
    distances: Value,
    start: Value,
    size: int,
    most: int,
    trace: bool,
    step: float,
    tolerance: float,
) -> Value:
    """A map that keeps short distances best: its `points` and its `stress`."""
    given, points, labels = _problem(distances, start, size)
    total, given = given.sum(), given + np.eye(len(given))

    def stress(at: Array) -> float:
        return float(((given - _gaps(at)[1]) ** 2 / given).sum() / total)

    current = checked = stress(points)
    write(f"Initial stress        : {current:7.5f}\n" * trace)
    for iteration in range(1, most + 1):
        steps, apart = _gaps(points)
        apart, wanted = apart[..., None], given[..., None]
        slope = (steps * (wanted - apart) / (wanted * apart)).sum(1)
        bend = ((wanted - apart - steps**2 * wanted / apart**2) / (wanted * apart)).sum(1)
        while (value := stress(moved := points + step * slope / np.abs(bend))) > current:
            if (step := step * 0.2) <= 1e-3:
                break
        if value > current:
            write(f"stress after {iteration - 1:3d} iters: {current:7.5f}\n" * trace)
            break
        points, current, step = moved - moved.mean(0), value, min(step * 1.5, 0.5)
        if iteration % 10 == 0:
            write(
                f"stress after {iteration:3d} iters: {current:7.5f}, magic = {step:5.3f}\n" * trace
            )
            if checked - current < tolerance:
                break
            checked = current
    return record(
        {"points": matrix(points, labels), "stress": current, "call": context.matched_call()}
    )


@builtin("isoMDS(d, y = cmdscale(d, k), k = 2, maxit = 50, trace = TRUE, tol = 0.001, p = 2)")
def ordinal_scaling(
    distances: Value,
    start: Value,
    size: int,
    most: int,
    trace: bool,
    tolerance: float,
    _power: Unsupported,
) -> Value:
    """A map that keeps the order of the distances: its `points`, and its `stress` in percent."""
    from scipy.optimize import isotonic_regression

    given, points, labels = _problem(distances, start, size)
    first, second = np.triu_indices(len(given), 1)
    order = np.argsort(given[first, second], kind="stable")
    first, second = first[order], second[order]

    def measured(flat: Array) -> tuple[Array, Array, Array]:
        steps = flat.reshape(points.shape)[first] - flat.reshape(points.shape)[second]
        apart = np.sqrt((steps**2).sum(1))
        return steps, apart, apart - isotonic_regression(apart).x

    def stress(flat: Array) -> float:
        _, apart, misfit = measured(flat)
        return float(100 * np.sqrt(misfit @ misfit / (apart @ apart)))

    def gradient(flat: Array) -> Array:
        steps, apart, misfit = measured(flat)
        pulls = steps * ((misfit / (misfit @ misfit) - apart / (apart @ apart)) / apart)[:, None]
        slopes = np.zeros(points.shape)
        np.add.at(slopes, first, pulls)
        np.subtract.at(slopes, second, pulls)
        return stress(flat) * slopes.ravel()

    def for_r(function: Callable[[Array], Any]) -> Value:
        def call(flat: Value) -> Any:
            return function(as_doubles(flat))

        return python_function("f(x)", call)

    control = record(
        {"maxit": most, "abstol": 1e-2, "reltol": tolerance, "trace": int(trace), "REPORT": 5}
    )
    found = invoke(
        "optim", points.ravel(), for_r(stress), for_r(gradient), method="BFGS", control=control
    )
    best = as_doubles(found.get("par")).reshape(points.shape)
    return record({"points": matrix(best, labels), "stress": found.get("value")})


@builtin("corresp(x, nf = 1, data = NULL, ...)")
def correspondence(x: Value, second: Value, data: Value, _dots: Ignored) -> Value:
    """Scores for the rows and columns of a table that make the two as correlated as can be."""
    if is_data_frame(second):  # after a formula
        second, data = 1, second
    count = as_int(second)
    x = invoke("xtabs", x, data=data) if inherits(x, "formula") else invoke("as.matrix", x)
    shares = columns_of(x) / as_doubles(x).sum()
    rows, columns = shares.sum(1), shares.sum(0)
    if not rows.all() or not columns.all():
        raise RError("empty row or column in table")
    parts = invoke("svd", (shares - np.outer(rows, columns)) / np.sqrt(np.outer(rows, columns)))
    scores = (
        invoke("drop", matrix(shaped(parts.get(side))[:, :count] / np.sqrt(sums)[:, None], names))
        for side, sums, names in zip(
            "uv", (rows, columns), dimnames_of(x) or (None, None), strict=True
        )
    )
    fields = {
        "cor": as_doubles(parts.get("d"))[:count],
        "rscore": next(scores),
        "cscore": next(scores),
    }
    return record(fields | {"Freq": x}, "correspondence")


@builtin("print.correspondence(x, ...)")
def print_correspondence(x: List, dots: LazyDots) -> Invisible:
    """Print the correlations and the scores."""
    write(
        f"First canonical correlation(s): {' '.join(as_strings(invoke('format', x.get('cor'), dots)))} \n"
    )
    titles = names_of(attr(x.get("Freq"), "dimnames")) or ("", "")
    for title, usual, scores in zip(titles, ("Row", "Column"), ("rscore", "cscore"), strict=True):
        write(f"\n {title or usual} scores:\n")
        invoke("print", x.get(scores))
    return Invisible(x)


@builtin("biplot.correspondence(x, ...)", visible=False)
def biplot(x: List, dots: Dots) -> None:
    """Draw the rows and the columns on the first two pairs of scores."""
    if len(strengths := as_doubles(x.get("cor"))) < 2:
        raise RError("biplot is only possible if nf >= 2")
    rows, columns = (
        matrix((shaped(x.get(side)) * strengths)[:, :2], dimnames_of(x.get(side))[0])
        for side in ("rscore", "cscore")
    )
    invoke("biplot", rows, columns, dots, **{"var.axes": False})


@builtin("plot.correspondence(x, ...)", visible=False)
def plot_scores(x: List, dots: Dots) -> None:
    """Draw the biplot; with one pair of scores, a circle for each cell at its row's and column's."""
    if length(x.get("cor")) > 1:
        return biplot(x, dots)
    counts, rows, columns = as_doubles(x.get("Freq")), x.get("rscore"), x.get("cscore")
    across, up = (each.ravel() for each in np.meshgrid(as_doubles(rows), as_doubles(columns)))
    invoke("plot", across, up, dots, cex=6 * np.sqrt(counts / counts.max()), axes=False, ann=False)
    for side, scores in enumerate((rows, columns), 1):
        invoke("axis", side, scores, invoke("names", scores) or True)
    return None


@builtin("Shepard(d, x, p = 2)")
def shepard(dissimilarities: Value, points: Value, power: float) -> Value:
    """The dissimilarities in order, the distances of the points `x`, and their monotone fit."""
    given = as_doubles(dissimilarities)
    found = as_doubles(invoke("dist", points, "minkowski", p=power))
    if len(given) != len(found):
        raise RError("'d' and 'x' must be of the same objects")
    order = np.argsort(given, kind="stable")
    return record(
        {"x": given[order], "y": found[order], "yf": invoke("isoreg", found[order]).get("yf")}
    )
