"""k-means clustering."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, LazyDots, Unsupported, builtin, current, invoke
from rlite.library.base.display.printer import print_value
from rlite.numerics import clustering
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import counted, numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_int,
    as_integers,
    as_number,
    as_strings,
    integer,
    is_data_frame,
    length,
    matrix,
    names_attr,
    record,
    unbox,
    warn,
)


class _Partition(NamedTuple):
    cluster: Array
    centres: Array
    sizes: Array
    within: Array
    iterations: int
    status: int | None


def _partition(points: Array, start: Array, algorithm: str, most: int) -> _Partition:
    """Each pass is a call of its own, so that an interrupt can come between two."""
    count, k, x = len(points), len(start), points.ravel()
    centres, gaps, within = start.flatten(), np.empty(k), np.zeros(k)
    cluster, second, sizes = np.full(count, -1), np.empty(count, np.int64), np.zeros(k, np.int64)
    work, is_exchange = 5 * points.size * k, algorithm == "Hartigan-Wong"
    average = clustering.average_clusters.for_work(work)
    if is_exchange and k >= count:
        raise RError("number of cluster centres must lie between 1 and nrow(x)")
    if algorithm in ("Hartigan-Wong", "MacQueen"):
        clustering.two_nearest.for_work(work)(x, centres, cluster, second, gaps)
        average(x, cluster, centres, sizes)
    if is_exchange and not sizes.all():
        raise RError("empty cluster: try a better set of initial centers", None)
    space = np.zeros(3 * k + 2, np.int64), np.empty(count)
    run = (clustering.hartigan_wong if is_exchange else clustering.reassign).for_work(work)
    iterations, status = 0, clustering.UNFINISHED
    while status == clustering.UNFINISHED:
        iterations += 1
        if iterations > most:
            status = clustering.OUT_OF_ITERATIONS
        elif is_exchange:
            status = run(x, centres, cluster, second, sizes, gaps, *space)
        elif not run(x, centres, cluster, sizes, gaps, algorithm == "MacQueen"):
            status = 0
    if is_exchange:
        average(x, cluster, centres, sizes)
    if not sizes.all():
        warn("empty cluster: try a better set of initial centers", None)
    if status == clustering.OUT_OF_TRANSFERS:
        warn(f"Quick-TRANSfer stage steps exceeded maximum (= {50 * count})", None)
    if status == clustering.OUT_OF_ITERATIONS:
        warn(f"did not converge in {counted(most, 'iteration')}", None)
    clustering.sum_within.for_work(work)(x, centres, cluster, is_exchange, within)
    fault = status if status or is_exchange else None
    return _Partition(cluster, centres.reshape(k, -1), sizes, within, iterations, fault)


def _distinct_rows(points: Array) -> Array:
    if len(np.unique(points[:, 0])) == len(points):
        return points
    rows = np.ascontiguousarray(points + 0.0).view(f"V{8 * points.shape[1]}")
    return points[np.sort(np.unique(rows, return_index=True)[1])]


def _random_starts(points: Array, k: int, count: int) -> Iterator[Array]:
    def drawn(rows: Array) -> Array:
        return rows[as_integers(invoke("sample.int", len(rows), k)) - 1]

    if count == 1 and len(_distinct_rows(start := drawn(points))) == k:
        yield start
        return
    distinct = _distinct_rows(points)
    if len(distinct) < k:
        raise RError("more cluster centers than distinct data points.")
    for _ in range(max(count, 1)):
        yield drawn(distinct)


@builtin(
    """kmeans(x, centers, iter.max = 10L, nstart = 1L,
    algorithm = c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"), trace = FALSE)"""
)
def kmeans(
    x: Value, centers: Value, most: int, starts: int, algorithm: Choice, _trace: Unsupported
) -> Value:
    """Split the rows of `x` into clusters around `centers` means, the best of `nstart` tries.

    > kmeans(c(1, 2, 10, 11), c(0, 5))$cluster
    [1] 1 1 2 2
    """
    points, rows, columns = labelled_matrix(x)
    points = np.ascontiguousarray(points)
    if not np.isfinite(points).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    if most < 1:
        raise RError("'iter.max' must be positive")
    if length(centers) == 1 and not is_data_frame(centers):
        k = as_int(centers, "centers")
        if k < 1:
            raise RError("number of cluster centres must lie between 1 and nrow(x)")
        tries = _random_starts(points, k, starts)
    else:
        start = labelled_matrix(centers)[0]
        if len(_distinct_rows(start)) < len(start):
            raise RError("initial centers are not distinct")
        if len(start) > len(points):
            raise RError("more cluster centers than data points")
        if start.shape[1] != points.shape[1]:
            raise RError("must have same number of columns in 'x' and 'centers'")
        k, tries = len(start), iter([start])
    algorithm = "MacQueen" if k == 1 else algorithm
    best = min(
        (_partition(points, start, algorithm, most) for start in tries),
        key=lambda p: math.fsum(p.within),
    )
    total, within = float(((points - points.mean(axis=0)) ** 2).sum()), math.fsum(best.within)
    fields = {
        "cluster": integer(best.cluster + 1, names=rows),
        "centers": matrix(best.centres, numbered(k), columns),
        "totss": total,
        "withinss": best.within,
        "tot.withinss": within,
        "betweenss": total - within,
        "size": best.sizes,
        "iter": best.iterations,
        "ifault": best.status,
    }
    return record(fields, "kmeans")


@builtin("print.kmeans(x, ...)")
def print_kmeans(x: List, dots: LazyDots) -> Invisible:
    """Print the clusters, their means and their sums of squares."""
    write, sizes = current().write, as_strings(x.get("size"))
    write(f"K-means clustering with {len(sizes)} clusters of sizes {', '.join(sizes)}\n")
    titles = {
        "centers": "Cluster means",
        "cluster": "Clustering vector",
        "withinss": "Within cluster sum of squares by cluster",
    }
    for name, title in titles.items():
        write(f"\n{title}:\n")
        print_value(x.get(name), dots)
    share = 100 * np.divide(as_number(x.get("betweenss")), as_number(x.get("totss")))
    write(f" (between_SS / total_SS = {share:5.1f} %)\n\nAvailable components:\n\n")
    print_value(names_attr(x))
    if unbox(x.get("ifault")) == clustering.OUT_OF_ITERATIONS:
        write("Warning: did *not* converge in specified number of iterations\n")
    return Invisible(x)


@builtin('fitted.kmeans(object, method = c("centers", "classes"), ...)')
def fitted_kmeans(fit: List, method: Choice, _dots: Ignored) -> Value:
    """Each point's cluster mean, or its cluster."""
    if method == "classes":
        return fit.get("cluster")
    return invoke("[", fit.get("centers"), fit.get("cluster"), True, drop=False)
