"""Growing a single tree, node by node, for a caller that decides when to stop."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.trees.splits import (
    ENTROPY,
    LEFT,
    NEITHER,
    RIGHT,
    ROW,
    SQUARES,
    TIE,
    UNPARTED,
    Predictors,
    best_split,
    bring_forward,
    count_present,
    midpoint,
    totals,
)

REPORTED = 5  # reported for each predictor: gain, cut, direction, count and adjusted agreement
NEAR = 1 + 1e-9  # gains within this factor may be equal but for rounding


class Split(NamedTuple):
    variable: int
    gain: float
    cut: float
    below: int  # the side to which values below the cut go
    sides: Any = None  # of a factor's levels

    def side_of(self, values: Floats) -> Ints:
        absent = np.isnan(values)
        if self.sides is None:
            return np.where(absent, NEITHER, np.where(values < self.cut, self.below, -self.below))
        return np.append(self.sides, NEITHER)[np.where(absent, -1, values).astype(np.int64)]


@dataclasses.dataclass(slots=True, eq=False)
class Node:
    number: int  # the children of k are 2k and 2k + 1
    size: int = 0
    weight: float = 0.0
    risk: float = 0.0
    value: Any = 0.0
    counts: Any = None  # the weight of each class
    split: Any = None
    children: tuple[Node, ...] = ()

    def walk(self) -> Iterator[Node]:
        """The nodes, each before its children."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def side_of(self, x: Floats, rows: Ints) -> Ints:
        return self.split.side_of(x[self.split.variable, rows])

    def visits(self, x: Floats, rows: Ints | None = None) -> Iterator[tuple[Node, Ints]]:
        """Each node that some row reaches, with those rows, before its children."""
        pending = [(self, np.arange(x.shape[1]) if rows is None else rows)]
        while pending:
            node, here = pending.pop()
            yield node, here
            if node.children and len(here):
                side = node.side_of(x, here)
                pending += zip(
                    node.children, (here[side == LEFT], here[side == RIGHT]), strict=True
                )

    def destinations(self, x: Floats) -> Ints:
        """For each row, the position in `walk` of the last node that it reaches."""
        places = {node: at for at, node in enumerate(self.walk())}
        where = np.zeros(x.shape[1], np.int64)
        for node, rows in self.visits(x):
            where[rows] = places[node]
        return where


@kernel
def summarise(keys: Ints, y: Floats, w: Floats, counts: Floats, start: int, stop: int) -> None:
    """Fill `counts` with the weight, the mean, the sum of squares, and each class's weight."""
    total, weight = totals(keys[start:stop], y, w)
    for at in range(len(counts)):
        counts[at] = 0.0
    mean, squares = total / weight if weight > 0 else 0.0, 0.0
    for key in keys[start:stop]:
        row = key & ROW
        squares += w[row] * (y[row] - mean) * (y[row] - mean)
        if len(counts) > 3:
            counts[3 + int(y[row])] += w[row]
    counts[0], counts[1], counts[2] = weight, mean, squares


@kernel
def search(
    keys: Ints, x: Floats, levels: Ints, y: Floats, w: Floats, work: Floats, spare: Ints,
    sides: Ints, report: Floats, criterion: int, classes: int, least: int, tie: float,
    lineup: int, only_best: bool, start: int, stop: int, floor: float,
) -> None:  # fmt: skip
    """Report each predictor's best split. Its direction sends the lower mean to the left.

    With `only_best`, a predictor that falls short of those before it reports none.
    """
    rule = (y, w, criterion, classes, least, tie, 0)
    rows, stride, width = len(y), len(keys) // len(levels), len(sides) // len(levels)
    whole = totals(keys[start:stop], y, w)
    for variable in range(len(levels)):
        own = keys[variable * stride + start : variable * stride + stop]
        own, out = own[: count_present(own)], report[variable * REPORTED :]
        own_sides = sides[variable * width :]
        sums = whole if len(own) == stop - start else totals(own, y, w)
        room = (work, spare, own_sides)
        gain, size = best_split(own, levels[variable], rule, sums, room, floor, lineup)
        out[0], out[3] = gain if size else 0.0, len(own)
        if size == 0:
            continue
        floor = max(floor, gain / NEAR) if only_best else floor
        out[1] = 0.0 if levels[variable] else midpoint(own, size, x[variable * rows :])
        total, weight = 0.0, 0.0
        for at in range(len(own) if levels[variable] else size):
            if levels[variable] == 0 or own_sides[own[at] >> 32] == LEFT:
                row = own[at] & ROW
                total, weight = total + w[row] * y[row], weight + w[row]
        out[2] = LEFT if total * (sums[1] - weight) < (sums[0] - total) * weight else RIGHT


