"""Which module declares which R name. It reads source text, so that nothing is imported until used."""

from __future__ import annotations

import ast
import functools
import importlib
import marshal
import os
import re
import zlib
from collections.abc import Iterator
from typing import Any

from rlite.cache import cached_bytes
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
_CACHED_FROM = 12  # fewer files are read as quickly as a cache is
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


def _sources(folder: str) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".py"):
                yield entry
            elif entry.name not in ("__pycache__", "data") and entry.is_dir():
                yield from _sources(entry.path)


def _names_in(path: str) -> list[str]:
    with open(path, "rb", buffering=0) as source:
        found = _DECLARATION.findall(source.read())
    return [
        name.decode()
        for quoted, plain, listed in found
        for name in listed.replace(b'"', b" ").split() or [quoted or plain]
    ]


def declared_names(package: str) -> list[tuple[str, str]]:
    """(R name, Python module) for each declaration in a package's folder."""
    files = list(_sources(os.path.join(_ROOT, folder_of(package))))

    def listing() -> bytes:
        modules = (_LIBRARY + each.path[len(_ROOT) : -3].replace(os.sep, ".") for each in files)
        pairs = zip(files, modules, strict=True)
        return marshal.dumps(
            [(name, module) for each, module in pairs for name in _names_in(each.path)]
        )

    if len(files) < _CACHED_FROM:
        return marshal.loads(listing())
    state = [(each.path, each.stat().st_size, each.stat().st_mtime_ns) for each in files]
    version = zlib.crc32(repr((state, _DECLARATION.pattern)).encode())
    return marshal.loads(cached_bytes(f"names-{package}-{version:08x}-{marshal.version}", listing))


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
