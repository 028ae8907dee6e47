"""Evaluating and naming the expressions in `aes`."""

from __future__ import annotations

import re
from typing import Any

from rlite.engine import closure, current, evaluate, match_function
from rlite.library.base.language.evaluation import list_environment
from rlite.syntax import deparse
from rlite.values import (
    Call,
    Environment,
    Function,
    List,
    Symbol,
    Value,
    as_string,
    attr,
    inherits,
    is_call_to,
)

X_AESTHETICS = ("x", "xmin", "xmax", "xend", "xintercept")
Y_AESTHETICS = ("y", "ymin", "ymax", "yend", "yintercept", "lower", "middle", "upper")
LEGEND_AESTHETICS = ("color", "fill", "alpha", "size", "shape", "linetype")
AESTHETICS = frozenset(
    (*X_AESTHETICS, *Y_AESTHETICS, *LEGEND_AESTHETICS, "group", "label", "weight", "sample", "z")
)
_DOTTED = re.compile(r"\.\.([a-zA-Z]+)\.\.")


def _plain(expr: Value) -> Value:
    """An expression without the marks that say its variables come from the statistic."""
    if isinstance(expr, Symbol):
        return Symbol(_DOTTED.sub(r"\1", expr.name))
    if not isinstance(expr, Call):
        return expr
    if is_call_to(expr, "after_stat", "stat"):
        return _plain(expr.args[0])
    return Call(expr.fn, [_plain(arg) for arg in expr.args], expr.names, expr.attrs)


def unquoted(expr: Value, env: Environment) -> Value:
    """Fill in `!!value`, and `{{ argument }}` with what the caller wrote for that argument."""
    if not isinstance(expr, Call):
        return expr
    inner = expr.args[0] if len(expr.args) == 1 else None
    if isinstance(inner, Call) and inner.head == expr.head and len(inner.args) == 1:
        if expr.head == "!":
            value = evaluate(inner.args[0], env)
            return value.args[-1] if inherits(value, "formula") else value
        if expr.head == "{" and isinstance(inner.args[0], Symbol):
            return evaluate(Call(Symbol("substitute"), inner.args), env)
    return Call(expr.fn, [unquoted(arg, env) for arg in expr.args], expr.names, expr.attrs)


def as_function(value: Value) -> Function:
    """A function, its name, or a formula in `.` or `.x`."""
    if not inherits(value, "formula"):
        return match_function(value, current().global_env)
    source = "function(x) eval(form[[2]], list(. = x, .x = x), environment(form))"
    return closure(source, form=value)


def is_computed(quoted: Call) -> bool:
    """Whether an aesthetic such as `after_stat(density)` or `..count..` needs the statistic."""
    return deparse(_plain(quoted)) != deparse(quoted)


def evaluated(quoted: Call, data: Value) -> Any:
    columns = data if isinstance(data, List) else List([])
    scope = list_environment(columns, attr(quoted, ".Environment"))
    scope.set(".data", columns)
    scope.set(".env", attr(quoted, ".Environment"))
    return evaluate(_plain(quoted.args[-1]), scope)


def makes_groups(quoted: Call) -> bool:
    """Whether an aesthetic turns the statistic's numbers into categories, as `factor(..x..)` does."""
    grouping = ("factor", "as.factor", "as.character", "cut", "<", ">", "<=", ">=", "==", "!=")
    return is_computed(quoted) and is_call_to(_plain(quoted.args[-1]), *grouping)


def default_label(quoted: Call) -> str:
    expr = _plain(quoted.args[-1])
    if isinstance(expr, Call) and is_call_to(expr, "[[", "$") and expr.args[0] is Symbol(".data"):
        key = expr.args[1]
        return as_string(key if expr.head == "$" else evaluate(key, attr(quoted, ".Environment")))
    return expr.name if isinstance(expr, Symbol) else deparse(expr)
