"""Sums, means, extremes and order statistics of many groups at once.

`codes` gives each number's group, and `sizes` how many numbers each group has. Sums are accumulated
from left to right in extended precision, so each equals R's sum of that group alone.
"""

from __future__ import annotations

import itertools
import math

import numpy as np

from rlite.numerics.kernels import HAS_X87, Floats, Int32s, Ints, kernel
from rlite.numerics.sorting import Array, stable_order
from rlite.numerics.summation import EXTENDED, run_means, run_sums
from rlite.numerics.templates import run


def _flat(codes: Array) -> Array:
    return np.ascontiguousarray(codes, np.int64)


@kernel
def _accumulate(numbers: Floats, codes: Ints, centres: Floats, power: int, totals: Floats) -> None:
    """An extended number is kept, exactly, as two doubles side by side."""
    for at in range(len(numbers)):
        slot = 2 * codes[at]
        term = np.longdouble(numbers[at])
        if power > 0:
            term = term - (np.longdouble(centres[slot]) + centres[slot + 1])
        if power > 1:
            term = term * term
        total = np.longdouble(totals[slot]) + totals[slot + 1] + term
        high = float(total)
        totals[slot] = high
        totals[slot + 1] = float(total - high)


def _extended_sums(
    numbers: Array, codes: Array, count: int, centres: Array | None = None, power: int = 0
) -> Array:
    """Of the numbers, or of a power of their distances from their groups' centres."""
    if HAS_X87 and _accumulate.for_work(20 * len(numbers)) is not _accumulate.python:
        pairs, totals = np.zeros((count, 2)), np.zeros(2 * count)
        if centres is not None:
            pairs[:, 0] = centres
            pairs[:, 1] = centres - pairs[:, 0]
        _accumulate.compiled(
            np.ascontiguousarray(numbers), _flat(codes), pairs.ravel(), power, totals
        )
        sums = totals[::2].astype(EXTENDED) + totals[1::2]
        # The two halves cannot tell an infinite sum from NaN.
        if np.isfinite(sums).all() or not np.isinf(numbers).any():
            return sums
    terms = numbers.astype(EXTENDED)
    if centres is not None:
        terms -= centres.take(codes)
    sums = np.zeros(count, EXTENDED)
    np.add.at(sums, codes, terms * terms if power > 1 else terms)
    return sums


def sums(numbers: Array, codes: Array, count: int) -> Array:
    if not HAS_X87:
        return run_sums(numbers[stable_order(codes)], np.bincount(codes, minlength=count))
    return _extended_sums(numbers, codes, count).astype(np.float64)


@kernel
def _add_whole(numbers: Int32s, codes: Ints, totals: Ints) -> None:
    for at in range(len(numbers)):
        totals[codes[at]] += numbers[at]


def whole_sums(numbers: Array, codes: Array, count: int) -> Array:
    totals = np.zeros(count, np.int64)
    run(_add_whole, len(codes), np.ascontiguousarray(numbers, np.int32), _flat(codes), totals)
    return totals


def means(numbers: Array, codes: Array, sizes: Array) -> Array:
    if not HAS_X87:
        return run_means(numbers[stable_order(codes)], sizes)
    first = _extended_sums(numbers, codes, len(sizes)) / sizes
    refined = first + _extended_sums(numbers, codes, len(sizes), first, 1) / sizes
    return np.where(np.isfinite(first), refined, first).astype(np.float64)


def variances(numbers: Array, codes: Array, sizes: Array) -> Array:
    """Those of groups with fewer than two numbers mean nothing."""
    centres = means(numbers, codes, sizes).astype(EXTENDED)
    return (_extended_sums(numbers, codes, len(sizes), centres, 2) / (sizes - 1)).astype(np.float64)


def extremes(numbers: Array, codes: Array, count: int, largest: bool) -> Array:
    """NaN where a group has one. Those of empty groups mean nothing."""
    limits = (-math.inf, math.inf) if numbers.dtype.kind == "f" else (-(2**31), 2**31 - 1)
    found = np.full(count, limits[not largest], numbers.dtype)
    (np.maximum if largest else np.minimum).at(found, codes, numbers)
    return found


