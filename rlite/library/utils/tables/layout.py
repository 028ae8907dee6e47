"""Recognising tables as people save them: another separator, a title, decimal commas.

Each rule applies only to an argument that the caller left out, and only where the layout is plain.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rlite.library.base.io.fields import Dialect, UnclosedQuoteError, split_records

_SEPARATORS = ("\t", ";", ",", "|")
_MOST_TITLE_LINES = 10
_NUMBER = re.compile(r"\s*[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?\s*")
_COMMA_NUMBER = re.compile(r"\s*[+-]?\d*,\d+(?:[eE][+-]?\d+)?\s*")
_THOUSANDS = re.compile(r"\s*[+-]?[1-9]\d{0,2},\d{3}\s*")
_WHOLE = re.compile(r"\s*(?:[+-]?\d+(?:[eE][+-]?\d+)?|-?Inf|NaN)?\s*")
_POINT_NUMBER = re.compile(r"\s*[+-]?\d*\.\d+\s*")
Records = list[list[str]]


class Layout(NamedTuple):
    sep: str
    title_lines: int = 0


def sample_records(text: str, dialect: Dialect) -> Records:
    """The records of a sample, which may have been cut inside a quoted field."""
    try:
        return split_records(text, dialect)
    except UnclosedQuoteError as error:
        complete = text.split("\n")[: error.line - 1]
        return sample_records("".join(f"{line}\n" for line in complete), dialect)


def _filled(record: list[str]) -> int:
    return sum(1 for field in record if field.strip())


def _is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def _is_table(records: Records) -> bool:
    """Whether nearly all rows have the same two or more fields, and the header at most one less."""
    widths = [len(record) for record in records if _filled(record)]
    if not widths or widths[0] < 2:
        return False
    fitting = max(widths[1:].count(widths[0]), widths[1:].count(widths[0] + 1))
    return fitting >= 0.8 * (len(widths) - 1)


def _heads_numbers(header: list[str], body: Records) -> bool:
    """Whether some column has a word at its head and only numbers below."""
    for name, *fields in zip(
        header, *(row for row in body if len(row) == len(header)), strict=True
    ):
        given = [field for field in fields if field.strip() not in ("", "NA")]
        if (
            given
            and name not in ("", "NA")
            and not _is_number(name)
            and all(map(_is_number, given))
        ):
            return True
    return False


def _title_lines(records: Records, has_header: bool, is_own_sep: bool) -> int:
    """How many lines above the header hold only a few words; 0 if there is no such title."""
    rows = [record for record in records if _filled(record)]
    width = len(rows[-1]) if rows else 0
    most = max(1, width - 2 if width < 5 else width // 2)
    start = next((at for at, record in enumerate(records) if _filled(record) > most), 0)
    if not 0 < start <= _MOST_TITLE_LINES or not any(records[:start]):
        return 0
    header, *body = (record for record in records[start:] if _filled(record))
    titles = [record for record in records[:start] if _filled(record)]
    if not body or len(header) != width or not _is_table([header, *body]):
        return 0
    if any(not title[0].strip() or _is_number(title[0]) for title in titles):
        return 0
    if any("\n" in field for title in titles for field in title):
        return 0
    if _heads_numbers(header, body):
        return start
    is_words = has_header and _filled(header) >= width - 1 and not any(map(_is_number, header))
    is_lone = all(_filled(title) == 1 for title in titles)
    is_set_apart = not _filled(records[start - 1]) or (is_own_sep and is_lone and width > 2)
    return start if is_words and is_set_apart else 0


def _is_fragmented(records: Records) -> bool:
    """Whether the fields are only numbers cut at their decimal commas."""
    return all(
        len(row) == 2 and _COMMA_NUMBER.fullmatch(",".join(row)) for row in records[1:] if row
    )


def detect_layout(
    sample: str, dialect: Dialect, *, has_header: bool, free_sep: bool, free_skip: bool
) -> Layout:
    others = [sep for sep in _SEPARATORS if free_sep and sep != dialect.sep and sep in sample]
    own = sample_records(sample, dialect)
    titles = _title_lines(own, has_header, True) if free_skip else 0
    if not titles and _is_table(own) and (dialect.sep or not _has_stray_separators(own, others)):
        return Layout(dialect.sep)
    if titles and dialect.sep:
        return Layout(dialect.sep, titles)
    for sep in others:
        records = sample_records(sample, dialect._replace(sep=sep))
        lines = _title_lines(records, has_header, False) if free_skip else 0
        rows = [record for record in records[lines:] if record]
        is_even = (
            len(rows) > 1 and _is_table(rows) and all(len(r) <= len(rows[0]) + 1 for r in rows)
        )
        if is_even and not (sep == "," and _is_fragmented(rows)):
            return Layout(sep, lines)
    return Layout(dialect.sep, titles)


def _has_stray_separators(records: Records, separators: Sequence[str]) -> bool:
    """Whether blanks cut rows unevenly, or leave the same separator inside every one of them."""
    rows = [record for record in records if record]
    if len({len(row) for row in rows[1:]}) > 1:
        return bool(separators)
    return any(
        len({"".join(row).count(sep) for row in rows} - {0}) == 1
        and all("".join(row).count(sep) >= len(row) for row in rows)
        for sep in separators
    )


def has_decimal_commas(columns: Sequence[list[Any]], missing: frozenset[Any], sure: bool) -> bool:
    """Whether columns of text are numbers such as 1,5. Unless `sure`, 1,500 may be thousands."""
    found = False
    for texts in columns:
        others = (text for text in texts if text not in missing and not _WHOLE.fullmatch(text))
        first = next(others, None)
        if first is not None and _POINT_NUMBER.fullmatch(first):
            if all(map(_POINT_NUMBER.fullmatch, others)):
                return False
        elif first is not None and _COMMA_NUMBER.fullmatch(first):
            rest = [first, *others]
            is_clear = sure or not all(map(_THOUSANDS.fullmatch, rest))
            found = found or (is_clear and all(map(_COMMA_NUMBER.fullmatch, rest)))
    return found
