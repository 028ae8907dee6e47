"""Saving values to files, and getting them back."""

from __future__ import annotations

from rlite.engine import Context, Ignored, LazyDots, Unsupported, builtin, current
from rlite.library.base.io import streams
from rlite.library.base.io.connections import connection_of, file_name, opened, writing
from rlite.library.base.storage.ascii_reader import read_saved
from rlite.library.base.storage.ascii_writer import as_ascii
from rlite.library.base.storage.reader import Reader
from rlite.library.base.storage.writer import to_bytes
from rlite.values import (
    MISSING,
    Environment,
    Pairlist,
    Raw,
    RError,
    Symbol,
    Value,
    as_flag,
    as_string,
    as_strings,
    character,
    inherits,
    is_character,
    match_choice,
    raw_vector,
    unbox,
)

_SAVE_MAGIC = (b"RDX2\n", b"RDX3\n", b"RDB2\n", b"RDB3\n", b"RDA2\n", b"RDA3\n")


def _encoded(value: Value, version: int, is_text: bool) -> bytes:
    data = to_bytes(value, version)
    return as_ascii(data) if is_text else data


def _write(file: Value, data: bytes, compress: Value, level: int | None = None) -> None:
    if inherits(file, "connection"):
        with writing(file, binary=True) as connection:
            connection.write_bytes(data)
        return
    if not file_name(file):
        raise RError("'file' must be non-empty string")
    if is_character(compress):
        compression: str | None = match_choice(
            compress, ("gzip", "bzip2", "xz", "zstd"), "compress"
        )
    else:
        compression = "gzip" if as_flag(compress, "compress") else None
    streams.replace_file(
        file_name(file), streams.packed(data, compression, level), what="compressed file"
    )


def _read(file: Value) -> bytes:
    if not inherits(file, "connection"):
        return streams.unpacked(streams.read_stored(file_name(file), "compressed file"))
    with opened(connection_of(file), "rb") as connection:
        return streams.unpacked(connection.read_bytes(len(connection.loaded())))


@builtin(
    'saveRDS(object, file = "", ascii = FALSE, version = NULL, compress = TRUE, refhook = NULL)',
    visible=False,
)
def save_rds(
    value: Value,
    file: Value,
    is_text: bool,
    version: int | None,
    compress: Value,
    _refhook: Unsupported,
) -> None:
    """Write one value to a file that `readRDS` reads, here or in GNU R."""
    _write(file, _encoded(value, version or 3, is_text), compress)


@builtin("readRDS(file, refhook = NULL)")
def read_rds(file: Value, _refhook: Unsupported) -> Value:
    """Read the value that `saveRDS` wrote. No code in the file is run."""
    if inherits(file, "connection") and connection_of(file).mode:
        return unserialize(file, None)
    return read_saved(_read(file))


@builtin("serialize(object, connection, ascii = FALSE, xdr = TRUE, version = NULL, refhook = NULL)")
def serialize(
    value: Value,
    connection: Value,
    is_text: bool,
    _xdr: Unsupported,
    version: int | None,
    _refhook: Unsupported,
) -> Value:
    """A value as bytes: written to a connection, or returned if `connection` is NULL."""
    data = _encoded(value, version or 3, is_text)
    if connection is None:
        return raw_vector(data)
    connection_of(connection).write_bytes(data)
    return None


@builtin("unserialize(connection, refhook = NULL)")
def unserialize(source: Value, _refhook: Unsupported) -> Value:
    """The value behind the bytes that `serialize` made.

    > unserialize(serialize(1:3, NULL))
    [1] 1 2 3
    """
    if isinstance(source, Raw):
        return read_saved(source.data.tobytes())
    with opened(connection_of(source), "rb") as connection:
        connection.content = streams.unpacked(connection.loaded())
        reader = Reader(connection.content, connection.position)
        value = reader.value()
        connection.position = reader.at
        return value


def _save(
    env: Environment,
    names: list[str],
    file: Value,
    version: int,
    compress: Value,
    level: int | None = None,
    is_text: bool = False,
) -> None:
    absent = [f"\u2018{name}\u2019" for name in names if env.where(name) is None]
    if absent:
        raise RError(f"object{'s' * (len(absent) > 1)} {', '.join(absent)} not found")
    values = Pairlist([env.lookup(name) for name in names], {"names": character(names)})
    _write(
        file,
        b"RD%s%d\n" % (b"A" if is_text else b"X", version) + _encoded(values, version, is_text),
        compress,
        level,
    )


@builtin(
    "save(..., list = character(), file, ascii = FALSE, version = NULL, envir = parent.frame(), "
    "compress = !ascii, compression_level, eval.promises = TRUE, precheck = TRUE)",
    visible=False,
)
def save(
    context: Context,
    dots: LazyDots,
    listed: Value = None,
    file: Value = MISSING,
    is_text: bool = False,
    version: int | None = None,
    envir: Environment | None = None,
    compress: Value = MISSING,
    level: int | None = None,
    _eval_promises: Unsupported = None,
    _precheck: Ignored = None,
) -> None:
    """Write variables to a file that `load` reads, here or in GNU R."""
    if file is MISSING:
        raise RError("'file' must be specified")
    named = [
        as_string(x) if isinstance(x, Symbol | str) else current().describe(x) for x in dots.exprs
    ]
    compress, names = not is_text if compress is MISSING else compress, as_strings(listed) + named
    _save(envir or context.env, names, file, version or 3, compress, level, is_text)


@builtin(
    'save.image(file = ".RData", version = NULL, ascii = FALSE, compress = !ascii, safe = TRUE)',
    visible=False,
)
def save_image(
    file: Value, version: int | None, is_text: bool, compress: Value, _safe: Ignored
) -> None:
    """Save every variable of the global environment."""
    env = current().global_env
    _save(env, sorted(env.vars), file, version or 3, compress, None, is_text)


@builtin("load(file, envir = parent.frame(), verbose = FALSE)", visible=False)
def load(
    context: Context, file: Value, envir: Environment | None = None, verbose: bool = False
) -> Value:
    """Restore the variables that `save` wrote, and return their names. No code is run."""
    data = _read(file)
    if not data.startswith(_SAVE_MAGIC):
        raise RError(
            "bad restore file magic number (file may be corrupted) -- no data loaded"
            if data
            else "empty (zero-byte) input file"
        )
    saved = read_saved(data, len(_SAVE_MAGIC[0]))
    if not isinstance(saved, Pairlist | None):
        raise RError("loaded data is not in pair list form")
    variables = saved.items() if saved else []
    if verbose:
        current().write("Loading objects:\n" + "".join(f"  {name}\n" for name, _ in variables))
    for name, value in variables:
        (envir or context.env).set(name, unbox(value))
    return character([name for name, _ in variables])
