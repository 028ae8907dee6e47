"""Harrell's concordance, with its infinitesimal-jackknife variance, in n log n steps."""

from __future__ import annotations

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


def concordance(
    sets: RiskSets, x: Array, weights: Array, clusters: Array | None = None
) -> tuple[Array, float, float]:
    """Pairs (concordant, discordant, tied in x, in y, in both), the concordance and its variance.

    A pair is concordant if the longer survivor has the larger `x`.
    """
    rank, dead = np.unique(x, return_inverse=True)[1], sets.died
    leaves, enters = 2 * sets.exit + ~dead, 2 * sets.entry  # the censored outlive a tied death
    deaths = leaves[dead], rank[dead], weights[dead]
    pairs = _earlier(*deaths, leaves, rank) - _earlier(*deaths, enters, rank)
    concordant, tied, discordant = weights @ pairs
    moment = leaves[dead] + 1, rank[dead]
    outliving = _earlier(enters, rank, weights, *moment) - _earlier(leaves, rank, weights, *moment)
    pairs[dead] += outliving[:, ::-1]

    def tied_pairs(keys: Array) -> float:
        sums = np.bincount(np.unique(keys, return_inverse=True)[1], deaths[2])
        return float(sums @ sums - deaths[2] @ deaths[2]) / 2

    both = tied_pairs(deaths[0] * len(x) + deaths[1])
    total = concordant + tied + discordant
    with np.errstate(invalid="ignore", divide="ignore"):
        share = (concordant + tied / 2) / total
        influence = weights * (pairs @ (np.array([1, 0.5, 0]) - share)) / total
    if clusters is not None:
        influence = np.bincount(clusters, influence)
    counts = np.array([concordant, discordant, tied, tied_pairs(deaths[0]) - both, both])
    return counts, float(share), float(influence @ influence)
