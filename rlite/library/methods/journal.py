"""What a package defines while it is installed is noted in its namespace, and redone at loading."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

from rlite.engine import Ignored, Invisible, builtin, current
from rlite.engine.packages import SearchEnvironment
from rlite.library.methods.hierarchy import GLOBAL
from rlite.values import Environment, List, RError, Value, as_string, box

_JOURNAL = ".__S4__"
_STEPS: dict[str, Callable[..., Any]] = {}
_MODULES = ("definitions", "generics", "reference_classes")


def home_of(where: Value, env: Environment) -> Environment:
    """Where definitions go: `where`, or else the namespace or workspace around `env`."""
    if isinstance(where, Environment):
        return where
    for each in env.chain():
        if each is current().library_env:
            break
        if isinstance(each, SearchEnvironment) and ".packageName" in each.vars:
            return each
        if each is current().global_env:
            break
    return current().global_env


def package_of(home: Environment) -> str:
    return as_string(home.get(".packageName", GLOBAL)) or GLOBAL


def journalled(step: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a definition, whose arguments are its home and then R values only."""
    _STEPS[step.__name__] = step

    def noted(home: Environment, *args: Value) -> Any:
        result = step(home, *args)
        if ".packageName" in home.vars and not home.is_sealed:
            before = home.get(_JOURNAL, List([])).data
            home.set(_JOURNAL, List([*before, List([step.__name__, *args])]))
        return result

    return noted


@builtin("cacheMetaData(where, attach = TRUE, ...)")
def replay(home: Environment, attach: bool, _dots: Ignored) -> Invisible:
    """Enter the classes and methods that a package's namespace holds into this session."""
    for module in _MODULES:
        importlib.import_module(f"{__package__}.{module}")
    for entry in home.get(_JOURNAL, List([])).data if attach else ():
        name, *args = box(entry).data
        if name not in _STEPS:
            raise RError("the package's S4 definitions are damaged; install it again")
        _STEPS[name](home, *args)
    return Invisible()
