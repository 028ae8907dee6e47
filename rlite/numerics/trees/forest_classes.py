"""Growing one tree of a classification forest, by the Gini index."""

from __future__ import annotations

from typing import Any

from rlite.numerics.kernels import Floats, Ints, UInt32s, kernel
from rlite.numerics.quicksort import quicksort
from rlite.numerics.random.generators import uniform
from rlite.numerics.trees.forest_nodes import divide_keys, draw_from, node_keys, wins
from rlite.numerics.trees.splits import ROW, bring_forward

_ALL_SUBSETS = 10  # of a factor with up to so many levels
_RANDOM_SUBSETS = 512
_NONE = -1e25


@kernel
def likeliest(scores: Floats, state: UInt32s) -> int:
    """The class with the highest score. Ties are drawn by lot."""
    best, chosen, ties = 0.0, 0, 1
    for group in range(len(scores)):
        won, ties = wins(scores[group], best, ties, state)
        if won:
            best, chosen = scores[group], group
    return chosen


@kernel
def _sums(counts: Floats) -> tuple[float, float]:
    squares, weight = 0.0, 0.0
    for count in counts:
        squares, weight = squares + count * count, weight + count
    return squares, weight


@kernel
def _best_cut(
    keys: Ints, response: Any, counts: Floats, work: Floats, best: float, state: UInt32s
) -> tuple[float, int]:
    """The highest purity, and how many rows go left: none, if no cut beats `best`."""
    y, w = response
    classes, found, ties = len(counts), 0, 1
    left, right = work[:classes], work[classes : 2 * classes]
    for group in range(classes):
        left[group], right[group] = 0.0, counts[group]
    left_squares, left_weight, bar = 0.0, 0.0, best * (1 - 1e-12)
    right_squares, right_weight = _sums(counts)
    for at in range(1, len(keys)):
        key = keys[at - 1]
        group, share = y[key & ROW], w[key & ROW]
        left_squares += share * (2 * left[group] + share)
        right_squares += share * (share - 2 * right[group])
        left[group] += share
        right[group] -= share
        left_weight, right_weight = left_weight + share, right_weight - share
        # Most cuts fail this test, which needs no division.
        scaled = left_squares * right_weight + right_squares * left_weight
        if scaled < bar * left_weight * right_weight or keys[at] >> 32 == key >> 32:
            continue
        if min(left_weight, right_weight) > 1e-5:
            purity = left_squares / left_weight + right_squares / right_weight
            won, ties = wins(purity, best, ties, state)
            if won:
                best, found, bar = purity, at, purity * (1 - 1e-12)
    return best, found


@kernel
def _subset_purity(subset: int, table: Floats, counts: Floats, weight: float) -> float:
    classes, left_squares, right_squares, left_weight = len(counts), 0.0, 0.0, 0.0
    for group in range(classes):
        left, rest, at = 0.0, subset, group
        while rest:
            left += table[at] * (rest & 1)
            rest, at = rest >> 1, at + classes
        left_squares, left_weight = left_squares + left * left, left_weight + left
        right_squares += (counts[group] - left) * (counts[group] - left)
    if left_weight <= 1e-8 or weight - left_weight <= 1e-5:
        return _NONE
    return left_squares / left_weight + right_squares / (weight - left_weight)


@kernel
def _best_ordered_subset(table: Floats, counts: Floats, room: Any, best: float) -> Any:
    """With two classes, the best subset is a cut of the levels ordered by one class's share."""
    work, spare = room
    levels, found, subset = len(table) // 2, 0, 0
    shares, order = work[:levels], spare[:levels]
    for level in range(levels):
        size = table[2 * level] + table[2 * level + 1]
        shares[level], order[level] = table[2 * level] / size if size else 0.0, level
    quicksort(shares, order, spare[levels:])
    left, other_left, right, other_right = 0.0, 0.0, counts[0], counts[1]
    left_weight, right_weight = 0.0, right + other_right
    for at in range(levels - 1):
        subset, first, second = (
            subset | 1 << order[at],
            table[2 * order[at]],
            table[2 * order[at] + 1],
        )
        left, other_left = left + first, other_left + second
        right, other_right = right - first, other_right - second
        left_weight, right_weight = left_weight + (first + second), right_weight - (first + second)
        if shares[at] < shares[at + 1] and min(left_weight, right_weight) > 1e-5:
            purity = (left * left + other_left * other_left) / left_weight
            purity += (right * right + other_right * other_right) / right_weight
            if purity > best:
                best, found = purity, subset
    return best, found


