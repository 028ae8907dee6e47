"""From a package's sources to its installed form. Its code runs once, in a session of its own."""

from __future__ import annotations

import io
import json
import os
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rlite.engine import Session, apply_function, catching, current, invoke
from rlite.engine.conditions import condition_message
from rlite.engine.jumps import Jump, Quit
from rlite.library.base.io.paths import Variables
from rlite.library.base.packages.compiled_code import COMPILED_CODE_ERROR
from rlite.library.base.packages.descriptions import (
    PACKAGE_NAME,
    VERSION,
    Fields,
    records,
    requirements,
)
from rlite.library.base.packages.images import image_of
from rlite.library.base.packages.libraries import (
    DATA_TOPICS,
    FORMAT,
    HELP_TOPICS,
    INDEX,
    Installed,
    Libraries,
    package_folder,
)
from rlite.library.base.packages.loading import (
    IMAGE,
    Later,
    Namespace,
    bind_imports,
    raise_compiled_code_error,
)
from rlite.library.base.session.search_path import attach_package
from rlite.library.utils.code_lookup import is_generic
from rlite.library.utils.datasets import data_files, load_data_file
from rlite.library.utils.packages.directives import Directives
from rlite.syntax import statements
from rlite.toolkit.catalog import CATALOG
from rlite.values import (
    Closure,
    Environment,
    RError,
    Symbol,
    as_string,
    inherits,
    is_call_to,
    make_call,
)
from rlite.version import __version__

_CODE_FILE = re.compile(r"[A-Za-z0-9].*\.[RrSsq]")
_ALIAS = re.compile(r"^[^%\n]*?\\alias\{((?:\\.|[^}\\])*)\}", re.MULTILINE)
_LACKING = re.compile(r"rlite does not support|.* is not an exported object from 'namespace:(.*)'")
_EVAL = make_call("eval", Symbol("i"), Symbol("envir"))
_SYSTEM = "windows" if os.name == "nt" else "unix"
_MADE_AT_LOADING = (".packageName", ".__NAMESPACE__.", ".__S3MethodsTable__.")


def read_description(source: Path) -> Fields:
    if not (source / "DESCRIPTION").is_file():
        raise RError("it has no DESCRIPTION file, so is not a package", None)
    (fields, *_) = records((source / "DESCRIPTION").read_bytes()) or [{}]
    for name, pattern in (("Package", PACKAGE_NAME), ("Version", VERSION)):
        if not pattern.fullmatch(fields.get(name, "")):
            raise RError(f"the field '{name}' of its DESCRIPTION is missing or malformed", None)
    if (source / "Meta").is_dir():
        raise RError("it has been built for GNU R; rlite installs source packages", None)
    return fields


def has_compiled_code(source: Path) -> bool:
    return any(source.glob("src/*"))


def _is_yes(text: str | None) -> bool:
    return (text or "").lower() in ("yes", "true")


def _is_generic(namespace: Namespace, name: str) -> bool:
    function = namespace.get(name)
    return isinstance(function, Closure) and is_generic(name, namespace)


def in_new_session(work: Callable[[], Any], folder: Path, libraries: list[str]) -> None:
    """Run R code apart from the user's variables, options and output. Its error is raised here."""
    outer = current()
    variables = dict(outer.state(Variables))
    session = Session(
        outer.library, r_version=outer.r_version, stdout=io.StringIO(), stderr=io.StringIO()
    )
    try:
        with session.running():
            session.folder = str(folder)
            session.state(Variables).update(variables)
            session.state(Libraries).folders = libraries
            failed, error = catching(work, "error")
            message = "" if failed is None else condition_message(error)
    except (Jump, Quit):
        message = "its code ended the session"
    finally:
        session.close()
    if message:
        raise RError(message, None)


