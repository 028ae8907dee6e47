"""What the two kinds of forest share: lots, and a node's rows in the order of a predictor.

`lists` is (keys, cases, places, sorted keys, room, small). A node is a span of `cases`. While it
has more than `small` of them, the same span of each numeric predictor's keys is kept in order;
smaller nodes sort afresh.
"""

from __future__ import annotations

from typing import Any

from rlite.numerics.kernels import Bytes, Ints, UInt32s, kernel
from rlite.numerics.random.generators import uniform
from rlite.numerics.trees.splits import bring_forward

DIGITS = 257  # room for the counts of a radix sort
_FEW = 64


@kernel
def draw_from(pool: Ints, left: int, state: UInt32s) -> int:
    """Take one of the first `left` items, and put it last among them."""
    at = int(uniform(state) * left)
    pool[at], pool[left - 1] = pool[left - 1], pool[at]
    return pool[left - 1]


@kernel
def wins(value: float, best: float, ties: int, state: UInt32s) -> tuple[bool, int]:
    """Whether a value beats the best so far, by size or by lot, and the new count of ties.

    A lot is drawn even for a clear winner.
    """
    if value < best:
        return False, ties
    ties = 2 if value > best else ties + 1
    return uniform(state) < 1.0 / ties or value > best, ties


@kernel
def _radix_sort(items: Ints, spare: Ints, counts: Ints, limit: int) -> None:
    shift = 0
    while limit >> shift:
        for digit in range(DIGITS):
            counts[digit] = 0
        for at in range(len(items)):
            spare[at] = items[at]
            counts[(items[at] >> shift & 255) + 1] += 1
        for digit in range(DIGITS - 1):
            counts[digit + 1] += counts[digit]
        for item in spare[: len(items)]:
            items[counts[item >> shift & 255]] = item
            counts[item >> shift & 255] += 1
        shift += 8


@kernel
def node_keys(lists: Any, column: int, start: int, stop: int) -> Ints:
    """A node's keys in the order of a numeric predictor. They last until the next call."""
    keys, cases, places, sorted_keys, room, small = lists
    if stop - start > small:
        return keys[column * len(cases) + start : column * len(cases) + stop]
    rows = (len(room) - DIGITS) // 2
    own, result = room[: stop - start], room[rows : rows + stop - start]
    for at in range(stop - start):
        own[at] = places[column * rows + cases[start + at]]
    if stop - start > _FEW:
        _radix_sort(own, result, room[2 * rows :], rows)
        for at in range(stop - start):
            result[at] = sorted_keys[column * rows + own[at]]
        return result
    for place in own:
        before = 0
        for other in own:
            before += 1 if other < place else 0
        result[before] = sorted_keys[column * rows + place]
    return result


@kernel
def divide_keys(lists: Any, levels: Ints, chosen: int, span: Any, goes_left: Bytes) -> None:
    """Move the left child's keys to the front. Those of the `chosen` predictor are there."""
    keys, cases, _places, _sorted_keys, room, _small = lists
    for column in range(len(levels)):
        if levels[column] == 0 and column != chosen:
            first = column * len(cases)
            bring_forward(keys[first + span[0] : first + span[1]], goes_left, 1, room)
