"""Objects that stand for a source file, and for places in one."""

from __future__ import annotations

from rlite.engine import Ignored, Invisible, builtin, current, invoke
from rlite.values import (
    EMPTY_ENV,
    Environment,
    RError,
    Value,
    as_integers,
    as_strings,
    character,
    integer,
    with_class,
)


@builtin('srcfile(filename, encoding = getOption("encoding"), Enc = "unknown")')
def source_file(name: str, encoding: str, declared: str) -> Value:
    """An object that stands for a source file."""
    fields = {"filename": name, "wd": current().folder, "encoding": encoding, "Enc": declared}
    return with_class(Environment(EMPTY_ENV, fields), "srcfile")


@builtin("srcfilecopy(filename, lines, timestamp = Sys.time(), isFile = FALSE)")
def source_copy(name: str, lines: Value, stamp: Value, is_file: bool) -> Value:
    """An object that stands for a source file, and holds its lines."""
    fields = {"filename": name, "wd": current().folder, "lines": lines, "Enc": "unknown"}
    env = Environment(EMPTY_ENV, fields | {"timestamp": stamp, "isFile": is_file})
    return with_class(env, "srcfilecopy", "srcfile")


@builtin("print.srcfile(x, ...)")
def print_source_file(x: Environment, _dots: Ignored) -> Invisible:
    """Print the file's name."""
    invoke("cat", x.get("filename"), "\n")
    return Invisible(x)


@builtin("srcref(srcfile, lloc)")
def source_reference(file: Environment, location: Value) -> Value:
    """A reference to the text from one line and byte of a file to another."""
    places = as_integers(location).tolist()
    if len(places) not in (4, 6, 8):
        raise RError("'lloc' must have 4, 6 or 8 elements")
    places += [places[1], places[3]] if len(places) == 4 else []
    places += [places[0], places[2]] if len(places) == 6 else []
    return with_class(integer(places, {"srcfile": file}), "srcref")


@builtin("getSrcLines(srcfile, first, last)")
def source_file_lines(file: Environment, first: int, last: int) -> Value:
    """These lines of a source file."""
    kept = file.get("lines")
    lines = as_strings(invoke("readLines", file.get("filename")) if kept is None else kept)
    return character("\n".join(map(str, lines)).split("\n")[max(first, 1) - 1 : max(last, 0)])
