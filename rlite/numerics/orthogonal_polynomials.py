"""The steps of `poly`. A matrix is one array, with its columns in turn."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.reflections import decompose, reflect


@kernel
def fill_powers(out: Floats, x: Floats, first: int) -> None:
    for start in range(0, len(out), max(len(x), 1)):
        power = first + start // len(x)
        for at in range(len(x)):
            if power < 3:
                out[start + at] = 1.0 if power == 0 else x[at] if power == 1 else x[at] * x[at]
            else:
                out[start + at] = x[at] ** float(power)


@kernel
def remainders(out: Floats, columns: Floats, pivot: Ints, work: Floats) -> int:
    """What the earlier columns leave of each one; gives the rank. `out` comes as zeros."""
    width, rows = len(pivot), len(columns) // len(pivot)
    rank = decompose(columns, work, pivot, rows, 1e-7)
    for at in range(min(width, rows)):
        out[at * rows + at] = columns[at * rows + at]
    for at in range(width):  # later reflections leave a column as it is
        own = out[at * rows : (at + 1) * rows]
        reflect(columns, work, own, work[2 * width :], min(at + 1, rank, rows - 1), True)
    return rank


@kernel
def sum_squares(out: Floats, columns: Floats, weights: Floats) -> None:
    """`weights` may be empty."""
    rows = len(columns) // len(out)
    for column in range(len(out)):
        total = np.longdouble(0.0)
        for at in range(rows):
            square = columns[column * rows + at] * columns[column * rows + at]
            total += weights[at] * square if len(weights) else square
        out[column] = float(total)


@kernel
def by_recurrence(out: Floats, x: Floats, alpha: Floats, squares: Floats) -> None:
    """A fitted basis at new points, from its three-term recurrence."""
    for at in range(len(x)):
        before, value = 0.0, 1.0
        for degree in range(len(out) // len(x)):
            step = (x[at] - alpha[degree]) * value - squares[degree + 1] / squares[degree] * before
            before, value = value, step
            out[degree * len(x) + at] = value / math.sqrt(squares[degree + 2])
