"""Least squares with R's answers, aliased columns included.

Cross-products are quickest but square the condition number, so they are used only where the
variance inflation shows that they keep R's digits. Other designs get a Householder QR.
"""

from __future__ import annotations

import functools
import math

import numpy as np

from rlite.numerics import reflections
from rlite.numerics.cross_products import Blocks
from rlite.numerics.design import Array, Design
from rlite.numerics.householder import (
    Reflections,
    column_norms,
    is_quick,
    is_small,
    kept_first,
    triangle_of,
    without_aliased,
)
from rlite.numerics.templates import run
from rlite.numerics.threads import one_blas_thread
from rlite.numerics.triangular import cholesky_skipping, invert_columns, invert_upper, solve_upper

# Cross-products lose about as many digits as the largest variance inflation factor has.
_INFLATION_LIMIT = 1e6
_INFLATION_LIMIT_IF_CHEAP = 1e4
_CHEAP_WORK = 2e6  # rows times columns squared, under which a QR costs next to nothing
_REFINE_ABOVE = 1e7  # rounding errors per standard error, in units of the machine's precision
_SUSPECT = 1e-10  # a smaller share of a column's square cannot be told from rounding
_PROBED_COLUMNS = 128
_QR_BLOCK_CELLS = 500_000
_QR_BLOCK_LIMIT = 90_000_000
_NO_WEIGHTS = np.empty(0)


class NotFinite(ArithmeticError):
    """The design ("x") or the response ("y") holds NaN or an infinity."""


class Solution:
    """A fit of one or more responses; `coefficients` has a column for each, with NaN if aliased."""

    coefficients: Array
    pivot: Array
    rank: int

    @property
    def kept(self) -> Array:
        return self.pivot[: self.rank]

    @property
    def triangle(self) -> Array:
        """R of the weighted design, up to the signs of its rows: `rank` by all pivoted columns."""
        raise NotImplementedError

    @property
    def effects(self) -> Array:
        """The first `rank` rows of Q'y, with the signs of `triangle`."""
        raise NotImplementedError

    @functools.cached_property
    def inverse(self) -> Array:
        """The inverse of the kept part of `triangle`."""
        return invert_upper(self.triangle[:, : self.rank])

    def residuals(self) -> Array:
        """Unweighted, a column for each response."""
        raise NotImplementedError


class ShiftedSolution(Solution):
    """A fit worked out on shifted columns and a shifted response."""

    def __init__(self, blocks: Blocks, y: Array, level: Array, factor: Array, kept: Array) -> None:
        """`factor` is the triangle of all columns and then the responses, a row for each kept."""
        design = blocks.design
        self.blocks, self._y, self._level, self._factor = blocks, y, level, factor
        self.rank, self.pivot = len(kept), kept
        if self.rank < design.width:
            self.pivot = kept_first(kept, design.width, design.rows)
        self._steps = np.zeros((design.width, y.shape[1]))

    @property
    def kept_factor(self) -> Array:
        width = len(self.pivot)
        return self._factor[:, :width] if self.rank == width else self._factor[:, self.kept]

    def add(self, step: Array) -> None:
        """Move the shifted coefficients of the kept columns."""
        full = self.rank == len(self.pivot)
        self._steps[slice(None) if full else self.kept] += step
        self.shifted = self._steps.copy()  # gives the linear predictor from the shifted columns
        self.shifted[0] += self._level
        self.coefficients = self.shifted.copy()
        self.coefficients[0] -= self.blocks.shift @ self._steps
        if not full:
            self.coefficients[self.pivot[self.rank :]] = np.nan

    @functools.cached_property
    def _unshifted(self) -> Array:
        factor = self._factor.copy()
        if self.rank:
            factor[0] += factor[0, 0] * np.concatenate([self.blocks.shift, self._level])
        return factor

    @property
    def triangle(self) -> Array:
        return self._unshifted[:, self.pivot]

    @property
    def effects(self) -> Array:
        return self._unshifted[:, len(self.pivot) :]

    @functools.cached_property
    def shifted_inverse(self) -> Array:
        return invert_upper(self.kept_factor)

    @functools.cached_property
    def inverse(self) -> Array:
        inverse = self.shifted_inverse.copy()
        inverse[:1] -= self.blocks.shift[self.kept] @ inverse
        return inverse

    def residuals(self) -> Array:
        if self.rank == len(self._y):
            return np.zeros(self._y.shape)
        predicted = self.blocks.times(self._steps)
        return np.subtract(self._y, predicted, out=predicted)


