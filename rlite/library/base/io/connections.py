"""Connections: where text and bytes come from and go to.

Library code uses `with writing(file) as out: out.write(text)` or `with reading(file) as source`,
which take what R's `file` and `con` arguments take: a name, "" for the console, or a connection.
"""

from __future__ import annotations

import codecs
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Self

from rlite.engine import current
from rlite.library.base.io import streams
from rlite.values import (
    Environment,
    Integer,
    RError,
    Value,
    as_int,
    as_string,
    character,
    inherits,
    integer,
    is_character,
    length,
)

_MAX_CONNECTIONS = 128
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def codec_name(encoding: str) -> str:
    """Python's name for one of R's encodings."""
    name = {"": "utf-8", "native.enc": "utf-8", "unknown": "utf-8", "utf-8-bom": "utf-8-sig"}.get(
        encoding.lower(), encoding.upper().replace("UCS-2", "UTF-16")
    )
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise RError(f"unsupported conversion from '{encoding}' to ''") from None


def as_utf8(data: bytes, encoding: str = "") -> bytes:
    """UTF-8 with plain line ends, from the encoding that a byte-order mark or `encoding` names."""
    marked = next((codec for mark, codec in _MARKS.items() if data[:4].startswith(mark)), None)
    codec = marked or codec_name(encoding)
    data = data if codec == "utf-8" else decoded(data[:], codec).encode()
    return data if data.find(b"\r") < 0 else data[:].replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def decoded(data: bytes, codec: str = "utf-8", first_line: int = 1) -> str:
    try:
        return data.decode(codec)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + first_line
        raise RError(
            f"line {line} is not valid {codec.upper()} text; name the file's encoding, as in "
            'fileEncoding = "latin1" or file(name, encoding = "latin1")'
        ) from None


class Connection:
    """Input is loaded whole when it is first needed, and then consumed from `position`."""

    def __init__(self, description: str, kind: str, encoding: str = "") -> None:
        self.description, self.kind, self.encoding = description, kind, encoding
        self.mode = ""  # empty while it is not open
        self.content: bytes | None = None
        self.position = 0
        self.is_utf16 = False  # by its byte-order mark

    @property
    def can_read(self) -> bool:
        return not self.mode or self.mode[0] == "r" or "+" in self.mode

    @property
    def can_write(self) -> bool:
        return not self.mode or self.mode[0] != "r" or "+" in self.mode

    def open(self, mode: str) -> None:
        self.mode, self.position = mode, 0

    def close(self) -> None:
        self.mode, self.content = "", None

    def load(self) -> bytes:
        raise RError("cannot read from connection")

    def loaded(self) -> bytes:
        if not self.can_read:
            raise RError("cannot read from connection")
        if self.content is None:
            self.content = self.load()
        return self.content

    def read_bytes(self, count: int) -> bytes:
        data = self.loaded()[self.position : self.position + count]
        self.position += len(data)
        return data

    def read_lines(self, count: int = -1) -> bytes:
        """The next `count` lines with their ends; all of them, if it is negative."""
        content, end = self.loaded(), self.position
        while count and end < len(content):
            end = (content.find(b"\n", end) + 1 if count > 0 else 0) or len(content)
            count -= 1
        return self.read_bytes(end - self.position)

    def write(self, text: str) -> None:
        self.write_bytes(text.encode("utf-8", "surrogateescape"))

    def write_bytes(self, _data: Any, /) -> None:
        raise RError("cannot write to this connection")

    def flush(self) -> None:
        pass


class FileConnection(Connection):
    def __init__(
        self,
        description: str,
        kind: str = "file",
        encoding: str = "",
        compression: str | None = None,
        level: int | None = None,
    ) -> None:
        super().__init__(description, kind, encoding)
        self.compression, self.level = compression, level
        self.is_raw = False  # compressed content is then read as it is
        self.is_brief = False  # closed before any R code could change the file
        self.blocks = True  # otherwise an unfinished last line waits for its end
        self.output: IO[bytes] | None = None
        self.encoder: codecs.IncrementalEncoder | None = None

    def open(self, mode: str) -> None:
        if mode[0] not in "rwa" or mode.startswith("r+"):
            raise RError(f'rlite does not support opening a file with mode "{mode}"')
        if mode[0] != "r":
            self.output = self.output or streams.open_for_writing(
                self.description,
                append=mode[0] == "a",
                compression=self.compression,
                level=self.level,
            )
            codec = codec_name(self.encoding)
            self.encoder = None if codec == "utf-8" else codecs.getincrementalencoder(codec)()
        super().open(mode)
        if mode[0] == "r":
            try:
                self.loaded()
            except BaseException:
                self.close()
                raise

    @contextmanager
    def rewritten(self, mode: str) -> Iterator[Connection]:
        """Open for one block, whose output replaces the file only if the block completes."""
        try:
            with streams.whole_file(
                self.description, self.compression, level=self.level
            ) as self.output:
                self.open(mode)
                yield self
        finally:
            self.output = None
            self.close()

    def stored(self) -> bytes:
        what = "compressed file" if self.compression else "file"
        return streams.read_stored(self.description, what, may_map=self.is_brief)

    def read_lines(self, count: int = -1) -> bytes:
        if self.blocks:
            return super().read_lines(count)
        self.content = None  # the file may have grown
        lines, end, unfinished = super().read_lines(count).rpartition(b"\n")
        self.position -= len(unfinished)
        return lines + end

    def load(self) -> bytes:
        self.flush()
        data = self.stored()
        if "b" in self.mode and self.kind in ("file", "url"):
            return data
        data = data if self.is_raw else streams.unpacked(data)
        self.is_utf16 = data[:2].startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data if "b" in self.mode else as_utf8(data, self.encoding)

    def write_bytes(self, data: Any) -> None:
        if self.output is None:
            raise RError("cannot write to this connection")
        self.output.write(self.encoder.encode(str(data, "utf-8")) if self.encoder else data)
        self.content = None

    def flush(self) -> None:
        if self.output:
            self.output.flush()

    def close(self) -> None:
        output, self.output = self.output, None
        super().close()
        if output:
            output.close()


