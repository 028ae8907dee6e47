"""A report's pictures. They wait here, so that a failure changes no file."""

from __future__ import annotations

import base64
import itertools
import os
import re
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from rlite.library.base.io.streams import replace_file
from rlite.library.grDevices.display import Page

EMBEDDED = "rlite-plot:"  # starts the address of a picture that `embedded_in` will supply
_ADDRESS = re.compile(rb'(<img [^<>]*?src=")%b(\d+)"' % EMBEDDED.encode())


class Pictures:
    def __init__(self) -> None:
        self.files: dict[str, Future[bytes]] = {}
        self.packer = ThreadPoolExecutor(1)  # compresses while the next chunk, or pandoc, runs

    def add(self, plot: Any, stem: str, kind: str, dpi: float) -> str:
        names = (f"{stem}-{number}.{kind}" for number in itertools.count(1))
        path = next(name for name in names if name not in self.files)
        if kind == "png" and isinstance(plot, Page):
            from rlite.library.grDevices.bitmaps import bitmap, compressed

            self.files[path] = self.packer.submit(compressed, bitmap(plot, dpi), kind, dpi)
        else:
            self.files[path] = self.packer.submit(bytes, plot.to_bytes(kind, dpi))
        return path

    def save(self, folder: str) -> None:
        for name, content in self.files.items():
            path = os.path.join(folder, name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            replace_file(path, content.result())

    def embedded_in(self, page: bytes) -> bytes:
        """pandoc takes as long to embed a few pictures as to write the whole page."""
        contents = {b"%d" % at: each for at, each in enumerate(self.files.values(), 1)}

        def filled(found: re.Match[bytes]) -> bytes:
            data = base64.b64encode(contents[found[2]].result()) if found[2] in contents else b""
            return b'%bdata:image/png;base64,%b"' % (found[1], data)

        return _ADDRESS.sub(filled, page)
