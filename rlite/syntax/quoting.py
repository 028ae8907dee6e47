"""Strings and names as they are written in source."""

from __future__ import annotations

from rlite.syntax.lexer import SIMPLE_ESCAPES, is_syntactic

_ESCAPED = {char: f"\\{letter}" for letter, char in SIMPLE_ESCAPES.items()}


def _escaped(char: str) -> str:
    code = ord(char)
    if char in _ESCAPED:
        return _ESCAPED[char]
    if char.isprintable() or char in "\xa0\xad\u202f\u205f\u3000" or "\u2000" <= char <= "\u200d":
        return char
    if 0xDC80 <= code <= 0xDCFF:  # a byte that was not UTF-8
        return f"\\x{code - 0xDC00:02x}"
    return f"\\{code:03o}" if code < 128 else f"\\u{code:04x}" if code < 65536 else f"\\U{code:08x}"


def quote_string(text: str, quote: str = '"') -> str:
    """`text` with escapes, between quotes (which may be empty)."""
    if "\\" in text or not text.isprintable():
        text = "".join(map(_escaped, text))
    return quote + text.replace(quote, "\\" + quote) + quote if quote else text


def quote_name(name: str) -> str:
    """A name, in backticks if it needs them."""
    return name if not name or is_syntactic(name) else quote_string(name, "`")
