"""Reading tables whose fields stand between delimiters.

Unlike in `read.csv`, a quote counts only at the start of a field. That is the rule of Python's
`csv`, which cuts small and irregular files; large, regular ones go the way of `read.csv`.
"""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rlite.engine import Dots, Ignored, Promise, builtin, invoke, provides
from rlite.library.base.io.field_types import Conventions, coded
from rlite.library.base.io.fields import Dialect
from rlite.library.base.text.elementwise import to_bytes
from rlite.library.readr.files import plain_text, sources
from rlite.library.readr.layouts import note_empty_rows, settle_decimals, settled_layout
from rlite.library.readr.locales import locale_of
from rlite.library.readr.parsers import cleaned, guessed_kind
from rlite.library.readr.specifications import kind_of
from rlite.library.readr.tables import Fields, Request, as_table, collectors, column_names
from rlite.library.rlang.conditions import abort, inform
from rlite.library.utils.tables import bulk
from rlite.values import Double, Value, as_strings, attr

_SAMPLE_ROWS, _SAMPLE_SIZE = 1000, 2**14
_END, _STAND_IN = "\0", "\x1f"


class Syntax(NamedTuple):
    delim: str
    quote: str = '"'
    backslash: bool = False
    doubled: bool = True


def after_lines(text: str, count: int) -> str:
    parts = text.split("\n", max(count, 0))
    return parts[-1] if len(parts) > count else ""


def without_comments(text: str, comment: str, quote: str) -> str:
    if not comment or comment not in text:
        return text
    mark, quoted = (
        re.escape(comment),
        f"{re.escape(quote)}[^{re.escape(quote)}]*{re.escape(quote)}" if quote else "(?!)",
    )
    return re.sub(
        rf"({quoted})|^[ \t]*{mark}.*\n?|{mark}.*", lambda found: found[1] or "", text, flags=re.M
    )


def records_of(text: str, syntax: Syntax, request: Request) -> Iterator[list[str]]:
    is_long = len(syntax.delim) > 1
    lines = (
        found[0]
        for found in re.finditer(
            r".*\n|.+", text.replace(syntax.delim, _STAND_IN) if is_long else text
        )
    )
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text) + 2, 2**31 - 1)))
    reader = csv.reader(
        itertools.chain(lines, [_END]),
        delimiter=_STAND_IN if is_long else syntax.delim,
        quotechar=syntax.quote[:1] or None,
        quoting=csv.QUOTE_MINIMAL if syntax.quote else csv.QUOTE_NONE,
        doublequote=syntax.doubled,
        escapechar="\\" if syntax.backslash else None,
        skipinitialspace=request.trim and syntax.delim != " ",
    )
    line = 0
    for record in reader:
        if record and record[-1].endswith(_END):
            if record != [_END]:
                abort(
                    f"The quote that opens in line {request.skip + line + 1} is never closed.",
                    ("i", 'If it is part of the text, give `quote = ""`.'),
                )
            return
        line = reader.line_num
        if len(record) > 1 or (record and record[0].strip()) or not request.skip_empty:
            yield (
                [field.replace(_STAND_IN, syntax.delim) for field in record] if is_long else record
            )


def even_rows(
    fields: Fields, rows: list[list[Any]], width: int, name: str, delim: str
) -> list[list[Any]]:
    """Short rows are filled, and what is too much stays in the last field. Both are problems."""
    first = sum(count for _, count in fields.files) + 1 + (fields.header is not None)
    for at, row in enumerate(rows):
        if len(row) != width:
            if row:
                fields.problems.append(
                    (first + at, len(row), f"{width} columns", f"{len(row)} columns", name)
                )
            rows[at] = (
                [*row[: width - 1], delim.join(row[width - 1 :])]
                if len(row) > width
                else row + [None] * (width - len(row))
            )
    fields.files.append((name, len(rows)))
    return rows


def coded_columns(rows: list[list[Any]], width: int) -> list[Any]:
    return [coded(column) for column in (zip(*rows, strict=True) if rows else [()] * width)]


