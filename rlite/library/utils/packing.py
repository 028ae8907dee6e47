"""Writing archives."""

from __future__ import annotations

import io
import os
from typing import Any

from rlite.engine import Choice, Ignored, Unsupported, builtin, invoke
from rlite.values import RError, Value, as_flag, as_string, as_strings, character, unsupported


def _members(files: Value) -> list[tuple[str, str]]:
    """Each file's real path and its name in the archive, with all that is in folders."""
    names = [
        each
        for name in as_strings(files)
        for each in (
            name,
            *as_strings(
                invoke(
                    "list.files",
                    name,
                    all_files=True,
                    full_names=True,
                    recursive=True,
                    include_dirs=True,
                )
            ),
        )
    ]
    paths = as_strings(invoke("normalizePath", character(names), mustWork=True))
    return list(zip(paths, names, strict=True))


def _created(name: str) -> str:
    if not as_flag(invoke("file.create", name)):
        raise RError(f"cannot open file '{name}'")
    return as_string(invoke("normalizePath", name))


@builtin('zip(zipfile, files, flags = "-r9X", extras = "", zip = "zip")', visible=False)
def write_zip(name: str, files: Value, flags: str, _extras: Unsupported, _program: Ignored) -> int:
    """Put files and folders into a zip archive, or add them to it. The flag j leaves out their paths."""
    import zipfile

    if unknown := set(flags) - set("-rXjq 123456789"):
        unsupported(f"the flag {min(unknown)} of zip")
    name, members = name if os.path.splitext(name)[1] else f"{name}.zip", _members(files)
    if "j" in flags:
        members = [(path, os.path.basename(path)) for path, _ in members if os.path.isfile(path)]
    path = (
        as_string(invoke("normalizePath", name))
        if as_flag(invoke("file.exists", name))
        else _created(name)
    )
    if os.path.getsize(path) and not zipfile.is_zipfile(path):
        raise RError(f"'{name}' is not a zip archive")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for source, member in members:
            if source != path:
                archive.write(source, member)
        if os.path.getsize(path):
            with zipfile.ZipFile(path) as old:
                for entry in old.infolist():
                    if entry.filename not in archive.NameToInfo:
                        archive.writestr(entry, old.read(entry))
    with open(path, "wb") as file:
        file.write(buffer.getbuffer())
    return 0


@builtin(
    """tar(tarfile, files = NULL, compression = c("none", "gzip", "bzip2", "xz"),
    compression_level = 6, tar = "internal", extra_flags = "")""",
    visible=False,
)
def write_tar(
    name: str,
    files: Value,
    compression: Choice,
    _level: Unsupported,
    _program: Ignored,
    _flags: Unsupported,
) -> int:
    """Put files and folders, by default the working folder, into a tar archive."""
    import tarfile

    members = _members("." if files is None else files)
    mode: Any = "w:" + {"none": "", "gzip": "gz", "bzip2": "bz2", "xz": "xz"}[compression]
    with tarfile.open(_created(name), mode) as archive:
        for source, member in members:
            archive.add(source, member, recursive=False)
    return 0
