"""Signalling conditions to handlers, and the restarts that handlers can take."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from rlite.engine.frames import InternalCall, Unwind, current
from rlite.engine.stack import too_deep
from rlite.syntax import deparse_lines
from rlite.values import Call, List, RError, Symbol, Value, as_string, class_of, make_call, record
from rlite.values.errors import ENCLOSING_CALL, UNKNOWN_CALL

BUILTIN_FILE = "<builtin>"  # the file name of each built-in's generated entry
_LONG_REPORT = 66  # past this many characters, the message goes on a line of its own
# Scripts print conditions, so this is the call that they show inside GNU R's tryCatch.
_TRY_CATCH = make_call(
    "doTryCatch",
    make_call("return", Symbol("expr")),
    *map(Symbol, ("name", "parentenv", "handler")),
)


class Handler(NamedTuple):
    condition_class: str
    respond: Callable[[Value], object]
    below: int  # how many handlers stay active while it runs


class Restart(NamedTuple):
    name: str
    handler: Value = None


def make_condition(message: str, call: Value, *classes: str) -> List:
    return record({"message": message, "call": call}, (*classes, "condition"))


@contextmanager
def handling(responses: Sequence[tuple[str, Callable[[Value], object]]]) -> Iterator[None]:
    """Call each response on the conditions of its class that are signalled inside."""
    session = current()
    outer = session.handlers
    session.handlers = outer + tuple(Handler(*each, len(outer)) for each in reversed(responses))
    try:
        yield
    except Exception as error:  # one that no built-in or closure has signalled yet
        raise fail(error, _nearest_closure_call()) from None
    finally:
        session.handlers = outer


@contextmanager
def offering(*restarts: Restart) -> Iterator[None]:
    session = current()
    outer = session.restarts
    session.restarts = restarts + outer
    try:
        yield
    finally:
        session.restarts = outer


def signal(condition: Value) -> None:
    session = current()
    handlers, classes = session.handlers, class_of(condition)
    try:
        for handler in reversed(handlers):
            if handler.condition_class in classes:
                session.handlers = handlers[: handler.below]
                handler.respond(condition)
    finally:
        session.handlers = handlers


def signal_unless_muffled(condition: Value, restart_name: str) -> bool:
    """Returns whether the default action is still wanted."""
    restart = Restart(restart_name)
    try:
        with offering(restart):
            signal(condition)
    except Unwind as jump:
        if jump.target is not restart:
            raise
        return False
    return True


def catching(run: Callable[[], Any], *classes: str) -> tuple[int | None, Any]:
    """`(None, value)`, or `(index of the class, condition)` if `run` signals one of these."""
    target = object()

    def leave(at: int) -> Callable[[Value], None]:
        def respond(condition: Value) -> None:
            raise Unwind(target, (at, condition))

        return respond

    try:
        with handling([(name, leave(at)) for at, name in enumerate(classes)]):
            return None, run()
    except Unwind as jump:
        if jump.target is not target:
            raise
        return jump.payload


def _as_r_error(error: Exception) -> RError:
    if isinstance(error, RecursionError):
        return too_deep()
    if isinstance(error, MemoryError):
        return RError("cannot allocate memory for the result")
    if isinstance(error, OSError):
        where = f" '{error.filename}'" if error.filename else ""
        return RError(f"input or output failed{where}: {error.strerror or error}")
    if os.environ.get("RLITE_DEBUG"):
        import traceback

        traceback.print_exception(error)
    unexpected = RError("invalid arguments")
    unexpected.hint = f"If GNU R accepts them, this is a fault in rlite ({error})."
    unexpected.__cause__ = error
    return unexpected


def fail(error: Exception, call: Value) -> BaseException:
    """Attribute an error to `call` and show it to the handlers. Returns what to raise next."""
    if isinstance(error, BrokenPipeError):
        return error
    failure = error if isinstance(error, RError) else _as_r_error(error)
    if failure.condition is not None or isinstance(call, InternalCall):
        return failure
    if failure.call is UNKNOWN_CALL:
        failure.call = call
    elif failure.call is ENCLOSING_CALL:
        failure.call = enclosing_call()
    failure.condition = make_condition(failure.message, failure.call, *failure.classes, "error")
    failure.stack = [frame.call for frame in current().frames]
    signal(failure.condition)
    return failure


def condition_message(condition: Value) -> str:
    return as_string(condition.get("message") or "") if isinstance(condition, List) else ""


def raise_condition(condition: Value) -> NoReturn:
    """`stop(condition)`."""
    call = condition.get("call") if isinstance(condition, List) else None
    error = RError(condition_message(condition), call)
    error.condition = condition
    error.stack = [frame.call for frame in current().frames]
    signal(condition)
    raise error


def _nearest_closure_call() -> Call | None:
    frames = current().frames
    return frames[-1].call if frames else None


def _active_calls() -> Iterator[tuple[Call, Any]]:
    """(call, code or None) from the innermost. Python's stack knows, so calls need not record it."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        code = frame.f_code
        if code.co_filename == BUILTIN_FILE or code.co_name in ("enter", "operate"):
            call = frame.f_locals.get("call")
            if isinstance(call, Call) and not isinstance(call, InternalCall):
                yield call, getattr(frame.f_locals.get("function"), "code", None)
        frame = frame.f_back


def running_call() -> Call | None:
    """The call that is being evaluated."""
    return next((call for call, _ in _active_calls()), None)


def enclosing_call(skip: int = 0) -> Call | None:
    """The innermost call that GNU R would have a frame for, after skipping some calls."""
    for call, code in itertools.islice(_active_calls(), skip, None):
        if code is not None and not getattr(code, "primitive", False):
            return _TRY_CATCH if getattr(code, "name", "") == "tryCatch" else call
    return _nearest_closure_call()


def describe(condition: Value, label: str = "") -> str:
    """A condition as R reports it: "Error in f(x) : message", or "In f(x) : message" unlabelled."""
    message = condition_message(condition)
    call = condition.get("call") if isinstance(condition, List) else None
    if call is None:
        return f"{label}: {message}" if label else message
    shown = deparse_lines(call)[0]
    wraps = len(label) + len(shown) + len(message.partition("\n")[0]) > _LONG_REPORT
    return f"{label + ' in' if label else 'In'} {shown} :" + (" \n  " if wraps else " ") + message
