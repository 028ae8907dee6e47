"""The search for the best split of a node on one predictor.

A node's rows are held as keys, `rank << 32 | row`, sorted once for each predictor. Splitting a
node partitions its keys stably, so that they stay sorted. A factor's rank is its level, from zero.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel

SQUARES, GINI, ENTROPY, RATES = 0, 1, 2, 3
LEFT, NEITHER, RIGHT = -1, 0, 1
ROW = 0xFFFFFFFF
MISSING_RANK = 0x7FFFFFFF
# Gains closer than this factor differ only by rounding, and the first of them wins.
# How the levels of a factor are lined up. It matters where their means are equal: `tree` never
# parts those, and for two classes `rpart` starts from the other end.
BY_MEAN, UNPARTED, BY_FIRST_CLASS = range(3)
TIE = 1 + 1e-12


class Predictors(NamedTuple):
    values: Floats  # a row for each predictor; a factor's levels count from zero; NaN is missing
    levels: Ints  # how many each predictor has; 0 if it is split by order

    def take(self, rows: Any) -> Predictors:
        return Predictors(np.ascontiguousarray(self.values[:, rows]), self.levels)

    def sorted_keys(self) -> Ints:
        rows = np.argsort(self.values, axis=1)
        ordered = np.take_along_axis(self.values, rows, 1)
        ranks = np.zeros(rows.shape, np.int64)
        np.cumsum(ordered[:, 1:] != ordered[:, :-1], axis=1, out=ranks[:, 1:])
        ranks[self.levels > 0] = np.nan_to_num(ordered[self.levels > 0])
        ranks[np.isnan(ordered)] = MISSING_RANK
        keys = ranks << 32 | rows
        tied = ranks[:, -1] != rows.shape[1] - 1
        keys[tied | (self.levels > 0)] = np.sort(keys[tied | (self.levels > 0)], axis=1)
        return keys

    def work_space(self, classes: int) -> tuple[Floats, Ints, Ints]:
        """What a search needs: room for sums, room for keys, and the side of each level."""
        most = int(self.levels.max(initial=0)) + 1
        return (
            np.zeros((most + 2) * (classes + 3)),
            np.zeros(self.values.shape[1] + 3 * most + 1, np.int64),
            np.zeros(most, np.int64),
        )


@kernel
def totals(keys: Ints, y: Floats, w: Floats) -> tuple[float, float]:
    total, weight = 0.0, 0.0
    for key in keys:
        total += w[key & ROW] * y[key & ROW]
        weight += w[key & ROW]
    return total, weight


@kernel
def count_present(keys: Ints) -> int:
    count = len(keys)
    while count > 0 and keys[count - 1] >> 32 == MISSING_RANK:
        count -= 1
    return count


@kernel
def _cut_by_squares(keys: Ints, rule: Any, sums: Any, floor: float) -> tuple[float, int]:
    y, w, _criterion, _classes, least, tie, trend = rule
    right, right_weight = sums
    left, left_weight, weight, found = 0.0, 0.0, right_weight, 0
    bar = floor * weight * (1 - 1e-9)
    for at in range(1, len(keys) - least + 1):
        key = keys[at - 1]
        share = w[key & ROW]
        part = share * y[key & ROW]
        left, left_weight = left + part, left_weight + share
        right, right_weight = right - part, right_weight - share
        # Most cuts fail this test, which needs no division.
        gap, product = right * left_weight - left * right_weight, left_weight * right_weight
        if gap * gap < bar * product or at < least or keys[at] >> 32 == key >> 32:
            continue
        if product > 0 and trend * gap >= 0:
            step = left / left_weight - right / right_weight
            gain = product * step * step / (left_weight + right_weight)
            if gain > floor * tie:
                floor, found, bar = gain, at, gain * weight * (1 - 1e-9)
    return floor, found


@kernel
def _likelihood(events: float, time: float) -> float:
    return events * math.log(events / time) if events > 1e-10 else 0.0


@kernel
def _cut_by_rates(keys: Ints, rule: Any, sums: Any, floor: float) -> tuple[float, int]:
    """By Poisson deviance. The response is a rate, and its weight the time of exposure."""
    y, w, _criterion, _classes, least, tie, _trend = rule
    events, time = sums
    left, left_time, before, found = 0.0, 0.0, _likelihood(events, time), 0
    for at in range(1, len(keys) - least + 1):
        key = keys[at - 1]
        left, left_time = left + w[key & ROW] * y[key & ROW], left_time + w[key & ROW]
        if at >= least and keys[at] >> 32 != key >> 32 and 0 < left_time < time:
            after = _likelihood(left, left_time) + _likelihood(events - left, time - left_time)
            if 2 * (after - before) > floor + events * (tie - 1):
                floor, found = 2 * (after - before), at
    return floor, found


@kernel
def _purity(counts: Floats, criterion: int) -> float:
    """What a split adds to this sum is its gain."""
    weight, total = 0.0, 0.0
    for count in counts:
        if count > 1e-12:
            weight += count
            total += count * (count if criterion == GINI else math.log(count))
    if weight == 0:
        return 0.0
    return total / weight if criterion == GINI else total - weight * math.log(weight)


@kernel
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 1e-12 else 0.0


@kernel
def _joint_purity(left: Floats, right: Floats, criterion: int) -> float:
    """Of two sides. The order of the sums is that by which GNU R's `tree` decides ties."""
    if criterion == GINI:
        return _purity(left, GINI) + _purity(right, GINI)
    left_weight, right_weight = 0.0, 0.0
    for group in range(len(left)):
        left_weight, right_weight = left_weight + left[group], right_weight + right[group]
    total = _x_log_x(left_weight) + _x_log_x(right_weight)
    for group in range(len(left)):
        total -= _x_log_x(left[group]) + _x_log_x(right[group])
    return -total