def _in_bulk(
    text: str, syntax: Syntax, request: Request, header: list[str] | None, sample: list[list[str]]
) -> list[Any] | None:
    width = len(header or sample[0])
    is_plain = (
        syntax[1:] == ('"', False, True)
        and len(to_bytes(syntax.delim)) == 1
        and request.skip_empty
        and "" in request.na
    )
    if (
        not is_plain
        or width < 2
        or any(len(row) != width for row in sample)
        or "\n" in "".join(header or ())
        or f'{syntax.delim} "' in text
    ):
        return None
    wanted = map(kind_of, collectors(request.col_types, column_names(request, header, width)))
    seen = (
        guessed_kind(cleaned(column, request.na, True).texts, request.locale)
        for column in coded_columns(sample, width)
    )
    kinds = [
        Double if kind in ("guess", "double") and looks == "double" else None
        for kind, looks in zip(wanted, seen, strict=True)
    ]
    data = to_bytes(text.lstrip("\n"))
    rules = Conventions(frozenset(request.na), request.locale.decimal)
    return bulk.read_columns(
        data,
        data.find(b"\n") + 1 if header else 0,
        len(data),
        Dialect(syntax.delim, '"'),
        kinds,
        rules,
    )


def _sample(text: str) -> str:
    return text if len(text) < _SAMPLE_SIZE else text[: text.rfind("\n", 0, _SAMPLE_SIZE) + 1]


def _guessed_delimiter(text: str) -> str:
    lines = [re.sub(r'"[^"]*"', "", line) for line in _sample(text).split("\n")[:20] if line]
    counts = {mark: {line.count(mark) for line in lines} for mark in ",\t |:;"}
    even = {mark: min(seen) for mark, seen in counts.items() if len(seen) == 1 and min(seen)}
    if not even:
        abort("Could not guess the delimiter.", ("i", "Use `delim` to specify one explicitly."))
    return max(even, key=even.__getitem__)


def read_delimited(
    file: Value, syntax: Syntax, request: Request, free_delim: bool = False
) -> Value:
    fields, rows, width, asked, text = Fields(None, [], []), [], 0, syntax.delim, ""
    found = sources(file)
    for name, data in found:
        text = without_comments(
            after_lines(plain_text(data, request.locale), request.skip),
            request.comment,
            syntax.quote,
        )
        syntax = syntax._replace(delim=syntax.delim or _guessed_delimiter(text))
        if syntax.delim in ("\n", syntax.quote, "\\" * syntax.backslash):
            abort("`delim` must differ from the quote, the escape and the end of a line.")
        if len(syntax.delim) == 1:
            dialect = Dialect(syntax.delim, syntax.quote)
            delim, titles = settled_layout(_sample(text), dialect, request, fields, free_delim)
            syntax, text = syntax._replace(delim=delim), after_lines(text, titles)
        records = records_of(text, syntax, request)
        header = next(records, []) if request.has_header else None
        header = [name.strip(" \t") for name in header] if header and request.trim else header
        if fields.files and header != fields.header:
            abort(
                "Files must have consistent column names.",
                ("x", f"Those of '{name}' differ from those of '{fields.files[0][0]}'."),
            )
        fields.header = header
        records = itertools.islice(records, request.row_limit)
        own = list(itertools.islice(records, _SAMPLE_ROWS))
        is_large = (
            len(found) == 1 and request.row_limit is None and len(text) > bulk.WORTHWHILE_BYTES
        )
        if own and is_large and (columns := _in_bulk(text, syntax, request, header, own)):
            fields.columns = columns
            fields.files.append((name, len(getattr(columns[0], "codes", columns[0]))))
            break
        width = width or len(header or next(filter(None, own), ()))
        rows += even_rows(fields, own + list(records) if width else [], width, name, syntax.delim)
    fields.columns = fields.columns or coded_columns(rows, width)
    settle_decimals(fields, request, syntax.delim, asked not in ("", syntax.delim))
    if len(found) == 1 and request.row_limit is None and len(fields.columns) > 1:
        note_empty_rows(text, syntax.delim, fields)
    return as_table(fields, request, syntax.delim)


