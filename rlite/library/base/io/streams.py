"""Bytes to and from files and web addresses, compressed or not."""

from __future__ import annotations

import importlib
import io
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NoReturn, cast

from rlite.engine import current
from rlite.library.base.io.drafts import replacing
from rlite.values import RError, as_number, option, warn

MAX_UNPACKED_BYTES = 2.0**31
_MAPPED_FROM = 2**22
_CHUNK = 2**20
_MAGIC = {b"\x1f\x8b": "gzip", b"BZh": "bzip2", b"\xfd7zXZ\x00": "xz", b"(\xb5/\xfd": "zstd"}
_MODULES = {"gzip": "gzip", "bzip2": "bz2", "xz": "lzma"}


def is_address(name: str) -> bool:
    return name.startswith(("http://", "https://", "ftp://"))


def local_path(name: str) -> str:
    return current().path(name.removeprefix("file://"))


def cannot_open(name: str, error: OSError, what: str = "file") -> NoReturn:
    if what == "file":
        warn(f"cannot open file '{name}': {error.strerror}")
    else:
        warn(f"cannot open {what} '{name}', probable reason '{error.strerror}'")
    raise RError("cannot open the connection") from None


def check_size(size: int, what: str) -> None:
    limit = as_number(option("rlite.max.bytes", MAX_UNPACKED_BYTES))
    if size > limit:
        raise RError(
            f"{what} is larger than rlite's limit of {limit:.0f} bytes; "
            "options(rlite.max.bytes =) raises it"
        )


def read_limited(stream: IO[bytes], what: str) -> bytes:
    """All of a stream whose size is not known beforehand."""
    collected = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        check_size(collected.tell() + len(chunk), what)
        collected.write(chunk)
    return collected.getvalue()


def fetch(address: str, headers: dict[str, str] | None = None) -> bytes:
    from rlite.library.base.io import web  # urllib is slow to import

    return web.fetch(address, headers or {})


def read_stored(name: str, what: str = "file", *, may_map: bool = False) -> bytes:
    """The bytes of a file or web address, as they are stored.

    If `may_map`, a large file comes as a memory map, which can be sliced and searched like bytes.
    """
    if is_address(name):
        return fetch(name)
    try:
        with open(local_path(name), "rb") as file:
            if may_map and os.fstat(file.fileno()).st_size > _MAPPED_FROM:
                return cast(bytes, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            return file.read()
    except OSError as error:
        cannot_open(name, error, what)


def compression_of(data: bytes) -> str | None:
    found = next((kind for magic, kind in _MAGIC.items() if data[:8].startswith(magic)), None)
    return None if found == "bzip2" and data[4:10] not in (b"1AY&SY", b"\x17rE8P\x90") else found


def _effort(compression: str, level: int | None) -> dict[str, int]:
    """A level of compression in the codec's terms. A negative one is xz's "extreme"."""
    if level is None:
        return {}
    if not {"gzip": 0, "bzip2": 1, "xz": -9}[compression] <= level <= 9:
        raise RError("invalid 'compress' argument")
    if compression == "xz":
        return {"preset": abs(level) | (level < 0) << 31}
    return {"compresslevel": level}


def _through_codec(compression: str, file: Any, mode: str, level: int | None = None) -> Any:
    if compression != "zstd":
        codec = importlib.import_module(_MODULES[compression])
        return codec.open(file, mode, **_effort(compression, level))
    import pyarrow as pa

    return pa.CompressedInputStream(file, "zstd")  # no connection writes it


def unpacked(data: bytes) -> bytes:
    """`data` without its gzip, bzip2, xz or zstd compression, if it has one."""
    compression = compression_of(data)
    if compression is None:
        return data
    try:
        with _through_codec(compression, io.BytesIO(data), "rb") as stream:
            return read_limited(stream, "the decompressed file")
    except RError:
        raise
    except Exception as error:  # each codec has errors of its own
        raise RError(f"invalid or incomplete compressed data ({error})") from None


@contextmanager
def zip_archive(name: str) -> Iterator[Any]:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(local_path(name)) as archive:
            yield archive
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise RError(f"cannot open zip file '{name}': {error}") from None


def packed(data: bytes, compression: str | None, level: int | None = None) -> bytes:
    if compression == "zstd":
        import pyarrow as pa

        return pa.Codec("zstd", level).compress(data, asbytes=True)
    if compression is None:
        return data
    settings = {"compresslevel": 1, "mtime": 0} if compression == "gzip" else {}
    return importlib.import_module(_MODULES[compression]).compress(
        data, **settings | _effort(compression, level)
    )


def open_for_writing(
    name: str, *, append: bool, compression: str | None = None, level: int | None = None
) -> IO[bytes]:
    path, mode = local_path(name), "ab" if append else "wb"
    try:
        return _through_codec(compression, path, mode, level) if compression else open(path, mode)
    except OSError as error:
        cannot_open(name, error)


@contextmanager
def whole_file(
    name: str, compression: str | None = None, what: str = "file", level: int | None = None
) -> Iterator[Any]:
    """Write a whole file. If that fails, an older file of this name is left as it was."""
    file = None
    try:
        with replacing(local_path(name)) as file:
            if compression is None:
                yield file
            else:
                with _through_codec(compression, file, "wb", level) as packing:
                    yield packing
    except OSError as error:
        if file is None:
            cannot_open(name, error, what)
        raise RError(f"cannot write to file '{name}': {error.strerror or error}") from None


def replace_file(name: str, *chunks: Any, what: str = "file") -> None:
    with whole_file(name, what=what) as file:
        file.writelines(chunks)
