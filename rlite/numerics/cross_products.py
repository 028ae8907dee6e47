"""Sums over the rows of a design, a block at a time. The results of blocks merge by adding."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from rlite.numerics.design import Array, Coded, Design, Term
from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.templates import run
from rlite.numerics.threads import in_threads

_T = TypeVar("_T")

_BLOCK_CELLS = 400_000  # a few megabytes, which stay in the processor's cache
_LEAST_BLOCK_ROWS = 4096
_MOST_BLOCK_ROWS = 32_768
_WORTH_CODES = 40_000  # cells of dummy columns
_WIDE = 64  # from here on, the symmetric product is worth the square roots that it needs


def _row_blocks(rows: int, width: int) -> list[slice]:
    """One block, or an even number of equal ones."""
    most = min(max(_BLOCK_CELLS // max(width, 1), _LEAST_BLOCK_ROWS), _MOST_BLOCK_ROWS)
    if rows <= 2 * most:
        return [slice(0, rows)]
    size = math.ceil(rows / (2 * math.ceil(rows / (2 * most))))
    return [slice(at, min(at + size, rows)) for at in range(0, rows, size)]


def _as_one_factor(term: Term) -> Coded | None:
    """A term made only of factors, as the factor of their cells."""
    factors = [part for part in term if isinstance(part, Coded)]
    if not factors or len(factors) < len(term):
        return None
    return functools.reduce(
        lambda first, second: Coded(
            first.codes + (second.codes - 1) * len(first.coding),
            np.kron(second.coding, first.coding),
        ),
        factors,
    )


@kernel
def _add_by_code(out: Floats, lines: Floats, codes: Ints, size: int) -> None:
    count = len(codes)
    for at in range(count):
        if 0 <= codes[at] < size:
            for line in range(len(out) // size):
                out[line * size + codes[at]] += lines[line * count + at]


def _sums_by_code(lines: Array, codes: Array, size: int) -> Array:
    """Unlike `np.bincount`, it takes all the lines in one pass, and lets other threads run."""
    out = np.zeros((len(lines), size))
    run(_add_by_code, lines.size, out.ravel(), lines.ravel(), codes, size)
    return out


class Blocks:
    """A design made ready for sums over its rows.

    Large factors stay codes. Where there is an intercept, the other columns are moved by `shift`
    to lie around zero, which takes the harm out of large offsets; all results are for those
    shifted columns.
    """

    def __init__(self, design: Design, weights: Array | None = None, *, keep: bool = False) -> None:
        self.design = self.dense = design
        self.dense_at: Array | slice = slice(0, design.width)
        self.coded: list[tuple[Coded, slice]] = []
        if max(design.widths, default=0) * design.rows > _WORTH_CODES:
            self._set_factors_apart()
        self.slices = _row_blocks(design.rows, self.dense.width)
        self.shift = np.zeros(design.width)
        self._dense_shift: Array | None = None
        self._kept: dict[int, Array] = {}
        self._keeps = keep or len(self.slices) == 1
        if design.has_intercept and design.rows:
            self._choose_shift(weights)

    def _set_factors_apart(self) -> None:
        design, dense = self.design, []
        for at, (term, span) in enumerate(zip(design.terms, design.spans(), strict=True)):
            width = design.widths[at]
            large = width > 2 and width * design.rows > _WORTH_CODES
            if large and (factor := _as_one_factor(term)):
                self.coded.append((factor, span))
            else:
                dense.append(at)
        if self.coded:
            self.dense = design.select(dense)
            self.dense_at = np.flatnonzero(
                np.repeat(np.isin(range(len(design.terms)), dense), design.widths)
            )

    def _choose_shift(self, weights: Array | None) -> None:
        first = self.columns(self.slices[0])
        share = np.ones(first.shape[1]) if weights is None else weights[self.slices[0]]
        means = first @ share
        means /= means[0] or 1.0
        means[0] = 0.0
        self.shift[self.dense_at] = means
        self._dense_shift = means[:, None]
        first -= self._dense_shift

    def columns(self, rows: slice) -> Array:
        """One block of the shifted dense columns, transposed."""
        block = self._kept.get(rows.start)
        if block is None:
            block = np.empty((self.dense.width, rows.stop - rows.start))
            self.dense.fill(block, rows)
            if self._dense_shift is not None:
                block -= self._dense_shift
            if self._keeps:
                self._kept[rows.start] = block
        return block

    def release(self) -> None:
        """Stop keeping a copy of a large design."""
        if len(self.slices) > 1 or self.dense.width * self.design.rows > _BLOCK_CELLS:
            self._kept, self._keeps = {}, False

    def map(self, task: Callable[[slice], _T]) -> Iterable[_T]:
        return in_threads(task, self.slices) if len(self.slices) > 1 else (task(self.slices[0]),)

    def block_times(self, coefficients: Array, rows: slice) -> Array:
        """These rows of the shifted design times a vector or matrix; a matrix comes transposed."""
        product = coefficients[self.dense_at].T @ self.columns(rows)
        for factor, span in self.coded:
            effects = (factor.coding @ coefficients[span]).T
            product += effects.take(factor.codes[rows] - 1, axis=-1, mode="clip")
        return product

    def times(self, coefficients: Array) -> Array:
        """The shifted design times a matrix."""
        if len(self.slices) == 1:
            return self.block_times(coefficients, self.slices[0]).T
        out = np.empty((coefficients.shape[1], self.design.rows))
        list(self.map(lambda rows: np.copyto(out[:, rows], self.block_times(coefficients, rows))))
        return out.T

    def _block_sums(self, responses: Array, weights: Array | None, rows: slice) -> list[Array]:
        block, own = self.columns(rows), responses[rows].T
        weighted, weighted_own = block, own
        if weights is not None:
            weights = weights[rows]
            weighted, weighted_own = block * weights, own * weights
        if weights is not None and len(block) > _WIDE:
            rooted = block * np.sqrt(weights)
            gram = rooted @ rooted.T
        else:
            gram = weighted @ block.T
        sums = [gram, block @ weighted_own.T, np.vecdot(weighted_own, own)]
        if not self.coded:
            return sums
        codes = [np.subtract(factor.codes[rows], 1, dtype=np.intp) for factor, _ in self.coded]
        sizes = [len(factor.coding) for factor, _ in self.coded]
        for each, size in zip(codes, sizes, strict=True):
            sums.append(np.vstack([_sums_by_code(x, each, size) for x in (weighted, weighted_own)]))
            sums.append(
                sums[-1][0] if self.design.has_intercept else np.bincount(each, weights, size)
            )
        for i, j in itertools.combinations(range(len(codes)), 2):
            sums.append(np.bincount(codes[i] * sizes[j] + codes[j], weights, sizes[i] * sizes[j]))
        return sums

    def cross_products(self, responses: Array, weights: Array | None) -> tuple[Array, Array, Array]:
        """X'WX, X'WY and the diagonal of Y'WY."""
        task = functools.partial(self._block_sums, responses, weights)
        sums = functools.reduce(_added, self.map(task))
        return self._assembled(sums) if self.coded else (sums[0], sums[1], sums[2])

    def _assembled(self, sums: list[Array]) -> tuple[Array, Array, Array]:
        width, dense, rest = self.design.width, self.dense_at, iter(sums[3:])
        gram, right = np.empty((width, width)), np.empty((width, len(sums[2])))
        gram[np.ix_(dense, dense)], right[dense] = sums[0], sums[1]  # type: ignore[arg-type]
        for factor, span in self.coded:
            mixed = next(rest) @ factor.coding
            gram[dense, span], right[span] = mixed[: self.dense.width], mixed[self.dense.width :].T
            gram[span, dense] = mixed[: self.dense.width].T
            gram[span, span] = (factor.coding.T * next(rest)) @ factor.coding
        for (first, rows), (second, columns) in itertools.combinations(self.coded, 2):
            cells = next(rest).reshape(len(first.coding), -1)
            gram[rows, columns] = first.coding.T @ cells @ second.coding
            gram[columns, rows] = gram[rows, columns].T
        return gram, right, sums[2]


def _added(total: list[Array], more: list[Array]) -> list[Array]:
    return [left + right for left, right in zip(total, more, strict=True)]
