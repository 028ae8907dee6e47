"""Drawing a dendrogram, whose nodes may carry styles of their own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, builtin
from rlite.library.graphics.pen import Pen, oriented, xy
from rlite.library.graphics.plot import finish_plot, start_plot
from rlite.library.graphics.settings import label_list
from rlite.values import Array, List, Value, as_number, attr, box, length, with_class


@dataclass
class _Node:
    value: Any
    parent: _Node | None
    height: float
    is_leaf: bool
    x: float = 0.0

    def style(self, name: str, usual: List | None) -> dict[str, Any] | None:
        """Where a setting has two elements, the first is for inner nodes and the second for leaves."""
        given = attr(self.value, name) or usual
        if not isinstance(given, List):
            return None
        return {
            key: box(each).element(min(self.is_leaf, length(each) - 1))
            for key, each in given.items()
            if length(each)
        }


def _laid_out(tree: Value, centred: bool) -> list[_Node]:
    """The nodes, parents first. One stands midway between its outer branches, or leaves if `centred`."""
    nodes, leaves = [], 0
    pending: list[tuple[Any, _Node | None]] = [(tree, None)]
    while pending:
        value, parent = pending.pop()
        is_leaf = not isinstance(value, List) or attr(value, "leaf") is not None
        leaves += is_leaf
        nodes.append(
            node := _Node(value, parent, as_number(attr(value, "height") or 0), is_leaf, leaves)
        )
        pending += [] if is_leaf else [(each, node) for each in value.data[::-1]]
    below: dict[int, list[float]] = defaultdict(list)
    for node in nodes[::-1]:
        places = [node.x] if node.is_leaf else below[id(node)]
        ends = [min(places, default=0), max(places, default=0)]
        node.x = sum(ends) / 2
        below[id(node.parent)] += ends if centred else [node.x]
    return nodes


def _by_style(
    nodes: list[_Node], name: str, usual: List | None
) -> Iterator[tuple[Any, list[_Node]]]:
    groups = defaultdict(list)
    for node in nodes:
        style = node.style(name, usual)
        groups[None if style is None else tuple(style.items())].append(node)
    return ((None if style is None else dict(style), members) for style, members in groups.items())


def _pen(style: dict[str, Any] | None, prefix: str, names: str) -> Pen:
    return Pen().using(**{name: (style or {}).get(prefix + name) for name in names.split()})


@builtin(
    """plot.dendrogram(x, type = c("rectangle", "triangle"), center = FALSE,
    edge.root = is.leaf(x) || !is.null(attr(x, "edgetext")), nodePar = NULL, edgePar = list(),
    leaflab = c("perpendicular", "textlike", "none"), dLeaf = NULL, horiz = FALSE, ...)""",
    visible=False,
)
def plot_dendrogram(
    x: Value,
    shape: Choice,
    centred: bool,
    with_root: bool,
    node_style: List | None,
    edge_style: List | None,
    leaflab: Choice,
    gap: float | None,
    horiz: bool,
    dots: Dots,
) -> None:
    """Draw a dendrogram, upright or lying on its side.

    `nodePar` holds `pch`, `cex`, `col` and `bg` for the nodes, and `lab.col`, `lab.cex` and `lab.font`
    for the labels; `edgePar` holds `col`, `lty` and `lwd`. A node's attributes of those names go first.
    """
    nodes, order = _laid_out(x, centred), slice(None, None, -1 if horiz else 1)
    root, leaves = nodes[0], [node for node in nodes if node.is_leaf]
    top = root.height + with_root * (0.0625 * (root.height or 1))
    root.parent = _Node(None, None, top, False, root.x) if with_root else None
    pen = Pen.of(dots).defaults(frame_plot=False, **{"yaxt" if horiz else "xaxt": "n"})
    start_plot(pen, *oriented(order, (0.5, len(leaves) + 0.5), oriented(order, 0, top)))

    def located(points: Any) -> Array:
        return pen.locate(*oriented(order, *xy(np.array(points, float))))

    for style, members in _by_style([node for node in nodes if node.parent], "edgePar", edge_style):
        edges = [(node.parent or node, node) for node in members]
        bends = [(a.x if shape == "triangle" else b.x, a.height) for a, b in edges]
        lines = located(
            [
                [(a.x, a.height), bend, (b.x, b.height)]
                for (a, b), bend in zip(edges, bends, strict=True)
            ]
        )
        ink = pen.using(**_pen(style, "", "col lty lwd").given)
        ink.paths(lines, ink.colours("col")[:1])
        for node, middle in zip(members, lines[:, 1:].mean(axis=1), strict=True):
            _pen(style, "t.", "col cex font").on_page().text(
                *xy(middle), attr(node.value, "edgetext")
            )
    for style, members in _by_style(nodes, "nodePar", node_style):
        for is_leaf in (False, True):
            points = [(node.x, node.height) for node in members if node.is_leaf == is_leaf]
            if style is not None and points:
                _pen(style, "", "pch cex col bg").defaults(pch=1 + is_leaf).on_page().points(
                    *xy(located(points))
                )
    for style, members in _by_style(leaves if leaflab != "none" else [], "nodePar", node_style):
        feet = located([(node.x, node.height - (gap or 0)) for node in members])
        feet += np.array((0.06, 0) if horiz else (0, -0.06)) * (gap is None)
        labels = [
            label_list(attr(node.value, "label") or with_class(node.value))[0] for node in members
        ]
        is_turned = leaflab == "perpendicular" and not horiz
        words = pen.using(**_pen(style, "lab.", "col cex font").given).on_page()
        words.using(xpd=True, srt=90 * is_turned).text(
            *xy(feet), labels, (is_turned, 0.5) if horiz or is_turned else (0.5, 1)
        )
    finish_plot(pen)
