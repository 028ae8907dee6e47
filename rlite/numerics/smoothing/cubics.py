"""Interpolating cubics, each given by its slopes at the points."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.solvers.descent import Array


@kernel
def _sweep(diagonal: Floats, beside: Floats, solution: Floats) -> None:
    for i in range(1, len(diagonal)):
        factor = beside[i - 1] / diagonal[i - 1]
        diagonal[i] -= factor * beside[i - 1]
        solution[i] -= factor * solution[i - 1]
    solution[len(diagonal) - 1] /= diagonal[len(diagonal) - 1]
    for i in range(len(diagonal) - 2, -1, -1):
        solution[i] = (solution[i] - beside[i] * solution[i + 1]) / diagonal[i]


def _solve_tridiagonal(diagonal: Array, beside: Array, right: Array) -> Array:
    solution = right.copy()
    _sweep.for_work(4 * len(right))(diagonal.copy(), beside.copy(), solution)
    return solution


def spline_slopes(x: Array, y: Array, ends: str) -> Array:
    """Of the twice differentiable spline with "natural", "periodic" or "fmm" ends.

    Forsythe, Malcolm and Moler (1977) match the third derivative of the cubic through four points.
    """
    h = np.diff(x)
    secants = np.diff(y) / h
    if len(x) < 3:
        return np.full(len(x), secants.sum())
    diagonal, right = 2 * (h[:-1] + h[1:]), np.diff(secants)
    if ends == "fmm":
        second = right / (x[2:] - x[:-2])
        third = np.diff(second) / (x[3:] - x[:-3]) if len(x) > 3 else np.zeros(1)
        right = np.r_[third[0] * h[0] ** 2, right, -third[-1] * h[-1] ** 2]
        bends = _solve_tridiagonal(np.r_[-h[0], diagonal, -h[-1]], h, right)
    else:
        bends = np.r_[0, _solve_tridiagonal(diagonal, h[1:], right), 0]
    if ends == "periodic":
        coupling = np.zeros(len(right))
        coupling[0] -= h[0]
        coupling[-1] -= h[-1]
        response = np.r_[1, _solve_tridiagonal(diagonal, h[1:], coupling), 1]
        gap = secants[0] - secants[-1] - h[0] * bends[1] - h[-1] * bends[-2]
        bends += response * gap / (h[0] * (2 + response[1]) + h[-1] * (2 + response[-2]))
    return np.r_[
        secants - h * (bends[1:] + 2 * bends[:-1]),
        secants[-1] + h[-1] * (bends[-2] + 2 * bends[-1]),
    ]


def hyman_slopes(x: Array, y: Array) -> Array:
    """Hyman's (1983) filter, which makes the spline through monotone points monotone."""
    slopes, secants = spline_slopes(x, y, "fmm"), np.diff(y) / np.diff(x)
    before, after = np.r_[secants[0], secants], np.r_[secants, secants[-1]]
    limit, rising = (
        3 * np.minimum(np.abs(before), np.abs(after)),
        np.where(before * after > 0, after, slopes) >= 0,
    )
    return np.where(rising, np.clip(slopes, 0, limit), np.clip(slopes, -limit, 0))


def fritsch_carlson_slopes(x: Array, y: Array) -> Array:
    """Fritsch and Carlson's (1980) slopes for a monotone Hermite spline."""
    secants = np.diff(y) / np.diff(x)
    slopes = np.r_[secants[0], (secants[1:] + secants[:-1]) / 2, secants[-1]].tolist()
    for at, secant in enumerate(secants.tolist()):
        a, b = (slopes[at] / secant, slopes[at + 1] / secant) if secant else (0.0, 0.0)
        p, q = 2 * a + b - 3, a + 2 * b - 3
        if not secant or (p > 0 and q > 0 and a * (p + q) < p * p):
            shrunk = 3 * secant / (math.hypot(a, b) or 1)
            slopes[at : at + 2] = shrunk * a, shrunk * b
    return np.array(slopes)


def hermite(
    x: Array, y: Array, slopes: Array, at: Array, derivative: int = 0, straight: bool = False
) -> Array:
    """The piecewise cubic at new points. Outside it goes on as a cubic, or as a line if `straight`."""
    if len(x) == 1:
        return np.full(len(at), 0.0 if derivative else y[0])
    i = np.clip(np.searchsorted(x, at, "right") - 1, 0, len(x) - 2)
    h = x[i + 1] - x[i]
    secant = (y[i + 1] - y[i]) / h
    terms = np.array(
        [
            y[i],
            slopes[i],
            (3 * secant - 2 * slopes[i] - slopes[i + 1]) / h,
            (slopes[i] + slopes[i + 1] - 2 * secant) / h**2,
        ]
    )
    if straight:
        i += at > x[-1]
        terms[0], terms[1] = y[i], slopes[i]
        terms[2:, (at < x[0]) | (at > x[-1])] = 0
    result, offset = np.zeros(len(at)), at - x[i]
    for power in range(3, derivative - 1, -1):
        result = result * offset + terms[power] * math.perm(power, derivative)
    return result