def _has_zeros(weights: Array) -> bool:
    return bool(np.count_nonzero(weights) < len(weights))


class StepwiseSolution(Solution):
    """A small fit that rounds at every step as GNU R does."""

    def __init__(self, x: Array, y: Array, weights: Array | None, tolerance: float) -> None:
        self._x, self._y, self._weights = x, y, weights
        self._used: Array | None = None
        if weights is not None and _has_zeros(weights):
            self._used = weights > 0
            x, y, weights = x[self._used], y[self._used], weights[self._used]
        self._rows, width = x.shape
        self._space = np.empty(x.size + y.size + 2 * width + self._rows)
        self.pivot, self.coefficients = np.empty(width, np.int64), np.empty((width, y.shape[1]))
        self._arguments = (
            x.ravel("F"), y.ravel("F"), _NO_WEIGHTS if weights is None else weights.ravel(),
            self._space, self.pivot, self.coefficients.ravel(), tolerance,
        )  # fmt: skip
        self._solve()

    def _solve(self) -> None:
        self.rank = run(reflections.fit, self._x.size * len(self.pivot), *self._arguments)
        if self.rank < 0:
            raise NotFinite("x" if self.rank == reflections.BAD_DESIGN else "y")

    def again(self) -> StepwiseSolution:
        """Solved anew, after the one response and the weights have been overwritten."""
        assert self._weights is not None
        if self._used is not None or _has_zeros(self._weights):
            return StepwiseSolution(self._x, self._y, self._weights, self._arguments[-1])
        self._solve()
        return self

    @property
    def reflections(self) -> Reflections:
        width, rows = len(self.pivot), self._rows
        columns = self._space[: width * rows].reshape(width, rows)
        leading = self._space[-2 * width - rows : -width - rows]
        return Reflections(columns, leading, self.pivot, self.rank, True)

    @property
    def triangle(self) -> Array:
        return self.reflections.triangle

    @property
    def effects(self) -> Array:
        start, rows = len(self.pivot) * self._rows, self._rows
        return self._space[start : start + rows * self._y.shape[1]].reshape(-1, rows).T[: self.rank]

    @property
    def inverse(self) -> Array:  # type: ignore[override]
        inverse = np.empty((self.rank, self.rank))
        arguments = self._space, self._rows, inverse.ravel(), self.rank
        if run(invert_columns, self.rank**3, *arguments):
            return inverse
        return invert_upper(self.triangle[:, : self.rank])

    def residuals(self) -> Array:
        found = np.empty((self._y.shape[1], self._rows))
        arguments = found.ravel(), self._space, self._rows, len(self.pivot), self.rank
        run(reflections.fill_residuals, self._x.size, *arguments)
        if self._weights is None:
            return found.T
        if self._used is None:
            return found.T / np.sqrt(self._weights)[:, None]
        residuals = self._y - self._x @ np.nan_to_num(self.coefficients)
        residuals[self._used] = found.T / np.sqrt(self._weights[self._used, None])
        return residuals


def _factored(
    gram: Array, right: Array, floors: Array, skipping: bool
) -> tuple[Array, Array] | None:
    """The Cholesky factor, with room for the responses, and the columns that it keeps."""
    try:
        factor = np.linalg.cholesky(gram, upper=True)
        if all((factor.diagonal() ** 2 > floors).tolist()):
            return np.concatenate([factor, right], axis=1), np.arange(len(gram))
    except np.linalg.LinAlgError:
        pass
    if not skipping:
        return None
    factor, kept = cholesky_skipping(gram, floors)
    return np.concatenate([factor, right[kept]], axis=1), kept


