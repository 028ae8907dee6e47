"""Reading and writing lines, characters and bytes."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, current
from rlite.engine.dialogue import Dialogue
from rlite.library.base.io.connections import (
    FileConnection,
    MemoryConnection,
    connection_of,
    decoded,
    opened,
    reading,
    writing,
)
from rlite.library.base.io.scanning import readable_text
from rlite.library.base.text.encodings import check_bytes_known
from rlite.values import (
    KINDS,
    NA_INT,
    Atomic,
    Character,
    Integer,
    Logical,
    Raw,
    RError,
    Value,
    as_integers,
    as_strings,
    box,
    character,
    coerce,
    is_character,
    raw_vector,
    warn,
)


@builtin(
    'readLines(con = stdin(), n = -1L, ok = TRUE, warn = TRUE, encoding = "unknown", '
    "skipNul = FALSE)"
)
def read_lines(
    con: Value, count: int, ok: bool, warns: bool, encoding: str, skip_nul: bool
) -> Value:
    """The lines of a file or a connection: all of them, or the next `n`."""
    with reading(con, "latin1" if encoding == "latin1" else "") as source:
        lines = readable_text(source.read_lines(count), skip_nul).split("\n")
    if not lines[-1]:
        lines.pop()
    elif warns and isinstance(source, FileConnection):
        warn(f"incomplete final line found on '{source.description}'")
    if not ok and len(lines) < count:
        raise RError("too few lines read in readLines")
    return character(lines)


@builtin('writeLines(text, con = stdout(), sep = "\\n", useBytes = FALSE)', visible=False)
def write_lines(text: Value, con: Value = "", sep: str = "\n", use_bytes: bool = False) -> None:
    """Write each string on a line of its own.

    > writeLines(c("one", "two"))
    one
    two
    """
    if not is_character(text):
        raise RError("can only write character objects")
    lines = as_strings(text)
    if use_bytes:
        check_bytes_known(lines)
    lines = ["NA" if line is None else line for line in lines] if None in lines else lines
    with writing(con) as out:
        out.write(sep.join([*lines, ""]))


@builtin('readline(prompt = "")')
def read_line(prompt: str) -> str:
    """Ask for a line at the console or in a notebook. In a script the answer is empty."""
    session = current()
    ask = session.state(Dialogue).read_line
    if ask is None:
        session.write(prompt + "\n")
        return ""
    session.stdout.flush()
    try:
        return ask(prompt).strip(" \t\n")
    except EOFError:
        return ""


@builtin("pushBack(data, connection, newLine = TRUE, encoding)", visible=False)
def push_back(lines: Value, con: Value, new_line: bool, _encoding: Ignored) -> None:
    """Put lines in front of what a connection has left to read."""
    source = connection_of(con)
    text = "".join(f"{line}{chr(10) * new_line}" for line in as_strings(lines))
    source.content, source.position = text.encode() + source.loaded()[source.position :], 0


def _byte_source(con: Value) -> Any:
    if isinstance(con, Raw):
        return opened(MemoryConnection("", "rawConnection", con.data.tobytes()), "rb")
    return reading(con, mode="rb")


def _send(data: bytes, con: Value) -> Any:
    if isinstance(con, Raw):
        return raw_vector(data)
    with writing(con, binary=True) as out:
        out.write_bytes(data)
    return Invisible()


@builtin("readChar(con, nchars, useBytes = FALSE)")
def read_characters(con: Value, counts: Value, use_bytes: bool) -> Value:
    """Read strings of these numbers of characters."""
    texts = []
    with _byte_source(con) as source:
        for count in as_integers(counts).tolist():
            data = source.loaded()[
                source.position : source.position + count * (1 if use_bytes else 4)
            ]
            if count and not data:
                break
            data = data.decode("utf-8", "surrogateescape")[:count].encode(
                "utf-8", "surrogateescape"
            )
            texts.append(decoded(source.read_bytes(len(data)).partition(b"\0")[0]))
    return character(texts)


@builtin(
    'writeChar(object, con, nchars = nchar(object, type = "chars"), eos = "", useBytes = FALSE)',
    needs="!anyNA(object)",
)
def write_characters(
    text: Value, con: Value, counts: Value, end: str | None, use_bytes: bool
) -> Any:
    """Write strings, each followed by `eos` and a zero byte unless `eos` is NULL."""
    pairs = zip(as_strings(text), as_integers(counts).tolist(), strict=False)
    ending = "" if end is None else end + "\0"
    if use_bytes:
        check_bytes_known(as_strings(text))
        return _send(
            b"".join(x.encode()[:n].ljust(n, b"\0") + ending.encode() for x, n in pairs), con
        )
    return _send("".join(x[:n].ljust(n, "\0") + ending for x, n in pairs).encode(), con)


def _layout(kind: Any, size: Value, endian: str, signed: bool = True) -> np.dtype[Any]:
    natural = np.dtype(np.int32 if kind is Logical else kind.dtype)
    width = natural.itemsize if as_integers(size)[0] == NA_INT else int(as_integers(size)[0])
    if width not in {"i": (1, 2, 4, 8), "f": (4, 8)}.get(natural.kind, (natural.itemsize,)):
        raise RError(f"size {width} is unknown on this machine")
    code = "u" if natural.kind == "i" and not signed and width < 4 else natural.kind
    order = "<" if endian == "little" else ">"
    return np.dtype(f"{order}{code}{width}")


@builtin(
    'readBin(con, what, n = 1L, size = NA_integer_, signed = TRUE, endian = "little")',
    needs="is.atomic(what), !is.null(what)",
)
def read_binary(
    con: Value, what: Value, count: int, size: Value, signed: bool, endian: str
) -> Value:
    """Read up to `n` elements of the type that `what` names, as they are stored in memory."""
    name = {"numeric": "double", "int": "integer"}.get(what, what) if type(what) is str else ""
    kind = KINDS.get(name) or box(what).kind
    with _byte_source(con) as source:
        if kind is Character:
            *texts, _ = source.loaded()[source.position :].split(b"\0", count)
            source.position += sum(map(len, texts)) + len(texts)
            return character(list(map(decoded, texts)))
        layout = _layout(kind, size, endian, signed)
        data = source.read_bytes(max(count, 0) * layout.itemsize)
    stored = Integer if kind is Logical else kind
    numbers = np.frombuffer(data, layout, len(data) // layout.itemsize)
    return coerce(stored(numbers.astype(stored.dtype)), kind)


@builtin('writeBin(object, con, size = NA_integer_, endian = "little", useBytes = FALSE)')
def write_binary(x: Atomic, con: Value, size: Value, endian: str, use_bytes: bool) -> Any:
    """Write a vector as it is stored in memory. With a raw vector as `con`, return the bytes."""
    if isinstance(x, Character):
        if use_bytes:
            check_bytes_known(as_strings(x))
        return _send("".join(f"{'NA' if t is None else t}\0" for t in as_strings(x)).encode(), con)
    numbers = as_integers(x) if isinstance(x, Logical) else x.data
    return _send(numbers.astype(_layout(x.kind, size, endian)).tobytes(), con)
