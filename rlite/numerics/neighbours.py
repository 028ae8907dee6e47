"""Nearest neighbours by Euclidean distance."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.threads import in_threads

_BLOCK = 500_000  # distances held at once

TIE = 1e-4  # squared distances this close, relatively, count as equal


class Neighbours(NamedTuple):
    """Pairs of rows, by query and then by distance: the k nearest, and all that nearly tie."""

    query: Ints
    row: Ints
    squared_distance: Floats
    rank: Ints  # from 0, within the query


def nearest(data: Floats, queries: Floats | None, k: int, slack: float = 0.0) -> Neighbours:
    """Without `queries`, the neighbours of each row among the others.

    A matrix product finds the candidates; only their distances are then worked out exactly.
    """
    targets, centre = data if queries is None else queries, data.mean(0)
    centred = data - centre
    norms = (centred**2).sum(1)
    step = max(_BLOCK // len(data), 1)

    def candidates(start: int) -> tuple[Ints, Ints]:
        block = targets[start : start + step] - centre
        own = (block**2).sum(1)
        rough = (-2 * block) @ centred.T
        rough += norms
        if queries is None:
            rough[np.arange(len(block)), start + np.arange(len(block))] = np.inf
        kth = rough.min(1) if k == 1 else np.partition(rough, k - 1, axis=1)[:, k - 1]
        limit = kth + (kth + own) * slack + 1e-12 * (own + norms.max())
        query, row = np.divmod(np.flatnonzero(rough <= limit[:, None]), len(data))
        return query + start, row

    starts = range(0, max(len(targets), 1), step)
    pairs = in_threads(candidates, starts) if len(starts) > 1 else [candidates(0)]
    query, row = map(np.concatenate, zip(*pairs, strict=True))
    exact = np.zeros(len(row))
    for column in range(data.shape[1]):
        exact += (targets[:, column][query] - data[:, column][row]) ** 2
    order = np.lexsort((exact, query))
    return Neighbours(
        query, row[order], exact[order], np.arange(len(row)) - np.searchsorted(query, query)
    )


@kernel
def _ties_in_passing(distances: Floats, least: Floats, k: int) -> int:
    kept = k
    for distance in distances:
        if distance > least[k - 1] * 1.0001:
            continue
        at = kept
        while at > 0 and distance < least[at - 1]:
            least[at] = least[at - 1]
            at -= 1
        least[at] = distance
        if least[kept] <= least[k - 1]:
            kept += 1
    return kept


def places_after_scan(data: Floats, point: Floats, k: int, own_row: int | None) -> int:
    """How many neighbours a scan of the rows ends with, if each exact tie for last adds a place."""
    distances = sum((column - value) ** 2 for column, value in zip(data.T, point, strict=True))
    distances = np.delete(distances, [] if own_row is None else own_row)
    return _ties_in_passing.for_work(len(data))(distances, np.full(len(data) + k + 1, np.inf), k)


def voters(found: Neighbours, train: Floats, test: Floats | None, k: int) -> np.ndarray:
    """Which of the neighbours that were found with a slack of `TIE` have a vote."""
    kth = found.squared_distance[found.rank == k - 1]
    voting = found.squared_distance <= kth[found.query] * (1 + TIE)
    # GNU R counts a near tie only where an exact one, met earlier in its scan, has made room.
    for query in np.unique(found.query[voting & (found.squared_distance > kth[found.query])]):
        point, own_row = (train[query], query) if test is None else (test[query], None)
        first, last = np.searchsorted(found.query, [query, query + 1])
        voting[first + places_after_scan(train, point, k, own_row) : last] = False
    return voting
