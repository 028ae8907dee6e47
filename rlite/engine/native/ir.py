"""R's scalars in LLVM's intermediate code, and functions that can hand their work back."""

from __future__ import annotations

from typing import NamedTuple

from rlite.numerics.emitter import Emitter, number
from rlite.values import NA_REAL

# A scalar of any type is a double, with NaN for NA, and a tag. Zero tags what is not a scalar.
UNSET, LOGICAL, INTEGER, DOUBLE = range(4)


class Unsuitable(Exception):
    """This code stays with the general tier."""


class Scalar(NamedTuple):
    value: str
    tag: int | str  # an int where it is known before running


NA, ZERO, ONE = number(NA_REAL), number(0.0), number(1.0)


class Body(Emitter):
    """A function in which `%m` points to the memory that it shares with Python."""

    failure = "failed"  # where a guard that does not hold jumps to

    def local_copy(self, kind: str, cell: int) -> str:
        """A local that starts as what a cell holds when the function is entered."""
        address, value = f"%{self.name()}", f"%{self.name()}"
        self.prologue += [
            f"{address} = getelementptr i64, ptr %m, i64 {cell}",
            f"{value} = load {kind}, ptr {address}",
        ]
        return self.local(kind, value)

    def cell(self, index: int) -> str:
        return self.value(f"getelementptr i64, ptr %m, i64 {index}")

    def guard(self, test: str) -> None:
        passed = self.name()
        self.emit(f"br i1 {test}, label %{passed}, label %{self.failure}, !prof !0")
        self.start(passed)
