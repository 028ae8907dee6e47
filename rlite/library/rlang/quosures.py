"""A quosure is code with the environment that it was written in. In R it is a one-sided formula."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlite.syntax import Style, deparse_lines
from rlite.values import (
    MISSING,
    Atomic,
    Call,
    Environment,
    Function,
    Symbol,
    Value,
    as_string,
    attr,
    box,
    inherits,
    is_call_to,
    is_character,
)
from rlite.values.core.constructors import shared_texts

TILDE = Symbol("~")
DATA = Symbol(".data")
_ELLIPSIS = Symbol("...")
_LABEL_WIDTH = 60
_WIDE = Style(cutoff=500)
_NARROW = Style(cutoff=_LABEL_WIDTH)
_OPERATORS = frozenset(
    [
        "+",
        "-",
        "*",
        "/",
        "^",
        "<",
        ">",
        "<=",
        ">=",
        "==",
        "!=",
        "&",
        "&&",
        "|",
        "||",
        "~",
        ":",
        "<-",
        "=",
        ":=",
    ]
)


class Quosure(NamedTuple):
    expr: Any
    env: Environment

    @property
    def label(self) -> str:
        return as_label(self.expr)

    @property
    def formula(self) -> Call:
        attrs = {"class": shared_texts("quosure", "formula"), ".Environment": self.env}
        return Call(TILDE, (self.expr,), None, attrs)

    @property
    def is_missing(self) -> bool:
        return self.expr is MISSING

    @property
    def is_null(self) -> bool:
        return self.expr is None


def is_quosure(value: Any) -> bool:
    return type(value) is Call and value.attrs is not None and inherits(value, "quosure")


def as_quosure(value: Any, env: Environment) -> Quosure:
    while is_quosure(value):
        value, env = value.args[0], attr(value, ".Environment")
    return Quosure(value, env)


def squashed(expr: Any) -> Any:
    """The code without the environments of the quosures in it."""
    if type(expr) is not Call:
        return expr
    if is_quosure(expr):
        return squashed(expr.args[0])
    return Call(squashed(expr.fn), [squashed(arg) for arg in expr.args], expr.names, expr.attrs)


def pronoun_column(expr: Any) -> str | None:
    """The `x` of `.data$x` or `.data[["x"]]`."""
    if not is_call_to(expr, "$", "[[") or len(expr.args) != 2 or expr.args[0] is not DATA:
        return None
    name = expr.args[1]
    is_text = is_character(name) and len(box(name)) == 1
    return as_string(name) if is_text or (expr.head == "$" and type(name) is Symbol) else None


def _is_operation(call: Call) -> bool:
    head = call.head or ""
    return len(call.args) == 2 and (head in _OPERATORS or head.startswith("%"))


def _call_label(call: Call) -> str:
    if _is_operation(call):
        whole = deparse_lines(call, _WIDE)
        if len(whole) == 1 and len(whole[0]) <= _LABEL_WIDTH:
            return whole[0]
        left, right = call.args
        for sides in ((left, _ELLIPSIS), (_ELLIPSIS, right), (_ELLIPSIS, _ELLIPSIS)):
            lines = deparse_lines(Call(call.fn, sides), _WIDE)
            if len(lines) == 1 and len(lines[0]) <= _LABEL_WIDTH:
                break
        return lines[0]
    lines = deparse_lines(call, _NARROW)
    if len(lines) == 1:
        return lines[0]
    if call.head == "function":
        return deparse_lines(Call(call.fn, (call.args[0], _ELLIPSIS)), _WIDE)[0]
    return "{ ... }" if call.head == "{" else deparse_lines(Call(call.fn, (_ELLIPSIS,)))[0]


def as_label(expr: Value) -> str:
    """A short name for code or for a value."""
    if type(expr) is Symbol:
        return expr.name
    expr = squashed(expr)
    if isinstance(expr, Symbol):
        return expr.name or "<empty>"
    if isinstance(expr, Call):
        return pronoun_column(expr) or _call_label(expr)
    value = box(expr)
    if value is None or (isinstance(value, Atomic) and len(value) == 1 and not value.attrs):
        return deparse_lines(value)[0]
    if isinstance(value, Function | Environment):
        return "<fn>" if isinstance(value, Function) else "<env>"
    from rlite.library.vctrs.types import type_abbreviation

    return f"<{type_abbreviation(value)}>"
