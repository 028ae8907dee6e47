"""Random forests. Trees grow in blocks, each from its own seed, so threads change nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Int32s, Ints, kernel
from rlite.numerics.threads import in_threads
from rlite.numerics.trees.splits import (
    GINI,
    LEFT,
    RIGHT,
    ROW,
    SQUARES,
    Predictors,
    best_split,
    bring_forward,
    mark_sides,
    midpoint,
    random_below,
    select_rows,
    totals,
)

_ROWS_IN_A_BLOCK = 16_000
# With more predictors than this for each one tried, sorting afresh beats keeping all in order.
_KEPT_SORTED = 12


class Trees(NamedTuple):
    """A row for each tree and a column for each node. Variables and children count from one."""

    variable: Int32s  # 0 at a leaf
    left: Int32s  # the right child comes next
    cut: Floats  # for a factor, a bit for each level that goes left
    value: Floats

    def flat(self) -> list[Any]:
        return [part.ravel() for part in self]


class Block(NamedTuple):
    trees: Trees
    in_bag: Floats  # a row for each tree: how often it drew each case
    predicted: Floats  # likewise, for the cases that it did not draw
    gains: Floats  # by predictor
    harm: Floats  # by tree, predictor and class (the last for all): the loss that shuffling adds


class Settings(NamedTuple):
    classes: int
    tried: int
    leaf_size: int
    most_nodes: int
    shuffle: bool


@kernel
def _sort(keys: Ints, spare: Ints, counts: Ints, ranks: int) -> None:
    """By rank: insertion for a few keys, or else a byte at a time."""
    if len(keys) <= 40:
        for filled in range(1, len(keys)):
            key, at = keys[filled], filled
            while at > 0 and keys[at - 1] > key:
                keys[at] = keys[at - 1]
                at -= 1
            keys[at] = key
        return
    shift = 32
    while ranks >> (shift - 32):
        for digit in range(257):
            counts[digit] = 0
        for at in range(len(keys)):
            spare[at] = keys[at]
            counts[(keys[at] >> shift & 255) + 1] += 1
        for digit in range(256):
            counts[digit + 1] += counts[digit]
        for key in spare[: len(keys)]:
            keys[counts[key >> shift & 255]] = key
            counts[key >> shift & 255] += 1
        shift += 8


@kernel
def _child(tree: Any, node: int, value: float, levels: Ints) -> int:
    variable, left, cut = tree[:3]
    if levels[variable[node] - 1]:
        return left[node] - (int(cut[node]) >> int(value) & 1)
    return left[node] - (1 if value <= cut[node] else 0)


@kernel
def _descend(tree: Any, x: Floats, levels: Ints, row: int, swap: Any) -> tuple[int, int]:
    """The leaf of a row that takes one variable from another row, and a bit for each one met."""
    variable, rows, node, met = tree[0], len(x) // len(levels), 0, 0
    while variable[node]:
        column = variable[node] - 1
        met |= 1 << column % 62
        node = _child(
            tree, node, x[column * rows + (swap[1] if column == swap[0] else row)], levels
        )
    return node, met


@kernel
def _leaf_value(keys: Ints, rule: Any, sums: Any, room: Any) -> tuple[float, bool]:
    """The mean or the commonest class, with ties drawn by lot, and whether all rows are alike."""
    y, w, _criterion, classes = rule[:4]
    counts, first, alike = room[0], y[keys[0] & ROW], True
    for key in keys:
        if y[key & ROW] != first:
            alike = False
            break
    if alike or classes == 0:
        return first if alike else sums[0] / sums[1], alike
    for group in range(classes):
        counts[group] = 0.0
    for key in keys:
        counts[int(y[key & ROW])] += w[key & ROW]
    best, ties = 0, 1
    for group in range(1, classes):
        if counts[group] >= counts[best]:
            ties = ties + 1 if counts[group] == counts[best] else 1
            best = group if random_below(room[3], ties) == 0 else best
    return float(best), False


@kernel
def _node_keys(lists: Any, column: int, span: Any, spare: Ints) -> Ints:
    """A node's keys in the order of one predictor."""
    keys, ranks, fresh, stride = lists
    start, stop = span
    if len(ranks) == 0:
        return keys[column * stride + start : column * stride + stop]
    rows, highest = len(fresh) - 257, 0
    for at in range(stop - start):
        row = keys[start + at] & ROW
        fresh[at] = ranks[column * rows + row] << 32 | row
        highest |= fresh[at] >> 32
    _sort(fresh[: stop - start], spare, fresh[rows:], highest)
    return fresh[: stop - start]


