"""Sorts whose very order of work shows in their results."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel


@kernel
def _find(x: Floats, k: int) -> None:
    """Hoare's FIND (1961), in Wirth's form."""
    left, right = 0, len(x) - 1
    while left < right:
        pivot, i, j = x[k], left, right
        while i <= j:
            while x[i] < pivot:
                i += 1
            while pivot < x[j]:
                j -= 1
            if i <= j:
                x[i], x[j] = x[j], x[i]
                i += 1
                j -= 1
        if j < k:
            left = i
        if k < i:
            right = j


def put_in_place(x: Floats, places: list[int]) -> None:
    """Rearrange `x` so that these sorted places hold what a full sort would put there."""
    if places and len(x) > 1:
        at = max(sum(place <= (len(x) - 1) // 2 for place in places) - 1, 0)
        k = places[at]
        _find.for_work(3 * len(x))(x, k)
        put_in_place(x[:k], places[:at])
        put_in_place(x[k + 1 :], [place - k - 1 for place in places[at + 1 :]])


@kernel
def _exchange(x: Floats, origins: Ints, i: int, j: int) -> None:
    x[i], x[j] = x[j], x[i]
    origins[i], origins[j] = origins[j], origins[i]


@kernel
def _split(x: Floats, origins: Ints, low: int, high: int, middle: int) -> tuple[int, int]:
    """Part around the median of three. Gives the end of the lower part and the start of the upper."""
    if x[low] > x[middle]:
        _exchange(x, origins, low, middle)
    if x[high] < x[middle]:
        _exchange(x, origins, high, middle)
        if x[low] > x[middle]:
            _exchange(x, origins, low, middle)
    pivot = x[middle]
    while True:
        high -= 1
        low += 1
        while x[high] > pivot:
            high -= 1
        while x[low] < pivot:
            low += 1
        if low > high:
            return high, low
        _exchange(x, origins, low, high)


@kernel
def _insert(x: Floats, origins: Ints, low: int, high: int) -> None:
    for next_one in range(low + 1, high + 1):
        at = next_one
        while at > low and x[at] < x[at - 1]:
            _exchange(x, origins, at, at - 1)
            at -= 1


def _place(x: Floats, origins: Ints, low: int, high: int, places: list[int]) -> None:
    """Chambers's (1971) partial sort. It takes for granted that `places` increase."""
    if not places:
        return
    if high - low <= 10 and (low or high < 1):
        _insert(x, origins, low, high)
        return
    end, start = _split(x, origins, low, high, (low + high) // 2)
    if end - low <= high - start:
        cut = max((at + 1 for at, place in enumerate(places) if place <= end), default=0)
    else:
        cut = min((at for at, place in enumerate(places) if place >= start), default=len(places))
    _place(x, origins, low, end, places[:cut])
    _place(x, origins, start, high, places[cut:])


def median_of_stl(x: Floats) -> float:
    """The median as STL finds it. It asks for the middle pair in reverse, and may miss one of them."""
    x, places = x.copy(), [len(x) // 2, (len(x) - 1) // 2]
    _place(x, np.zeros(len(x), np.int64), 0, len(x) - 1, places)
    return float(x[places].mean())


@kernel
def quicksort(x: Floats, origins: Ints, waiting: Ints) -> None:
    """Singleton's (1969) quicksort, with Peto's moving pivot. It leaves ties in an order of its own."""
    share, depth, low, high = 0.375, 0, 0, len(x) - 1
    while True:
        if high - low > 10 or (low == 0 and high > 0):
            if high - low <= 10 or high - low == len(x) - 1:
                share += 0.0390625 if share < 0.5898437 else -0.21875
            end, start = _split(x, origins, low, high, low + int((high - low) * share))
            if end - low <= high - start:
                waiting[depth], waiting[depth + 1], high = start, high, end
            else:
                waiting[depth], waiting[depth + 1], low = low, end, start
            depth += 2
            continue
        _insert(x, origins, low, high)
        if not depth:
            return
        depth -= 2
        low, high = waiting[depth], waiting[depth + 1]
