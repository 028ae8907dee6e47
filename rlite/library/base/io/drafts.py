"""Replacing a file only once all of its new contents are written."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import stat
from collections.abc import Iterator
from typing import IO


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except FileNotFoundError:
        return None


def _names_descriptor(path: str) -> bool:
    """As /dev/stdout does. Renaming over the file behind it would cut off whoever holds it."""
    while not os.path.realpath(os.path.dirname(path)).startswith(("/proc/", "/dev/fd")):
        if not os.path.islink(path):
            return False
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return True


def _can_stand_in(draft: str, path: str, old: os.stat_result) -> bool:
    """Give the draft the old file's owner and permissions, if nothing else sets that file apart."""
    try:
        new = os.stat(draft)
        if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
        shutil.copystat(path, draft)
        os.utime(draft)
    except OSError:
        return False
    return old.st_nlink == 1


def _overwrite(path: str, draft: IO[bytes]) -> None:
    """Copy into the old file. The part that makes it longer goes first, as that can fail."""
    with open(path, "r+b", buffering=0) as raw, open(raw.fileno(), "wb", closefd=False) as file:
        old_size, size = os.path.getsize(path), draft.seek(0, os.SEEK_END)
        draft.seek(raw.seek(min(old_size, size)))
        try:
            while chunk := draft.read(2**20):
                draft.seek(raw.write(chunk) - len(chunk), os.SEEK_CUR)
        except BaseException:
            raw.truncate(old_size)
            raise
        draft.seek(file.seek(0))
        shutil.copyfileobj(draft, file)
        file.truncate()


@contextlib.contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A file to write `path`'s contents to. If the block fails, `path` is left as it was."""
    old = _status(path)
    is_plain = old is None or (stat.S_ISREG(old.st_mode) and os.access(path, os.W_OK))
    if not is_plain or not os.path.basename(path) or _names_descriptor(path):
        with open(path, "wb") as file:  # a device or a pipe, or else an error
            yield file
        return
    path = os.path.realpath(path)
    folder = os.path.dirname(path)
    if old and not os.access(folder, os.W_OK):
        import tempfile

        with tempfile.TemporaryFile() as spare:
            yield spare
            _overwrite(path, spare)
        return
    draft = os.path.join(folder, f".rlite-{os.urandom(6).hex()}")
    mode = 0o600 if old else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        if old is None or _can_stand_in(draft, path, old):
            try:
                os.replace(draft, path)
                return
            except OSError as error:  # a mount point, or a file that is open on Windows
                if old is None or error.errno not in (errno.EBUSY, errno.EACCES):
                    raise
        with open(draft, "rb") as written:
            _overwrite(path, written)
    finally:
        with contextlib.suppress(OSError):
            os.remove(draft)
