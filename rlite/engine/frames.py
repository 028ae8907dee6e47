"""The environment of a running closure, and the jumps that leave one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rlite.values import Call, Closure, Environment, Value
from rlite.values.errors import running_session

if TYPE_CHECKING:
    from rlite.engine.dispatch import Dispatch
    from rlite.engine.matching import Match
    from rlite.engine.session import Session

current: Callable[[], Session] = running_session.get


class Frame(Environment):
    """An environment that also remembers the call that made it."""

    __slots__ = (
        "args",
        "call",
        "caller",
        "dispatch",
        "function",
        "match",
        "on_exit",
        "starts_segment",
    )
    __init__ = object.__init__  # type: ignore[assignment]  # the closure's entry fills the slots

    function: Closure
    call: Call
    caller: Environment
    dispatch: Dispatch | None
    match: Match
    args: tuple[Any, ...]  # as supplied: values or promises
    on_exit: list[Value] | None


class InternalCall(Call):
    """A call that the library made. Its errors are reported against the user's call instead."""

    __slots__ = ()


def call_of(env: Environment) -> Call | None:
    return env.call if isinstance(env, Frame) else None


class Jump(BaseException):
    """A transfer of control that is not an error."""


class Return(Jump):
    def __init__(self, env: Environment, value: Value) -> None:
        self.env, self.value = env, value


class LoopJump(Jump):
    def __init__(self, env: Environment, *, leaves: bool) -> None:
        self.env, self.leaves = env, leaves


class Unwind(Jump):
    """Carries a payload to the `tryCatch` or restart that is its target."""

    def __init__(self, target: object, payload: Any) -> None:
        self.target, self.payload = target, payload


class Quit(Jump):
    def __init__(self, status: int) -> None:
        self.status = status
