"""Pairing the rows of two tables that share a key, in the order in which R's `merge` lists them."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Ints, kernel
from rlite.numerics.sorting import Array, stable_order

_KEY_SHIFT = 32


@kernel
def _insertion_pass(packed: Ints, gap: int) -> None:
    for at in range(gap, len(packed)):
        item = packed[at]
        ceiling = item | (2**_KEY_SHIFT - 1)
        while at >= gap and packed[at - gap] > ceiling:
            packed[at] = packed[at - gap]
            at -= gap
        packed[at] = item


def shell_order(keys: Array) -> Array:
    """The order that Shell's sort, with Knuth's gaps, leaves. It decides how ties come out."""
    size = len(keys)
    if size < 9 or (keys[1:] >= keys[:-1]).all() or np.bincount(keys).max() == 1:
        return stable_order(keys)
    packed = keys.astype(np.int64) << _KEY_SHIFT | np.arange(size)
    gap = 1
    while gap <= size // 9:
        gap = 3 * gap + 1
    insert = _insertion_pass.for_work(4 * size * size.bit_length())
    while gap:
        insert(packed, gap)
        gap //= 3
    return packed & (2**_KEY_SHIFT - 1)


def pair_rows(
    left: Array, right: Array, left_sizes: Array, right_sizes: Array, groups: Array
) -> tuple[Array, Array]:
    """Every pair within each of `groups`, the right row varying fastest.

    `left` and `right` list rows group after group, and the sizes tell how many each group has.
    """
    left_starts = (np.cumsum(left_sizes) - left_sizes)[groups]
    right_starts = (np.cumsum(right_sizes) - right_sizes)[groups]
    lefts = left[runs(left_starts, left_sizes[groups])]
    if right_sizes.max(initial=1) == 1:
        return lefts, np.repeat(right[right_starts], left_sizes[groups])
    repeats = np.repeat(right_sizes[groups], left_sizes[groups])
    firsts = np.repeat(right_starts, left_sizes[groups])
    return np.repeat(lefts, repeats), right[runs(firsts, repeats)]


def runs(starts: Array, sizes: Array) -> Array:
    """start, start + 1, ... for each run, one after another."""
    positions = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    positions += np.arange(len(positions))
    return positions
