"""Probabilities of classes from the values of pairwise machines."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Floats
from rlite.numerics.margins.machines import pairs_of


def sigmoid(values: Floats, slope: Floats | float, shift: Floats | float) -> Floats:
    return np.exp(-np.logaddexp(0, values * slope + shift))


def fit_sigmoid(values: Floats, is_positive: np.ndarray, ridge: float = 1e-12) -> Floats:
    """Platt's slope and shift, by Newton's method with backtracking (Lin, Lin and Weng 2007)."""
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    design = np.column_stack([values, np.ones(len(values))])

    def loss(at: Floats) -> float:
        return (targets * (design @ at) + np.logaddexp(0, -(design @ at))).sum()

    best = np.array([0, np.log((negatives + 1) / (positives + 1))])
    for _ in range(100):
        chances = sigmoid(values, *best)
        gradient = (targets - chances) @ design
        if (np.abs(gradient) < 1e-5).all():
            break
        (a, b), (_, c) = (design.T * (chances * (1 - chances))) @ design + ridge * np.eye(2)
        step, size = -np.array([[c, -b], [-b, a]]) @ gradient / (a * c - b * b), 1.0
        while not loss(best + size * step) < loss(best) + 1e-4 * size * (gradient @ step):
            if (size := size / 2) < 1e-10:
                return best
        best = best + size * step
    return best


def _disagreement(pairwise: Floats, count: int) -> Floats:
    """For each row, the quadratic form of the second method of Wu, Lin and Weng (2004)."""
    beats = np.zeros((len(pairwise), count, count))
    first, second = np.array(pairs_of(count)).T
    beats[:, first, second], beats[:, second, first] = pairwise, 1 - pairwise
    form = -beats * beats.transpose(0, 2, 1)
    form[:, range(count), range(count)] = (beats**2).sum(1)
    return form


def coupled(pairwise: Floats, count: int) -> Floats:
    """The probabilities that agree best with those of each pair's first class.

    As kernlab's results show, it fills both triangles with the pairs column by column, which
    from four classes on is not the authors' form.
    """
    system = np.ones((len(pairwise), count + 1, count + 1))
    beats = np.zeros((len(pairwise), count, count))
    above, below = np.tril_indices(count, -1)[::-1], np.triu_indices(count, 1)[::-1]
    for (rows, columns), chances in ((above, pairwise), (below, 1 - pairwise)):
        beats[:, rows, columns], system[:, rows, columns] = chances, -pairwise * (1 - pairwise)
    system[:, range(count), range(count)], system[:, count, count] = (beats**2).sum(1), 0
    return np.linalg.inv(system)[:, :count, count].astype(float)


def roughly_coupled(pairwise: Floats, count: int) -> Floats:
    """The authors' own iteration, which stops at a loose tolerance."""
    if count == 2:
        return np.column_stack([pairwise, 1 - pairwise])
    form, chances = _disagreement(pairwise, count), np.full((len(pairwise), count), 1 / count)

    def imbalance() -> Floats:
        pulls = np.einsum("nij,nj->ni", form, chances)
        return (pulls * chances).sum(1, keepdims=True) - pulls

    for _ in range(max(100, count)):
        if not (is_open := np.abs(imbalance()).max(1) >= 0.005 / count).any():
            break
        for at in range(count):
            change = is_open * imbalance()[:, at] / form[:, at, at]
            chances[:, at] += change
            chances /= 1 + change[:, None]
    return chances
