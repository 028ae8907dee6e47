"""Growing a tree with competing and surrogate splits, after Breiman, Friedman, Olshen and Stone.

A node is split only while a bound on its complexity says that the split could survive pruning.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Bytes, Floats, Ints, kernel
from rlite.numerics.quicksort import STACK
from rlite.numerics.trees.partitioning import NEAR, REPORTED, divide, search, summarise
from rlite.numerics.trees.splits import (
    BY_FIRST_CLASS,
    LEFT,
    NEITHER,
    RATES,
    RIGHT,
    ROW,
    TIE,
    Predictors,
    midpoint,
)
from rlite.numerics.trees.surrogates import search_surrogates
from rlite.numerics.trees.ties import rounded_cut, rounded_gain

# The fields of a node. Its left child comes next; a leaf has no `PRIMARIES`. After the risk come
# the weights of the classes, or the number of events.
NUMBER, SIZE, COMPLEXITY, RIGHT_CHILD, USUAL_SIDE, FIRST, PRIMARIES, SURROGATES = range(8)
_PARENT, _START, _END, _BOUND, _SPLITS_BELOW, _RISK_BELOW = range(8, 14)
WEIGHT, VALUE, RISK, COUNTS = range(14, 18)
# The fields of a split. `BELOW` is the side of values below the cut.
GAIN, CUT, BELOW, TALLY, ADJUSTED, VARIABLE, LEVELS = range(7)
SPLIT_FIELDS = 7


class Tree(NamedTuple):
    nodes: Floats  # a row for each, before its children
    splits: Floats  # node by node: the best, its competitors, its surrogates
    subsets: Bytes  # for each split on a factor, one more than the side of each level


class Control(NamedTuple):
    minsplit: float
    minbucket: float
    cp: float
    maxcompete: float
    maxsurrogate: float
    usesurrogate: float
    surrogatestyle: float
    maxdepth: float


class Response(NamedTuple):
    y: Floats  # numbers, classes from zero, or events
    w: Floats
    searched: Floats  # the response and the weights by which splits are judged
    scale: Floats
    criterion: int
    classes: int


@kernel
def _side_of(tables: Any, at: int, x: Floats, rows: int, row: int) -> int:
    splits, subsets = tables[1], tables[2]
    split = at * SPLIT_FIELDS
    value = x[int(splits[split + VARIABLE]) * rows + row]
    if math.isnan(value):
        return NEITHER
    if splits[split + LEVELS]:
        return int(subsets[at * tables[3] + int(value)]) - 1
    return int(splits[split + BELOW]) * (1 if value < splits[split + CUT] else -1)


@kernel
def _stand_in(tables: Any, node: Floats, x: Floats, rows: int, row: int) -> tuple[int, int]:
    """The side of a row that the best split cannot place, and the surrogate that says so, or -1."""
    first = int(node[FIRST] + node[PRIMARIES])
    for at in range(first, first + int(node[SURROGATES])):
        side = _side_of(tables, at, x, rows, row)
        if side != NEITHER:
            return side, at
    return int(node[USUAL_SIDE]), -1


@kernel
def _evaluate(node: Floats, data: Any, start: int, stop: int) -> None:
    keys, _x, _levels, response, parameters, _costs = data
    y, w, searched, scale, criterion, classes = response
    summarise(keys, y, w, node[WEIGHT : COUNTS + classes], start, stop)
    node[SIZE], node[PRIMARIES], node[SURROGATES] = stop - start, 0, 0
    node[_START], node[RIGHT_CHILD], node[USUAL_SIDE] = start, 0, NEITHER
    for called in range(classes):
        risk = 0.0
        for group in range(classes):
            risk += node[COUNTS + group] * parameters[group * classes + called]
        if called == 0 or risk < node[RISK]:
            node[VALUE], node[RISK] = called, risk
    if criterion == RATES:
        events, time, risk = 0.0, 0.0, 0.0
        for key in keys[start:stop]:
            events, time = events + w[key & ROW] * y[key & ROW], time + scale[key & ROW]
        rate = (events + parameters[0]) / (time + parameters[1])
        for key in keys[start:stop]:
            if y[key & ROW] > 0:
                risk += w[key & ROW] * y[key & ROW] * math.log(searched[key & ROW] / rate)
        node[VALUE], node[RISK], node[COUNTS] = rate, 2 * (risk - events + rate * time), events


@kernel
def _keep_best(tables: Any, first: int, most: int, tie: float, levels: Ints, room: Any) -> int:
    """Move the best of the reported splits to the table, and count them."""
    splits, subsets, width = tables[1], tables[2], tables[3]
    sides, report = room[2], room[3]
    for count in range(most):
        top, best = 0.0, 0
        for variable in range(len(levels)):
            top = max(top, report[variable * REPORTED])
        if top <= 0:
            return count
        while report[best * REPORTED] * tie < top:
            best += 1
        split = splits[(first + count) * SPLIT_FIELDS :]
        for field in range(REPORTED):
            split[field] = report[best * REPORTED + field]
        split[VARIABLE], split[LEVELS], report[best * REPORTED] = best, levels[best], 0.0
        for level in range(levels[best]):
            subsets[(first + count) * width + level] = 1 - sides[best * width + level] * int(
                split[BELOW]
            )
    return most


@kernel
def _settle_cuts(start: int, least: int, only_best: bool, data: Any, room: Any) -> None:
    keys, x, levels, response = data[:4]
    floor = 0.0
    for variable in range(len(levels) if only_best else 0):
        floor = max(floor, room[3][variable * REPORTED] / NEAR)
    for variable in range(len(levels)):
        own, first = room[3][variable * REPORTED :], variable * (len(keys) // len(levels)) + start
        if own[GAIN] > floor and levels[variable] == 0:
            present = keys[first : first + int(own[TALLY])]
            size, below = rounded_cut(present, least, response, room[0])
            if size:
                own[CUT] = midpoint(present, size, x[variable * len(response[0]) :])
                own[BELOW] = below


@kernel
def _settle_ties(start: int, data: Any, room: Any) -> None:
    keys, x, levels, response = data[:4]
    work, spare, sides, report = room[:4]
    stride, width = len(keys) // len(levels), len(sides) // len(levels)
    for variable in range(len(levels)):
        own, rivals = report[variable * REPORTED :], 0
        for other in range(len(levels) if own[GAIN] > 0 else 0):
            gain = report[other * REPORTED]
            rivals += 1 if own[GAIN] < gain * NEAR and gain < own[GAIN] * NEAR else 0
        if rivals > 1:
            first = variable * stride + start
            split = (
                x[variable * len(response[0]) :],
                own[CUT],
                sides[variable * width :],
                levels[variable] > 0,
            )
            own[GAIN] = rounded_gain(
                keys[first : first + int(own[TALLY])], split, response, (work, spare)
            )


@kernel
def _split(node: Floats, start: int, tables: Any, data: Any, limits: Any, room: Any) -> Any:
    """Find a node's splits and divide its rows. Gives where each child's span ends."""
    keys, x, levels, response, _parameters, costs = data
    _y, w, searched, scale, criterion, classes = response
    least, competitors, surrogates, use, style, is_sparing = limits[3:]
    work, spare, sides, report, side = room
    first, stop, rows = int(node[FIRST]), start + int(node[SIZE]), len(w)
    floor = 1e-10 * (1 if classes else node[RISK])
    only_best = competitors == 0
    for cost in costs:
        only_best = only_best and cost == costs[0]
    search(
        keys, x, levels, searched, scale, work, spare, sides, report, criterion, classes, least,
        TIE, BY_FIRST_CLASS, only_best, start, stop, floor,
    )  # fmt: skip
    if classes:
        _settle_cuts(start, least, only_best, data, room)
    if criterion != RATES:
        _settle_ties(start, data, room)
    for variable in range(len(levels)):
        report[variable * REPORTED] /= costs[variable]
        report[variable * REPORTED + ADJUSTED] = 0.0
    node[PRIMARIES] = _keep_best(tables, first, 1 + competitors, 1.0, levels, room)
    if node[PRIMARIES] == 0:
        return start, start
    lead, middle, end = 0.0, start, start
    for key in keys[start:stop]:
        side[key & ROW] = _side_of(tables, first, x, rows, key & ROW)
        lead += side[key & ROW] * w[key & ROW]
    if use > 1:
        node[USUAL_SIDE] = RIGHT if lead > 0 else LEFT if lead < 0 else NEITHER
    best = tables[1][first * SPLIT_FIELDS :]
    has_gap = not is_sparing
    for level in range(int(best[LEVELS])):
        has_gap = has_gap or tables[2][first * tables[3] + level] == 1 + NEITHER
    if surrogates and has_gap:
        search_surrogates(keys, x, levels, w, sides, side, report, start, stop, style == 1)
        report[int(best[VARIABLE]) * REPORTED] = 0.0
        node[SURROGATES] = _keep_best(
            tables, first + int(node[PRIMARIES]), surrogates, TIE * TIE, levels, room
        )
    for key in keys[start:stop]:
        if side[key & ROW] == NEITHER and use:
            side[key & ROW], helper = _stand_in(tables, node, x, rows, key & ROW)
            if helper >= 0:
                tables[1][helper * SPLIT_FIELDS + TALLY] += 1
        middle, end = middle + (1 if side[key & ROW] == LEFT else 0), end + abs(side[key & ROW])
    divide(keys, side, spare, len(keys) // len(levels), start, stop)
    return middle, end


@kernel
def _complexity(node: Floats, left: Floats, right: Floats) -> float:
    node[_SPLITS_BELOW] = left[_SPLITS_BELOW] + right[_SPLITS_BELOW] + 1
    node[_RISK_BELOW] = left[_RISK_BELOW] + right[_RISK_BELOW]
    return (node[RISK] - node[_RISK_BELOW]) / node[_SPLITS_BELOW]


@kernel
def _collapse(node: Floats) -> None:
    node[_SPLITS_BELOW], node[_RISK_BELOW] = 0, node[RISK]


@kernel
def _survives(node: Floats, left: Floats, right: Floats, price: float) -> bool:
    """Settle a node's complexity once both its subtrees are grown. It may become a leaf again."""
    weaker = left if right[COMPLEXITY] > left[COMPLEXITY] else right
    stronger = right if right[COMPLEXITY] > left[COMPLEXITY] else left
    if _complexity(node, left, right) > weaker[COMPLEXITY]:
        _collapse(weaker)  # as pruning would, before it reaches this node
        if _complexity(node, left, right) > stronger[COMPLEXITY]:
            _collapse(stronger)
    node[COMPLEXITY] = _complexity(node, left, right)
    if node[COMPLEXITY] <= price:
        node[PRIMARIES], node[SURROGATES] = 0, 0
        _collapse(node)
    return node[COMPLEXITY] > price


