"""The cells of a table of factors: which one each row is in, and how many rows each has."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Int32s, Ints, kernel
from rlite.numerics.templates import run


@kernel
def add_codes(cells: Ints, codes: Int32s, levels: int, stride: int) -> None:
    """Take one more factor into zero-based cells. A row with a missing code gets -1."""
    for at in range(min(len(cells), len(codes))):
        is_known = (cells[at] >= 0) & (codes[at] > 0) & (codes[at] <= levels)
        cells[at] = cells[at] + (codes[at] - 1) * stride if is_known else -1


@kernel
def _count(sizes: Ints, cells: Ints) -> None:
    for cell in cells:
        if 0 <= cell < len(sizes):
            sizes[cell] += 1


def cell_sizes(cells: Ints, count: int) -> Ints:
    """Negative cells are left out."""
    sizes = np.zeros(count, np.int64)
    run(_count, len(cells), sizes, np.ascontiguousarray(cells, np.int64))
    return sizes
