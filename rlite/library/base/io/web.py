"""Fetching what a web address holds."""

from __future__ import annotations

import base64
import http.client
import io
import string
import threading
import urllib.error
import urllib.parse
import urllib.request

from rlite.engine.time_limits import awaited
from rlite.library.base.io.streams import check_size
from rlite.values import RError, as_number, option, warn


def _split_login(address: str) -> tuple[str, str]:
    """The address without its `user:password@`, and that part."""
    scheme, _, rest = address.partition("://")
    login = rest.split("/")[0].split("?")[0].rpartition("@")[0]
    return f"{scheme}://{rest.removeprefix(f'{login}@')}", login


def without_login(address: str) -> str:
    return _split_login(address)[0]


def _request(address: str, headers: dict[str, str]) -> urllib.request.Request:
    bare, login = (address, "") if address.startswith("ftp:") else _split_login(address)
    parts = urllib.parse.urlsplit(bare)
    host = parts.netloc if parts.netloc.isascii() else parts.netloc.encode("idna").decode()
    target = urllib.parse.quote(parts._replace(netloc=host).geturl(), safe=string.punctuation)
    request = urllib.request.Request(target, headers={"User-Agent": "rlite", **headers})
    if login:
        secret = urllib.parse.unquote_to_bytes(login if ":" in login else f"{login}:")
        # A redirect may lead to another host, which must not see the password.
        request.add_unredirected_header(
            "Authorization", f"Basic {base64.b64encode(secret).decode()}"
        )
    return request


def _download(request: urllib.request.Request, seconds: float, stop: threading.Event) -> bytes:
    collected = io.BytesIO()
    with urllib.request.urlopen(request, timeout=seconds) as response:
        while not stop.is_set() and (chunk := response.read1(2**20)):
            check_size(collected.tell() + len(chunk), "the download")
            collected.write(chunk)
        if getattr(response, "length", None):
            raise OSError("the download ended early")
    return collected.getvalue()


def _download_in_time(request: urllib.request.Request, seconds: float) -> bytes:
    """A socket's timeout starts afresh with each byte, so the whole is timed from outside."""
    stop = threading.Event()
    try:
        return awaited(lambda: _download(request, min(seconds + 1, 1e6), stop), seconds)
    finally:
        stop.set()


def fetch(address: str, headers: dict[str, str]) -> bytes:
    shown, seconds = without_login(address), as_number(option("timeout", 60))
    try:
        return _download_in_time(_request(address, headers), seconds if seconds > 0 else 1e9)
    except urllib.error.HTTPError as error:
        warn(f"cannot open URL '{shown}': HTTP status was '{error.code} {error.reason}'")
    except (OSError, ValueError, http.client.HTTPException) as error:
        warn(f"URL '{shown}': status was '{getattr(error, 'reason', error)}'")
    raise RError(f"cannot open the connection to '{shown}'")
