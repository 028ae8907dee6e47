"""Reading Excel workbooks, with python-calamine."""

from __future__ import annotations

import datetime as dt
import io
import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rlite.engine import Dots, Ignored, alias, builtin, current, invoke
from rlite.library.base.io import streams
from rlite.library.readxl.ranges import Corners, read_range
from rlite.library.tibble.frames import make_tibble
from rlite.library.utils.tables.doubts import doubts
from rlite.library.utils.tables.layout import title_rows
from rlite.values import (
    NA_LGL,
    NA_REAL,
    List,
    RError,
    Value,
    as_flag,
    as_int,
    as_string,
    as_strings,
    character,
    double,
    is_character,
    logical,
    make_list,
    unbox,
    warn,
)
from rlite.values.coercion import TRUTH_WORDS, parse_number

Cell = str | float | bool | dt.datetime | None
_EPOCH, _EXCEL_EPOCH = dt.datetime(1970, 1, 1), dt.datetime(1899, 12, 30)
_TIMES_START = dt.datetime(1899, 12, 31)
_MAC_EPOCH = dt.datetime(1904, 1, 1)
_XLS_1904 = rb"\x22\0\x02\0\x01\0(?=[\x0e\xb7]\0|\xb7\x01)"  # the record, and the start of the next
_TYPES = {bool: "logical", dt.datetime: "date", float: "numeric", str: "text"}  # widest last
_MOST_CELLS = 10**8


@contextmanager
def _workbook(name: str) -> Iterator[Any]:
    import python_calamine as calamine

    if not os.path.isfile(current().path(name)):
        raise RError(f"`path` does not exist: \u2018{name}\u2019", None)
    data = streams.read_stored(name)
    if data.startswith(b"PK"):
        with streams.zip_archive(name) as archive:
            streams.check_size(sum(part.file_size for part in archive.infolist()), "the workbook")
    try:
        yield calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.CalamineError as error:
        raise RError(f"cannot read '{name}' as an Excel workbook: {error}") from None


@builtin("excel_sheets(path)")
def sheet_names(name: str) -> Value:
    """The names of a workbook's sheets."""
    with _workbook(name) as book:
        return character(book.sheet_names)


def _sheet_cells(name: str, sheet: Value) -> list[list[Any]]:
    """Every row, from cell A1 on."""
    with _workbook(name) as book:
        names = book.sheet_names
        if is_character(sheet) and as_string(sheet) not in names:
            raise RError(f"Sheet '{as_string(sheet)}' not found", None)
        at = names.index(as_string(sheet)) if is_character(sheet) else as_int(sheet or 1) - 1
        if not 0 <= at < len(names):
            raise RError(
                f"Can't retrieve sheet in position {at + 1}, only {len(names)} sheet(s) found."
            )
        found = book.get_sheet_by_index(at, load_merged_cells=False)
        return found.to_python(skip_empty_area=False)


def _counts_from_1904(name: str) -> bool:
    """As workbooks from older Macs do. calamine allows for it in dates, but does not tell."""
    data = streams.read_stored(name)
    if not data.startswith(b"PK"):
        return re.search(_XLS_1904, data, re.S) is not None
    with streams.zip_archive(name) as archive:
        books = (part for part in archive.namelist() if part.endswith("workbook.xml"))
        return any(re.search(rb"date1904=.(1|true)", archive.read(part)) for part in books)


def _from_1904(raw: Any) -> Any:
    if isinstance(raw, dt.time):
        return dt.datetime.combine(_MAC_EPOCH, raw)
    return _MAC_EPOCH + raw if isinstance(raw, dt.timedelta) else raw


def _recounted(cell: Cell, kind: str) -> Cell:
    """A date as its number of days since 1904, or the reverse, if its column needs that."""
    if isinstance(cell, dt.datetime) and kind in ("text", "numeric"):
        return (cell - _MAC_EPOCH) / dt.timedelta(days=1)
    if isinstance(cell, float) and kind == "date":
        return _MAC_EPOCH + dt.timedelta(days=cell)
    return cell


