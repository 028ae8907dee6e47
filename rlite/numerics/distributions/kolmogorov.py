"""The upper tails of the Kolmogorov-Smirnov statistics."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.kernels import Bytes, Floats, kernel
from rlite.numerics.templates import run


def limiting_tail(x: float, two_sided: bool) -> float:
    """Of the statistic times the root of the sample size, with the series cut where R cuts them."""
    if x <= 0:
        return 1.0
    if not two_sided:
        return math.exp(-2 * x * x)
    if x < 1:
        return 1 - math.sqrt(math.tau) / x * math.exp(-(math.pi**2) / (8 * x * x))
    total, k, term = 2 * math.exp(-2 * x * x), 1, math.inf
    while abs(term) > 1e-6:
        k += 1
        term = 2 * (-1) ** (k - 1) * math.exp(-2 * x * x * k * k)
        total += term
    return total


def one_sided_tail(d: float, n: int) -> float:
    """Birnbaum and Tingey (1951)."""
    if not 0 < d < 1:
        return float(d <= 0)
    logs = (
        math.log(math.comb(n, j))
        + (n - j) * math.log(1 - d - j / n)
        + (j - 1) * math.log(d + j / n)
        for j in range(math.floor(n * (1 - d)) + 1)
        if 1 - d - j / n > 0
    )
    return d * math.fsum(map(math.exp, logs))


def two_sided_tail(d: float, n: int) -> float:
    """Marsaglia, Tsang and Wang (2003), with the matrix applied to one vector at a time."""
    k = int(n * d) + 1
    size = 2 * k - 1
    matrix = np.zeros(size * size)
    _fill_steps.for_work(len(matrix))(matrix, size, k - n * d)
    return 1 - _middle_of_power.for_work(n * len(matrix))(matrix, np.zeros(2 * size), n)


@kernel
def _fill_steps(matrix: Floats, size: int, h: float) -> None:
    for i in range(size):
        share = 1.0
        for steps in range(i + 2):
            j = i + 1 - steps
            share *= 1 / max(steps, 1)
            if j < size:
                cell = 1.0 - h ** (i + 1.0) if j == 0 else 1.0
                if i == size - 1:
                    cell -= h ** float(size - j)
                    cell += max(2 * h - 1, 0.0) ** float(size) if j == 0 else 0.0
                matrix[i * size + j] = cell * share


@kernel
def _middle_of_power(matrix: Floats, work: Floats, n: int) -> float:
    """Of the n-th power of a matrix, times n! / n^n. `work` is two rows of zeros."""
    size = len(work) // 2
    vector, product, scalings = work[:size], work[size:], 0
    vector[size // 2] = 1.0
    for step in range(1, n + 1):
        for i in range(size):
            total = 0.0
            for j in range(min(i + 2, size)):
                total += matrix[i * size + j] * vector[j]
            product[i] = total * (step / n)
        if 0 < product[size // 2] < 2.0**-256:
            scalings += 1
            for i in range(size):
                product[i] *= 2.0**256
        elif product[size // 2] > 2.0**256:
            scalings -= 1
            for i in range(size):
                product[i] *= 2.0**-256
        vector, product = product, vector
    return vector[size // 2] * 2.0 ** (-256 * scalings)


@kernel
def _crossing(d: float, m: int, n: int, two_sided: int, checked: Bytes, row: Floats) -> float:
    """The share of lattice paths that reach the distance d (Viehmann, 2021)."""
    for i in range(m + 1):
        for j in range(n + 1):
            gap = i / m - j / n
            if i + j == 0:
                row[j] = 0.0
            elif checked[i + j - 1] and (abs(gap) if two_sided else gap) >= d:
                row[j] = 1.0
            else:
                row[j] = (i * row[j] + (j * row[j - 1] if j else 0.0)) / (i + j)
    return row[n]


def two_sample_tail(d: float, m: int, n: int, two_sided: bool, joint: Floats | None) -> float:
    """Exact, and conditional on the ties in the joint sample if that is given."""
    checked = np.ones(m + n, np.uint8)
    if joint is not None:
        checked[:-1] = np.diff(np.sort(joint)) != 0
    d = (0.5 + math.floor(d * m * n - 1e-7)) / (m * n)
    return run(_crossing, m * n, d, m, n, int(two_sided), checked, np.zeros(n + 1))
