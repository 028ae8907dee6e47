"""Deep recursion. When a thread's stack runs low, the work goes on in a new thread with a large one."""

from __future__ import annotations

import _thread
import contextvars
from collections.abc import Callable
from typing import Any

from rlite.values import RError
from rlite.values.core.memory import lend_recursion

_SEGMENT_BYTES = 64 << 20
_starting = _thread.allocate_lock()


def too_deep() -> RError:
    message = "evaluation nested too deeply: infinite recursion / options(expressions=)?"
    return RError(message, None, classes=("expressionStackOverflowError", "stackOverflowError"))


def raise_in_thread(thread_id: int, error: type[BaseException] | None) -> None:
    """Make another thread raise `error` at its next bytecode; None withdraws one still pending."""
    import ctypes

    raised = None if error is None else ctypes.py_object(error)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), raised)


def on_new_stack(run: Callable[..., Any], *args: Any) -> Any:
    outcome: list[Any] = []
    finished = _thread.allocate_lock()

    def segment() -> None:
        try:
            lend_recursion()
            outcome.append(run(*args))
        except BaseException as error:
            outcome.append(error.with_traceback(None))
        finally:
            finished.release()

    finished.acquire()
    with _starting:
        usual = _thread.stack_size(_SEGMENT_BYTES)
        try:
            thread = _thread.start_new_thread(contextvars.copy_context().run, (segment,))
        except RuntimeError:  # the system has no more threads
            raise too_deep() from None
        finally:
            _thread.stack_size(usual)
    while not outcome:
        try:
            finished.acquire(timeout=0.02)
        except BaseException as interruption:  # Ctrl-C or a timeout: pass it to where the work is
            if outcome:
                raise
            raise_in_thread(thread, type(interruption))
    if isinstance(outcome[0], BaseException):
        raise outcome.pop()
    return outcome[0]
