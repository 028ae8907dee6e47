"""Sorts whose very order of work shows in their results."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.quicksort import insertion_sort, partition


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


def _place(x: Floats, origins: Ints, low: int, high: int, places: list[int]) -> None:
    """Chambers's (1971) partial sort. It takes for granted that `places` increase."""
    if not places:
        return
    if high - low <= 10 and (low or high < 1):
        insertion_sort(x, origins, low, high)
        return
    end, start = partition(x, origins, low, high, (low + high) // 2)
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
