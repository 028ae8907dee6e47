"""Showing the console's plots: in the terminal, in a window, or failing those as files."""

from __future__ import annotations

import base64
import importlib.util
import os
import subprocess
import sys
import tempfile
from typing import Any

from rlite.engine import current
from rlite.library.grDevices.devices import Devices

_KITTY_CHUNK = 4096
_INLINE_DPI = 80


def _kitty(png: bytes) -> str:
    data = base64.b64encode(png).decode()
    chunks = [data[at : at + _KITTY_CHUNK] for at in range(0, len(data), _KITTY_CHUNK)]
    return "".join(
        f"\x1b_G{'a=T,f=100,' * (at == 0)}m={int(at < len(chunks) - 1)};{chunk}\x1b\\"
        for at, chunk in enumerate(chunks)
    )


def _iterm(png: bytes) -> str:
    return f"\x1b]1337;File=inline=1;size={len(png)}:{base64.b64encode(png).decode()}\a"


def _inline_protocol() -> Any:
    terminal = os.environ.get("TERM", "") + os.environ.get("TERM_PROGRAM", "")
    if "kitty" in terminal or "ghostty" in terminal:
        return _kitty
    return _iterm if "iTerm" in terminal or "WezTerm" in terminal or "mintty" in terminal else None


def _has_display() -> bool:
    local = sys.platform in ("darwin", "win32") and "SSH_TTY" not in os.environ
    return (local or bool(os.environ.get("DISPLAY"))) and importlib.util.find_spec(
        "_tkinter"
    ) is not None


class PlotViewer:
    def __init__(self) -> None:
        current().state(Devices).keep_default()
        self.folder: str | None = None
        self.pages: list[Any] = []
        self.window: subprocess.Popen[bytes] | None = None

    def show_new_pages(self) -> None:
        session = current()
        for page in session.state(Devices).take_pages():
            encode = _inline_protocol()
            if encode is not None:
                session.stdout.write(encode(page.to_bytes("png", _INLINE_DPI)) + "\n")
            elif not (_has_display() and self._show_in_window(page)):
                session.write_message(f"The plot is in {self._save(page)}\n")

    def _save(self, page: Any) -> str:
        self.folder = self.folder or tempfile.mkdtemp(prefix="rlite-plots-")
        if not self.pages or self.pages[-1] is not page:
            self.pages.append(page)
        path = os.path.join(self.folder, f"plot{len(self.pages):03}.png")
        with open(path, "wb") as file:
            file.write(page.to_bytes("png", 100))
        return path

    def _show_in_window(self, page: Any) -> bool:
        """The window has a process of its own, so that it stays alive while R computes."""
        if self.window is not None and self.window.poll():
            return False  # the display could not be opened
        if self.window is None or self.window.poll() is not None:
            program = os.path.join(os.path.dirname(__file__), "plot_window.py")
            self.window = subprocess.Popen(
                [sys.executable, "-I", program],
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        assert self.window.stdin is not None
        try:
            self.window.stdin.write(base64.b64encode(page.to_bytes("png", 100)) + b"\n")
            self.window.stdin.flush()
        except OSError:
            return False
        return True

    def close(self) -> None:
        if self.window is not None:
            self.window.kill()
            self.window.wait()
