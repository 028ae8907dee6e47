"""The machine code of the core, which `scripts/build` puts here, and the marks that guide it.

A core folder is plain Python. Its files are joined into one extension module, which then stands in
for each of them. docs/architecture.md says how annotations become C types.
"""

from __future__ import annotations

import importlib
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Annotated, Any, TypeAlias, TypeVar

_T = TypeVar("_T")
Kept: TypeAlias = Annotated[_T, "kept"]  # a field that is set once, so that it can be lent

IS_COMPILED = not os.environ.get("RLITE_UNCOMPILED") and os.path.exists(
    os.path.join(os.path.dirname(__file__), "engine_primitives" + EXTENSION_SUFFIXES[0])
)
KERNEL_LIBRARY = os.path.join(os.path.dirname(__file__), "kernel_library" + EXTENSION_SUFFIXES[0])


def use_compiled(package: str) -> None:
    """Let the files of this core folder be imported from its extension module, if there is one."""
    if IS_COMPILED:
        importlib.import_module("rlite.values")  # first, since every unit and it need each other
        unit = importlib.import_module(f"{__name__}.{'_'.join(package.split('.')[1:])}")
        for name, holder in unit.FILES.items():
            sys.modules[f"{package}.{name}"] = sys.modules[holder]


def typed(_kind: type[_T], value: Any) -> _T:
    """A value that is known to be of this type. Compiled code takes that on trust."""
    return value


def _mark(definition: _T) -> _T:
    return definition


def cclass(kind: type[_T]) -> type[_T]:
    """Its annotated attributes are C fields, which start as None or zero."""
    for name, annotation in kind.__annotations__.items():
        if not annotation.startswith("ClassVar") and not hasattr(kind, name):
            setattr(kind, name, {"int": 0, "float": 0.0, "bool": False}.get(annotation))
    return kind


pooled = _mark  # a class whose freed instances are used again
chained = _mark  # a class whose instances can form chains too long to free by recursion
cfunc = _mark  # only the core can call it
inline = _mark  # likewise, and it is compiled into each caller
pure = _mark  # likewise, and it cannot raise an exception
ccall = _mark  # the core calls it directly, and Python can call it too
