"""How well two classifications agree."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.toolkit.matrices import numeric_matrix
from rlite.values import Array, Value, as_integers, dimnames_of, record


def _pairs(counts: Array) -> np.floating:
    return np.sum(counts * (counts - 1) / 2)


@builtin("classAgreement(tab, match.names = FALSE)")
def class_agreement(table: Value, by_name: bool) -> Value:
    """A table's share on the diagonal, Cohen's kappa, and the plain and adjusted Rand index."""
    counts = numeric_matrix(table, "tab")
    total, rows, columns, shared = counts.sum(), counts.sum(1), counts.sum(0), min(counts.shape)
    own, other = np.arange(shared), np.arange(shared)
    if by_name and all(labels := dimnames_of(table)):
        common = invoke("intersect", *labels)
        own, other = (as_integers(invoke("match", common, each)) - 1 for each in labels)
    agreeing, by_chance = counts[own, other].sum() / total, rows[own] @ columns[other] / total**2
    both, first, second, every = map(_pairs, (counts, rows, columns, total))
    expected = first * second / every
    measures = {
        "diag": agreeing,
        "kappa": (agreeing - by_chance) / (1 - by_chance),
        "rand": 1 + (2 * both - first - second) / every,
        "crand": (both - expected) / ((first + second) / 2 - expected),
    }
    return record({name: float(value) for name, value in measures.items()})
