"""Agglomerative and divisive trees (Kaufman and Rousseeuw 1990).

Both are first a banner: an order of the objects, and the height at which each joins the next.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Invisible, LazyDots, alias, builtin, invoke
from rlite.library.cluster.dissimilarities import Objects, write_ending, write_parts
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    attr,
    double,
    inherits,
    integer,
    old_class,
    record,
    with_class,
)

# The distance to a union, from those to its parts (a, b), theirs (ab), and the three sizes.
_LINKAGES: dict[str, Callable[..., Array]] = {
    "average": lambda a, b, _ab, na, nb, _n: na / (na + nb) * a + nb / (na + nb) * b,
    "single": lambda a, b, *_: np.minimum(a, b),
    "complete": lambda a, b, *_: np.maximum(a, b),
    "ward": lambda a, b, ab, na, nb, n: np.sqrt(
        (na + n) / (na + nb + n) * a * a
        + (nb + n) / (na + nb + n) * b * b
        - n / (na + nb + n) * ab * ab
    ),
    "weighted": lambda a, b, *_: (a + b) / 2,
}


def _last_least(values: Array) -> int:
    return len(values) - 1 - int(values[::-1].argmin())


def _agglomerated(apart: Array, method: str) -> tuple[list[int], list[float]]:
    count = len(apart)
    apart, sizes = apart + np.diag(np.full(count, np.inf)), np.ones(count)
    members: list[list[int]] = [[at] for at in range(count)]
    heights: list[list[float]] = [[] for _ in members]
    nearest = np.array([apart[at, at:].min() for at in range(count)])  # among the later ones
    for _ in range(count - 1):
        a = _last_least(nearest)
        b = a + _last_least(apart[a, a:])
        members[a] += members[b]
        heights[a] += [apart[a, b], *heights[b]]
        stale = np.isfinite(nearest) & ((apart[a] <= nearest) | (apart[b] <= nearest))
        apart[a] = apart[:, a] = _LINKAGES[method](
            apart[a], apart[b], apart[a, b], sizes[a], sizes[b], sizes
        )
        apart[b] = apart[:, b] = apart[a, a] = np.inf
        sizes[a] += sizes[b]
        for at in {*np.flatnonzero(stale).tolist(), b}:
            nearest[at] = apart[at, at:].min()
    return members[0], heights[0]


def _splinter(apart: Array) -> Array:
    """Which objects leave: the most distant, then each that is nearer to those who have left."""
    gone, totals = np.zeros(len(apart), bool), apart.sum(1)
    leaving, to_gone = int(totals.argmax()), np.zeros(len(apart))
    while True:
        gone[leaving] = True
        to_gone += apart[leaving]
        if (staying := int((~gone).sum())) == 1:
            return gone
        gains = np.where(gone, -np.inf, (totals - to_gone) / (staying - 1) - to_gone / gone.sum())
        if gains[leaving := int(gains.argmax())] <= 0:
            return gone


def _divided(apart: Array) -> tuple[list[int], list[float]]:
    order, heights = np.arange(len(apart)), np.zeros(len(apart) - 1)
    pending = [(0, len(apart))]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            members = order[start:end]
            within = apart[np.ix_(members, members)]
            gone = _splinter(within)
            first = gone == gone[0]
            order[start:end] = np.concatenate([members[first], members[~first]])
            middle = start + int(first.sum())
            heights[middle - 1] = within.max()
            pending += [(start, middle), (middle, end)]
    return order.tolist(), heights.tolist()


def _merges(order: list[int], heights: list[float]) -> Array:
    # Each run of the banner is known at its two ends, by its name and its other end.
    names, other_end = [-at - 1 for at in order], list(range(len(order)))
    merges = []
    for step, gap in enumerate(sorted(range(len(heights)), key=lambda at: (heights[at], -at)), 1):
        merges.append([names[gap], names[gap + 1]])
        start, end = other_end[gap], other_end[gap + 1]
        names[start] = names[end] = step
        other_end[start], other_end[end] = end, start
    return np.array(merges)


def _tree(context: Context, objects: Objects, method: str | None) -> Value:
    if len(objects.apart) < 2:
        raise RError("need at least 2 objects to cluster")
    order, heights = _agglomerated(objects.apart, method) if method else _divided(objects.apart)
    joins = np.minimum([np.inf, *heights], [*heights, np.inf])
    fields = {
        "order": integer(np.array(order) + 1),
        "height": double(heights),
        "ac" if method else "dc": float(np.mean(1 - joins / max(heights))),
        "merge": _merges(order, heights),
        "diss": objects.kept(),
        "call": context.matched_call(),
    }
    labels = objects.labels and invoke("[", objects.labels, fields["order"])
    more = {"method": method, "order.lab": labels, "data": objects.data}
    fields |= {name: value for name, value in more.items() if value is not None}
    return record(fields, ["agnes" if method else "diana", "twins"])


@builtin("""agnes(x, diss = FALSE, metric = c("euclidean", "manhattan"), stand = FALSE,
    method = c("average", "single", "complete", "ward", "weighted"))""")
def agnes(
    context: Context, x: Value, is_apart: bool, metric: Choice, standardise: bool, method: Choice
) -> Value:
    """Join the rows of `x`, or the objects of a `dist`, into a tree. `ac` says how clear its clusters are."""
    return _tree(context, Objects.of(x, is_apart, metric, standardise), method)


@builtin('diana(x, diss = FALSE, metric = c("euclidean", "manhattan"), stand = FALSE)')
def diana(context: Context, x: Value, is_apart: bool, metric: Choice, standardise: bool) -> Value:
    """Split the rows of `x`, or the objects of a `dist`, again and again into a tree."""
    return _tree(context, Objects.of(x, is_apart, metric, standardise), None)


@builtin("coef.twins(object, ...)")
def coefficient(tree: List, _dots: Ignored) -> Value:
    """The agglomerative or divisive coefficient, from 0 to 1."""
    return tree.get("ac" if inherits(tree, "agnes", "summary.agnes") else "dc")


def _order(tree: List) -> dict[str, Value]:
    return {"Order of objects": invoke("noquote", tree.get("order.lab") or tree.get("order"))}


def _write_start(tree: List, lead: str) -> None:
    shown = as_string(invoke("format", tree.get("ac")))
    write(f"{lead} {call_text(tree.get('call'))} \nAgglomerative coefficient:  {shown} \n")


@builtin("print.agnes(x, ...)")
def print_agglomerated(tree: List, dots: LazyDots) -> Invisible:
    """Print the coefficient, the order of the objects and the quartiles of the heights."""
    _write_start(tree, "Call:\t")
    write_parts(_order(tree) | {"Height (summary)": invoke("summary", tree.get("height"))}, dots)
    write_ending(tree, dots)
    return Invisible(tree)


@builtin("print.summary.agnes(x, ...)")
def print_agglomerated_fully(tree: List, dots: LazyDots) -> Invisible:
    """Print every step of an agglomerative tree."""
    _write_start(tree, "Object of class 'agnes' from call:\n")
    write_parts(_order(tree) | {"Merge": tree.get("merge"), "Height": tree.get("height")}, dots)
    write_ending(tree, dots, True)
    return Invisible(tree)


@builtin("print.diana(x, ...)")
def print_divided(tree: List, dots: LazyDots) -> Invisible:
    """Print every step of a divisive tree."""
    last = {"Height": tree.get("height"), "Divisive coefficient": tree.get("dc")}
    write_parts({"Merge": tree.get("merge")} | _order(tree) | last, dots)
    write_ending(tree, dots, inherits(tree, "summary.diana"))
    return Invisible(tree)


alias("print.summary.diana", "print.diana")


@builtin("summary.agnes(object, ...)", needs="is.object(object)")
def summary_fit(fit: List, _dots: Ignored) -> Value:
    """The fit, marked so that it prints in full."""
    return with_class(fit, f"summary.{old_class(fit)[0]}")


alias("summary.diana", "summary.agnes")
alias("summary.pam", "summary.agnes")


@builtin("as.hclust.twins(x, ...)")
def as_hclust(tree: List, _dots: Ignored) -> Value:
    """A tree from `agnes` or `diana` as one from `hclust`."""
    labels = tree.get("order.lab")
    fields = {
        "merge": tree.get("merge"),
        "height": np.sort(as_doubles(tree.get("height"))),
        "order": tree.get("order"),
        "labels": labels and invoke("[", labels, np.argsort(as_integers(tree.get("order"))) + 1),
        "method": tree.get("method") or invoke("as.logical", np.nan),
        "call": tree.get("call"),
        "dist.method": attr(tree.get("diss"), "Metric"),
    }
    return record(fields, "hclust")


@builtin("as.dendrogram.twins(object, ...)")
def as_dendrogram(tree: List, dots: Dots) -> Value:
    """A tree from `agnes` or `diana` as a dendrogram."""
    return invoke("as.dendrogram", as_hclust(tree, None), dots)


@builtin("pltree(x, main = NULL, ...)", visible=False, needs="inherits(x, 'twins')")
def plot_tree(tree: List, title: Value, dots: Dots) -> None:
    """Draw a tree from `agnes` or `diana`."""
    invoke(
        "plot",
        as_hclust(tree, None),
        dots,
        main=title or f"Dendrogram of  {call_text(tree.get('call'))}",
    )


@builtin(
    "bannerplot(x, main = NULL, col = c(2, 0), xlab = 'Height', ...)",
    visible=False,
    needs="inherits(x, 'twins')",
)
def plot_banner(tree: List, title: Value, colours: Value, label: Value, dots: Dots) -> None:
    """Draw a bar for the height at which each object joins the next."""
    heights = as_doubles(tree.get("height"))[::-1]
    bars, shades = np.array([heights, heights.max() - heights]), invoke("rev", colours)
    title = title or f"Banner of  {call_text(tree.get('call'))}"
    invoke(
        "barplot", bars, dots, horiz=True, space=0, border=False, col=shades, main=title, xlab=label
    )


@builtin("plot.agnes(x, ask = FALSE, which.plots = 1:2, main = NULL, ...)", visible=False)
def plot_both(tree: List, _ask: Ignored, which: Value, title: Value, dots: Dots) -> None:
    """Draw the banner (1) and the tree (2)."""
    if 1 in as_integers(which):
        invoke("cluster::bannerplot", tree, title)
    if 2 in as_integers(which):
        plot_tree(tree, title, dots)


alias("plot.diana", "plot.agnes")
