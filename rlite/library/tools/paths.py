"""File extensions and checksums."""

from __future__ import annotations

import os
import re

from rlite.engine import builtin, current
from rlite.library.base.io.paths import each_name, file_names
from rlite.values import RError, Value, character

_EXTENSION = re.compile(r"\.([^\W_]+)$")
_COMPRESSION = re.compile(r"\.(gz|bz2|xz)$")


@builtin("file_ext(x)")
def extension(names: Value) -> Value:
    """What follows the last dot of each file name.

    > tools::file_ext(c("notes.txt", "README"))
    [1] "txt" ""
    """
    return each_name(names, lambda name: "".join(_EXTENSION.findall(name)))


@builtin("file_path_sans_ext(x, compression = FALSE)")
def without_extension(names: Value, compression: bool) -> Value:
    """Each file name without its extension; with `compression`, also without ".gz" and the like."""
    if compression:
        names = each_name(names, lambda name: _COMPRESSION.sub("", name))
    return each_name(names, lambda name: re.sub(r"(?<=[^.])" + _EXTENSION.pattern, "", name))


@builtin("file_path_as_absolute(x)")
def absolute(name: str) -> str:
    """The absolute path of a file that exists."""
    if not os.path.exists(path := current().path(name)):
        raise RError(f"file '{name}' does not exist")
    return os.path.realpath(path)


@builtin("md5sum(files)")
def checksum(names: Value) -> Value:
    """The MD5 checksum of each file; NA for one that cannot be read."""
    import hashlib

    def digest(path: str) -> str | None:
        try:
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "md5").hexdigest()
        except OSError:
            return None

    return character(
        [digest(current().path(name)) for name in file_names(names)], names=file_names(names)
    )
