"""B-splines by de Boor's recurrence, and the smoothing spline that is built on them."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.solvers.descent import Array
from rlite.numerics.templates import run_unchecked


@kernel
def _recur(out: Floats, knots: Floats, x: Floats, left: Ints, order: int, derivative: int) -> None:
    count = len(x)
    for row in range(count):
        out[row] = 1.0
        for degree in range(1, order):
            carried, differentiated = 0.0, degree >= order - derivative
            for at in range(degree):
                low, high = knots[left[row] + at + 1 - degree], knots[left[row] + at + 1]
                up, down = x[row] - low, high - x[row]
                share = out[at * count + row] / (up + down if high > low else math.inf)
                out[at * count + row] = carried + (-degree if differentiated else down) * share
                carried = (degree if differentiated else up) * share
            out[degree * count + row] = carried


def local_basis(knots: Array, x: Array, order: int, derivative: int = 0) -> tuple[Array, Array]:
    """The index of the first B-spline that is not zero at each point, and `order` rows of values."""
    knots, x = np.ascontiguousarray(knots, np.float64), np.ascontiguousarray(x, np.float64)
    last = int(knots.searchsorted(knots[-order], "left")) - 1
    left = np.maximum(np.minimum(knots.searchsorted(x, "right") - 1, last), order - 1)
    values = np.zeros((order, len(x)))
    if derivative < order:
        if len(x) and len(knots) < 2 * order - 1:
            raise IndexError("too few knots for this order")
        run_unchecked(
            _recur, values.size * order, values.ravel(), knots, x, left, order, derivative
        )
    return left - order + 1, values


def design(knots: Array, x: Array, order: int, derivative: int = 0) -> Array:
    """Every B-spline at every point. Beyond the inner knots the end polynomials continue."""
    first, values = local_basis(knots, x, order, derivative)
    columns = np.zeros((len(knots) - order, len(x)))
    columns[first + np.arange(order)[:, None], np.arange(len(x))] = values
    return columns.T


def cubic_values(knots: Array, coefficients: Array, x: Array, derivative: int = 0) -> Array:
    first, values = local_basis(knots, x, 4, derivative)
    return (values * coefficients[first + np.arange(4)[:, None]]).sum(axis=0)


@kernel
def _solve_banded(bands: Floats, solution: Floats, inverse: Floats) -> int:
    """Cholesky for four bands, `bands[4 i + k]` being entry (i, i + k), padded with three unit rows.

    Also finds the same bands of the inverse (Hutchinson and de Hoog, 1985). Returns 0 on success.
    """
    size = len(solution) - 3
    for i in range(size):
        if bands[4 * i] <= 0:
            return 1
        bands[4 * i] = math.sqrt(bands[4 * i])
        solution[i] /= bands[4 * i]
        for k in range(1, 4):
            bands[4 * i + k] /= bands[4 * i]
            solution[i + k] -= bands[4 * i + k] * solution[i]
            for j in range(1, k + 1):
                bands[4 * (i + j) + k - j] -= bands[4 * i + j] * bands[4 * i + k]
    for i in range(size - 1, -1, -1):
        pivot = bands[4 * i]
        for k in range(3, -1, -1):
            total = 0.0 if k else 1 / pivot
            for j in range(1, 4):
                total -= bands[4 * i + j] * inverse[4 * (i + min(j, k)) + abs(j - k)]
            inverse[4 * i + k] = total / pivot
            solution[i] = (
                solution[i] - bands[4 * i + k] * solution[i + k] if k else solution[i] / pivot
            )
    return 0


_PAIRS = [(i, j) for i in range(4) for j in range(i, 4)]
_ROWS, _COLUMNS = np.array(_PAIRS).T
_THIRD = 0.333  # as in O'Sullivan's program, and so in every result that R has printed


class SmoothingSpline:
    """A penalised cubic spline for sorted points in [0, 1] (O'Sullivan, 1985)."""

    def __init__(self, knots: Array, x: Array, y: Array, weights: Array) -> None:
        self.size, self.weights = len(knots) - 4, weights
        first, self.values = local_basis(knots, x, 4)
        self.columns = first + np.arange(4)[:, None]
        self.products = self.values[_ROWS] * self.values[_COLUMNS]
        self.slots = self._slots(first)
        self.gram = self._banded(self.slots, self.products * weights)
        self.moments = np.bincount(
            self.columns.ravel(), (self.values * weights * y).ravel(), self.size + 3
        )
        starts, widths = knots[3 : self.size], np.diff(knots[3 : self.size + 1])
        first, bend = local_basis(knots, starts, 4, 2)
        change = local_basis(knots, starts, 4, 3)[1] * widths
        a, b, da, db = bend[_ROWS], bend[_COLUMNS], change[_ROWS], change[_COLUMNS]
        self.penalty = self._banded(
            self._slots(first), widths * (a * b + (a * db + b * da) / 2 + da * db * _THIRD)
        )
        inner = slice(8, 4 * (self.size - 3), 4)
        self.ratio = float(self.gram[inner].sum() / self.penalty[inner].sum())

    @staticmethod
    def _slots(first: Array) -> Array:
        return 4 * (first + _ROWS[:, None]) + (_COLUMNS - _ROWS)[:, None]

    def _banded(self, slots: Array, entries: Array) -> Array:
        return np.bincount(slots.ravel(), entries.ravel(), 4 * (self.size + 3))

    def solve(self, roughness: float) -> tuple[Array, Array, Array] | None:
        """The coefficients, fitted values and leverages; None if the system is singular."""
        solution, inverse = self.moments.copy(), np.zeros(len(self.gram))
        if _solve_banded.for_work(60 * self.size)(
            self.gram + roughness * self.penalty, solution, inverse
        ):
            return None
        leverages = np.where(_ROWS == _COLUMNS, 1.0, 2.0) @ (self.products * inverse[self.slots])
        return (
            solution[: self.size],
            (self.values * solution[self.columns]).sum(axis=0),
            leverages * self.weights,
        )
