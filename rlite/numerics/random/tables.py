"""Random tables of counts: with given margins, and multinomial."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Int32s, Ints, UInt32s, kernel
from rlite.numerics.random.discrete import rbinom
from rlite.numerics.random.generators import uniform
from rlite.numerics.templates import run


def log_factorials(largest: int) -> Floats:
    logs = np.log(np.maximum(np.arange(largest + 1), 1))
    return np.cumsum(logs, dtype=np.longdouble).astype(float)


@kernel
def _cell(state: UInt32s, row: int, column: int, total: int, logs: Floats) -> int:
    """A hypergeometric count, by inversion outwards from its mean."""
    start, rest = int(row * (column / total) + 0.5), total - row - column
    margins = logs[row] + logs[total - row] + logs[column] + logs[total - column] - logs[total]
    cells = logs[start] + logs[row - start] + logs[column - start] + logs[rest + start]
    u = uniform(state)
    while True:
        high = low = start
        reached = rising = falling = math.exp(margins - cells)
        if reached >= u:
            return start
        while high < min(row, column) or low > max(0, -rest):
            if high < min(row, column):
                rising *= (column - high) * (row - high) / ((high + 1.0) * (rest + high + 1.0))
                high += 1
                reached += rising
                if reached >= u:
                    return high
            if low > max(0, -rest):
                falling *= low * (rest + low) / ((column - low + 1.0) * (row - low + 1.0))
                low -= 1
                reached += falling
                if reached >= u:
                    return low
        u = reached * uniform(state)


@kernel
def _fill(state: UInt32s, rows: Ints, columns: Ints, logs: Floats, out: Ints) -> None:
    """Patefield (1981), algorithm AS 159. Each table lies row by row in `out`."""
    width, size = len(columns), len(rows) * len(columns)
    for first in range(0, len(out), size):
        last = first + size - width  # the last row holds what is left of each column
        for j in range(width):
            out[last + j] = columns[j]
        below = len(logs) - 1
        for i in range(len(rows) - 1):
            left, total = rows[i], below
            below -= left
            for j in range(width):
                column = out[last + j]
                count = (
                    left if j == width - 1 or not total else _cell(state, left, column, total, logs)
                )
                out[first + i * width + j] = count
                out[last + j] -= count
                left -= count
                total -= column


def random_tables(state: UInt32s, count: int, rows: Any, columns: Any) -> Any:
    """An array of `count` tables with these row and column totals."""
    rows, columns = rows.astype(np.int64), columns.astype(np.int64)
    out = np.empty(count * len(rows) * len(columns), np.int64)
    run(_fill, 3 * len(out), state, rows, columns, log_factorials(int(rows.sum())), out)
    return out.reshape(count, len(rows), len(columns))


@kernel
def fill_multinomial(state: UInt32s, size: float, shares: Floats, out: Int32s) -> None:
    """`shares` are each cell's probability, given that no earlier cell was chosen."""
    for first in range(0, len(out), len(shares)):
        left = size
        for cell in range(len(shares)):
            count = rbinom(state, left, shares[cell])
            out[first + cell] = int(count)
            left -= count
