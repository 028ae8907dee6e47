"""Functions that the user has asked to be called when a package loads or a plot starts."""

from __future__ import annotations

from rlite.engine import Choice, Invisible, Promise, builtin, current, invoke
from rlite.values import Call, List, Symbol, Value, make_list


class _Hooks(dict[str, list[Value]]):
    pass


def run_hooks(name: str, *args: Value) -> None:
    """Call the functions of a hook. An error in one is shown, and stops nothing."""
    session = current()
    for hook in session.state(_Hooks).get(name, ()):
        function = Symbol(hook) if isinstance(hook, str) else hook
        invoke("try", Promise(Call(function, args), session.global_env))


def run_user_hooks(package: str, event: str, folder: str | None) -> None:
    run_hooks(package_event(package, event), package, folder)


@builtin('packageEvent(pkgname, event = c("onLoad", "attach", "detach", "onUnload"))')
def package_event(package: str, event: Choice) -> str:
    """The name of the hook that is run when this happens to a package."""
    return f"UserHook::{package}::{event}"


@builtin('setHook(hookName, value, action = c("append", "prepend", "replace"))')
def set_hook(name: str, value: Value, action: Choice) -> Invisible:
    """Add a function, or a list of them, to those of a hook, or replace those."""
    hooks = current().state(_Hooks)
    old = [] if action == "replace" else hooks.get(name, [])
    new = list(value.data) if isinstance(value, List) else [] if value is None else [value]
    hooks[name] = new + old if action == "prepend" else old + new
    return Invisible()


@builtin("getHook(hookName)")
def get_hook(name: str) -> Value:
    """The list of the functions that have been set for a hook."""
    return make_list(current().state(_Hooks).get(name, []))
