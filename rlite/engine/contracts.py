"""Whose fault is it when a built-in's Python code fails: the caller's, or rlite's?

It is the caller's if the arguments break the function's contract: the conditions in its `needs`,
and for an S3 method, that the first argument has the class that the method is named for. Contracts
are consulted only after a failure. Calls that work pay nothing, and a method may still be called
on any object that suits it, as in R.
"""

from __future__ import annotations

import re
from typing import Any

from rlite.engine.core.promises import evaluate
from rlite.engine.core.state import Activation
from rlite.syntax import deparse, parse_one
from rlite.values import Environment, RError, as_logicals, dispatch_classes

_GROUPS = ("Ops", "Math", "Summary", "Complex")


def _is_generic(name: str, neighbours: dict[str, Any], env: Environment) -> bool:
    home = env.where(name)
    function = neighbours.get(name) or (home and home.get(name))
    return name in _GROUPS or getattr(getattr(function, "code", None), "dispatches", False)


def _method_class(name: str, neighbours: dict[str, Any], env: Environment) -> str | None:
    for dot in re.finditer(r"(?<=.)\.", name):
        if _is_generic(name[: dot.start()], neighbours, env):
            return None if name[dot.end() :] == "default" else name[dot.end() :]
    return None


def check_contract(code: Any, neighbours: dict[str, Any], running: Activation) -> None:
    """Raise an R error that names the condition which the arguments break, if there is one."""
    wanted = _method_class(code.name, neighbours, running.env)
    if wanted is not None and code.parameters:
        first = code.parameters[0]
        subject = "if (...length()) ..1" if first == "..." else f"`{first}`"
        found = dispatch_classes(evaluate(parse_one(subject), running.frame))
        if wanted not in found:
            raise RError(
                f'\'{first}\' must be an object of class "{wanted}", not "{found[0]}"'
            ) from None
    for condition in parse_one(f"list({code.needs})").args:
        if not (as_logicals(evaluate(condition, running.frame)) == 1).all():
            raise RError(f"{deparse(condition)} is not TRUE") from None
