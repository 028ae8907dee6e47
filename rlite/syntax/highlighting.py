"""R source in pieces to colour, for the console and for reports."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from rlite.syntax.lexer import LexicalError, tokens

_KINDS = {
    **dict.fromkeys(("IF", "ELSE", "FOR", "IN", "WHILE", "REPEAT", "FUNCTION", "JUMP"), "keyword"),
    **dict.fromkeys(("CONSTANT", "NULL"), "number"),
    "STRING": "string",
}


def highlighted(code: str) -> Iterator[tuple[str, str]]:
    """(kind, text) pairs that spell `code`, even if it is unfinished."""
    position = 0
    with contextlib.suppress(LexicalError):
        for terminal, _, start, end in tokens(code):
            gap = code[position:start]
            yield "comment" if "#" in gap else "plain", gap
            yield _KINDS.get(terminal, "plain"), code[start:end]
            position = end
    rest = code[position:]
    yield "string" if re.match(r"\s*[rR]?[\"']", rest) else "plain", rest
