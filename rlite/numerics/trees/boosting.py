"""Friedman's stochastic gradient boosting. Each split has a third branch for missing values."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.quicksort import STACK
from rlite.numerics.trees.losses import (
    BERNOULLI,
    GAUSSIAN,
    LAPLACE,
    MULTINOMIAL,
    POISSON,
    class_share,
    deviance,
    location,
    slope,
)
from rlite.numerics.trees.splits import (
    BY_MEAN,
    LEFT,
    NEITHER,
    RIGHT,
    ROW,
    SQUARES,
    Predictors,
    best_split,
    bring_forward,
    count_present,
    mark_sides,
    midpoint,
    select_rows,
    totals,
)

# The fields of a node. A leaf's variable is -1. A factor's cut is where its sides are kept.
VARIABLE, CUT, LEFT_NODE, RIGHT_NODE, MISSING_NODE, GAIN, WEIGHT, PREDICTION = range(8)
FIELDS = 8
# What else is known of a node while its tree grows.
_START, _STOP, _TOTAL, _BEST, _SIZE, _CURVATURE, _LEFT_TOTAL, _RIGHT_TOTAL = range(8)
_NOTES = 8
_DRAWS_AT_ONCE = 200_000


class Ensemble(NamedTuple):
    nodes: Floats  # by tree, node and field
    sides: Ints  # of the levels in splits on factors


class Settings(NamedTuple):
    loss: int
    alpha: float
    classes: int  # each has a tree in every round; 1 unless the loss is multinomial
    rounds: int
    splits: int
    least: int
    shrinkage: float
    bag_fraction: float
    trends: Ints


@kernel
def _leaf(tree: Floats, sides: Ints, x: Floats, levels: Ints, row: int) -> int:
    rows, at = len(x) // len(levels), 0
    while tree[at + VARIABLE] >= 0:
        column = int(tree[at + VARIABLE])
        value = x[column * rows + row]
        if math.isnan(value):
            way = NEITHER
        elif levels[column]:
            way = sides[int(tree[at + CUT]) + int(value)]
        else:
            way = LEFT if value < tree[at + CUT] else RIGHT
        at = FIELDS * int(
            tree[at + (MISSING_NODE if way == NEITHER else LEFT_NODE + (way + 1 >> 1))]
        )
    return at


@kernel
def _propose(node: Floats, note: Floats, kept: Ints, data: Any, response: Any, room: Any) -> None:
    """Find a leaf's best split. Its missing values add the gain of a group of their own."""
    keys, stride, x, levels, trends = data
    z, w, least = response
    start, stop, total, weight = int(note[_START]), int(note[_STOP]), note[_TOTAL], node[WEIGHT]
    for column in range(len(levels) if stop - start >= 2 * least else 0):
        own = keys[column * stride + start : column * stride + stop]
        present, bonus = count_present(own), 0.0
        lost, lost_weight = totals(own[present:], z, w)
        sums = total - lost, weight - lost_weight
        if lost_weight > 0 and sums[1] > 0:
            step = lost / lost_weight - sums[0] / sums[1]
            bonus = lost_weight * sums[1] * step * step / weight
        rule = (z, w, SQUARES, 0, least, 1.0, trends[column])
        gain, size = best_split(
            own[:present], levels[column], rule, sums, room, node[GAIN] - bonus, BY_MEAN
        )
        if size:
            node[GAIN], note[_BEST], note[_SIZE] = gain + bonus, column, size
            node[CUT] = 0.0 if levels[column] else midpoint(own, size, x[column * len(z) :])
            note[_LEFT_TOTAL], note[_RIGHT_TOTAL] = room[0][-2], room[0][-1]  # if on a factor
            for level in range(levels[column]):
                kept[level] = LEFT if room[2][level] == LEFT else RIGHT


