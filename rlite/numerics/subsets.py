"""The best subsets of regressors, found from the triangle of one QR factorisation.

A triangle's last column is the response. A subset is a sorted tuple of columns.
"""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.householder import triangle_of
from rlite.numerics.kernels import Floats, Ints, kernel

Subset = tuple[int, ...]
Found = dict[Subset, float]  # residual sums of squares


def leading_sums(triangle: Floats) -> Floats:
    """The residual sum of squares after the first 0, 1, 2... columns."""
    return np.cumsum(triangle[::-1, -1] ** 2)[::-1]


def _restricted(triangle: Floats, columns: list[int]) -> Floats:
    return triangle_of(triangle[:, [*columns, -1]])


def _costs_of_dropping(triangle: Floats) -> Floats:
    inverse = np.linalg.inv(triangle[:-1, :-1])
    return (inverse @ triangle[:-1, -1]) ** 2 / (inverse**2).sum(1)


def _sums_after_adding(remainder: Floats) -> Floats:
    """For each column of what the chosen ones leave unexplained."""
    x, y = remainder[:, :-1], remainder[:, -1]
    return y @ y - (y @ x) ** 2 / (x * x).sum(0)


def forward(triangle: Floats, largest: int) -> Found:
    """Every subset that forward selection looks at."""
    found: Found = {}
    chosen: list[int] = []
    rest, remainder = list(range(triangle.shape[1] - 1)), triangle
    for _ in range(largest):
        sums = _sums_after_adding(remainder)
        found |= {
            tuple(sorted([*chosen, j])): rss for j, rss in zip(rest, sums.tolist(), strict=True)
        }
        best = int(np.nanargmin(sums))
        chosen.append(rest.pop(best))
        added, remainder = remainder[:, best], np.delete(remainder, best, 1)
        remainder = remainder - np.outer(added, added @ remainder / (added @ added))
    return found


def backward(triangle: Floats) -> Found:
    found: Found = {}
    kept = list(range(triangle.shape[1] - 1))
    while kept:
        found[tuple(kept)] = triangle[-1, -1] ** 2
        worst = int(np.argmin(_costs_of_dropping(triangle)))
        triangle = _restricted(triangle, [at for at in range(len(kept)) if at != worst])
        del kept[worst]
    return found


def sequential_replacement(triangle: Floats, largest: int) -> Found:
    """Miller's (1992) search: at each size, the best swap is made until none helps.

    As in leaps, subsets are noted only where some variable would be swapped.
    """
    found: Found = {}
    order = list(range(triangle.shape[1] - 1))
    for last in range(largest):
        start = 0
        while start <= last:
            gain, leaving, entering = 0.0, -1, -1
            for turn in range(start, last + 1):
                remainder = _restricted(triangle, order)[last:, last:]
                sums = _sums_after_adding(remainder)
                if best := int(sums.argmin()):
                    pairs = zip(order[last:], sums.tolist(), strict=True)
                    found |= {tuple(sorted([*order[:last], j])): rss for j, rss in pairs}
                    if (fall := remainder[:, -1] @ remainder[:, -1] - sums[best]) > gain:
                        gain, leaving, entering = fall, order[last], order[last + best]
                if turn < last:
                    order.insert(start, order.pop(last))
            if not gain:
                order.insert(start, order.pop(last))  # completes the rotation
                break
            order.insert(last, order.pop(order.index(leaving)))
            order.insert(0, order.pop(order.index(entering)))
            start = 1
    return found


@kernel
def _drop_column(parent: Floats, child: Floats, width: int, count: int, dropped: int) -> None:
    """The part from row `dropped` on of a row-major triangle, without that column."""
    for j in range(dropped, count):
        child[dropped * width + j] = parent[dropped * width + j + 1]
    for i in range(dropped, count):
        upper, lower = i * width, (i + 1) * width
        a, b = child[upper + i], parent[lower + i + 1]
        norm = math.sqrt(a * a + b * b)
        cosine, sine = (a / norm, b / norm) if norm > 0 else (1.0, 0.0)
        child[upper + i] = norm
        for j in range(i + 1, count):
            a, b = child[upper + j], parent[lower + j + 1]
            child[upper + j] = cosine * a + sine * b
            child[lower + j] = cosine * b - sine * a


@kernel
def _branch_and_bound(
    triangles: Floats,
    orders: Ints,
    cursors: Ints,
    sums: Floats,
    members: Ints,
    size: int,
    keep: int,
) -> None:
    """Walk the dropping-columns tree of Gatu and Kontoghiorghes (2006), depth first.

    A node offers its leading subsets past its fixed columns; each child drops one free column and
    fixes those before it. `sums` and `members` hold the `keep` best of each size, best first.
    """
    width, largest = size + 1, len(sums) // keep
    area, depth, fresh = width * width, 0, True
    while depth >= 0:
        count, fixed = size - depth, cursors[depth - 1] if depth else 0
        triangle = triangles[depth * area : (depth + 1) * area]
        if fresh:
            rss = 0.0
            for used in range(count, fixed, -1):
                rss += triangle[used * width + count] ** 2
                first, slot = (used - 1) * keep, used * keep - 1
                if used > largest or rss >= sums[slot]:
                    continue
                while slot > first and rss < sums[slot - 1]:
                    sums[slot] = sums[slot - 1]
                    for j in range(used):
                        members[slot * size + j] = members[(slot - 1) * size + j]
                    slot -= 1
                sums[slot] = rss
                for j in range(used):
                    members[slot * size + j] = orders[depth * size + j]
            cursors[depth] = min(count - 1, largest)
        cursors[depth] -= 1
        dropped, bound = cursors[depth], 0.0
        if dropped < fixed:
            depth, fresh = depth - 1, False
            continue
        for used in range(dropped + 1, min(count - 1, largest) + 1):
            bound = max(bound, sums[used * keep - 1])
        fresh = triangle[count * width + count] ** 2 < bound
        if fresh:
            depth += 1
            _drop_column(
                triangle, triangles[depth * area : (depth + 1) * area], width, count, dropped
            )
            for j in range(count - 1):
                orders[depth * size + j] = orders[(depth - 1) * size + j + (j >= dropped)]


def exhaustive(triangle: Floats, largest: int, keep: int) -> Found:
    """The `keep` best subsets of each size."""
    size = triangle.shape[1] - 1
    # With the most useful columns first, the large branches are those that are cut.
    order: list[int] = []
    for subset in reversed(backward(triangle)):
        order += set(subset) - set(order)
    triangles, orders = (
        np.zeros((size + 1, size + 1, size + 1)),
        np.zeros((size + 1, size), np.int64),
    )
    triangles[0], orders[0] = _restricted(triangle, order), order
    sums, members = np.full((largest, keep), np.inf), np.zeros((largest, keep, size), np.int64)
    search = _branch_and_bound.for_work(keep * size**2 * 1.35 ** min(size, 60))
    search(
        triangles.ravel(),
        orders.ravel(),
        np.zeros(size + 1, np.int64),
        sums.ravel(),
        members.ravel(),
        size,
        keep,
    )
    return {
        tuple(sorted(members[row, rank, : row + 1].tolist())): sums[row, rank]
        for row, rank in np.argwhere(np.isfinite(sums))
    }
