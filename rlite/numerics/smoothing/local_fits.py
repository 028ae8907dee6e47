"""The weighted polynomial around one point, for local regression."""

from __future__ import annotations

import math

from rlite.numerics.kernels import Floats, Ints, kernel

_LEAST_REMAINDER = 1e-6  # a column of length one with less left of it needs a pseudo-inverse


@kernel
def select(values: Floats, order: Ints, k: int) -> None:
    """Floyd and Rivest's (1975) partition of `order` around the k-th smallest value."""
    left, right = 0, len(order) - 1
    while left < right:
        pivot, i, j = values[order[k]], left, right
        order[left], order[k] = order[k], order[left]
        if pivot < values[order[right]]:
            order[left], order[right] = order[right], order[left]
        while i < j:
            order[i], order[j] = order[j], order[i]
            i, j = i + 1, j - 1
            while values[order[i]] < pivot:
                i += 1
            while pivot < values[order[j]]:
                j -= 1
        end = left if values[order[left]] == pivot else right
        j += int(end == right)
        order[end], order[j] = order[j], order[end]
        if j <= k:
            left = j + 1
        if k <= j:
            right = j - 1


@kernel
def pose(
    design: Floats, norms: Floats, near: Ints, roots: Floats, point: Floats, x: Floats, local: Ints,
    pairs: Ints, weights: Floats, neighbours: int, stretch: float,
) -> int:  # fmt: skip
    """Gives how many rows are `near`. `design` gets a weighted column of length one for each term."""
    count = len(near)
    for row in range(count):
        near[row], roots[row] = row, 0.0
        for axis in range(len(point)):
            gap = x[axis * count + row] - point[axis]
            roots[row] += gap * gap if local[axis] else 0.0
    select(roots, near, max(neighbours - 1, 0))
    radius, found = roots[near[max(neighbours - 1, 0)]] * stretch, 0
    for row in range(count):
        if roots[row] < radius:
            ratio = math.sqrt(roots[row] / radius)
            tricube = 1 - ratio * ratio * ratio
            near[found], roots[found] = row, math.sqrt(weights[row] * tricube * tricube * tricube)
            found += 1
    for term in range(len(norms)):
        column, squares = design[term * found : (term + 1) * found], 0.0
        for at in range(found):
            column[at] = roots[at]
            for axis in pairs[2 * term : 2 * term + 2]:
                if axis >= 0:
                    column[at] *= x[axis * count + near[at]] - point[axis]
            squares += column[at] * column[at]
        norms[term] = math.sqrt(squares) or 1.0
        for at in range(found):
            column[at] /= norms[term]
    return found


@kernel
def _remove_share(column: Floats, unit: Floats) -> float:
    share = 0.0
    for at in range(len(column)):
        share += unit[at] * column[at]
    for at in range(len(column)):
        column[at] -= share * unit[at]
    return share


@kernel
def solve(
    out: Floats, design: Floats, norms: Floats, near: Ints, roots: Floats, work: Floats, found: int
) -> int:
    """Fill in the first rows of the design's inverse, by Gram and Schmidt; 0 if nearly singular."""
    terms, count = len(norms), len(near)
    basis, triangle = work[: terms * found], work[terms * found :]
    for at in range(terms * found):
        basis[at] = design[at]
    for term in range(terms):
        column = basis[term * found : (term + 1) * found]
        for earlier in range(term):
            triangle[earlier * terms + term] = 0.0
        for turn in range(2 * term):  # twice, which keeps the columns orthogonal
            earlier = turn % term
            unit = basis[earlier * found : (earlier + 1) * found]
            triangle[earlier * terms + term] += _remove_share(column, unit)
        squares = 0.0
        for each in column:
            squares += each * each
        left = triangle[term * terms + term] = math.sqrt(squares)
        if not left > _LEAST_REMAINDER:
            return 0
        for at in range(found):
            column[at] /= left
    for term in range(terms - 1, -1, -1):
        for later in range(term + 1, terms):
            for at in range(found):
                basis[term * found + at] -= (
                    triangle[term * terms + later] * basis[later * found + at]
                )
        for at in range(found):
            basis[term * found + at] /= triangle[term * terms + term]
    for term in range(min(terms, len(out) // count)):
        for at in range(found):
            out[term * count + near[at]] = basis[term * found + at] / norms[term] * roots[at]
    return 1