@kernel
def _extend(tables: Any, data: Any, limits: Any, room: Any) -> int:
    """Grow the root's subtree depth first, as far as it is worth its price, and count the nodes."""
    nodes, fields = tables[0], tables[4]
    price, fewest, deepest = limits[:3]
    at = 0
    while True:
        node, child = nodes[at * fields :], nodes[(at + 1) * fields :]
        node[COMPLEXITY], limit, start = price, min(node[RISK], node[_BOUND]), int(node[_START])
        stop = start
        _collapse(node)
        if node[SIZE] >= fewest and limit > price and node[NUMBER] < deepest:
            stop, node[_END] = _split(node, start, tables, data, limits, room)
        child[FIRST] = node[FIRST] + node[PRIMARIES] + node[SURROGATES]
        parent, end = at, at + 1
        if node[PRIMARIES] == 0:
            # Climb to the first node whose right child is still to come.
            while at > 0 and at != nodes[at * fields + _PARENT] + 1:
                right, at = nodes[at * fields :], int(nodes[at * fields + _PARENT])
                if not _survives(nodes[at * fields :], nodes[(at + 1) * fields :], right, price):
                    end = at + 1
            if at == 0:
                return end
            parent = at - 1
            node, left, child = (
                nodes[parent * fields :],
                nodes[at * fields :],
                nodes[end * fields :],
            )
            average = (node[RISK] - left[_RISK_BELOW]) / (left[_SPLITS_BELOW] + 1)
            limit = min(max(average, node[RISK] - left[RISK]), node[_BOUND])
            start, stop = int(left[_START] + left[SIZE]), int(node[_END])
            node[RIGHT_CHILD], child[FIRST] = end, nodes[(end - 1) * fields + FIRST]
        child[NUMBER] = 2 * node[NUMBER] + (0 if end == parent + 1 else 1)
        child[_PARENT], child[_BOUND], at = parent, limit - price, end
        _evaluate(child, data, start, stop)