@kernel
def divide(keys: Ints, side: Ints, spare: Ints, stride: int, start: int, stop: int) -> None:
    for offset in range(0, len(keys), stride):
        own = keys[offset + start : offset + stop]
        bring_forward(own[bring_forward(own, side, LEFT, spare) :], side, RIGHT, spare)


@kernel
def _class_deviance(rows: Ints, y: Floats, w: Floats, summary: Floats, logs: Floats) -> float:
    total = 0.0
    for group in range(len(summary) - 3):
        logs[group] = math.log(summary[3 + group] / summary[0]) if summary[3 + group] else 0.0
    for row in rows:
        total += w[row] * logs[int(y[row])]
    return abs(2 * total)


@kernel
def _describe(
    rows: Ints, y: Floats, w: Floats, summary: Floats, work: Floats, start: int, stop: int
) -> None:
    summarise(rows, y, w, summary, start, stop)
    if len(summary) > 3:
        summary[2] = _class_deviance(rows[start:stop], y, w, summary, work)


class Grower:
    """Splits the nodes of one tree. A node is a span of the sorted keys.

    `y` holds numbers, or classes from zero. Deviances are summed in the order of the data, so
    that the same rows have the same deviance in every tree.
    """

    def __init__(
        self, x: Predictors, y: Floats, w: Floats, classes: int, criterion: int, least: int
    ) -> None:
        self.tie = 1.0 if criterion == ENTROPY else TIE**2
        self.x, width = x, len(x.levels)
        self._keys = np.vstack([x.sorted_keys(), np.arange(len(y))])
        work, spare, sides = x.work_space(classes)
        self._sides = np.zeros((width, len(sides)), np.int64)
        self._report, self._summary = np.zeros((width, REPORTED)), np.zeros(3 + classes)
        self._side = np.zeros(len(y), np.int64)
        centred = y - y.mean() if criterion == SQUARES else y
        self._describe = _describe.bound(self._keys[-1], y, w, self._summary, work)
        self._search = search.bound(
            self._keys[:-1].ravel(), x.values.ravel(), x.levels, centred, w, work, spare,
            self._sides.ravel(), self._report.ravel(), criterion, classes, max(least, 1), self.tie,
            UNPARTED,
        )  # fmt: skip
        self._divide = divide.bound(self._keys.ravel(), self._side, spare, len(y))

    def node(self, number: int, start: int, stop: int) -> Node:
        """A leaf, with the deviance of its rows and their mean, or the weights of their classes."""
        self._describe(start, stop)
        weight, mean, deviance, *counts = self._summary.tolist()
        return Node(number, stop - start, weight, deviance, mean, counts)

    def gains(self, start: int, stop: int, floor: float, only_best: bool) -> list[float]:
        """What each predictor's best split gains; 0 unless that is more than `floor`."""
        self._search(only_best, start, stop, floor)
        return self._report[:, 0].tolist()

    def split_on(self, variable: int) -> Split:
        """The split that `gains` last found for a predictor."""
        gain, cut, below = self._report[variable, :3].tolist()
        levels = self.x.levels[variable]
        sides = self._sides[variable, :levels] * -int(below) if levels else None
        return Split(variable, gain, cut, int(below), sides)

    def rows(self, start: int, stop: int, variable: int = -1) -> Ints:
        """In the order of a predictor, or else of the data."""
        return self._keys[variable, start:stop] & ROW

    def divide(self, node: Node, start: int) -> tuple[int, int]:
        """Send the rows to the children, and return where each child's span ends."""
        rows = self._keys[-1, start : start + node.size]
        self._side[rows] = side = node.side_of(self.x.values, rows)
        self._divide(start, start + node.size)
        return start + int(np.count_nonzero(side == LEFT)), start + int(np.count_nonzero(side))
