"""Locked and active bindings."""

from __future__ import annotations

from typing import Any

from rlite.engine import Invisible, apply_function, builtin
from rlite.values import Environment, Function, RError, Value
from rlite.values.objects import Delayed


class _Active(Delayed):
    def __init__(self, function: Function) -> None:
        self.function = function

    def force(self) -> Value:
        return apply_function(self.function, ())


class _GuardedVariables(dict[str, Any]):
    """Takes the place of an environment's plain dict, so that other environments pay nothing."""

    def __init__(self, variables: dict[str, Any]) -> None:
        super().__init__(variables)
        self.sealed = False
        self.locked: set[str] = set()

    def __setitem__(self, name: str, value: Any) -> None:
        if name in self.locked:
            raise RError(f"cannot change value of locked binding for '{name}'")
        if self.sealed and name not in self:
            raise RError("cannot add bindings to a locked environment")
        if isinstance(binding := self.get(name), _Active):
            apply_function(binding.function, (value,))
        else:
            super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if self.sealed:
            raise RError("cannot remove bindings from a locked environment")
        self.locked.discard(name)
        super().__delitem__(name)


def _guarded(env: Environment, name: str | None = None) -> _GuardedVariables:
    if name is not None and name not in env.vars:
        raise RError(f'no binding for "{name}"')
    if not isinstance(env.vars, _GuardedVariables):
        env.vars = _GuardedVariables(env.vars)
    return env.vars


@builtin("lockEnvironment(env, bindings = FALSE)")
def lock_environment(env: Environment, bindings: bool) -> Invisible:
    """Forbid adding and removing variables, and with `bindings` also changing them."""
    variables = _guarded(env)
    variables.sealed = True
    variables.locked.update(variables if bindings else ())
    return Invisible()


@builtin("environmentIsLocked(env)")
def environment_is_locked(env: Environment) -> Value:
    """Whether variables can no longer be added or removed."""
    return isinstance(env.vars, _GuardedVariables) and env.vars.sealed


@builtin("lockBinding(sym, env)")
def lock_binding(name: str, env: Environment) -> Invisible:
    """Forbid changing a variable."""
    _guarded(env, name).locked.add(name)
    return Invisible()


@builtin("unlockBinding(sym, env)")
def unlock_binding(name: str, env: Environment) -> Invisible:
    """Allow changing a variable again."""
    _guarded(env, name).locked.discard(name)
    return Invisible()


@builtin("bindingIsLocked(sym, env)")
def binding_is_locked(name: str, env: Environment) -> Value:
    """Whether a variable can no longer be changed."""
    return name in _guarded(env, name).locked


@builtin("makeActiveBinding(sym, fun, env)")
def make_active_binding(name: str, function: Function, env: Environment) -> Invisible:
    """Bind a name to a function that is called whenever the name is read or assigned."""
    _guarded(env)[name] = _Active(function)
    return Invisible()


@builtin("bindingIsActive(sym, env)")
def binding_is_active(name: str, env: Environment) -> Value:
    """Whether a name is bound to a function that computes it."""
    return isinstance(_guarded(env, name)[name], _Active)
