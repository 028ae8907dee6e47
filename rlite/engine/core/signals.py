"""Showing conditions to their handlers, and finding the call to blame."""

from __future__ import annotations

import os
from typing import Any, cast, final

from rlite.compiled import ccall, cclass, cfunc
from rlite.engine.core.state import EVAL, InternalCall, running_state
from rlite.engine.jumps import Unwind
from rlite.engine.stack import too_deep
from rlite.values.core.attributes import class_of
from rlite.values.core.constructors import shared_texts
from rlite.values.core.environments import Environment
from rlite.values.core.vectors import List
from rlite.values.errors import ENCLOSING_CALL, UNKNOWN_CALL, InternalError, RError


@final
@cclass
class Handler:
    condition_class: str
    respond: Any  # called with the condition; if None, the handler leaves for its `catching`
    below: int  # how many handlers stay active while it runs

    def __init__(self, condition_class: str, respond: Any, below: int) -> None:
        self.condition_class, self.respond, self.below = condition_class, respond, below


def make_condition(message: str, call: Any, *classes: str) -> List:
    attrs = {"names": shared_texts("message", "call"), "class": shared_texts(*classes, "condition")}
    return List([message, call], attrs)


@ccall
def signal(condition: Any) -> None:
    state = running_state()
    handlers, classes = state.handlers, class_of(condition)
    try:
        for at in range(len(handlers) - 1, -1, -1):
            handler: Handler = handlers[at]
            if handler.condition_class in classes:
                if handler.respond is None:
                    raise Unwind(handler, condition)
                state.handlers = handlers[: handler.below]
                handler.respond(condition)
    finally:
        state.handlers = handlers


def catching(run: Any, *classes: str) -> tuple[int | None, Any]:
    """`(None, value)`, or `(index of the class, condition)` if `run` signals one of these."""
    state = running_state()
    outer = state.handlers
    own = [Handler(name, None, len(outer)) for name in classes]
    state.handlers = outer + tuple(own[::-1])
    try:
        try:
            return None, run()
        except Exception as error:  # one that no built-in or closure has signalled yet
            raise fail(error, enclosing_call(0)) from None
    except Unwind as jump:
        if jump.target not in own:
            raise
        return own.index(jump.target), jump.payload
    finally:
        state.handlers = outer


def _as_r_error(error: Exception) -> RError:
    if isinstance(error, RecursionError):
        return too_deep()
    if isinstance(error, MemoryError):
        return RError("cannot allocate memory for the result")
    if type(error).__name__ == "LinAlgError":  # by name, as numpy may not be loaded yet
        return RError(f"a matrix computation failed: {error}")
    if isinstance(error, OSError):
        where = f" '{error.filename}'" if error.filename else ""
        return RError(f"input or output failed{where}: {error.strerror or error}")
    if os.environ.get("RLITE_DEBUG"):
        import traceback

        traceback.print_exception(error)
    return InternalError(error)


def is_unexplained(error: Exception) -> bool:
    """Whether this is a slip in Python code that R code has not been told of yet."""
    if isinstance(error, InternalError):
        return error.condition is None
    slips = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
    return isinstance(error, slips)


@ccall
def fail(error: Any, call: Any) -> Any:
    """Attribute an error to `call` and show it to the handlers. Returns what to raise next."""
    if isinstance(error, BrokenPipeError):
        return error
    failure = error if isinstance(error, RError) else _as_r_error(error)
    if failure.condition is not None or type(call) is InternalCall:
        return failure
    if isinstance(failure, InternalError):
        cast(Any, running_state()).note_fault(failure)
    if failure.call is UNKNOWN_CALL:
        failure.call = call
    elif failure.call is ENCLOSING_CALL:
        failure.call = enclosing_call(0)
    failure.condition = make_condition(failure.message, failure.call, *failure.classes, "error")
    signal(failure.condition)
    failure.stack = [running.call for running in running_state().activations()]
    return failure


@cfunc
def r_error(message: str, call: Any) -> Any:
    """An error that has been signalled, to be raised."""
    return fail(RError(message, call), call)


@ccall
def running_call() -> Any:
    """The call that is being evaluated."""
    running = running_state().top
    while running is not None and type(running.written) is InternalCall:
        running = running.below
    return None if running is None else running.call


@ccall
def enclosing_call(skip: int = 0) -> Any:
    """The innermost call that GNU R has a frame for, after skipping some calls."""
    running = running_state().top
    while running is not None:
        if type(running.written) is not InternalCall:
            if skip <= 0 and running.kind <= EVAL:
                return running.call
            skip -= 1
        running = running.below
    return None


@ccall
def call_of(env: Environment) -> Any:
    """The running call whose frame this is, or None."""
    running = running_state().activation_of(env)
    return None if running is None else running.call


@ccall
def calling_env(env: Environment, generations: int) -> Any:
    """`parent.frame(generations)`, as code in `env` sees it."""
    state = running_state()
    running = state.top
    while running is not None:
        if running.own_frame is env:
            env = running.env if running.caller is None else running.caller
            generations -= 1
            if generations == 0:
                return env
        running = running.below
    return state.global_env


def missing_argument(name: str, env: Environment | None = None) -> RError:
    message = f'argument "{name}" is missing, with no default'
    call = UNKNOWN_CALL if env is None else call_of(env)
    return RError(message, call, classes=("evalError", "missingArgError"))
