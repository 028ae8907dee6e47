"""Growing one tree of a regression forest, by least squares.

Lots are drawn whenever a cut gains at least as much as the best before it, so rounding can steer
the random stream. The search runs on sorted keys with weights. Where two gains are too close to
tell apart, it is repeated on the drawn rows one by one, with GNU R's order of additions.
"""

from __future__ import annotations

from typing import Any

from rlite.numerics.kernels import Floats, Ints, UInt32s, kernel
from rlite.numerics.quicksort import STACK, quicksort
from rlite.numerics.random.generators import uniform
from rlite.numerics.trees.forest_nodes import divide_keys, draw_from, node_keys, wins
from rlite.numerics.trees.splits import ROW, bring_forward

MOST_LEVELS = 53
_DOUBT = 1e-11  # times the sum of squares: more than rounding can do to a gain


@kernel
def _level_means(bag: Ints, values: Floats, y: Floats, levels: int, table: Floats) -> None:
    """Each level's mean, 0 if it is absent, and from `MOST_LEVELS` on its count."""
    for level in range(levels):
        table[level] = table[MOST_LEVELS + level] = 0.0
    for row in bag:
        table[int(values[row])] += y[row]
        table[MOST_LEVELS + int(values[row])] += 1
    for level in range(levels):
        table[level] /= max(table[MOST_LEVELS + level], 1.0)


@kernel
def _level_keys(levels: int, table: Floats, keys: Ints) -> Ints:
    """Keys that stand for the levels that occur, ranked by their means."""
    count = 0
    for level in range(levels):
        if table[MOST_LEVELS + level]:
            at = count
            while at > 0 and table[keys[at - 1]] > table[level]:
                keys[at] = keys[at - 1]
                at -= 1
            keys[at], count = level, count + 1
    for at in range(1, count):
        step = 1 if table[keys[at]] > table[keys[at - 1] & ROW] else 0
        keys[at] |= ((keys[at - 1] >> 32) + step) << 32
    return keys[:count]


@kernel
def _quick_cut(keys: Ints, columns: Any, sums: Any) -> tuple[float, float, int]:
    """The best gain, its cut, and how many cuts set a record: -1 if rounding leaves a doubt."""
    values, y, w = columns
    total, weight, doubt = sums
    left, left_weight, best, bar, found, records = 0.0, 0.0, 0.0, -doubt * weight, 0, 0
    for at in range(1, len(keys)):
        key = keys[at - 1]
        left, left_weight = left + w[key & ROW] * y[key & ROW], left_weight + w[key & ROW]
        gap, product = left * weight - total * left_weight, left_weight * (weight - left_weight)
        if gap * gap < bar * product or keys[at] >> 32 == key >> 32:
            continue
        gain = gap * gap / (product * weight)
        if gain <= best + doubt:
            return 0.0, 0.0, -1
        best, bar, found, records = gain, (gain - doubt) * weight, at, records + 1
    return best, (values[keys[found - 1] & ROW] + values[keys[found] & ROW]) / 2, records


@kernel
def _sort_draws(bag: Ints, data: Any, column: int, room: Any) -> tuple[Floats, Ints]:
    """The drawn rows' values, or the means of their levels, in order; and their places in `bag`."""
    x, levels, y = data[:3]
    work, spare = room
    values, ordered = x[column * len(y) :], work[2 * MOST_LEVELS : 2 * MOST_LEVELS + len(bag)]
    if levels[column]:
        _level_means(bag, values, y, levels[column], work)
    for at in range(len(bag)):
        ordered[at] = work[int(values[bag[at]])] if levels[column] else values[bag[at]]
        spare[STACK + at] = at
    quicksort(ordered, spare[STACK:], spare)
    return ordered, spare[STACK:]


@kernel
def _exact_total(bag: Ints, y: Floats) -> float:
    mean = 0.0
    for at in range(len(bag)):
        mean = (at * mean + y[bag[at]]) / (at + 1)
    return len(bag) * mean


@kernel
def _exact_cut(
    bag: Ints, data: Any, column: int, room: Any, known: Any, state: UInt32s
) -> tuple[float, float]:
    """The best gain and its cut; -1 if the predictor is constant. An empty `state` draws no lots."""
    y, size = data[2], len(bag)
    total, cut = known
    ordered, places = _sort_draws(bag, data, column, room)
    if ordered[0] >= ordered[size - 1]:
        return -1.0, cut
    left, right, before, best, ties = 0.0, total, total * total / size, 0.0, 1
    for at in range(1, size):
        left, right = left + y[bag[places[at - 1]]], right - y[bag[places[at - 1]]]
        if ordered[at - 1] < ordered[at]:
            gain = left * left / at + right * right / (size - at) - before
            won = gain > best
            if len(state):
                won, ties = wins(gain, best, ties, state)
            if won:
                best, cut = gain, (ordered[at - 1] + ordered[at]) / 2
    return best, cut