@kernel
def _grow(tree: Any, data: Any, lists: Any, rule: Any, room: Any, notes: Any, limits: Any) -> None:
    """Grow one tree, level by level."""
    variable, left, cut, value = tree
    x, levels, gains = data
    spans, side, columns = notes
    tried, leaf_size = limits
    keys, stride, classes = lists[0], lists[3], rule[3]
    _work, spare, sides, state = room
    spans[0], spans[1], count = 0, stride, 1
    for node in range(len(variable)):
        if node == count:
            break
        start, stop = span = spans[2 * node], spans[2 * node + 1]
        sums = totals(keys[start:stop], rule[0], rule[1])
        value[node], alike = _leaf_value(keys[start:stop], rule, sums, room)
        small = node > 0 and (stop - start if classes else sums[1]) <= leaf_size
        if alike or small or count + 2 > len(variable):
            continue
        best, chosen, size, subset = -1.0 if classes else 0.0, -1, 0, 0
        for turn in range(tried):
            pick = turn + random_below(state, len(levels) - turn)
            column = columns[pick]
            columns[pick], columns[turn] = columns[turn], column
            own = _node_keys(lists, column, span, spare)
            best, found = best_split(own, levels[column], rule, sums, room, best)
            if found:
                chosen, size, subset = column, found, 0
                for level in range(levels[column]):
                    subset |= (1 if sides[level] == LEFT else 0) << level
        if chosen < 0:
            continue
        own = _node_keys(lists, chosen, span, spare)
        for level in range(levels[chosen]):
            sides[level] = LEFT if subset >> level & 1 else RIGHT
        mark_sides(own, levels[chosen], size, sides, side)
        column_values = x[chosen * len(side) :]
        cut[node] = subset if levels[chosen] else midpoint(own, size, column_values)
        if levels[chosen] == 0 and cut[node] == column_values[own[size] & ROW]:
            cut[node] = column_values[own[size - 1] & ROW]
        for offset in range(0, stride if len(lists[1]) else stride * len(levels), stride):
            bring_forward(keys[offset + start : offset + stop], side, LEFT, spare)
        variable[node], left[node] = chosen + 1, count + 1
        gains[chosen] += 2 * best if classes == 2 else best
        spans[2 * count], spans[2 * count + 1] = start, start + size
        spans[2 * count + 2], spans[2 * count + 3] = start + size, stop
        count += 2


@kernel
def _shuffle_each(
    tree: Any, data: Any, outside: Any, classes: int, state: Ints, harm: Floats
) -> None:
    """Add up the loss that comes of shuffling each predictor among the rows outside the bag."""
    x, levels, y, predicted = data
    rows, met, partners = outside
    for column in range(len(levels)):
        out = harm[column * (classes + 1) :]
        for at in range(len(rows)):
            if not met[at] >> column % 62 & 1:
                continue
            pick = at + random_below(state, len(rows) - at)
            partners[at], partners[pick] = partners[pick], partners[at]
            row = rows[at]
            changed = tree[3][_descend(tree, x, levels, row, (column, partners[at]))[0]]
            if classes:
                loss = (1.0 if changed != y[row] else 0.0) - (1 if predicted[row] != y[row] else 0)
                out[int(y[row])] += loss
            else:
                loss = (changed - predicted[row]) * (changed + predicted[row] - 2 * y[row])
            out[classes] += loss


