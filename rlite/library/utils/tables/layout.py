"""Recognising tables as people save them: another separator, a title, decimal commas.

Each rule applies only to an argument that the caller left out. Another layout is assumed only
where R's reading fails or is plainly no table; where both make sense, the other is just named.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from rlite.library.base.io.fields import Dialect, UnclosedQuoteError, split_records

_SEPARATORS = ("\t", ";", ",", "|")
_MOST_TITLE_LINES = 10
_NUMBER = re.compile(r"\s*[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?\s*")
_COMMA_NUMBER = re.compile(r"\s*[+-]?\d*,\d+(?:[eE][+-]?\d+)?\s*")
_THOUSANDS = re.compile(r"\s*[+-]?[1-9]\d{0,2},\d{3}\s*")
_WHOLE = re.compile(r"\s*(?:[+-]?\d+(?:[eE][+-]?\d+)?|-?Inf|NaN)?\s*")
_POINT_NUMBER = re.compile(r"\s*[+-]?\d*\.\d+\s*")
_GROUPED = re.compile(r"\s*[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?\s*")
Records = list[list[str]]


class Layout(NamedTuple):
    sep: str
    title_lines: int = 0
    is_plain: bool = True  # otherwise R's own reading makes sense too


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


class WrittenHeaders(set[str]):
    """The unquoted header lines that this session has written above rows whose NAs are empty."""


def has_quoted_header(sample: str, sep: str) -> bool:
    """Whether the first line is one that R's writers could have written."""
    name, gap = r'"(?:[^"\\]|\\.|"")', re.escape(sep) if sep else "[ \t]"
    return re.match(rf'{name}*+"(?:{gap}{name}++")*\n', sample) is not None


def _is_written_by_r(sample: str, sep: str, records: Records) -> bool:
    """Quoted names above even rows, which may start with a quoted row name."""
    if not has_quoted_header(sample, sep):
        return False
    header, *rows = filter(None, records) if any(records) else [[]]
    extra = {len(row) - len(header) for row in rows}
    return extra <= {0} or (extra == {1} and sample.partition("\n")[2].startswith('"'))


