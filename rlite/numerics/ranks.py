"""Ranks, ties and concordance."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.templates import run


def ranks_and_ties(x: Floats) -> tuple[Floats, Floats]:
    """Ranks from one, with equal values sharing their mean; and the size of each run of equals."""
    order, (ranks, sizes) = x.argsort(), np.empty((2, len(x)))
    runs = _rank_runs.for_work(len(x))(x[order].astype(np.float64, copy=False), order, ranks, sizes)
    return ranks, sizes[:runs]


@kernel
def _rank_runs(ordered: Floats, order: Ints, ranks: Floats, sizes: Floats) -> int:
    start = runs = 0
    for stop in range(1, len(order) + 1):
        if stop == len(order) or ordered[stop] != ordered[start]:
            for at in range(start, stop):
                ranks[order[at]] = (start + stop + 1) / 2
            sizes[runs], runs, start = stop - start, runs + 1, stop
    return runs


def midranks(x: Floats) -> Floats:
    return ranks_and_ties(x)[0]


@kernel
def _inversions(levels: Ints, tree: Ints) -> int:
    """How many pairs are in strictly falling order, counted with a Fenwick tree."""
    total = 0
    for seen in range(len(levels)):
        total += seen
        node = levels[seen]
        while node > 0:
            total -= tree[node]
            node &= node - 1
        node = levels[seen]
        while node < len(tree):
            tree[node] += 1
            node += node & -node
    return total


def _tied_pairs(sizes: Floats) -> float:
    return float(sizes @ (sizes - 1)) / 2


def kendall_score(x: Floats, y: Floats) -> float:
    """Concordant less discordant pairs, in n log n steps (Knight, 1966)."""
    n = len(x)
    (x_ranks, x_ties), (y_ranks, y_ties) = ranks_and_ties(x), ranks_and_ties(y)
    joint = x_ranks.astype(np.int64) * (n + 1) + y_ranks.astype(np.int64)
    joint.sort()
    discordant = run(_inversions, 2 * n, joint % (n + 1), np.zeros(n + 1, np.int64))
    both = np.unique(joint, return_counts=True)[1].astype(float)
    untied = n * (n - 1) / 2 - _tied_pairs(x_ties) - _tied_pairs(y_ties) + _tied_pairs(both)
    return untied - 2 * discordant
