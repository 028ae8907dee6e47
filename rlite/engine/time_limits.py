"""Limiting how long code may run."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from rlite.engine.jumps import Jump
from rlite.engine.stack import raise_in_thread

_T = TypeVar("_T")
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


class TimeIsUp(Jump):
    pass


def seconds_left() -> float | None:
    """For work that nothing can stop from outside; None without a limit.

    Past the limit, `on.exit` code still gets a moment.
    """
    end = _deadline.get()
    return None if end is None else max(end - time.monotonic(), 0) + 0.1


def awaited(work: Callable[[], _T], seconds: float = float("inf")) -> _T:
    """Do work on another thread, which an interrupt, a time limit or `seconds` leaves behind."""
    outcome: list[Any] = []

    def keep_outcome() -> None:
        try:
            outcome.append(work())
        except BaseException as error:
            outcome.append(error)

    end = time.monotonic() + seconds
    worker = threading.Thread(target=copy_context().run, args=(keep_outcome,), daemon=True)
    worker.start()
    while not outcome:
        if time.monotonic() > end:
            raise TimeoutError(f"Timeout of {seconds:g} seconds was reached")
        worker.join(0.05)
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]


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