@kernel
def _grow(tree: Floats, notes: Floats, pool: Any, data: Any, response: Any, room: Any) -> int:
    """Split the most promising leaf until the tree is full, and count the nodes."""
    keys, stride, _x, levels, _trends = data
    kept, side = pool
    z, w, spare, width = response[0], response[1], room[1], len(room[2])
    notes[_START], notes[_STOP], count, proposed = 0, stride, 1, 0
    total, weight = 0.0, 0.0
    for row in range(len(z)):
        total, weight = total + w[row] * z[row], weight + w[row]
    notes[_TOTAL], tree[WEIGHT], tree[VARIABLE] = total, weight, -1
    while count * FIELDS < len(tree):
        best, gain = 0, 0.0
        for at in range(count):
            node = tree[at * FIELDS :]
            if at >= proposed:
                _propose(node, notes[at * _NOTES :], kept[at * width :], data, response, room)
            if node[VARIABLE] < 0 and node[GAIN] > gain:
                best, gain = at, node[GAIN]
        if gain == 0:
            break
        node, note, proposed = tree[best * FIELDS :], notes[best * _NOTES :], count
        start, stop, column, size = (
            int(note[_START]),
            int(note[_STOP]),
            int(note[_BEST]),
            int(note[_SIZE]),
        )
        own = keys[column * stride + start : column * stride + stop]
        present = count_present(own)
        mark_sides(own, levels[column], size, kept[best * width :], side)
        last = (count + 3) * FIELDS == len(tree)
        for other in range(len(levels)):
            if not last or other in (0, column):
                part = keys[other * stride + start : other * stride + stop]
                bring_forward(part, side, LEFT, spare)
                if present < len(own):
                    bring_forward(part[size:], side, RIGHT, spare)
        node[VARIABLE] = column
        rest, rest_weight = note[_TOTAL], node[WEIGHT]
        for branch in (2, 0, 1):
            first = 0 if branch == 0 else size if branch == 1 else present
            end = size if branch == 0 else present if branch == 1 else len(own)
            child, about = tree[(count + branch) * FIELDS :], notes[(count + branch) * _NOTES :]
            about[_TOTAL], child[WEIGHT] = (
                (rest, rest_weight) if branch == 1 else totals(own[first:end], z, w)
            )
            if levels[column] and branch < 2:
                about[_TOTAL] = note[_LEFT_TOTAL + branch]
            about[_START], about[_STOP], child[VARIABLE] = start + first, start + end, -1
            node[LEFT_NODE + branch] = count + branch
            for key in own[first:end]:
                if branch != 1:
                    rest, rest_weight = (
                        rest - w[key & ROW] * z[key & ROW],
                        rest_weight - w[key & ROW],
                    )
        count += 3
    return count