class MemoryConnection(Connection):
    """Text or bytes that are held in memory. Complete lines that are written go to a variable."""

    def __init__(
        self, description: str, kind: str, data: bytes = b"", home: Environment | None = None
    ) -> None:
        super().__init__(description, kind)
        self.buffer, self.home = bytearray(data), home

    @classmethod
    def of_lines(cls, lines: list[Any], name: str, home: Environment | None = None) -> Self:
        text = "".join(f"{'NA' if line is None else line}\n" for line in lines)
        return cls(name, "textConnection", as_utf8(text.encode("utf-8", "surrogateescape")), home)

    def load(self) -> bytes:
        return bytes(self.buffer)

    def lines(self, *, partial: bool) -> Value:
        *complete, rest = decoded(bytes(self.buffer)).split("\n")
        return character([*complete, rest] if partial and rest else complete)

    def publish(self, *, partial: bool = False) -> None:
        if self.home is not None:
            self.home.set(self.description, self.lines(partial=partial))

    def write_bytes(self, data: Any) -> None:
        if not self.can_write:
            raise RError("cannot write to this connection")
        self.buffer += data
        self.content = None
        self.publish()

    def close(self) -> None:
        self.publish(partial=True)
        super().close()


class Console(Connection):
    def __init__(self, description: str, kind: str = "terminal") -> None:
        super().__init__(description, kind)
        self.mode = "r" if description == "stdin" else "w"

    def close(self) -> None:
        pass

    def read_lines(self, count: int = -1) -> bytes:
        if self.content is None and count >= 0 and self.can_read:
            return "".join(sys.stdin.readline() for _ in range(count)).encode()
        return super().read_lines(count)

    def load(self) -> bytes:
        return sys.stdin.read().encode("utf-8", "surrogateescape")

    def write(self, text: str) -> None:
        if not self.can_write:
            raise RError("cannot write to this connection")
        session = current()
        (session.write if self.description == "stdout" else session.write_message)(text)

    def write_bytes(self, data: Any) -> None:
        self.write(str(data, "utf-8", "replace"))

    def flush(self) -> None:
        current().stdout.flush()


class Connections:
    """A session's connections, by number."""

    def __init__(self) -> None:
        self.table: dict[int, Connection] = dict(
            enumerate(map(Console, ("stdin", "stdout", "stderr")))
        )
        self.owners: dict[int, Integer] = {}

    def add(self, connection: Connection) -> Value:
        if len(self.table) >= _MAX_CONNECTIONS:
            self.close_unused()
        number = next(n for n in range(len(self.table) + 1) if n not in self.table)
        if number >= _MAX_CONNECTIONS:
            raise RError(f"all {_MAX_CONNECTIONS} connections are in use")
        self.table[number] = connection
        self.owners[number] = self.value(number)
        return self.owners[number]

    def close_unused(self) -> None:
        """Close those that no R value refers to, as R's garbage collector does."""
        sinks = current().sinks + current().message_sinks
        for number in [n for n in self.owners if sys.getrefcount(self.owners[n]) <= 2]:
            if self.table[number] not in sinks:
                self.remove(number)

    def value(self, number: int) -> Integer:
        return integer([number], {"class": character([self.table[number].kind, "connection"])})

    def remove(self, number: int) -> None:
        del self.owners[number]
        self.table.pop(number).close()

    def close(self) -> None:
        for number in list(self.owners):
            self.remove(number)


def connection_of(con: Value) -> Connection:
    """The connection behind an R value."""
    if not inherits(con, "connection"):
        raise RError("'con' is not a connection")
    found = current().state(Connections).table.get(as_int(con))
    if found is None:
        raise RError("invalid connection")
    return found


def file_name(file: Value) -> str:
    if not is_character(file):
        raise RError("'file' must be a character string or connection")
    if length(file) != 1:
        raise RError("invalid 'description' argument")
    return as_string(file)


@contextmanager
def opened(connection: Connection, mode: str) -> Iterator[Connection]:
    """Open a connection for the length of a block, unless it is open already."""
    if connection.mode:
        yield connection
        return
    connection.open(mode)
    try:
        yield connection
    finally:
        connection.close()


def reading(file: Value, encoding: str = "", mode: str = "rt") -> Any:
    if inherits(file, "connection"):
        connection = connection_of(file)
        if isinstance(connection, FileConnection) and not connection.mode:
            connection.encoding = connection.encoding or encoding
    elif (name := file_name(file)) in ("", "stdin"):
        connection = current().state(Connections).table[0]
    else:
        connection = FileConnection(name, encoding=encoding)
        connection.is_brief = "b" not in mode
    return opened(connection, mode)


def writing(file: Value, *, append: bool = False, encoding: str = "", binary: bool = False) -> Any:
    if inherits(file, "connection"):
        connection = connection_of(file)
    elif name := file_name(file):
        connection = FileConnection(name, encoding=encoding)
    else:
        connection = current().state(Connections).table[1]
    mode = ("a" if append else "w") + ("b" if binary else "t")
    if isinstance(connection, FileConnection) and not (connection.mode or append):
        return connection.rewritten(mode)
    return opened(connection, mode)
