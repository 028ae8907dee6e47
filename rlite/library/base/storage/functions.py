"""Library functions inside saved values, which each R must be able to call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlite.engine import current, invoke
from rlite.engine.builtins import declarations
from rlite.engine.core.closures import make_closure
from rlite.engine.packages import SearchEnvironment
from rlite.toolkit.catalog import package_of
from rlite.values import (
    DOTS,
    MISSING,
    Call,
    Closure,
    Expression,
    Function,
    List,
    Pairlist,
    Symbol,
    Value,
    character,
    is_call_to,
    make_call,
    old_class,
    unbox,
    unsupported,
)
from rlite.values.core.objects import Builtin

_FAMILIES = (
    "gaussian", "binomial", "poisson", "Gamma", "inverse.gaussian", "quasibinomial", "quasipoisson",
)  # fmt: skip
_LINKS = ("identity", "log", "logit", "probit", "cloglog", "cauchit", "sqrt", "inverse", "1/mu^2")


def _forwarder(target: Call) -> Closure:
    formals = Pairlist([MISSING], {"names": character(["..."])})
    return make_closure(formals, Call(target, (DOTS,)), current().library_env)


def stand_in(function: Builtin) -> Closure:
    """`function(...) package:::name(...)`, which GNU R can run and rlite recognises."""
    code = function.code
    if code.name not in declarations.get(code.module, {}):
        unsupported(f"saving the function {code.name}")
    target = make_call(":::", Symbol(package_of(code.module)), Symbol(code.name))
    closure = _forwarder(target)
    closure.attrs = function.attrs
    return closure


def _compiled_routines(expr: Value) -> Iterator[str]:
    """The names in `.Internal(name(...))` and `.Call(C_name, ...)`."""
    if isinstance(expr, Call):
        first = expr.args[0] if expr.args else None
        if expr.head == ".Internal" and isinstance(first, Call) and first.head:
            yield first.head
        elif expr.head in (".Call", ".External") and isinstance(first, Symbol):
            yield first.name.removeprefix("C_")
        for arg in expr.args:
            yield from _compiled_routines(arg)


def library_counterpart(closure: Closure) -> Function | None:
    """The library function behind a stand-in, or behind one of GNU R's that calls compiled code."""
    if not isinstance(closure.env, SearchEnvironment):
        return None
    session, body = current(), closure.code.body
    if isinstance(body, Call) and body.args == (DOTS,) and is_call_to(body.fn, ":::"):
        package, name = (symbol.name for symbol in body.fn.args)  # type: ignore[union-attr]
        found = session.library_function(f"{package}::{name}")
        return found.code.with_attrs(closure.attrs) if found and closure.attrs else found
    for name in _compiled_routines(body):
        found = session.library_function(name)
        if found and found.code.parameters == closure.code.parameters:
            return found
    return None


def _standard_family(value: Any) -> tuple[str, str] | None:
    if type(value) is not List or old_class(value) != ["family"]:
        return None
    family, link = unbox(value.get("family")), unbox(value.get("link"))
    return (family, link) if family in _FAMILIES and link in _LINKS else None


def working_family(value: Any) -> Value:
    """A standard glm family is made afresh, since its functions call the insides of another R."""
    names = _standard_family(value)
    return invoke(*names) if names else value


def portable_family(value: Any) -> Any:
    """A standard glm family whose functions ask the R that runs them for its own."""
    names = _standard_family(value)
    if names is None:
        return value
    family = Call(make_call("::", Symbol("stats"), Symbol(names[0])), names[1:])

    def portable(name: str, part: Value) -> Value:
        own = make_call("$", family, Symbol(name))
        if isinstance(part, Function):
            return _forwarder(own)
        return Expression([make_call("eval", own)]) if isinstance(part, Expression | Call) else part

    return List([portable(name, part) for name, part in value.items()], value.attrs)
