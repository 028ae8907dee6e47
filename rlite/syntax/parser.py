"""Runs the grammar's tables over the tokens, one top-level expression at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rlite.syntax.builders import BUILDERS, MalformedError
from rlite.syntax.lexer import LexicalError, tokens
from rlite.syntax.sources import Source
from rlite.syntax.tables import load_tables
from rlite.values import RError, Value

MAX_NESTING = 1000  # brackets and operators that are open at once

_ELSE_FOLLOWS = re.compile(r"(?:\s+|#[^\n]*)*+(else(?![\w.]))?")
_OPENERS = {
    "LPAREN": (False,),
    "LBRACKET": (False,),
    "LBRACKETS": (False, False),
    "LBRACE": (True,),
}
_CLOSERS = frozenset({"RPAREN", "RBRACKET", "RBRACE"})
_DESCRIPTIONS = {
    "$END": "end of input",
    "SYMBOL": "symbol",
    "CONSTANT": "numeric constant",
    "STRING": "string constant",
    "LEFT_ASSIGN": "assignment",
    "SPECIAL": "SPECIAL",
    "PLACEHOLDER": "input",
}

# (state, symbol just made, next token) -> the state after all the pass-through rules that follow.
_shortcuts: dict[tuple[int, str, str], int] = {}


class Statement(NamedTuple):
    expr: Value
    line: int
    start: int
    end: int


class ParseError(RError):
    """`incomplete` says that more input could mend it."""

    def __init__(
        self,
        problem: str,
        text: str,
        position: int,
        end: int,
        file: str,
        first_line: int,
        *,
        incomplete: bool,
    ):
        self.line = text.count("\n", 0, position) + first_line
        start = text.rfind("\n", 0, position) + 1
        self.column = position - start + 1
        start = max(start, position - 200)
        shown = f"{self.line}: {text[start : max(end, position + 1)]}".partition("\n")[
            0
        ].expandtabs()
        caret = " " * (len(shown) - 1) + "^"
        super().__init__(f"{file}:{self.line}:{self.column}: {problem}\n{shown}\n{caret}")
        self.incomplete = incomplete


def _state_after(state: int, symbol: str, lookahead: str) -> int:
    actions, rules, _, _ = load_tables()
    target = actions[state][symbol]
    while (action := actions[target].get(lookahead, 0)) < 0 and rules[~action][2] is None:
        target = actions[state][rules[~action][0]]
    return target


def statements(
    text: str, file: str = "<text>", first_line: int = 1, source: Source | None = None
) -> Iterator[Statement]:
    """Yield each expression as soon as it is whole, so that it can run before a later error.

    With a `source` of the same text, functions and blocks refer to their places in it.
    """
    text = text.replace("\r\n", "\n")
    actions, rules, start_state, end_state = load_tables()
    states: list[int] = [start_state]
    values: list[Any] = []
    spans: list[tuple[int, int]] = []  # of the values, if there is a source
    braces: list[bool] = []  # for each open bracket, whether line breaks count inside it
    line, counted, first, last, position, skip_until = first_line, 0, 0, 0, 0, 0
    end = 0
    try:
        for kind, value, position, end in tokens(text):
            if kind in ("NEWLINE", "SEPARATOR", "$END") and not braces:
                if not values and kind != "SEPARATOR":
                    continue
                if "$END" in actions[states[-1]]:
                    kind = "$END"
            if kind == "NEWLINE":
                if not braces or not braces[-1] or "SEPARATOR" not in actions[states[-1]]:
                    continue
                if position < skip_until:
                    continue
                gap = _ELSE_FOLLOWS.match(text, position)
                assert gap is not None
                skip_until = gap.end()
                if gap[1]:
                    continue
                kind = "SEPARATOR"
            if not values:
                first = position
            while (action := actions[states[-1]].get(kind)) is not None and action < 0:
                symbol, size, builder = rules[~action]
                if builder is not None:
                    cut = len(values) - size
                    values[cut:] = (BUILDERS[builder](*values[cut:]),)
                    if source is not None:
                        values[-1] = source.reduced(builder, values[-1], spans, cut, last)
                del states[len(states) - size :]
                key = states[-1], symbol, kind
                if key not in _shortcuts:
                    _shortcuts[key] = _state_after(*key)
                states.append(_shortcuts[key])
            if kind == "$END" and states[-1] == end_state:
                line, counted = line + text.count("\n", counted, first), first
                yield Statement(values.pop(), line, first, last)
                del states[1:], spans[:]
                continue
            if action is None:
                what = _DESCRIPTIONS.get(kind) or f"'{text[position:end]}'"
                raise LexicalError(f"unexpected {what}", position, incomplete=kind == "$END")
            states.append(action)
            values.append(value)
            last = end
            if source is not None:
                spans.append((position, end))
            if kind in _OPENERS:
                braces += _OPENERS[kind]
            elif kind in _CLOSERS:
                braces.pop()
            if len(states) > 2 * MAX_NESTING or len(braces) > MAX_NESTING:
                raise MalformedError(f"source is nested more than {MAX_NESTING} deep")
    except LexicalError as error:
        raise ParseError(
            error.message, text, error.position, end, file, first_line, incomplete=error.incomplete
        ) from None
    except MalformedError as error:
        raise ParseError(
            str(error), text, position, end, file, first_line, incomplete=False
        ) from None


def parse(text: str, file: str = "<text>") -> list[Value]:
    return [statement.expr for statement in statements(text, file)]


def parse_one(text: str) -> Any:
    (expr,) = parse(text)
    return expr