@kernel
def _set_predictions(tree: Floats, notes: Floats, keys: Ints, response: Any, settings: Any) -> None:
    """Give each leaf its step. A missing branch with too few rows gets the mean of the others."""
    y, f, w, room = response
    loss, alpha, least, shrinkage = settings
    for at in range(len(tree) // FIELDS - 1, -1, -1):
        node, note = tree[at * FIELDS :], notes[at * _NOTES :]
        if node[VARIABLE] < 0:
            own = keys[int(note[_START]) : int(note[_STOP])]
            below = note[_CURVATURE]
            step = note[_TOTAL] / below if below > 0 else 0.0
            if loss >= LAPLACE and len(own) >= least:
                residuals, rows = room[0][: len(own)], room[1][STACK:]
                for place in range(len(own)):
                    rows[place] = own[place] & ROW
                    residuals[place] = y[rows[place]] - f[rows[place]]
                step = location(loss, alpha, residuals, rows, w, room[1])
            if loss == POISSON:
                step = math.log1p(step) if step > -1 + 1e-12 else -19.0
            node[PREDICTION] = node[CUT] = step * shrinkage
            node[LEFT_NODE] = node[RIGHT_NODE] = node[MISSING_NODE] = -1
            node[GAIN] = 0.0
            continue
        third = int(node[MISSING_NODE])
        missing, about = tree[third * FIELDS :], notes[third * _NOTES :]
        sparse = missing[VARIABLE] < 0 and about[_STOP] - about[_START] < least
        total, weight = 0.0, 0.0
        for child in range(third - 2, third if sparse else third + 1):
            total += tree[child * FIELDS + WEIGHT] * tree[child * FIELDS + PREDICTION]
            weight += tree[child * FIELDS + WEIGHT]
        node[PREDICTION] = total / weight
        if sparse:
            missing[PREDICTION] = missing[CUT] = node[PREDICTION]
            missing[WEIGHT] = missing[WEIGHT] or node[WEIGHT]


@kernel
def _add_tree(tree: Floats, pool: Any, data: Any, response: Any, room: Any, settings: Any) -> None:
    """Fit a tree to the working response and add it to `f`. Subsets go to `kept` from `first` on."""
    kept, first, side, notes, leaves = pool
    sorted_keys, keys, x, levels, trends = data
    y, f, z, w, curvature, residuals = response
    stride = select_rows(sorted_keys, w, keys) // len(levels)
    lists, is_mean = (keys, stride, x, levels, trends), settings[0] == GAUSSIAN
    used = _grow(tree, notes, (kept[first:], side), lists, (z, w, settings[2]), room)
    for at in range(used):
        if tree[at * FIELDS + VARIABLE] >= 0 and levels[int(tree[at * FIELDS + VARIABLE])]:
            tree[at * FIELDS + CUT] = first + at * len(room[2])
        notes[at * _NOTES + _CURVATURE] = tree[at * FIELDS + WEIGHT] if is_mean else 0.0
        notes[at * _NOTES + _TOTAL] *= 1.0 if is_mean else 0.0
    for row in range(len(y)):
        leaves[row] = _leaf(tree, kept, x, levels, row)
    for row in range(0 if is_mean else len(side)):
        note = notes[leaves[row] // FIELDS * _NOTES :]
        note[_TOTAL] += w[row] * z[row]
        note[_CURVATURE] += w[row] * curvature[row]
    _set_predictions(tree[: used * FIELDS], notes, keys, (y, f, w, (residuals, room[1])), settings)
    for row in range(len(y)):
        f[row] += tree[leaves[row] + PREDICTION]


@kernel
def _boost(
    nodes: Floats, errors: Floats, draws: Floats, kept: Ints, x: Floats, levels: Ints, trends: Ints,
    y: Floats, weights: Floats, f: Floats, sorted_keys: Ints, keys: Ints, side: Ints,
    leaves: Ints, scratch: Floats, work: Floats, spare: Ints, sides: Ints, loss: int, alpha: float,
    least: int, bag: int, shrinkage: float,
) -> None:  # fmt: skip
    """Add a round of trees for each run of draws. Rows past those in `side` only measure the error."""
    rows, training, count, classes = len(y), len(side), len(errors) // 3, len(f) // len(y)
    size = len(nodes) // (count * classes)
    z, w, curvature = scratch[:rows], scratch[rows : 2 * rows], scratch[2 * rows : 3 * rows]
    residuals, before = scratch[3 * rows : 4 * rows], scratch[4 * rows : 4 * rows + len(f)]
    notes = scratch[4 * rows + len(f) :]
    for number in range(count):
        wanted = bag
        for row in range(training):  # Knuth's selection sampling
            side[row] = 1 if draws[number * training + row] * (training - row) < wanted else 0
            wanted -= side[row]
            w[row] = weights[row] * side[row]
        for at in range(len(f)):
            before[at] = f[at]
        for group in range(classes):
            for row in range(training):
                if loss == MULTINOMIAL:
                    z[row] = (1.0 if y[row] == group else 0.0) - class_share(
                        before, rows, row, group
                    )
                    curvature[row] = abs(z[row]) * (1 - abs(z[row]))
                else:
                    z[row], curvature[row] = slope(loss, alpha, y[row], f[row])
            start = (number * classes + group) * size
            tree = nodes[start : start + size]
            _add_tree(
                tree, (kept, start // FIELDS * len(sides), side, notes, leaves),
                (sorted_keys, keys, x, levels, trends), (y, f[group * rows :], z, w, curvature, residuals),
                (work, spare, sides), (loss, alpha, least, shrinkage),
            )  # fmt: skip
        _measure(errors[3 * number :], (y, weights, w, training), before, f, work, (loss, alpha))


@kernel
def _measure(
    out: Floats, data: Any, before: Floats, f: Floats, work: Floats, settings: Any
) -> None:
    """Sum a round's training and test error, and average its gain outside the bag."""
    y, weights, w, training = data
    loss, alpha = settings
    rows, own, other, gain, outside = len(y), 0.0, 0.0, 0.0, 0.0
    for row in range(rows):
        is_out = row < training and w[row] == 0
        if loss == MULTINOMIAL:
            # GNU R reports the error from before the round, and counts twice all steps but the last.
            error, scores = (
                -math.log(class_share(before, rows, row, int(y[row]))),
                work[: len(f) // rows],
            )
            for group in range(len(scores)):
                step = f[group * rows + row] - before[group * rows + row]
                scores[group] = f[group * rows + row] + (step if group + 1 < len(scores) else 0.0)
            fall = error + math.log(class_share(scores, 1, 0, int(y[row])))
        else:
            error = deviance(loss, alpha, y[row], f[row])
            fall = deviance(loss, alpha, y[row], before[row]) - error if is_out else 0.0
        if row < training:
            own += weights[row] * error
        else:
            other += weights[row] * error
        share = weights[row] if is_out else 0.0
        gain, outside = gain + share * fall, outside + share
    out[0], out[1] = own, other
    out[2] = gain / outside * (0.5 if loss in (BERNOULLI, POISSON) else 1) if outside else math.nan


def boost(
    x: Predictors, y: Floats, w: Floats, f: Floats, training: int, settings: Settings,
    uniforms: Callable[[int], Floats], advance: Callable[[int], None],
) -> tuple[Ensemble, Floats]:  # fmt: skip
    """Update `f`, class by class, round by round.

    Also gives each round's training and test error, and its gain out of bag.
    """
    sorted_keys, classes = x.take(slice(training)).sorted_keys().ravel(), settings.classes
    nodes = np.zeros((settings.rounds * classes, 3 * settings.splits + 1, FIELDS))
    errors, (work, spare, sides) = np.zeros((settings.rounds, 3)), x.work_space(classes)
    keys, side = np.zeros(len(sorted_keys) + 1, np.int64), np.zeros(training, np.int64)
    scratch = np.zeros(4 * len(y) + len(f) + _NOTES * nodes.shape[1])
    spare, step = np.zeros(len(spare) + STACK, np.int64), max(_DRAWS_AT_ONCE // training, 1)
    subsets, filled, leaves = [], 0, np.zeros(len(y), np.int64)
    for first in range(0, settings.rounds, step):
        part, own = nodes[first * classes : (first + step) * classes], errors[first : first + step]
        kept = np.zeros(part[..., 0].size * len(sides), np.int64)
        _boost.compiled(
            part.ravel(), own.ravel(), uniforms(len(own) * training), kept, x.values.ravel(),
            x.levels, settings.trends, y, w, f, sorted_keys, keys, side, leaves, scratch, work, spare, sides,
            settings.loss, settings.alpha, max(settings.least, 1),
            int(settings.bag_fraction * training), settings.shrinkage,
        )  # fmt: skip
        on_factor = splits_on_factors(part, x.levels)
        subsets.append(kept.reshape(*on_factor.shape, -1)[on_factor].ravel())
        part[on_factor, CUT] = np.arange(filled, filled + len(subsets[-1]), len(sides))
        filled += len(subsets[-1])
        advance(len(own))
    errors[:, :2] /= w[:training].sum(), w[training:].sum() or np.nan
    return Ensemble(nodes, np.concatenate(subsets)), errors


def splits_on_factors(nodes: Floats, levels: Ints) -> Any:
    return (nodes[..., LEFT_NODE] > 0) & (levels[nodes[..., VARIABLE].astype(int)] > 0)


@kernel
def _add_trees(nodes: Floats, size: int, sides: Ints, x: Floats, levels: Ints, f: Floats) -> None:
    for first in range(0, len(nodes), size):
        tree = nodes[first:]
        for row in range(len(f)):
            f[row] += tree[_leaf(tree, sides, x, levels, row) + PREDICTION]


def add_trees(model: Ensemble, trees: slice, x: Predictors, f: Floats) -> None:
    nodes, size = model.nodes[trees].ravel(), model.nodes[0].size
    _add_trees.compiled(nodes, size, model.sides, x.values.ravel(), x.levels, f)


def partial_dependence(
    model: Ensemble, chosen: slice, levels: Ints, grid: dict[int, Floats]
) -> Floats:
    """The sum of the trees on a grid of some predictors, averaged over the others by node weight."""
    count = len(nodes := model.nodes[chosen])
    points = len(next(iter(grid.values())))
    result = np.zeros(points)
    for part in np.array_split(
        np.arange(count), max(count * points * nodes.shape[1] // 4_000_000, 1)
    ):
        share = np.zeros((len(part), nodes.shape[1], points))
        share[:, 0] = 1
        for at in range(nodes.shape[1]):
            node = nodes[part, at]
            leaf = node[:, LEFT_NODE] < 0
            result += node[leaf, PREDICTION] @ share[leaf, at]
            inner = np.flatnonzero(node[:, LEFT_NODE] > 0)
            node = node[inner]
            children = node[:, LEFT_NODE : MISSING_NODE + 1].astype(int)
            weights = nodes[part[inner, None], children, WEIGHT] * [1, 1, 0]
            ways = np.repeat((weights / weights.sum(1, keepdims=True))[..., None], points, 2)
            for column, values in grid.items():
                cuts = node[here := node[:, VARIABLE] == column, CUT][:, None]
                if levels[column]:
                    way = model.sides[(cuts + np.nan_to_num(values)).astype(int)]
                else:
                    way = np.where(values < cuts, LEFT, RIGHT)
                way[:, np.isnan(values)] = NEITHER
                ways[here] = way[:, None] == np.array([LEFT, RIGHT, NEITHER])[:, None]
            share[inner[:, None], children] = share[inner, at][:, None] * ways
    return result
