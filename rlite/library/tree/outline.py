"""Trees whose nodes are numbered so that the children of k are 2k and 2k + 1."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    Array,
    List,
    Value,
    as_integers,
    as_strings,
    character,
    row_labels,
    warn,
)


class Outline:
    """The shape of a fit's `frame`, which lists each node before its children."""

    def __init__(self, fit: List) -> None:
        self.frame = fit.get("frame")
        self.variables = as_strings(invoke("as.character", self.frame.get("var")))
        self.numbers = [int(float(label)) for label in as_strings(row_labels(self.frame))]
        places = {number: at for at, number in enumerate(self.numbers)}
        self.leaf = np.array([name == "<leaf>" for name in self.variables])
        self.inner = np.flatnonzero(~self.leaf).tolist()
        self.parent = [places.get(number // 2, 0) for number in self.numbers]
        self.children = {at: (at + 1, places[2 * self.numbers[at] + 1]) for at in self.inner}
        self.depth = np.array([number.bit_length() - 1 for number in self.numbers])

    def __len__(self) -> int:
        return len(self.numbers)

    def inner_places(self, numbers: Value) -> list[int]:
        """Where the nodes with these numbers are. Leaves and strangers are left out, with a warning."""
        wanted, places = as_integers(numbers).tolist(), {n: at for at, n in enumerate(self.numbers)}
        found = [places[number] for number in wanted if number in places]
        if strangers := [number for number in wanted if number not in places]:
            warn(f"supplied nodes {','.join(map(str, strangers))} are not in this tree")
        if leaves := [self.numbers[at] for at in found if self.leaf[at]]:
            warn(f"supplied nodes {','.join(map(str, leaves))} are leaves")
        return [at for at in found if not self.leaf[at]]

    def summed(self, own: Array) -> Array:
        """For each node, the sum over itself and all below it."""
        total = own.copy()
        for at in range(len(self) - 1, 0, -1):
            total[self.parent[at]] += total[at]
        return total

    def snipped(self, tips: Iterable[int]) -> tuple[Array, Array]:
        """Which nodes are left when those at `tips` become leaves, and each one's new position."""
        tips, owner = set(tips), np.arange(len(self))
        for at, parent in enumerate(self.parent):
            if at and (parent in tips or owner[parent] != parent):
                owner[at] = owner[parent]
        kept = owner == np.arange(len(self))
        return kept, (np.cumsum(kept) - 1)[owner]

    def rows(self, kept: Array) -> Any:
        return invoke("[", self.frame, kept, MISSING, drop=False)

    def across(self) -> Array:
        """Leaves stand at 1, 2 and so on, and each other node midway between its children."""
        x = np.cumsum(self.leaf).astype(float)
        for at in reversed(self.inner):
            x[at] = x[list(self.children[at])].mean()
        return x

    def write_listing(self, spaces: int, *columns: Sequence[str]) -> None:
        width = len(str(max(self.numbers)))
        for at, cells in enumerate(zip(*columns, strict=True)):
            start = f"{' ' * (spaces * self.depth[at])}{self.numbers[at]:{width}})"
            write(f"{start} {' '.join(cells)} {'*' if self.leaf[at] else ' '}\n")


def texts(values: Any, digits: int | None = None, **more: Any) -> list[str]:
    """R's `format`, after rounding to so many significant digits."""
    rounded = values if digits is None else invoke("signif", values, digits)
    return as_strings(invoke("format", rounded, **more))


def level_names(levels: Sequence[str], least: int) -> list[str]:
    """Levels in full (0), as letters (1), or abbreviated to so many characters."""
    if least == 1:
        letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
        return [letters[min(at, 51)] for at in range(len(levels))]
    return as_strings(invoke("abbreviate", character(levels), least)) if least else list(levels)


def character_height() -> float:
    size: Value = invoke("par", "cxy")
    return float(size.data[1])  # type: ignore[union-attr]
