"""Partitioning around medoids, and silhouettes (Kaufman and Rousseeuw 1990)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Ignored, Invisible, LazyDots, builtin, invoke
from rlite.library.cluster.dissimilarities import Objects, square, write_ending, write_parts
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
    objects = Objects.of(x, is_apart, metric, standardise)
    apart, labels, _, data = objects
    is_apart = data is None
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
        given = invoke("data.matrix" if inherits(x, "data.frame") else "as.matrix", x)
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
        "diss": objects.kept(),
        "call": context.matched_call(),
    }
    return with_class(record(fields if is_apart else fields | {"data": data}), "pam", "partition")


@builtin("print.pam(x, ...)")
def print_partition(fit: List, dots: LazyDots) -> Invisible:
    """Print the medoids, the clusters and the mean distance to a medoid."""
    write_parts(_main_parts(fit), dots)
    write_ending(fit, dots)
    return Invisible(fit)


def _main_parts(fit: List) -> dict[str, Value]:
    return {
        "Medoids": invoke("cbind", ID=fit.get("id.med"), **{" ": fit.get("medoids")}),
        "Clustering vector": fit.get("clustering"),
        "Objective function": fit.get("objective"),
    }


@builtin("print.summary.pam(x, ...)")
def print_partition_fully(fit: List, dots: LazyDots) -> Invisible:
    """Print the medoids, the measures of each cluster, and the silhouettes."""
    write_parts(
        _main_parts(fit) | {"\nNumerical information per cluster": fit.get("clusinfo")}, dots
    )
    write("\nIsolated clusters:\n")
    for code, kind in (2, "L"), (3, "L*"):
        write(f" {kind}-clusters: ")
        found = np.flatnonzero(as_integers(fit.get("isolation")) == code) + 1
        invoke("print", invoke("as.character", found), quote=False)
    if (widths := fit.get("silinfo")) is not None:
        headings = (
            "\nSilhouette plot information",
            "Average silhouette width per cluster",
            "Average silhouette width of total data set",
        )
        write_parts(dict(zip(headings, widths.data, strict=True)), dots)
    write_ending(fit, dots, True)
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
            square(distances),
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
