"""File names, the working folder, temporary files and environment variables."""

from __future__ import annotations

import itertools
import os
import shutil
import weakref
from collections.abc import Callable
from typing import Any

from rlite.engine import Dots, Invisible, builtin, current, invoke, variable
from rlite.values import (
    RError,
    Value,
    as_string,
    as_strings,
    character,
    is_character,
    length,
    logical,
    record,
    warn,
    with_class,
)


def file_names(value: Value) -> list[Any]:
    if not is_character(value):
        raise RError("a character vector argument expected")
    return as_strings(value)


def each_name(value: Value, change: Callable[[str], str]) -> Value:
    return character([name and change(name) for name in file_names(value)])


def recycled_rows(*columns: list[Any]) -> list[tuple[Any, ...]]:
    size = max(map(len, columns), default=0) if all(columns) else 0
    return list(itertools.islice(zip(*map(itertools.cycle, columns), strict=False), size))


@builtin('file.path(..., fsep = "/")')
def file_path(dots: Dots, sep: str) -> Value:
    """Join the parts of a path.

    > file.path("data", c("a.csv", "b.csv"))
    [1] "data/a.csv" "data/b.csv"
    """
    parts = [as_strings(invoke("as.character", part)) for part in dots]
    return character(
        [sep.join("NA" if x is None else x for x in row) for row in recycled_rows(*parts)]
    )


@builtin("basename(path)")
def base_name(path: Value) -> Value:
    """The last part of each path."""
    return each_name(path, lambda name: os.path.basename(os.path.expanduser(name).rstrip("/")))


@builtin("dirname(path)")
def folder_name(path: Value) -> Value:
    """Each path without its last part."""
    return each_name(
        path, lambda name: os.path.dirname(os.path.expanduser(name).rstrip("/") or "/") or "."
    )


@builtin("path.expand(path)")
def expand_home(path: Value) -> Value:
    """Write out a leading `~` as the home folder."""
    return each_name(path, os.path.expanduser)


@builtin('normalizePath(path, winslash = "\\\\", mustWork = NA)')
def normalize(path: Value, slash: str, must_work: Value) -> Value:
    """Absolute paths without links. A path that does not exist stays as it is."""
    found = []
    for at, name in enumerate(file_names(path), 1):
        exists = bool(name) and os.path.exists(current().path(name))
        if not exists and must_work is not False:
            message = f'path[{at}]="{name}": No such file or directory'
            if must_work is True:
                raise RError(message)
            warn(message)
        found.append(
            os.path.realpath(current().path(name)) if exists else name and os.path.expanduser(name)
        )
    return character(
        [name and name.replace(os.sep, "/") for name in found] if slash == "/" else found
    )


@builtin("getwd()")
def working_folder() -> str:
    """The folder that relative file names start from."""
    return current().folder.replace(os.sep, "/")


@builtin("setwd(dir)")
def set_working_folder(folder: Value) -> Invisible:
    """Change the working folder, and return the old one."""
    if not is_character(folder) or length(folder) != 1:
        raise RError("character argument expected")
    session = current()
    old, new = working_folder(), os.path.realpath(session.path(as_string(folder)))
    if not as_string(folder) or not os.path.isdir(new):
        raise RError("cannot change working directory")
    session.folder = new
    return Invisible(old)


class _TemporaryFolder:
    def __init__(self) -> None:
        import tempfile

        self.name = tempfile.mkdtemp(prefix="Rtmp")
        self.close = weakref.finalize(self, _remove_own_folder, self.name, os.getpid())


def _remove_own_folder(name: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked child leaves it to its parent
        shutil.rmtree(name, ignore_errors=True)


@builtin("tempdir(check = FALSE)")
def temporary_folder(check: bool = False) -> str:
    """This session's own folder for temporary files, which is removed at its end."""
    name = current().state(_TemporaryFolder).name
    if check:
        os.makedirs(name, 0o700, exist_ok=True)
    return name


@builtin('tempfile(pattern = "file", tmpdir = tempdir(), fileext = "")')
def temporary_file(pattern: Value, folder: Value, extension: Value) -> Value:
    """A fresh file name."""
    rows = recycled_rows(*map(file_names, (pattern, folder, extension)))
    return character([f"{home}/{start}{os.urandom(6).hex()}{end}" for start, home, end in rows])


class Variables(dict[str, str]):
    """A session's environment variables, which start as the process's and never change those."""

    def __init__(self) -> None:
        super().__init__(os.environ)


@builtin('Sys.getenv(x = NULL, unset = "", names = NA)', needs="length(unset) == 1")
def get_variables(wanted: Value, unset: Value, with_names: Value) -> Value:
    """The values of environment variables: of all, if none is named."""
    variables = current().state(Variables)
    if wanted is None:
        names = sorted(variables)
        return with_class(character([variables[name] for name in names], names=names), "Dlist")
    names = as_strings(wanted)
    is_named = with_names if type(with_names) is bool else len(names) > 1
    values = [variables.get(name, as_strings(unset)[0]) for name in names]
    return character(values, names=names if is_named else None)


@builtin("Sys.setenv(...)", visible=False)
def set_variables(dots: Dots) -> Value:
    """Set environment variables for this session."""
    if not dots or not all(dots.names):
        raise RError("all arguments must be named")
    current().state(Variables).update(zip(map(str, dots.names), map(as_string, dots), strict=True))
    return logical([True] * len(dots))


@builtin("Sys.unsetenv(x)", visible=False)
def unset_variables(names: Value) -> Value:
    """Remove environment variables from this session."""
    for name in as_strings(names):
        current().state(Variables).pop(name, None)
    return logical([True] * length(names))


@variable(".Platform")
def platform() -> Value:
    """How this system writes paths."""
    is_windows = os.name == "nt"
    return record(
        {
            "OS.type": "windows" if is_windows else "unix",
            "file.sep": "/",
            "dynlib.ext": ".dll" if is_windows else ".so",
            "GUI": "unknown",
            "endian": "little",
            "pkgType": "source",
            "path.sep": os.pathsep,
            "r_arch": "",
        }
    )