def _are_aliased(
    solution: ShiftedSolution, inverse: Array, factor: Array, weights: Array | None, floors: Array
) -> bool:
    """Prove on the data that each skipped column is what the earlier kept ones make of it."""
    blocks, skipped = solution.blocks, solution.pivot[solution.rank :]
    combinations = np.zeros((len(floors), len(skipped)))
    combinations[solution.kept] = inverse @ factor[:, skipped]
    combinations[skipped, np.arange(len(skipped))] = -1

    def squares(rows: slice) -> Array:
        left = blocks.block_times(combinations, rows)
        return np.vecdot(left, left if weights is None else left * weights[rows])

    return bool((sum(blocks.map(squares)) <= floors[skipped]).all())


def _looks_hopeless(design: Design, weights: Array | None) -> bool:
    """Whether the first columns of a wide design already rule out cross-products."""
    terms = int(np.searchsorted(np.cumsum(design.widths), _PROBED_COLUMNS, "right"))
    head = design.select(range(terms))
    if head.width < 2:
        return False
    gram = Blocks(head, weights).cross_products(np.empty((design.rows, 0)), weights)[0]
    factor, kept = cholesky_skipping(gram, _SUSPECT * gram.diagonal())
    return _inflation(invert_upper(factor[:, kept]), gram.diagonal()[kept]) > _INFLATION_LIMIT


def _inflation(inverse: Array, squares: Array) -> float:
    return max((np.vecdot(inverse, inverse) * squares).tolist(), default=1.0)


def _by_cross_products(
    blocks: Blocks, y: Array, level: Array, weights: Array | None, tolerance: float
) -> ShiftedSolution | None:
    design, shift = blocks.design, blocks.shift
    if design.rows <= design.width:
        return None
    if design.width > 4 * _PROBED_COLUMNS and _looks_hopeless(design, weights):
        return None
    gram, right, totals = blocks.cross_products(y, weights)
    squares = gram.diagonal()
    if not 1e-200 < sum(squares.tolist()) + sum(totals.tolist()) < 1e200:
        return None
    floors = tolerance**2 * (squares + shift * (2 * gram[0] + shift * gram[0, 0]))
    cheap = design.rows * design.width**2 < _CHEAP_WORK
    found = _factored(gram, right, np.maximum(floors, _SUSPECT * squares), skipping=not cheap)
    if found is None:
        return None
    factor, kept = found
    solution = ShiftedSolution(blocks, y, level, factor, kept)
    inverse = solution.shifted_inverse = invert_upper(solution.kept_factor)
    inflation = _inflation(inverse, squares[kept])
    if not inflation <= (_INFLATION_LIMIT_IF_CHEAP if cheap else _INFLATION_LIMIT):
        return None
    if len(kept) < design.width and not _are_aliased(solution, inverse, factor, weights, floors):
        return None
    effects = factor[:, design.width :] = inverse.T @ factor[:, design.width :]
    solution.add(inverse @ effects)
    unexplained = totals - np.vecdot(effects.T, effects.T)
    doubtful = totals * (design.rows * (inflation / _REFINE_ABOVE) ** 2 + 1e-12) > unexplained
    if any(doubtful.tolist()):
        right = blocks.cross_products(solution.residuals(), weights)[1]
        solution.add(inverse @ (inverse.T @ right[kept]))
    return solution


