"""The `~` operator, and the names that an expression mentions."""

from __future__ import annotations

from collections.abc import Iterator

from rlite.engine import builtin, current, special
from rlite.values import (
    MISSING,
    Call,
    Environment,
    Expression,
    RError,
    Symbol,
    Value,
    character,
    is_object,
)

_FORMULA = character(["formula"])


def formula_in(call: Call, env: Value) -> Call:
    """A call to `~` as a formula whose variables are looked up in `env`."""
    if not isinstance(call, Call):
        raise RError("invalid formula")
    attrs = {"class": _FORMULA} if env is None else {"class": _FORMULA, ".Environment": env}
    return Call(call.fn, call.args, call.names, attrs)


@special("`~`(y, model)")
def tilde(call: Call, env: Environment) -> Value:
    """Make a formula: both sides stay unevaluated, and remember where they were written.

    > class(y ~ x + z)
    [1] "formula"
    """
    current().visible = True
    return call if is_object(call) else formula_in(call, env)


def names_in(expr: Value, *, functions: bool = False) -> Iterator[str]:
    """The names in an expression from left to right, with repeats."""
    pending = [expr]
    while pending:
        item = pending.pop()
        if isinstance(item, Call):
            pending += reversed((item.fn, *item.args) if functions else item.args)
        elif isinstance(item, Expression):
            pending += reversed(item.data)
        elif isinstance(item, Symbol) and item is not MISSING:
            yield item.name


@builtin("all.names(expr, functions = TRUE, max.names = -1L, unique = FALSE)")
def all_names(expr: Value, functions: bool, max_names: int, unique: bool) -> Value:
    """List every name in an expression, those of functions included."""
    found = names_in(expr, functions=functions)
    names = list(dict.fromkeys(found) if unique else found)
    return character(names if max_names < 0 else names[:max_names])


@builtin("all.vars(expr, functions = FALSE, max.names = -1L, unique = TRUE)")
def all_vars(expr: Value, functions: bool, max_names: int, unique: bool) -> Value:
    """List the variables that an expression or a formula mentions.

    > all.vars(log(y) ~ a * b + I(a^2))
    [1] "y" "a" "b"
    """
    return all_names(expr, functions, max_names, unique)
