"""The null distributions of rank statistics, as tables of the mass at 0, 1, 2, ..."""

from __future__ import annotations

import functools
import itertools
import math

import numpy as np

from rlite.numerics.kernels import Floats


@functools.lru_cache(maxsize=32)
def signed_rank_masses(n: int) -> Floats:
    masses = np.zeros(n * (n + 1) // 2 + 1)
    masses[0] = 1
    for rank in range(1, n + 1):
        masses[rank:] += masses[:-rank]
        masses /= 2
    # Such p-values as 1/64 are ties when printed; GNU R's fall as exp(-n log 2) is rounded.
    return masses * math.ldexp(math.exp(-n * math.log(2)), n) if n < 1000 else masses


@functools.lru_cache(maxsize=32)
def rank_sum_masses(m: int, n: int) -> Floats:
    """From the coefficients of the Gaussian binomial, in whole numbers so that nothing cancels."""
    m, n = sorted((m, n))
    counts = np.zeros(m * n + m + 1, object)
    counts[0] = 1
    for i in range(1, m + 1):
        used = counts[: i * (n + 1)]
        used[n + i :] = used[n + i :] - used[: max(len(used) - n - i, 0)]
        used[:] = used.reshape(-1, i).cumsum(axis=0).ravel()
    return (counts[: m * n + 1] / math.comb(m + n, m)).astype(float)


@functools.lru_cache(maxsize=32)
def concordance_masses(n: int) -> Floats:
    """Of Kendall's count of concordant pairs."""
    masses = np.ones(1)
    for size in range(2, n + 1):
        masses = np.convolve(masses, np.full(size, 1 / size))
    return masses


@functools.cache
def squared_difference_masses(n: int) -> Floats:
    """Of Spearman's sum of squared rank differences, built up over the sets of ranks in use."""
    size = n * (n * n - 1) // 3 + 1
    counts = np.zeros((1 << n, size))
    counts[0, 0] = 1
    for used, rank in itertools.product(range(1 << n), range(n)):
        if not used >> rank & 1:
            square = (rank - used.bit_count()) ** 2
            counts[used | 1 << rank, square:] += counts[used, : size - square]
    return counts[-1] / math.factorial(n)


def subset_sum_masses(scores: list[int], size: int) -> Floats:
    """Of the sum of `size` of these positive scores, chosen at random."""
    counts = np.zeros((size + 1, sum(scores) + 1))
    counts[0, 0] = 1
    for score in scores:
        counts[1:, score:] += counts[:-1, :-score]
    return counts[-1] / counts[-1].sum()


def tails(masses: Floats, statistic: float) -> tuple[float, float]:
    """The probabilities of at most, and of at least, a whole `statistic`."""
    at = round(statistic)
    below, above = masses[: at + 1].cumsum(), masses[at:][::-1].cumsum()
    return min(sum(below[-1:].tolist()), 1.0), min(sum(above[-1:].tolist()), 1.0)


def symmetric_quantile(masses: Floats, p: float) -> int:
    """The least count at which the probability reaches p."""
    fuzz, totals = 10 * 2.0**-52, np.cumsum(masses)
    if p <= 0.5:
        return int(np.searchsorted(totals, p - fuzz))
    return len(masses) - 1 - (int(np.searchsorted(totals, 1 - p + fuzz, "right")) if p < 1 else 0)
