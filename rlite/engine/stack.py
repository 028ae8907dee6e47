"""Deep recursion. Every so many R calls continue on a new thread, and so on a new C stack."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any

from rlite.engine.frames import current
from rlite.values import Environment, RError, Value, as_int, option

SEGMENT_DEPTH = 100
PYTHON_DEPTH = (
    10_000  # Python frames: more than a segment needs, and no more than 8 MB of C stack holds
)


def too_deep() -> RError:
    message = "evaluation nested too deeply: infinite recursion / options(expressions=)?"
    return RError(message, None, classes=("expressionStackOverflowError", "stackOverflowError"))


def raise_in_thread(thread_id: int, error: type[BaseException] | None) -> None:
    """Make another thread raise `error` at its next bytecode; None withdraws one still pending."""
    import ctypes

    raised = None if error is None else ctypes.py_object(error)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), raised)


def run_deep(run: Callable[[Any], Value], frame: Environment) -> Value:
    import threading

    if len(current().frames) > as_int(option("expressions", 5000)):
        raise too_deep()
    outcome: list[Any] = []
    finished = threading.Event()

    def segment() -> None:
        try:
            outcome.append(run(frame))
        except BaseException as error:
            outcome.append(error.with_traceback(None))
        finally:
            finished.set()

    thread = threading.Thread(target=contextvars.copy_context().run, args=(segment,), daemon=True)
    thread.start()
    while not finished.is_set():
        try:
            finished.wait(0.05)
        except BaseException as interruption:  # Ctrl-C or a timeout: pass it to where the work is
            raise_in_thread(thread.ident or 0, type(interruption))
    if isinstance(outcome[0], BaseException):
        raise outcome.pop()
    return outcome[0]
