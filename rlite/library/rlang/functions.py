"""Short ways to write a function: `~ .x + 1`, a quosure or a name."""

from __future__ import annotations

from typing import Any

from rlite.engine import current, match_function
from rlite.engine.core.closures import ClosureCode
from rlite.library.rlang.conditions import abort, described
from rlite.library.rlang.masks import Mask
from rlite.library.rlang.quosures import is_quosure
from rlite.values import (
    MISSING,
    Call,
    Closure,
    Environment,
    Function,
    Pairlist,
    Symbol,
    attr,
    character,
    is_call_to,
    is_character,
    length,
)

_FORMALS = Pairlist(
    [MISSING, Symbol("..1"), Symbol("..2"), Symbol("..1")],
    {"names": character(["...", ".x", ".y", "."])},
)
_LAMBDA = {"class": character(["rlang_lambda_function", "function"])}


def lambda_body(value: Any) -> tuple[Any, Environment] | None:
    if not is_call_to(value, "~") or len(value.args) != 1:
        return None
    return value.args[0], attr(value, ".Environment") or current().global_env


def _holds_quosure(expr: Any) -> bool:
    return type(expr) is Call and (is_quosure(expr) or any(map(_holds_quosure, expr.args)))


def as_function(value: Any, env: Environment | None = None, arg: str = "x") -> Function:
    if isinstance(value, Function):
        return value
    if parts := lambda_body(value):
        body, home = parts
        if _holds_quosure(body) and home.where(".__tidyeval_data_mask__.") is None:
            home = Mask({}).enclosing(home)
        return Closure(ClosureCode(Call(Symbol("function"), (_FORMALS, body, None))), home, _LAMBDA)
    if is_character(value) and length(value) == 1:
        return match_function(value, env or current().global_env)
    kind = "a two-sided formula" if is_call_to(value, "~") else described(value)
    abort(f"Can't convert `{arg}`, {kind}, to a function.")
