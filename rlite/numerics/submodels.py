"""Least squares on subsets of a design's columns, all from the triangle of one factorisation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlite.numerics.design import Array
from rlite.numerics.householder import column_norms, triangle_of, without_aliased
from rlite.numerics.least_squares import Solution
from rlite.numerics.triangular import invert_upper

Columns = Sequence[int]


class Score(NamedTuple):
    rank: int
    deviance: float


class Submodels:
    def __init__(self, solution: Solution, residual_squares: float) -> None:
        self.triangle = np.zeros((solution.rank + 1, len(solution.pivot) + 1))
        self.triangle[:-1, solution.pivot] = solution.triangle
        self.triangle[:, -1] = np.append(solution.effects[:, 0], residual_squares**0.5)
        self.floors = 1e-7 * column_norms(self.triangle[:, :-1])

    def _factor(self, block: Array, columns: Columns) -> tuple[Array, Score]:
        """The triangle of some columns, which the response follows in `block`."""
        triangle = triangle_of(block)
        factor, kept = without_aliased(triangle, self.floors[list(columns)])
        if len(kept) == len(columns):
            left = triangle[len(kept) :, -1]
        else:
            left = triangle_of(block[:, [*kept, -1]])[len(kept) :, -1]
        return factor, Score(len(kept), float(left @ left))

    def score(self, columns: Columns) -> Score:
        return self._factor(self.triangle[:, [*columns, -1]], columns)[1]

    def after_dropping(self, columns: Columns, groups: Sequence[Columns]) -> list[Score]:
        factor, (rank, deviance) = self._factor(self.triangle[:, [*columns, -1]], columns)
        if rank < len(columns):
            return [self.score([j for j in columns if j not in group]) for group in groups]
        inverse, place = invert_upper(factor[:, :-1]), {j: at for at, j in enumerate(columns)}
        singles = ((inverse @ factor[:, -1]) ** 2 / np.vecdot(inverse, inverse)).tolist()

        def loss(group: Columns) -> float:
            if len(group) == 1:
                return singles[place[group[0]]]
            lost = factor[:, -1] @ np.linalg.qr(inverse[[place[j] for j in group]].T)[0]
            return float(lost @ lost)

        return [Score(rank - len(group), deviance + loss(group)) for group in groups]

    def after_adding(self, columns: Columns, groups: Sequence[Columns]) -> list[Score]:
        present = self.triangle[:, list(columns)]
        kept = without_aliased(triangle_of(present), self.floors[list(columns)])[1]
        unexplained = (
            np.linalg.qr(present[:, kept], "complete")[0][:, len(kept) :].T @ self.triangle
        )
        x, y = unexplained[:, :-1], unexplained[:, -1]
        squares = np.vecdot(x.T, x.T)
        is_new = squares >= self.floors**2
        left = y[:, None] - x * np.where(is_new, y @ x / squares, 0.0)
        singles = np.vecdot(left.T, left.T).tolist()

        def added(group: Columns) -> Score:
            if len(group) == 1:
                return Score(len(kept) + int(is_new[group[0]]), singles[group[0]])
            rank, deviance = self._factor(unexplained[:, [*group, -1]], group)[1]
            return Score(len(kept) + rank, deviance)

        return list(map(added, groups))
