"""Deciding between splits that are equally good.

GNU R's `rpart` lets rounding decide, so such gains are summed again in its order.
"""

from __future__ import annotations

import math
from typing import Any

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.quicksort import STACK, quicksort
from rlite.numerics.trees.splits import GINI, LEFT, RIGHT, ROW, SQUARES, totals


@kernel
def _is_left(key: int, split: Any) -> bool:
    values, cut, sides, is_factor = split
    return sides[key >> 32] == LEFT if is_factor else values[key & ROW] < cut


@kernel
def _in_data_order(keys: Ints, work: Floats, spare: Ints) -> Ints:
    for at in range(len(keys)):
        work[at], spare[STACK + at] = keys[at] & ROW, keys[at]
    quicksort(work[: len(keys)], spare[STACK:], spare)
    return spare[STACK : STACK + len(keys)]


@kernel
def _gain_in_squares(keys: Ints, split: Any, y: Floats, w: Floats, room: Any) -> float:
    total, weight = totals(_in_data_order(keys, room[0], room[1]) if split[3] else keys, y, w)
    mean, left, run, left_weight = total / weight, 0.0, 0.0, 0.0
    for at in range(len(keys)):
        if _is_left(keys[at], split):
            row = keys[at] & ROW
            run, left_weight = run + (y[row] - mean) * w[row], left_weight + w[row]
            weight -= w[row]
            if not split[3] or at + 1 == len(keys) or keys[at + 1] >> 32 != keys[at] >> 32:
                left, run = left + run, 0.0
    return left * left / left_weight + left * left / weight


@kernel
def _impurity(count: float, weight: float, criterion: int) -> float:
    share = count / weight
    if criterion == GINI:
        return weight * (share * (1 - share))
    return weight * (-share * math.log(share)) if 0 < share < 1 else 0.0


@kernel
def _all_on_the_right(keys: Ints, response: Any, work: Floats) -> tuple[Floats, Floats, float]:
    y, _w, _searched, scale, _criterion, classes = response
    left, right, weight = work[:classes], work[classes : 2 * classes], 0.0
    for group in range(classes):
        left[group] = right[group] = 0.0
    for key in keys:
        right[int(y[key & ROW])] += scale[key & ROW]
        weight += scale[key & ROW]
    return left, right, weight


@kernel
def _impurity_of_sides(left: Floats, right: Floats, weights: Any, criterion: int) -> float:
    total = 0.0
    for group in range(len(left)):
        total += _impurity(left[group], weights[0], criterion)
        total += _impurity(right[group], weights[1], criterion)
    return total


@kernel
def rounded_gain(keys: Ints, split: Any, response: Any, room: Any) -> float:
    """`split` is (the predictor's values, a cut, the sides of levels, whether it is a factor)."""
    y, w, _searched, scale, criterion, _classes = response
    if criterion == SQUARES:
        return _gain_in_squares(keys, split, y, w, room)
    left, right, right_weight = _all_on_the_right(keys, response, room[0])
    left_weight, before = 0.0, 0.0
    for count in right:
        before += _impurity(count, right_weight, criterion)
    for key in keys:
        if _is_left(key, split):
            group, share = int(y[key & ROW]), scale[key & ROW]
            left[group], right[group] = left[group] + share, right[group] - share
            left_weight, right_weight = left_weight + share, right_weight - share
    return before - _impurity_of_sides(left, right, (left_weight, right_weight), criterion)


@kernel
def rounded_cut(keys: Ints, least: int, response: Any, work: Floats) -> tuple[int, int]:
    """For classes, how many rows lie below the purest cut, and the side to which they go."""
    y, _w, _searched, scale, criterion, classes = response
    left, right, right_weight = _all_on_the_right(keys, response, work)
    left_weight, best, found, below = 0.0, math.inf, 0, LEFT
    for at in range(1, len(keys) - least + 1):
        key = keys[at - 1]
        group, share = int(y[key & ROW]), scale[key & ROW]
        left[group], right[group] = left[group] + share, right[group] - share
        left_weight, right_weight = left_weight + share, right_weight - share
        if at < least or keys[at] >> 32 == key >> 32 or left_weight * right_weight <= 0:
            continue
        impurity = _impurity_of_sides(left, right, (left_weight, right_weight), criterion)
        if impurity < best:
            best, found, left_mean, right_mean = impurity, at, 0.0, 0.0
            for group in range(classes):
                left_mean += left[group] / left_weight * group
                right_mean += right[group] / right_weight * group
            below = LEFT if left_mean < right_mean else RIGHT
    return found, below
