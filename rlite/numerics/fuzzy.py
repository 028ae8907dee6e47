"""Fuzzy memberships from dissimilarities (Kaufman and Rousseeuw 1990, chapter 4)."""

from __future__ import annotations

from rlite.numerics.kernels import Floats, kernel


@kernel
def tally(apart: Floats, weights: Floats, pulls: Floats, sums: Floats) -> float:
    """Fill in `pulls`, and each cluster's total weight and spread in `sums`; give the objective.

    A weight is a power of a membership, and a pull a point's weighted distance to a cluster.
    """
    k = len(sums) // 2
    n, objective = len(weights) // k, 0.0
    for cluster in range(k):
        for point in range(n):
            sums[cluster] += weights[cluster * n + point]
            for other in range(n):
                part = weights[cluster * n + other] * apart[point * n + other]
                pulls[cluster * n + point] += part
                sums[k + cluster] += weights[cluster * n + point] * part
        objective += sums[k + cluster] / (sums[cluster] * 2)
    return objective


@kernel
def improve(
    apart: Floats, weights: Floats, pulls: Floats, sums: Floats, shares: Floats, power: float
) -> float:
    """Give each point in turn its best memberships, and return the objective."""
    k = len(shares)
    n = len(weights) // k
    for point in range(n):
        total, negative = 0.0, 0.0
        for cluster in range(k):
            reach = pulls[cluster * n + point] - sums[k + cluster] / (2 * sums[cluster])
            size = abs(sums[cluster] / reach) ** (1 / (power - 1))
            shares[cluster] = size if reach > 0 else -size
            total += shares[cluster]
        for cluster in range(k):
            shares[cluster] /= total
            negative += min(shares[cluster], 0.0)
        for cluster in range(k):
            weight = (max(shares[cluster], 0.0) / (1 - negative)) ** power
            change = weight - weights[cluster * n + point]
            sums[cluster] += change
            for other in range(n):
                part = change * apart[point * n + other]
                pulls[cluster * n + other] += part
                sums[k + cluster] += weights[cluster * n + other] * 2 * part
            weights[cluster * n + point] = weight
    objective = 0.0
    for cluster in range(k):
        objective += sums[k + cluster] / (sums[cluster] * 2)
    return objective
