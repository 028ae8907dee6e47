"""Harrell's concordance, with its infinitesimal-jackknife variance, in n log n steps."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.survival.risk_sets import Array, RiskSets


@kernel
def _sweep(
    ranks: Ints, weights: Floats, reach: Ints, asked: Ints, tree: Floats, level: Floats, out: Floats
) -> None:
    """A Fenwick tree: question q sees the first `reach[q]` items, below, at and above its rank."""
    added = 0
    total = 0.0
    for q in range(len(reach)):
        while added < reach[q]:
            at = ranks[added] + 1
            while at < len(tree):
                tree[at] += weights[added]
                at += at & -at
            level[ranks[added]] += weights[added]
            total += weights[added]
            added += 1
        below = 0.0
        at = asked[q]
        while at > 0:
            below += tree[at]
            at -= at & -at
        out[3 * q] = below
        out[3 * q + 1] = level[asked[q]]
        out[3 * q + 2] = total - below - level[asked[q]]


def _earlier(times: Array, ranks: Array, weights: Array, limits: Array, asked: Array) -> Array:
    """For each limit, the weight of the earlier items of lower, equal and higher rank."""
    items, questions = np.argsort(times), np.argsort(limits)
    size = int(max(ranks.max(initial=0), asked.max(initial=0))) + 2
    reach, found = np.searchsorted(times[items], limits[questions]), np.empty(3 * len(limits))
    arguments = (
        ranks[items],
        weights[items],
        reach,
        asked[questions],
        np.zeros(size),
        np.zeros(size),
    )
    _sweep.for_work(20 * len(limits))(*arguments, found)
    out = np.empty((len(limits), 3))
    out[questions] = found.reshape(-1, 3)
    return out


class Concordance(NamedTuple):
    counts: Array  # by stratum: pairs concordant, discordant, tied in x, in y and in both
    share: float
    influence: Array  # of each cluster; its sum of squares is the variance


def concordance(
    sets: RiskSets,
    x: Array,
    weights: Array,
    clusters: Array | None = None,
    emphasis: Array | None = None,
) -> Concordance:
    """A pair is concordant if the longer survivor has the larger `x`.

    It counts as much as `emphasis` says of the slot of its earlier death.
    """
    rank, dead = np.unique(x, return_inverse=True)[1], sets.died
    leaves, enters = 2 * sets.exit + ~dead, 2 * sets.entry  # the censored outlive a tied death
    stress = np.ones(dead.sum()) if emphasis is None else emphasis[sets.exit[dead]]
    deaths = leaves[dead], rank[dead], weights[dead] * stress
    pairs, strata = _earlier(*deaths, leaves, rank), sets.stratum[sets.exit]
    moment = leaves[dead] + 1, rank[dead]
    outliving = _earlier(enters, rank, weights, *moment) - _earlier(leaves, rank, weights, *moment)
    if enters.any():
        pairs -= _earlier(*deaths, enters, rank)
    size = int(strata.max()) + 1
    concordant, tied, discordant = (np.bincount(strata, weights * each, size) for each in pairs.T)
    pairs[dead] += outliving[:, ::-1] * stress[:, None]

    def tied_pairs(keys: Array) -> Array:
        groups = np.unique(keys, return_inverse=True)[1]
        others = np.bincount(groups, weights[dead])[groups] - weights[dead]
        return np.bincount(strata[dead], deaths[2] * others, size) / 2

    both = tied_pairs(deaths[0] * len(x) + deaths[1])
    total = (concordant + tied + discordant).sum()
    with np.errstate(invalid="ignore", divide="ignore"):
        share = (concordant + tied / 2).sum() / total
        influence = weights * (pairs @ (np.array([1, 0.5, 0]) - share)) / total
    if clusters is not None:
        influence = np.bincount(clusters, influence)
    counts = np.column_stack([concordant, discordant, tied, tied_pairs(deaths[0]) - both, both])
    return Concordance(counts, float(share), influence)
