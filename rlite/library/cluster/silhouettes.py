"""How well each object sits in its cluster (Rousseeuw 1987)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, builtin, invoke
from rlite.library.cluster.dissimilarities import print_parts, square
from rlite.toolkit.wording import call_text, numbered, write
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    attr,
    inherits,
    matrix,
    record,
    shaped,
    with_attr,
    with_class,
)

_WIDTH_COLUMNS = ["cluster", "neighbor", "sil_width"]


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


def silhouette_fields(apart: Array, clusters: Array, labels: Value) -> Value:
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


def print_silhouette_fields(fit: List, dots: LazyDots) -> None:
    if (found := fit.get("silinfo")) is not None:
        headings = (
            "\nSilhouette plot information",
            "Average silhouette width per cluster",
            "Average silhouette width of total data set",
        )
        print_parts(dots, *zip(headings, found.data, strict=True))


@builtin("silhouette(x, dist, dmatrix, full = FALSE, ...)")
def silhouette(
    context: Context,
    x: Value,
    distances: Value = None,
    table: Value = None,
    is_full: bool = False,
    _dots: Ignored = None,
) -> Value:
    """How much nearer each point is to its cluster than to the next, from -1 to 1.

    `x` is a fit from `pam`, `clara` or `fanny`, or cluster numbers with the distances in `dist`.
    With `full`, a fit from `clara` is judged on all its rows rather than on its best sample.
    """
    if is_full and isinstance(x, List) and inherits(x, "clara"):
        distances, x = (
            invoke("dist", x.get("data"), attr(x.get("diss"), "Metric")),
            x.get("clustering"),
        )
    if is_ordered := inherits(x, "partition"):
        result, call = invoke("[[", invoke("[[", x, "silinfo"), "widths"), invoke("[[", x, "call")
        if result is None:
            return None
    else:
        clusters, apart = (
            as_integers(x.get("clustering") if isinstance(x, List) else x),
            square(distances or table),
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


@builtin(
    "summary.silhouette(object, FUN = mean, ...)", needs="is.matrix(object) && ncol(object) == 3"
)
def summary_widths(x: Value, average: Function, dots: LazyDots) -> Value:
    """The size and mean width of each cluster, and the quartiles of the widths."""
    clusters, _, widths = shaped(x).T
    fields = {
        "si.summary": invoke("summary", widths, dots),
        "clus.avg.widths": invoke("tapply", widths, clusters, average),
        "clus.sizes": invoke("table", cl=clusters),
        "avg.width": invoke(average, widths),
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


@builtin("sortSilhouette(object, ...)", needs='inherits(object, "silhouette")')
def sorted_widths(x: Value, _dots: Ignored = None) -> Value:
    """Order a silhouette by cluster, and within each from the widest down."""
    widths, rows = shaped(x), invoke("rownames", x) or np.array(numbered(len(shaped(x))), object)
    order = np.lexsort((-widths[:, 2], widths[:, 0]))
    result = with_attr(
        matrix(widths[order], invoke("[", rows, order + 1), _WIDTH_COLUMNS), "Ordered", True
    )
    result = with_class(with_attr(result, "call", attr(x, "call")), "silhouette")
    return with_attr(result, "iOrd", invoke("as.integer", order + 1))


@builtin("as.data.frame.silhouette(x, ...)")
def widths_frame(x: Value, dots: LazyDots) -> Value:
    """The silhouette as a data frame."""
    return invoke("as.data.frame", invoke("[", invoke("unclass", x), True, True, drop=False), dots)
