"""What one interpreter knows of each name, so that look-ups can be cached and dropped by name."""

from __future__ import annotations

from typing import Any, final

from rlite.compiled import ccall, cclass, cfunc, typed
from rlite.values.core.objects import Table

_IMPLICIT_CLASSES: set[str] = {
    "numeric", "double", "integer", "logical", "character", "list", "matrix", "function", "default",
}  # fmt: skip


@final
@cclass
class Name:
    text: str
    version: int = 0  # changes when the workspace or a package gains or loses this binding
    is_rebound: bool = False  # for an operator: something besides base binds it, or once did
    library_function: Any = None

    def __init__(self, text: str) -> None:
        self.text = text


@cclass
class Names:
    table: Table
    implicit_generics: set[str]  # such as "mean", once R code binds `mean.numeric`
    indexing_methods: set[str]  # such as `$.myclass`: all that were ever bound or registered
    indexing_version: int = 0

    def __init__(self) -> None:
        self.table, self.implicit_generics, self.indexing_methods = Table(), set(), set()

    @ccall
    def name(self, text: str) -> Name:
        return self.table.entries.get(text) or self.table.add(text, Name(text))

    @ccall
    def note_binding(self, text: str, by_library: bool) -> None:
        """Some environment has room for this name from now on."""
        if len(text) > 2 and (text[0] == "$" or text[0] == "["):
            self.indexing_methods.add(text)
            self.indexing_version += 1
        if by_library:
            return
        known = self.table.entries.get(text)
        if known is not None:
            typed(Name, known).is_rebound = True
        if "." in text:
            generic, _, kind = text.rpartition(".")
            if kind in _IMPLICIT_CLASSES:
                self.implicit_generics.add(generic)

    @cfunc
    def forget_name(self, text: str) -> None:
        known = self.table.entries.get(text)
        if known is not None:
            typed(Name, known).version += 1

    def forget_lookups(self) -> None:
        """After a change to the search path, or to the registered methods."""
        self.indexing_version += 1
        for known in self.table.entries.values():
            typed(Name, known).version += 1
