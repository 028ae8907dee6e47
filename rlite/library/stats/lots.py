"""Settling tied votes by lot."""

from __future__ import annotations

import numpy as np

from rlite.library.base.numbers.random import sample_positions
from rlite.values import Array


def most_likely(shares: Array) -> Array:
    """For each row, the column with the largest share, from one. Ties are drawn by lot."""
    top = shares == shares.max(1, keepdims=True)
    chosen = top.argmax(1)
    for row in np.flatnonzero(top.sum(1) > 1):
        tied = np.flatnonzero(top[row])
        chosen[row] = tied[sample_positions(len(tied), 1)[0] - 1]
    return chosen + 1
