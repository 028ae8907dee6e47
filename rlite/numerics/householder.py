"""QR decompositions that keep the columns in order, and pass over those that add nothing.

A column is aliased when what is left of it, after the earlier kept columns, is under a tolerance
times its norm. LAPACK's pivoting would choose other columns than R does.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.numerics.design import Array
from rlite.numerics.threads import one_blas_thread
from rlite.numerics.triangular import invert_upper, solve_upper, upper_part

_STEPWISE_WORK = 200_000  # rows times columns squared
_PANEL = 48
_NARROW = 256  # columns, under which the threads of the BLAS cost more than they save
_WORTH_SCIPY = 4e9  # operations that take longer than importing it
_VECTOR_WIDTH = 16


def _halves(x: Array) -> tuple[Array, Array]:
    scaled = 134217729.0 * x
    high = scaled - (scaled - x)
    return high, x - high


def _add_multiple(y: Array, scale: Array, x: Array) -> None:
    """`y += scale * x` along the last axis, rounded as a vectorised BLAS rounds it.

    That fuses the product and the sum (done here by Dekker's method), except in the last elements
    that do not fill a vector. The difference shows when an exact zero is printed as 1e-16.
    """
    product = scale * x
    fused = x.shape[-1] & -_VECTOR_WIDTH
    if fused:
        (a, b), (c, d) = _halves(scale), _halves(x[:fused])
        old, step = y[..., :fused], product[..., :fused]
        total = old + step
        part = total - old
        lost = ((old - (total - part)) + (step - part)) + (((a * c - step) + a * d + b * c) + b * d)
        old[...] = total + np.where(np.isfinite(lost), lost, 0.0)
    y[..., fused:] += product[..., fused:]


def _norm(x: Array) -> float:
    wide = x.astype(np.longdouble)
    return float(np.sqrt(wide @ wide))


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
        for step in reversed(range(count)) if back else range(count):
            if self.leading[step]:
                vector = self.columns[step, step:].copy()
                vector[0] = self.leading[step]
                scale = -np.vecdot(out[..., step:], vector) / vector[0]
                _add_multiple(out[..., step:], scale[..., None], vector)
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
        for at in reversed(range(self.rank)):
            out[..., at] /= self.columns[at, at]
            _add_multiple(out[..., :at], -out[..., at, None], self.columns[at, :at])
        return out.T

    def residuals(self, effects: Array) -> Array:
        """From Q'y."""
        rest = effects.copy()
        rest[: self.rank] = 0
        return self.rotate_back(rest)


def is_small(rows: int, columns: int) -> bool:
    """Whether going a column at a time, to round as GNU R does, takes no noticeable time."""
    return rows * columns * columns <= _STEPWISE_WORK


def is_textbook(x: Array) -> bool:
    """Small and made of short decimals, so that rounding may show in a result that is exact."""
    if not is_small(*x.shape):
        return False
    scaled = x * 1e4
    return np.count_nonzero(np.abs(scaled - np.rint(scaled)) < 1e-6) == x.size


def decompose_stepwise(x: Array, tolerance: float) -> Reflections:
    rows, width = x.shape
    columns = np.array(x.T, np.float64, order="C")
    floors = tolerance * np.array([_norm(column) or 1.0 for column in columns])
    pivot, leading, candidates = np.arange(width), np.zeros(width), width
    for step in range(min(rows, width)):
        norm = _norm(columns[step, step:])
        while step < candidates and norm < floors[pivot[step]]:
            columns[step:], pivot[step:] = np.roll(columns[step:], -1, 0), np.roll(pivot[step:], -1)
            candidates -= 1
            norm = _norm(columns[step, step:])
        if step == rows - 1:
            leading[step:] = np.abs(columns[step:, step])
        elif norm:
            vector, rest = columns[step, step:], columns[step + 1 :, step:]
            norm = -norm if vector[0] < 0 else norm
            vector *= 1 / norm
            vector[0] += 1
            _add_multiple(rest, -np.vecdot(rest, vector)[:, None] / vector[0], vector)
            leading[step], vector[0] = vector[0], -norm
    return Reflections(columns, leading, pivot, min(candidates, rows), True)


def _decompose_in_order(x: Array, pivot: Array, rank: int) -> Reflections:
    """LAPACK's decomposition, whose vectors are scaled otherwise than R's."""
    if 2.0 * x.size * x.shape[1] < _WORTH_SCIPY / 10:
        packed, scales = np.linalg.qr(x, mode="raw")
    else:
        from scipy.linalg.lapack import dgeqrt

        with one_blas_thread(x.shape[1] < _NARROW):
            factored, blocks, _ = dgeqrt(min(32, *x.shape), x)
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
    if is_textbook(x) or not x.size:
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
    from scipy.linalg.lapack import dgeqrt

    size = min(stacked.shape)
    return np.triu(dgeqrt(min(128, size), stacked, overwrite_a=True)[0][:size])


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
