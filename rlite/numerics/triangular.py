"""Upper triangular systems on numpy alone, since small fits should not wait for scipy to load."""

from __future__ import annotations

import functools
import math

import numpy as np

from rlite.numerics.design import Array
from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.templates import run

_TINY = 24
_LEAF = 96  # numpy's general solver never pivots on a triangle; above this size it wastes work


@functools.lru_cache(64)
def _upper_mask(shape: tuple[int, int], offset: int) -> Array:
    return np.triu(np.ones(shape, bool), offset)


def upper_part(x: Array, offset: int = 0) -> Array:
    """`np.triu`, which for a small matrix spends nearly all its time on the mask."""
    if x.size > _LEAF * _LEAF:
        return np.triu(x, offset)
    return np.where(_upper_mask(x.shape, offset), x, 0.0)


def solve_upper(triangle: Array, right: Array) -> Array:
    size = len(triangle)
    if size <= _LEAF:
        return np.linalg.solve(triangle, right)
    half = size // 2
    low = solve_upper(triangle[half:, half:], right[half:])
    high = solve_upper(triangle[:half, :half], right[:half] - triangle[:half, half:] @ low)
    return np.concatenate([high, low])


@kernel
def invert_columns(columns: Floats, rows: int, inverse: Floats, size: int) -> int:
    """Of the triangle at the top of columns so long; `inverse` is stored by rows. 0 if singular."""
    for row in range(size - 1, -1, -1):
        pivot = columns[row * rows + row]
        if pivot == 0:
            return 0
        for column in range(size):
            total = float(row == column)
            for at in range(row + 1, column + 1):
                total -= columns[at * rows + row] * inverse[at * size + column]
            inverse[row * size + column] = total / pivot if column >= row else 0.0
    return 1


def invert_upper(triangle: Array) -> Array:
    """What lies below the diagonal must be zero."""
    size = len(triangle)
    if size <= _TINY and triangle.shape == (size, size) and triangle.dtype == np.float64:
        inverse = np.empty((size, size))
        if run(invert_columns, 5, triangle.ravel("F"), size, inverse.ravel(), size):
            return inverse
    if size <= _LEAF:
        return np.linalg.inv(triangle)
    half = size // 2
    inverse = np.zeros((size, size))
    high = inverse[:half, :half] = invert_upper(triangle[:half, :half])
    low = inverse[half:, half:] = invert_upper(triangle[half:, half:])
    inverse[:half, half:] = -(high @ triangle[:half, half:]) @ low
    return inverse


@kernel
def _factor_panel(out: Floats, panel: Floats, floors: Floats, kept: Ints, size: int) -> int:
    """`panel` has some rows of what is left, from the diagonal on. Gives how many are kept."""
    width, count = len(panel) // len(floors), 0
    start = size - width
    for at in range(len(floors)):
        row = panel[at * width + at : (at + 1) * width]
        for earlier in range(count):
            above = out[earlier * size + start + at : (earlier + 1) * size]
            share = above[0]
            for column in range(min(len(row), len(above))):
                row[column] -= share * above[column]
        if row[0] > floors[at]:
            root = math.sqrt(row[0])
            for column in range(len(row)):
                out[count * size + start + at + column] = row[column] / root
            kept[count], count = start + at, count + 1
    return count


def cholesky_skipping(gram: Array, floors: Array) -> tuple[Array, Array]:
    """Factor cross-products, passing over each column whose remainder is at or under its floor.

    Only the first `len(floors)` columns are candidates. The result has a row for each one kept
    and all the columns of `gram`, and comes with the positions of those kept.
    """
    factor = np.zeros((len(floors), len(gram)))
    kept: list[int] = []
    for start in range(0, len(floors), _LEAF):
        stop, done = min(start + _LEAF, len(floors)), len(kept)
        panel = gram[start:stop, start:] - factor[:done, start:stop].T @ factor[:done, start:]
        rows = factor[done:].ravel()
        places = np.empty(stop - start, np.int64)
        arguments = rows, panel.ravel(), floors[start:stop].ravel(), places, len(gram)
        kept += places[: run(_factor_panel, panel.size * len(panel), *arguments)].tolist()
    return factor[: len(kept)], np.array(kept, np.intp)
