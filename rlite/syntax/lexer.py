"""R's tokens."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import Any

from rlite.values import (
    MAX_INT,
    NA,
    NA_CHARACTER,
    NA_INTEGER,
    NA_REAL,
    Complex,
    Symbol,
    Value,
    complex_vector,
    make_call,
)
from rlite.values.coercion import parse_number

Token = tuple[str, Any, int, int]  # terminal, value, start, end

PLACEHOLDER = Symbol("_")

_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""(?:[^\S\n]+|\#[^\n]*)*(?:
      (?P<raw>[rR](?P<quote>["'])(?P<dashes>-*)(?P<opener>[(\[{{]))
    | (?P<name>{_NAME})
    | (?P<number>(?:0[xX][0-9a-fA-F]+\.?[0-9a-fA-F]*(?:[pP][+-]?[0-9]+)?
                  |(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[Li]?)
    | (?P<mark><<-|->>|:::|<-|->|::|:=|<=|>=|==|!=|&&|\|\||\|>|\*\*|\[\[|%[^%\n]*%
               |[-+*/^<>=!&|~?:$@,;(){{}}\[\]\\\n]|_(?!\w))
    | (?P<quoted>"(?:[^"\\]+|\\.)*+"|'(?:[^'\\]+|\\.)*+'|`(?:[^`\\]+|\\.)*+`)
    | (?P<end>\Z)
    | (?P<other>.))""",
    re.VERBOSE | re.DOTALL,
)
_SYNTACTIC = re.compile(_NAME)
_ESCAPE = re.compile(
    r"\\(?:((?:x[0-9a-fA-F]{1,2}|[0-7]{1,3})(?:\\(?:x[0-9a-fA-F]{1,2}|[0-7]{1,3}))*)"
    r"|u\{?([0-9a-fA-F]{1,4})\}??|U\{?([0-9a-fA-F]{1,8})\}??|(.))",
    re.DOTALL,
)
_BRACED_ESCAPE = re.compile(r"\\(?:[uU]\{([0-9a-fA-F]{1,8})\}|\\)")
SIMPLE_ESCAPES = dict(zip("abfnrtv\\", "\a\b\f\n\r\t\v\\", strict=True))

_MARKS = {
    "QUESTION": "?",
    "EQUALS": "=",
    "LEFT_ASSIGN": "<- <<- :=",
    "RIGHT_ASSIGN": "-> ->>",
    "TILDE": "~",
    "OR": "| ||",
    "AND": "& &&",
    "NOT": "!",
    "COMPARE": "< > <= >= == !=",
    "SIGN": "+ -",
    "TIMES": "* /",
    "PIPE": "|>",
    "COLON": ":",
    "POWER": "^",
    "MEMBER": "$ @",
    "NAMESPACE": ":: :::",
    "COMMA": ",",
    "SEPARATOR": ";",
    "LPAREN": "(",
    "RPAREN": ")",
    "LBRACE": "{",
    "RBRACE": "}",
    "LBRACKET": "[",
    "LBRACKETS": "[[",
    "RBRACKET": "]",
    "PLACEHOLDER": "_",
}
_MARK_TOKENS = {mark: (kind, Symbol(mark)) for kind, all in _MARKS.items() for mark in all.split()}
_MARK_TOKENS |= {
    "**": ("POWER", Symbol("^")),
    "\\": ("FUNCTION", Symbol("function")),
    "\n": ("NEWLINE", Symbol("\n")),
}
_CONSTANTS: dict[str, Value] = {
    "TRUE": True,
    "FALSE": False,
    "NA": NA,
    "NA_integer_": NA_INTEGER,
    "NA_real_": NA_REAL,
    "NA_character_": NA_CHARACTER,
    "NA_complex_": Complex.filled(1),
    "Inf": math.inf,
    "NaN": math.nan,
}
_KEYWORDS: dict[str, tuple[str, Value]] = {
    **{
        w: (w.upper(), Symbol(w))
        for w in ("if", "else", "for", "in", "while", "repeat", "function")
    },
    **{word: ("JUMP", make_call(word)) for word in ("break", "next")},
    **{word: ("CONSTANT", value) for word, value in _CONSTANTS.items()},
    "NULL": ("NULL", None),
}


class LexicalError(Exception):
    def __init__(self, message: str, position: int, *, incomplete: bool = False) -> None:
        self.message, self.position, self.incomplete = message, position, incomplete


def is_syntactic(name: str) -> bool:
    """Whether a name can be written without backticks."""
    return name not in _KEYWORDS and _SYNTACTIC.fullmatch(name) is not None


def _number(text: str) -> Value:
    number = parse_number(text.rstrip("Li"))
    assert number is not None
    if text[-1] == "i":
        return complex_vector(complex(0, number))
    return int(number) if text[-1] == "L" and number <= MAX_INT and number % 1 == 0 else number


def _unescape(body: str, position: int) -> str:
    def resolve(found: re.Match[str]) -> str:
        codes, short, long, char = found.groups()
        if codes:
            numbers = [int(c[1:], 16) if c[0] == "x" else int(c, 8) for c in codes.split("\\")]
            if 0 in numbers:
                raise LexicalError("nul character not allowed", position)
            return bytes(number & 255 for number in numbers).decode(errors="surrogateescape")
        if char is None:
            if not 0 < int(short or long, 16) <= 0x10FFFF:
                raise LexicalError("invalid \\Uxxxxxxxx value", position)
            return chr(int(short or long, 16))
        if char in "xuU":
            raise LexicalError(f"'\\{char}' used without hex digits in character string", position)
        if char not in SIMPLE_ESCAPES and char not in "\"'` \n":
            raise LexicalError(
                f"'\\{char}' is an unrecognized escape in character string", position
            )
        return SIMPLE_ESCAPES.get(char, char)

    if "\\" not in body:
        return body
    body = _BRACED_ESCAPE.sub(lambda found: rf"\U{found[1]:0>8}" if found[1] else found[0], body)
    return _ESCAPE.sub(resolve, body)


def tokens(text: str) -> Iterator[Token]:
    """Every token of `text`, line breaks included, and then `$END`."""
    position = 0
    while True:
        found = _TOKEN.match(text, position)
        assert found is not None
        group = found.lastgroup or ""
        word, (start, position) = found[group], found.span(group)
        value: Value
        if group == "mark":
            kind, value = _MARK_TOKENS.get(word) or ("SPECIAL", Symbol(word))
        elif group == "name":
            kind, value = _KEYWORDS.get(word) or ("SYMBOL", Symbol(word))
        elif group == "number":
            kind, value = "CONSTANT", _number(word)
        elif group == "quoted":
            if word == "``":
                raise LexicalError("attempt to use zero-length variable name", start)
            body = _unescape(word[1:-1], start)
            kind, value = ("SYMBOL", Symbol(body)) if word[0] == "`" else ("STRING", body)
        elif group == "raw":
            closer = ")]}"["([{".index(found["opener"])] + found["dashes"] + found["quote"]
            end = text.find(closer, position)
            if end < 0:
                raise LexicalError("malformed raw string literal", start, incomplete=True)
            kind, value, position = "STRING", text[position:end], end + len(closer)
        elif group == "end":
            yield "$END", None, start, start
            return
        elif word in "\"'`":
            raise LexicalError("unexpected INCOMPLETE_STRING", start, incomplete=True)
        else:
            raise LexicalError("unexpected input", start)
        yield kind, value, start, position