@kernel
def _start_counts(keys: Ints, rule: Any, work: Floats) -> tuple[Floats, Floats, float]:
    """The weights of the classes on each side while all rows are on the right, and their purity."""
    y, w, criterion, classes = rule[:4]
    for at in range(2 * classes):
        work[at] = 0.0
    left, right = work[:classes], work[classes : 2 * classes]
    for key in keys:
        right[int(y[key & ROW])] += w[key & ROW]
    return left, right, _purity(right, criterion)


@kernel
def _cut_by_classes(keys: Ints, rule: Any, work: Floats, floor: float) -> tuple[float, int]:
    y, w, criterion, _classes, least, tie, _trend = rule
    left, right, before = _start_counts(keys, rule, work)
    found, left_weight, right_weight, left_squares, right_squares = 0, 0.0, 0.0, 0.0, 0.0
    for count in right:
        right_weight, right_squares = right_weight + count, right_squares + count * count
    noise = right_weight * (tie - 1)
    for at in range(1, len(keys) - least + 1):
        key = keys[at - 1]
        group, share = int(y[key & ROW]), w[key & ROW]
        left_squares += share * (2 * left[group] + share)
        right_squares -= share * (2 * right[group] - share)
        left[group] += share
        right[group] -= share
        left_weight, right_weight = left_weight + share, right_weight - share
        if at < least or keys[at] >> 32 == key >> 32 or left_weight * right_weight <= 0:
            continue
        if criterion == GINI:
            gain = left_squares / left_weight + right_squares / right_weight - before
        else:
            gain = _joint_purity(left, right, criterion) - before
        if gain > floor + noise:
            floor, found = gain, at
    return floor, found


@kernel
def _level_runs(keys: Ints, starts: Ints) -> int:
    """Note where the keys of each level that occurs begin, and count those levels."""
    count = 0
    for at in range(len(keys)):
        if at == 0 or keys[at] >> 32 != keys[at - 1] >> 32:
            starts[count] = at
            count += 1
    starts[count] = len(keys)
    return count


