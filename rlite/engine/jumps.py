"""Transfers of control that are not errors."""

from __future__ import annotations

from typing import Any

from rlite.values import Environment, Value


class Jump(BaseException):
    pass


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
