"""Exact inference for contingency tables with fixed margins."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.random.tables import log_factorials
from rlite.numerics.solvers.brent import find_root

_EPSILON = 2.0**-52
_TOLERANCE = 1e-7  # probabilities this close, relatively, count as equal


@kernel
def _tilt(masses: Floats, logs: Floats, least: int, log_ratio: float) -> None:
    greatest, total = -math.inf, 0.0
    for at in range(len(logs)):
        masses[at] = logs[at] + log_ratio * (least + at)
        greatest = max(greatest, masses[at])
    for at in range(len(logs)):
        masses[at] = math.exp(masses[at] - greatest)
        total += masses[at]
    for at in range(len(logs)):
        masses[at] /= total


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
        masses = np.empty(len(self.support))
        _tilt.for_work(3 * len(masses))(masses, self.log_masses, self.support[0], math.log(ratio))
        return masses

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
        return self._solve(
            lambda ratio: float(self.masses(ratio).dot(self.support)) - self.observed
        )

    def limit(self, alpha: float, side: int) -> float:
        if self.observed == self.support[0 if side < 0 else -1]:
            return 0.0 if side < 0 else math.inf
        return self._solve(lambda ratio: side * (alpha - self.tail(ratio, -side)))


class TableTooLarge(Exception):
    pass


_MAX_CELLS = 60_000_000  # in the arrays of one stage


def _spread(counts: Any, width: int) -> tuple[Any, Any]:
    """For items with so many successors each: every successor's item, and its number there."""
    total = int(counts.sum())
    if total * width > _MAX_CELLS:
        raise TableTooLarge
    owner = np.arange(len(counts)).repeat(counts)
    return owner, np.arange(total) - (counts.cumsum() - counts)[owner]


class _Stage:
    """The ways to fill one column. A node is the sorted row totals that are still to be met.

    An edge's step is the sum of -log(cell!); in the final stage it covers the last column too.
    """

    def __init__(self, nodes: Any, total: int, logs: Floats, final: bool) -> None:
        source, left = np.arange(len(nodes)), np.full(len(nodes), total)
        steps, rests = np.zeros(len(nodes)), list[Any]()
        for row in range(nodes.shape[1]):
            room = nodes[source, row]
            least = np.maximum(left - nodes[:, row + 1 :].sum(axis=1)[source], 0)
            owner, cell = _spread(np.minimum(left, room) - least + 1, nodes.shape[1] + 4)
            cell += least[owner]
            rest = room[owner] - cell
            source, left, steps = source[owner], left[owner] - cell, steps[owner] - logs[cell]
            if final:
                steps -= logs[rest]
            else:
                rests = [*(earlier[owner] for earlier in rests), rest]
        self.steps, self.counts = steps, np.bincount(source)
        self.starts = self.counts.cumsum() - self.counts
        self.target, self.following = np.zeros(len(steps), int), nodes[:0]
        if not final:
            rooms = np.sort(np.column_stack(rests))
            sizes = rooms.max(axis=0) + 1
            if math.prod(sizes.tolist()) >= 2**63:
                raise TableTooLarge
            keys, self.target = np.unique(
                np.ravel_multi_index(tuple(rooms.T), sizes), return_inverse=True
            )
            self.following = np.column_stack(np.unravel_index(keys, sizes))

    def summarise(self, later: Any) -> Any:
        """For each node: its longest and shortest path, and the log of the total of all."""
        longest, shortest, total = (self.steps + each[self.target] for each in later)
        top = np.maximum.reduceat(total, self.starts)
        share = np.add.reduceat(np.exp(total - top.repeat(self.counts)), self.starts)
        extremes = (
            np.maximum.reduceat(longest, self.starts),
            np.minimum.reduceat(shortest, self.starts),
        )
        return *extremes, top + np.log(share)

    def advance(self, node: Any, past: Floats, ways: Floats) -> tuple[Any, Floats, Floats]:
        """Paths one column on, with those merged that reach one node at one length."""
        owner, edge = _spread(self.counts[node], 5)
        edge += self.starts[node][owner]
        node, past = self.target[edge], past[owner] + self.steps[edge]
        order = np.argsort(past + node * (1 + np.ptp(past)))
        node, past = node[order], past[order]
        first = np.flatnonzero(np.append(True, (np.diff(node) != 0) | (abs(np.diff(past)) > 1e-9)))
        return node[first], past[first], np.add.reduceat(ways[owner[order]], first)

    def finish(self, node: Any, past: Floats, ways: Floats, bound: float) -> float:
        """The total of the paths' completions that stay within the bound."""
        p, (nodes, firsts) = 0.0, np.unique(node, return_index=True)
        for at, paths in zip(nodes, map(slice, firsts, [*firsts[1:], None]), strict=False):
            steps = np.sort(self.steps[self.starts[at] :][: self.counts[at]])
            totals = np.append(0, np.cumsum(np.exp(steps - steps[-1])))
            reach = np.searchsorted(steps, bound - past[paths], "right")
            p += float((ways[paths] * np.exp(past[paths] + steps[-1])) @ totals[reach])
        return p


def fisher_p_value(table: Any) -> float:
    """The probability of the tables that are no more likely than this one.

    This is the network algorithm of Mehta and Patel (1983), a whole stage at a time.
    """
    margins = (sorted(filter(None, table.sum(axis=k).tolist())) for k in (1, 0))
    rows, columns = sorted(margins, key=len)
    if len(rows) < 2:
        return 1.0
    logs, nodes, stages = log_factorials(sum(rows)), np.array([rows]), list[_Stage]()
    for at, total in enumerate(columns[:-1]):
        stages.append(_Stage(nodes, total, logs, at == len(columns) - 2))
        nodes = stages[-1].following
    summaries = [np.zeros((3, 1))]
    for stage in reversed(stages):
        summaries.insert(0, stage.summarise(summaries[0]))
    constant = logs[rows].sum() + logs[columns].sum() - logs[-1]
    bound = constant - logs[table].sum() + _TOLERANCE
    node, past, ways, p = np.zeros(1, int), np.array([constant]), np.ones(1), 0.0
    for stage, (longest, shortest, totals) in zip(stages, summaries, strict=False):
        inside = past + longest[node] <= bound
        p += float(ways[inside] @ np.exp(past[inside] + totals[node[inside]]))
        unsettled = ~inside & (past + shortest[node] <= bound)
        if not unsettled.any():
            break
        paths = node[unsettled], past[unsettled], ways[unsettled]
        if stage is stages[-1]:
            p += stage.finish(*paths, bound)
        else:
            node, past, ways = stage.advance(*paths)
    return min(p, 1.0)
