"""Links, modes and times of files; compression in memory; and the list of connections."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

import numpy as np

from rlite.engine import Choice, Dots, Unsupported, builtin, current, invoke
from rlite.library.base.io import streams
from rlite.library.base.io.connections import Connections, connection_of
from rlite.library.base.io.paths import Variables, file_names, recycled_rows
from rlite.values import (
    Raw,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    integer,
    is_character,
    logical,
    matrix,
    raw_vector,
    unsupported,
    warn,
)

_SETTING = re.compile(r"""\s*([A-Za-z_][\w.]*)\s*=\s*(["']?)(.*?)\2\s*""")


def _succeeds(action: Callable[..., object], *args: object) -> bool:
    try:
        action(*args)
    except (OSError, ValueError, OverflowError):
        return False
    return True


@builtin("Sys.readlink(paths)")
def read_link(names: Value) -> Value:
    """What each symbolic link points to; "" for another file, and NA for one that is absent."""
    paths = map(current().path, file_names(names))
    return character(
        [os.readlink(x) if os.path.islink(x) else "" if os.path.exists(x) else None for x in paths]
    )


@builtin("file.link(from, to)")
def hard_link(sources: Value, targets: Value) -> Value:
    """Give files a second name each, and say where that worked."""
    rows = recycled_rows(file_names(sources), file_names(targets))
    return logical([_succeeds(os.link, *map(current().path, row)) for row in rows])


@builtin("file.mode(...)")
def file_mode(dots: Dots) -> Value:
    """The permissions of files."""
    return invoke("$", invoke("file.info", dots), "mode")


@builtin("Sys.setFileTime(path, time)", visible=False)
def set_file_time(names: Value, times: Value) -> Value:
    """Set when files were last changed, and say where that worked."""
    rows = recycled_rows(file_names(names), as_doubles(invoke("as.POSIXct", times)).tolist())
    return logical([_succeeds(os.utime, current().path(name), (at, at)) for name, at in rows])


@builtin("readRenviron(path)", visible=False)
def read_variables(name: str) -> bool:
    """Set the environment variables that a file gives as `NAME=value` lines."""
    if not os.path.isfile(current().path(name)):
        warn(f"file '{name}' cannot be opened for reading")
        return False
    variables = current().state(Variables)
    for found in filter(None, map(_SETTING.fullmatch, as_strings(invoke("readLines", name)))):
        variables[found[1]] = re.sub(
            r"\$\{(\w+):?-?([^}]*)\}", lambda x: variables.get(x[1]) or x[2], found[3]
        )
    return True


def _bytes(x: Value) -> bytes:
    if is_character(x):
        return "\n".join(map(str, as_strings(x))).encode("utf-8", "surrogateescape")
    if not isinstance(x, Raw):
        raise RError("'from' must be raw or character")
    return x.data.tobytes()


@builtin('memCompress(from, type = c("gzip", "bzip2", "xz", "zstd", "none"))')
def compress(x: Value, kind: Choice) -> Value:
    """Compress bytes, or lines of text."""
    import zlib

    if kind == "gzip":  # R means zlib's framing by it
        return raw_vector(zlib.compress(_bytes(x)))
    return raw_vector(streams.packed(_bytes(x), None if kind == "none" else kind))


@builtin(
    'memDecompress(from, type = c("unknown", "gzip", "bzip2", "xz", "zstd", "none"), asChar = FALSE)'
)
def decompress(x: Value, kind: Choice, as_text: bool) -> Value:
    """Undo `memCompress`, giving bytes or, with `asChar`, one text.

    > memDecompress(memCompress("abc", "xz"), "xz", asChar = TRUE)
    [1] "abc"
    """
    import zlib

    data = _bytes(x)
    if kind == "gzip" and not streams.compression_of(data):
        stream, parts, size = zlib.decompressobj(), list[bytes](), 0
        while not stream.eof:
            try:
                parts.append(stream.decompress(stream.unconsumed_tail if parts else data, 2**20))
            except zlib.error:
                parts.append(b"")
            if not parts[-1] and not stream.eof:
                raise RError("invalid or incomplete compressed data")
            streams.check_size(size := size + len(parts[-1]), "the decompressed data")
        data = b"".join(parts)
    elif kind != "none":
        data = streams.unpacked(data)
    return data.decode("utf-8", "surrogateescape") if as_text else raw_vector(data)


@builtin("getAllConnections()")
def connection_numbers() -> Value:
    """The numbers of all connections."""
    return integer(sorted(current().state(Connections).table))


@builtin("getConnection(what)")
def numbered_connection(number: int) -> Value:
    """The connection with this number."""
    connections = current().state(Connections)
    if number not in connections.table:
        raise RError(f"there is no connection {number}")
    return connections.owners.get(number) or connections.value(number)


@builtin("showConnections(all = FALSE)")
def show_connections(everything: bool) -> Value:
    """A matrix that describes the connections that the user has open, or `all` of them."""
    table = current().state(Connections).table
    numbers = [n for n in sorted(table) if everything or (n > 2 and table[n].mode)]
    rows = [
        as_strings(invoke("unlist", invoke("summary", numbered_connection(n)))) for n in numbers
    ]
    columns = ("description", "class", "mode", "text", "isopen", "can read", "can write")
    return matrix(np.array(rows, object).reshape(-1, 7), list(map(str, numbers)) or None, columns)


@builtin("isIncomplete(con)")
def is_incomplete(con: Value) -> bool:
    """Whether a text connection holds output that does not yet end in a line break."""
    connection = connection_of(con)
    written = getattr(connection, "buffer", b"") if connection.kind == "textConnection" else b""
    return bool(written) and not written.endswith(b"\n")


@builtin("isSeekable(con)")
def is_seekable(con: Value) -> bool:
    """Whether `seek` works on a connection."""
    return connection_of(con).kind in ("file", "gzfile", "rawConnection")


@builtin('pipe(description, open = "", encoding = "native.enc")')
def command_output(command: str, mode: str, _encoding: Unsupported) -> Value:
    """A connection that reads what a shell command prints."""
    if mode.startswith(("w", "a")):
        unsupported("writing to a pipe")
    return invoke("textConnection", invoke("system", command, intern=True), name=command)
