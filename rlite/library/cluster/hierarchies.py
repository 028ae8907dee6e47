"""Agglomerative and divisive hierarchies (Kaufman and Rousseeuw 1990, chapters 5 and 6)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, Unsupported, builtin, invoke
from rlite.library.cluster.dissimilarities import Objects, objects_in, print_ending, print_parts
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    NA,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    class_of,
    inherits,
    integer,
    matrix,
    record,
    with_class,
)

_METHODS = ("average", "single", "complete", "ward", "weighted", "flexible", "gaverage")


def _weights(method: str, given: Array) -> Array:
    """Lance and Williams's four coefficients, from the one, three or four that are given."""
    if method == "gaverage" and len(given) < 2:
        beta = given[0] if len(given) else -0.1
        return np.array([1 - beta, 1 - beta, beta, 0])
    if len(given) not in (1, 3, 4):
        raise RError("'par.method' must be of length 1, 3, or 4")
    return np.r_[given, given, 1 - 2 * given, 0] if len(given) == 1 else np.r_[given, 0][:4]


def _joined(method: str, apart: Array, a: int, b: int, sizes: Array, weights: Array) -> Array:
    """The distance from every cluster to the union of two."""
    to_a, to_b, between, both = apart[a], apart[b], apart[a, b], sizes[a] + sizes[b]
    if method in ("single", "complete"):
        return (np.minimum if method == "single" else np.maximum)(to_a, to_b)
    if method == "weighted":
        return (to_a + to_b) / 2
    if method == "ward":
        with_a, with_b, alone = (
            each / (both + sizes) for each in (sizes[a] + sizes, sizes[b] + sizes, sizes)
        )
        return np.sqrt(with_a * to_a * to_a + with_b * to_b * to_b - alone * between * between)
    share_a, share_b = (1, 1) if method == "flexible" else (sizes[a] / both, sizes[b] / both)
    if method == "average":
        return share_a * to_a + share_b * to_b
    return (
        np.array([share_a * to_a, share_b * to_b, between + 0 * sizes, abs(to_a - to_b)]).T
        @ weights
    )


def _agglomerated(apart: Array, method: str, weights: Array) -> tuple[Array, Array, Array]:
    """The order of the objects, and the height and the step at which each joins the next."""
    count = len(apart)
    orders, heights, steps = [[at] for at in range(count)], np.zeros(count), np.zeros(count)
    sizes, is_open = np.ones(count), np.ones(count, bool)
    nearest, nearness, stale = np.zeros(count, int), np.full(count, np.inf), np.arange(count - 1)
    for step in range(count - 1):  # of equally near pairs, the last is joined
        later = np.where(is_open & (np.arange(count) > stale[:, None]), apart[stale], np.inf)
        nearest[stale], nearness[stale] = count - 1 - later[:, ::-1].argmin(1), later.min(1)
        b = nearest[a := count - 1 - int(nearness[::-1].argmin())]
        orders[a], heights[b], steps[b] = orders[a] + orders[b], nearness[a], step
        apart[a] = apart[:, a] = _joined(method, apart, a, b, sizes, weights)
        sizes[a], is_open[b], nearness[b] = sizes[a] + sizes[b], False, np.inf
        is_nearer = (apart[a] <= nearness) & (np.arange(count) < a)
        stale = np.flatnonzero(is_open & ((nearest == a) | (nearest == b) | is_nearer))
    return np.array(orders[0]), heights[orders[0][1:]], steps[orders[0][1:]]


def _splinter(apart: Array) -> Array:
    """Which objects leave: the most remote, and then each that is nearer to those who left."""
    has_left, to_rest, to_left = np.zeros(len(apart), bool), apart.sum(0), np.zeros(len(apart))
    leaving = to_rest.argmax()
    for gone in range(1, len(apart)):
        has_left[leaving] = True
        to_rest, to_left = to_rest - apart[leaving], to_left + apart[leaving]
        gains = np.where(has_left, -1, to_rest / max(len(apart) - gone - 1, 1) - to_left / gone)
        if gains[leaving := gains.argmax()] <= 0:
            break
    return has_left


