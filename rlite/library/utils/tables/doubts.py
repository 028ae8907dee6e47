"""What a table that has been read may hold besides data. It is only named: nothing is changed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.values import (
    Character,
    Double,
    Integer,
    Vector,
    as_doubles,
    as_strings,
    is_factor,
    is_object,
)

_SAMPLE_ROWS = 20
_TOTAL = re.compile(r"\s*(?:grand )?(?:total[es]?|sum(?:me|a)?|gesamt|all)\b", re.I)
_PLAIN = re.compile(r"\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\s*")
_WRITTEN = re.compile(
    r"\s*[+-]?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}([,. '])\d{3}(?:\1\d{3})*)(?:[.,]\d+)?\s*"
)
Columns = Sequence[tuple[Any, Vector]]


def _is_text(column: Vector) -> bool:
    return isinstance(column, Character) or is_factor(column)


def _texts(column: Vector, start: int, stop: int) -> list[str]:
    """The cells of these rows that are not empty."""
    part = column.take(np.arange(start, min(stop, len(column)))).with_attrs(column.attrs)
    return [text for text in as_strings(part) if text and text.strip()]


def _ends_in_sum(column: Vector) -> bool:
    if not isinstance(column, Double | Integer) or is_object(column):
        return False
    numbers = as_doubles(column)
    with np.errstate(all="ignore"):
        return bool(numbers[-1] and np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-3))


def _has_totals(columns: Columns, rows: int) -> bool:
    last = (text for _, x in columns if _is_text(x) for text in _texts(x, rows - 1, rows))
    return any(map(_TOTAL.match, last)) and any(_ends_in_sum(x) for _, x in columns)


def _has_units(columns: Columns, rows: int) -> bool:
    """Whether the first row holds no number, and heads some column of nothing but numbers."""
    found = False
    for _, column in columns:
        if not (first := _texts(column, 0, 1)):
            continue
        if not _is_text(column) or _PLAIN.fullmatch(first[0]):
            return False
        found = found or _all_match(column, 1, rows, _PLAIN)
    return found


def _all_match(column: Vector, start: int, rows: int, pattern: re.Pattern[str]) -> bool:
    def holds(stop: int) -> bool:
        texts = set(_texts(column, start, stop))
        return len(texts) > 1 and all(
            pattern.fullmatch(unicodedata.normalize("NFKC", text)) for text in texts
        )

    return holds(_SAMPLE_ROWS) and holds(rows)


def doubts(columns: Columns, row_limit: str, explained: Sequence[Any] = ()) -> list[str]:
    """Notes on columns whose types were guessed. `row_limit` is the argument that counts rows.

    The columns named in `explained` are already known to be numbers that stayed text.
    """
    rows = len(columns[0][1]) if columns else 0
    if rows < 3 or len(columns) < 2:
        return []
    notes = []
    if _has_units(columns, rows):
        notes.append(
            "the first row holds no numbers, so columns of numbers became text; "
            "if it gives units or more names, skip it and name the columns yourself"
        )
    if _has_totals(columns, rows):
        notes.append(f"if the last row holds totals, give {row_limit} = {rows - 1}")
    written = [
        f"'{name}'"
        for name, column in columns
        if _is_text(column) and name not in explained and _all_match(column, 0, rows, _WRITTEN)
    ]
    if written:
        notes.append(
            f"the numbers in {', '.join(written)} stay text, as they are stored as text or "
            "written with other marks or digits; readr::parse_number, given their locale, converts them"
        )
    return notes
