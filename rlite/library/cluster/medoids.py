"""Partitioning around medoids, and silhouettes (Kaufman and Rousseeuw 1990)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Ignored, Invisible, LazyDots, builtin, invoke
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import call_text, numbered, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    attr,
    double,
    inherits,
    integer,
    make_factor,
    matrix,
    record,
    shaped,
    with_attr,
    with_class,
)

_WIDTH_COLUMNS = ["cluster", "neighbor", "sil_width"]
_KEEP_DISTANCES_BELOW = 100


def _square(distances: Value) -> Array:
    apart = labelled_matrix(distances)[0]
    if apart.shape[0] != apart.shape[1] or not np.isfinite(apart).all():
        raise RError("the dissimilarities must be a complete square matrix or a 'dist' object")
    return np.ascontiguousarray(apart)


def _build(apart: Array, k: int) -> list[int]:
    """Add the medoid that gains most, `k` times; of equals, the last."""
    medoids: list[int] = []
    nearest = np.full(len(apart), 1.1 * apart.max() + 1)
    for _ in range(k):
        gains = np.maximum(nearest[:, None] - apart, 0).sum(0)
        gains[medoids] = -1
        medoids.append(len(gains) - 1 - int(gains[::-1].argmax()))
        nearest = np.minimum(nearest, apart[medoids[-1]])
    return sorted(medoids)


def _swap(apart: Array, medoids: list[int]) -> list[int]:
    """Make the best exchange of a medoid for another point, while one helps."""
    while True:
        nearest = apart[medoids].min(0)[:, None]
        changes = np.empty((len(apart), len(medoids)))
        for at in range(len(medoids)):
            without = np.delete(apart[medoids], at, 0).min(0, initial=np.inf)[:, None]
            changes[:, at] = (np.minimum(apart, without) - nearest).sum(0)
        entering, leaving = divmod(int(changes.argmin()), len(medoids))
        if changes[entering, leaving] >= -16 * np.finfo(float).eps * nearest.sum():
            return medoids
        medoids = sorted([*medoids[:leaving], entering, *medoids[leaving + 1 :]])


def _widths(apart: Array, clusters: Array) -> Array:
    """Each point's cluster, the next best cluster, and its silhouette width."""
    codes, own, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    points = np.arange(len(own))
    totals = np.column_stack([apart[clusters == code].sum(0) for code in codes])
    within, means = totals[points, own] / np.maximum(sizes[own] - 1, 1), totals / sizes
    means[points, own] = np.inf
    between = means.min(1)
    is_defined = (sizes[own] > 1) & (between != within)
    width = np.divide(
        between - within, np.maximum(between, within), np.zeros(len(own)), where=is_defined
    )
    return np.column_stack([clusters, codes[means.argmin(1)], width])


def _silhouette_fields(apart: Array, clusters: Array, labels: Value) -> Value:
    widths = _widths(apart, clusters)
    order = np.lexsort((-widths[:, 2], clusters))
    rows = invoke("[", labels or np.array(numbered(len(apart)), object), order + 1)
    return record(
        {
            "widths": matrix(widths[order], rows, _WIDTH_COLUMNS),
            "clus.avg.widths": np.bincount(clusters, widths[:, 2])[1:] / np.bincount(clusters)[1:],
            "avg.width": widths[:, 2].mean(),
        }
    )


def _cluster_fields(apart: Array, clusters: Array, medoids: Array) -> dict[str, Value]:
    table, isolation = [], []
    for code, medoid in enumerate(medoids, 1):
        inside = clusters == code
        farthest = apart[inside][:, inside].max(1)
        closest = apart[inside][:, ~inside].min(1, initial=1.1 * apart.max() + 1)
        radii, separation = apart[medoid, inside], closest.min() * (len(medoids) > 1)
        table.append([len(radii), radii.max(), radii.mean(), farthest.max(), separation])
        is_isolated = len(radii) > 1 and len(medoids) > 1 and (farthest < closest).all()
        isolation.append(1 + is_isolated * (1 + int(farthest.max() < separation)))
    kinds = make_factor(np.array(isolation), ["no", "L", "L*"])
    return {
        "isolation": invoke("setNames", kinds, np.arange(len(medoids)) + 1),
        "clusinfo": matrix(
            np.array(table), None, ["size", "max_diss", "av_diss", "diameter", "separation"]
        ),
    }


