"""Exact inference for contingency tables with fixed margins."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np

from rlite.numerics.kernels import Floats
from rlite.numerics.random.tables import log_factorials
from rlite.numerics.solvers.brent import find_root

_EPSILON = 2.0**-52
_TOLERANCE = 1e-7  # probabilities this close, relatively, count as equal


class OddsRatioFamily:
    """The distribution of the first cells of 2 x 2 tables, summed, for any common odds ratio."""

    def __init__(self, tables: Any) -> None:
        self.observed = int(tables[:, 0, 0].sum())
        self.log_masses, least = np.zeros(1), 0
        for (a, b), (c, d) in tables.tolist():
            logs, cell = log_factorials(a + b + c + d), np.arange(max(0, a - d), a + min(b, c) + 1)
            own = -(logs[cell] + logs[a + b - cell] + logs[a + c - cell] + logs[d - a + cell])
            least += int(cell[0])
            summed = np.full(len(own) + len(self.log_masses) - 1, -np.inf)
            for at, mass in enumerate(self.log_masses):
                part = summed[at : at + len(own)]
                np.logaddexp(part, own + mass, out=part)
            self.log_masses = summed - summed.max()
        self.support = least + np.arange(len(self.log_masses))

    def masses(self, ratio: float) -> Floats:
        if ratio in (0, math.inf):
            return (self.support == self.support[-1 if ratio else 0]).astype(float)
        logs = self.log_masses + math.log(ratio) * self.support
        masses = np.exp(logs - logs.max())
        return masses / masses.sum()

    def tail(self, ratio: float, side: int) -> float:
        """The probability of at most (side -1) or at least (side 1) the observed count."""
        return float(self.masses(ratio)[side * self.support >= side * self.observed].sum())

    def p_value(self, ratio: float, alternative: str) -> float:
        if alternative != "two.sided":
            return min(self.tail(ratio, 1 if alternative == "greater" else -1), 1.0)
        masses = self.masses(ratio)
        bound = masses[self.observed - self.support[0]] * (1 + _TOLERANCE)
        return min(float(masses[masses <= bound].sum()), 1.0)

    def _solve(self, rising: Any) -> float:
        """Where a rising function of the odds ratio is zero, to R's four decimals."""
        at_one = rising(1.0)
        if at_one > 0:
            return find_root(rising, 0.0, 1.0).root
        return 1 / find_root(lambda t: rising(1 / t), _EPSILON, 1.0).root if at_one < 0 else 1.0

    def estimate(self) -> float:
        """The conditional maximum likelihood estimate."""
        if self.observed in (self.support[0], self.support[-1]):
            return 0.0 if self.observed == self.support[0] else math.inf
        return self._solve(lambda ratio: float(self.support @ self.masses(ratio)) - self.observed)

    def limit(self, alpha: float, side: int) -> float:
        if self.observed == self.support[0 if side < 0 else -1]:
            return 0.0 if side < 0 else math.inf
        return self._solve(lambda ratio: side * (alpha - self.tail(ratio, -side)))


class TableTooLarge(Exception):
    pass


# The sorted row totals that are left -> the distinct sums of -log(cell!) so far, and their counts.
_Paths: TypeAlias = dict[tuple[int, ...], tuple[Floats, Floats]]
_MAX_PATHS = 100_000_000


class _Network:
    """Tables are built column by column, merging those that differ in nothing that matters."""

    def __init__(self, total: int) -> None:
        self.logs = log_factorials(total)
        self.work = 0

    def spend(self, paths: int) -> None:
        self.work += paths + 100
        if self.work > _MAX_PATHS or paths > _MAX_PATHS // 10:
            raise TableTooLarge

    def columns(self, room: tuple[int, ...], total: int) -> Any:
        """Every column with this total that fits in the rows' room, one to a row of the result."""
        found, left, later = np.zeros((1, 0), int), np.array([total]), sum(room)
        for size in room:
            later -= size
            least = np.maximum(left - later, 0)
            counts = np.minimum(left, size) - least + 1
            self.spend(int(counts.sum()))
            cell = np.arange(counts.sum()) + (least + counts - counts.cumsum()).repeat(counts)
            found, left = (
                np.column_stack([found.repeat(counts, 0), cell]),
                left.repeat(counts) - cell,
            )
        return found

    def extend(self, paths: _Paths, total: int) -> _Paths:
        parts = defaultdict(list)
        for room, (sums, counts) in paths.items():
            columns = self.columns(room, total)
            self.spend(len(columns) * (len(sums) + 20))
            steps = self.logs[columns].sum(axis=1).tolist()
            for left, step in zip(np.sort(room - columns).tolist(), steps, strict=True):
                parts[tuple(left)].append((sums - step, counts))
        merged: dict[Any, Any] = {}
        for room, pairs in parts.items():
            sums, counts = (np.concatenate(side) for side in zip(*pairs, strict=True))
            _, first, group = np.unique(np.round(sums, 9), return_index=True, return_inverse=True)
            merged[room] = sums[first], np.bincount(group, counts)
        return merged

    def through(self, room: tuple[int, ...], totals: list[int]) -> _Paths:
        paths: _Paths = {room: (np.zeros(1), np.ones(1))}
        for total in totals:
            paths = self.extend(paths, total)
        return paths

    def endings(self, room: tuple[int, ...], totals: list[int]) -> tuple[Floats, Floats]:
        """The sums and counts of all ways to finish a table; the last column is what is left."""
        sums, counts = [], []
        for left, (before, ways) in self.through(room, totals[:-2]).items():
            columns = self.columns(left, totals[-2])
            self.spend(len(columns) * len(before))
            steps = (self.logs[columns] + self.logs[left - columns]).sum(axis=1)
            sums.append((before[:, None] - steps).ravel())
            counts.append(ways.repeat(len(steps)))
        return np.concatenate(sums), np.concatenate(counts)


def fisher_p_value(table: Any) -> float:
    """The probability of the tables that are no more likely than this one.

    The two halves of the columns are enumerated apart, and matched by sorting.
    """
    rows, columns = sorted(
        (sorted(filter(None, table.sum(axis=k).tolist())) for k in (1, 0)), key=len
    )
    if len(rows) < 2:
        return 1.0
    network, half = _Network(sum(rows)), min(len(columns) // 2, len(columns) - 2)
    logs, p = network.logs, 0.0
    bound = _TOLERANCE - logs[table].sum()
    constant = logs[rows].sum() + logs[columns].sum() - logs[-1]
    for room, (sums, counts) in network.through(tuple(rows), columns[:half]).items():
        endings, ways = network.endings(room, columns[half:])
        order = np.argsort(endings)
        endings, top = endings[order], endings.max()
        totals = np.append(0, np.cumsum(ways[order] * np.exp(endings - top)))
        reach = np.searchsorted(endings, bound - sums, "right")
        p += float((counts * np.exp(sums + top + constant)) @ totals[reach])
    return min(p, 1.0)
