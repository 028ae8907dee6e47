"""Sensitivity, precision and their kin, from two factors or from their table."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.engine import Ignored, builtin, invoke
from rlite.values import (
    NA_REAL,
    Array,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    dimnames_of,
    double,
    is_factor,
    is_matrix,
)


class _Counts(NamedTuple):
    """The cases, the rows called so, and the rows that are both, out of the total."""

    hits: float
    actual: float
    called: float
    total: float


def _counts(data: Value, truth: Value, chosen: Value, drop: bool, others: bool = False) -> _Counts:
    """For the `chosen` classes: by default the first, or with `others` the rest."""
    if is_matrix(data):
        chosen = chosen or truth
    elif is_factor(data) and is_factor(truth):
        guess = invoke("factor", data, levels=attr(truth, "levels"))
        if not drop and np.isnan(as_doubles(data) + as_doubles(truth)).any():
            return _Counts(*[NA_REAL] * 4)
        data = invoke("table", guess, truth)
    else:
        raise RError("inputs must be factors")
    classes = as_strings(dimnames_of(data)[0])
    if not classes or classes != as_strings(dimnames_of(data)[1]):
        raise RError("the table must the same groups in the same order")
    table = as_doubles(data).reshape(len(classes), -1).T
    is_in = np.isin(classes, as_strings(chosen) or (classes[1:] if others else classes[:1]))
    return _Counts(
        table[is_in][:, is_in].sum(), table[:, is_in].sum(), table[is_in].sum(), table.sum()
    )


def _share(part: float, whole: float) -> float:
    return part / whole if whole else NA_REAL


@builtin("sensitivity(data, reference = NULL, positive = NULL, na.rm = TRUE, ...)")
@builtin("recall(data, reference = NULL, relevant = NULL, na.rm = TRUE, ...)")
def sensitivity(data: Value, truth: Value, positive: Value, drop: bool, _dots: Ignored) -> float:
    """The share of the positive class, by default the first, that is predicted to be so."""
    counts = _counts(data, truth, positive, drop)
    return _share(counts.hits, counts.actual)


@builtin("specificity(data, reference = NULL, negative = NULL, na.rm = TRUE, ...)")
def specificity(data: Value, truth: Value, negative: Value, drop: bool, _dots: Ignored) -> float:
    """The share of the negative classes, by default all but the first, predicted to be so."""
    counts = _counts(data, truth, negative, drop, others=True)
    return _share(counts.hits, counts.actual)


@builtin("precision(data, reference = NULL, relevant = NULL, na.rm = TRUE, ...)")
def precision(data: Value, truth: Value, relevant: Value, drop: bool, _dots: Ignored) -> float:
    """The share of the rows predicted to be of the relevant class that are."""
    counts = _counts(data, truth, relevant, drop)
    return _share(counts.hits, counts.called)


@builtin("F_meas(data, reference = NULL, relevant = NULL, beta = 1, na.rm = TRUE, ...)")
def f_measure(
    data: Value, truth: Value, relevant: Value, beta: float, drop: bool, _dots: Ignored
) -> float:
    """The harmonic mean of precision and recall, with recall counting `beta` times as much."""
    hits, actual, called, _ = _counts(data, truth, relevant, drop)
    exact, found = _share(hits, called), _share(hits, actual)
    return (1 + beta**2) * exact * found / (beta**2 * exact + found)


def _predictive_value(counts: _Counts, prevalence: Array | None) -> Value:
    hits, actual, called, total = counts
    share = actual / total if prevalence is None else prevalence
    right = _share(hits, actual) * share
    wrong = _share(called - hits, total - actual) * (1 - share)
    return double(np.atleast_1d(np.divide(right, right + wrong)))


@builtin("posPredValue(data, reference = NULL, positive = NULL, prevalence = NULL, ...)")
def positive_value(
    data: Value, truth: Value, positive: Value, prevalence: Value, _dots: Ignored
) -> Value:
    """The chance that a positive prediction is right, at the data's `prevalence` or another."""
    given = None if prevalence is None else as_doubles(prevalence)
    return _predictive_value(_counts(data, truth, positive, True), given)


@builtin("negPredValue(data, reference = NULL, negative = NULL, prevalence = NULL, ...)")
def negative_value(
    data: Value, truth: Value, negative: Value, prevalence: Value, _dots: Ignored
) -> Value:
    """The chance that a negative prediction is right, at the data's `prevalence` or another."""
    given = None if prevalence is None else 1 - as_doubles(prevalence)
    return _predictive_value(_counts(data, truth, negative, True, others=True), given)
