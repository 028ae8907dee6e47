"""How R code asks the person who runs it. A front end says how, if there is anyone to ask."""

from __future__ import annotations

from collections.abc import Callable

from rlite.engine.jumps import Jump


class BackToPrompt(Jump):
    """Abandons what was typed, with nothing more to report."""


class Dialogue:
    """Each way of reading takes a prompt, and raises EOFError when the input ends."""

    def __init__(self) -> None:
        self.read_line: Callable[[str], str] | None = None
        self.read_code: Callable[[str], str] | None = None
        self.history: Callable[[], list[str]] | None = None  # oldest first