@kernel
def _gather(numbers: Floats, codes: Ints, cursors: Ints, gathered: Floats) -> None:
    for at in range(len(numbers)):
        group = codes[at]
        gathered[cursors[group]] = numbers[at]
        cursors[group] += 1


@kernel
def _select(numbers: Floats, start: int, end: int, wanted: int) -> float:
    """Quickselect, whose partition has no branch on the data."""
    while end - start > 1:
        first, middle, last = numbers[start], numbers[(start + end) // 2], numbers[end - 1]
        pivot = max(min(first, middle), min(max(first, middle), last))
        below = start
        for at in range(start, end):
            number = numbers[at]
            numbers[at] = numbers[below]
            numbers[below] = number
            below += int(number < pivot)
        if wanted < below:
            end = below
        elif below > start:
            start = below
        else:
            for at in range(start, end):
                number = numbers[at]
                numbers[at] = numbers[below]
                numbers[below] = number
                below += int(number <= pivot)
            if wanted < below:
                return pivot
            start = below
    return numbers[start]


@kernel
def _select_each(numbers: Floats, ends: Ints, ranks: Ints, low: Floats, high: Floats) -> None:
    start = 0
    for group in range(len(ends)):
        end = ends[group]
        if end > start:
            wanted = start + ranks[group]
            low[group] = _select(numbers, start, end, wanted)
            following = numbers[end - 1]
            for at in range(wanted + 1, end):
                following = min(following, numbers[at])
            high[group] = following
        start = end


def order_statistics(
    numbers: Array, codes: Array, sizes: Array, ranks: Array
) -> tuple[Array, Array]:
    """Each group's number of a zero-based rank, and the next if there is one; NaN if it is empty.

    No number may be NaN.
    """
    ends = np.cumsum(sizes)
    starts, ranks = ends - sizes, np.clip(ranks, 0, np.maximum(sizes - 1, 0)).astype(np.int64)
    low, high = np.full(len(sizes), np.nan), np.full(len(sizes), np.nan)
    gathered = np.empty(len(numbers))
    run(_gather, len(codes), np.ascontiguousarray(numbers), _flat(codes), starts, gathered)
    run(_select_each, 10 * len(codes), gathered, ends, ranks, low, high)
    return low, high


@kernel
def _count_off(codes: Ints, counts: Ints, found: Ints) -> None:
    for at in range(len(codes)):
        found[at] = counts[codes[at]]
        counts[codes[at]] += 1


def places(codes: Array, count: int) -> Array:
    """How many earlier rows each row's group has."""
    found = np.empty(len(codes), np.int64)
    run(_count_off, len(codes), _flat(codes), np.zeros(count, np.int64), found)
    return found


@kernel
def _count_down(codes: Ints, waiting: Ints, found: Ints) -> None:
    for at in range(len(codes)):
        if waiting[codes[at]] == 0:
            found[codes[at]] = at
        waiting[codes[at]] -= 1


def rows_at(codes: Array, wanted: Array) -> Array:
    """The row at the wanted place of each group; -1 if it has no such place."""
    found = np.full(len(wanted), -1, np.int64)
    run(_count_down, len(codes), _flat(codes), np.array(wanted, np.int64), found)
    return found


def accumulated(operation: np.ufunc, numbers: Array, sizes: Array) -> Array:
    """`operation.accumulate` within each of the consecutive runs of these sizes."""
    found = numbers.copy()
    starts = np.cumsum(sizes) - sizes
    # Runs of one length are the rows of one matrix, and n numbers have few distinct run lengths.
    by_size = stable_order(sizes)
    edges = np.flatnonzero(np.diff(sizes[by_size], prepend=1, append=0)).tolist()
    for first, last in itertools.pairwise(edges):
        cells = starts[by_size[first:last], None] + np.arange(sizes[by_size[first]])
        found[cells] = operation.accumulate(numbers[cells], axis=1, dtype=numbers.dtype)
    return found