@kernel
def _grow_block(
    variable: Int32s, left: Int32s, cut: Floats, value: Floats, x: Floats, levels: Ints,
    y: Floats, weights: Floats, sorted_keys: Ints, ranks: Ints, keys: Ints, notes: Ints,
    work: Floats, spare: Ints, sides: Ints, state: Ints, predicted: Floats, gains: Floats,
    harm: Floats, classes: int, tried: int, leaf_size: int,
) -> None:  # fmt: skip
    rows, width = len(y), len(levels)
    count = len(weights) // rows
    nodes, cells = len(cut) // count, len(harm) // count
    side, fresh, columns = notes[:rows], notes[rows : 2 * rows + 257], notes[2 * rows + 257 :]
    spans = columns[width:]
    for column in range(width):
        columns[column] = column
    for number in range(count):
        a, b = number * nodes, (number + 1) * nodes
        tree = (variable[a:b], left[a:b], cut[a:b], value[a:b])
        w, own = weights[number * rows : (number + 1) * rows], predicted[number * rows :]
        stride = select_rows(sorted_keys[:rows], w, keys)
        if len(ranks) == 0:
            select_rows(sorted_keys[rows:], w, keys[stride:])
        # With two classes, the Gini index is twice the sum of squares.
        rule = (y, w, GINI if classes > 2 else SQUARES, classes, 1, 1.0, 0)
        _grow(
            tree, (x, levels, gains), (keys, ranks, fresh, stride), rule,
            (work, spare, sides, state), (spans, side, columns), (tried, leaf_size),
        )  # fmt: skip
        outside = 0
        for row in range(rows):
            if w[row] == 0:
                leaf, fresh[outside] = _descend(tree, x, levels, row, (-1, 0))
                own[row], side[outside], spare[outside] = value[a + leaf], row, row
                outside += 1
        if cells:
            lists = (side[:outside], fresh, spare)
            _shuffle_each(tree, (x, levels, y, own), lists, classes, state, harm[number * cells :])


