"""Symbolic derivatives."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Callable
from typing import Any

from rlite.engine import Ignored, builtin, evaluate, invoke
from rlite.engine.calling import parse_cached
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    Call,
    Expression,
    Function,
    Pairlist,
    RError,
    Symbol,
    Value,
    as_string,
    as_strings,
    character,
    is_character,
    is_logical,
    is_numeric,
    length,
    make_call,
    type_of,
    unbox,
)


def _is(expr: Value, number: float) -> bool:
    return type(expr) in (float, int) and expr == number


def _negated(expr: Value) -> Any:
    """What a unary minus applies to; None for any other expression."""
    return (
        expr.args[0]
        if isinstance(expr, Call) and expr.head == "-" and len(expr.args) == 1
        else None
    )


def _minus(a: Value) -> Value:
    return 0.0 if _is(a, 0) else make_call("-", a) if _negated(a) is None else _negated(a)


def _sum(a: Value, b: Value) -> Value:
    if _is(a, 0) or _is(b, 0):
        return b if _is(a, 0) else a
    if _negated(a) is not None:
        return _difference(b, _negated(a))
    return make_call("+", a, b) if _negated(b) is None else _difference(a, _negated(b))


def _difference(a: Value, b: Value) -> Value:
    if _is(a, 0) or _is(b, 0):
        return a if _is(b, 0) else _minus(b)
    if _negated(a) is not None:
        return _minus(_sum(_negated(a), b))
    return make_call("-", a, b) if _negated(b) is None else make_call("+", a, _negated(b))


def _product(a: Value, b: Value, operator: str = "*") -> Value:
    if _is(a, 0) or (_is(b, 0) and operator == "*"):
        return 0.0
    if _is(b, 1) or (_is(a, 1) and operator == "*"):
        return a if _is(b, 1) else b
    if _negated(a) is not None:
        return _minus(_product(_negated(a), b, operator))
    return (
        make_call(operator, a, b)
        if _negated(b) is None
        else _minus(_product(a, _negated(b), operator))
    )


def _quotient(a: Value, b: Value) -> Value:
    return _product(a, b, "/")


def _power(a: Value, b: Value) -> Value:
    return 1.0 if _is(b, 0) else 0.0 if _is(a, 0) else a if _is(b, 1) else make_call("^", a, b)


_BUILDERS: dict[str | None, Callable[..., Value]] = {
    "*": _product,
    "/": _quotient,
    "+": _sum,
    "^": _power,
}
# The derivative of f(u), where du is that of u.
_RULES = {
    "exp": "exp(u) * du", "log": "du / u", "sin": "cos(u) * du", "cos": "-(sin(u) * du)",
    "tan": "du / cos(u)^2", "sinh": "cosh(u) * du", "cosh": "sinh(u) * du", "tanh": "du / cosh(u)^2",
    "asin": "du / sqrt(1 - u^2)", "acos": "-(du / sqrt(1 - u^2))", "atan": "du / (1 + u^2)",
    "pnorm": "dnorm(u) * du", "dnorm": "-(u * (dnorm(u) * du))", "lgamma": "du * digamma(u)",
    "gamma": "du * (gamma(u) * digamma(u))", "digamma": "du * trigamma(u)",
    "trigamma": "du * psigamma(u, 2L)", "log1p": "du / (1 + u)", "expm1": "exp(u) * du",
    "log2": "du / (u * log(2))", "log10": "du / (u * log(10))", "sinpi": "cospi(u) * (pi * du)",
    "cospi": "-(sinpi(u) * (pi * du))", "tanpi": "pi * du / cospi(u)^2",
    "factorial": "du * (factorial(u) * digamma(u + 1L))", "lfactorial": "du * digamma(u + 1L)",
}  # fmt: skip


def _filled(rule: Value, u: Value, du: Value) -> Value:
    if not isinstance(rule, Call):
        return u if rule is Symbol("u") else du if rule is Symbol("du") else rule
    args = [_filled(arg, u, du) for arg in rule.args]
    if rule.head in ("(", "-"):
        return (
            args[0] if rule.head == "(" else _minus(*args) if len(args) == 1 else _difference(*args)
        )
    return _BUILDERS[rule.head](*args) if rule.head in _BUILDERS else Call(rule.fn, args)


def _power_rule(u: Value, v: Value, du: Value, dv: Value) -> Value:
    if isinstance(v, float | int):
        return _product(v, _product(du, _power(u, v - 1.0)))
    by_base = _product(_power(u, _difference(v, 1.0)), _product(v, du))
    return _sum(by_base, _product(_power(u, v), _product(make_call("log", u), dv)))


def derivative(expr: Value, name: Symbol) -> Value:
    if not isinstance(expr, Call):
        return float(expr is name)
    head, count = expr.head, len(expr.args)
    if not count or head not in (*_RULES, *_BUILDERS, "(", "-", "sqrt", "psigamma"):
        raise RError(f"Function '{deparse(expr.fn)}' is not in the derivatives table")
    u, du = expr.args[0], derivative(expr.args[0], name)
    if head in _RULES:
        if count > 1:
            advice = ";\n  maybe use log(x,a) = log(x)/log(a)" * (head == "log")
            raise RError(f"only single-argument calls to {head}() are supported{advice}")
        return _filled(parse_cached(_RULES[head]), u, du)
    if head == "psigamma":
        order = expr.args[1] if count > 1 else 0
        return _product(
            du,
            make_call(
                head, u, int(order) + 1 if isinstance(order, float | int) else _sum(order, 1.0)
            ),
        )
    if count == 1:
        return _minus(du) if head == "-" else _power_rule(u, 0.5, du, 0.0) if head == "sqrt" else du
    v, dv = expr.args[1], derivative(expr.args[1], name)
    if head == "*":
        return _sum(_product(du, v), _product(u, dv))
    if head == "/":
        return _difference(_quotient(du, v), _quotient(_product(u, dv), _power(v, 2.0)))
    return (
        _power_rule(u, v, du, dv)
        if head == "^"
        else _sum(du, dv)
        if head == "+"
        else _difference(du, dv)
    )


def _strength(expr: Value) -> int:
    """How tightly the outermost operator binds."""
    if _negated(expr) is not None:
        return 3
    return (
        {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}.get(expr.head or "", 5)
        if isinstance(expr, Call)
        else 5
    )


def _parenthesised(expr: Value) -> Value:
    """With the calls to `(` that parsing its text would give."""
    if not isinstance(expr, Call):
        return expr
    own, args = _strength(expr), list(map(_parenthesised, expr.args))
    needed = {1: (1, 2), 2: (2, 3), 3: (3,), 4: (5, 3)}.get(own, [0] * len(args))
    wrapped = [
        make_call("(", arg) if _strength(arg) < least else arg
        for arg, least in zip(args, needed, strict=False)
    ]
    return Call(expr.fn, wrapped, expr.names)


@builtin("D(expr, name)")
def differentiate(expr: Value, name: Value) -> Value:
    """The derivative of an expression with respect to one variable.

    > D(quote(x^2 + sin(x)), "x")
    2 * x + cos(x)
    """
    expr = expr.data[0] if isinstance(expr, Expression) else expr
    if not is_character(name) or not length(name):
        raise RError("variable must be a character string")
    if not (isinstance(expr, Call | Symbol) or is_numeric(expr) or is_logical(expr)):
        raise RError(f"'expr' must be an expression or call, not type '{type_of(expr)}'")
    return _parenthesised(derivative(unbox(expr), Symbol(as_string(name))))


def _shared(results: list[Value], tag: str) -> tuple[list[Value], list[Value]]:
    """Assignments for the calls that occur more than once, and the results in terms of them."""
    numbered: dict[tuple[Any, ...], Symbol] = {}

    def named(expr: Value) -> Value:
        if not isinstance(expr, Call):
            return expr
        if expr.head == "(":
            return named(expr.args[0])
        return numbered.setdefault(
            (expr.fn, *map(named, expr.args)), Symbol(f"{tag}{len(numbered) + 1}")
        )

    results = list(map(named, results))
    uses = collections.Counter(itertools.chain(results, *numbered))
    inlined: dict[Value, Value] = {}
    assignments: list[Value] = []
    for (function, *args), name in numbered.items():
        call = Call(function, [inlined.get(arg, arg) for arg in args])
        if uses[name] > 1:
            assignments.append(make_call("<-", name, call))
        else:
            inlined[name] = call
    return assignments, [inlined.get(result, result) for result in results]


def _code(expr: Value, names: list[str], tag: str, hessian: bool) -> Call:
    places: list[tuple[str, ...]] = []
    results = [expr]
    for at, name in enumerate(names):
        slope = derivative(expr, Symbol(name))
        others = names[at:] if hessian and not isinstance(slope, float) else []
        places += [(name,), *((name, other) for other in others)]
        results += [slope, *(derivative(slope, Symbol(other)) for other in others)]
    lines, (value, *slopes) = _shared(results, tag)
    lines.append(make_call("<-", Symbol(".value"), value))
    arrays = (
        {"gradient": Symbol(".grad"), "hessian": Symbol(".hessian")}
        if hessian
        else {"gradient": Symbol(".grad")}
    )
    for rank, array in enumerate(arrays.values(), 1):
        shape = make_call("c", make_call("length", Symbol(".value")), *[len(names)] * rank)
        lines.append(
            make_call(
                "<-",
                array,
                make_call(
                    "array", 0.0, shape, make_call("list", None, *[make_call("c", *names)] * rank)
                ),
            )
        )
    for place, slope in zip(places, slopes, strict=True):
        for cell in dict.fromkeys((place[::-1], place)):
            slope = make_call(
                "<-", make_call("[", list(arrays.values())[len(place) - 1], MISSING, *cell), slope
            )
        lines.append(slope)
    lines += [
        make_call("<-", make_call("attr", Symbol(".value"), name), array)
        for name, array in arrays.items()
    ]
    return make_call("{", *lines, Symbol(".value"))


@builtin(
    'deriv(expr, namevec, function.arg = NULL, tag = ".expr", hessian = FALSE, ...)', dispatch=True
)
@builtin(
    'deriv3(expr, namevec, function.arg = NULL, tag = ".expr", hessian = TRUE, ...)', dispatch=True
)
def deriv(
    expr: Value, variables: Value, arguments: Value, tag: str, hessian: bool, _dots: Ignored
) -> Value:
    """Code for an expression and its gradient, as a function if `function.arg` names its formals."""
    if not is_character(variables) or not length(variables):
        raise RError("invalid variable names")
    expr = expr.data[0] if isinstance(expr, Expression) else expr
    expr = expr.args[-1] if isinstance(expr, Call) and expr.head == "~" else unbox(expr)
    body = _parenthesised(_code(expr, as_strings(variables), tag, hessian))
    arguments = variables if unbox(arguments) is True else arguments
    if isinstance(arguments, Function):
        formals = invoke("formals", arguments)
    elif is_character(arguments):
        formals = Pairlist(
            [MISSING] * length(arguments), {"names": character(as_strings(arguments))}
        )
    else:
        return Expression([body])
    return evaluate(make_call("function", formals, body), invoke("globalenv"))
