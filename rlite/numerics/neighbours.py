"""Nearest neighbours by Euclidean distance."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Int32s, Ints, kernel
from rlite.numerics.threads import in_threads

_BLOCK = 500_000  # distances held at once

TIE = 1e-4  # squared distances this close, relatively, count as equal


class Neighbours(NamedTuple):
    """Pairs of rows, by query and then by distance: the k nearest, and all that nearly tie."""

    query: Ints
    row: Ints
    squared_distance: Floats
    rank: Ints  # from 0, within the query


def nearest(data: Floats, queries: Floats | None, k: int) -> Neighbours:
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
        limit = kth + 1e-12 * (own + norms.max())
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
def _fill_distances(out: Floats, data: Floats, point: Floats) -> None:
    """`data` holds its columns in turn. Two are taken at once, which halves the stores."""
    rows = len(out)
    for row in range(rows):
        out[row] = 0.0
    for axis in range(0, len(point), 2):
        other = min(axis + 1, len(point) - 1)
        first, second = data[axis * rows :][:rows], data[other * rows :][:rows]
        x, y = point[axis], point[other]
        for row in range(min(rows, len(first), len(second))):
            a, b = first[row] - x, second[row] - y if other > axis else 0.0
            out[row] = out[row] + a * a + b * b


@kernel
def _scan(distances: Floats, least: Floats, rows: Ints, k: int) -> int:
    """Gives how many of `rows` have a vote. Each exact tie for last adds a place, as in GNU R."""
    kept = k
    for at in range(k + 1):
        least[at], rows[at] = math.inf, 0
    for row in range(len(distances)):
        distance = distances[row]
        if distance > least[k - 1] * (1 + TIE) or distance == math.inf:
            continue
        at = kept
        while at > 0 and distance < least[at - 1]:
            least[at], rows[at] = least[at - 1], rows[at - 1]
            at -= 1
        least[at], rows[at] = distance, row
        if least[kept] <= least[k - 1]:
            kept += 1
            least[kept], rows[kept] = math.inf, 0
    while kept > k and least[kept - 1] > least[k - 1] * (1 + TIE):
        kept -= 1
    return kept


@kernel
def _find_voters(
    out: Ints, counts: Ints, data: Floats, queries: Floats, work: Floats, k: int, own_row: int
) -> int:
    """`out` has room for all rows for each query. `own_row` is the first query's, or else -1."""
    width, found = len(queries) // len(counts), 0
    distances, least = work[: len(data) // width], work[len(data) // width :]
    for query in range(len(counts)):
        _fill_distances(distances, data, queries[query * width : (query + 1) * width])
        if own_row >= 0:
            distances[own_row + query] = math.inf
        counts[query] = _scan(distances, least, out[found:], k)
        found += counts[query]
    return found


def voters(train: Floats, test: Floats | None, k: int) -> tuple[Ints, Ints]:
    """Pairs of a query and a row that votes on it. Without `test`, each row asks the others."""
    targets, columns = np.ascontiguousarray(train if test is None else test), train.ravel("F")
    step, room = max(_BLOCK // len(train), 1), len(train) + k + 2
    find = _find_voters.for_work(len(targets) * train.size)

    def block(start: int) -> tuple[Ints, Ints]:
        queries = targets[start : start + step]
        rows, counts = np.empty(len(queries) * room, np.int64), np.empty(len(queries), np.int64)
        work, own_row = np.empty(len(train) + room), start if test is None else -1
        found = find(rows, counts, columns, queries.ravel(), work, k, own_row) if len(counts) else 0
        return np.arange(start, start + len(counts)).repeat(counts), rows[:found].copy()

    if len(targets) <= step:
        return block(0)
    queries, rows = zip(*in_threads(block, range(0, len(targets), step)), strict=True)
    return np.concatenate(queries), np.concatenate(rows)


@kernel
def elect(winners: Int32s, votes: Ints, floors: Ints, least: int, lots: Floats) -> int:
    """Each row's class, from one, or as it was if none passes its floor. Gives the lots used.

    With no `lots`, it only counts how many the ties need.
    """
    classes, used = len(votes) // max(len(winners), 1), 0
    for row in range(len(winners)):
        leading, tied = floors[row], 1
        for at in range(classes):
            count = votes[row * classes + at]
            if count > leading:
                winners[row], leading, tied = at + 1, count, 1
            elif count == leading and count >= least:
                tied += 1
                if len(lots) and tied * lots[used] < 1:
                    winners[row] = at + 1
                used += 1
    return used