class Build:
    """Writes the installed form of the package in `source` to `target`."""

    def __init__(self, source: Path, target: Path) -> None:
        self.source, self.target, self.description = source, target, read_description(source)
        self.name = self.description["Package"]
        self.unavailable: dict[str, str] = {}  # variables that rlite could not compute, and why

    def _text(self, path: Path) -> str:
        is_latin = self.description.get("Encoding", "").lower().startswith(("latin", "iso"))
        return path.read_text("latin-1" if is_latin else "utf-8-sig", "surrogateescape")

    def run(self) -> None:
        self._copy_files()
        directives = self._directives()
        built = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
        self.description["Built"] = "R {}.{}.0; rlite {}; {}; {}".format(
            *current().r_version, __version__, built, _SYSTEM
        )
        index: dict[str, Any] = {
            "format": FORMAT,
            "description": self.description,
            "imports": directives.imports,
            "methods": directives.methods,
            "datasets": {},
        }
        package = Installed(self.name, str(self.target))
        package.index = index
        namespace = current().namespaces[self.name] = Namespace(package)
        self._run_code(namespace, directives)
        names = [x for x in namespace.vars if x not in (*_MADE_AT_LOADING, *self.unavailable)]
        self.target.joinpath(*IMAGE).write_bytes(image_of(namespace, names))
        namespace.exports = index["exports"] = directives.exports(namespace)
        index["formal"] = any(name.startswith(".__") for name in names)
        index["generics"] = sorted(
            {x[0] for x in directives.methods if _is_generic(namespace, x[0])}
        )
        index["unavailable"] = self.unavailable
        index["datasets"] = self._store_data()
        (self.target / INDEX).write_text(json.dumps(index))
        self._store_help()

    def try_loading(self) -> None:
        """Load the package as a user would. Only then is all that it exports known."""
        namespace: Any = current().namespace(self.name)
        exports = self._directives().exports(namespace) | namespace.exports
        if absent := [outer for outer, inner in exports.items() if not namespace.where(inner)]:
            raise RError(f"undefined exports: {', '.join(absent)}", None)
        (self.target / INDEX).write_text(json.dumps(namespace.package.index | {"exports": exports}))

    def _directives(self) -> Directives:
        listed = self.source / "NAMESPACE"
        return Directives(self._text(listed) if listed.exists() else 'exportPattern("^[^.]")')

    def _copy_files(self) -> None:
        if (self.source / "inst").is_dir():
            shutil.copytree(self.source / "inst", self.target, ignore_dangling_symlinks=True)
        for folder in ("Meta", "R", "help", "data"):
            (self.target / folder).mkdir(parents=True, exist_ok=True)
        for name in ("DESCRIPTION", "NAMESPACE", "LICENSE", "LICENCE", "NEWS", "NEWS.md"):
            if (self.source / name).is_file():
                shutil.copyfile(self.source / name, self.target / name)
        if (self.source / "demo").is_dir():
            shutil.copytree(self.source / "demo", self.target / "demo", dirs_exist_ok=True)

    def _code_files(self) -> list[Path]:
        folder = self.source / "R"
        found = [*sorted(folder.glob("*")), *sorted(folder.glob(f"{_SYSTEM}/*"))]
        order = self.description.get(f"Collate.{_SYSTEM}") or self.description.get("Collate")
        if order is None:
            return [path for path in found if _CODE_FILE.fullmatch(path.name) and path.is_file()]
        names = ["".join(parts) for parts in re.findall(r"""'([^']*)'|"([^"]*)"|(\S+)""", order)]
        if absent := [name for name in names if folder / name not in found]:
            raise RError(f"files in 'Collate' field missing from 'R': {', '.join(absent)}", None)
        return [folder / name for name in names]

    def _run_code(self, namespace: Namespace, directives: Directives) -> None:
        for needed in requirements(self.description, "Depends"):
            if needed.name != "R" and package_folder(needed.name):
                attach_package(needed.name, quietly=True)
        bind_imports(namespace, directives.imports)
        if (internal := self.source / "R" / "sysdata.rda").is_file():
            invoke("load", str(internal), namespace)
        for path in self._code_files():
            for statement in statements(self._text(path), f"R/{path.name}"):
                self._run_statement(statement.expr, namespace, f"R/{path.name}:{statement.line}")

    def _run_statement(self, expr: Any, namespace: Namespace, place: str) -> None:
        # Some packages look for their namespace in the frame of the `eval` that runs them.
        failed, error = catching(
            lambda: apply_function("eval", [expr, namespace], call=_EVAL), "error"
        )
        if failed is None:
            return
        message = condition_message(error)
        is_compiled, lacking = inherits(error, COMPILED_CODE_ERROR), _LACKING.match(message)
        # What rlite cannot compute fails where it is used, so that the rest of the package works.
        is_assignment = is_call_to(expr, "<-", "=") and isinstance(expr.args[0], Symbol | str)
        if is_assignment and (
            is_compiled or (lacking and CATALOG.has_package(lacking[1] or "base"))
        ):
            name = as_string(expr.args[0])
            self.unavailable[name] = message
            namespace.set(name, Later(raise_compiled_code_error, message))
        elif not is_compiled:
            raise RError(f"{place}: {message}", None)

    def _store_data(self) -> dict[str, str]:
        """Lazy data become a file for each object. Other data stay as they are, for `data`."""
        source, target = self.source / "data", self.target / "data"
        if not _is_yes(self.description.get("LazyData")):
            if source.is_dir():
                shutil.copytree(source, target, dirs_exist_ok=True)
            return {}
        files: dict[str, str] = {}
        topics = {}
        for topic, path in data_files(str(source)).items():
            loaded = Environment(current().global_env)
            load_data_file(topic, path, loaded)
            topics[topic] = list(loaded.vars)
            for name in loaded.vars:
                files.setdefault(name, f"{len(files)}.rds")  # names may differ in case alone
                invoke("saveRDS", loaded.get(name), str(target / files[name]))
        (self.target / DATA_TOPICS).write_text(json.dumps(topics))
        return files

    def _store_help(self) -> None:
        pages, topics = self.source / "man", {}
        for page in sorted([*pages.glob("*.[Rr]d"), *pages.glob(f"{_SYSTEM}/*.[Rr]d")]):
            text = self._text(page)
            (self.target / "help" / page.name).write_text(text, "utf-8", "replace")
            for alias in _ALIAS.findall(text.replace("}\\alias", "}\n\\alias")):
                topics[re.sub(r"\\([%{}\\])", r"\1", alias).strip()] = page.name
        if (pages / "macros").is_dir():
            shutil.copytree(pages / "macros", self.target / "help" / "macros", dirs_exist_ok=True)
        (self.target / HELP_TOPICS).write_text(json.dumps(topics))
