"""Sending rows down a forest's trees, and adding up what the trees say."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Int32s, Ints, UInt32s, kernel
from rlite.numerics.threads import in_threads
from rlite.numerics.trees.forest_classes import likeliest
from rlite.numerics.trees.splits import Predictors

_CELLS_IN_A_BLOCK = 128_000
_ABREAST = 8  # rows that descend together, so that each one's waits for memory overlap


class Trees(NamedTuple):
    """A row for each tree and a column for each node. Variables, children and classes count from one."""

    variable: Int32s  # 0 at a leaf
    left: Int32s  # the right child comes next
    cut: Floats  # for a factor, a bit for each level that goes left
    value: Floats


def joined(parts: list[Trees]) -> Trees:
    shape = sum(len(part.cut) for part in parts), max(part.cut.shape[1] for part in parts)
    whole, first = Trees(*(np.zeros(shape, field.dtype) for field in parts[0])), 0
    for part in parts:
        field: Any
        target: Any
        for target, field in zip(whole, part, strict=True):
            target[first : first + len(field), : field.shape[1]] = field
        first += len(part.cut)
    return whole


@kernel
def child_of(tree: Any, node: int, value: float, levels: Ints) -> int:
    variable, left, cut = tree[:3]
    if levels[variable[node] - 1]:
        return left[node] - (int(cut[node]) >> int(value) & 1)
    return left[node] - (1 if value <= cut[node] else 0)


@kernel
def descend(
    variable: Int32s, left: Int32s, cut: Floats, x: Floats, levels: Ints, rows: Ints, leaves: Int32s
) -> None:
    """Note the leaf of each of these rows."""
    size = len(x) // len(levels)
    for first in range(0, len(rows), _ABREAST):
        group, moving = rows[first : first + _ABREAST], True
        for row in group:
            leaves[row] = 0
        while moving:
            moving = False
            for row in group:
                node = leaves[row]
                if variable[node]:
                    value = x[(variable[node] - 1) * size + row]
                    leaves[row], moving = child_of((variable, left, cut), node, value, levels), True


@kernel
def _descend_each(
    variable: Int32s, left: Int32s, cut: Floats, x: Floats, levels: Ints, rows: Ints,
    leaves: Int32s, nodes: int,
) -> None:  # fmt: skip
    for number in range(len(cut) // nodes):
        at = number * nodes
        descend(variable[at:], left[at:], cut[at:], x, levels, rows, leaves[number * len(rows) :])


def leaves_of(trees: Trees, x: Predictors) -> Iterator[tuple[Int32s, Floats]]:
    """Block by block, a row for each tree: the leaf that each case reaches, and its value."""
    (count, nodes), rows = trees.cut.shape, np.arange(x.values.shape[1])
    step = max(_CELLS_IN_A_BLOCK // max(len(rows), 1), 1)
    routine = _descend_each.compiled

    def block(first: int) -> tuple[Int32s, Floats]:
        values: Any
        *shape, values = (field[first : first + step] for field in trees)
        leaves = np.zeros((len(values), len(rows)), np.int32)
        routine(*map(np.ravel, shape), x.values.ravel(), x.levels, rows, leaves.ravel(), nodes)
        return leaves, np.take_along_axis(values, leaves, 1)

    return in_threads(block, range(0, count, step)) if count > step else iter([block(0)])


@kernel
def choose_classes(
    votes: Floats, times: Floats, cutoff: Floats, verdict: Floats, scores: Floats, state: UInt32s
) -> None:
    """For each row that has votes, the class whose share most exceeds its cutoff."""
    classes = len(cutoff)
    for row in range(len(times)):
        if times[row] > 0:
            for group in range(classes):
                scores[group] = votes[row * classes + group] / times[row] / cutoff[group]
            verdict[row] = likeliest(scores, state)


@kernel
def _tally(
    votes: Floats, times: Floats, cutoff: Floats, verdict: Floats, scores: Floats, state: UInt32s,
    y: Floats, value: Floats, rows: Ints, leaves: Int32s, errors: Floats,
) -> None:  # fmt: skip
    classes = len(cutoff)
    for row in rows:
        times[row] += 1
        if classes:
            votes[row * classes + int(value[leaves[row]]) - 1] += 1
        else:
            votes[row] += value[leaves[row]]
            verdict[row] = votes[row] / times[row]
    if classes:
        choose_classes(votes, times, cutoff, verdict, scores, state)
    total, count = 0.0, 0
    for row in range(len(y)):
        miss = verdict[row] - y[row]
        if not math.isnan(miss):
            loss = (1.0 if miss else 0.0) if classes else miss * miss
            total, count = total + loss, count + 1
            if classes:
                errors[2 + 2 * int(y[row])] += loss
                errors[3 + 2 * int(y[row])] += 1
    errors[0], errors[1] = total, count


class Tally:
    """The running verdict of a forest on some rows, and its error after each tree."""

    def __init__(self, y: Floats, cutoff: Floats, trees: int, state: UInt32s) -> None:
        self.y, self.leaves = y, np.zeros(len(y), np.int32)
        self.votes = np.zeros((len(y), max(len(cutoff), 1)))
        self.times, self.verdict = np.zeros(len(y)), np.full(len(y), np.nan)
        self._sums = np.zeros((trees, 2 * len(cutoff) + 2))
        self._add = _tally.bound(
            self.votes.ravel(), self.times, cutoff, self.verdict, np.zeros(len(cutoff)), state, y
        )

    def add(self, number: int, values: Floats, rows: Ints) -> None:
        """Count a tree's `values` at the `leaves` of these rows."""
        self._add(values, rows, self.leaves, self._sums[number])

    def errors(self, trees: Any = slice(None)) -> Floats:
        """A row for each tree: the error over all rows, and then within each class."""
        return self._sums[trees, ::2] / self._sums[trees, 1::2]


@kernel
def add_shared_leaves(
    counts: Floats, rows: Ints, leaves: Int32s, columns: Ints, column_leaves: Int32s, chains: Ints
) -> None:
    """Add one to the cell of each row and column that share a leaf.

    `chains` has a zero for each column and each node, and is left so.
    """
    width = len(column_leaves)
    for column in columns:
        head = width + column_leaves[column]
        chains[column], chains[head] = chains[head], column + 1
    for row in rows:
        link = chains[width + leaves[row]]
        while link:
            counts[row * width + link - 1] += 1
            link = chains[link - 1]
    for column in columns:
        chains[width + column_leaves[column]] = 0


class Proximity:
    """How often each row has shared a leaf with each column."""

    def __init__(self, rows: int, columns: int, nodes: int) -> None:
        self.counts, self._chains = np.zeros((rows, columns)), np.zeros(columns + nodes, np.int64)

    def add(self, rows: Ints, leaves: Int32s, columns: Ints, column_leaves: Int32s) -> None:
        flat = self.counts.ravel()
        add_shared_leaves.compiled(flat, rows, leaves, columns, column_leaves, self._chains)
