"""What could be typed next, for the console and for notebooks. It never runs the user's code."""

from __future__ import annotations

import contextlib
import os
import re
from typing import Any

from rlite.engine import current
from rlite.engine.core.variables import lookup_function
from rlite.library.base.packages.libraries import all_installed, find_installed
from rlite.syntax import quote_name
from rlite.syntax.lexer import LexicalError, tokens
from rlite.toolkit.catalog import CATALOG
from rlite.values import Environment, List, is_data_frame, names_of
from rlite.values.core.environments import Delayed

_WORD = re.compile(r"[\w.]*$")
_OWNER = re.compile(r"([\w.]+(?:\$[\w.]+)*)\$$")
_PACKAGE = re.compile(r"([\w.]+):::?$")


def visible_names(env: Environment) -> list[str]:
    return [name for scope in env.chain() for name in scope.vars]


def _value(path: str) -> Any:
    value: Any = current().global_env.where(path.partition("$")[0])
    for name in path.split("$"):
        value = (
            value.vars.get(name)
            if isinstance(value, Environment)
            else value.get(name)
            if isinstance(value, List)
            else None
        )
        if isinstance(value, Delayed):
            value = value.force() if value.is_constant else None
    return value


def _members(value: Any) -> list[str]:
    names = list(value.vars) if isinstance(value, Environment) else names_of(value) or []
    return [name for name in names if name]


def _files(typed: str) -> list[str]:
    folder, start = os.path.split(typed)
    with contextlib.suppress(OSError), os.scandir(current().path(folder)) as entries:
        return sorted(
            entry.name + "/" * entry.is_dir()
            for entry in entries
            if entry.name.startswith(start) and (start or not entry.name.startswith("."))
        )
    return []


def _argument_names(function: str) -> list[str]:
    env = current().global_env
    found = (lookup_function(env, name) for name in (function, f"{function}.default"))
    return [
        f"{name} = " for each in found if each for name in each.code.parameters if name != "..."
    ]


def _frame_columns(code: str, *, in_formula: bool) -> list[str]:
    """The columns of the data frames that the line names; in a formula, else those of any frame."""
    frames = [value for name in re.findall(r"[\w.]+", code) if is_data_frame(value := _value(name))]
    if in_formula and not frames:
        frames = [value for value in current().global_env.vars.values() if is_data_frame(value)]
    return [name for frame in frames for name in _members(frame)]


def completions(code: str, cursor: int) -> tuple[int, list[str]]:
    """Where the word being typed starts, and what could replace it, the likeliest first."""
    before = code[:cursor]
    open_calls: list[str] = []
    previous, in_formula = "", False
    try:
        for terminal, value, _, _ in tokens(before):
            if terminal == "LPAREN":
                open_calls.append(previous)
            elif terminal == "RPAREN":
                open_calls = open_calls[:-1]
            in_formula = terminal == "TILDE" or (in_formula and terminal != "NEWLINE")
            previous = value.name if terminal == "SYMBOL" else ""
    except LexicalError as error:
        if not error.incomplete:
            return cursor, []
        typed = before[error.position + 1 :]
        return cursor - len(os.path.basename(typed)), _files(typed)
    word = _WORD.findall(before)[0]
    lead = before[: cursor - len(word)]
    arguments: list[str] = []
    if owner := _OWNER.search(lead):
        names = _members(_value(owner[1]))
    elif package := _PACKAGE.search(lead):
        installed = None if CATALOG.has_package(package[1]) else find_installed(package[1])
        names = sorted(installed.index["exports"]) if installed and installed.is_readable else []
        names += sorted(CATALOG.exports(package[1])) if CATALOG.has_package(package[1]) else []
    elif open_calls[-1:] in (["library"], ["require"]):
        names = [*CATALOG.packages, *(each.name for each in all_installed())]
    else:
        names = _frame_columns(code, in_formula=in_formula) if open_calls or in_formula else []
        names += sorted(visible_names(current().global_env)) if word else []
        if open_calls and lead.rstrip().endswith(("(", ",")):
            arguments = [each for each in _argument_names(open_calls[-1]) if each.startswith(word)]
    shown = [name for name in names if name.startswith(word) and (word or not name.startswith("."))]
    return cursor - len(word), list(dict.fromkeys([*arguments, *map(quote_name, shown)]))
