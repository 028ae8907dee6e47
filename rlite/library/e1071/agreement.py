"""How well two classifications agree."""

from __future__ import annotations

import numpy as np

from rlite.engine import Unsupported, builtin
from rlite.toolkit.matrices import numeric_matrix
from rlite.values import Array, Value, record


def _pairs(counts: Array) -> np.floating:
    return np.sum(counts * (counts - 1) / 2)


@builtin("classAgreement(tab, match.names = FALSE)")
def class_agreement(table: Value, _by_name: Unsupported) -> Value:
    """A table's share on the diagonal, Cohen's kappa, and the plain and adjusted Rand index."""
    counts = numeric_matrix(table, "tab")
    total, rows, columns, shared = counts.sum(), counts.sum(1), counts.sum(0), min(counts.shape)
    agreeing, by_chance = counts.trace() / total, rows[:shared] @ columns[:shared] / total**2
    both, first, second, every = map(_pairs, (counts, rows, columns, total))
    expected = first * second / every
    measures = {
        "diag": agreeing,
        "kappa": (agreeing - by_chance) / (1 - by_chance),
        "rand": 1 + (2 * both - first - second) / every,
        "crand": (both - expected) / ((first + second) / 2 - expected),
    }
    return record({name: float(value) for name, value in measures.items()})
