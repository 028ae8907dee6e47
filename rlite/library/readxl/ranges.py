"""Rectangles of cells, the formats of workbooks, and the sample files."""

from __future__ import annotations

import math
import os
import re
from typing import Any

from rlite.engine import builtin, current
from rlite.toolkit.samples import sample_file
from rlite.values import (
    NA_INT,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    character,
    inherits,
    integer,
    is_character,
    record,
)

_CELL = r"(?:R(\d+)C(\d+)|\$?([A-Z]+)\$?(\d+))"
_RANGE = re.compile(rf"(?:'?(.+?)'?!)?{_CELL}(?::{_CELL})?", re.I)
_EXTENSIONS = {".xls": "xls"} | dict.fromkeys((".xlsx", ".xlsm", ".xltx", ".xltm"), "xlsx")
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xls"}

Corners = tuple[int | None, int | None, int | None, int | None]  # top, left, bottom, right


def _column_number(letters: str) -> int:
    return sum(26**place * (ord(c) - 64) for place, c in enumerate(reversed(letters.upper())))


def _whole_numbers(value: Value) -> list[int | None]:
    return [int(each) if math.isfinite(each) else None for each in as_doubles(value)]


def read_range(area: Any) -> tuple[str | None, Corners]:
    """The sheet that a range names, and its corners; None is an open side."""
    if inherits(area, "cell_limits"):
        top, left, bottom, right = (
            *_whole_numbers(area.get("ul")),
            *_whole_numbers(area.get("lr")),
        )
        return as_strings(area.get("sheet"))[0], (top, left, bottom, right)
    found = _RANGE.fullmatch(as_string(area)) if is_character(area) else None
    if found is None:
        raise RError(
            '`range` must be written like "B2:D9", or come from a function like cell_rows()'
        )
    first, last = (
        (int(row or number), int(column or _column_number(letters))) if row or number else None
        for row, column, letters, number in (found.groups()[1:5], found.groups()[5:])
    )
    assert first is not None
    return found[1], (*first, *(last or first))


def _limits(corners: Any, sheet: str | None = None) -> List:
    known = [NA_INT if each is None else each for each in corners]
    if any(each is not None and not 0 < each < 2**31 for each in corners):
        raise RError("rows and columns are counted from 1")
    fields = {"ul": integer(known[:2]), "lr": integer(known[2:]), "sheet": character([sheet])}
    return record(fields, ["cell_limits", "list"])


@builtin(
    "cell_limits(ul = c(NA, NA), lr = c(NA, NA), sheet = NA)",
    needs="length(ul) == 2, length(lr) == 2, length(sheet) == 1",
)
def cell_limits(first: Value, last: Value, sheet: Value) -> Value:
    """A `range` from the row and column of its upper left and lower right cells; NA leaves a side open."""
    (top, left), (bottom, right) = _whole_numbers(first), _whole_numbers(last)
    return _limits((top, left, bottom, right), as_strings(sheet)[0])


def _span(numbers: list[int | None]) -> tuple[int | None, int | None]:
    known = [each for each in numbers if each is not None]
    if not known:
        return None, None
    return numbers[0] and min(known), numbers[-1] and max(known)


@builtin("cell_rows(x)")
def cell_rows(rows: Value) -> Value:
    """A `range` of these rows. NA at either end leaves it open."""
    top, bottom = _span(_whole_numbers(rows))
    return _limits((top, None, bottom, None))


@builtin("cell_cols(x)")
def cell_columns(columns: Value) -> Value:
    """A `range` of these columns, given as numbers or as letters such as "B:D"."""
    if is_character(columns):
        letters = [part for each in as_strings(columns) for part in (each or "").split(":")]
        left, right = _span([_column_number(each) or None for each in letters])
    else:
        left, right = _span(_whole_numbers(columns))
    return _limits((None, left, None, right))


@builtin('anchored(anchor = "A1", dim = c(1L, 1L))', needs="length(dim) == 2")
def anchored(anchor: str, size: Value) -> Value:
    """A `range` of `dim` rows and columns, from the cell `anchor` on."""
    (top, left, _, _), (rows, columns) = read_range(anchor)[1], _whole_numbers(size)
    assert top and left
    return _limits((top, left, rows and top + rows - 1, columns and left + columns - 1))


@builtin("format_from_ext(path)")
def format_by_name(paths: Value) -> Any:
    """For each file, "xls", "xlsx" or NA, by its extension."""
    endings = (os.path.splitext(path or "")[1].lower() for path in as_strings(paths))
    return character(map(_EXTENSIONS.get, endings))


@builtin("format_from_signature(path)")
def format_by_content(paths: Value) -> Any:
    """For each file, "xls", "xlsx" or NA, by its first bytes."""

    def signature(path: str) -> bytes:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            return file.read(4)

    return character(
        _SIGNATURES.get(signature(current().path(path or ""))) for path in as_strings(paths)
    )


@builtin("excel_format(path, guess = TRUE)")
def workbook_format(paths: Value, guesses: bool) -> Value:
    """For each file, "xls", "xlsx" or NA: by its extension, or else by its first bytes."""
    pairs = zip(format_by_name(paths).data, format_by_content(paths).data, strict=True)
    return character(named or (found if guesses else None) for named, found in pairs)


@builtin("readxl_example(path = NULL)")
def example(name: str | None) -> Value:
    """The path of a sample workbook, or the names of them all.

    > readxl::excel_sheets(readxl::readxl_example("deaths.xlsx"))
    [1] "arts"  "other"
    """
    return sample_file(__file__, name)


@builtin("readxl_progress()")
def shows_progress() -> bool:
    """Whether reading a workbook shows its progress, which in rlite it never does."""
    return False
