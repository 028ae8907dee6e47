"""Hierarchical clustering and its trees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, builtin, current, generic, invoke
from rlite.library.base.display.cells import format_number
from rlite.library.stats.multivariate.distances import as_distances
from rlite.numerics import clustering
from rlite.toolkit.wording import formatted, write_call
from rlite.values import (
    Function,
    Integer,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    coerce,
    double,
    inherits,
    integer,
    is_character,
    is_matrix,
    length,
    matrix,
    old_class,
    partial_match,
    record,
    shaped,
    unbox,
    with_attr,
    with_class,
)

_LINKAGES = {
    "ward.D": clustering.WARD,
    "single": clustering.SINGLE,
    "complete": clustering.COMPLETE,
    "average": clustering.AVERAGE,
    "mcquitty": clustering.MCQUITTY,
    "median": clustering.MEDIAN,
    "centroid": clustering.CENTROID,
    "ward.D2": clustering.WARD,
}


def _merges(pairs: list[list[int]]) -> list[list[int]]:
    """R's `merge`: a point is minus its number, and a cluster the step that formed it."""
    latest: dict[int, int] = {}
    merges = []
    for step, pair in enumerate(pairs, 1):
        members = [latest.get(point, -point - 1) for point in pair]
        merges.append(members if max(members) < 0 else sorted(members))
        latest[pair[0]] = step
    return merges


def _leaves(root: Any, branches: Callable[[Any], Sequence[Any] | None]) -> list[Any]:
    """From left to right, without recursion: single linkage makes very deep trees."""
    leaves, pending = [], [root]
    while pending:
        below = branches(node := pending.pop())
        if below is None:
            leaves.append(node)
        else:
            pending += reversed(below)
    return leaves


@builtin('hclust(d, method = "complete", members = NULL)')
def hclust(context: Context, d: Value, method: str, members: Value) -> Value:
    """Join the closest clusters, step by step, given the distances from `dist`.

    > hclust(dist(c(1, 2, 6)))$height
    [1] 1 5
    """
    if method == "ward":
        current().message('The "ward" method has been renamed to "ward.D"; note new "ward.D2"')
    at = partial_match("ward.D" if method == "ward" else method, list(_LINKAGES))
    if at is None:
        raise RError(f"invalid clustering method {method}")
    if attr(d, "Size") is None:
        raise RError("invalid dissimilarities")
    method, count, values = list(_LINKAGES)[at], as_int(attr(d, "Size")), as_doubles(d)
    if count < 2:
        raise RError("must have n >= 2 objects to cluster")
    if len(values) != count * (count - 1) // 2:
        raise RError("dissimilarities of improper length")
    sizes = np.ones(count) if members is None else as_doubles(members).copy()
    if len(sizes) != count or not (sizes > 0).all():
        raise RError("invalid length of members")
    values = values**2 if method == "ward.D2" else values.copy()
    if not np.isfinite(values).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 10)")
    pairs, heights = np.empty(2 * count - 2, np.int64), np.empty(count - 1)
    space = np.zeros(count, np.int64), np.empty(count)
    clustering.agglomerate.for_work(6 * count**2)(
        values, _LINKAGES[method], sizes, pairs, heights, *space
    )
    merges = _merges(pairs.reshape(-1, 2).tolist())
    fields = {
        "merge": np.array(merges),
        "height": np.sqrt(heights) if method == "ward.D2" else heights,
        "order": -np.array(_leaves(count - 1, lambda node: merges[node - 1] if node > 0 else None)),
        "labels": attr(d, "Labels"),
        "method": method,
        "call": context.matched_call(),
        "dist.method": attr(d, "method"),
    }
    return record(fields, "hclust")


@builtin("print.hclust(x, ...)")
def print_hclust(x: List, _dots: Ignored) -> Invisible:
    """Print how a tree was made."""
    if x.get("call") is not None:
        write_call(x, "\nCall:\n", "\n\n")
    for name, title in (("method", "Cluster method   "), ("dist.method", "Distance         ")):
        if x.get(name) is not None:
            current().write(f"{title}: {as_string(x.get(name))} \n")
    current().write(f"Number of objects: {length(x.get('height')) + 1} \n\n")
    return Invisible(x)


def _steps(tree: List) -> list[list[int]]:
    if not is_matrix(tree.get("merge")):
        raise RError("invalid 'tree' ('merge' component)")
    return shaped(coerce(tree.get("merge"), Integer)).tolist()


def _groups(merges: list[list[int]], k: int) -> list[int]:
    """Each point's cluster when `k` are left, numbered in order of appearance."""
    top: dict[int, int] = {}
    for step in range(len(merges) + 1 - k, 0, -1):
        top |= dict.fromkeys(merges[step - 1], top.get(step, step))
    numbers: dict[int, int] = {}
    points = range(-1, -len(merges) - 2, -1)
    return [numbers.setdefault(top.get(point, point), len(numbers) + 1) for point in points]