def _divided(apart: Array) -> tuple[Array, Array, Array]:
    order, heights, spans = np.arange(len(apart)), np.zeros(len(apart) - 1), [(0, len(apart))]
    while spans:
        first, last = spans.pop()
        if last - first > 1:
            members = order[first:last]
            within = apart[np.ix_(members, members)]
            leads = (has_left := _splinter(within)) == has_left[0]
            order[first:last], middle = np.r_[members[leads], members[~leads]], first + leads.sum()
            heights[middle - 1] = within.max()
            spans += [(first, middle), (middle, last)]
    return order, heights, heights


def _merges(order: Array, heights: Array) -> Array:
    """The table of merges that a banner implies; of equal heights, the last comes first."""
    merges, names = np.zeros((len(heights), 2), np.int32), -(order + 1)
    other_end = np.arange(len(order))
    for step, gap in enumerate(len(heights) - 1 - np.argsort(heights[::-1], kind="stable")):
        merges[step], first, last = names[gap : gap + 2], other_end[gap], other_end[gap + 1]
        names[[first, last]], other_end[[first, last]] = step + 1, (last, first)
    return merges


def _coefficient(heights: Array) -> float:
    """The mean share of the banner that lies beyond each object's first merge."""
    return float(
        np.mean(1 - np.minimum(np.r_[heights, np.inf], np.r_[np.inf, heights]) / heights.max())
    )


def _twins(
    context: Context,
    objects: Objects,
    banner: tuple[Array, Array, Array],
    keeps: tuple[bool | None, bool],
    method: str | None,
) -> Value:
    order, heights, turns = banner
    keeps_distances = len(order) < 100 if keeps[0] is None else keeps[0]
    fields = {
        "order": integer(order + 1),
        "height": heights,
        "ac" if method else "dc": _coefficient(heights),
        "merge": matrix(_merges(order, turns)),
        "diss": objects.distances if keeps_distances and objects.data is not None else None,
        "call": context.matched_call(),
    }
    more = {
        "method": method,
        "order.lab": invoke("[", objects.labels, order + 1),
        "data": objects.data if keeps[1] else None,
    }
    return with_class(record(fields | without_nulls(more)), "agnes" if method else "diana", "twins")


@builtin(
    """agnes(x, diss = inherits(x, "dist"), metric = "euclidean", stand = FALSE, method = "average",
    par.method = NULL, keep.diss = NULL, keep.data = !diss, trace.lev = 0)"""
)
def agnes(
    context: Context,
    x: Value,
    is_apart: bool,
    metric: str,
    standardise: bool,
    method: str,
    parameters: Value,
    keep_distances: bool | None,
    keep_data: bool,
    _trace: Unsupported,
) -> Value:
    """Join the nearest clusters until one is left.

    `method` is "average", "single", "complete", "ward", "weighted", "flexible" or "gaverage".
    """
    if len(found := [name for name in _METHODS if name.startswith(method)]) != 1:
        raise RError("invalid clustering method")
    weights = (
        _weights(found[0], as_doubles(parameters)) if found[0] in _METHODS[5:] else np.zeros(4)
    )
    objects = objects_in(x, is_apart, metric, standardise)
    banner = _agglomerated(objects.apart, found[0], weights)
    return _twins(context, objects, banner, (keep_distances, keep_data), found[0])