@kernel
def _grow(
    nodes: Floats, splits: Floats, subsets: Bytes, keys: Ints, x: Floats, levels: Ints, y: Floats,
    w: Floats, searched: Floats, scale: Floats, criterion: int, classes: int, parameters: Floats,
    costs: Floats, work: Floats, spare: Ints, sides: Ints, report: Floats, side: Ints,
    price: float, is_relative: bool, fewest: float, deepest: float, least: int, competitors: int,
    surrogates: int, use: int, style: int, is_sparing: bool,
) -> int:  # fmt: skip
    fields = COUNTS + max(classes, 1)
    tables = (nodes, splits, subsets, len(sides) // len(levels), fields)
    data = (keys, x, levels, (y, w, searched, scale, criterion, classes), parameters, costs)
    nodes[NUMBER], nodes[FIRST] = 1, 0
    _evaluate(nodes, data, 0, len(keys) // len(levels))
    nodes[_BOUND] = nodes[RISK]
    price *= nodes[RISK] if is_relative else 1.0
    limits = (price, fewest, deepest, least, competitors, surrogates, use, style, is_sparing)
    count = _extend(tables, data, limits, (work, spare, sides, report, side))
    for at in range(1, count):
        node = nodes[at * fields :]
        node[COMPLEXITY] = min(node[COMPLEXITY], nodes[int(node[_PARENT]) * fields + COMPLEXITY])
    return count


def grow(
    x: Predictors, keys: Ints, response: Response, parameters: Floats, costs: Floats,
    control: Control, price: float | None, is_sparing: bool = False,
) -> Tree:  # fmt: skip
    """Grow a tree on the rows in `keys`, which it reorders.

    `parameters` are the losses of classes, or the events and the time that shrink a rate. Without
    a `price` for each split, it is `cp` times the risk of the root. If it `is_sparing`, a split
    gets surrogates only for the sake of levels that its node has not seen.
    """
    width, least = len(x.levels), int(min(max(control.minbucket, 1), len(response.y)))
    competitors, surrogates = (int(min(max(n, 0), width)) for n in control[3:5])
    inner = min(len(keys) // width // least, 2 ** int(control.maxdepth)) + 1
    work, spare, sides = x.work_space(response.classes)
    work, spare = np.empty(len(work) + len(spare)), np.empty(len(spare) + STACK, np.int64)
    nodes = np.empty((2 * inner + 2, COUNTS + max(response.classes, 1)))
    splits = np.empty((inner * (1 + competitors + surrogates), SPLIT_FIELDS))
    subsets = np.zeros((len(splits), len(sides)), np.uint8)
    count = _grow.compiled(
        nodes.ravel(), splits.ravel(), subsets.ravel(), keys, x.values.ravel(), x.levels, *response,
        parameters, costs, work, spare, np.zeros(width * len(sides), np.int64),
        np.zeros(width * REPORTED), np.zeros(len(response.y), np.int64),
        control.cp if price is None else price, price is None, control.minsplit,
        2.0**control.maxdepth, least, competitors, surrogates, int(control.usesurrogate),
        int(control.surrogatestyle), is_sparing,
    )  # fmt: skip
    used = int(nodes[count - 1, FIRST])
    return Tree(nodes[:count], splits[:used], subsets[:used])


@kernel
def _route(
    nodes: Floats, splits: Floats, subsets: Bytes, width: int, fields: int, x: Floats, size: int,
    rows: Ints, prices: Floats, use_surrogates: bool, places: Ints,
) -> None:  # fmt: skip
    tables = (nodes, splits, subsets, width)
    for index in range(len(rows)):
        at, row = 0, rows[index]
        for step in range(len(prices)):
            while nodes[at * fields + PRIMARIES] and prices[step] < nodes[at * fields + COMPLEXITY]:
                node = nodes[at * fields :]
                side = _side_of(tables, int(node[FIRST]), x, size, row)
                if side == NEITHER and use_surrogates:
                    side = _stand_in(tables, node, x, size, row)[0]
                if side == NEITHER:
                    break
                at = at + 1 if side == LEFT else int(node[RIGHT_CHILD])
            places[index * len(prices) + step] = at


def route(tree: Tree, x: Floats, rows: Ints, prices: Floats, use_surrogates: bool) -> Ints:
    """For each row and each of the falling prices, the last node reached in the tree so pruned."""
    places = np.empty((len(rows), len(prices)), np.int64)
    nodes, splits, subsets = tree
    _route.compiled(
        nodes.ravel(), splits.ravel(), subsets.ravel(), subsets.shape[1], nodes.shape[1], x.ravel(),
        x.shape[1], rows, prices, use_surrogates, places.ravel(),
    )  # fmt: skip
    return places


def destinations(tree: Tree, x: Floats, use_surrogates: bool) -> Ints:
    return route(tree, x, np.arange(x.shape[1]), np.array([-np.inf]), use_surrogates)[:, 0]
