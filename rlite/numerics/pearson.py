"""Expected counts, and Pearson's distance from them."""

from __future__ import annotations

import numpy as np

from rlite.numerics.design import Array
from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.templates import run_unchecked


@kernel
def _from_margins(expected: Floats, variances: Floats, counts: Floats, totals: Floats) -> None:
    """`totals` has a zero for each row."""
    rows, n = len(totals), 0.0
    for at in range(len(counts)):
        totals[at % rows] += counts[at]
        n += counts[at]
    for start in range(0, len(counts), rows):
        column = 0.0
        for each in counts[start : start + rows]:
            column += each
        for row in range(rows):
            product = totals[row] * column
            expected[start + row] = product / n
            variances[start + row] = product * (n - totals[row]) * (n - column) / n**3


def expected_counts(counts: Array) -> tuple[Array, Array]:
    """Of a two-way table under independence, with their variances."""
    expected, variances = np.empty(counts.shape, order="F"), np.empty(counts.shape, order="F")
    arrays = expected.ravel("F"), variances.ravel("F"), counts.ravel("F"), np.zeros(len(counts))
    run_unchecked(_from_margins, counts.size, *arrays)
    return expected, variances


@kernel
def _distance(observed: Floats, expected: Floats, correction: float) -> float:
    total = np.longdouble(0.0)
    for at in range(len(observed)):
        gap = abs(observed[at] - expected[at]) - correction
        total += gap * gap / expected[at]
    return float(total)


def pearson_statistic(observed: Array, expected: Array, correction: float = 0.0) -> float:
    arrays = observed.ravel("F"), expected.ravel("F")
    return run_unchecked(_distance, observed.size, *arrays, correction)
