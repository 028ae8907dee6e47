"""Deparsed code parses back to itself, and damaged code gives only parse errors."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlite.syntax import ParseError, deparse_lines, parse, parse_one
from rlite.values import Call, Symbol, identical

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
TEXT = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=5)
NAMES = st.sampled_from(["x", "y.z", ".a", "if", "a b", "é", "_", "`"])
LEAVES = (
    NAMES.map(Symbol)
    | TEXT
    | st.booleans()
    | st.none()
    | st.integers(0, 10**6)
    | st.integers(0, 10**6).map(lambda n: n / 8)
)
BINARY = [
    "+",
    "-",
    "*",
    "/",
    "^",
    "<",
    "==",
    "&",
    "||",
    "<-",
    "<<-",
    "~",
    ":",
    "%in%",
    "%%",
    "[",
    "[[",
    "while",
    "if",
]


def calls(inner):
    def call(names, size):
        return st.builds(
            Call, st.sampled_from(names).map(Symbol), st.lists(inner, min_size=size, max_size=size)
        )

    named = st.lists(st.tuples(inner, st.none() | NAMES), max_size=3)
    ordinary = st.builds(
        lambda pairs: Call(Symbol("f"), [v for v, _ in pairs], [n for _, n in pairs]), named
    )
    return (
        call(BINARY, 2) | call(["-", "!", "~", "{", "repeat"], 1) | call(["{", "if"], 3) | ordinary
    )


def without_parentheses(expr):
    if not isinstance(expr, Call):
        return expr
    if expr.head == "(":
        return without_parentheses(expr.args[0])
    return Call(expr.fn, [without_parentheses(arg) for arg in expr.args], expr.names)


@seeded
@given(calls(st.recursive(LEAVES, calls, max_leaves=12)))
def test_parse_undoes_deparse(expr):
    text = "\n".join(deparse_lines(expr))
    assert identical(without_parentheses(parse_one(text)), expr), text


@seeded
@given(
    st.lists(
        st.sampled_from(
            [
                *"()[]{}\\\"'`#\n,;=$@_%",
                " ",
                "x",
                "1",
                "0x",
                "e",
                "r",
                "|>",
                "if",
                "else",
                "function",
                "::",
            ]
        )
    )
)
def test_only_parse_errors_come_out(pieces):
    with contextlib.suppress(ParseError):
        assert isinstance(parse("".join(pieces)), list)


def test_nesting_has_a_limit():
    assert parse("(" * 900 + "1" + ")" * 900)
    for text in ("(" * 100_000, "-" * 100_000 + "1"):
        with pytest.raises(ParseError, match="nested more than"):
            parse(text)