def _cell(raw: Any, missing: list[Any], trim: bool) -> Cell:
    if isinstance(raw, str):
        text = raw.strip(" \t") if trim else raw
        return None if not text or text in missing else text
    if isinstance(raw, bool | dt.datetime):
        return raw
    if isinstance(raw, dt.date):
        return dt.datetime.combine(raw, dt.time())
    if isinstance(raw, dt.time):
        return dt.datetime.combine(_TIMES_START, raw)
    if isinstance(raw, dt.timedelta):
        return _TIMES_START + raw
    return None if len(missing) > (missing == [""]) and _text(float(raw)) in missing else float(raw)


def _number(cell: Cell) -> float | None:
    if isinstance(cell, dt.datetime):
        return (cell - (_EXCEL_EPOCH if cell.year >= 1900 else _TIMES_START)) / dt.timedelta(days=1)
    return parse_number(cell) if isinstance(cell, str) else NA_REAL if cell is None else float(cell)


def _text(cell: Cell) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    return str(cell).upper() if isinstance(cell, bool) else repr(_number(cell)).removesuffix(".0")


def _seconds(cell: Cell) -> float | None:
    if isinstance(cell, float):
        cell = _EXCEL_EPOCH + dt.timedelta(days=cell)
    return (cell - _EPOCH).total_seconds() if isinstance(cell, dt.datetime) else None


def _truth(cell: Cell) -> int | None:
    if isinstance(cell, str):
        return TRUTH_WORDS.get(cell)
    return None if isinstance(cell, dt.datetime) else int(cell != 0)


def _guess(cells: Any) -> str:
    found = set(map(type, cells))
    return next((name for kind, name in reversed(_TYPES.items()) if kind in found), "logical")


def _column(cells: Any, kind: str, name: str) -> Any:
    if kind == "text":
        return character(list(map(_text, cells)))
    if kind == "list":
        return List([_column([cell], _guess([cell]), name) for cell in cells])
    convert, na = {
        "logical": (_truth, NA_LGL),
        "numeric": (_number, NA_REAL),
        "date": (_seconds, NA_REAL),
    }[kind]
    items = [na if cell is None else convert(cell) for cell in cells]
    for row in (row for row, item in enumerate(items) if item is None):
        warn(
            f"Expecting {kind} in row {row + 1} of column `{name}`: got '{_text(cells[row])}'", None
        )
        items[row] = na
    if kind == "date":
        return double(
            items, {"class": character(["POSIXct", "POSIXt"]), "tzone": character(["UTC"])}
        )
    return logical(items) if kind == "logical" else double(items)


def _block(rows: list[list[Cell]], corners: Corners) -> list[list[Cell]]:
    """An open side ends where the cells that hold something do."""
    top, left, bottom, right = corners
    if None in corners:
        filled = [
            (row, column)
            for row, cells in enumerate(rows[(top or 1) - 1 : bottom], top or 1)
            for column, cell in enumerate(cells[(left or 1) - 1 : right], left or 1)
            if cell is not None
        ]
        if not filled:
            return []
        down, across = zip(*filled, strict=True)
        top, left = top or min(down), left or min(across)
        bottom, right = bottom or max(down), right or max(across)
    if not (top and left and bottom and right) or bottom < top or right < left:
        raise RError("invalid range")
    if (right - left + 1) * (bottom - top + 1) > _MOST_CELLS:
        raise RError("invalid range: it has too many cells")
    lines = (rows[at] if at < len(rows) else [] for at in range(top - 1, bottom))
    return [(line + [None] * right)[left - 1 : right] for line in lines]


def _trimmed(rows: list[list[Cell]], limit: float) -> list[list[Cell]]:
    """At most `limit` rows, without the empty rows and columns around them."""
    rows = list(itertools.dropwhile(lambda row: row.count(None) == len(row), rows))
    rows = rows[: int(min(limit, len(rows)))]
    while rows and rows[-1].count(None) == len(rows[-1]):
        rows.pop()
    used = [
        at for at, cells in enumerate(zip(*rows, strict=True)) if cells.count(None) < len(cells)
    ]
    return [row[used[0] : used[-1] + 1] for row in rows]


