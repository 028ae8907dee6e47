"""Distributions that come from counting: rank statistics, multinomials, tables and birthdays."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import builtin
from rlite.library.base.numbers.random import sample_positions, stream
from rlite.library.stats.distributions import numbers, shaped_like
from rlite.library.stats.draws import draw_array, draw_count
from rlite.numerics.distributions import rank_statistics
from rlite.numerics.distributions.elementary import plain_probability, scaled
from rlite.numerics.random import continuous, tables
from rlite.numerics.templates import run
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    checked_length,
    integer,
    make_list,
    matrix,
    names_attr,
    warn,
)

_MAX_STEPS = 2e9  # of building one table of masses


def _masses(sizes: list[int]) -> Array:
    steps = sizes[0] ** 3 / 2 if len(sizes) == 1 else 20 * math.prod(sizes) * min(sizes)
    if steps > _MAX_STEPS:
        raise RError("the samples are too large for the exact distribution")
    if len(sizes) == 1:
        return rank_statistics.signed_rank_masses(*sizes)
    return rank_statistics.rank_sum_masses(*sizes)


def _pointwise(compute: Callable[[Array, float], float], *operands: Value) -> Value:
    """`compute(masses, x)` along the recycled operands: the points, and the sample sizes."""
    arrays = [numbers(operand) for operand in operands]
    size = max(map(len, arrays)) if all(map(len, arrays)) else 0
    points = np.array([np.resize(array, size) for array in arrays]).T
    found = points.sum(axis=1)
    known = ~np.isnan(points).any(axis=1)
    found[known] = [
        compute(_masses([round(n) for n in sizes]), x) if 0.5 < min(sizes) < math.inf else math.nan
        for x, *sizes in points[known].tolist()
    ]
    if np.isnan(found[known]).any():
        warn("NaNs produced")
    return shaped_like(found, operands)


def _density(log: bool, *operands: Value) -> Value:
    def compute(masses: Array, x: float) -> float:
        inside = -0.5 < x < len(masses) - 0.5 and abs(x - round(x)) <= 1e-7
        return scaled(float(masses[round(x)]) if inside else 0.0, log)

    return _pointwise(compute, *operands)


def _probability(lower: bool, log: bool, *operands: Value) -> Value:
    def compute(masses: Array, x: float) -> float:
        x = min(max(x, -1), len(masses))
        cut = 1 + (round(x + 1e-7) if len(operands) == 2 else math.floor(x + 1e-7))
        wanted, other = (masses[:cut], masses[cut:])[:: 1 if lower else -1]
        if len(wanted) <= len(other):
            return scaled(float(wanted.sum()), log)
        return math.log1p(-other.sum()) + 0.0 if log else 1 - float(other.sum())

    return _pointwise(compute, *operands)


def _quantile(lower: bool, log: bool, *operands: Value) -> Value:
    def compute(masses: Array, p: float) -> float:
        p = plain_probability(p, lower, log)
        return rank_statistics.symmetric_quantile(masses, p) if p == p else p

    return _pointwise(compute, *operands)


@builtin("dsignrank(x, n, log = FALSE)")
def dsignrank(x: Value, n: Value, log: bool) -> Value:
    """The probability that the signed rank statistic of `n` values is `x`."""
    return _density(log, x, n)


@builtin("psignrank(q, n, lower.tail = TRUE, log.p = FALSE)")
def psignrank(q: Value, n: Value, lower: bool, log: bool) -> Value:
    """The distribution function of the signed rank statistic of `n` values."""
    return _probability(lower, log, q, n)


@builtin("qsignrank(p, n, lower.tail = TRUE, log.p = FALSE)")
def qsignrank(p: Value, n: Value, lower: bool, log: bool) -> Value:
    """The quantiles of the signed rank statistic of `n` values."""
    return _quantile(lower, log, p, n)


@builtin("dwilcox(x, m, n, log = FALSE)")
def dwilcox(x: Value, m: Value, n: Value, log: bool) -> Value:
    """The probability that the rank sum statistic of samples of `m` and `n` is `x`."""
    return _density(log, x, m, n)


@builtin("pwilcox(q, m, n, lower.tail = TRUE, log.p = FALSE)")
def pwilcox(q: Value, m: Value, n: Value, lower: bool, log: bool) -> Value:
    """The distribution function of the rank sum statistic of samples of `m` and `n`."""
    return _probability(lower, log, q, m, n)


@builtin("qwilcox(p, m, n, lower.tail = TRUE, log.p = FALSE)")
def qwilcox(p: Value, m: Value, n: Value, lower: bool, log: bool) -> Value:
    """The quantiles of the rank sum statistic of samples of `m` and `n`."""
    return _quantile(lower, log, p, m, n)


def _sizes(count: Value, *sizes: Value) -> Any:
    arrays = [np.rint(numbers(size)) for size in sizes]
    if not all(len(array) and (array >= 0).all() for array in arrays):
        raise RError("invalid arguments")
    cycles = (itertools.cycle(array.astype(int).tolist()) for array in arrays)
    return itertools.islice(zip(*cycles, strict=False), draw_count(count))


@builtin("rsignrank(nn, n)")
def rsignrank(nn: Value, n: Value) -> Value:
    """`nn` draws of the signed rank statistic of `n` values."""
    signs = (draw_array(continuous.runif, size, 0.0, 1.0) >= 0.5 for (size,) in _sizes(nn, n))
    return integer([(np.flatnonzero(each) + 1).sum() for each in signs])


@builtin("rwilcox(nn, m, n)")
def rwilcox(nn: Value, m: Value, n: Value) -> Value:
    """`nn` draws of the rank sum statistic of samples of `m` and `n`."""
    return integer(
        [
            sample_positions(a + b, b).sum() - b * (b + 1) // 2 if a and b else 0
            for a, b in _sizes(nn, m, n)
        ]
    )


@builtin("rmultinom(n, size, prob)")
def rmultinom(n: int, size: int, prob: Value) -> Value:
    """`n` columns, each counting where `size` draws with the weights `prob` fell."""
    weights = as_doubles(prob)
    for fault, message in (
        (n < 0, "invalid first argument 'n'"),
        (size < 0, "invalid second argument 'size'"),
        (not np.isfinite(weights).all(), "NA in probability vector"),
        ((weights < 0).any(), "negative probability"),
        (not weights.any(), "no positive probabilities"),
    ):
        if fault:
            raise RError(message)
    p = (weights / weights.cumsum()[-1]).astype(np.longdouble)
    left = np.subtract.accumulate(np.append(p.cumsum()[-1], p))[:-1]
    shares = np.where(p > 0, np.minimum(abs(p / left), 1), 0).astype(float)
    shares[-1] = 1
    out = np.empty(checked_length(n * len(p)), np.int32)
    run(tables.fill_multinomial, 6 * len(out), stream().state, float(size), shares, out)
    return matrix(out.reshape(n, len(p)).T, names_attr(prob))


@builtin("dmultinom(x, size = NULL, prob, log = FALSE)")
def dmultinom(x: Value, size: float | None, prob: Value, log: bool) -> float:
    """The probability of the counts `x` in a multinomial sample with the weights `prob`."""
    counts, weights = np.floor(as_doubles(x) + 0.5), as_doubles(prob)
    if len(counts) != len(weights):
        raise RError("x[] and prob[] must be equal length vectors.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise RError("probabilities must be finite, non-negative and not all 0")
    if (counts < 0).any():
        raise RError("'x' must be non-negative")
    if size is not None and size != counts.sum():
        raise RError("size != sum(x), i.e. one is wrong")
    seen = counts != 0
    total = counts[seen] @ np.log(weights[seen] / weights.sum()) + math.lgamma(counts.sum() + 1)
    total -= math.fsum(map(math.lgamma, counts + 1))
    return float(total if log else np.exp(total))


@builtin("r2dtable(n, r, c)")
def r2dtable(n: int, r: Value, c: Value) -> List:
    """A list of `n` random tables with the row totals `r` and the column totals `c`."""
    rows, columns = as_integers(r), as_integers(c)
    if n < 0:
        raise RError("invalid argument 'n'")
    for name, totals in (("r", rows), ("c", columns)):
        if len(totals) < 2 or (totals < 0).any():
            raise RError(f"invalid argument '{name}'")
    if rows.sum() != columns.sum():
        raise RError("arguments 'r' and 'c' must have the same sums")
    checked_length(n * len(rows) * len(columns))
    return make_list(map(matrix, tables.random_tables(stream().state, n, rows, columns)))


@builtin("pbirthday(n, classes = 365, coincident = 2)", needs="is.numeric(n), !anyNA(n)")
def pbirthday(n: float, classes: float, coincident: float) -> float:
    """The probability that `coincident` of `n` people share one of `classes` birthdays.

    It is exact for two people, and otherwise the approximation of Diaconis and Mosteller (1989).
    """
    k = coincident
    if k < 2 or n > classes * (k - 1):
        return 1.0
    if k > n:
        return 0.0
    if k == 2:
        return float(1 - np.prod((classes - np.arange(checked_length(n))) / classes))
    size = n * math.exp(-n / (classes * k)) / (1 - n / (classes * (k + 1))) ** (1 / k)
    log_mean = k * math.log(size) - (k - 1) * math.log(classes) - math.lgamma(k + 1)
    return float(-np.expm1(-np.exp(log_mean)))


@builtin("qbirthday(prob = 0.5, classes = 365, coincident = 2)", needs="is.numeric(classes)")
def qbirthday(prob: float, classes: float, coincident: float) -> float:
    """The fewest people among whom a shared birthday has the probability `prob`."""
    certain = int(classes * (coincident - 1) + 1)
    if prob >= 1:
        return float(certain)
    high = 1
    while pbirthday(high, classes, coincident) < prob:
        high *= 2
    return float(
        bisect.bisect_left(range(high), prob, 1, key=lambda n: pbirthday(n, classes, coincident))
    )
