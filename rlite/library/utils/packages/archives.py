"""Tar archives, which can neither write outside their folder nor unpack past the size limit."""

from __future__ import annotations

import io
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager

from rlite.engine import Ignored, Invisible, Unsupported, builtin
from rlite.library.base.io import streams
from rlite.values import RError, Value, as_strings, character


@contextmanager
def _opened(data: bytes) -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(fileobj=io.BytesIO(streams.unpacked(data)), mode="r:") as archive:
            yield archive
    except tarfile.FilterError as error:
        raise RError(f"the archive is unsafe to unpack: {error}", None) from None
    except (tarfile.TarError, KeyError) as error:
        raise RError(f"the file is not a tar archive, or is damaged: {error}", None) from None


def unpack(
    data: bytes, folder: str, wanted: list[str] | None = None, *, links: bool = True
) -> None:
    with _opened(data) as archive:
        members = archive.getmembers()
        if wanted:
            inside = tuple(name.rstrip("/") + "/" for name in wanted)
            members = [each for each in members if (each.name + "/").startswith(inside)]
        if not links and (link := next((x for x in members if x.issym() or x.islnk()), None)):
            raise RError(f"the archive is unsafe to unpack: '{link.name}' is a link", None)
        # A sparse file takes more room than it does in the archive.
        streams.check_size(sum(each.size for each in members), "the unpacked archive")
        archive.extractall(folder, members, filter="data")


@builtin(
    'untar(tarfile, files = NULL, list = FALSE, exdir = ".", compressed = NA, extras = NULL, '
    "verbose = FALSE, restore_times = TRUE, support_old_tars = FALSE, tar)"
)
def untar(
    name: str,
    wanted: Value,
    only_list: bool,
    folder: str,
    _compressed: Ignored,
    _extras: Unsupported,
    _verbose: Ignored,
    _times: Unsupported,
    _old: Ignored,
    _program: Ignored,
) -> Value | Invisible:
    """Unpack a tar archive, or some `files` of it, into `exdir`; or `list` what it holds."""
    data = streams.read_stored(name)
    if only_list:
        with _opened(data) as archive:
            return character([each.name + "/" * each.isdir() for each in archive])
    unpack(data, streams.local_path(folder), as_strings(wanted))
    return Invisible(0)
