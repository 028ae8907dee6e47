"""Limiting how long code may run."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar

from rlite.engine.jumps import Jump
from rlite.engine.stack import raise_in_thread

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


class TimeIsUp(Jump):
    pass


def seconds_left() -> float | None:
    """For work that nothing can stop from outside; None without a limit.

    Past the limit, `on.exit` code still gets a moment.
    """
    end = _deadline.get()
    return None if end is None else max(end - time.monotonic(), 0) + 0.1


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    thread, guard, active = threading.get_ident(), threading.Lock(), True

    def expire() -> None:
        with guard:
            if active:
                raise_in_thread(thread, TimeIsUp)

    timer = threading.Timer(seconds, expire)
    outer = _deadline.set(min(time.monotonic() + seconds, _deadline.get() or float("inf")))
    try:
        try:
            timer.start()
            yield
        finally:
            with guard:
                active = False
                raise_in_thread(thread, None)
            timer.cancel()
    except TimeIsUp:
        raise TimeoutError(f"R code ran for more than {seconds} seconds") from None
    finally:
        _deadline.reset(outer)
