"""Reading tables whose fields are set apart by blanks, or by their positions in the line."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Promise, builtin
from rlite.library.readr.delimited import after_lines, coded_columns, even_rows, without_comments
from rlite.library.readr.files import lines_of, plain_text, sources
from rlite.library.readr.locales import Locale, locale_of
from rlite.library.readr.tables import Fields, Request, as_table
from rlite.library.rlang.conditions import abort
from rlite.library.tibble.frames import make_tibble
from rlite.values import (
    NA_INT,
    NA_REAL,
    List,
    Value,
    as_doubles,
    as_strings,
    character,
    double,
    integer,
    length,
    record,
)


def _lines(data: bytes, locale: Locale, skip: int, comment: str, skip_empty: bool) -> list[str]:
    text = without_comments(after_lines(plain_text(data, locale), skip), comment, "")
    return [line for line in lines_of(text) if line.strip() or not skip_empty]


def _read(file: Value, request: Request, cut: Callable[[str], list[Any]]) -> Value:
    fields, rows, width = Fields(None, [], []), [], 0
    for name, data in sources(file):
        records = map(
            cut, _lines(data, request.locale, request.skip, request.comment, request.skip_empty)
        )
        fields.header = next(records, []) if request.has_header else None
        own = list(itertools.islice(records, request.row_limit))
        width = width or len(fields.header or next(filter(None, own), ()))
        rows += even_rows(fields, own if width else [], width, name, " ")
    fields.columns = coded_columns(rows, width)
    return as_table(fields, request, None)


@builtin(
    'read_table(file, col_names = TRUE, col_types = NULL, locale = default_locale(), na = "NA", '
    'skip = 0, n_max = Inf, guess_max = NULL, progress = FALSE, comment = "", '
    "show_col_types = NULL, skip_empty_rows = TRUE)"
)
def read_table(
    file: Value,
    col_names: Value,
    col_types: Value,
    locale: Value,
    na: Value,
    skip: int,
    most_rows: float,
    guess_rows: float | None,
    _progress: Ignored,
    comment: str,
    show_types: bool | None,
    skip_empty: bool,
) -> Value:
    """`read_delim` for a file with any run of blanks between fields."""
    request = Request(
        col_names,
        col_types,
        locale_of(locale),
        as_strings(na),
        True,
        comment,
        skip,
        most_rows,
        guess_rows,
        skip_empty,
        show_types,
    )
    return _read(file, request, str.split)


@builtin(
    "read_log(file, col_names = FALSE, col_types = NULL, trim_ws = TRUE, skip = 0, n_max = Inf, "
    "show_col_types = NULL, progress = FALSE)"
)
def read_log(
    file: Value,
    col_names: Value,
    col_types: Value,
    trim: bool,
    skip: int,
    most_rows: float,
    show_types: bool | None,
    _progress: Ignored,
) -> Value:
    """Read a web server's log: fields may be in quotes or brackets, and a hyphen is NA."""
    request = Request(
        col_names, col_types, Locale(), ["-", ""], trim, "", skip, most_rows, None, True, show_types
    )
    return _read(
        file,
        request,
        lambda line: [
            "".join(parts) for parts in re.findall(r'"((?:\\.|[^"])*)"|\[([^]]*)\]|(\S+)', line)
        ],
    )


@builtin(
    "read_fwf(file, col_positions = fwf_empty(file, skip), col_types = NULL, col_select = NULL, "
    'id = NULL, locale = default_locale(), na = c("", "NA"), comment = "", trim_ws = TRUE, '
    'skip = 0, n_max = Inf, guess_max = NULL, progress = FALSE, name_repair = "unique", '
    "num_threads = 1, show_col_types = NULL, lazy = FALSE, skip_empty_rows = TRUE)"
)
def read_fixed(
    file: Value,
    positions: List,
    col_types: Value,
    selection: Promise,
    id: str | None,
    locale: Value,
    na: Value,
    comment: str,
    trim: bool,
    skip: int,
    most_rows: float,
    guess_rows: float | None,
    _progress: Ignored,
    repair: Value,
    _threads: Ignored,
    show_types: bool | None,
    _lazy: Ignored,
    skip_empty: bool,
) -> Value:
    """`read_delim` for fields at fixed `col_positions`, as `fwf_widths` and its kin give them."""
    if positions.get("col_names") is None:
        abort(
            "`col_positions` must be made by `fwf_widths()`, `fwf_positions()`, "
            "`fwf_cols()` or `fwf_empty()`."
        )
    edges = (
        [int(at) if np.isfinite(at) else None for at in as_doubles(positions.get(side))]
        for side in ("begin", "end")
    )
    stretches = list(map(slice, *edges))
    request = Request(
        positions.get("col_names"),
        col_types,
        locale_of(locale),
        as_strings(na),
        trim,
        comment,
        skip,
        most_rows,
        guess_rows,
        skip_empty,
        show_types,
        repair,
        selection,
        id,
    )
    return _read(file, request, lambda line: [line[stretch] for stretch in stretches])


def _names(given: Value, count: int) -> Any:
    return character([f"X{at + 1}" for at in range(count)]) if given is None else given


@builtin("fwf_positions(start, end = NULL, col_names = NULL)")
def by_positions(start: Value, end: Value, names: Value) -> Value:
    """Fields from `start` to `end`; an end of NA is that of the line."""
    return make_tibble(
        [
            ("begin", double(as_doubles(start) - 1)),
            ("end", double(as_doubles(end))),
            ("col_names", _names(names, length(start))),
        ]
    )


@builtin("fwf_widths(widths, col_names = NULL)")
def by_widths(widths: Value, names: Value) -> Value:
    """Fields of these widths, one after another."""
    ends = np.abs(as_doubles(widths)).cumsum()
    return by_positions(
        double(np.r_[0, ends][:-1] + 1), double(np.where(np.isnan(ends), NA_REAL, ends)), names
    )


@builtin("fwf_cols(...)")
def by_names(dots: Dots) -> Value:
    """Fields as `name = width`, or as `name = c(start, end)`."""
    numbers, names = (
        [as_doubles(one) for one in dots],
        character([name or "" for name in dots.names]),
    )
    if set(map(len, numbers)) not in ({1}, {2}):
        abort("All variables must have either one (width) two (start, end) values.")
    sides = [double(side) for side in np.array(numbers).T]
    return (
        by_widths(sides[0], names) if len(sides) == 1 else by_positions(sides[0], sides[1], names)
    )


@builtin('fwf_empty(file, skip = 0, col_names = NULL, comment = "", n = 100L)')
def by_gaps(file: Value, skip: int, names: Value, comment: str, count: float) -> Value:
    """Fields between the positions that are blank in all of the first `n` lines."""
    lines = _lines(sources(file)[0][1], Locale(), skip, comment, True)[
        : int(count) if 0 <= count < 2**31 else None
    ]
    used = "".join(
        "x" if set(column) != {" "} else " "
        for column in itertools.zip_longest(*lines, fillvalue=" ")
    )
    spans = [found.span() for found in re.finditer("x+", used)]
    ends = [*(end for _, end in spans[:-1]), NA_INT][: len(spans)]
    return record(
        {
            "begin": integer([start for start, _ in spans]),
            "end": integer(ends),
            "col_names": _names(names, len(spans)),
        }
    )
