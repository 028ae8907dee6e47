"""Files that rlite can rebuild, kept in a folder that only the user can write to."""

from __future__ import annotations

import contextlib
import os
import zlib
from collections.abc import Callable


def cache_path(name: str) -> str:
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(root, "rlite", name)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4, "big")


def cached_bytes(name: str, build: Callable[[], bytes]) -> bytes:
    """The file of this name, which is built first if it is absent or damaged."""
    path = cache_path(name)
    with contextlib.suppress(OSError), open(path, "rb") as file:
        checksum, content = file.read(4), file.read()
        if checksum == _checksum(content):
            return content
    content = build()
    with contextlib.suppress(OSError):  # without a writable home, each run builds its own
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(f"{path}.{os.getpid()}", "wb") as output:
            output.write(_checksum(content) + content)
        os.replace(output.name, path)
    return content