@builtin(
    'read_delim(file, delim = NULL, quote = "\\"", escape_backslash = FALSE, escape_double = TRUE, '
    "col_names = TRUE, col_types = NULL, col_select = NULL, id = NULL, locale = default_locale(), "
    'na = c("", "NA"), comment = "", trim_ws = FALSE, skip = 0, n_max = Inf, guess_max = NULL, '
    'name_repair = "unique", num_threads = 1, progress = FALSE, show_col_types = NULL, '
    "skip_empty_rows = TRUE, lazy = FALSE)"
)
def read_delim(
    file: Value,
    delim: str | None,
    quote: str,
    backslash: bool,
    doubled: bool,
    col_names: Value,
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
    repair: Value,
    _threads: Ignored,
    _progress: Ignored,
    show_types: bool | None,
    skip_empty: bool,
    _lazy: Ignored,
) -> Value:
    """Read one or more files, or text in `I()`, into a tibble. Without `delim`, it is guessed.

    `col_names` is TRUE for a header, FALSE, or the names. `col_types` gives types, as in `cols()`;
    others are guessed from all rows, or from `guess_max` of them. `col_select` chooses columns, and
    `id` names one for the file's path. What cannot be read becomes NA, and `problems()` lists it.
    """
    request = Request(
        col_names,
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
    return read_delimited(file, Syntax(delim or "", quote, backslash, doubled), request)


def _declare_reader(name: str, delim: str, marks: str) -> None:
    def read(
        file: Value,
        col_names: Value,
        col_types: Value,
        selection: Promise,
        id: str | None,
        locale: Value,
        na: Value,
        quote: str,
        comment: str,
        trim: bool,
        skip: int,
        most_rows: float,
        guess_rows: float | None,
        repair: Value,
        _threads: Ignored,
        _progress: Ignored,
        show_types: bool | None,
        skip_empty: bool,
        _lazy: Ignored,
    ) -> Value:
        rules = locale_of(locale)
        if delim == ";" and rules.decimal == ".":
            inform(
                (
                    "i",
                    "Using \"','\" as decimal and \"'.'\" as grouping mark. "
                    "Use `read_delim()` for more control.",
                )
            )
            rules = rules._replace(decimal=",", grouping=".")
        request = Request(
            col_names,
            col_types,
            rules,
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
        return read_delimited(file, Syntax(delim, quote), request, free_delim=True)

    read.__doc__ = f"`read_delim` for a file with {marks}."
    builtin(
        f"read_{name}(file, col_names = TRUE, col_types = NULL, col_select = NULL, id = NULL, "
        'locale = default_locale(), na = c("", "NA"), quote = "\\"", comment = "", trim_ws = TRUE, '
        'skip = 0, n_max = Inf, guess_max = NULL, name_repair = "unique", num_threads = 1, '
        "progress = FALSE, show_col_types = NULL, skip_empty_rows = TRUE, lazy = FALSE)"
    )(read)


def _declare_specifier(name: str) -> None:
    def specify(dots: Dots) -> Value:
        return attr(invoke(f"readr::read_{name}", dots, Dots([False], ("show_col_types",))), "spec")

    specify.__doc__ = f"The column types that `read_{name}` finds with these arguments."
    builtin(f"spec_{name}(...)")(specify)


provides("read_csv read_csv2 read_tsv spec_csv spec_csv2 spec_tsv spec_delim spec_table")
_declare_reader("csv", ",", "commas between fields")
_declare_reader("csv2", ";", "semicolons between fields, and decimal commas")
_declare_reader("tsv", "\t", "tabs between fields")
for _name in ("csv", "csv2", "tsv", "delim", "table"):
    _declare_specifier(_name)
