"""Householder's QR a column at a time, rounded at every step as in GNU R.

R does its sums in OpenBLAS, which works through sixteen elements at a time with fused products, and
through the rest one by one. The difference shows when an exact zero is printed as 1e-16.
A matrix is one array, with its columns in turn.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Ints, fused, kernel

_GROUP = 16


@kernel
def _with_four(sums: Any, x: Floats, y: Floats, at: int) -> Any:
    a, b, c, d = sums
    a, b = fused(x[at], y[at], a), fused(x[at + 1], y[at + 1], b)
    return a, b, fused(x[at + 2], y[at + 2], c), fused(x[at + 3], y[at + 3], d)


@kernel
def _dot(x: Floats, y: Floats) -> float:
    grouped = len(x) & -_GROUP
    a = b = c = d = (0.0, 0.0, 0.0, 0.0)
    for at in range(0, grouped, _GROUP):
        a, b = _with_four(a, x, y, at), _with_four(b, x, y, at + 4)
        c, d = _with_four(c, x, y, at + 8), _with_four(d, x, y, at + 12)
    even = ((a[0] + a[2]) + (b[0] + b[2])) + ((c[0] + c[2]) + (d[0] + d[2]))
    total = even + (((a[1] + a[3]) + (b[1] + b[3])) + ((c[1] + c[3]) + (d[1] + d[3])))
    for at in range(grouped, len(x)):
        total += x[at] * y[at]
    return total


@kernel
def _add_multiple(y: Floats, scale: float, x: Floats) -> None:
    grouped = len(x) & -_GROUP
    for at in range(grouped):
        y[at] = fused(scale, x[at], y[at])
    for at in range(grouped, len(x)):
        y[at] += scale * x[at]


@kernel
def _scaled_norm(x: Floats, scale: float) -> float:
    total = np.longdouble(0.0)
    for each in x:
        total += np.longdouble(each * scale) * (each * scale)
    return float(np.sqrt(total)) / scale


@kernel
def _norm(x: Floats, is_rough: bool) -> float:
    norm = math.sqrt(_dot(x, x)) if is_rough else _scaled_norm(x, 1.0)
    if 1e-140 < norm < 1e140:
        return norm
    # A power of two changes no digit, and keeps the squares in range where long doubles are doubles.
    return _scaled_norm(x, 2.0**600 if norm < 1 else 2.0**-600)


@kernel
def _move_to_end(columns: Floats, pivot: Ints, rows: int, step: int) -> None:
    for column in range(step, len(pivot) - 1):
        pivot[column], pivot[column + 1] = pivot[column + 1], pivot[column]
        for at in range(column * rows, (column + 1) * rows):
            columns[at], columns[at + rows] = columns[at + rows], columns[at]


@kernel
def decompose(columns: Floats, leading: Floats, pivot: Ints, rows: int, tolerance: float) -> int:
    """In place; gives the rank. `leading` has room for two numbers for each column."""
    width = candidates = len(pivot)
    floors = leading[width:]
    for column in range(width):
        pivot[column], leading[column] = column, 0.0
        size = _norm(columns[column * rows : (column + 1) * rows], True)
        floors[column] = tolerance * (size or 1.0)
    for step in range(min(rows, width)):
        vector = columns[step * rows + step : (step + 1) * rows]
        norm = _norm(vector, False)
        while step < candidates and norm < floors[pivot[step]]:
            _move_to_end(columns, pivot, rows, step)
            candidates -= 1
            norm = _norm(vector, False)
        if step == rows - 1:
            for column in range(step, width):
                leading[column] = abs(columns[column * rows + step])
        elif norm:
            norm = -norm if vector[0] < 0 else norm
            for at in range(len(vector)):
                vector[at] *= 1 / norm
            vector[0] += 1
            for column in range(step + 1, width):
                rest = columns[column * rows + step : (column + 1) * rows]
                _add_multiple(rest, -_dot(vector, rest) / vector[0], vector)
            leading[step], vector[0] = vector[0], -norm
    return min(candidates, rows)


@kernel
def reflect(
    columns: Floats, leading: Floats, y: Floats, work: Floats, count: int, back: bool
) -> None:
    """Each column of `y` times the first `count` reflections. `work` is as long as a column."""
    rows = len(work)
    for turn in range(count):
        step = count - 1 - turn if back else turn
        if leading[step]:
            vector = work[step:]
            for at in range(step, rows):
                work[at] = columns[step * rows + at]
            vector[0] = leading[step]
            for start in range(0, len(y), rows):
                rest = y[start + step : start + rows]
                _add_multiple(rest, -_dot(vector, rest) / vector[0], vector)


@kernel
def back_substitute(columns: Floats, y: Floats, rows: int, rank: int) -> None:
    """In place, for each run of `rank` numbers in `y`."""
    for start in range(0, len(y), max(rank, 1)):
        for at in range(rank - 1, -1, -1):
            y[start + at] /= columns[at * rows + at]
            _add_multiple(
                y[start : start + at], -y[start + at], columns[at * rows : at * rows + at]
            )


@kernel
def _weigh(out: Floats, columns: Floats, roots: Floats) -> int:
    """Whether all is finite."""
    faults, rows = 0, len(roots)
    for start in range(0, len(columns), rows):
        for at in range(rows):
            value = columns[start + at] * roots[at]
            out[start + at] = value
            faults += value - value != 0
    return faults == 0


BAD_DESIGN, BAD_RESPONSE = -1, -2


@kernel
def fit(
    x: Floats,
    y: Floats,
    weights: Floats,
    space: Floats,
    pivot: Ints,
    coefficients: Floats,
    tolerance: float,
) -> int:
    """Gives the rank. `weights` may be empty.

    `space` gets the decomposition, the effects, and `leading`, and has room for one more column.
    """
    width = len(pivot)
    rows, end = len(x) // width, len(x) + len(y)
    columns, effects = space[: len(x)], space[len(x) : end]
    leading, work = space[end : end + 2 * width], space[end + 2 * width :]
    for at in range(rows):
        work[at] = math.sqrt(weights[at]) if len(weights) else 1.0
    if not _weigh(columns, x, work):
        return BAD_DESIGN
    if not _weigh(effects, y, work):
        return BAD_RESPONSE
    rank = decompose(columns, leading, pivot, rows, tolerance)
    reflect(columns, leading, effects, work, min(rank, rows - 1), False)
    responses = len(y) // rows
    for response in range(responses):
        for at in range(rank):
            work[at] = effects[response * rows + at]
        back_substitute(columns, work[:rank], rows, rank)
        for at in range(width):
            coefficients[pivot[at] * responses + response] = work[at] if at < rank else math.nan
    return rank


@kernel
def fill_residuals(out: Floats, space: Floats, rows: int, width: int, rank: int) -> None:
    """From what `fit` has left in `space`."""
    cells, end = rows * width, rows * width + len(out)
    for at in range(len(out)):
        out[at] = space[cells + at]
    for start in range(0, len(out), rows):
        for at in range(start, start + rank):
            out[at] = 0.0
    reflect(space, space[end:], out, space[end + 2 * width :], min(rank, rows - 1), True)
