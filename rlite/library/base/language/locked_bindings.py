"""Locked and active bindings."""

from __future__ import annotations

from rlite.engine import Invisible, apply_function, builtin
from rlite.values import Environment, Function, RError, Value
from rlite.values.core.environments import Delayed


class ActiveBinding(Delayed):
    is_active = True

    def __init__(self, function: Function) -> None:
        self.function = function

    def force(self) -> Value:
        return apply_function(self.function, ())

    def assign(self, value: Value) -> None:
        apply_function(self.function, (value,))


def _bound(name: str, env: Environment) -> str:
    if name not in env.vars:
        raise RError(f'no binding for "{name}"')
    return name


@builtin("lockEnvironment(env, bindings = FALSE)")
def lock_environment(env: Environment, bindings: bool) -> Invisible:
    """Forbid adding and removing variables, and with `bindings` also changing them."""
    env.seal()
    for name in env.vars if bindings else ():
        env.set_locked(name, True)
    return Invisible()


@builtin("environmentIsLocked(env)")
def environment_is_locked(env: Environment) -> Value:
    """Whether variables can no longer be added or removed."""
    return env.is_sealed


@builtin("lockBinding(sym, env)")
def lock_binding(name: str, env: Environment) -> Invisible:
    """Forbid changing a variable."""
    env.set_locked(_bound(name, env), True)
    return Invisible()


@builtin("unlockBinding(sym, env)")
def unlock_binding(name: str, env: Environment) -> Invisible:
    """Allow changing a variable again."""
    env.set_locked(_bound(name, env), False)
    return Invisible()


@builtin("bindingIsLocked(sym, env)")
def binding_is_locked(name: str, env: Environment) -> Value:
    """Whether a variable can no longer be changed."""
    return env.is_locked(_bound(name, env))


@builtin("makeActiveBinding(sym, fun, env)")
def make_active_binding(name: str, function: Function, env: Environment) -> Invisible:
    """Bind a name to a function that is called whenever the name is read or assigned."""
    binding = env.vars.get(name)
    if name not in env.vars:
        env.set(name, ActiveBinding(function))
    elif not isinstance(binding, ActiveBinding):
        raise RError("symbol already has a regular binding")
    elif env.is_locked(name):
        raise RError("cannot change active binding if binding is locked")
    else:
        binding.function = function
    return Invisible()


@builtin("bindingIsActive(sym, env)")
def binding_is_active(name: str, env: Environment) -> Value:
    """Whether a name is bound to a function that computes it."""
    return isinstance(env.vars[_bound(name, env)], ActiveBinding)


@builtin("activeBindingFunction(sym, env)")
def active_binding_function(name: str, env: Environment) -> Value:
    """The function behind an active binding."""
    if not binding_is_active(name, env):
        raise RError(f'no active binding for "{name}"')
    return env.vars[name].function
