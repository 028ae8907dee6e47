"""Whole files and their lines."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rlite.engine import Choice, Dots, Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.library.base.io.streams import (
    is_address,
    local_path,
    open_for_writing,
    read_limited,
    read_stored,
    unpacked,
    whole_file,
    zip_archive,
)
from rlite.library.base.text.elementwise import texts_of, to_bytes
from rlite.library.readr.locales import Locale, locale_of
from rlite.library.readr.parsers import decoded
from rlite.library.rlang.conditions import abort, described, inform
from rlite.toolkit.samples import sample_file
from rlite.values import (
    List,
    Raw,
    Value,
    as_string,
    as_strings,
    character,
    inherits,
    is_character,
    raw_vector,
)

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz"}


def _stored(name: str) -> bytes:
    if not is_address(name) and not Path(local_path(name)).exists():
        place = (
            ""
            if Path(name).is_absolute()
            else f" in current working directory: '{current().folder}'"
        )
        abort(f"'{name}' does not exist{place}.")
    if not name.lower().endswith(".zip") or is_address(name):
        return unpacked(read_stored(name))
    with zip_archive(name) as archive:
        first, *others = [one for one in archive.namelist() if not one.endswith("/")] or [""]
        if others:
            inform(f"Multiple files in zip: reading '{first}'")
        return read_limited(archive.open(first), name) if first else b""


def sources(file: Any) -> list[tuple[str, bytes]]:
    """The name and the bytes of each file; text in `I()`, or with a line break, is the data itself."""
    if isinstance(file, Raw):
        return [("", file.data.tobytes())]
    if inherits(file, "connection"):
        return [
            (
                "",
                to_bytes(
                    "".join(
                        f"{line}\n" for line in as_strings(invoke("readLines", file, warn=False))
                    )
                ),
            )
        ]
    names = as_strings(file) if is_character(file) else []
    if None in names or not names:
        abort(f"`file` must be a path, a connection or literal data, not {described(file)}.")
    if inherits(file, "AsIs") or any("\n" in name for name in names):
        return [("", to_bytes("\n".join(names)))]
    return [(name, _stored(name)) for name in names]


def plain_text(data: bytes, locale: Locale) -> str:
    """With one kind of line end."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        locale = locale._replace(encoding="utf-16")
    text = decoded(data, locale)
    if "\0" in text:
        abort(
            "The file holds zero bytes, so it is no text in this encoding.",
            ("i", 'If it is UTF-16, give `locale = locale(encoding = "UTF-16LE")`.'),
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def write_out(file: Value, chunks: Iterable[bytes], append: bool) -> None:
    if inherits(file, "connection"):
        invoke("cat", b"".join(chunks).decode("utf-8", "surrogateescape"), file=file, sep="")
        return
    if not is_character(file):
        abort(f"`file` must be a path or a connection, not {described(file)}.")
    name = as_string(file)
    compression = _COMPRESSIONS.get(Path(name).suffix)
    with (
        open_for_writing(name, append=True, compression=compression)
        if append
        else whole_file(name, compression) as out
    ):
        out.writelines(chunks)


@builtin("read_file(file, locale = default_locale())")
def read_file(file: Value, locale: Value) -> str:
    """A whole file as one string."""
    return decoded(sources(file)[0][1], locale_of(locale))


@builtin("read_file_raw(file)")
def read_bytes(file: Value) -> Value:
    """A whole file as a raw vector."""
    return raw_vector(sources(file)[0][1])


@builtin("write_file(x, file, append = FALSE)")
def write_file(x: Value, file: Value, append: bool) -> Invisible:
    """Write one string or a raw vector as it is."""
    write_out(file, [x.data.tobytes() if isinstance(x, Raw) else to_bytes(as_string(x))], append)
    return Invisible(x)


@builtin(
    "read_lines(file, skip = 0, skip_empty_rows = FALSE, n_max = Inf, "
    "locale = default_locale(), na = character(), lazy = FALSE, num_threads = 1, "
    "progress = FALSE)"
)
def read_lines(
    file: Value,
    skip: int,
    skip_empty: bool,
    most: float,
    locale: Value,
    na: Value,
    _lazy: Ignored = None,
    _threads: Ignored = None,
    _progress: Ignored = None,
) -> Value:
    """At most `n_max` lines, after the first `skip`. Those among `na` are missing."""
    lines = [
        line
        for _, data in sources(file)
        for line in lines_of(plain_text(data, locale_of(locale)))[max(skip, 0) :]
        if not skip_empty or line.strip()
    ]
    absent = set(as_strings(na))
    return character(
        [
            None if line in absent else line
            for line in lines[: int(most) if 0 <= most < len(lines) else None]
        ]
    )


@builtin("read_lines_raw(file, skip = 0, n_max = -1L, num_threads = 1, progress = FALSE)")
def read_raw_lines(
    file: Value, skip: int, most: float, _threads: Ignored, _progress: Ignored
) -> Value:
    """A list of each line's bytes."""
    return List(
        [
            raw_vector(to_bytes(line))
            for line in as_strings(read_lines(file, skip, False, most, None, None))
        ]
    )


@builtin('write_lines(x, file, sep = "\\n", na = "NA", append = FALSE, num_threads = 1)')
def write_lines(
    x: Value, file: Value, sep: str, na: str, append: bool, _threads: Ignored
) -> Invisible:
    """Write each element, and `sep` after it."""
    write_out(
        file,
        [to_bytes("".join((na if text is None else text) + sep for text in texts_of(x)))],
        append,
    )
    return Invisible(x)


@builtin("read_rds(file, refhook = NULL)")
def read_rds(file: Value, _hook: Unsupported) -> Value:
    """Read one saved object."""
    return invoke("readRDS", file)


@builtin(
    'write_rds(x, file, compress = c("none", "gz", "bz2", "xz"), version = 2, refhook = NULL, '
    "text = FALSE, ...)"
)
def write_rds(
    x: Value,
    file: Value,
    compress: Choice,
    version: Value,
    _hook: Unsupported,
    _text: Unsupported,
    _dots: Unsupported,
) -> Invisible:
    """Save one object, by default without compression."""
    invoke("saveRDS", x, file, compress=_COMPRESSIONS.get(f".{compress}", False), version=version)
    return Invisible(x)


@builtin("readr_example(file = NULL)")
def example(name: str | None) -> Value:
    """The path of a sample file, or the names of them all."""
    return sample_file(__file__, name)


@builtin("read_builtin(x, package = NULL)")
def read_builtin(name: str, package: Value) -> Value:
    """A package's data set, as a value."""
    env = invoke("new.env")
    invoke("data", Dots([name, package, env], ("list", "package", "envir")))
    return invoke("get", name, envir=env)
