"""The search for splits that mimic another, to stand in for it where its value is missing."""

from __future__ import annotations

from typing import Any

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.trees.partitioning import REPORTED
from rlite.numerics.trees.splits import LEFT, NEITHER, RIGHT, ROW, count_present, midpoint


@kernel
def _mimic_by_order(keys: Ints, side: Ints, w: Floats, sums: Any) -> tuple[float, int, int]:
    """The cut that sends most weight the primary split's way, with two rows or more on each side."""
    left, right, count = sums
    lead, passed, best, found, below = 0.0, 0, 0.0, 0, LEFT
    for at in range(1, len(keys)):
        row = keys[at - 1] & ROW
        lead, passed = lead - side[row] * w[row], passed + abs(side[row])
        if 2 <= passed <= count - 2 and keys[at] >> 32 != keys[at - 1] >> 32:
            if left - lead > best:
                best, found, below = left - lead, at, RIGHT
            if right + lead > best:
                best, found, below = right + lead, at, LEFT
    return best, found, below


@kernel
def _mimic_by_level(keys: Ints, side: Ints, w: Floats, sides: Ints, usual: int) -> float:
    """Send each level where most of it goes."""
    for level in range(len(sides)):
        sides[level] = NEITHER
    agreed, hits, misses, left, right, lefts, rights = 0.0, 0, 0, 0.0, 0.0, 0, 0
    for at in range(len(keys)):
        row = keys[at] & ROW
        if side[row] == LEFT:
            left, lefts = left + w[row], lefts + 1
        elif side[row] == RIGHT:
            right, rights = right + w[row], rights + 1
        if lefts + rights and (at + 1 == len(keys) or keys[at + 1] >> 32 != keys[at] >> 32):
            chosen = LEFT if left > right else RIGHT if right > left else usual
            sides[keys[at] >> 32], agreed = chosen, agreed + max(left, right)
            hits += lefts if chosen == LEFT else rights
            misses += rights if chosen == LEFT else lefts
            left, right, lefts, rights = 0.0, 0.0, 0, 0
    return agreed if hits > 1 and misses > 1 else 0.0


@kernel
def _side_weights(keys: Ints, side: Ints, w: Floats) -> tuple[float, float, int]:
    left, right, count = 0.0, 0.0, 0
    for key in keys:
        way = side[key & ROW]
        left += w[key & ROW] if way == LEFT else 0.0
        right += w[key & ROW] if way == RIGHT else 0.0
        count += abs(way)
    return left, right, count


@kernel
def search_surrogates(
    keys: Ints, x: Floats, levels: Ints, w: Floats, sides: Ints, side: Ints, report: Floats,
    start: int, stop: int, among_present: bool,
) -> None:  # fmt: skip
    rows, stride, width = len(w), len(keys) // len(levels), len(sides) // len(levels)
    whole = _side_weights(keys[start:stop], side, w)
    for variable in range(len(levels)):
        own = keys[variable * stride + start : variable * stride + stop]
        own, out = own[: count_present(own)], report[variable * REPORTED :]
        sums = whole if len(own) == stop - start else _side_weights(own, side, w)
        if levels[variable]:
            own_sides = sides[variable * width : (variable + 1) * width]
            agreed = _mimic_by_level(own, side, w, own_sides, LEFT if sums[0] > sums[1] else RIGHT)
            out[2] = LEFT
        else:
            agreed, size, out[2] = _mimic_by_order(own, side, w, sums)
            out[1] = midpoint(own, size, x[variable * rows :]) if size else 0.0
        left, right, _count = sums if among_present else whole
        out[0], out[3], out[4] = 0.0, 0.0, 0.0
        if agreed > max(left, right) * (1 + 1e-10):
            out[0], out[4] = agreed / (left + right), (agreed - max(left, right)) / min(left, right)
