"""Joining dendrograms, and turning them back into tables of merges."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, builtin
from rlite.library.stats.multivariate.distances import as_distances
from rlite.library.stats.multivariate.hierarchies import (
    branching,
    dendrogram_labels,
    dendrogram_order,
    is_leaf,
)
from rlite.values import (
    NA_CHARACTER,
    List,
    RError,
    Value,
    as_int,
    as_integers,
    as_number,
    as_strings,
    attr,
    attrs_of,
    character,
    double,
    inherits,
    integer,
    matrix,
    record,
    with_class,
)


def _inner_nodes(x: Value) -> Iterator[tuple[Any, list[int]]]:
    """Each node with the places, from the left, at which its branches start and end. Children come later."""
    pending: list[tuple[Any, int]] = [(x, 0)]
    while pending:
        node, start = pending.pop()
        if not is_leaf(node):
            edges = np.cumsum(
                [start, *(as_int(attr(each, "members")) for each in node.data)]
            ).tolist()
            yield node, edges
            pending += zip(node.data, edges, strict=False)


@builtin("as.hclust.dendrogram(x, ...)")
def as_merges(context: Context, x: List, _dots: Ignored) -> Value:
    """A dendrogram whose nodes have two branches, in the form that `hclust` gives."""
    order, nodes = as_integers(dendrogram_order(x)), [node for node, _ in _inner_nodes(x)][::-1]
    if sorted(order.tolist()) != list(range(1, len(order) + 1)):
        raise RError(
            f'dendrogram entries must be 1,2,..,{len(order)} (in any order), to be coercible to "hclust"'
        )
    if any(len(node) != 2 for node in nodes):
        raise RError("every node of the dendrogram must have two branches")
    nodes.sort(key=lambda node: as_number(attr(node, "height")))
    steps = {id(node): step for step, node in enumerate(nodes, 1)}
    merges = [
        [-as_int(each) if is_leaf(each) else steps[id(each)] for each in node.data]
        for node in nodes
    ]
    fields = {
        "merge": matrix(np.array(merges, np.int32).reshape(-1, 2)),
        "height": double([as_number(attr(node, "height")) for node in nodes]),
        "order": integer(order),
        "labels": character(as_strings(dendrogram_labels(x, None))).take(np.argsort(order)),
        "call": context.matched_call("as.hclust.dendrogram"),
    }
    return record(fields | dict.fromkeys(("method", "dist.method"), NA_CHARACTER), "hclust")


@builtin("cophenetic.dendrogram(x)")
def joining_heights(x: List) -> Value:
    """The height at which each pair of leaves joins, with the leaves from left to right."""
    square = np.zeros((as_int(attr(x, "members")),) * 2)
    for node, edges in _inner_nodes(x):
        for start, end in itertools.pairwise(edges):
            square[end : edges[-1], start:end] = as_number(attr(node, "height"))
    return as_distances(square, character(as_strings(dendrogram_labels(x, None))), None)


@builtin("nobs.dendrogram(object, ...)")
def leaf_count(x: Value, _dots: Ignored) -> Value:
    """The number of leaves."""
    return attr(x, "members")


def _renumbered(node: Any, offset: int) -> Any:
    if is_leaf(node):
        return integer(as_int(node) + offset, attrs_of(node))
    return List([_renumbered(each, offset) for each in node.data], node.attrs)


@builtin('merge.dendrogram(x, y, ..., height, adjust = c("auto", "add.max", "none"))')
def merged(
    x: Value, y: Value, dots: Dots, height: float | None = None, adjust: Choice = "auto"
) -> Value:
    """Join dendrograms under a new root. "add.max" numbers each one's leaves after those before."""
    trees = [x, y, *dots]
    if not all(inherits(tree, "dendrogram") for tree in trees):
        raise RError("all arguments must be dendrograms")
    tallest = max(as_number(attr(tree, "height")) for tree in trees)
    if height is not None and not height >= tallest:
        raise RError(f"'height' must be at least {tallest:g}, the maximal height of its components")
    leaves = [as_integers(dendrogram_order(tree)) for tree in trees]
    if adjust == "add.max" or (adjust == "auto" and all(each.min() == 1 for each in leaves[:2])):
        offsets = np.cumsum([0, *(each.max() for each in leaves[:-1])]).tolist()
        trees = list(map(_renumbered, trees, offsets))
    return with_class(
        branching(
            [with_class(tree) for tree in trees], 1.1 * tallest if height is None else height
        ),
        "dendrogram",
    )