@kernel
def _best_split(
    bag: Ints, span: Any, data: Any, lists: Any, notes: Any, sums: Any, tried: int, state: UInt32s
) -> tuple[float, int, float]:
    """The gain, predictor and cut of a node's split. The predictor is -1 if there is none."""
    x, levels, y, w = data[:4]
    _spans, _goes_left, columns, work, spare = notes
    best, chosen, best_cut, ties, cut, room = 0.0, -1, 0.0, 1, 0.0, (work, spare)
    total, has_total, best_is_exact = 0.0, False, True
    for column in range(len(levels)):
        columns[column] = column
    for turn in range(tried):
        column = draw_from(columns, len(levels) - turn, state)
        values, gain, quick_cut, records = x[column * len(y) :], 0.0, 0.0, -1
        if levels[column]:
            _level_means(bag, values, y, levels[column], work)
            keys = _level_keys(levels[column], work, spare)
            gain, quick_cut, records = _quick_cut(keys, (work, work, work[MOST_LEVELS:]), sums)
        elif span[1] > span[0]:
            keys = node_keys(lists, column, span[0], span[1])
            gain, quick_cut, records = _quick_cut(keys, (values, y, w), sums)
        if records == 0:
            continue
        is_exact = records < 0 or abs(gain - best) <= sums[2]
        if is_exact:
            if not has_total:
                total, has_total = _exact_total(bag, y), True
            gain, cut = _exact_cut(bag, data, column, room, (total, cut), state)
            if abs(gain - best) <= sums[2] and not best_is_exact:
                best = _exact_cut(bag, data, chosen, room, (total, cut), state[:0])[0]
                best_is_exact = True
        else:
            cut = quick_cut
            for _ in range(records):
                uniform(state)
        won, ties = wins(gain, best, ties, state)
        if won:
            best, chosen, best_cut, best_is_exact = gain, column, cut, is_exact
    return best, chosen, best_cut


@kernel
def grow_number_tree(
    tree: Any, data: Any, lists: Any, notes: Any, limits: Any, draws: Any, state: UInt32s
) -> int:
    """Split the nodes in order of birth, and count them. `draws` holds the drawn rows twice."""
    variable, left, cut, value = tree
    x, levels, y, _w, gains = data
    spans, goes_left, columns, work, spare = notes
    tried, leaf_size = limits[:2]
    drawn, bags = draws
    cases, count = lists[1], 1
    spans[0], spans[1], spans[2], spans[3] = 0, len(cases), 0, len(bags)
    for node in range(len(variable)):
        if node == count:
            break
        start, stop = spans[4 * node], spans[4 * node + 1]
        first, end = spans[4 * node + 2], spans[4 * node + 3]
        bag, total, squares = bags[first:end], 0.0, 0.0
        for row in bag:
            total, squares = total + y[row], squares + y[row] * y[row]
        variable[node], left[node], cut[node], value[node] = 0, 0, 0.0, total / len(bag)
        if (node > 0 and len(bag) <= leaf_size) or count + 2 > len(variable):
            continue
        sums = total, float(len(bag)), _DOUBT * squares
        gain, chosen, limit = _best_split(
            bag, (start, stop), data, lists, notes, sums, tried, state
        )
        if chosen < 0:
            continue
        values, subset = x[chosen * len(y) :], 0
        if levels[chosen]:
            _level_means(bag, values, y, levels[chosen], work)
            for level in range(levels[chosen]):
                subset |= (1 if work[level] < limit else 0) << level
        for row in bag:
            own = work[int(values[row])] if levels[chosen] else values[row]
            goes_left[row] = 1 if own <= limit else 0
        size = bring_forward(bag, goes_left, 1, spare)
        if 0 < size < len(bag):
            middle = start + bring_forward(cases[start:stop], goes_left, 1, spare)
            if max(middle - start, stop - middle) > lists[5]:
                divide_keys(lists, levels, chosen, (start, stop), goes_left)
        else:
            # Where nothing gains, the lot can fall on a cut that parts no rows. GNU R then makes
            # a child of one draw. The keys cannot follow that, so the subtree does without them.
            if size == 0:
                stray = _sort_draws(bag, data, columns[len(levels) - tried], (work, spare))[1][0]
                for at in range(len(bag) - 1, 0, -1):
                    bag[at] = bag[at - 1]
                bag[0] = drawn[first + stray]
            size, middle, stop = min(max(size, 1), len(bag) - 1), start, start
        variable[node], left[node] = chosen + 1, count + 1
        cut[node] = subset if levels[chosen] else limit
        gains[chosen] += gain
        at = 4 * count
        spans[at], spans[at + 1], spans[at + 2], spans[at + 3] = start, middle, first, first + size
        spans[at + 4], spans[at + 5], spans[at + 6], spans[at + 7] = middle, stop, first + size, end
        count += 2
    return count
