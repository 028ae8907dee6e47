"""Cutting delimited text into records and fields, by the rules of R's `scan`."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from rlite.values import RError

# Lone surrogates cannot occur in decoded text, so they can mark its structure.
_QUOTED, _FIELD_END, _RECORD_END = "\ud800", "\ud801", "\ud802"
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", re.S)
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


class Dialect(NamedTuple):
    sep: str = ""  # empty for any run of blanks
    quote: str = "\"'"
    comment: str = ""
    strip_white: bool = False
    allow_escapes: bool = False


class UnclosedQuoteError(RError):
    def __init__(self, line: int, quote: str) -> None:
        super().__init__(
            f"line {line} opens a quote ({quote}) that it does not close; "
            'if that is part of the text, read the file with quote = ""'
        )
        self.line = line


def checked_dialect(
    sep: str, quote: str, comment: str, strip_white: bool = False, allow_escapes: bool = False
) -> Dialect:
    if len(sep.encode()) > 1:
        raise RError("invalid 'sep' value: must be one byte")
    if len(comment) > 1:
        raise RError("invalid 'comment.char' argument")
    return Dialect(sep, quote, comment, strip_white, allow_escapes)


@functools.cache
def _special_pattern(sep: str, quotes: str, comment: str) -> re.Pattern[str]:
    """Quoted text, a quote that is never closed, or a comment."""
    forms = []
    for q in map(re.escape, quotes):
        if sep:
            forms.append(rf"{q}(?:[^{q}]*+(?:{q}{q}[^{q}]*+)*+{q})?")
        else:  # only at the start of a field, and with backslash escapes
            start = rf"(?<![^ \t\n{re.escape(quotes)}]{q})"
            forms.append(rf"{q}{start}(?:(?:[^{q}\\]++|\\.)*+{q})?")
    if comment:
        forms.append(rf"{re.escape(comment)}[^\n]*")
    return re.compile(f"({'|'.join(forms)})", re.S)


def without_comments(text: str, dialect: Dialect) -> str:
    """Each comment is cut to its mark."""
    pattern = _special_pattern(dialect.sep, dialect.quote, dialect.comment)
    return pattern.sub(
        lambda found: found[0][: 1 if found[0][0] == dialect.comment else None], text
    )


def _take_quotes(text: str, dialect: Dialect, first_line: int) -> tuple[str, list[str]]:
    """The text without comments and with a mark for each quoted part, and those parts."""
    sep, comment = dialect.sep, dialect.comment
    quotes = "".join(quote for quote in dialect.quote if quote in text)
    if not quotes and not (comment and comment in text):
        return text, []
    pieces = _special_pattern(sep, quotes, comment).split(text)
    contents: list[str] = []
    for at in range(1, len(pieces), 2):
        piece = pieces[at]
        quote = piece[0]
        if quote == comment:
            pieces[at] = ""
            continue
        inner = piece[1:-1]
        # Text that spans lines must be a whole field; otherwise two stray quotes have paired up.
        if len(piece) == 1 or ("\n" in inner and not _is_whole_field(pieces, at, sep)):
            before = [*pieces[: at + 1 : 2], *contents]
            raise UnclosedQuoteError(first_line + sum(part.count("\n") for part in before), quote)
        if quote in inner:
            inner = inner.replace(quote * 2 if sep else "\\" + quote, quote)
        contents.append(inner)
        pieces[at] = _QUOTED
    return "".join(pieces), contents


def _is_whole_field(pieces: list[str], at: int, sep: str) -> bool:
    if not sep:
        return pieces[at + 1][:1] in " \t\n"
    edges = pieces[at - 1].rstrip(" ")[-1:], pieces[at + 1].lstrip(" ")[:1]
    return sep == " " or all(edge in sep + "\n" for edge in edges)


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] in "01234567" or (code[0] == "x" and len(code) > 1):
        return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))
    return _ESCAPED.get(code, code)


def split_records(text: str, dialect: Dialect, first_line: int = 1) -> list[list[str]]:
    """The fields of each line. A blank line has none; a quoted field may span lines."""
    if not text:
        return []
    text, contents = _take_quotes(text.removesuffix("\n"), dialect, first_line)
    sep, end = dialect.sep, "\n"
    if not sep:
        if contents:
            text = text.replace(_QUOTED, _QUOTED + " ")
        text, sep = text.replace("\t", " "), " "
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace("\n ", "\n").replace(" \n", "\n").strip(" ")
    elif dialect.strip_white:
        blanks, edge = " \t".replace(sep, ""), re.escape(sep) + "\n"
        text = re.sub(f"(?<![^{edge}])[{blanks}]+|[{blanks}]++(?![^{edge}])", "", text)
    if contents:
        text = text.replace("\n", _RECORD_END).replace(sep, _FIELD_END)
        sep, end = _FIELD_END, _RECORD_END
        merged = [""] * (2 * len(contents) + 1)
        merged[::2], merged[1::2] = text.split(_QUOTED), contents
        blank = [not line for line in text.split(end)]
        lines = zip("".join(merged).split(end), blank, strict=True)
        records = [[] if is_blank else line.split(sep) for line, is_blank in lines]
    else:
        records = [line.split(sep) if line else [] for line in text.split(end)]
    if dialect.allow_escapes:
        return [[_ESCAPE.sub(_unescaped, field) for field in record] for record in records]
    return records


def line_of(records: list[list[str]], index: int, first_line: int = 1) -> int:
    """The line on which a record starts."""
    inner = sum(field.count("\n") for record in records[:index] for field in record)
    return first_line + index + inner