@builtin("cutree(tree, k = NULL, h = NULL)")
def cutree(tree: List, k: Value, h: Value) -> Value:
    """Cut a tree into `k` clusters, or at height `h`.

    > cutree(hclust(dist(c(1, 2, 6))), 2)
    [1] 1 1 2
    """
    merges, heights = _steps(tree), as_doubles(tree.get("height"))
    if k is None and h is None:
        raise RError("either 'k' or 'h' must be specified")
    if k is None and (np.diff(heights) < 0).any():
        raise RError("the 'height' component of 'tree' is not sorted (increasingly)")
    counts = (
        len(merges) + 1 - np.searchsorted(heights, as_doubles(h), "right")
        if k is None
        else as_integers(k)
    )
    if counts.min() < 1 or counts.max() > len(merges) + 1:
        raise RError(f"elements of 'k' must be between 1 and {len(merges) + 1}")
    groups, labels = (
        np.array([_groups(merges, count) for count in counts.tolist()]),
        tree.get("labels"),
    )
    labels = labels and as_strings(labels)
    if len(counts) == 1:
        return integer(groups, names=labels)
    return matrix(groups.T, labels, as_strings(k if h is None else h))


generic("cophenetic(x)", "The height at which each pair of points joins in a tree.")
generic("as.hclust(x, ...)", "Turn a tree into the form that `hclust` gives.")
generic("as.dendrogram(object, ...)", "Turn a tree into nested lists.")


@builtin("as.hclust.default(x, ...)")
def as_hclust(x: Value, _dots: Ignored) -> Value:
    """A tree from `hclust`, as it is."""
    if not inherits(x, "hclust"):
        raise RError("argument 'x' cannot be coerced to class \u201chclust\u201d")
    return x


@builtin("cophenetic.default(x)")
def cophenetic(x: Value) -> Value:
    """The height at which each pair of points joins."""
    tree = invoke("as.hclust", x)
    merges = _steps(tree)
    square = np.zeros((len(merges) + 1,) * 2)
    members: dict[int, list[int]] = {}
    for step, (pair, height) in enumerate(
        zip(merges, as_doubles(tree.get("height")), strict=True), 1
    ):
        left, right = (members.pop(node) if node > 0 else [-node - 1] for node in pair)
        square[np.ix_(left, right)], members[step] = height, left + right
    return as_distances(square + square.T, tree.get("labels"), None)


@builtin("as.dendrogram.dendrogram(object, ...)")
def same_dendrogram(x: Value, _dots: Ignored) -> Value:
    """A dendrogram, as it is."""
    return x


def branching(branches: list[Any], height: float) -> List:
    sizes = [as_int(attr(branch, "members")) for branch in branches]
    middles = [as_number(attr(branch, "midpoint") or 0.0) for branch in branches]
    midpoint = (middles[0] + sum(sizes[:-1]) + middles[-1]) / 2
    return List(
        branches, {"members": box(sum(sizes)), "midpoint": box(midpoint), "height": box(height)}
    )


@builtin("as.dendrogram.hclust(object, hang = -1, check = TRUE, ...)")
def as_dendrogram(tree: List, hang: float, _check: Ignored, _dots: Ignored) -> Value:
    """The tree as nested lists, whose leaves are the numbers of the points."""
    heights, labels = as_doubles(tree.get("height")).tolist(), tree.get("labels")
    nodes: dict[int, Any] = {}
    for step, (pair, height) in enumerate(zip(_steps(tree), heights, strict=True), 1):
        foot = 0.0 if hang < 0 else max(0.0, height - hang * heights[-1])
        for point in (-node for node in pair if node < 0):
            label = point if labels is None else box(labels).element(point - 1)
            attrs = {"label": label} if max(pair) < 0 else {}  # in the order that `str` shows in R
            attrs |= {"members": 1, "height": foot, "label": label, "leaf": True}
            nodes[-point] = integer(point, {name: box(value) for name, value in attrs.items()})
        nodes[step] = branching([nodes.pop(node) for node in pair], height)
    return with_class(nodes[len(heights)], "dendrogram")


def _dendrogram_leaves(x: Value) -> list[Any]:
    return _leaves(x, lambda node: None if is_leaf(node) else node.data)


@builtin("order.dendrogram(x)", needs="inherits(x, 'dendrogram')")
def dendrogram_order(x: Value) -> Value:
    """The numbers of the leaves, from left to right."""
    return integer([as_int(leaf) for leaf in _dendrogram_leaves(x)])


@builtin("labels.dendrogram(object, ...)")
def dendrogram_labels(x: Value, _dots: Ignored) -> Value:
    """The labels of the leaves, from left to right."""
    return invoke("c", *(attr(leaf, "label") for leaf in _dendrogram_leaves(x)))


@builtin("is.leaf(object)")
def is_leaf(x: Value) -> Value:
    """Whether a node of a dendrogram has no branches."""
    return unbox(attr(x, "leaf")) is True


