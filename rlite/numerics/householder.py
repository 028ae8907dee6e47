"""QR decompositions that keep the columns in order, and pass over those that add nothing.

A column is aliased when what is left of it, after the earlier kept columns, is under a tolerance
times its norm. LAPACK's pivoting would choose other columns than R does.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.numerics import reflections
from rlite.numerics.blas import lapack
from rlite.numerics.design import Array
from rlite.numerics.templates import run
from rlite.numerics.threads import one_blas_thread
from rlite.numerics.triangular import invert_upper, solve_upper, upper_part

_STEPWISE_WORK = 200_000  # rows times columns squared
_PANEL = 48
_NARROW = 256  # columns, under which the threads of the BLAS cost more than they save
_WORTH_SCIPY = 4e9  # operations that take longer than importing it
_QUICK_WORK = 100_000  # up to here, a column at a time is the quickest way as well


def _reflected(vectors: Array, y: Array, *, back: bool = False) -> Array:
    """`y` after the reflection I - vv' of each row v in turn, or from the last to the first."""
    coupling = upper_part(vectors @ vectors.T, 1)
    np.fill_diagonal(coupling, 1.0)
    inverse = invert_upper(coupling)
    return y - vectors.T @ ((inverse if back else inverse.T) @ (vectors @ y))


class Reflections(NamedTuple):
    """A decomposition in the compact form of R's `qr` objects, transposed: a row for each column."""

    columns: Array
    leading: Array  # the first element of each reflection's vector
    pivot: Array
    rank: int
    stepwise: bool = False  # whether products with Q round as GNU R's do, which is slower

    @property
    def triangle(self) -> Array:
        """The rows of R for the kept columns, in pivoted order."""
        return upper_part(self.columns[:, : self.rank].T)

    def _reflect(self, y: Array, *, back: bool) -> Array:
        count = min(self.rank, self.columns.shape[1] - 1)
        if not self.stepwise:
            return self._reflect_at_once(y, count, back=back)
        out = np.array(y.T, np.float64, order="C")
        work = np.empty(self.columns.shape[1])
        args = self.columns.ravel(), self.leading, out.ravel(), work, count, back
        run(reflections.reflect, count * out.size, *args)
        return out.T

    def _reflect_at_once(self, y: Array, count: int, *, back: bool) -> Array:
        leading = self.leading[:count]
        vectors = upper_part(self.columns[:count], 1)
        np.fill_diagonal(vectors, leading)
        vectors *= np.where(leading > 0, leading**-0.5, 0.0)[:, None]
        return _reflected(vectors, y, back=back)

    def rotate(self, y: Array) -> Array:
        """Q'y."""
        return self._reflect(y, back=False)

    def rotate_back(self, y: Array) -> Array:
        """Qy."""
        return self._reflect(y, back=True)

    def basis(self) -> Array:
        """The columns of Q that span the kept columns."""
        return self.rotate_back(np.eye(self.columns.shape[1], self.rank))

    def back_substitute(self, effects: Array) -> Array:
        """The coefficients of the kept columns, from Q'y."""
        if not self.stepwise:
            return solve_upper(self.triangle[:, : self.rank], effects[: self.rank])
        out = np.array(effects[: self.rank].T, order="C")
        args = self.columns.ravel(), out.ravel(), self.columns.shape[1], self.rank
        run(reflections.back_substitute, self.rank * out.size, *args)
        return out.T

    def residuals(self, effects: Array) -> Array:
        """From Q'y."""
        rest = effects.copy()
        rest[: self.rank] = 0
        return self.rotate_back(rest)


def is_small(rows: int, columns: int) -> bool:
    """Whether going a column at a time, to round as GNU R does, takes no noticeable time."""
    return rows * columns * columns <= _STEPWISE_WORK


def is_quick(rows: int, columns: int) -> bool:
    return rows * columns * columns <= _QUICK_WORK


def is_textbook(x: Array) -> bool:
    """Small and made of short decimals, so that rounding may show in a result that is exact."""
    if not is_small(*x.shape):
        return False
    scaled = x * 1e4
    return np.count_nonzero(np.abs(scaled - np.rint(scaled)) < 1e-6) == x.size


def decompose_stepwise(x: Array, tolerance: float) -> Reflections:
    rows, width = x.shape
    columns = np.array(x.T, np.float64, order="C")
    pivot, leading = np.empty(width, np.int64), np.empty(2 * width)
    args = columns.ravel(), leading, pivot, rows, tolerance
    rank = run(reflections.decompose, x.size * width, *args)
    return Reflections(columns, leading[:width], pivot, rank, True)


