"""Aalen and Johansen's estimate of the chance of each state, with each cluster's influence on it.

Kaplan and Meier's curve is the case of two states, so this also gives its robust variance.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlite.numerics.survival.risk_sets import Array, RiskSets


class Estimate(NamedTuple):
    """Values, or their derivatives by each cluster's weight (in a last dimension)."""

    state: Array
    hazard: Array  # cumulative, for each kind of move
    stay: Array  # the time spent in each state so far


class Moves:
    """Rows wait in state `origin`, and those that `sets` counts as dying move to `target`."""

    def __init__(
        self, sets: RiskSets, origin: Array, target: Array, weights: Array, states: int
    ) -> None:
        self.sets, self.origin, self.weights, self.states = sets, origin, weights, states
        code = target * states + origin
        kinds = np.unique(code[sets.died])
        self.target, self.source = np.divmod(kinds, states)
        self.kind = np.searchsorted(kinds, code)
        totals = np.array([sets.totals(weights * (origin == state)) for state in range(states)])
        self.at_risk, self.censored = totals[:, 0].T, totals[:, 2].T
        moved = [sets.totals(weights * (code == each))[1] for each in kinds]
        self.counts = np.array(moved).reshape(-1, sets.size).T

    def _first_rows(self, span: slice) -> Array:
        """Those at risk at a stratum's first move, whose states are the starting distribution."""
        first = span.start + int(self.counts[span].any(axis=1).argmax())
        return np.flatnonzero((self.sets.entry <= first) & (first <= self.sets.exit))

    def initial(self, span: slice) -> Array:
        rows = self._first_rows(span)
        shares = np.bincount(self.origin[rows], self.weights[rows], self.states)
        return shares / shares.sum()

    def walk(self, clusters: Array, start: float) -> Iterator[tuple[Estimate, Estimate]]:
        """The estimate and the influence just after each slot. The arrays are used again."""
        sets, width = self.sets, int(clusters.max()) + 1
        entering, leaving = (_by_slot(each, sets.size) for each in (sets.entry, sets.exit))
        change = np.eye(self.states)[self.target] - np.eye(self.states)[self.source]
        for span in sets.spans:
            sizes = self.states, len(change), self.states
            value = Estimate(self.initial(span), *map(np.zeros, sizes[1:]))
            influence = Estimate(*(np.zeros((size, width)) for size in sizes))
            rows, present, before = self._first_rows(span), np.zeros((self.states, width)), start
            shares = self.weights[rows] / self.weights[rows].sum()
            np.add.at(influence.state, (self.origin[rows], clusters[rows]), shares)
            influence.state[:] -= np.outer(value.state, influence.state.sum(axis=0))
            for slot in range(span.start, span.stop):
                rows = entering[slot]
                np.add.at(present, (self.origin[rows], clusters[rows]), self.weights[rows])
                for each in (value, influence):
                    each.stay[:] += each.state * (sets.times[slot] - before)
                rows, before = leaving[slot], sets.times[slot]
                if len(kinds := np.flatnonzero(self.counts[slot])):
                    source, movers = self.source[kinds], rows[sets.died[rows]]
                    at_risk = self.at_risk[slot, source]
                    rate = self.counts[slot, kinds] / at_risk
                    excess = -rate[:, None] * present[source]
                    places = np.searchsorted(kinds, self.kind[movers]), clusters[movers]
                    np.add.at(excess, places, self.weights[movers])
                    excess /= at_risk[:, None]
                    influence.hazard[kinds] += excess
                    influence.state[:] += change[kinds].T @ (
                        rate[:, None] * influence.state[source] + value.state[source, None] * excess
                    )
                    value.hazard[kinds] += rate
                    value.state[:] += (rate * value.state[source]) @ change[kinds]
                    value.state[value.state < 1e-15] = 0
                    influence.state[value.state == 0] = 0
                np.subtract.at(present, (self.origin[rows], clusters[rows]), self.weights[rows])
                yield value, influence

    def estimates(self, clusters: Array, start: float) -> tuple[Estimate, Estimate]:
        """A row for each slot, of the estimates and of their infinitesimal-jackknife errors."""
        values, errors = [], []
        for value, influence in self.walk(clusters, start):
            values.append([each.copy() for each in value])
            errors.append([np.sqrt(np.einsum("ij,ij->i", each, each)) for each in influence])
        first, second = (
            Estimate(*map(np.array, zip(*rows, strict=True))) for rows in (values, errors)
        )
        return first, second


def _by_slot(slots: Array, size: int) -> list[Array]:
    order = np.argsort(slots, kind="stable")
    return np.split(order, np.searchsorted(slots[order], np.arange(1, size)))