@kernel
def _best_subset(keys: Ints, starts: Ints, rule: Any, room: Any, floor: float) -> tuple[float, int]:
    """Try subsets of the levels in Gray-code order."""
    y, w, criterion, classes, least, tie, _trend = rule
    work, _spare, sides = room
    left, right, before = _start_counts(keys, rule, work)
    runs, table = len(starts) - 1, work[2 * classes :]
    for at in range(runs * classes):
        table[at] = 0.0
    for run in range(runs):
        for key in keys[starts[run] : starts[run + 1]]:
            table[run * classes + int(y[key & ROW])] += w[key & ROW]
    subset, size, best, found = 0, 0, 0, 0
    for step in range(1, 1 << (runs - 1)):
        run = 0
        while not (step >> run) & 1:
            run += 1
        subset ^= 1 << run
        sign = 1 if (subset >> run) & 1 else -1
        size += sign * (starts[run + 1] - starts[run])
        for group in range(classes):
            left[group] += sign * table[run * classes + group]
            right[group] -= sign * table[run * classes + group]
        if least <= size <= len(keys) - least:
            gain = _joint_purity(left, right, criterion) - before
            if gain > floor + len(keys) * (tie - 1):
                floor, best, found = gain, subset, size
    for run in range(runs):
        sides[keys[starts[run]] >> 32] = LEFT if (best >> run) & 1 else RIGHT
    return floor, found


@kernel
def _pair_gain(keys: Ints, size: int, rule: Any, work: Floats) -> float:
    """The gain in entropy of a factor with two levels, whose ties go by another order of sums."""
    before, total = _start_counts(keys, rule, work)[2], 0.0
    for side in range(2):
        counts, weight = _start_counts(keys[size:] if side else keys[:size], rule, work)[1], 0.0
        for count in counts:
            total, weight = total - _x_log_x(count), weight + count
        total += _x_log_x(weight)
    return -total - before


@kernel
def _cut_of_levels(runs: Any, rule: Any, sums: Any, work: Floats, floor: float) -> Any:
    """By least squares, from each level's totals. Also gives how many levels go left.

    The totals of the two sides are left at the end of `work`.
    """
    starts, order, lineup = runs
    count, least, tie = len(starts) - 1, rule[4], rule[5]
    right, right_weight = sums
    left, left_weight, size, found, found_levels = 0.0, 0.0, 0, 0, 0
    for place in range(count - 1):
        run = order[place]
        total, weight = work[count + 2 * run], work[count + 2 * run + 1]
        left, left_weight = left + total, left_weight + weight
        right, right_weight = right - total, right_weight - weight
        size += starts[run + 1] - starts[run]
        if lineup == UNPARTED and work[place + 1] - work[place] <= (TIE - 1) * abs(work[place]):
            continue
        if least <= size <= starts[count] - least and left_weight * right_weight > 0:
            step = left / left_weight - right / right_weight
            gain = left_weight * right_weight * step * step / (left_weight + right_weight)
            if gain > floor * tie:
                floor, found, found_levels = gain, size, place + 1
                work[len(work) - 2], work[len(work) - 1] = left, right
    return floor, found, found_levels


@kernel
def _cut(keys: Ints, rule: Any, sums: Any, work: Floats, floor: float) -> tuple[float, int]:
    if rule[2] == SQUARES:
        return _cut_by_squares(keys, rule, sums, floor)
    if rule[2] == GINI and rule[3] == 2:  # where the index is twice the sum of squares
        gain, size = _cut_by_squares(keys, rule, sums, floor / 2)
        return 2 * gain, size
    if rule[2] == RATES:
        return _cut_by_rates(keys, rule, sums, floor)
    return _cut_by_classes(keys, rule, work, floor)


@kernel
def _share_of_first(keys: Ints, y: Floats, w: Floats) -> float:
    first, weight = 0.0, 0.0
    for key in keys:
        first += w[key & ROW] if y[key & ROW] == 0 else 0.0
        weight += w[key & ROW]
    return first / weight if weight > 0 else 0.0


