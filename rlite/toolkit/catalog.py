"""Which module declares which R name. It reads source text, so that nothing is imported until used."""

from __future__ import annotations

import ast
import functools
import importlib
import os
import re
from collections.abc import Iterator
from typing import Any

from rlite.engine import invoke
from rlite.engine.builtins import declarations
from rlite.values import RError, Value, to_value
from rlite.values.core.environments import Delayed

_LIBRARY = "rlite.library"
_ROOT = os.path.join(os.path.dirname(os.path.dirname(__file__)), "library")
_DECLARATION = re.compile(
    rb"""\n(?:@builtin|@special|@variable|generic|alias)\(\s*[rf]?["']+\s*(?:`([^`]+)`|([^("']+))"""
    rb"""|\nprovides\(((?:\s*"[^"]*")+)"""
)
_REEXPORTS = re.compile(r"^REEXPORTS\b[^=]*= (\{.*?\})", re.MULTILINE | re.DOTALL)
# Objects of these classes work without `library`, since Python or a file may supply them.
_SELF_LOADING = {".Dataset": "arrow", ".partitioned_": "arrow"}
_REFERENCE = "library() and library(help = stats) list what it has, as does docs/functions.md."


class _Declaration(Delayed):
    """A name in a module that may not be imported yet."""

    __slots__ = ("module", "name")
    is_constant = True

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = module, name

    def force(self) -> Value:
        if self.module not in _imported:
            importlib.import_module(self.module)
            _imported.add(self.module)
        value = declarations[self.module][self.name]
        return to_value(value()) if callable(value) else value


_imported: set[str] = set()


class Dataset(Delayed):
    """A file `data/NAME.rds` in a package's folder."""

    __slots__ = ("path",)
    is_constant = True

    def __init__(self, path: str) -> None:
        self.path = path

    def force(self) -> Value:
        return invoke("readRDS", self.path)


def folder_of(package: str) -> str:
    """Python's names have no dots, and those of R's packages no underscores."""
    return package.replace(".", "_")


def package_of(module: str) -> str:
    return module.split(".")[2].replace("_", ".")


def declared_names(package: str) -> Iterator[tuple[str, str]]:
    """(R name, Python module) for each declaration in a package's folder."""
    for folder, folders, files in os.walk(os.path.join(_ROOT, folder_of(package))):
        folders[:] = [name for name in folders if name not in ("__pycache__", "data")]
        prefix = _LIBRARY + folder[len(_ROOT) :].replace(os.sep, ".")
        for file in files:
            if file.endswith(".py"):
                with open(os.path.join(folder, file), "rb", buffering=0) as source:
                    text = source.read()
                module = f"{prefix}.{file[:-3]}"
                for quoted, plain, listed in _DECLARATION.findall(text):
                    for name in listed.replace(b'"', b" ").split() or [quoted or plain]:
                        yield name.decode(), module


class Catalog:
    default_packages: tuple[str, ...] = (
        "stats",
        "graphics",
        "grDevices",
        "utils",
        "datasets",
        "methods",
        "base",
    )

    @functools.cached_property
    def packages(self) -> list[str]:
        folders = (entry.name for entry in os.scandir(_ROOT) if entry.is_dir())
        return sorted(name.replace("_", ".") for name in folders if not name.startswith("_"))

    def has_package(self, name: str) -> bool:
        return name in self.packages

    def exports(self, package: str) -> dict[str, Any]:
        if not self.has_package(package):
            raise RError(f"rlite has no built-in package called \u2018{package}\u2019")
        return _exports(package)

    def dependencies(self, package: str) -> tuple[str, ...]:
        """The packages that `library` attaches before this one: its `DEPENDS`."""
        return getattr(importlib.import_module(f"{_LIBRARY}.{folder_of(package)}"), "DEPENDS", ())

    def loaded_with(self, package: str) -> list[str]:
        return [other for other in _reexports(package) if self.has_package(other)]

    def declaring_module(self, package: str, name: str) -> Any:
        return importlib.import_module(_exports(package)[name].module)

    def package_of_method(self, name: str) -> str | None:
        return next((package for part, package in _SELF_LOADING.items() if part in name), None)

    def advice(self, name: str) -> str | None:
        for package in self.packages:
            if package not in self.default_packages and name in _own_exports(package):
                return f"It is in the {package} package: run library({package}) first."
        return f"If it is a function of GNU R or of a package, rlite lacks it; {_REFERENCE}"


@functools.cache
def _reexports(package: str) -> dict[str, str]:
    """A package's `REEXPORTS`: for each other package, the names that it passes on."""
    path = os.path.join(_ROOT, folder_of(package), "__init__.py")
    if not os.path.isfile(path):
        return {}
    with open(path, encoding="utf-8") as source:
        found = _REEXPORTS.search(source.read())
    return ast.literal_eval(found[1]) if found else {}


@functools.cache
def _exports(package: str) -> dict[str, Any]:
    passed_on = {
        name: _own_exports(other)[name]
        for other, names in _reexports(package).items()
        for name in names.split()
        if name in _own_exports(other)
    }
    return passed_on | _own_exports(package)


@functools.cache
def _own_exports(package: str) -> dict[str, Any]:
    exports: dict[str, Any] = {
        name: _Declaration(module, name) for name, module in declared_names(package)
    }
    data = os.path.join(_ROOT, folder_of(package), "data")
    for file in os.listdir(data) if os.path.isdir(data) else ():
        if file.endswith(".rds"):
            exports[file[:-4]] = Dataset(os.path.join(data, file))
    return exports


CATALOG = Catalog()
