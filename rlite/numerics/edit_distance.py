"""Edit distances between texts, by the algorithm of Wagner and Fischer (1974)."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Floats, Ints, UInt32s, kernel
from rlite.numerics.templates import run

_LONGEST_BLOCK = 2e6  # steps between the moments at which an interrupt can stop the work


@kernel
def _distance(source: UInt32s, target: UInt32s, row: Floats, costs: Floats, partial: bool) -> float:
    insertion, deletion, substitution = costs[0], costs[1], costs[2]
    for at in range(len(target) + 1):
        row[at] = 0.0 if partial else insertion * at
    for letter in source:
        diagonal = row[0]
        row[0] += deletion
        for at in range(len(target)):
            changed = diagonal + substitution * (letter != target[at])
            diagonal = row[at + 1]
            row[at + 1] = min(changed, diagonal + deletion, row[at] + insertion)
    least = row[len(target)]
    for at in range(len(target) * partial):
        least = min(least, row[at])
    return least


@kernel
def _all_pairs(
    letters: UInt32s,
    starts: Ints,
    count: int,
    first: int,
    last: int,
    row: Floats,
    costs: Floats,
    partial: bool,
    out: Floats,
) -> None:
    """The first `count` texts are the sources, and the rest the targets."""
    at = first * (len(starts) - 1 - count)
    for i in range(first, last):
        source = letters[starts[i] : starts[i + 1]]
        for j in range(count, len(starts) - 1):
            out[at] = _distance(source, letters[starts[j] : starts[j + 1]], row, costs, partial)
            at += 1


def edit_distances(sources: list[str], targets: list[str], costs: Floats, partial: bool) -> Floats:
    """A row for each source. `costs` are those of an insertion, a deletion and a substitution.

    If `partial`, the ends of a target cost nothing.
    """
    texts, count = sources + targets, len(sources)
    letters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    starts = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    row, out = np.empty(max(map(len, ["", *targets])) + 1), np.empty(count * len(targets))
    steps = len(out) + int(starts[count]) * int(starts[-1] - starts[count]) / 3
    block = int(count * _LONGEST_BLOCK / (steps + 1)) + 1
    for first in range(0, count, block):
        last = min(first + block, count)
        run(_all_pairs, steps, letters, starts, count, first, last, row, costs, partial, out)
    return out.reshape(count, len(targets))