@kernel
def best_split(
    keys: Ints, levels: int, rule: Any, sums: Any, room: Any, floor: float, lineup: int
) -> tuple[float, int]:
    """The best gain above `floor`, and how many rows go left: none, if no split is that good.

    `keys` has no missing value, and `sums` are its `totals`. `rule` is (y, weights, criterion,
    classes, fewest rows on a side, tie factor, the sign that a step must have). `room` is the
    `work_space`. For a factor, it receives the side of each level.
    """
    work, spare, sides = room
    if len(keys) < 2 or keys[0] >> 32 == keys[len(keys) - 1] >> 32:
        return floor, 0
    if levels == 0:
        return _cut(keys, rule, sums, work, floor)
    for level in range(levels):
        sides[level] = NEITHER
    runs = _level_runs(keys, spare)
    starts, order, ranked = spare[: runs + 1], spare[runs + 1 :], spare[2 * runs + 1 :]
    if runs == 2 and rule[2] == ENTROPY:
        sides[keys[0] >> 32], sides[keys[starts[1]] >> 32] = LEFT, RIGHT
        gain = _pair_gain(keys, starts[1], rule, work)
        is_fit = gain > floor and rule[4] <= starts[1] <= len(keys) - rule[4]
        return (gain, starts[1]) if is_fit else (floor, 0)
    if rule[3] > 2:
        return _best_subset(keys, starts, rule, room, floor)
    # For numbers or two classes, the best subset is a cut of the levels ordered by their means.
    for run in range(runs):
        total, weight = totals(keys[starts[run] : starts[run + 1]], rule[0], rule[1])
        mean, at = total / weight if weight > 0 else 0.0, run
        if lineup == BY_FIRST_CLASS and rule[3] == 2:
            mean = _share_of_first(keys[starts[run] : starts[run + 1]], rule[0], rule[1])
        while at > 0 and work[at - 1] > mean:
            work[at], order[at] = work[at - 1], order[at - 1]
            at -= 1
        work[at], order[at] = mean, run
        work[runs + 2 * run], work[runs + 2 * run + 1] = total, weight
    if rule[2] == SQUARES:
        gain, size, lower = _cut_of_levels((starts, order, lineup), rule, sums, work, floor)
    else:
        filled, rank = 0, 0
        for place in range(runs):
            rank = rank if lineup == UNPARTED and work[place] == work[rank] else place
            for key in keys[starts[order[place]] : starts[order[place] + 1]]:
                ranked[filled] = rank << 32 | key & ROW
                filled += 1
        gain, size = _cut(ranked[:filled], rule, sums, work, floor)
        lower = ranked[size] >> 32
    for place in range(runs):
        sides[keys[starts[order[place]]] >> 32] = LEFT if place < lower else RIGHT
    return gain, size


@kernel
def midpoint(keys: Ints, size: int, column: Floats) -> float:
    below, above = column[keys[size - 1] & ROW], column[keys[size] & ROW]
    middle = (below + above) / 2
    return middle if middle > below else above


@kernel
def mark_sides(keys: Ints, levels: int, size: int, sides: Ints, side: Ints) -> None:
    """Note in `side` where each row goes under a split that `best_split` found."""
    for at in range(len(keys)):
        rank = keys[at] >> 32
        if rank == MISSING_RANK:
            side[keys[at] & ROW] = NEITHER
        else:
            side[keys[at] & ROW] = sides[rank] if levels else LEFT if at < size else RIGHT


@kernel
def bring_forward(keys: Ints, side: Ints, wanted: int, spare: Ints) -> int:
    """Move the rows of one side to the front, keeping both parts in order, and count them."""
    front, back = 0, 0
    for key in keys:
        chosen = 1 if side[key & ROW] == wanted else 0
        keys[front] = spare[back] = key
        front, back = front + chosen, back + 1 - chosen
    for at in range(back):
        keys[front + at] = spare[at]
    return front


@kernel
def select_rows(keys: Ints, w: Floats, chosen: Ints) -> int:
    """Copy the keys of the rows that have weight. `chosen` needs one place more than they fill."""
    count = 0
    for key in keys:
        chosen[count] = key
        count += 1 if w[key & ROW] > 0 else 0
    return count
