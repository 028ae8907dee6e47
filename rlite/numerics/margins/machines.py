"""The five kinds of support vector machine, each posed as the one dual problem."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from rlite.numerics.kernels import Floats, Ints
from rlite.numerics.margins.dual import LINEAR, Similarity, Solution, solve

C_CLASSES, NU_CLASSES, ONE_CLASS, EPSILON_REGRESSION, NU_REGRESSION = range(5)
_VALUES_AT_ONCE = 60_000


def _filled(total: float, count: int, limit: float) -> Floats:
    """`total`, poured into `count` variables one after another."""
    left = np.subtract.accumulate(np.r_[total, np.full(count - 1, limit)])
    return np.clip(left, 0, limit)


@dataclass(frozen=True)
class Machine:
    """The settings of a machine."""

    kind: int
    similarity: Similarity
    cost: float
    nu: float
    epsilon: float
    tolerance: float
    shrinking: bool

    def fit(self, x: Floats, y: Floats, shares: Floats | float = 1.0) -> Solution:
        """Fit to numbers, or to classes coded 1 and -1, whose errors cost these `shares`."""
        n, signs = len(x), y
        linear: Floats | float = 0.0
        limits: Floats | float = 1.0
        start: Floats | float = 0.0
        if self.kind == C_CLASSES:
            linear, limits = -1.0, self.cost * shares
        elif self.kind == NU_CLASSES:
            start = np.empty(n)
            for side in (y > 0, y < 0):
                start[side] = _filled(self.nu * n / 2, int(side.sum()), 1.0)
        elif self.kind == ONE_CLASS:
            signs, start = np.ones(n), _filled(self.nu * n, n, 1.0)
        else:
            signs, linear, limits = np.repeat([1.0, -1.0], n), np.r_[-y, y], self.cost
            if self.kind == EPSILON_REGRESSION:
                linear = self.epsilon + linear
            else:
                start = np.tile(_filled(self.cost * self.nu * n / 2, n, self.cost), 2)
        found = solve(
            x, self.similarity, signs, linear, limits, start,
            by_sign=self.kind in (NU_CLASSES, NU_REGRESSION), tolerance=self.tolerance,
            shrinking=self.shrinking,
        )  # fmt: skip
        if self.kind != NU_CLASSES:
            return found
        margin = np.float64(found.margin)
        return found._replace(
            weights=found.weights / margin,
            offset=found.offset / margin,
            objective=found.objective / margin**2,
        )


def decisions(
    similarity: Similarity, x: Floats, vectors: Floats, weights: Floats, offsets: Floats | float
) -> Floats:
    """The value at each row of `x` of the machines whose weights are the columns of `weights`."""
    if similarity.shape == LINEAR:
        return x @ (vectors.T @ weights) - offsets
    pieces = max(min(len(x) * len(vectors) // _VALUES_AT_ONCE, len(x) // 32), 1)
    parts = [similarity.between(part, vectors) @ weights for part in np.array_split(x, pieces)]
    return np.concatenate(parts) - offsets


def pairs_of(count: int) -> list[tuple[int, int]]:
    return list(itertools.combinations(range(count), 2))


def votes(first_wins: np.ndarray, count: int) -> Ints:
    """Each class's wins, given for each pair of classes whether its first won."""
    wins = np.zeros((len(first_wins), count), np.int64)
    for column, (first, second) in zip(first_wins.T, pairs_of(count), strict=True):
        wins[:, first] += column
        wins[:, second] += ~column
    return wins
