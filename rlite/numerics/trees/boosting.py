"""Friedman's stochastic gradient boosting. Each split has a third branch for missing values."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.trees.splits import (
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

LOSSES = ("gaussian", "bernoulli", "poisson", "adaboost")
_GAUSSIAN, _BERNOULLI, _POISSON, _ADABOOST = range(4)
# The fields of a node. A leaf's variable is -1. A factor's cut is where its sides are kept.
VARIABLE, CUT, LEFT_NODE, RIGHT_NODE, MISSING_NODE, GAIN, WEIGHT, PREDICTION = range(8)
FIELDS = 8
# What else is known of a node while its tree grows.
_START, _STOP, _TOTAL, _BEST, _SIZE = range(5)
_NOTES = 5
_DRAWS_AT_ONCE = 200_000


class Ensemble(NamedTuple):
    nodes: Floats  # by tree, node and field
    sides: Ints  # of the levels in splits on factors


class Settings(NamedTuple):
    loss: int
    trees: int
    splits: int
    least: int
    shrinkage: float
    bag_fraction: float
    trends: Ints


@kernel
def _deviance(loss: int, y: float, f: float) -> float:
    if loss == _GAUSSIAN:
        return (y - f) * (y - f)
    if loss == _ADABOOST:
        return math.exp(-(2 * y - 1) * f)
    return -2 * (y * f - (math.exp(f) if loss == _POISSON else math.log(1 + math.exp(f))))


@kernel
def _slope(loss: int, y: float, f: float) -> tuple[float, float]:
    """The working response, and the curvature by which Newton's step divides it."""
    if loss == _GAUSSIAN:
        return y - f, 1.0
    if loss == _ADABOOST:
        return (2 * y - 1) * math.exp(-(2 * y - 1) * f), math.exp(-(2 * y - 1) * f)
    mean = math.exp(f) if loss == _POISSON else 1 / (1 + math.exp(-f))
    return y - mean, mean if loss == _POISSON else mean * (1 - mean)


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
        gain, size = best_split(own[:present], levels[column], rule, sums, room, node[GAIN] - bonus)
        if size:
            node[GAIN], note[_BEST], note[_SIZE] = gain + bonus, column, size
            node[CUT] = 0.0 if levels[column] else midpoint(own, size, x[column * len(z) :])
            for level in range(levels[column]):
                kept[level] = room[2][level]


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
    _z, w, curvature = response
    loss, least, shrinkage = settings
    for at in range(len(tree) // FIELDS - 1, -1, -1):
        node, note = tree[at * FIELDS :], notes[at * _NOTES :]
        if node[VARIABLE] < 0:
            below = totals(keys[int(note[_START]) : int(note[_STOP])], curvature, w)[0]
            step = note[_TOTAL] / below if below > 0 else 0.0
            if loss == _POISSON:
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
def _boost(
    nodes: Floats, errors: Floats, draws: Floats, kept: Ints, x: Floats, levels: Ints, trends: Ints,
    y: Floats, weights: Floats, f: Floats, sorted_keys: Ints, keys: Ints, side: Ints,
    scratch: Floats, work: Floats, spare: Ints, sides: Ints, loss: int, least: int, bag: int,
    shrinkage: float,
) -> None:  # fmt: skip
    """Add a tree for each run of draws. Rows past those in `side` only measure the error."""
    rows, training, count = len(y), len(side), len(errors) // 3
    size = len(nodes) // count
    z, w, curvature = scratch[:rows], scratch[rows : 2 * rows], scratch[2 * rows : 3 * rows]
    notes = scratch[3 * rows :]
    for number in range(count):
        wanted = bag
        for row in range(training):  # Knuth's selection sampling
            side[row] = 1 if draws[number * training + row] * (training - row) < wanted else 0
            wanted -= side[row]
            w[row] = weights[row] * side[row]
            z[row], curvature[row] = _slope(loss, y[row], f[row])
        stride = select_rows(sorted_keys, w, keys) // len(levels)
        tree, first = (
            nodes[number * size : (number + 1) * size],
            number * size // FIELDS * len(sides),
        )
        data, room = (keys, stride, x, levels, trends), (work, spare, sides)
        used = _grow(tree, notes, (kept[first:], side), data, (z, w, least), room)
        _set_predictions(
            tree[: used * FIELDS], notes, keys, (z, w, curvature), (loss, least, shrinkage)
        )
        for at in range(used):
            if tree[at * FIELDS + VARIABLE] >= 0 and levels[int(tree[at * FIELDS + VARIABLE])]:
                tree[at * FIELDS + CUT] = first + at * len(sides)
        out, outside = errors[3 * number :], 0.0
        for row in range(rows):
            before = f[row]
            f[row] += tree[_leaf(tree, kept, x, levels, row) + PREDICTION]
            deviance = _deviance(loss, y[row], f[row])
            out[0 if row < training else 1] += weights[row] * deviance
            if row < training and w[row] == 0:
                out[2] += weights[row] * (_deviance(loss, y[row], before) - deviance)
                outside += weights[row]
        out[2] = (
            out[2] / outside * (0.5 if loss in (_BERNOULLI, _POISSON) else 1)
            if outside
            else math.nan
        )


def initial_value(loss: int, y: Floats, w: Floats, offset: Floats) -> float:
    if loss == _GAUSSIAN:
        return float(np.cumsum(w * (y - offset))[-1] / w.sum())
    if loss == _POISSON:
        return float(np.log(w @ y / (w @ np.exp(offset))))
    if loss == _ADABOOST:
        return float(np.log((w * y) @ np.exp(-offset) / ((w * (1 - y)) @ np.exp(offset))) / 2)
    value = float(np.log(w @ y / (w @ (1 - y))))
    for _ in range(25 * offset.any()):
        mean = 1 / (1 + np.exp(-value - offset))
        value += w @ (y - mean) / (w @ (mean * (1 - mean)))
    return value


def boost(
    x: Predictors, y: Floats, w: Floats, f: Floats, training: int, settings: Settings,
    uniforms: Callable[[int], Floats], advance: Callable[[int], None],
) -> tuple[Ensemble, Floats]:  # fmt: skip
    """Update `f` tree by tree. Also gives each one's training and test error, and gain out of bag."""
    sorted_keys = x.take(slice(training)).sorted_keys().ravel()
    nodes = np.zeros((settings.trees, 3 * settings.splits + 1, FIELDS))
    errors, room = np.zeros((settings.trees, 3)), x.work_space(0)
    keys, side = np.zeros(len(sorted_keys) + 1, np.int64), np.zeros(training, np.int64)
    scratch, step = (
        np.zeros(3 * len(y) + _NOTES * nodes.shape[1]),
        max(_DRAWS_AT_ONCE // training, 1),
    )
    sides, filled = [], 0
    for first in range(0, settings.trees, step):
        part = nodes[first : first + step]
        kept = np.zeros(part[..., 0].size * len(room[2]), np.int64)
        _boost.compiled(
            part.ravel(), errors[first : first + step].ravel(), uniforms(len(part) * training), kept,
            x.values.ravel(), x.levels, settings.trends, y, w, f, sorted_keys, keys, side, scratch,
            *room, settings.loss, max(settings.least, 1), int(settings.bag_fraction * training),
            settings.shrinkage,
        )  # fmt: skip
        on_factor = (part[..., LEFT_NODE] > 0) & (x.levels[part[..., VARIABLE].astype(int)] > 0)
        sides.append(kept.reshape(*on_factor.shape, -1)[on_factor].ravel())
        part[on_factor, CUT] = np.arange(filled, filled + len(sides[-1]), len(room[2]))
        filled += len(sides[-1])
        advance(len(part))
    errors[:, :2] /= w[:training].sum(), w[training:].sum() or np.nan
    return Ensemble(nodes, np.concatenate(sides)), errors


@kernel
def _add_trees(nodes: Floats, size: int, sides: Ints, x: Floats, levels: Ints, f: Floats) -> None:
    for first in range(0, len(nodes), size):
        tree = nodes[first:]
        for row in range(len(f)):
            f[row] += tree[_leaf(tree, sides, x, levels, row) + PREDICTION]


def add_trees(model: Ensemble, first: int, stop: int, x: Predictors, f: Floats) -> None:
    nodes, size = model.nodes[first:stop].ravel(), model.nodes[0].size
    _add_trees.compiled(nodes, size, model.sides, x.values.ravel(), x.levels, f)


def partial_dependence(
    model: Ensemble, count: int, levels: Ints, grid: dict[int, Floats]
) -> Floats:
    """The sum of the trees on a grid of some predictors, averaged over the others by node weight."""
    nodes, trees = model.nodes[:count], np.arange(count)
    points = len(next(iter(grid.values())))
    result = np.zeros(points)
    for part in np.array_split(trees, max(count * points * nodes.shape[1] // 4_000_000, 1)):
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
                    way = model.sides[(cuts + values).astype(int)]
                else:
                    way = np.where(values < cuts, LEFT, RIGHT)
                ways[here] = way[:, None] == np.array([LEFT, RIGHT, NEITHER])[:, None]
            share[inner[:, None], children] = share[inner, at][:, None] * ways
    return result
