"""Breiman's random forests. Trees grow one after another, from R's own stream of random numbers."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Bytes, Floats, Int32s, Ints, UInt32s, kernel
from rlite.numerics.quicksort import STACK, quicksort
from rlite.numerics.random.generators import uniform
from rlite.numerics.trees.forest_classes import grow_class_tree
from rlite.numerics.trees.forest_nodes import DIGITS, draw_from
from rlite.numerics.trees.forest_numbers import MOST_LEVELS, grow_number_tree
from rlite.numerics.trees.forest_votes import Trees, child_of
from rlite.numerics.trees.splits import ROW, Predictors, select_rows

# With more predictors than this for each one tried, sorting afresh beats keeping all in order.
_KEPT_SORTED = 14
_SMALL = 5  # so does it for a node of so many rows, times that ratio
_MOST_ATTEMPTS = 31  # at a bag with two classes in it
_MOST_STUMPS = 500


class Bagging(NamedTuple):
    members: Ints  # the rows, stratum by stratum
    ends: Ints  # of each stratum among them
    sizes: Ints  # how many to draw from each
    chances: Floats  # of each row; empty if they are equal
    replace: bool


class Settings(NamedTuple):
    classes: int
    tried: int
    leaf_size: int
    most_nodes: int
    class_weights: Floats


@kernel
def _draw_by_chance(
    chances: Floats, bounds: Floats, drawn: Ints, replace: bool, state: Any
) -> None:
    total = 0.0
    for row in range(len(chances)):
        total += chances[row]
        bounds[row] = total if replace else chances[row]
    for at in range(len(drawn)):
        target, low, high = uniform(state) * total, 0, len(chances) - 1
        while low < high:
            if replace:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if bounds[middle] < target else (low, middle)
            elif bounds[low] < target:
                low, target = low + 1, target - bounds[low]
            else:
                break
        drawn[at] = low
        if not replace:
            total, bounds[low] = total - bounds[low], 0.0


@kernel
def _draw_bag(
    members: Ints, ends: Ints, sizes: Ints, chances: Floats, replace: bool, drawn: Ints,
    pool: Ints, work: Floats, state: UInt32s,
) -> None:  # fmt: skip
    if len(chances):
        _draw_by_chance(chances, work, drawn, replace, state)
        return
    start, filled = 0, 0
    for stratum in range(len(ends)):
        size = ends[stratum] - start
        for at in range(size):
            pool[at] = members[start + at]
        for turn in range(sizes[stratum]):
            drawn[filled + turn] = (
                pool[int(uniform(state) * size)] if replace else draw_from(pool, size - turn, state)
            )
        start, filled = ends[stratum], filled + sizes[stratum]


@kernel
def _weigh_bag(
    drawn: Ints,
    groups: Int32s,
    class_weights: Floats,
    times: Int32s,
    w: Floats,
    populations: Floats,
) -> int:
    """Note how often each row was drawn and what it weighs, and count the classes that occur."""
    for row in range(len(w)):
        times[row], w[row] = 0, 0.0
    for group in range(len(class_weights)):
        populations[group] = 0.0
    present = 0
    for row in drawn:
        present += 1 if populations[groups[row]] == 0 else 0
        times[row] += 1
        w[row] += class_weights[groups[row]]
        populations[groups[row]] += class_weights[groups[row]]
    return present


@kernel
def _grow(
    variable: Int32s, left: Int32s, cut: Floats, value: Floats, x: Floats, levels: Ints,
    y: Floats, groups: Int32s, w: Floats, gains: Floats, keys: Ints, cases: Ints, places: Ints,
    sorted_keys: Ints, room: Ints, spans: Ints, goes_left: Bytes, columns: Ints, work: Floats,
    spare: Ints, drawn: Ints, bags: Ints, populations: Floats, state: UInt32s,
    small: int, tried: int, leaf_size: int, classes: int,
) -> int:  # fmt: skip
    rows, size = len(y), 0
    for row in range(rows):
        cases[size] = row
        size += 1 if w[row] > 0 else 0
    for column in range(len(levels) if size > small else 0):
        if levels[column] == 0:
            select_rows(sorted_keys[column * rows : (column + 1) * rows], w, keys[column * size :])
    tree, lists = (
        (variable, left, cut, value),
        (keys, cases[:size], places, sorted_keys, room, small),
    )
    notes, limits = (spans, goes_left, columns, work, spare), (tried, leaf_size, classes)
    if classes:
        data = (x, levels, groups, w, gains)
        return grow_class_tree(tree, data, lists, notes, limits, populations, state)
    for at in range(len(drawn)):
        bags[at] = drawn[at]
    return grow_number_tree(
        tree, (x, levels, y, w, gains), lists, notes, limits, (drawn, bags), state
    )


@kernel
def _sort_columns(values: Floats, order: Ints, stack: Ints, rows: int) -> None:
    for first in range(0, len(values), rows):
        quicksort(values[first : first + rows], order[first:], stack)


@kernel
def _scramble(x: Floats, rows: int, state: UInt32s) -> None:
    for row in range(rows // 2, rows):
        for first in range(0, len(x), rows):
            x[first + row] = x[first + int(uniform(state) * (rows // 2))]


def _sorted_keys(x: Predictors) -> Ints:
    values, rows = x.values.copy(), x.values.shape[1]
    keys = np.tile(np.arange(rows), (len(values), 1))
    _sort_columns.compiled(values.ravel(), keys.ravel(), np.empty(STACK, np.int64), rows)
    keys[:, 1:] |= np.cumsum(values[:, 1:] != values[:, :-1], axis=1) << 32
    return keys


class Grower:
    """Grows one tree at a time into `tree`. `y` holds centred numbers, or classes from zero."""

    def __init__(
        self, x: Predictors, y: Floats, bagging: Bagging, settings: Settings, state: UInt32s
    ) -> None:
        (width, rows), classes, size = x.values.shape, settings.classes, int(bagging.sizes.sum())
        nodes, longest = settings.most_nodes, max(rows, size) + 1

        def ints(count: int) -> Ints:
            return np.zeros(count, np.int64)

        self._x, self._state, self._patience = x, state, _MOST_STUMPS if classes else 0
        sorted_keys, places = self._orders = np.empty((2, width, rows), np.int64)
        self._sort()
        share = np.count_nonzero(x.levels == 0) / settings.tried
        small = rows if share > _KEPT_SORTED else int(_SMALL * share)
        self.tree = Trees(*np.zeros((2, nodes), np.int32), *np.zeros((2, nodes)))
        self.times, self.gains = np.zeros(rows, np.int32), np.zeros(width)
        self._classes, self._is_stratified = classes, len(bagging.ends) > 1
        groups, drawn, w = (y * bool(classes)).astype(np.int32), ints(size), np.zeros(rows)
        work, spare = np.zeros(longest + MOST_LEVELS * (classes + 2)), ints(longest + 2 * STACK)
        populations = np.zeros(nodes * classes + 1)
        self._draw = _draw_bag.bound(*bagging, drawn, spare, work, state)
        self._weigh = _weigh_bag.bound(
            drawn, groups, settings.class_weights, self.times, w, populations
        )
        self._grow = _grow.bound(
            *self.tree, x.values.ravel(), x.levels, y, groups, w, self.gains,
            ints(rows * width * (small < rows) + 1), ints(rows + 1), places.ravel(),
            sorted_keys.ravel(), ints(2 * rows + DIGITS), ints(4 * nodes), np.zeros(rows, np.uint8),
            ints(width), work, spare, drawn, ints(size), populations, state,
            small, settings.tried, settings.leaf_size, classes,
        )  # fmt: skip

    def _sort(self) -> None:
        keys, places = self._orders
        keys[:] = _sorted_keys(self._x)
        np.put_along_axis(places, keys & ROW, np.arange(keys.shape[1]), 1)

    def scramble(self) -> None:
        """Refill the second half of the rows with values drawn from each column of the first."""
        _scramble.compiled(self._x.values.ravel(), self._x.values.shape[1], self._state)
        self._sort()

    def grow(self) -> int:
        """Draw a bag and grow its tree. Gives the number of nodes: 0 if bags keep having one class.

        A classification tree that cannot split is drawn again, until that proves hopeless.
        """
        while (nodes := self._attempt()) == 1 and self._patience:
            self._patience -= 1
        self._patience = self._patience and _MOST_STUMPS
        return nodes

    def _attempt(self) -> int:
        for _ in range(_MOST_ATTEMPTS):
            self._draw()
            if self._weigh() > 1 or not self._classes or self._is_stratified:
                return self._grow()
        return 0


@kernel
def _shuffled_leaf(tree: Any, x: Floats, levels: Ints, row: int, swap: Any) -> tuple[int, int]:
    """The leaf of a row that takes one variable from another row, and a bit for each one met."""
    variable, rows, node, met = tree[0], len(x) // len(levels), 0, 0
    while variable[node]:
        column = variable[node] - 1
        met |= 1 << column % 62
        value = x[column * rows + (swap[1] if column == swap[0] else row)]
        node = child_of(tree, node, value, levels)
    return node, met


@kernel
def _shuffle_each(
    variable: Int32s, left: Int32s, cut: Floats, value: Floats, x: Floats, levels: Ints, y: Floats,
    leaves: Int32s, notes: Ints, local: Floats, state: UInt32s, classes: int, repeats: int,
    nodes: int, rows: Ints, harm: Floats,
) -> None:  # fmt: skip
    tree, size = (variable, left, cut), len(rows)
    met, partners, used = notes[:size], notes[size : 2 * size], notes[2 * size :]
    for column in range(len(levels) + 1):
        used[column] = 0
    for column in variable[:nodes]:
        used[column] = 1
    for at in range(size):
        met[at] = _shuffled_leaf(tree, x, levels, rows[at], (-1, 0))[1]
    for column in range(len(levels)):
        out = harm[column * (classes + 1) :]
        for at in range(size):
            partners[at] = rows[at]
        for _ in range(repeats * used[column + 1]):
            for remaining in range(size, 0, -1):
                draw_from(partners, remaining, state)
            for at in range(size):
                if not met[at] >> column % 62 & 1:
                    continue
                row = rows[at]
                changed = value[_shuffled_leaf(tree, x, levels, row, (column, partners[at]))[0]]
                before = value[leaves[row]]
                if classes:
                    loss = (1.0 if before == y[row] + 1 else 0.0) - (changed == y[row] + 1)
                    out[int(y[row])] += loss
                    own = 0.0 if changed == before else -1.0 if loss < 0 else 1.0
                else:
                    own = loss = (changed - before) * (changed + before - 2 * y[row]) / repeats
                out[classes] += loss
                if len(local):
                    local[column * len(y) + row] += own


class Shuffler:
    """Measures the loss that comes of shuffling each predictor among the rows outside the bag."""

    def __init__(
        self, tree: Trees, x: Predictors, y: Floats, leaves: Int32s, classes: int, repeats: int,
        by_row: bool, state: UInt32s,
    ) -> None:  # fmt: skip
        width, rows = x.values.shape
        self.local = np.zeros((width, rows * by_row))
        self._members = np.column_stack([y[:, None] == np.arange(classes), np.ones(rows)])
        self._sums = np.zeros((2, width, classes + 1))
        self._shuffle = _shuffle_each.bound(
            *tree, x.values.ravel(), x.levels, y, leaves, np.zeros(2 * rows + width + 1, np.int64),
            self.local.ravel(), state, classes, repeats,
        )  # fmt: skip

    def add(self, nodes: int, rows: Ints) -> None:
        harm = np.zeros(self._sums.shape[1:])
        self._shuffle(nodes, rows, harm.ravel())
        harm /= np.maximum(self._members[rows].sum(0), 1)
        self._sums += harm, harm * harm

    def summary(self, trees: int) -> tuple[Floats, Floats]:
        """By predictor and class (the last for all): the mean loss, and its standard error."""
        mean, squares = self._sums / trees
        return mean, np.sqrt(np.maximum(squares - mean * mean, 0) / trees)