def weighted_triangle(design: Design, shift: Array, y: Array, weights: Array | None) -> Array:
    """R of the shifted, weighted design and the responses, built up from blocks of rows."""
    width = design.width + y.shape[1]
    size = max(_QR_BLOCK_CELLS // width, min(16 * width, _QR_BLOCK_LIMIT // width), width)
    triangle = np.empty((0, width))
    for start in range(0, design.rows, size):
        rows = slice(start, start + size)
        stacked = np.empty((width, len(triangle) + len(y[rows])))
        stacked[:, : len(triangle)] = triangle.T
        block = stacked[:, len(triangle) :]
        design.fill(block, rows)
        block[: design.width] -= shift[:, None]
        block[design.width :] = y[rows].T
        if weights is not None:
            block *= np.sqrt(weights[rows])
        finite = np.isfinite(block.sum(axis=1))
        if not finite.all():
            raise NotFinite("y" if finite[: design.width].all() else "x")
        triangle = triangle_of(stacked.T, 2.0 * design.rows * width**2)
    return triangle


def _by_reflections(
    blocks: Blocks, y: Array, level: Array, weights: Array | None, tolerance: float
) -> ShiftedSolution:
    width = blocks.design.width
    triangle = weighted_triangle(blocks.design, blocks.shift, y, weights)
    top = triangle[0, :width].copy()
    triangle[0, :width] += top[:1] * blocks.shift
    floors = tolerance * column_norms(triangle[:, :width])
    triangle[0, :width] = top
    factor, kept = without_aliased(triangle, floors)
    solution = ShiftedSolution(blocks, y, level, factor, kept)
    solution.add(solve_upper(solution.kept_factor, factor[:, width:]))
    return solution


def solve_blocks(
    blocks: Blocks, y: Array, weights: Array | None, tolerance: float, *, centre: bool = True
) -> ShiftedSolution:
    """Fit the columns of `y`. Without `centre`, they are taken to have no large offset."""
    level = np.zeros(y.shape[1])
    if centre and blocks.design.has_intercept:
        head = y[:4096]
        share = np.ones(len(head)) if weights is None else weights[:4096]
        level = share @ head / (share.sum() or 1.0)
        y = y - level
    arguments = blocks, y, level, weights, tolerance
    with one_blas_thread(len(blocks.slices) > 1):
        solution = _by_cross_products(*arguments)
    return solution or _by_reflections(*arguments)


def shows_rounding(coefficients: Array) -> bool:
    """Whether a coefficient is zero or a short decimal, so that its last bits decide its print."""
    numbers = [abs(number) for number in coefficients.ravel().tolist() if math.isfinite(number)]
    noise = 1e-13 * max(numbers, default=0.0)
    if min(numbers, default=1.0) <= noise:
        return True
    for x in numbers:
        digits = x * 10.0 ** (6 - math.log10(x) // 1) if 1e-99 < x < 1e99 else 0.5
        if abs(math.remainder(digits, 1.0)) <= 2e-13 * digits:
            return True
    return False


def least_squares(
    design: Design, y: Array, weights: Array | None = None, tolerance: float = 1e-7
) -> Solution:
    """Fit a response, or each column of a matrix. A small fit rounds as GNU R's does."""
    y = y[:, None] if y.ndim == 1 else y
    if len(y) != design.rows:  # the kernels do not check their indices
        raise ValueError("the response and the design differ in their rows")
    if design.width and design.rows and is_quick(design.rows, design.width + y.shape[1] - 1):
        return StepwiseSolution(design.matrix(), y, weights, tolerance)
    blocks = Blocks(design, weights)
    solution = solve_blocks(blocks, y, weights, tolerance)
    blocks.release()
    if is_small(design.rows, design.width) and (
        design.rows == solution.rank or shows_rounding(solution.coefficients)
    ):
        return StepwiseSolution(design.matrix(), y, weights, tolerance)
    return solution


def predictions(design: Design, coefficients: Array) -> Array:
    """The design times a vector or a matrix, without writing all of it out."""
    if is_small(design.rows, design.width):
        return design.matrix().dot(coefficients)
    out = np.empty((design.rows, *coefficients.shape[1:]))
    for rows, block in design.in_blocks():
        out[rows] = block @ coefficients
    return out


def leverages(design: Design, kept: Array, inverse: Array) -> Array:
    """The squared length of each row's kept columns times `inverse`."""
    out, spread = np.empty(design.rows), np.zeros((design.width, len(kept)))
    spread[kept] = inverse
    for rows, block in design.in_blocks():
        rotated = block @ spread
        out[rows] = np.einsum("ij,ij->i", rotated, rotated)
    return out
