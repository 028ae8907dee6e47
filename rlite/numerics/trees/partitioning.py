"""Growing a single tree, node by node, with competing and surrogate splits."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Ints, Kernel, kernel
from rlite.numerics.trees.splits import (
    LEFT,
    NEITHER,
    RIGHT,
    ROW,
    SQUARES,
    TIE,
    Predictors,
    best_split,
    bring_forward,
    count_present,
    midpoint,
    totals,
)

_FIELDS = 5  # reported for each predictor: gain, cut, direction, count and adjusted agreement


class Split(NamedTuple):
    variable: int
    gain: float  # of a surrogate, its agreement
    cut: float
    below: int  # the side to which values below the cut go
    tally: int  # the rows that it sent on
    adjusted: float = 0.0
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
    complexity: float = 0.0
    splits: list[Split] = dataclasses.field(default_factory=list)  # the best, and its competitors
    surrogates: list[Split] = dataclasses.field(default_factory=list)
    default_side: int = NEITHER
    children: tuple[Node, ...] = ()

    def walk(self) -> Iterator[Node]:
        """The nodes, each before its children."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def side_of(self, x: Floats, rows: Ints) -> Ints:
        side = self.splits[0].side_of(x[self.splits[0].variable, rows])
        for split in self.surrogates:
            if side.all():
                return side
            side[side == NEITHER] = split.side_of(x[split.variable, rows[side == NEITHER]])
        side[side == NEITHER] = self.default_side
        return side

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
def _summarise(keys: Ints, y: Floats, w: Floats, counts: Floats, start: int, stop: int) -> None:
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
def _search(
    keys: Ints, x: Floats, levels: Ints, y: Floats, w: Floats, work: Floats, spare: Ints,
    sides: Ints, report: Floats, criterion: int, classes: int, least: int,
    start: int, stop: int, floor: float,
) -> None:  # fmt: skip
    """Report each predictor's best split. Its direction sends the lower mean to the left."""
    rule = (y, w, criterion, classes, least, TIE, 0)
    rows, stride, width = len(y), len(keys) // len(levels), len(sides) // len(levels)
    for variable in range(len(levels)):
        own = keys[variable * stride + start : variable * stride + stop]
        own, out = own[: count_present(own)], report[variable * _FIELDS :]
        own_sides, sums = sides[variable * width :], totals(own, y, w)
        room = (work, spare, own_sides, spare[:0])
        gain, size = best_split(own, levels[variable], rule, sums, room, floor)
        out[0], out[3] = gain if size else 0.0, len(own)
        if size == 0:
            continue
        out[1] = 0.0 if levels[variable] else midpoint(own, size, x[variable * rows :])
        total, weight = 0.0, 0.0
        for at in range(len(own) if levels[variable] else size):
            if levels[variable] == 0 or own_sides[own[at] >> 32] == LEFT:
                row = own[at] & ROW
                total, weight = total + w[row] * y[row], weight + w[row]
        out[2] = LEFT if total * (sums[1] - weight) < (sums[0] - total) * weight else RIGHT


@kernel
def _mimic_by_order(keys: Ints, side: Ints, w: Floats, sums: Any) -> tuple[float, int, int]:
    """The cut that sends most weight the primary split's way, with two rows or more on each side."""
    left, right, count = sums
    lead, passed, best, found, below = 0.0, 0, 0.0, 0, LEFT
    for at in range(1, len(keys)):
        row = keys[at - 1] & ROW
        lead, passed = lead - side[row] * w[row], passed + abs(side[row])
        if 2 <= passed <= count - 2 and keys[at] >> 32 != keys[at - 1] >> 32:
            if left - lead > best:
                best, found, below = left - lead, at, RIGHT
            if right + lead > best:
                best, found, below = right + lead, at, LEFT
    return best, found, below


@kernel
def _mimic_by_level(keys: Ints, side: Ints, w: Floats, sides: Ints, usual: int) -> float:
    """Send each level where most of it goes."""
    for level in range(len(sides)):
        sides[level] = NEITHER
    agreed, hits, misses, left, right, lefts, rights = 0.0, 0, 0, 0.0, 0.0, 0, 0
    for at in range(len(keys)):
        row = keys[at] & ROW
        if side[row] == LEFT:
            left, lefts = left + w[row], lefts + 1
        elif side[row] == RIGHT:
            right, rights = right + w[row], rights + 1
        if lefts + rights and (at + 1 == len(keys) or keys[at + 1] >> 32 != keys[at] >> 32):
            chosen = LEFT if left > right else RIGHT if right > left else usual
            sides[keys[at] >> 32], agreed = chosen, agreed + max(left, right)
            hits += lefts if chosen == LEFT else rights
            misses += rights if chosen == LEFT else lefts
            left, right, lefts, rights = 0.0, 0.0, 0, 0
    return agreed if hits > 1 and misses > 1 else 0.0


@kernel
def _side_weights(keys: Ints, side: Ints, w: Floats) -> tuple[float, float, int]:
    left, right, count = 0.0, 0.0, 0
    for key in keys:
        way = side[key & ROW]
        left += w[key & ROW] if way == LEFT else 0.0
        right += w[key & ROW] if way == RIGHT else 0.0
        count += abs(way)
    return left, right, count


