"""The progress bar of long work. It shows only on a terminal, and only after a second."""

from __future__ import annotations

import contextvars
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeVar

from rlite.engine import current

_T = TypeVar("_T")

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_WIDTH = 30


class _Owner:
    """The outermost bar of a session: work that runs inside other work draws none."""

    bar: Progress | None = None


class Progress:
    """`with Progress("boot", runs) as bar:` and `bar.advance()` after each piece of work."""

    def __init__(self, label: str, total: float) -> None:
        self.label, self.total = label, total
        self.done = 0.0
        self._stream = current().stderr
        self._owner = current().state(_Owner)
        self._started = time.monotonic()
        self._next_draw = self._started + _QUIET_SECONDS
        self._drawn = 0

    def __enter__(self) -> Self:
        if self._owner.bar is None and getattr(self._stream, "isatty", bool)():
            self._owner.bar = self
        return self

    def advance(self, amount: float = 1) -> None:
        self.done += amount
        if self._owner.bar is not self or (now := time.monotonic()) < self._next_draw:
            return
        self._next_draw = now + _REDRAW_SECONDS
        share = min(max(self.done / self.total, 1e-3), 1.0)
        left = (now - self._started) * (1 - share) / share
        bar = "=" * round(share * _WIDTH)
        self._draw(f"{self.label} [{bar:{_WIDTH}}] {share:4.0%}, {left:.0f} s left")

    def wait_for(self, work: Callable[[], _T], amount: float, seconds: float) -> _T:
        """Do numeric work that cannot report on itself, but should take about so many seconds."""
        if self._owner.bar is not self:
            return work()
        from concurrent.futures import ThreadPoolExecutor, wait

        left = amount
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(contextvars.copy_context().run, work)
            while not wait([running], _REDRAW_SECONDS).done:
                step = min(amount * _REDRAW_SECONDS / seconds, left / 10)
                self.advance(step)
                left -= step
        self.advance(left)
        return running.result()

    def __exit__(self, *_error: object) -> None:
        if self._owner.bar is self:
            self._owner.bar = None
            if self._drawn:
                self._draw("")

    def _draw(self, line: str) -> None:
        self._stream.write(f"\r{line:{self._drawn}}\r")
        self._stream.flush()
        self._drawn = len(line)


def tracked(items: Sequence[_T], label: str) -> Iterator[_T]:
    """The items, one by one, behind a progress bar."""
    with Progress(label, len(items)) as bar:
        for item in items:
            yield item
            bar.advance()
