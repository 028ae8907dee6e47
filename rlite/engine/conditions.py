"""Calling handlers, the restarts that they can take, and the wording of a condition."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, NoReturn

from rlite.engine.core.signals import Handler, enclosing_call, fail, signal
from rlite.engine.jumps import Unwind
from rlite.engine.running import current
from rlite.syntax import deparse_lines
from rlite.values import List, RError, Value, as_string

_LONG_REPORT = 66  # past this many characters, the message goes on a line of its own


class Restart(NamedTuple):
    name: str
    handler: Value = None


@contextmanager
def handling(responses: Sequence[tuple[str, Callable[[Value], object]]]) -> Iterator[None]:
    """Call each response on the conditions of its class that are signalled inside."""
    session = current()
    outer = session.handlers
    session.handlers = outer + tuple(Handler(*each, len(outer)) for each in reversed(responses))
    try:
        yield
    except Exception as error:  # one that no built-in or closure has signalled yet
        raise fail(error, enclosing_call()) from None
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


def condition_message(condition: Value) -> str:
    return as_string(condition.get("message") or "") if isinstance(condition, List) else ""


def raise_condition(condition: Value) -> NoReturn:
    """`stop(condition)`."""
    call = condition.get("call") if isinstance(condition, List) else None
    error = RError(condition_message(condition), call)
    error.condition = condition
    signal(condition)
    error.stack = [running.call for running in current().activations()]
    raise error


def describe(condition: Value, label: str = "") -> str:
    """A condition as R reports it: "Error in f(x) : message", or "In f(x) : message" unlabelled."""
    message = condition_message(condition)
    call = condition.get("call") if isinstance(condition, List) else None
    if call is None:
        return f"{label}: {message}" if label else message
    shown = deparse_lines(call)[0]
    wraps = len(label) + len(shown) + len(message.partition("\n")[0]) > _LONG_REPORT
    return f"{label + ' in' if label else 'In'} {shown} :" + (" \n  " if wraps else " ") + message
