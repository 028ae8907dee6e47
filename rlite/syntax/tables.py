"""The LALR tables that lark builds from the grammar, cached so that a run need not import lark."""

from __future__ import annotations

import functools
import marshal
import os
import zlib
from typing import NamedTuple

from rlite.cache import cached_bytes

# The wheel carries the grammar inside this package; a checkout keeps it at the top.
_HERE = os.path.dirname(__file__)
_GRAMMAR_PATHS = (os.path.join(_HERE, "r.lark"), os.path.join(_HERE, "../../grammar/r.lark"))


class Tables(NamedTuple):
    # For each state: symbol -> the next state, or ~index of the rule to reduce by.
    actions: list[dict[str, int]]
    rules: list[tuple[str, int, str | None]]  # left side, length, builder (None: pass through)
    start: int
    end: int


def _build(grammar: bytes) -> Tables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    parser = Lark(grammar.decode(), parser="lalr", lexer="basic")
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
    name = f"grammar-{zlib.crc32(grammar):08x}-{marshal.version}.tables"
    return Tables(*marshal.loads(cached_bytes(name, lambda: marshal.dumps(tuple(_build(grammar))))))
