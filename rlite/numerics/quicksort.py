"""Singleton's quicksort (CACM algorithm 347) with Peto's moving pivot.

It is not stable. It leaves ties in GNU R's order, which shows in `sort(method = "quick")`, and in trees
decides between splits that differ only by rounding.
"""

from __future__ import annotations

from rlite.numerics.kernels import Floats, Ints, kernel

STACK = 128  # places for the spans that wait


@kernel
def _swap(values: Floats, tags: Ints, a: int, b: int) -> None:
    values[a], values[b] = values[b], values[a]
    tags[a], tags[b] = tags[b], tags[a]


@kernel
def partition(values: Floats, tags: Ints, low: int, high: int, middle: int) -> tuple[int, int]:
    """Where the lower part ends and the upper begins, about the median of three."""
    if values[low] > values[middle]:
        _swap(values, tags, low, middle)
    if values[high] < values[middle]:
        _swap(values, tags, high, middle)
        if values[low] > values[middle]:
            _swap(values, tags, low, middle)
    pivot = values[middle]
    while True:
        low, high = low + 1, high - 1
        while values[high] > pivot:
            high -= 1
        while values[low] < pivot:
            low += 1
        if low > high:
            return high, low
        _swap(values, tags, low, high)


@kernel
def insertion_sort(values: Floats, tags: Ints, low: int, high: int) -> None:
    for filled in range(low + 1, high + 1):
        value, tag, at = values[filled], tags[filled], filled
        while at > low and values[at - 1] > value:
            values[at], tags[at] = values[at - 1], tags[at - 1]
            at -= 1
        values[at], tags[at] = value, tag


@kernel
def quicksort(values: Floats, tags: Ints, stack: Ints) -> None:
    """Sort `values`, and move `tags` with them."""
    low, high, waiting, share = 0, len(values) - 1, 0, 0.375
    while True:
        if high - low > 10 or (low == 0 and high > 0):
            if high - low <= 10 or high - low == len(values) - 1:
                share += 0.0390625 if share < 0.5898437 else -0.21875
            end, start = partition(values, tags, low, high, low + int((high - low) * share))
            if end - low <= high - start:
                stack[waiting], stack[waiting + 1], high = start, high, end
            else:
                stack[waiting], stack[waiting + 1], low = low, end, start
            waiting += 2
            continue
        insertion_sort(values, tags, low, high)
        if waiting == 0:
            return
        waiting -= 2
        low, high = stack[waiting], stack[waiting + 1]
