"""Errors and warnings, which any layer may raise, and the limits that guard memory."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any, NoReturn

MAX_VECTOR_LENGTH = 2**31 - 1

# The session that is running on this thread. Sessions share nothing; this only finds the right one.
running_session: ContextVar[Any] = ContextVar("running_session")

UNKNOWN_CALL: Any = object()  # blame the built-in that is running
ENCLOSING_CALL: Any = object()  # blame the function around it, as R does for coercion


class RError(Exception):
    """An R error. The engine fills in the call unless one (or None, for no call) is given."""

    def __init__(self, message: str, call: Any = UNKNOWN_CALL, *, classes: tuple[str, ...] = ()):
        super().__init__(message)
        self.message = message
        self.call = call
        self.classes = classes or ("simpleError",)
        self.condition: Any = None  # the R object, set once handlers have seen it
        self.stack: list[Any] = []  # the calls that were active, outermost first
        self.location: str | None = None  # "file:line" of the top-level expression
        self.hint: str | None = None  # advice of our own, kept out of the message that scripts see

    @property
    def callers(self) -> list[Any]:
        """The stack without the call of `stop`."""
        return self.stack[:-1] if self.stack and self.stack[-1].head == "stop" else self.stack


class InternalError(RError):
    """What R code sees of a Python exception that rlite did not expect."""

    def __init__(self, cause: Exception) -> None:
        problem = f"{type(cause).__name__}: {cause}"
        super().__init__(f"a fault in rlite stopped this call ({problem})", classes=("rliteFault",))
        self.hint = "The arguments may be ones that it cannot take; please report it in any case."
        self.__cause__ = cause


def warn(message: str, call: Any = UNKNOWN_CALL) -> None:
    """Signal an R warning from the function that is running."""
    running_session.get().warn(message, call)


def unsupported(feature: str) -> NoReturn:
    raise RError(f"rlite does not support {feature}")


def checked_length(size: float) -> int:
    """Refuse a vector that is too long before any memory is asked for."""
    if size > MAX_VECTOR_LENGTH:
        raise RError(
            f"cannot allocate a vector of {size:.0f} elements: rlite's limit is {MAX_VECTOR_LENGTH}"
        )
    return int(size)
