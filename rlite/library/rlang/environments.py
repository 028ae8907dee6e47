"""Making environments, reading and setting their variables, and finding those of running calls."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, LazyDots, alias, builtin, current, invoke
from rlite.engine.core.signals import call_of, calling_env
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, described
from rlite.values import (
    EMPTY_ENV,
    MISSING,
    Environment,
    Function,
    List,
    Value,
    as_strings,
    attr,
    character,
    inherits,
    logical,
    make_list,
    names_of,
    with_class,
)


def _bind(env: Environment, names: Any, values: Any) -> Environment:
    for name, value in zip(names, values, strict=True):
        if not name:
            abort("Can't bind data because some elements are not named.")
        if not inherits(value, "rlang_zap"):
            env.set(name, value)
        elif name in env.vars:
            env.remove(name)
    return env


@builtin("env(...)")
def env(ctx: Context, dots: LazyDots) -> Value:
    """A new environment with these variables. An unnamed one is its parent."""
    given = dynamic_dots(dots)
    pairs = list(zip(given.names, given.values, strict=True))
    parents = [value for name, value in pairs if not name]
    if parents[1:] or (parents and not isinstance(parents[0], Environment)):
        abort("Expected 0 or 1 unnamed arguments, which must be an environment.")
    return Environment(
        parents[0] if parents else ctx.env, {name: value for name, value in pairs if name}
    )


@builtin("new_environment(data = list(), parent = empty_env())")
def new_environment(data: List | None = None, parent: Environment | None = None) -> Value:
    """A new environment with the variables in a named list."""
    data = data or List([])
    return _bind(Environment(parent or EMPTY_ENV), names_of(data) or [""] * len(data), data.data)


@builtin("as_environment(x, parent = NULL)")
def as_environment(x: Value, parent: Environment | None) -> Value:
    """A named list as an environment."""
    return x if isinstance(x, Environment) else new_environment(invoke("as.list", x), parent)


@builtin("current_env()")
def current_env(ctx: Context) -> Value:
    """The environment that this is called in."""
    return ctx.env


@builtin("caller_env(n = 1)")
def caller_env(ctx: Context, generations: int) -> Value:
    """The environment that the running function was called from, or `n` calls further up."""
    return calling_env(ctx.env, generations) if generations > 0 else ctx.env


@builtin("current_call()")
def current_call(ctx: Context) -> Value:
    """The call of the running function."""
    return call_of(ctx.env)


@builtin("caller_call(n = 1)")
def caller_call(ctx: Context, generations: int) -> Value:
    """The call of the function that called the running one."""
    return call_of(calling_env(ctx.env, generations) if generations > 0 else ctx.env)


@builtin("global_env()")
def global_env() -> Value:
    """The workspace."""
    return current().global_env


@builtin("base_env()")
def base_env() -> Value:
    """The environment of the base package."""
    return current().base_env


@builtin("empty_env()")
def empty_env() -> Value:
    """The environment that has no variables and no parent."""
    return EMPTY_ENV


@builtin("ns_env(x)")
def ns_env(package: str) -> Value:
    """The namespace of a package."""
    return invoke("asNamespace", package)


@builtin("get_env(env, default = NULL)")
def get_env(x: Value, default: Value) -> Value:
    """The environment of a function, formula or quosure."""
    found = (
        invoke("environment", x)
        if isinstance(x, Function)
        else x
        if isinstance(x, Environment)
        else attr(x, ".Environment")
    )
    return found or default or abort(f"Can't extract an environment from {described(x)}.")


alias("fn_env", "get_env")


@builtin("set_env(env, new_env = caller_env())")
def set_env(ctx: Context, x: Value, new: Environment | None = None) -> Value:
    """A function or formula with another environment."""
    return invoke("environment<-", x, new or ctx.env)


@builtin("env_parent(env = caller_env(), n = 1)")
def env_parent(ctx: Context, start: Environment | None = None, generations: int = 1) -> Value:
    """The parent of an environment, or the one `n` steps up."""
    found = start or ctx.env
    for _ in range(generations):
        found = found.parent or abort("The empty environment has no parent.")
    return found


@builtin("env_clone(env, parent = env_parent(env))")
def env_clone(source: Environment, parent: Environment | None = None) -> Value:
    """A new environment with the same variables."""
    return Environment(parent or source.parent or EMPTY_ENV, dict(source.vars.items()))


@builtin("env_names(env)")
def env_names(source: Environment) -> Value:
    """The names of all variables."""
    return character(source.vars.keys())


@builtin("env_has(env = caller_env(), nms, inherit = FALSE)")
def env_has(
    ctx: Context, source: Environment | None = None, names: Value = None, inherit: bool = False
) -> Value:
    """Whether each name is bound here, or with `inherit` in a parent."""
    home, texts = source or ctx.env, as_strings(names)
    return logical(
        np.array(
            [home.where(name) is not None if inherit else name in home.vars for name in texts], bool
        ),
        names=texts,
    )


@builtin("env_get(env = caller_env(), nm, default, inherit = FALSE)")
def env_get(
    ctx: Context,
    source: Environment | None = None,
    name: str = "",
    default: Value = MISSING,
    inherit: bool = False,
) -> Value:
    """The value of a variable, or `default` if there is none."""
    start = source or ctx.env
    home = start.where(name)
    if home is not None and (inherit or home is start):
        return home.get(name)
    return abort(f"Can't find `{name}` in environment.") if default is MISSING else default


@builtin("env_get_list(env = caller_env(), nms, default, inherit = FALSE)")
def env_get_list(
    ctx: Context,
    source: Environment | None = None,
    names: Value = None,
    default: Value = MISSING,
    inherit: bool = False,
) -> Value:
    """The values of several variables, as a named list."""
    texts = as_strings(names)
    return make_list([env_get(ctx, source, name, default, inherit) for name in texts], names=texts)


@builtin("env_bind(.env, ...)", visible=False)
def env_bind(target: Environment, dots: LazyDots) -> Value:
    """Set variables, or remove them with `zap()`. It gives what they were before."""
    given = dynamic_dots(dots)
    old = [target.get(name or "", with_class(List([]), "rlang_zap")) for name in given.names]
    _bind(target, given.names, given.values)
    return make_list(old, names=given.names)


@builtin("env_poke(env = caller_env(), nm, value)", visible=False)
def env_poke(
    ctx: Context, target: Environment | None = None, name: str = "", value: Value = None
) -> Value:
    """Set one variable. It gives what that was before."""
    old = (target or ctx.env).get(name, with_class(List([]), "rlang_zap"))
    _bind(target or ctx.env, [name], [value])
    return old


@builtin("env_unbind(env = caller_env(), nms)", visible=False)
def env_unbind(ctx: Context, target: Environment | None = None, names: Value = None) -> Value:
    """Remove variables."""
    texts = as_strings(names)
    return _bind(target or ctx.env, texts, [with_class(List([]), "rlang_zap")] * len(texts))