@builtin(
    """diana(x, diss = inherits(x, "dist"), metric = "euclidean", stand = FALSE, stop.at.k = FALSE,
    keep.diss = NULL, keep.data = !diss, trace.lev = 0)"""
)
def diana(
    context: Context,
    x: Value,
    is_apart: bool,
    metric: str,
    standardise: bool,
    _stop: Unsupported,
    keep_distances: bool | None,
    keep_data: bool,
    _trace: Unsupported,
) -> Value:
    """Split each cluster in two until every object is alone; a height is a cluster's diameter."""
    objects = objects_in(x, is_apart, metric, standardise)
    return _twins(context, objects, _divided(objects.apart), (keep_distances, keep_data), None)


def _order_part(fit: List) -> tuple[str, Value]:
    return "Order of objects", fit.get("order.lab") or fit.get("order")


@builtin("print.agnes(x, ...)")
@builtin("print.summary.agnes(x, ...)")
def print_agnes(fit: List, dots: LazyDots) -> Invisible:
    """Print the order of the objects and the heights."""
    is_summary = inherits(fit, "summary.agnes")
    write("Object of class 'agnes' from call:\n" if is_summary else "Call:\t")
    write(f" {call_line(fit)} \nAgglomerative coefficient:  {formatted(fit.get('ac'))} \n")
    heights = [("Merge", fit.get("merge")), ("Height", fit.get("height"))]
    brief = [("Height (summary)", invoke("summary", fit.get("height")))]
    print_parts(dots, _order_part(fit), *(heights if is_summary else brief))
    return print_ending(fit, dots, is_summary)


def call_line(fit: List) -> str:
    return " ".join(as_strings(invoke("deparse", fit.get("call"), width_cutoff=150)))


@builtin("print.diana(x, ...)")
@builtin("print.summary.diana(x, ...)")
def print_diana(fit: List, dots: LazyDots) -> Invisible:
    """Print the splits, the order of the objects and the heights."""
    print_parts(
        dots, ("Merge", fit.get("merge")), _order_part(fit), ("Height", fit.get("height")),
        ("Divisive coefficient", fit.get("dc")),
    )  # fmt: skip
    return print_ending(fit, dots, inherits(fit, "summary.diana"))


@builtin("summary.agnes(object, ...)")
@builtin("summary.diana(object, ...)")
@builtin("summary.pam(object, ...)")
@builtin("summary.clara(object, ...)")
@builtin("summary.fanny(object, ...)")
def summary_clustering(fit: List, _dots: Ignored) -> Value:
    """Mark a clustering to be printed in full."""
    return with_class(fit, f"summary.{class_of(fit)[0]}")


@builtin("as.hclust.twins(x, ...)")
def twins_as_hclust(fit: List, _dots: Ignored) -> Value:
    """The same tree as `hclust` would hold it."""
    fields = {
        "merge": fit.get("merge"),
        "height": np.sort(numbers(fit, "height")),
        "order": fit.get("order"),
        "labels": invoke("[", fit.get("order.lab"), invoke("order", fit.get("order"))),
        "call": fit.get("call"),
        "method": fit.get("method") or NA,
        "dist.method": attr(fit.get("diss"), "Metric"),
    }
    return record(fields, "hclust")


@builtin("as.dendrogram.twins(object, ...)")
def twins_as_dendrogram(fit: List, dots: LazyDots) -> Value:
    """The same tree as a dendrogram."""
    return invoke("as.dendrogram", twins_as_hclust(fit, None), dots)


@builtin("coef.twins(object, ...)")
def twins_coefficient(fit: List, _dots: Ignored) -> Value:
    """The agglomerative or divisive coefficient."""
    return _coefficient(numbers(fit, "height"))


@builtin("coef.hclust(object, ...)")
@builtin("coefHier(object, ...)")
def tree_coefficient(fit: List, _dots: Ignored) -> Value:
    """The agglomerative coefficient of any tree: one less the mean relative height of first merges."""
    if fit.get("merge") is None or fit.get("height") is None:
        raise RError("'object' must be a hierarchical clustering")
    heights = np.sort(numbers(fit, "height"))
    return float(1 - np.tile(heights, 2)[numbers(fit, "merge") < 0].mean() / heights.max())
