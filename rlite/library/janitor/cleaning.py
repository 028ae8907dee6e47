"""Cleaning the names, rows and columns of a table as it comes from a spreadsheet."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from rlite.engine import Choice, LazyDots, Unsupported, builtin, invoke
from rlite.library.dplyr.checks import checked_frame
from rlite.library.dplyr.results import with_columns, with_rows
from rlite.library.tidyselect.selection import selected_names
from rlite.library.vctrs.frames import columns_of
from rlite.library.vctrs.groups import ungrouped
from rlite.library.vctrs.keys import group_ids, order
from rlite.library.vctrs.slices import missing, size, take
from rlite.values import (
    MISSING,
    Atomic,
    RError,
    Value,
    as_doubles,
    as_strings,
    automatic_row_names,
    character,
    dim_of,
    double,
    integer,
    is_matrix,
    is_numeric,
    logical,
    names_of,
    unsupported,
    with_attr,
)

_REPLACED = {"'": "", '"': "", "%": "_percent_", "#": "_number_"}
_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "Æ": "AE", "ø": "o", "Ø": "O", "ł": "l", "μ": "m"})
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CASES = {
    "snake": lambda words: "_".join(words).lower(),
    "screaming_snake": lambda words: "_".join(words).upper(),
    "big_camel": lambda words: "".join(map(str.capitalize, words)),
    "small_camel": lambda words: words[0].lower() + "".join(map(str.capitalize, words[1:])),
    "title": lambda words: invoke("tools::toTitleCase", " ".join(words).capitalize()),
    "sentence": lambda words: " ".join(words).capitalize(),
    "parsed": "_".join,
}
_OTHER_NAMES = {
    "lower_camel": "small_camel",
    "upper_camel": "big_camel",
    "all_caps": "screaming_snake",
}


def _words(name: str, ascii_only: bool, syntactic: bool) -> list[str]:
    if ascii_only:
        letters = unicodedata.normalize("NFKD", name).translate(_LETTERS)
        name = "".join(each for each in letters if not unicodedata.combining(each))
    name = re.sub(r"^[\W_]+", "", name)
    if syntactic and not name[:1].isalpha():
        name = "X" + name
    return re.findall(r"[^\W_]+", _WORD_START.sub("_", name)) or [""]


@builtin(
    'make_clean_names(string, case = "snake", replace = NULL, ascii = TRUE, use_make_names = TRUE, '
    "allow_dupes = FALSE, ...)"
)
def make_clean_names(
    names: Value,
    case: str,
    replace: Value,
    ascii_only: bool,
    syntactic: bool,
    repeats: bool,
    _dots: Unsupported,
) -> Value:
    """Names of letters, digits and underscores only, in one `case`, with repeated ones numbered.

    `replace` has `pattern = "text"` pairs, in place of those for quotes, "%" and "#".

    > make_clean_names(c("totalSales", "% Done", "2020"))
    [1] "total_sales"  "percent_done" "x2020"
    """
    style: Any = _CASES.get(_OTHER_NAMES.get(case, case)) or unsupported(f'case = "{case}"')
    pairs = (
        _REPLACED
        if replace is None
        else dict(zip(names_of(replace) or (), as_strings(replace), strict=False))
    )
    texts: Value = character("NA" if name is None else name for name in as_strings(names))
    for pattern, text in pairs.items():
        texts = invoke("gsub", pattern, text, texts, perl=True)
    cleaned = [
        as_strings(style(_words(name, ascii_only, syntactic)))[0] for name in as_strings(texts)
    ]
    while not repeats and len(set(cleaned)) < len(cleaned):
        seen: Counter[str] = Counter()
        for at, name in enumerate(cleaned):
            seen[name] += 1
            cleaned[at] = name if seen[name] == 1 else f"{name}_{seen[name]}"
    return character(cleaned)


@builtin("clean_names(dat, ...)", dispatch=True)
def clean_names(data: Value, dots: LazyDots) -> Value:
    """The data with its names made by `make_clean_names`, which takes the other arguments."""
    if names_of(data) is None:
        raise RError("`clean_names()` requires that `dat` has names.")
    return invoke(
        "names<-", data, value=invoke("janitor::make_clean_names", invoke("names", data), dots)
    )


def _tell(quiet: bool, kept: Any, what: str, names: Any = None) -> None:
    if quiet:
        return
    count = np.count_nonzero(~kept)
    if not count:
        invoke("message", f"No {what} to remove.")
        return
    which = (
        f"Removed: {', '.join(itertools.compress(names, ~kept))}"
        if names
        else f"{100 * count / len(kept):.3g}%"
    )
    invoke("message", f"Removing {count} {what} of {len(kept)} {what.split()[1]} total ({which}).")


def _known_cells(data: Value) -> Any:
    if is_matrix(data) and isinstance(data, Atomic):
        return ~data.is_na().reshape(dim_of(data) or (), order="F").T
    frame = checked_frame(data, "remove_empty")
    return ~np.array(list(map(missing, frame.data)), bool).reshape(len(frame), size(frame))


@builtin('remove_empty(dat, which = c("rows", "cols"), cutoff = 1, quiet = TRUE)')
def remove_empty(
    data: Value, which: Value = MISSING, cutoff: float = 1, quiet: bool = True
) -> Value:
    """Drop the "rows" or "cols" that are all NA, or whose share of known values is `cutoff` or less."""
    if which is MISSING and not quiet:
        invoke("message", 'value for "which" not specified, defaulting to c("rows", "cols")')
    sides = ["rows", "cols"] if which is MISSING else as_strings(which)
    if not sides or not set(sides) <= {"rows", "cols"}:
        raise RError('"which" must be one of "rows", "cols", or c("rows", "cols")')
    for axis, side in enumerate(("rows", "cols")):
        if side in sides:
            known = _known_cells(data)
            kept = known.sum(axis) > (0 if cutoff == 1 else cutoff * known.shape[axis])
            _tell(quiet, kept, f"empty {'columns' if axis else 'rows'}", axis and names_of(data))
            if not kept.all():
                index = (True, logical(kept)) if axis else (logical(kept), True)
                data = invoke("[", data, *index, drop=False)
    return data


@builtin("remove_constant(dat, na.rm = FALSE, quiet = TRUE)")
def remove_constant(data: Value, skip: bool, quiet: bool) -> Value:
    """Drop the columns that have only one value; with `na.rm`, besides NA."""
    frame = checked_frame(data, "remove_constant")
    columns = (take(x, np.flatnonzero(~missing(x))) if skip else x for x in frame.data)
    kept = np.array([len(group_ids([x])[1]) > 1 for x in columns], bool)
    _tell(quiet, kept, "constant columns", names_of(frame))
    return invoke("[", frame, logical(kept))


@builtin("get_dupes(dat, ...)")
def get_dupes(data: Value, dots: LazyDots) -> Value:
    """The rows whose values in these columns (or in all) are repeated, with a `dupe_count`."""
    frame = ungrouped(checked_frame(data, "get_dupes"))
    columns = columns_of(frame)
    if not len(dots):
        invoke("message", "No variable names specified - using all columns.\n")
    keys = {name: columns[name] for name in selected_names(dots, frame)} if len(dots) else columns
    codes = group_ids(list(keys.values()) or [frame])[0]
    counts = integer(np.bincount(codes)[codes])
    rows = order([counts, *keys.values()], [True] + [False] * len(keys))
    rows = rows[counts.data[rows] > 1]
    if not len(rows):
        invoke("message", f"No duplicate combinations found of: {', '.join(keys)}")
    found = with_rows(with_columns(frame, {**keys, "dupe_count": counts, **columns}), rows)
    return with_attr(found, "row.names", automatic_row_names(len(rows)))


@builtin("row_to_names(dat, row_number, ..., remove_row = TRUE, remove_rows_above = TRUE)")
def row_to_names(
    data: Value, row: int, _dots: Unsupported, remove_row: bool, remove_above: bool
) -> Value:
    """Make one row the names of the columns, and drop it and the rows above."""
    frame = checked_frame(data, "row_to_names")
    if not 1 <= row <= size(frame):
        raise RError("`row_number` must be the number of a row")
    names = [
        as_strings(invoke("as.character", take(x, np.array([row - 1]))))[0] for x in frame.data
    ]
    numbers = np.arange(1, size(frame) + 1)
    dropped = ((numbers == row) & remove_row) | ((numbers < row) & remove_above)
    named = invoke("names<-", frame, value=character(names))
    return invoke("[", named, logical(~dropped), True, drop=False)


@builtin('excel_numeric_to_date(date_num, date_system = c("modern", "mac pre-2011"), ...)')
def excel_numeric_to_date(serial: Value, system: Choice, _dots: Unsupported) -> Value:
    """The dates that a spreadsheet's serial numbers stand for."""
    if not is_numeric(serial):
        raise RError("argument `date_num` must be of class numeric")
    days = np.floor(as_doubles(serial))
    if system != "modern":
        return invoke("as.Date", double(days), origin="1904-01-01")
    # Spreadsheets count a 29 February 1900, which never was.
    return invoke(
        "as.Date", double(np.where(days == 60, np.nan, days + (days < 60))), origin="1899-12-30"
    )


@builtin("round_half_up(x, digits = 0)")
def round_half_up(x: Value, digits: float) -> Value:
    """Round, with halves going away from zero."""
    scaled = invoke("+", invoke("*", invoke("abs", x), np.power(10.0, digits)), 0.5 + 2.0**-26)
    return invoke(
        "*", invoke("/", invoke("trunc", scaled), np.power(10.0, digits)), invoke("sign", x)
    )
