"""Choosing the splits of a tree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.numerics.joins import shell_order
from rlite.numerics.trees.partitioning import NEAR, Grower, Node, Split
from rlite.numerics.trees.splits import ENTROPY, GINI, LEFT, SQUARES, TIE, Predictors
from rlite.values import Array, RError


class Limits(NamedTuple):
    mincut: float
    minsize: float
    mindev: float


def _spread(counts: Array, totals: Array) -> Array:
    """Half the deviance of each row of class weights."""
    terms = np.column_stack([totals, counts])
    terms = terms * np.log(np.where(terms > 0, terms, 1))
    return terms[:, 0] - terms[:, 1:].sum(1)


class _Search:
    def __init__(
        self, x: Predictors, y: Array, w: Array, classes: int, least: int, gini: bool
    ) -> None:
        self.x, self.y, self.w, self.classes, self.least, self.gini = x, y, w, classes, least, gini
        criterion = GINI if gini else ENTROPY if classes else SQUARES
        self.grower = Grower(x, y, w, classes, criterion, least)
        self.is_skewed = gini or bool(np.ptp(w))
        self.has_gaps = bool(np.isnan(x.values).any())

    def best(self, node: Node, start: int, floor: float) -> Split | None:
        stop, width = start + node.size, len(self.x.levels)
        if not (self.is_skewed or self.has_gaps):
            top = max(gains := self.grower.gains(start, stop, floor, True))
            if top <= 0:
                return None
            tie = self.grower.tie if self.classes else NEAR
            splits = [
                self.grower.split_on(at) for at, gain in enumerate(gains) if gain * tie >= top
            ]
            if self.classes or len(splits) == 1:
                return splits[0]
            rows = self.grower.rows(start, stop)
            return min(splits, key=lambda split: self._rounded_deviance(split, rows))
        gains = self.grower.gains(start, stop, 0.0, False)
        best = None
        for variable in range(width):
            rows = self.grower.rows(start, stop, variable)
            rows = rows[~np.isnan(self.x.values[variable, rows])]
            split = self.grower.split_on(variable) if gains[variable] else None
            if self.is_skewed and not self.x.levels[variable]:
                split = self._skewed_cut(variable, rows)
            if split and (gain := split.gain + self._gain_of_parting(node, rows)) > floor:
                best, floor = split, gain * TIE
        return best

    def _rounded_deviance(self, split: Split, rows: Array) -> float:
        """The sum of squares that a split leaves, with the rounding by which GNU R decides ties."""
        values, y = self.x.values[split.variable, rows], self.y[rows]
        codes = np.unique(values, return_inverse=True)[1]
        if split.sides is None:
            y, size = y[shell_order(codes)], int((values < split.cut).sum())
            left = y[:size].cumsum()[-1]
        else:
            sums, counts = np.bincount(codes, y), np.bincount(codes)
            if len(sums) == 2:
                return (y * y).cumsum()[-1] - (sums * sums / counts).sum()
            order, side = np.argsort(sums / counts, kind="stable"), split.side_of(values)
            lower = side == side[codes == order[0]][0]
            size, left = lower.sum(), sums[order].cumsum()[len(np.unique(codes[lower])) - 1]
        right = y.cumsum()[-1] - left
        return (y * y).cumsum()[-1] - left * left / size - right * right / (len(y) - size)

    def _gain_of_parting(self, node: Node, rows: Array) -> float:
        """What the rows that have a value gain by leaving the others behind."""
        if len(rows) == node.size or self.gini:
            return 0.0
        y, w = self.y[rows], self.w[rows]
        if not self.classes:
            return float((w @ (y - node.value)) ** 2 / w.sum())
        counts = np.bincount(y.astype(int), w, self.classes)
        before, counts = np.array(node.counts)[counts > 0] / node.weight, counts[counts > 0]
        return float(counts @ np.log(counts / counts.sum() / before))

    def _skewed_cut(self, variable: int, rows: Array) -> Split | None:
        """The cut that GNU R takes, which in two cases need not be the best.

        By the Gini index, it scores the lowest cut by the purity of the right side. With weights,
        it totals the left side beyond that cut from the data's first weights, not the rows' own.
        """
        values, w = self.x.values[variable, rows], self.w[rows]
        sizes = np.flatnonzero(np.diff(values)) + 1
        if not len(sizes := sizes[(sizes >= self.least) & (sizes <= len(rows) - self.least)]):
            return None
        y = self.y[rows, None]
        table = np.cumsum(
            (y == np.arange(self.classes) if self.classes else y) * w[:, None], axis=0
        )
        left, whole, total = table[sizes - 1], table[-1:], w.sum()
        weight = np.cumsum(np.r_[w[: sizes[0]], self.w[sizes[0] : len(w)]])[sizes - 1]
        if self.gini:
            right = ((whole - left) ** 2).sum(1) / (total - weight)
            after = np.r_[right[0], (total - (left**2).sum(1) / weight - right)[1:]]
            gains = total - (whole**2).sum() / total - after
        elif not self.classes:
            gains = (left**2).T / weight + ((whole - left) ** 2).T / (total - weight)
            gains = (gains - whole**2 / total)[0]
        else:
            gains = (
                _spread(whole, total)
                - _spread(left, weight)
                - _spread(whole - left, total - weight)
            )
        gains = np.nan_to_num(gains, nan=0, posinf=0)
        size = sizes[at := int(np.argmax(gains >= gains.max() - 1e-12 * total))]
        return Split(variable, gains[at], values[size - 1 : size + 1].mean(), LEFT)


def _oriented(split: Split, classes: int) -> Split:
    """Low values go left; so does the first level, unless the levels were ordered by their means."""
    if split.sides is None:
        return split._replace(below=LEFT)
    present = split.sides[split.sides != 0]
    if classes > 2 or len(present) == 2:
        return split._replace(sides=-split.sides * present[0])
    return split


def grow(
    x: Predictors,
    y: Array,
    w: Array,
    classes: int,
    level_counts: list[int],
    limits: Limits,
    gini: bool,
) -> Node:
    """`level_counts` includes the factors that are cut in order."""
    gini = gini and classes > 0
    search = _Search(x, y, w, classes, int(limits.mincut), gini)
    grower = search.grower

    def described(number: int, start: int, stop: int, favourite: int) -> Node:
        node = grower.node(number, start, stop)
        if classes:
            counts, most = node.counts, max(node.counts)
            node.value = favourite if counts[favourite] == most else counts.index(most)
        return node

    root = described(1, 0, len(y), 0)
    target, pending, place = max(limits.mindev, 1e-12) * root.risk, [(root, 0)], -1
    while pending:
        (node, start), place = pending.pop(), place + 1
        if node.weight < limits.minsize or node.risk <= (0 if gini else target):
            continue
        floor = 1e-9 if gini else target / (2 if classes else 1)
        if not (split := search.best(node, start, floor)):
            continue
        if node.number >= 2**30:
            raise RError("maximum depth reached")
        node.split = _oriented(split, classes)
        if split.sides is None and (count := level_counts[split.variable]):
            codes, present = (
                np.arange(float(count)),
                x.values[split.variable, grower.rows(start, start + node.size)],
            )
            node.split = split._replace(sides=node.split.side_of(codes) * np.isin(codes, present))
        middle, stop = grower.divide(node, start)
        # Where classes tie, GNU R favours that of the data row with the parent's place in the frame.
        favourite = int(y[place % len(y)]) if classes else 0
        left = described(2 * node.number, start, middle, favourite)
        right = described(2 * node.number + 1, middle, stop, favourite)
        node.children = left, right
        pending += (right, middle), (left, start)
    return root