def grow_forest(
    x: Predictors, y: Floats, scale: Floats, count: int, settings: Settings,
    draw_bags: Callable[[np.random.Generator, int], Floats], seed: list[int],
) -> Iterator[Block]:  # fmt: skip
    """Grow `count` trees. `draw_bags` says how often each of so many trees draws each row."""
    (width, rows), classes = x.values.shape, settings.classes
    sorted_keys = x.sorted_keys()
    ranks = np.zeros(sorted_keys.shape if width > _KEPT_SORTED * settings.tried else 0, np.int64)
    if ranks.size:
        np.put_along_axis(ranks, sorted_keys & ROW, sorted_keys >> 32, 1)
    step = max(_ROWS_IN_A_BLOCK // rows, 1)

    def block(first: int) -> Block:
        random, size = np.random.default_rng([*seed, first]), min(step, count - first)
        bags = draw_bags(random, size)
        nodes = min(2 * int(np.count_nonzero(bags, axis=1).max()) - 1, settings.most_nodes)
        trees = Trees(*np.zeros((2, size, nodes), np.int32), *np.zeros((2, size, nodes)))
        predicted, gains = np.zeros(bags.shape), np.zeros(width)
        harm = np.zeros((size, width * settings.shuffle, classes + 1))
        _grow_block.compiled(
            *trees.flat(), x.values.ravel(), x.levels, y, (bags * scale).ravel(),
            sorted_keys.ravel(), ranks.ravel(),
            np.empty((rows if ranks.size else rows * width) + 1, np.int64),
            np.empty(2 * rows + 257 + width + 2 * nodes, np.int64), *x.work_space(classes),
            random.integers(1 << 32, 1 << 60, 1), predicted.ravel(), gains, harm.ravel(),
            classes, settings.tried, settings.leaf_size,
        )  # fmt: skip
        if settings.shuffle:
            members = np.column_stack([y[:, None] == np.arange(classes), np.ones(rows)])
            harm /= np.maximum((bags == 0) @ members, 1)[:, None, :]
        used = int(trees.left.max()) + 1
        return Block(
            Trees._make(part[:, :used].copy() for part in trees), bags, predicted, gains, harm
        )

    _ = _grow_block.address  # compiled once, before the threads need it
    return in_threads(block, range(0, count, step))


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
def _find_leaves(
    variable: Int32s, left: Int32s, cut: Floats, x: Floats, levels: Ints, leaves: Int32s, nodes: int
) -> None:
    rows = len(x) // len(levels)
    for number in range(len(cut) // nodes):
        tree = (variable[number * nodes :], left[number * nodes :], cut[number * nodes :])
        for row in range(rows):
            leaves[number * rows + row] = _descend(tree, x, levels, row, (-1, 0))[0]


def leaves_of(trees: Trees, x: Predictors) -> Iterator[tuple[Int32s, Floats]]:
    """Block by block, a row for each tree: the leaf that each case reaches, and its value."""
    (count, nodes), rows = trees.cut.shape, x.values.shape[1]
    step = max(8 * _ROWS_IN_A_BLOCK // max(rows, 1), 1)

    def block(first: int) -> tuple[Int32s, Floats]:
        part = Trees._make(field[first : first + step] for field in trees)
        leaves = np.zeros((len(part.cut), rows), np.int32)
        _find_leaves.compiled(*part.flat()[:3], x.values.ravel(), x.levels, leaves.ravel(), nodes)
        return leaves, np.take_along_axis(part.value, leaves, 1)

    _ = _find_leaves.address
    return in_threads(block, range(0, count, step)) if count > step else iter([block(0)])


@kernel
def _tally(
    predicted: Floats, in_bag: Floats, y: Floats, cutoff: Floats, votes: Floats, times: Floats,
    verdict: Floats, errors: Floats, state: Ints,
) -> None:  # fmt: skip
    rows, classes = len(y), len(cutoff)
    for number in range(len(predicted) // rows):
        out = errors[2 * number * (classes + 1) :]
        for row in range(rows):
            if len(in_bag) == 0 or in_bag[number * rows + row] == 0:
                times[row] += 1
                if classes:
                    own, group = votes[row * classes :], int(predicted[number * rows + row])
                    own[group] += 1
                    held = int(verdict[row]) if times[row] > 1 else group
                    lead = own[group] / cutoff[group] - own[held] / cutoff[held]
                    verdict[row] = (
                        group if lead > 0 or (lead == 0 and random_below(state, 2)) else held
                    )
                else:
                    votes[row] += predicted[number * rows + row]
                    verdict[row] = votes[row] / times[row]
            if times[row] > 0 and not math.isnan(y[row]):
                miss = verdict[row] - y[row]
                loss = (1.0 if miss else 0.0) if classes else miss * miss
                out[0], out[1] = out[0] + loss, out[1] + 1
                if classes:
                    out[2 + 2 * int(y[row])] += loss
                    out[3 + 2 * int(y[row])] += 1


class Tally:
    """The running verdict of a forest on some rows, and its error after each tree."""

    def __init__(self, y: Floats, cutoff: Floats, seed: int) -> None:
        self.y, self.cutoff = y, cutoff
        self.votes = np.zeros((len(y), max(len(cutoff), 1)))
        self.times, self.verdict = np.zeros(len(y)), np.full(len(y), np.nan)
        self._errors: list[Floats] = []
        self._state = np.random.default_rng(seed).integers(1 << 32, 1 << 60, 1)

    def add(self, predicted: Floats, in_bag: Floats | None = None) -> None:
        sums = np.zeros((len(predicted), len(self.cutoff) + 1, 2))
        if len(self.y):
            _tally.compiled(
                predicted.ravel(), np.zeros(0) if in_bag is None else in_bag.ravel(), self.y,
                self.cutoff, self.votes.ravel(), self.times, self.verdict, sums.ravel(), self._state,
            )  # fmt: skip
        self._errors.append(sums[..., 0] / np.where(sums[..., 1] > 0, sums[..., 1], np.nan))

    def errors(self) -> Floats:
        """A row for each tree: the error over all rows, and then within each class."""
        return np.concatenate(self._errors)
