"""Environments, their variables, and calls that are made from them."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, typed
from rlite.engine.core.dispatch import pass_on
from rlite.engine.core.shortcuts import binary, quaternary, unary
from rlite.engine.core.signals import calling_env
from rlite.engine.primitives.operands import flag_in
from rlite.values.core.environments import EMPTY_ENV, UNBOUND, Closure, Environment
from rlite.values.core.objects import MISSING
from rlite.values.short.shapes import DECLINED, lone_text


@cfunc
def _home(name: Any, given: Any, inherits: Any, caller: Any) -> Any:
    """The environment that binds the name, or None."""
    env, text = caller if given is MISSING else given, lone_text(name)
    if not text or not isinstance(env, Environment) or flag_in(inherits, 1) < 0:
        return DECLINED
    if inherits is False:
        return None if typed(Environment, env).slot(text) is UNBOUND else env
    return typed(Environment, env).where(text)


@cfunc
def _exists(name: Any, given: Any, inherits: Any, caller: Any) -> Any:
    home = _home(name, given, inherits, caller)
    return DECLINED if home is DECLINED else home is not None


@cfunc
def _get(name: Any, given: Any, inherits: Any, caller: Any) -> Any:
    home = _home(name, given, inherits, caller)
    if (
        home is DECLINED
        or home is None
        or typed(Environment, home).slot(lone_text(name)) is MISSING
    ):
        return DECLINED
    return typed(Environment, home).get(lone_text(name))


@cfunc
def _get_or(name: Any, given: Any, inherits: Any, fallback: Any) -> Any:
    if _home(name, given, inherits, None) is None:
        return None if fallback is MISSING else fallback
    return _get(name, given, inherits, None)


@cfunc
def _assign(name: Any, value: Any, given: Any, caller: Any) -> Any:
    env, text = caller if given is MISSING else given, lone_text(name)
    if not text or not isinstance(env, Environment) or value is MISSING:
        return DECLINED
    typed(Environment, env).bind(text, value, False)
    return value


@cfunc
def _new_env(parent: Any, caller: Any, hashed: Any, capacity: Any) -> Any:
    if capacity is not MISSING or (hashed is not MISSING and hashed is not True):
        return DECLINED
    parent = caller if parent is MISSING else parent
    return Environment(parent) if isinstance(parent, Environment) else DECLINED


@cfunc
def _environment(function: Any, caller: Any) -> Any:
    if function is MISSING:
        return caller
    return typed(Closure, function).env if type(function) is Closure else DECLINED


@cfunc
def _empty_env(_caller: Any) -> Any:
    return EMPTY_ENV


@cfunc
def _parent_frame(caller: Any) -> Any:
    return calling_env(caller, 1)


@cfunc
def _next_method(caller: Any) -> Any:
    return pass_on(caller, None, None)


quaternary("exists", _exists, "x envir|where inherits @env")
quaternary("get", _get, "x envir|pos inherits @env")
quaternary("get0", _get_or, "x envir inherits ifnotfound")
quaternary("assign", _assign, "x value envir|pos @env")
quaternary("new.env", _new_env, "parent @env hash size")
binary("environment", _environment, "fun @env")
unary("emptyenv", _empty_env, "@env")
unary("parent.frame", _parent_frame, "@env")
unary("NextMethod", _next_method, "@env")
