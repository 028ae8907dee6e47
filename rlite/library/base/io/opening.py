"""Making, opening and closing connections."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    current,
    generic,
    invoke,
    provides,
)
from rlite.library.base.io import streams
from rlite.library.base.io.connections import (
    Connection,
    Connections,
    FileConnection,
    MemoryConnection,
    connection_of,
)
from rlite.values import (
    Raw,
    RError,
    Value,
    array_attrs,
    as_int,
    as_strings,
    attr,
    character,
    is_character,
    record,
    unsupported,
    warn,
)


def _register(connection: Connection, mode: str) -> Value:
    if mode:
        connection.open(mode)
    return current().state(Connections).add(connection)


@builtin(
    'file(description = "", open = "", blocking = TRUE, encoding = "native.enc", raw = FALSE, '
    'method = "default")'
)
def file(name: str, mode: str, blocks: bool, encoding: str, raw: bool, _method: Ignored) -> Value:
    """A connection to a file or a web address. A compressed file is read as if it were not."""
    if name == "stdin":
        return _register(current().state(Connections).table[0], "")
    if name == "clipboard":
        unsupported("the clipboard")
    if not name:
        return _register(MemoryConnection("", "file"), mode or "w+")
    connection = FileConnection(name, "url" if streams.is_address(name) else "file", encoding)
    connection.is_raw = raw
    connection.blocks = blocks or connection.kind == "url"
    return _register(connection, mode)


@builtin(
    'url(description, open = "", blocking = TRUE, encoding = "native.enc", method = "default", '
    "headers = NULL)"
)
def url(
    name: str, mode: str, _blocking: Ignored, encoding: str, _method: Ignored, _headers: Unsupported
) -> Value:
    """A connection that reads from a web address."""
    if not (streams.is_address(name) or name.startswith("file://")):
        raise RError("URL scheme unsupported by this method")
    return _register(FileConnection(name, "url", encoding), mode)


def _declare_compressed(kind: str, compression: str) -> None:
    def connect(name: str, mode: str, encoding: str, level: int) -> Value:
        return _register(FileConnection(name, kind, encoding, compression, level), mode)

    connect.__doc__ = f"A connection to a file that is compressed with {compression}."
    level = 9 if compression == "bzip2" else 6
    builtin(f'{kind}(description, open = "", encoding = "native.enc", compression = {level})')(
        connect
    )


provides("gzfile bzfile xzfile")
_declare_compressed("gzfile", "gzip")
_declare_compressed("bzfile", "bzip2")
_declare_compressed("xzfile", "xz")


@builtin("gzcon(con, level = 6, allowNonCompressed = TRUE, text = FALSE)")
def decompressing(con: Value, _level: Ignored, _allow: Unsupported, _text: Ignored) -> Value:
    """Make a connection that is read decompress what it reads."""
    connection = connection_of(con)
    if not connection.can_read:
        unsupported("gzcon() for writing; use gzfile()")
    connection.kind = "gzcon"
    connection.content = connection.content and streams.unpacked(connection.content)
    return con


class _ArchiveMember(FileConnection):
    def stored(self) -> bytes:
        archive, _, member = self.description.rpartition(":")
        with streams.zip_archive(archive) as opened:
            if member not in opened.namelist():
                raise RError(f"cannot locate file '{member}' in zip file '{archive}'")
            with opened.open(member) as stream:
                return streams.read_limited(stream, "the decompressed file")


@builtin('unz(description, filename, open = "", encoding = "native.enc")')
def archive_member(archive: str, member: str, mode: str, encoding: str) -> Value:
    """A connection that reads one file of a zip archive."""
    if mode[:1] not in "r":
        raise RError("'unz' connections can only be opened for reading")
    return _register(_ArchiveMember(f"{archive}:{member}", "unz", encoding), mode)


@builtin(
    'textConnection(object, open = "r", local = FALSE, name = NULL, encoding = "")',
    needs="is.character(object), length(object) > 0",
)
def text_connection(
    context: Context, text: Value, mode: str, local: bool, name: str | None, _encoding: Ignored
) -> Value:
    """Read from a character vector, or with `open = "w"` collect output in the variable named.

    > readLines(textConnection("one\\ntwo"))
    [1] "one" "two"
    """
    if mode[:1] in "r":
        if not is_character(text):
            raise RError("invalid 'text' argument")
        label = name or context.label("object")
        return _register(MemoryConnection.of_lines(as_strings(text), label), "r")
    variable = as_strings(text)[0] if text is not None else "NULL"
    home = None if text is None else context.env if local else current().global_env
    old = as_strings(home.get(variable)) if home and mode[0] == "a" else []
    connection = MemoryConnection.of_lines(old, variable, home)
    connection.publish()
    return _register(connection, mode)


def _in_memory(con: Value, kind: str) -> MemoryConnection:
    connection = connection_of(con)
    if not isinstance(connection, MemoryConnection) or connection.kind != kind:
        raise RError(f"'con' is not a {kind}")
    return connection


@builtin("textConnectionValue(con)")
def collected_text(con: Value) -> Value:
    """The lines that were written to a text connection."""
    connection = _in_memory(con, "textConnection")
    return connection.lines(partial=connection.home is None)


@builtin('rawConnection(object, open = "r")')
def raw_connection(context: Context, data: Value, mode: str) -> Value:
    """Read from a raw vector, or collect bytes."""
    if not isinstance(data, Raw):
        raise RError("invalid 'raw' argument")
    start = b"" if mode[0] == "w" else data.data.tobytes()
    return _register(MemoryConnection(context.label("object"), "rawConnection", start), mode + "b")


@builtin("rawConnectionValue(con)")
def collected_bytes(con: Value) -> Value:
    """The bytes that were written to a raw connection."""
    return Raw(np.array(_in_memory(con, "rawConnection").buffer, np.uint8))


def _declare_standard(number: int, name: str, doc: str) -> None:
    def connect() -> Value:
        return current().state(Connections).value(number)

    connect.__doc__ = f"The connection for {doc}."
    builtin(f"{name}()")(connect)


provides("stdin stdout stderr")
_declare_standard(0, "stdin", "standard input")
_declare_standard(1, "stdout", "ordinary output")
_declare_standard(2, "stderr", "messages")

generic("open(con, ...)", "Open a connection, so that reads and writes go on where the last ended.")
generic("close(con, ...)", "Close a connection, and forget it.")
generic("flush(con)", "Send on what has been written to a connection.")
generic("seek(con, ...)", "Tell, and perhaps move, the position of a connection that is read.")


@builtin('open.connection(con, open = "r", blocking = TRUE, ...)', visible=False)
def open_connection(con: Value, mode: str, _blocking: Ignored, _dots: Ignored) -> None:
    """`open` is "r", "w" or "a", with "b" added for bytes."""
    connection = connection_of(con)
    if connection.mode:
        warn("connection is already open")
    else:
        connection.open(mode or "r")


@builtin('close.connection(con, type = "rw", ...)', visible=False)
def close_connection(con: Value, _type: Ignored, _dots: Ignored) -> None:
    """Close a connection."""
    session, connection = current(), connection_of(con)
    if as_int(con) < 3:
        raise RError("cannot close standard connections")
    if connection in session.sinks + session.message_sinks:
        raise RError("cannot close 'output' sink connection")
    session.state(Connections).remove(as_int(con))


@builtin("closeAllConnections()", visible=False)
def close_all() -> None:
    """End all diversions of output, and close every connection."""
    while current().sinks:
        invoke("sink")
    current().message_sinks.clear()
    current().state(Connections).close()


@builtin("flush.connection(con)", visible=False)
def flush(con: Value) -> None:
    """Send on what has been written."""
    connection_of(con).flush()


@builtin('seek.connection(con, where = NA, origin = c("start", "current", "end"), rw = "", ...)')
def seek(con: Value, where: float, origin: Choice, side: str, _dots: Ignored) -> float:
    """The position before the move."""
    connection = connection_of(con)
    if not connection.can_read or side.startswith("w"):
        unsupported("seek() on a connection that is written")
    old, size = connection.position, len(connection.loaded())
    if where == where:
        base = {"start": 0, "current": old, "end": size}[origin]
        connection.position = int(min(max(base + where, 0), size))
    return float(old)


@builtin('isOpen(con, rw = "")')
def is_open(con: Value, purpose: str) -> bool:
    """Whether a connection is open, perhaps for "read" or for "write"."""
    connection = connection_of(con)
    allowed = {"r": connection.can_read, "w": connection.can_write}.get(purpose[:1], True)
    return bool(connection.mode) and allowed


@builtin("isatty(con)")
def is_terminal(con: Value) -> bool:
    """Whether a standard connection leads to a terminal."""
    session = current()
    streams_by_number: dict[int, Any] = {0: sys.stdin, 1: session.stdout, 2: session.stderr}
    return getattr(streams_by_number.get(as_int(con)), "isatty", bool)()


@builtin("summary.connection(object, ...)")
def describe(con: Value, _dots: Ignored = None) -> Any:
    """What a connection leads to, and what it is open for."""
    connection = connection_of(con)
    return record(
        {
            "description": connection.description,
            "class": connection.kind,
            "mode": connection.mode or ("r" if connection.kind in ("file", "url") else "rb"),
            "text": "binary" if "b" in connection.mode else "text",
            "opened": "opened" if connection.mode else "closed",
            "can read": "yes" if connection.can_read else "no",
            "can write": "yes" if connection.can_write else "no",
        }
    )


@builtin("print.connection(x, ...)")
def print_connection(con: Value, _dots: Ignored) -> Invisible:
    """Print the summary of a connection."""
    facts = describe(con)
    current().write("A connection with")
    invoke(
        "print", character(facts.data, array_attrs((len(facts), 1), (attr(facts, "names"), [""])))
    )
    return Invisible(con)
