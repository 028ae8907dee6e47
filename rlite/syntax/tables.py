"""The LALR tables that lark builds from the grammar, cached so that a run need not import lark."""

from __future__ import annotations

import contextlib
import functools
import marshal
import os
import zlib
from typing import NamedTuple

# The wheel carries the grammar inside this package; a checkout keeps it at the top.
_HERE = os.path.dirname(__file__)
_GRAMMAR_PATHS = (os.path.join(_HERE, "r.lark"), os.path.join(_HERE, "../../grammar/r.lark"))


class Tables(NamedTuple):
    # For each state: symbol -> the next state, or ~index of the rule to reduce by.
    actions: list[dict[str, int]]
    rules: list[tuple[str, int, str | None]]  # left side, length, builder (None: pass through)
    start: int
    end: int


def cache_folder() -> str:
    """Where rlite keeps what it can rebuild. Only the user can write there."""
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(root, "rlite")


def _build(grammar: str) -> Tables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    parser = Lark(grammar, parser="lalr", lexer="basic")
    table = parser.parser.parser._parse_table
    numbers = {rule: number for number, rule in enumerate(parser.rules)}
    actions = [
        {
            str(symbol): target if action is Shift else ~numbers[target]
            for symbol, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    rules = []
    for rule in parser.rules:
        name = str(rule.origin.name)
        passes = rule.alias is None and len(rule.expansion) == 1
        rules.append((name, len(rule.expansion), None if passes else str(rule.alias or name)))
    return Tables(actions, rules, table.start_states["start"], table.end_states["start"])


@functools.cache
def load_tables() -> Tables:
    with open(next(filter(os.path.exists, _GRAMMAR_PATHS)), "rb") as file:
        grammar = file.read()
    path = os.path.join(cache_folder(), f"grammar-{zlib.crc32(grammar):08x}.tables")
    with contextlib.suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        return Tables(*marshal.loads(file.read()))
    tables = _build(grammar.decode())
    with contextlib.suppress(OSError):  # without a writable home, each run builds its own
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        with open(f"{path}.{os.getpid()}", "wb") as output:
            marshal.dump(tuple(tables), output)
        os.replace(output.name, path)
    return tables
