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


def _is_private(status: os.stat_result) -> bool:
    """Whether only this user can write there. Windows has no such bits, and private profiles."""
    return os.name == "nt" or (status.st_uid == os.geteuid() and not status.st_mode & 0o022)


def _stored(path: str) -> bytes | None:
    """The open file is checked as well as its folder, which could be swapped meanwhile."""
    with contextlib.suppress(OSError):
        if _is_private(os.stat(os.path.dirname(path))):
            with open(path, "rb") as file:
                checksum, content = file.read(4), file.read()
                is_sound = content and checksum == _checksum(content)
                return content if is_sound and _is_private(os.fstat(file.fileno())) else None
    return None


def _store(path: str, content: bytes) -> None:
    folder, draft = os.path.dirname(path), f"{path}.{os.urandom(6).hex()}"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if _is_private(os.stat(folder)):
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(_checksum(content) + content)
        os.replace(draft, path)


def is_cached(name: str) -> bool:
    return _stored(cache_path(name)) is not None


def cached_bytes(name: str, build: Callable[[], bytes]) -> bytes:
    """The file of this name, which is built first if it is absent, damaged or open to others."""
    content = _stored(cache_path(name))
    if content is None:
        content = build()
        with contextlib.suppress(OSError):  # without a writable home, each run builds its own
            _store(cache_path(name), content)
    return content
