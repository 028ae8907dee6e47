"""Fetching files, and unpacking zip archives."""

from __future__ import annotations

import os
from typing import Any

from rlite.engine import Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.library.base.io import streams
from rlite.values import (
    RError,
    Value,
    as_strings,
    character,
    data_frame,
    double,
    names_of,
    warn,
)


@builtin(
    'download.file(url, destfile, method, quiet = FALSE, mode = "w", cacheOK = TRUE, extra = NULL, '
    "headers = NULL, ...)",
    visible=False,
)
def download(
    address: str,
    target: str,
    _method: Ignored,
    quiet: bool,
    mode: str,
    use_cache: bool,
    _extra: Unsupported,
    headers: Value,
    _dots: Ignored,
) -> int:
    """Copy what a web address holds to a file. If that fails, an older file is left as it was."""
    if not streams.is_address(address) and not address.startswith("file://"):
        raise RError(f"scheme not supported in URL '{address}'")
    fields = dict(zip(names_of(headers) or (), as_strings(headers), strict=True))
    if not quiet:
        from rlite.library.base.io.web import without_login

        current().write_message(f"trying URL '{without_login(address)}'\n")
    if streams.is_address(address):
        data = streams.fetch(address, fields if use_cache else {"Pragma": "no-cache", **fields})
    else:
        data = streams.read_stored(address)
    if mode.startswith("a"):
        with streams.open_for_writing(target, append=True) as out:
            out.write(data)
    else:
        streams.replace_file(target, data)
    if not quiet:
        current().write_message(f"downloaded {len(data)} bytes\n\n")
    return 0


@builtin(
    'unzip(zipfile, files = NULL, list = FALSE, overwrite = TRUE, junkpaths = FALSE, exdir = ".", '
    'unzip = "internal", setTimes = FALSE)'
)
def unzip(
    name: str,
    wanted: Value,
    only_list: bool,
    overwrite: bool,
    flatten: bool,
    folder: str,
    _program: Ignored,
    _set_times: Unsupported,
) -> Any:
    """Unpack a zip archive into `exdir`, and never outside it; or list what it holds."""
    with streams.zip_archive(name) as archive:
        members = archive.infolist()
        if only_list:
            times = character(["{}-{}-{} {}:{}".format(*member.date_time) for member in members])
            columns = {
                "Name": character([member.filename for member in members]),
                "Length": double([member.file_size for member in members]),
                "Date": invoke("as.POSIXct", times, tz="UTC", format="%Y-%m-%d %H:%M"),
            }
            return data_frame(columns)
        if wanted is not None:
            members = [member for member in members if member.filename in as_strings(wanted)]
            if len(members) < len(set(as_strings(wanted))):
                warn("requested file not found in the zip file")
        streams.check_size(sum(member.file_size for member in members), "the unpacked archive")
        home, written = streams.local_path(folder), []
        for member in members:
            if flatten:
                member.filename = os.path.basename(member.filename)
            if not overwrite and os.path.isfile(os.path.join(home, member.filename)):
                warn(f" not overwriting file '{folder}/{member.filename}")
            elif member.filename and os.path.isfile(path := archive.extract(member, home)):
                written.append(f"{folder}/{os.path.relpath(path, home)}")
    return Invisible(character(written))