@kernel
def _search_surrogates(
    keys: Ints, x: Floats, levels: Ints, w: Floats, sides: Ints, side: Ints, report: Floats,
    start: int, stop: int, among_present: bool,
) -> None:  # fmt: skip
    rows, stride, width = len(w), len(keys) // len(levels), len(sides) // len(levels)
    whole = _side_weights(keys[start:stop], side, w)
    for variable in range(len(levels)):
        own = keys[variable * stride + start : variable * stride + stop]
        own, out = own[: count_present(own)], report[variable * _FIELDS :]
        sums = whole if len(own) == stop - start else _side_weights(own, side, w)
        if levels[variable]:
            own_sides = sides[variable * width : (variable + 1) * width]
            agreed = _mimic_by_level(own, side, w, own_sides, LEFT if sums[0] > sums[1] else RIGHT)
            out[2] = LEFT
        else:
            agreed, size, out[2] = _mimic_by_order(own, side, w, sums)
            out[1] = midpoint(own, size, x[variable * rows :]) if size else 0.0
        left, right, _count = sums if among_present else whole
        out[0], out[3], out[4] = 0.0, 0.0, 0.0
        if agreed > max(left, right) * (1 + 1e-10):
            out[0], out[4] = agreed / (left + right), (agreed - max(left, right)) / min(left, right)


@kernel
def _divide(keys: Ints, side: Ints, spare: Ints, stride: int, start: int, stop: int) -> None:
    for offset in range(0, len(keys), stride):
        own = keys[offset + start : offset + stop]
        bring_forward(own[bring_forward(own, side, LEFT, spare) :], side, RIGHT, spare)


class Grower:
    """Splits the nodes of one tree. A node is a span of the sorted keys.

    `y` holds numbers, or classes from zero. `scale` is the weight by which splits are judged.
    """

    def __init__(
        self, x: Predictors, keys: Ints, y: Floats, w: Floats, classes: int, criterion: int,
        least: int, scale: Floats | None = None,
    ) -> None:  # fmt: skip
        self.x, self.w, self.size = x, w, keys.shape[1]
        self._keys = flat = keys.ravel()
        work, spare, sides = x.work_space(classes)
        self._sides = np.zeros((len(keys), len(sides)), np.int64)
        self._report, self._summary = np.zeros((len(keys), _FIELDS)), np.zeros(3 + classes)
        self._side = side = np.zeros(len(y), np.int64)
        values, sides, report = x.values.ravel(), self._sides.ravel(), self._report.ravel()
        subsets = 2.0 ** min(x.levels.max(), 40) * (classes > 2)
        compiled = _search.for_work(40 * keys.size + 20 * subsets) is not _search.python

        def bound(routine: Kernel, *leading: Any) -> Callable[..., Any]:
            return routine.bound(*leading) if compiled else functools.partial(routine, *leading)

        centred = y - y.mean() if criterion == SQUARES else y
        self._summarise = bound(_summarise, flat, y, w, self._summary)
        self._search = bound(
            _search, flat, values, x.levels, centred, w if scale is None else scale, work, spare,
            sides, report, criterion, classes, max(least, 1),
        )  # fmt: skip
        self._surrogates = bound(_search_surrogates, flat, values, x.levels, w, sides, side, report)
        self._divide = bound(_divide, flat, side, spare, self.size)

    def node(self, number: int, start: int, stop: int) -> Node:
        """A leaf, with the mean and sum of squares of its rows, or the weights of their classes."""
        self._summarise(start, stop)
        weight, mean, squares, *counts = self._summary.tolist()
        return Node(number, stop - start, weight, squares, mean, counts)

    def _reported(self, most: int, costs: Any = 1.0, skip: int = -1) -> list[Split]:
        gains = (self._report[:, 0] / costs).tolist()
        found: list[Split] = []
        if skip >= 0:
            gains[skip] = 0.0
        while len(found) < most and (top := max(gains)) > 0:
            at = next(at for at, gain in enumerate(gains) if gain * TIE * TIE >= top)
            _, cut, below, count, adjusted = self._report[at].tolist()
            sides = (
                self._sides[at, :levels] * -int(below) if (levels := self.x.levels[at]) else None
            )
            found.append(Split(at, gains[at], cut, int(below), int(count), adjusted, sides))
            gains[at] = 0.0
        return found

    def splits(
        self, start: int, stop: int, floor: float, most: int, costs: Any = 1.0
    ) -> list[Split]:
        """The best splits on different predictors that gain more than `floor`, the best first."""
        self._search(start, stop, floor)
        return self._reported(most, costs)

    def rows(self, start: int, stop: int) -> Ints:
        return self._keys[start:stop] & ROW

    def surrogates(self, node: Node, start: int, most: int, among_present: bool) -> list[Split]:
        """The splits that agree with the node's own more often than its larger side does."""
        primary, rows = node.splits[0], self.rows(start, start + node.size)
        self._side[rows] = primary.side_of(self.x.values[primary.variable, rows])
        self._surrogates(start, start + node.size, among_present)
        return self._reported(most, skip=primary.variable)

    def divide(self, node: Node, start: int) -> tuple[int, int]:
        """Send the rows to the children, and return where each child's span ends."""
        rows = self.rows(start, start + node.size)
        self._side[rows] = side = node.side_of(self.x.values, rows)
        self._divide(start, start + node.size)
        return start + int(np.count_nonzero(side == LEFT)), start + int(np.count_nonzero(side))
