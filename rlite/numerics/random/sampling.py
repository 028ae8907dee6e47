"""Samples of positions, counted from one, with and without weights and replacement."""

from __future__ import annotations

from rlite.numerics.kernels import Floats, Int32s, UInt32s, kernel
from rlite.numerics.random.generators import (
    ROUNDING,
    SAMPLE_KIND,
    index_mask,
    random_bits,
    uniform,
    uniform_index,
)


@kernel
def _indices(state: UInt32s, size: int, shrink: int, out: Int32s) -> None:
    """Draws of `uniform_index` from a size that shrinks by 0 or 1 with each."""
    if state[SAMPLE_KIND] == ROUNDING:
        for at in range(len(out)):
            out[at] = int(uniform_index(state, float(size - shrink * at)))
        return
    at, mask = 0, index_mask(size)
    while at < len(out):  # rejections cannot be predicted, so they are made without a branch
        value = random_bits(state, mask)
        out[at] = value
        accepted = int(value < size)
        at += accepted
        size -= accepted & shrink
        if size <= (mask + 1) >> 1:
            mask >>= 1


@kernel
def unweighted(
    state: UInt32s, work: Int32s, size: int, count: int, replace: int, first: int
) -> None:
    """Put `count` positions, counted from `first`, at the start of `work`.

    Without replacement `work` also holds a pool of `size`, whose last element fills each gap.
    """
    if replace or count < 2:
        _indices(state, size, 0, work[:count])
        for at in range(count):
            work[at] += first
        return
    pool = work[count:]
    for at in range(size):
        pool[at] = at + first
    _indices(state, size, 1, work[:count])
    # In a loop of their own, the scattered reads of a large pool overlap.
    for at in range(count):
        chosen = work[at]
        work[at] = pool[chosen]
        pool[chosen] = pool[size - 1 - at]


@kernel
def distinct(state: UInt32s, size: float, table: Floats, out: Floats) -> None:
    """Draw again on each repeat. `table` is zeros, a power of two of them, more than `out` has."""
    mask = len(table) - 1
    found = 0
    while found < len(out):
        value = uniform_index(state, size) + 1.0
        slot = int(value) & mask
        while table[slot] != 0.0 and table[slot] != value:
            slot = (slot + 1) & mask
        if table[slot] == 0.0:
            table[slot] = out[found] = value
            found += 1


@kernel
def _sift(weights: Floats, labels: Int32s, root: int, end: int) -> None:
    weight, label = weights[root], labels[root]
    child = 2 * root + 1
    while child < end:
        if child + 1 < end and weights[child] > weights[child + 1]:
            child += 1
        if not weight > weights[child]:
            break
        weights[root], labels[root] = weights[child], labels[child]
        root, child = child, 2 * child + 1
    weights[root], labels[root] = weight, label


@kernel
def _sort_descending(weights: Floats, labels: Int32s) -> None:
    """Heapsort: R's draws depend on the order in which it leaves equal weights."""
    size = len(weights)
    for at in range(size):
        labels[at] = at + 1
    for root in range(size // 2 - 1, -1, -1):
        _sift(weights, labels, root, size)
    for end in range(size - 1, 0, -1):
        weights[0], weights[end] = weights[end], weights[0]
        labels[0], labels[end] = labels[end], labels[0]
        _sift(weights, labels, 0, end)


@kernel
def _by_inversion(state: UInt32s, weights: Floats, labels: Int32s, out: Int32s) -> None:
    _sort_descending(weights, labels)
    for at in range(1, len(weights)):
        weights[at] += weights[at - 1]
    for at in range(len(out)):
        u = uniform(state)
        chosen = 0
        while chosen < len(weights) - 1 and u > weights[chosen]:
            chosen += 1
        out[at] = labels[chosen]


@kernel
def _by_alias(state: UInt32s, weights: Floats, work: Int32s, out: Int32s) -> None:
    """Walker's alias method (Ripley, 1987). `work` holds a queue, and then the aliases."""
    size = len(weights)
    light, heavy = 0, size
    for at in range(size):
        weights[at] *= size
        work[size + at] = at
        if weights[at] < 1.0:
            work[light] = at
            light += 1
        else:
            heavy -= 1
            work[heavy] = at
    for at in range(size - 1 if light else 0):
        if heavy >= size:
            break
        taker, giver = work[at], work[heavy]
        work[size + taker] = giver
        weights[giver] += weights[taker] - 1.0
        if weights[giver] < 1.0:
            heavy += 1
    for at in range(len(out)):
        if state[SAMPLE_KIND] == ROUNDING:
            u = uniform(state) * size
            column = int(u)
            stays = u < weights[column] + column
        else:
            column = int(uniform_index(state, float(size)))
            stays = uniform(state) < weights[column]
        out[at] = (column if stays else work[size + column]) + 1


@kernel
def _by_removal(state: UInt32s, weights: Floats, labels: Int32s, out: Int32s) -> None:
    _sort_descending(weights, labels)
    remaining = 1.0
    for at in range(len(out)):
        last = len(weights) - 1 - at
        target = remaining * uniform(state)
        chosen, mass = 0, weights[0]
        while chosen < last and target > mass:
            chosen += 1
            mass += weights[chosen]
        out[at] = labels[chosen]
        remaining -= weights[chosen]
        for later in range(chosen, last):
            weights[later], labels[later] = weights[later + 1], labels[later + 1]


NOT_FINITE, NEGATIVE, TOO_FEW = 1, 2, 3


@kernel
def weighted(
    state: UInt32s, floats: Floats, ints: Int32s, size: int, count: int, replace: int
) -> int:
    """Put `count` positions at the start of `ints`, which has room for twice `size` more.

    The weights lie at the start of `floats`, and are overwritten. Returns zero, or their fault.
    """
    weights, out, work = floats[:size], ints[:count], ints[count:]
    total, positive, likely = 0.0, 0, 0
    for at in range(size):
        if weights[at] - weights[at] != 0.0:
            return NOT_FINITE
        if weights[at] < 0.0:
            return NEGATIVE
        total += weights[at]
        positive += 1 if weights[at] > 0.0 else 0
    if positive == 0 or (not replace and len(out) > positive):
        return TOO_FEW
    for at in range(size):
        weights[at] /= total
        likely += 1 if size * weights[at] > 0.1 else 0
    if not replace:
        _by_removal(state, weights, work, out)
    elif likely > 200:
        _by_alias(state, weights, work, out)
    else:
        _by_inversion(state, weights, work, out)
    return 0