def _decompose_in_order(x: Array, pivot: Array, rank: int) -> Reflections:
    """LAPACK's decomposition, whose vectors are scaled otherwise than R's."""
    if 2.0 * x.size * x.shape[1] < _WORTH_SCIPY / 10:
        packed, scales = np.linalg.qr(x, mode="raw")
    else:
        with one_blas_thread(x.shape[1] < _NARROW):
            factored, blocks, _ = lapack("geqrt", x)(min(32, *x.shape), x)
        steps = np.arange(blocks.shape[1])
        packed, scales = factored.T, blocks[steps % len(blocks), steps]
    columns, leading = np.ascontiguousarray(packed), np.zeros(len(packed))
    for step, scale in enumerate(scales[: len(x) - 1].tolist()):
        columns[step, step + 1 :] *= scale
        leading[step] = scale
        if not scale and columns[step, step]:  # LAPACK skips a reflection that only flips the sign
            leading[step] = 2.0
            columns[step:, step] *= -1
    leading[len(x) - 1 :] = np.abs(columns[len(x) - 1 :, -1])
    return Reflections(columns, leading, pivot, rank)


def decompose(x: Array, tolerance: float, known: tuple[Array, int] | None = None) -> Reflections:
    """The decomposition of a matrix, whose pivot and rank may be `known` from a fit."""
    if is_quick(*x.shape) or is_textbook(x):
        stepwise = decompose_stepwise(x, tolerance)
        if known is None or np.array_equal(stepwise.pivot[: stepwise.rank], known[0][: known[1]]):
            return stepwise
    if known is None:
        plain = _decompose_in_order(x, np.arange(x.shape[1]), min(x.shape))
        triangle = plain.triangle
        floors = tolerance * column_norms(triangle)
        if (np.abs(triangle.diagonal()) >= floors[: plain.rank]).all():
            return plain
        _, kept = without_aliased(triangle, floors)
        known = kept_first(kept, x.shape[1], len(x)), len(kept)
    return _decompose_in_order(x[:, known[0]], *known)


def decompose_by_size(x: Array) -> Reflections:
    """With LAPACK's pivoting, which takes the largest remaining column at each step."""
    from scipy.linalg import qr

    pivot = qr(x, mode="r", pivoting=True)[1]
    return _decompose_in_order(x[:, pivot], pivot, min(x.shape))


def column_norms(x: Array) -> Array:
    """Safe from overflow; one where a column is all zeros, which makes it aliased."""
    largest = np.abs(x).max(axis=0, initial=0.0)
    largest[largest == 0] = 1.0
    scaled = x / largest
    return np.maximum(np.sqrt(np.einsum("ij,ij->j", scaled, scaled)), 1.0) * largest


def kept_first(kept: Array, width: int, rows: int) -> Array:
    """R's pivot: the kept columns, those that were not reached for lack of rows, the aliased."""
    reached = kept[-1] + 1 if len(kept) == rows > 0 else width
    aliased = np.ones(reached, bool)
    aliased[kept] = False
    return np.concatenate([kept, np.arange(reached, width), np.flatnonzero(aliased)])


def triangle_of(stacked: Array, work: float = 0) -> Array:
    """R of an unpivoted QR. Triangles of row blocks merge by being stacked. The input is spent."""
    if work < _WORTH_SCIPY:
        return np.asarray(np.linalg.qr(stacked, mode="r"))
    size = min(stacked.shape)
    return np.triu(lapack("geqrt", stacked)(min(128, size), stacked, overwrite_a=True)[0][:size])


def without_aliased(triangle: Array, floors: Array) -> tuple[Array, Array]:
    """Reduce an unpivoted triangle to that of the columns that are kept, a panel at a time.

    Only the first `len(floors)` columns are candidates. The result has a row for each one kept
    and all the columns of `triangle`, and comes with the positions of those kept.
    """
    width = len(floors)
    sound = np.abs(np.diagonal(triangle))[:width] >= floors[: len(triangle)]
    kept = list(range(len(sound) if sound.all() else sound.argmin()))
    if len(kept) < len(sound):
        triangle = triangle.copy()
        for start in range(len(kept), width, _PANEL):
            stop = min(start + _PANEL, width)
            active = triangle[len(kept) : stop, start:]
            kept += [start + at for at in _reduce_panel(active, floors[start:stop])]
    return triangle[: len(kept)], np.array(kept, np.intp)


def _reduce_panel(active: Array, floors: Array) -> list[int]:
    size = len(floors)
    panel = np.array(active[:, :size].T, order="C")
    vectors = np.zeros((size, len(active)))
    kept: list[int] = []
    for at in range(size):
        done = len(kept)
        column = panel[at, done:]
        norm = math.sqrt(column @ column)
        if norm and norm >= floors[at]:
            norm = math.copysign(norm, column[0])
            vector = vectors[done, done:]
            vector[:] = column / norm
            vector[0] += 1
            vector /= math.sqrt(vector[0])  # the reflection is now I - vv'
            panel[at + 1 :, done:] -= np.outer(panel[at + 1 :, done:] @ vector, vector)
            column[0], done = -norm, done + 1
            kept.append(at)
        panel[at, done:] = 0
    active[:, :size] = panel.T
    if kept:
        active[:, size:] = _reflected(vectors[: len(kept)], active[:, size:])
    return kept
