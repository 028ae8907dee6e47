"""Writing LLVM's intermediate code, for kernels and for hot R code.

No text of the user's goes into it, not even a name.
"""

from __future__ import annotations

import struct


def number(value: float) -> str:
    return f"0x{struct.unpack('<Q', struct.pack('<d', value))[0]:016X}"


class Emitter:
    """The instructions of one function. Operands and types are LLVM's own text."""

    def __init__(self, declarations: set[str]) -> None:
        self.declarations = declarations
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self.count = 0

    def name(self) -> str:
        self.count += 1
        return f"n{self.count}"

    def emit(self, instruction: str) -> None:
        self.lines.append(instruction)

    def value(self, instruction: str) -> str:
        name = f"%{self.name()}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def local(self, kind: str, initial: object = None) -> str:
        name = f"%{self.name()}"
        self.prologue.append(f"{name} = alloca {kind}")
        if initial is not None:
            self.prologue.append(f"store {kind} {initial}, ptr {name}")
        return name

    def load(self, kind: str, place: str) -> str:
        return self.value(f"load {kind}, ptr {place}")

    def store(self, kind: str, value: object, place: str) -> None:
        self.emit(f"store {kind} {value}, ptr {place}")

    def start(self, label: str) -> None:
        self.emit(f"{label}:")

    def jump(self, label: str, then: str | None = None) -> None:
        """Jump, and start the block `then` (or one that nothing reaches)."""
        self.emit(f"br label %{label}")
        self.start(then or self.name())

    def branch(self, test: str, yes: str, no: str, then: str) -> None:
        self.emit(f"br i1 {test}, label %{yes}, label %{no}")
        self.start(then)

    def select(self, test: str, kind: str, yes: object, no: object) -> str:
        return self.value(f"select i1 {test}, {kind} {yes}, {kind} {no}")

    def compare(self, predicate: str, left: str, right: str) -> str:
        return self.value(f"fcmp {predicate} double {left}, {right}")

    def call(self, function: str, *args: str) -> str:
        """A function of doubles from LLVM or the C library."""
        self.declarations.add(
            f"declare double @{function}({', '.join(['double'] * len(args))}) nounwind readnone speculatable"
        )
        return self.value(f"call double @{function}({', '.join(f'double {arg}' for arg in args)})")

    def text(self, header: str) -> str:
        return "\n".join([f"define {header} {{", *self.prologue, *self.lines, "}"])
