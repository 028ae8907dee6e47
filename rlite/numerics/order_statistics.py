"""Partial sorting."""

from __future__ import annotations

from rlite.numerics.kernels import Floats, kernel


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
