"""The forms in which a built-in can ask for its arguments, named by its Python annotations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from rlite.engine.core.variables import find_function
from rlite.syntax import deparse
from rlite.values import (
    Atomic,
    Call,
    Character,
    Environment,
    Function,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    Vector,
    as_flag,
    as_int,
    as_number,
    as_string,
    box,
    type_of,
)
from rlite.values.formal import unwrapped

Choice: TypeAlias = str  # `match.arg` against the default in the signature
Ignored: TypeAlias = Any  # accepted, never evaluated, and known to have no effect on results
Unsupported: TypeAlias = Any  # refused by name, unless it is given its default


def match_function(value: Value, env: Environment) -> Function:
    """R's `match.fun`."""
    if isinstance(value, Function):
        return value
    if isinstance(value, str | Symbol) or (isinstance(value, Character) and len(value) == 1):
        return find_function(env, as_string(value))
    raise RError(f"'{deparse(value)}' is not a function, character or symbol")


def _of_kind(kind: type) -> Callable[[Value, str], Any]:
    def convert(value: Value, name: str) -> Any:
        boxed = box(value)
        if isinstance(boxed, kind):
            return boxed
        if boxed is None and issubclass(kind, Vector):
            return (List if kind is List else Logical).filled(0)
        raise RError(f"invalid '{name}' argument of type '{type_of(value)}'")

    return convert


# annotation -> (the type that needs no conversion, the conversion)
CONVERSIONS: dict[str, tuple[type | None, Callable[[Value, str], Any]]] = {
    "float": (float, as_number),
    "int": (int, as_int),
    "bool": (bool, as_flag),
    "str": (str, as_string),
    "Boxed": (None, lambda value, _name: box(value)),
    "Vector": (None, _of_kind(Vector)),
    "Atomic": (None, _of_kind(Atomic)),
    "List": (List, _of_kind(List)),
    "Call": (Call, _of_kind(Call)),
    "Environment": (Environment, lambda value, name: _of_kind(Environment)(unwrapped(value), name)),
}
