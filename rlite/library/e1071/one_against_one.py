"""How `svm` fits a machine for each pair of classes, calibrates them, and cross-validates."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rlite.engine import current, invoke
from rlite.numerics.margins.chances import fit_sigmoid
from rlite.numerics.margins.dual import Similarity, Solution
from rlite.numerics.margins.machines import (
    NU_CLASSES,
    ONE_CLASS,
    Machine,
    decisions,
    pairs_of,
    votes,
)
from rlite.values import Array, as_doubles

_CALIBRATION_FOLDS = 5


@dataclass
class Model:
    """Support vectors, with a column of weights for each pair of the classes in `labels`."""

    kind: int
    similarity: Similarity
    vectors: Array
    weights: Array
    offsets: Array
    labels: Array

    def values(self, x: Array) -> Array:
        return decisions(self.similarity, x, self.vectors, self.weights, self.offsets)

    def outcomes(self, values: Array) -> Array:
        if self.kind <= NU_CLASSES:
            return self.labels[votes(values > 0, len(self.labels)).argmax(1)]
        return values[:, 0] > 0 if self.kind == ONE_CLASS else values[:, 0]


@dataclass
class Trained:
    model: Model
    rows: Array
    calibration: Array | None  # a sigmoid for each pair, or the width of a regression's errors


def solved(machine: Machine, x: Array, y: Array, shares: Array | float = 1.0) -> Solution:
    found = machine.fit(x, y, shares)
    if not found.has_converged:
        current().stderr.write("\nWARNING: reaching max number of iterations\n")
    return found


def _shuffled_folds(size: int, count: int) -> Iterator[tuple[Array, Array]]:
    """The rows kept and the rows held out, for each fold of a random order."""
    order = list(range(size))
    for at, draw in enumerate(as_doubles(invoke("runif", size)).tolist()):
        other = at + int(draw * (size - at))
        order[at], order[other] = order[other], order[at]
    rows = np.array(order)
    for first, last in itertools.pairwise(np.arange(count + 1) * size // count):
        yield np.r_[rows[:first], rows[last:]], rows[first:last]


def _pair_sigmoid(machine: Machine, x: Array, signs: Array, shares: Array) -> Array:
    values = np.zeros(len(x))
    for kept, held in _shuffled_folds(len(x), _CALIBRATION_FOLDS):
        kept = kept[np.argsort(-signs[kept], kind="stable")]
        if len(present := np.unique(signs[kept])) < 2:
            values[held] = present.sum()
            continue
        found = solved(machine, x[kept], signs[kept], shares[kept])
        values[held] = decisions(machine.similarity, x[held], x[kept], found.weights, found.offset)
    return fit_sigmoid(values, signs > 0)


def _laplace_width(machine: Machine, x: Array, y: Array) -> Array:
    folds = cross_validated(machine, x, y, np.ones(len(x)), False, _CALIBRATION_FOLDS)
    misses = np.abs(np.concatenate([guess - truth for guess, truth in folds]))
    return np.array([misses[misses <= 5 * 2**0.5 * misses.mean()].mean()])


def trained(machine: Machine, x: Array, y: Array, shares: Array, calibrate: bool) -> Trained:
    """Fit to class codes, which count in the order that they are met, or to numbers."""
    blank = Model(machine.kind, machine.similarity, x, x, y, np.zeros(2, int))
    if machine.kind > NU_CLASSES:
        width = _laplace_width(machine, x, y) if calibrate and machine.kind > ONE_CLASS else None
        found = solved(machine, x, y)
        rows = np.flatnonzero(found.weights)
        weights, offsets = found.weights[rows, None], np.array([found.offset])
        return Trained(
            replace(blank, vectors=x[rows], weights=weights, offsets=offsets), rows, width
        )
    labels = np.array(list(dict.fromkeys(y.tolist())), int)
    members, pairs = [np.flatnonzero(y == label) for label in labels], pairs_of(len(labels))
    weights, offsets = np.zeros((len(x), len(pairs))), np.zeros(len(pairs))
    sigmoids = np.zeros((len(pairs), 2))
    for at, (first, second) in enumerate(pairs):
        rows = np.r_[members[first], members[second]]
        signs = np.where(y[rows] == labels[first], 1.0, -1.0)
        if calibrate:
            sigmoids[at] = _pair_sigmoid(machine, x[rows], signs, shares[rows])
        weights[rows, at], offsets[at], *_ = solved(machine, x[rows], signs, shares[rows])
    rows = np.concatenate(members)
    rows = rows[weights[rows].any(1)]
    model = replace(blank, vectors=x[rows], weights=weights[rows], offsets=offsets, labels=labels)
    return Trained(model, rows, sigmoids if calibrate else None)


def cross_validated(
    machine: Machine, x: Array, y: Array, shares: Array, calibrate: bool, count: int
) -> list[tuple[Array, Array]]:
    """The predictions and the truth in each fold."""
    results = []
    for kept, held in _shuffled_folds(len(x), count):
        model = trained(machine, x[kept], y[kept], shares[kept], calibrate).model
        results.append((model.outcomes(model.values(x[held])), y[held]))
    return results
