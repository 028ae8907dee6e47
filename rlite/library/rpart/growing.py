"""Growing and cross-validating a tree, after Breiman, Friedman, Olshen and Stone (1984)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.numerics.trees.partitioning import Grower, Node
from rlite.numerics.trees.splits import NEITHER, ROW, SQUARES, Predictors
from rlite.toolkit.progress import tracked
from rlite.values import Array


class Control(NamedTuple):
    minsplit: float
    minbucket: float
    cp: float
    maxcompete: float
    maxsurrogate: float
    usesurrogate: float
    surrogatestyle: float
    maxdepth: float


class Problem:
    """The data and the loss. For classes, `loss[i, j]` is the cost of calling class i class j."""

    def __init__(
        self, x: Predictors, y: Array, w: Array, control: Control, costs: Array,
        criterion: int = SQUARES, prior: Array | None = None, loss: Array | None = None,
    ) -> None:  # fmt: skip
        self.x, self.y, self.w, self.control, self.costs = x, y, w, control, costs
        self.criterion, self.keys = criterion, x.sorted_keys()
        self.classes, self.scale = 0 if prior is None else len(prior), w
        self.incomplete = bool(np.isnan(x.values).any())
        if prior is not None and loss is not None:
            shares = np.bincount(y.astype(int), w, self.classes) / w.sum()
            shares[shares == 0] = np.inf
            self.loss = loss * (prior / shares)[:, None]
            # The original reads the matrix the other way round when it cross-validates.
            self.held_out_loss = loss.T * (prior / shares)[:, None]
            altered = prior * loss.sum(1)  # the priors that make impurity reflect the losses
            self.scale = w * (altered / altered.sum() / shares)[y.astype(int)]

    def evaluated(self, node: Node) -> Node:
        if self.classes:
            risks = np.dot(node.counts, self.loss).tolist()
            node.risk = min(risks)
            node.value = next(
                at for at, risk in enumerate(risks) if risk <= node.risk * (1 + 1e-14)
            )
        return node

    def errors(self, rows: Array, value: float) -> Array:
        y = self.y[rows]
        return self.held_out_loss[y.astype(int), int(value)] if self.classes else (y - value) ** 2


class _Growth:
    """A node is split only while a bound on its complexity says that the split could survive."""

    def __init__(self, problem: Problem, keys: Array, price: float | None, detailed: bool) -> None:
        self.problem, self.control, self.detailed = problem, problem.control, detailed
        self.grower = Grower(
            problem.x, keys, problem.y, problem.w, problem.classes, problem.criterion,
            int(self.control.minbucket), problem.scale,
        )  # fmt: skip
        self.root = problem.evaluated(self.grower.node(1, 0, keys.shape[1]))
        self.price = self.control.cp * self.root.risk if price is None else price
        self._extend(self.root, 0, self.root.risk)
        for node in self.root.walk():
            for child in node.children:
                child.complexity = min(child.complexity, node.complexity)

    def _split(self, node: Node, start: int) -> tuple[int, int] | None:
        problem, control, grower = self.problem, self.control, self.grower
        most = 1 + int(control.maxcompete) * self.detailed
        floor = 1e-10 * (1 if problem.classes else node.risk)
        node.splits = grower.splits(start, start + node.size, floor, most, problem.costs)
        if not node.splits:
            return None
        if not (self.detailed or problem.incomplete):
            middle, stop = grower.divide(node, start)
            node.default_side = int(np.sign(stop + start - 2 * middle)) * (control.usesurrogate > 1)
            return middle, stop
        found = grower.surrogates(
            node, start, int(control.maxsurrogate), control.surrogatestyle == 1
        )
        rows = grower.rows(start, start + node.size)
        side = node.splits[0].side_of(problem.x.values[node.splits[0].variable, rows])
        if control.usesurrogate > 1:
            node.default_side = int(np.sign(side @ problem.w[rows]))
        rows = rows[side == NEITHER]
        for at, split in enumerate(found if control.usesurrogate and len(rows) else ()):
            sent = split.side_of(problem.x.values[split.variable, rows]) != NEITHER
            found[at], rows = split._replace(tally=int(sent.sum())), rows[~sent]
        node.surrogates = found if control.usesurrogate else []
        ends = grower.divide(node, start)
        node.surrogates = found if control.usesurrogate or self.detailed else []
        return ends

    def _extend(self, node: Node, start: int, bound: float) -> tuple[int, float]:
        """Grow the subtree that is worth its price, and return its splits and its risk."""
        price, control = self.price, self.control
        node.complexity, limit = price, min(node.risk, bound)
        too_deep = node.number.bit_length() > control.maxdepth
        if node.size < control.minsplit or limit <= price or too_deep:
            return 0, node.risk
        if (ends := self._split(node, start)) is None:
            return 0, node.risk
        left = self.problem.evaluated(self.grower.node(2 * node.number, start, ends[0]))
        right = self.problem.evaluated(self.grower.node(2 * node.number + 1, *ends))
        splits, risk = self._extend(left, start, limit - price)
        limit = min(max((node.risk - risk) / (splits + 1), node.risk - left.risk), bound)
        below = {left: (splits, risk), right: self._extend(right, ends[0], limit - price)}

        def complexity() -> float:
            return (node.risk - (below[left][1] + below[right][1])) / (
                below[left][0] + below[right][0] + 1
            )

        for child in (left, right) if right.complexity > left.complexity else (right, left):
            if complexity() <= child.complexity:
                break
            below[child] = 0, child.risk  # it collapses before this node does
        node.complexity = complexity()
        if node.complexity <= price:
            node.splits, node.surrogates = [], []
            return 0, node.risk
        node.children = left, right
        return below[left][0] + below[right][0] + 1, below[left][1] + below[right][1]


def grow(problem: Problem) -> Node:
    return _Growth(problem, problem.keys.copy(), None, True).root


def complexity_table(root: Node, price: float) -> Array:
    """A row for each subtree: the price of a split at which it is best, its splits and its risk."""
    inner = [node for node in root.walk() if node.children]
    prices = np.array([node.complexity for node in inner])
    gains = np.array([node.risk - sum(child.risk for child in node.children) for node in inner])
    steps = np.unique([*prices, price if inner else root.complexity])[::-1]
    kept = prices > steps[:, None]
    return np.column_stack([steps, kept.sum(1), root.risk - kept @ gains])


def cross_validate(problem: Problem, prices: Array, price: float, folds: Array) -> Array:
    """The risk of each subtree on rows that it has not seen, and the standard error of that."""
    w, typical = problem.w, np.r_[10 * prices[0], np.sqrt(prices[1:] * prices[:-1])]
    sums, fold_of_key = np.zeros((len(prices), 2)), folds[problem.keys & ROW]
    for fold in tracked(np.unique(folds).tolist(), "rpart"):
        held, keys = np.flatnonzero(folds == fold), problem.keys[fold_of_key != fold]
        if not len(keys):
            continue
        share = 1 - w[held].sum() / w.sum()
        root = _Growth(problem, keys.reshape(len(problem.keys), -1), price * share, False).root
        scaled, reached = typical * share, {root: np.ones(len(prices), bool)}
        for node, rows in root.visits(problem.x.values, held):
            onward = reached[node] & (scaled < node.complexity) & bool(node.children)
            reached |= dict.fromkeys(node.children, onward)
            stranded = (
                rows[node.side_of(problem.x.values, rows) == NEITHER]
                if node.children and not node.default_side
                else rows[:0]
            )
            for steps, ending in ((reached[node] & ~onward, rows), (onward, stranded)):
                if len(ending) and steps.any():
                    errors = problem.errors(ending, node.value)
                    sums[steps] += errors @ w[ending], errors**2 @ w[ending]
    return np.column_stack(
        [sums[:, 0], np.sqrt(np.maximum(sums[:, 1] - sums[:, 0] ** 2 / w.sum(), 0))]
    )
