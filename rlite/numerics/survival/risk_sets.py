"""Who is at risk when: the one structure behind curves, tests and the Cox model."""

from __future__ import annotations

import itertools
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]


def with_exact_ties(times: Array) -> Array:
    """Times that differ only by rounding error become equal."""
    distinct = np.unique(times[np.isfinite(times)])
    tolerance = np.sqrt(np.finfo(float).eps) * max(
        1.0, np.abs(distinct).mean() if len(distinct) else 0
    )
    apart = np.diff(distinct, prepend=-np.inf) > tolerance
    if apart.all():
        return times
    kept = distinct[apart]
    return np.where(np.isfinite(times), kept[np.searchsorted(kept, times, "right") - 1], times)


class RiskSets:
    """A slot is a distinct stopping time in a stratum. Row i is at risk in `entry[i]..exit[i]`."""

    def __init__(self, y: Array, strata: Array | None = None) -> None:
        """`y` has the columns stop and status, or start, stop and status."""
        self.died = y[:, -1] > 0
        times, rank = np.unique(y[:, -2], return_inverse=True)
        if strata is None:
            base, keys, self.exit = np.zeros(len(y), np.int64), np.arange(len(times)), rank
        else:
            base = strata.astype(np.int64) * len(times)
            keys, self.exit = np.unique(base + rank, return_inverse=True)
        self.stratum, self.times, self.size = (
            keys // len(times),
            times[keys % len(times)],
            len(keys),
        )
        self.has_late_entry = y.shape[1] == 3
        if self.has_late_entry:
            base = base + np.searchsorted(times, y[:, 0], "right")
        self.entry = np.searchsorted(keys, base)
        self.first = np.diff(self.stratum, prepend=-1) != 0
        edges = [*np.flatnonzero(self.first).tolist(), self.size]
        self.spans = list(itertools.starmap(slice, itertools.pairwise(edges)))
        self._outcome = 2 * self.exit + self.died

    def cumulated(self, values: Array, step: int = 1) -> Array:
        """Running sums over the slots of each stratum, backwards if `step` is -1."""
        out = np.empty(values.shape)
        for span in self.spans:
            np.cumsum(values[span][::step], axis=0, out=out[span][::step])
        return out

    def totals(self, values: Array) -> tuple[Array, Array, Array]:
        """For each slot, the sums over those at risk, those who die and those censored."""
        both = np.bincount(self._outcome, values, 2 * self.size)
        censored, dead = both[::2], both[1::2]
        change = censored + dead
        if self.has_late_entry:
            entering = np.bincount(self.entry, values, self.size) * ~self.first
            change[:-1] -= entering[1:]
        return self.cumulated(change, -1), dead, censored

    def members(self, slots: Array) -> list[Array]:
        """The rows at risk in each of these slots."""
        order = np.argsort(self.exit, kind="stable")
        ends = np.array([span.stop for span in self.spans])[np.cumsum(self.first) - 1]
        limits = np.searchsorted(self.exit[order], [slots, ends[slots]]).T
        later = (order[low:high] for low, high in limits)
        return [rows[self.entry[rows] <= slot] for rows, slot in zip(later, slots, strict=True)]

    def while_at_risk(self, values: Array) -> Array:
        """For each row, the sum of the slots' values over its time at risk."""
        running = self.cumulated(values)
        if self.has_late_entry:
            return running[self.exit] - (running - values)[self.entry]
        return running[self.exit]

    def product_limit(self, at_risk: Array, dead: Array) -> Array:
        """Kaplan and Meier's estimate, just after each slot."""
        living = 1 - np.divide(dead, at_risk, out=np.zeros(self.size), where=at_risk > 0)
        return np.concatenate([np.cumprod(np.maximum(living[span], 0)) for span in self.spans])

    def survival_before(self, at_risk: Array, dead: Array) -> Array:
        return np.where(self.first, 1.0, np.roll(self.product_limit(at_risk, dead), 1))


def log_rank(sets: RiskSets, groups: Array, rho: float) -> tuple[Array, Array, Array]:
    """Observed and expected deaths by group and stratum, and the variance of their difference."""
    by_group = [sets.totals((groups == group) * 1.0) for group in range(groups.max() + 1)]
    at_risk, dead = (np.array([each[part] for each in by_group]) for part in (0, 1))
    n, d = at_risk.sum(axis=0), dead.sum(axis=0)
    weight, share = sets.survival_before(n, d) ** rho, at_risk / n
    spread = share * weight**2 * d * (n - d) / np.maximum(n - 1, 1)
    starts = np.flatnonzero(sets.first)
    observed, expected = (np.add.reduceat(each * weight, starts, 1) for each in (dead, share * d))
    return observed, expected, np.diag(spread.sum(axis=1)) - spread @ share.T