def _title(records: Records, sep: str, has_header: bool, is_own_sep: bool) -> Layout:
    """The lines above the header that hold only a few words, if there are such."""
    none = Layout(sep)
    rows = [record for record in records if _filled(record)]
    width = len(rows[-1]) if rows else 0
    most = max(1, width - 2 if width < 5 else width // 2)
    start = next((at for at, record in enumerate(records) if _filled(record) > most), 0)
    if not 0 < start <= _MOST_TITLE_LINES or not any(records[:start]):
        return none
    header, *body = (record for record in records[start:] if _filled(record))
    titles = [record for record in records[:start] if _filled(record)]
    if not body or len(header) != width or not _is_table([header, *body]):
        return none
    if any(not title[0].strip() or _is_number(title[0]) for title in titles):
        return none
    if any("\n" in field for title in titles for field in title):
        return none
    is_words = _filled(header) >= width - 1 and not any(map(_is_number, header))
    is_lone = all(_filled(title) == 1 for title in titles)
    is_set_apart = not _filled(records[start - 1])
    stands_out = is_set_apart or (is_own_sep and is_lone and width > 2)
    if not (_heads_numbers(header, body) or (has_header and is_words and stands_out)):
        return none
    if not is_own_sep or not titles or len(titles[0]) < width - 1:
        return Layout(sep, start)  # R stops, or finds one column
    # The first line can be a header, and the wider rows below it notes beside the data.
    is_dense = 2 * sum(_filled(row) > most for row in body) > len(body)
    # Single words may be a header and the first cells of its column.
    is_prose = all(" " in title[0].strip() for title in titles)
    is_likely = len(titles) <= 2 if is_prose else len(titles) == 1 and len(body) > 2
    is_heading = is_set_apart or (is_words and is_likely)
    has_rows_above = any(_is_number(field) for title in titles for field in title)
    is_title = is_lone or (is_set_apart and not has_rows_above)
    return Layout(sep, start, is_dense and is_heading and is_title)


def title_rows(records: Records) -> int:
    """How many of a sheet's first rows may be a title."""
    return _title(records, "", has_header=True, is_own_sep=True).title_lines


def _is_fragmented(rows: Records) -> bool:
    """Whether the fields are only numbers cut at their decimal or thousands commas."""
    lines = [",".join(row) for row in rows[1:]]
    return all(_COMMA_NUMBER.fullmatch(line) or _GROUPED.fullmatch(line) for line in lines)


def _is_plainly_cut(rows: Records, sep: str, has_header: bool) -> bool:
    """Whether these are columns, and not parts of texts such as "Lee, Bo" or "sp|P12|ABC"."""
    if sep == "\t" or _heads_numbers(rows[0], rows[1:]):
        return True
    fields = [field for row in rows for field in row]
    if 2 * sum(map(_is_number, fields)) >= len(fields):
        return True
    is_prose = all(field.startswith(" ") for row in rows for field in row[1:])
    return has_header and not is_prose


def _splits_columns(own: Records, rows: Records, sep: str) -> bool:
    """Whether R's even columns are an accident of blanks beside `sep`, or in a name or a date."""
    ends_in_sep = all(field.endswith(sep) for row in own for field in row[:-1])
    return ends_in_sep or _heads_numbers(rows[0], rows[1:])


def detect_layout(
    sample: str, dialect: Dialect, *, has_header: bool, free_sep: bool, free_skip: bool
) -> Layout:
    own = sample_records(sample, dialect)
    usual = Layout(dialect.sep)
    if _is_written_by_r(sample, dialect.sep, own):
        return usual
    titled = _title(own, dialect.sep, has_header, True) if free_skip else usual
    is_table = not titled.title_lines and _is_table(own)
    if dialect.sep and (is_table or titled.title_lines):
        return titled
    is_uneven = len({len(row) for row in own[1:] if row}) > 1
    for sep in (sep for sep in _SEPARATORS if free_sep and sep != dialect.sep and sep in sample):
        records = sample_records(sample, dialect._replace(sep=sep))
        lines = _title(records, sep, has_header, False).title_lines if free_skip else 0
        rows = [record for record in records[lines:] if record]
        is_even = (
            len(rows) > 1 and _is_table(rows) and all(len(r) <= len(rows[0]) + 1 for r in rows)
        )
        if not is_even or (sep == "," and _is_fragmented(rows) and not is_uneven):
            continue
        is_plain = _is_plainly_cut(rows, sep, has_header)
        if is_table:
            is_plain = is_plain and _splits_columns(own, rows, sep)
        return Layout(sep, lines, is_plain or (is_uneven and not dialect.sep))
    return titled


def _comma_numbers(texts: list[Any], missing: frozenset[Any]) -> list[str]:
    """The cells with a comma, if the column is all numbers such as 1,5 and 2."""
    found = []
    for text in texts:
        if text not in missing and not _WHOLE.fullmatch(text):
            if not _COMMA_NUMBER.fullmatch(text):
                return []
            found.append(text)
    return found


def _has_points(texts: list[Any], missing: frozenset[Any]) -> bool:
    others = (text for text in texts if text not in missing and not _WHOLE.fullmatch(text))
    return bool(_POINT_NUMBER.fullmatch(next(others, ""))) and all(
        map(_POINT_NUMBER.fullmatch, others)
    )


def decimal_commas(columns: Mapping[int, list[Any]], missing: frozenset[Any]) -> dict[int, bool]:
    """The columns that could be numbers such as 1,5, and whether each can be nothing else."""
    found = {at: cells for at in columns if (cells := _comma_numbers(columns[at], missing))}
    if not found or any(_has_points(texts, missing) for texts in columns.values()):
        return {}
    grouped = {at for at, cells in found.items() if all(map(_THOUSANDS.fullmatch, cells))}

    def is_plain(at: int) -> bool:
        cells = {cell.strip() for cell in found[at]}
        if at in grouped:  # 1,234 is settled by other columns; 45,000 is not
            return len(grouped) < len(found) and not all(cell.endswith("00") for cell in cells)
        # 7,2 beside 7,20 are pairs or codes, which would become one number.
        return len({cell.rstrip("0") for cell in cells}) == len(cells)

    return {at: is_plain(at) for at in found}