def _other_readings(rows: list[list[Cell]], raw: list[list[Any]]) -> list[str]:
    titles = title_rows([[_text(cell) or "" for cell in row] for row in rows[:40]])
    if not titles:
        return []
    above = next(at for at, row in enumerate(raw) if row.count("") < len(row))
    return [f"if the header is in row {above + titles + 1}, give skip = {above + titles}"]


def _repaired(names: list[str], how: Value) -> list[str]:
    if how not in ("minimal", "unique", "unique_quiet"):
        blank = make_list([0] * len(names), names=names)
        repair = Dots([how], (".name_repair",))
        return as_strings(invoke("names", invoke("tibble::as_tibble", blank, repair)))
    if how == "minimal":
        return names
    fixed = [f"{x}...{at}" if not x or names.count(x) > 1 else x for at, x in enumerate(names, 1)]
    changes = [
        f"\n\u2022 `{old}` -> `{new}`" for old, new in zip(names, fixed, strict=True) if old != new
    ]
    if changes and how != "unique_quiet":
        current().message("New names:" + "".join(changes))
    return fixed


@builtin(
    'read_excel(path, sheet = NULL, range = NULL, col_names = TRUE, col_types = NULL, na = "", '
    "trim_ws = TRUE, skip = 0, n_max = Inf, guess_max = Inf, progress = FALSE, "
    '.name_repair = "unique")'
)
def read_excel(
    name: str,
    sheet: Value,
    area: Value,
    col_names: Value,
    col_types: Value,
    na: Value,
    trim: bool,
    skip: int,
    most_rows: float,
    guessed_rows: float,
    _progress: Ignored,
    repair: Value,
) -> Value:
    """Read a sheet of an xlsx or xls file, or a `range` of it such as "B2:D9", into a tibble."""
    named, corners = (None, None) if area is None else read_range(area)
    missing = as_strings(na)
    raw = _sheet_cells(name, named or sheet)
    if is_mac := _counts_from_1904(name):
        raw = [list(map(_from_1904, row)) for row in raw]
    rows = [[_cell(cell, missing, trim) for cell in row] for row in raw]
    has_header = not is_character(col_names) and as_flag(col_names, "col_names")
    rows = _block(rows, corners) if corners else _trimmed(rows[skip:], most_rows + has_header)
    columns = list(zip(*rows, strict=True))
    kinds = as_strings(col_types) or ["guess"]
    kinds = kinds * len(columns) if len(kinds) == 1 else kinds
    if unknown := set(kinds) - {*_TYPES.values(), "guess", "skip", "list"}:
        raise RError(f"Illegal column type: '{unknown.pop()}'", None)
    if len(kinds) != len(columns):
        raise RError(
            f"The sheet has {len(columns)} columns, but `col_types` has length {len(kinds)}."
        )
    kept = [at for at, kind in enumerate(kinds) if kind != "skip"]
    names = [(_text(cells[0]) or "") * has_header for cells in columns]
    names = as_strings(col_names) if is_character(col_names) else names
    if len(names) not in (len(columns), len(kept)):
        raise RError(
            f"The sheet has {len(columns)} columns, but `col_names` has length {len(names)}."
        )
    names = _repaired(
        [names[at] for at in kept] if len(names) > len(kept) else names, unbox(repair)
    )
    result = []
    for label, at in zip(names, kept, strict=True):
        cells = columns[at][has_header:]
        kind = (
            _guess(cells[: int(min(guessed_rows, len(cells)))])
            if kinds[at] == "guess"
            else kinds[at]
        )
        if is_mac:
            cells = tuple(_recounted(cell, kind) for cell in cells)
        result.append((label, _column(cells, kind, label)))
    if not corners and col_types is None:
        notes = _other_readings(rows, raw) if has_header and not skip else []
        if sheet is None and len(columns) < 2 and len(sheets := as_strings(sheet_names(name))) > 1:
            notes = [
                f"this is the first of {len(sheets)} sheets; if the table is on another, give sheet"
            ]
        for note in notes or doubts(result, "n_max"):
            current().message(f"read_excel: {note}")
    return make_tibble(result, max(len(rows) - has_header, 0))


alias("read_xlsx", "read_excel")
alias("read_xls", "read_excel")
