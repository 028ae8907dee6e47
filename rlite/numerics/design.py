"""A model's design, kept as the columns and factor codes it is made of.

Its rows are written out a block at a time, so the whole matrix need never exist.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rlite.numerics.kernels import Floats, Int32s, kernel
from rlite.numerics.templates import run

Array: TypeAlias = np.ndarray[Any, Any]

_BLOCK_CELLS = 400_000
_LEAST_BLOCK_ROWS = 2048
_ALL = slice(None)


class Coded(NamedTuple):
    """A factor. Code k, counted from one, stands for row k - 1 of `coding`; lower ones are missing."""

    codes: Array
    coding: Array
    missing: float = math.nan


# A term is the product of its parts, the first varying fastest. The intercept has no parts.
Part: TypeAlias = Array | Coded
Term: TypeAlias = Sequence[Part]


def _part_width(part: Part) -> int:
    if isinstance(part, Coded):
        return part.coding.shape[1]
    return 1 if part.ndim == 1 else part.shape[1]


@kernel
def _spread_codes(out: Floats, codes: Int32s, coding: Floats, levels: int, missing: float) -> None:
    """`out` and `coding` hold their columns in turn."""
    rows = len(codes)
    for column in range(len(coding) // max(levels, 1)):
        for at in range(rows):
            code = min(codes[at], levels)
            out[column * rows + at] = coding[column * levels + code - 1] if code > 0 else missing


def _part_columns(part: Part, rows: slice) -> Array:
    if not isinstance(part, Coded):
        return part[rows].T
    codes, coding = np.ascontiguousarray(part.codes[rows], np.int32), part.coding
    out = np.empty((coding.shape[1], len(codes)))
    run(_spread_codes, out.size, out.ravel(), codes, coding.ravel("F"), len(coding), part.missing)
    return out


def _term_columns(term: Term, rows: slice) -> Array | float:
    if not term:
        return 1.0
    product = _part_columns(term[0], rows)
    for part in term[1:]:
        columns = _part_columns(part, rows)
        product = columns * product if columns.ndim == 1 else columns[:, None] * product
        if product.ndim == 3:
            product = product.reshape(len(product) * product.shape[1], product.shape[2])
    return product


class Design:
    def __init__(
        self, rows: int, terms: Sequence[Term], widths: Sequence[int] | None = None
    ) -> None:
        self.rows, self.terms = rows, terms
        self.widths = widths or [math.prod(map(_part_width, term)) for term in terms]
        self.width = sum(self.widths)

    @classmethod
    def of_matrix(cls, x: Array) -> Design:
        """The design with these columns. A first column of ones is recognised as the intercept."""
        if x.shape[1] and (x[:, 0] == 1).all():
            return cls(len(x), [(), (x[:, 1:],)])
        return cls(len(x), [(x,)])

    @property
    def has_intercept(self) -> bool:
        return bool(self.terms) and not self.terms[0]

    def spans(self) -> list[slice]:
        """The columns of each term."""
        bounds = itertools.pairwise(itertools.accumulate(self.widths, initial=0))
        return [slice(*pair) for pair in bounds]

    def select(self, terms: Sequence[int]) -> Design:
        """The design of some of the terms."""
        return Design(
            self.rows, [self.terms[at] for at in terms], [self.widths[at] for at in terms]
        )

    def fill(self, out: Array, rows: slice) -> None:
        """Write these rows into the first rows of `out`, transposed."""
        at = 0
        for term, width in zip(self.terms, self.widths, strict=True):
            if len(term) == 1 and type(part := term[0]) is np.ndarray:
                out[at : at + width] = part[rows].T
            elif width:
                out[at : at + width] = _term_columns(term, rows)
            at += width

    def matrix(self) -> Array:
        """All of it, in Fortran order."""
        out = np.empty((self.width, self.rows))
        if self.rows <= _LEAST_BLOCK_ROWS:
            self.fill(out, _ALL)
            return out.T
        size = max(_BLOCK_CELLS // max(self.width, 1), _LEAST_BLOCK_ROWS)
        for start in range(0, self.rows, size):  # products are formed in the cache
            self.fill(out[:, start : start + size], slice(start, start + size))
        return out.T

    def in_blocks(self) -> Iterator[tuple[slice, Array]]:
        """Consecutive rows, with their part of the matrix."""
        size = max(_BLOCK_CELLS // max(self.width, 1), _LEAST_BLOCK_ROWS)
        for start in range(0, self.rows, size):
            rows = slice(start, min(start + size, self.rows))
            block = np.empty((self.width, rows.stop - start))
            self.fill(block, rows)
            yield rows, block.T