@builtin("`[[.dendrogram`(x, ..., drop = TRUE)")
def branch(context: Context, _x: Value, _dots: Ignored, _drop: Ignored) -> Value:
    """One branch, as a dendrogram."""
    return with_class(context.next_method(), "dendrogram")


@builtin('print.dendrogram(x, digits = getOption("digits"), ...)')
def print_dendrogram(x: Value, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Describe the top of a dendrogram."""
    if is_leaf(x):
        what = f"leaf '{as_string(attr(x, 'label'))}'"
    else:
        what = f"with {length(x)} branches and {as_int(attr(x, 'members'))} members total"
    current().write(
        f"'dendrogram' {what}, at height {format_number(as_number(attr(x, 'height')), digits)} \n"
    )
    return Invisible(x)


@builtin("cut.dendrogram(x, h, ...)")
def cut_dendrogram(x: Value, height: float, _dots: Ignored) -> Value:
    """The part of a dendrogram above height `h`, and the list of the branches below."""
    lower: list[Any] = []

    def upper(node: Any) -> Any:
        level = as_number(attr(node, "height"))
        if level > height and not is_leaf(node):
            return branching([upper(branch) for branch in node.data], level)
        lower.append(with_class(node, "dendrogram"))
        attrs = {"members": 1, "height": level, "label": f"Branch {len(lower)}", "leaf": True}
        if not is_leaf(node):
            attrs |= {"midpoint": attr(node, "midpoint"), "x.member": attr(node, "members")}
        return integer(len(lower), {name: box(value) for name, value in attrs.items()})

    return record({"upper": with_class(upper(x), "dendrogram"), "lower": List(lower)})


@builtin("rev.dendrogram(x)")
def reversed_dendrogram(x: Any) -> Any:
    """The mirror image of a dendrogram."""
    if is_leaf(x):
        return x
    branches = [reversed_dendrogram(branch) for branch in x.data[::-1]]
    return with_class(branching(branches, as_number(attr(x, "height"))), *old_class(x))


@builtin("reorder.dendrogram(x, wts, agglo.FUN = sum, ...)")
def reordered_dendrogram(
    x: Value, weights: Value, combine: Function | None = None, _dots: Ignored = None
) -> Value:
    """Order the branches at each node by the combined weights of their leaves."""

    def ordered(node: Any) -> Any:
        if is_leaf(node):
            return with_attr(node, "value", box(weights).element(as_int(node) - 1))
        branches = sorted(map(ordered, node.data), key=lambda each: as_number(attr(each, "value")))
        value = invoke(
            combine or "sum", double([as_number(attr(each, "value")) for each in branches])
        )
        return with_attr(branching(branches, as_number(attr(node, "height"))), "value", value)

    return with_class(ordered(x), "dendrogram")


@builtin(
    """str.dendrogram(object, max.level = NA, digits.d = 3L, give.attr = FALSE, indent.str = "",
    last.str = getOption("str.dendrogram.last", "`"), stem = "--", ...)""",
    visible=False,
)
def outline_dendrogram(
    x: Value,
    deepest: float,
    digits: int,
    with_attributes: bool,
    margin: str,
    last: str,
    dash: str,
    _dots: Ignored,
) -> None:
    """Print a dendrogram as an outline."""
    pending = [(x, margin, margin, 0)]
    while pending:
        node, stem, indent, level = pending.pop()
        height = format_number(as_number(attr(node, "height")), digits)
        if isinstance(node, List) and not is_leaf(node):
            is_cut, members = level >= deepest, as_int(attr(node, "members"))
            more = "".join(
                f", {name} = {formatted(value, digits)}"
                for name, value in attrs_of(node).items()
                if with_attributes and name not in ("class", "height", "members")
            )
            what = (
                f"[dendrogram w/ {len(node)} branches and {members} members at h = {height}{more}]"
                + " .." * is_cut
            )
            for at, branch in enumerate(() if is_cut else node.data[::-1]):
                pending.append(
                    (
                        branch,
                        indent + ("  |" if at else f"  {last}"),
                        indent + ("  |" if at else "   "),
                        level + 1,
                    )
                )
        else:
            label = attr(node, "label")
            what = (
                f'leaf "{as_string(label)}" '
                if is_character(label)
                else f"leaf {as_string(label)} "
            )
            notes = ", ".join(
                f"{name} = {as_string(invoke('format', value, digits=3))}"
                for name in ("midpoint", "x.member")
                if (value := attr(node, name)) is not None
            )
            what += "" if height == "0" else f"(h= {height} {notes} )"
        current().write(f"{stem}{dash}{what}\n")


@builtin("dendrapply(X, FUN, ...)")
def apply_to_nodes(x: Value, function: Function, dots: Dots) -> Value:
    """Call `FUN` on each node of a dendrogram, parents first, and keep the shape of the tree."""
    result = invoke(function, with_class(x, "dendrogram"), dots)
    if is_leaf(x) or not isinstance(x, List):
        return result
    branches = [apply_to_nodes(each, function, dots) for each in x.data]
    return List(branches, result.attrs if isinstance(result, List) else None)