@kernel
def _best_subset(table: Floats, counts: Floats, room: Any, best: float, state: UInt32s) -> Any:
    """The highest purity, and a bit for each level that goes left: none, if `best` stands."""
    classes, weight = len(counts), _sums(counts)[1]
    levels, present, found, subset = len(table) // classes, 0, 0, 0
    for level in range(levels):
        if _sums(table[level * classes : (level + 1) * classes])[1] > 0:
            present |= 1 << level
    if present & (present - 1) == 0:
        return best, 0
    if levels > _ALL_SUBSETS and classes == 2:
        return _best_ordered_subset(table, counts, room, best)
    present &= (1 << (levels - 1)) - 1
    for _ in range(_RANDOM_SUBSETS):
        if levels > _ALL_SUBSETS:
            subset = 0
            for level in range(levels):
                subset |= (1 if uniform(state) > 0.5 else 0) << level
        else:
            subset = (subset - present) & present  # the next subset of the levels that occur
            if subset == 0:
                break
        purity = _subset_purity(subset, table, counts, weight)
        if purity > best:
            best, found = purity, subset
    return best, found


@kernel
def _count_classes(rows: Ints, response: Any, counts: Floats) -> int:
    """Fill in the weight of each class, and say how many occur."""
    y, w = response
    present = 0
    for group in range(len(counts)):
        counts[group] = 0.0
    for row in rows:
        counts[y[row]] += w[row]
    for count in counts:
        present += 1 if count > 0 else 0
    return present


@kernel
def grow_class_tree(
    tree: Any, data: Any, lists: Any, notes: Any, limits: Any, populations: Floats, state: UInt32s
) -> int:
    """Split the nodes in order of birth, and count them. `populations` starts with the root's."""
    variable, left, cut, value = tree
    x, levels, y, w, gains = data
    spans, goes_left, columns, work, spare = notes
    tried, leaf_size, classes = limits
    cases, rows, count = lists[1], len(y), 1
    spans[0], spans[1], variable[0] = 0, len(cases), 1
    for node in range(len(variable)):
        if node == count:
            break
        is_open, variable[node], left[node], cut[node] = variable[node], 0, 0, 0.0
        if not is_open or count + 2 > len(variable):
            continue
        start, stop = spans[2 * node], spans[2 * node + 1]
        own, counts = cases[start:stop], populations[node * classes : (node + 1) * classes]
        best, chosen, split = _NONE, -1, 0
        for column in range(len(levels)):
            columns[column] = column
        for turn in range(tried):
            column = draw_from(columns, len(levels) - turn, state)
            if levels[column]:
                table = work[: levels[column] * classes]
                for at in range(len(table)):
                    table[at] = 0.0
                for row in own:
                    table[int(x[column * rows + row]) * classes + y[row]] += w[row]
                best, found = _best_subset(table, counts, (work[len(table) :], spare), best, state)
            else:
                keys = node_keys(lists, column, start, stop)
                best, found = _best_cut(keys, (y, w), counts, work, best, state)
            if found:
                chosen, split = column, found
        if chosen < 0:
            continue
        values = x[chosen * rows :]
        if levels[chosen]:
            for row in own:
                goes_left[row] = 1 if split >> int(values[row]) & 1 else 0
            cut[node], split = split, bring_forward(own, goes_left, 1, spare)
        else:
            keys = node_keys(lists, chosen, start, stop)
            for at in range(len(own)):
                own[at] = keys[at] & ROW
                goes_left[own[at]] = 1 if at < split else 0
            cut[node] = (values[own[split - 1]] + values[own[split]]) / 2
        squares, weight = _sums(counts)
        gains[chosen] += max(best - squares / weight, 0.0)
        variable[node], left[node], largest = chosen + 1, count + 1, 0
        for child in range(2):
            first, end = start + split * child, stop if child else start + split
            counts = populations[count * classes : (count + 1) * classes]
            mixed = _count_classes(cases[first:end], (y, w), counts) > 1
            variable[count] = 1 if mixed and end - first > leaf_size else 0
            largest = max(largest, (end - first) * variable[count])
            spans[2 * count], spans[2 * count + 1] = first, end
            count += 1
        if largest > lists[5]:
            divide_keys(lists, levels, chosen, (start, stop), goes_left)
    for node in range(count):
        counts = populations[node * classes : (node + 1) * classes]
        value[node] = 0 if variable[node] else likeliest(counts, state) + 1
    return count
