"""The order in which a kd-tree search meets points, which decides among equally near ones.

The tree is split by the sliding-midpoint rule (Maneewongvatana and Mount 1999), and only as far as
is needed to tell the points in question apart.
"""

from __future__ import annotations

import functools

import numpy as np

from rlite.numerics.kernels import Floats, Ints


def _partition(rows: Ints, goes_first: np.ndarray) -> int:
    """Hoare's partition, in place; the result is the size of the first part."""
    count = int(goes_first.sum())
    early, late = (
        np.flatnonzero(~goes_first[:count]),
        count + np.flatnonzero(goes_first[count:])[::-1],
    )
    rows[early], rows[late] = rows[late], rows[early]
    return count


class Cell:
    def __init__(self, data: Floats, rows: Ints, box: Floats) -> None:
        self.data, self.rows, self.box = data, rows, box

    @classmethod
    def around(cls, data: Floats) -> Cell:
        return cls(data, np.arange(len(data)), np.array([data.min(0), data.max(0)]))

    @functools.cached_property
    def split(self) -> tuple[int, float, set[int], Cell, Cell]:
        """The axis and place of the cut, the rows below it, and the two parts."""
        rows, sides = self.rows, self.box[1] - self.box[0]
        axis = int(
            np.where(sides >= 0.999 * sides.max(), np.ptp(self.data[rows], axis=0), -1).argmax()
        )
        column, middle = self.data[:, axis], self.box[:, axis].mean()
        cut = middle.clip(column[rows].min(), column[rows].max())
        below = _partition(rows, column[rows] < cut)
        level = _partition(rows[below:], column[rows[below:]] <= cut)
        count = min(max(len(rows) // 2, below), below + level)
        count = 1 if middle < cut else len(rows) - 1 if middle > cut else count
        low, high = self.box.copy(), self.box.copy()
        low[1, axis] = high[0, axis] = cut
        parts = Cell(self.data, rows[:count], low), Cell(self.data, rows[count:], high)
        return axis, cut, set(rows[:count].tolist()), *parts

    def in_search_order(self, point: Floats, rows: list[int], wanted: int) -> list[int]:
        """The first of some rows that a search from `point` meets: at least `wanted` of them."""
        met, pending = list[int](), [(self, rows)]
        while pending and len(met) < wanted:
            cell, inside = pending.pop()
            if len(inside) < 2:
                met += inside
                continue
            axis, cut, below, low, high = cell.split
            parts = [
                (low, [row for row in inside if row in below]),
                (high, [row for row in inside if row not in below]),
            ]
            pending += parts[::-1] if point[axis] < cut else parts
        return met