@builtin(
    "pam(x, k, diss = FALSE, metric = c('euclidean', 'manhattan'), stand = FALSE, cluster.only = FALSE)"
)
def pam(
    context: Context,
    x: Value,
    k: int,
    is_apart: bool,
    metric: Choice,
    standardise: bool,
    only_clusters: bool,
) -> Value:
    """Split the rows of `x`, or the objects of a `dist`, into `k` clusters around medoids.

    `stand` first centres each column, and divides it by its mean absolute deviation.
    """
    data = distances = None
    if is_apart := is_apart or inherits(x, "dist"):
        x = invoke("as.dist", x)
        apart, labels = _square(x), attr(x, "Labels")
    else:
        given = data = (
            invoke("data.matrix", x) if inherits(x, "data.frame") else invoke("as.matrix", x)
        )
        values, labels, _ = labelled_matrix(data)
        if standardise:
            data = invoke("scale", data, scale=np.nanmean(abs(values - np.nanmean(values, 0)), 0))
        distances = invoke("dist", data, metric)
        apart = _square(distances)
    if not 1 <= k < len(apart):
        raise RError("Number of clusters 'k' must be in {1,2, .., n-1}; hence n >= 2")
    built = _build(apart, k)
    swapped = np.array(_swap(apart, built))
    owners = swapped[apart[swapped].argmin(0)]
    owners[swapped] = swapped
    medoids = np.array(list(dict.fromkeys(owners)))
    clusters = (owners[:, None] == medoids).argmax(1) + 1
    if only_clusters:
        return integer(clusters, names=labels)
    if is_apart:
        centres = invoke("[", labels or np.arange(len(apart)) + 1, medoids + 1)
    else:
        centres = invoke("[", given, medoids + 1, True, drop=False)
    fields = {
        "medoids": centres,
        "id.med": integer(medoids + 1),
        "clustering": integer(clusters, names=labels),
        "objective": double(
            [apart[each].min(0).mean() for each in (built, medoids)], names=["build", "swap"]
        ),
        **_cluster_fields(apart, clusters, medoids),
        "silinfo": _silhouette_fields(apart, clusters, labels) if k > 1 else None,
        "diss": distances if len(apart) < _KEEP_DISTANCES_BELOW else None,
        "call": context.matched_call(),
    }
    return with_class(record(fields if is_apart else fields | {"data": data}), "pam", "partition")


@builtin("print.pam(x, ...)")
def print_partition(fit: List, dots: LazyDots) -> Invisible:
    """Print the medoids, the clusters and the mean distance to a medoid."""
    for heading, part in (
        ("Medoids", invoke("cbind", ID=fit.get("id.med"), **{" ": fit.get("medoids")})),
        ("Clustering vector", fit.get("clustering")),
        ("Objective function", fit.get("objective")),
        ("\nAvailable components", attr(fit, "names")),
    ):
        write(f"{heading}:\n")
        invoke("print", part, dots)
    return Invisible(fit)


@builtin("silhouette(x, dist, ...)")
def silhouette(context: Context, x: Value, distances: Value = None, _dots: Ignored = None) -> Value:
    """How much nearer each point is to its cluster than to the next, from -1 to 1.

    `x` is a fit from `pam`, or cluster numbers with the distances in `dist`.
    """
    if is_ordered := inherits(x, "partition"):
        result, call = invoke("[[", invoke("[[", x, "silinfo"), "widths"), invoke("[[", x, "call")
        if result is None:
            return None
    else:
        clusters, apart = (
            as_integers(x.get("clustering") if isinstance(x, List) else x),
            _square(distances),
        )
        if len(clusters) != len(apart):
            raise RError("clustering 'x' and dissimilarity 'dist' are incompatible")
        if not 1 < len(set(clusters)) < len(clusters):
            return invoke("as.logical", np.nan)
        result, call = (
            matrix(_widths(apart, clusters), None, _WIDTH_COLUMNS),
            context.matched_call("silhouette.default"),
        )
    return with_class(
        with_attr(with_attr(result, "Ordered", is_ordered), "call", call), "silhouette"
    )


@builtin("summary.silhouette(object, ...)", needs="is.matrix(object) && ncol(object) == 3")
def summary_widths(x: Value, _dots: Ignored) -> Value:
    """The size and mean width of each cluster, and the quartiles of the widths."""
    clusters, _, widths = shaped(x).T
    fields = {
        "si.summary": invoke("summary", widths),
        "clus.avg.widths": invoke("tapply", widths, clusters, "mean"),
        "clus.sizes": invoke("table", cl=clusters),
        "avg.width": widths.mean(),
        "call": attr(x, "call"),
        "codes": None,
        "Ordered": attr(x, "Ordered"),
    }
    return record(fields, "summary.silhouette")


@builtin("print.summary.silhouette(x, ...)")
def print_widths(x: List, dots: LazyDots) -> Invisible:
    """Print the summary of a silhouette."""
    sizes = as_doubles(x.get("clus.sizes"))
    call = " ".join(line.strip() for line in call_text(x.get("call")).splitlines())
    write(
        f"Silhouette of {sizes.sum():.0f} units in {len(sizes)} clusters from {call} :\n"
        " Cluster sizes and average silhouette widths:\n"
    )
    invoke("print", invoke("setNames", as_doubles(x.get("clus.avg.widths")), sizes), dots)
    write("Individual silhouette widths:\n")
    invoke("print", x.get("si.summary"), dots)
    return Invisible(x)
