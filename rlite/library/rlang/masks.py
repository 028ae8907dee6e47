"""A data mask is an environment of columns, put in front of a quosure's own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rlite.engine import Ignored, Promise, builtin, current, evaluate, variable
from rlite.engine.builtins import SpecialCode
from rlite.library.rlang.conditions import abort
from rlite.library.rlang.quosures import Quosure, as_quosure, is_quosure
from rlite.values import (
    EMPTY_ENV,
    Call,
    Environment,
    Foreign,
    List,
    Symbol,
    Value,
    Vector,
    as_string,
    box,
    coerce,
    is_character,
    length,
    names_of,
)
from rlite.values.core.constructors import shared_texts
from rlite.values.core.objects import Builtin

_OWNER = ".__tidyeval_data_mask__."
_DATA_PRONOUN = {"class": shared_texts("rlang_data_pronoun")}
_ENV_PRONOUN = {"class": shared_texts("rlang_ctxt_pronoun")}


def _tilde(call: Call, env: Environment) -> Value:
    """Within a mask, a quosure evaluates itself; any other formula stays one."""
    if is_quosure(call):
        columns: Any = env.lookup(_OWNER)
        return _evaluate_nested(as_quosure(call, env), columns)
    if call.attrs and ".Environment" in call.attrs:
        return call
    attrs = {"class": shared_texts("formula"), ".Environment": env}
    return Call(call.fn, call.args, call.names, attrs)


_TILDE = Builtin(SpecialCode("`~`(...)", _tilde, __name__))


def _evaluate(quosure: Quosure, columns: Any) -> Any:
    expr, env = quosure
    if type(expr) is not Call and not isinstance(expr, Symbol):
        return expr
    outer: Any = env
    while outer is not None and not outer.is_watched:
        if outer is columns:  # it was written inside this very mask
            return evaluate(expr, env)
        outer = outer.parent
    columns.parent.parent = current().base_env if env is EMPTY_ENV else env
    return evaluate(expr, Environment(columns))


def _evaluate_nested(quosure: Quosure, columns: Any) -> Any:
    before = columns.parent.parent
    try:
        return _evaluate(quosure, columns)
    finally:
        columns.parent.parent = before


class Mask:
    """Columns, then the pronouns, then the environment of whichever quosure is being evaluated."""

    __slots__ = ("columns",)

    def __init__(self, columns: Mapping[str, Any]) -> None:
        session = current()
        session.namespace("rlang")  # for the pronouns' methods
        pronouns = Environment(session.global_env)
        self.columns = Environment(pronouns, columns)
        pronouns.set("~", _TILDE)
        pronouns.set(".data", List([self.columns], _DATA_PRONOUN))
        pronouns.set(".env", List([pronouns], _ENV_PRONOUN))
        pronouns.set(_OWNER, self.columns)

    def evaluate(self, quosure: Quosure) -> Any:
        return _evaluate(quosure, self.columns)

    def enclosing(self, env: Environment) -> Environment:
        """The mask as an environment in front of `env`."""
        pronouns: Any = self.columns.parent
        pronouns.parent = env
        return self.columns


def mask_of(data: Any) -> Mask:
    if isinstance(data, Mapping):
        return Mask(data)
    data = box(data)
    if isinstance(data, Foreign) and isinstance(data.target, Mask):
        return data.target
    if isinstance(data, Environment):
        return Mask(dict(data.vars.items()))
    if data is None or (isinstance(data, Vector) and not len(data)):
        return Mask({})
    if not isinstance(data, Vector) or names_of(data) is None:
        abort("`data` must be a data frame, a named list or an environment.")
    pairs = zip((names_of(data) or []), coerce(data, List).data, strict=True)
    return Mask({name: column for name, column in reversed(list(pairs)) if name})


def eval_tidy(quosure: Quosure, data: Any = None) -> Any:
    return mask_of(data).evaluate(quosure)


def _pronoun_env(pronoun: Value, which: str) -> Environment:
    if not (
        isinstance(pronoun, List) and len(pronoun) and isinstance(pronoun.data[0], Environment)
    ):
        abort(f"Can't subset `{which}` outside of a data mask context.")
    return pronoun.data[0]


def _subscript(name: Value, which: str) -> str:
    if not is_character(name) or length(name) != 1:
        abort(f"Must subset the {which} pronoun with a string.")
    return as_string(name)


@builtin("`[[.rlang_data_pronoun`(x, i, ...)")
def data_element(x: Value, name: Value, _dots: Ignored) -> Value:
    """The column of this name."""
    columns, text = _pronoun_env(x, ".data"), _subscript(name, "data")
    if text not in columns.vars:
        abort(
            f"Column `{text}` not found in `.data`.",
            classes=("rlang_error_data_pronoun_not_found",),
        )
    return columns.get(text)


@builtin("`$.rlang_data_pronoun`(x, name)")
def data_member(x: Value, name: Promise) -> Value:
    """The column of this name."""
    return data_element(x, as_string(name.expr), None)


@builtin("`[[.rlang_ctxt_pronoun`(x, i, ...)")
def env_element(x: Value, name: Value, _dots: Ignored) -> Value:
    """The variable of this name, whatever columns there are."""
    return (_pronoun_env(x, ".env").parent or EMPTY_ENV).lookup(_subscript(name, "context"))


@builtin("`$.rlang_ctxt_pronoun`(x, name)")
def env_member(x: Value, name: Promise) -> Value:
    """The variable of this name, whatever columns there are."""
    return env_element(x, as_string(name.expr), None)


@variable(".data")
def data_pronoun() -> Value:
    """Within a data-masking function, `.data$x` is the column `x` and never a variable."""
    return List([], _DATA_PRONOUN)


@variable(".env")
def env_pronoun() -> Value:
    """Within a data-masking function, `.env$x` is the variable `x` and never a column."""
    return List([], _ENV_PRONOUN)
