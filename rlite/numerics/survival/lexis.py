"""Following people through a table whose age and calendar dimensions move with time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlite.numerics.survival.risk_sets import Array


class Axis(NamedTuple):
    """Each person's value at entry. Without `cuts` it is a zero-based category, which stays."""

    entry: Array
    cuts: Array | None = None


class Spells(NamedTuple):
    """Stretches of follow-up within one cell, in order of person and time."""

    person: Array
    stop: Array
    length: Array
    cells: list[Array]  # for each axis; -1 before its first cut


def spells(start: Array, stop: Array, axes: Sequence[Axis]) -> Spells:
    """Cut each (start, stop] wherever a moving value passes a cut. Everyone gets a spell."""
    people, ends = [np.arange(len(stop))], [stop]
    for entry, cuts in axes:
        if cuts is not None:
            first = np.searchsorted(cuts, entry + start, "right")
            counts = np.maximum(np.searchsorted(cuts, entry + stop) - first, 0)
            rows = np.repeat(people[0], counts)
            people.append(rows)
            ends.append(
                cuts[np.arange(len(rows)) + (first - np.cumsum(counts) + counts)[rows]]
                - entry[rows]
            )
    person, end = np.concatenate(people), np.concatenate(ends)
    order = np.lexsort([end, person])
    person, end = person[order], end[order]
    length = end - np.where(np.diff(person, prepend=-1), start[person], np.roll(end, 1))
    cells = [
        entry[person]
        if cuts is None
        else np.searchsorted(cuts, entry[person] + end - length / 2, "right") - 1
        for entry, cuts in axes
    ]
    return Spells(person, end, length, cells)
