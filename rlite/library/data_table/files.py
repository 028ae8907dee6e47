"""Reading and writing delimited files."""

from __future__ import annotations

import collections
import csv
import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Unsupported, builtin, invoke
from rlite.library.data_table.tables import (
    as_frame,
    as_table,
    columns_of,
    keyed,
    listed_names,
    positions,
    rows_of,
    table_of,
)
from rlite.library.data_table.vectors import as_integer_date
from rlite.library.vctrs import slices
from rlite.library.vctrs.keys import group_ids
from rlite.toolkit.wording import write
from rlite.values import (
    NA,
    NA_CHARACTER,
    NA_INT,
    Array,
    Character,
    Double,
    Integer,
    List,
    Raw,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_logicals,
    as_string,
    as_strings,
    box,
    character,
    inherits,
    is_character,
    is_factor,
    is_logical,
    length,
    names_of,
    unbox,
    warn,
)

_SAMPLE = 100  # lines from which the layout is guessed
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_WHOLE = re.compile(r"[-+]?\d{1,19}")
_PADDED = re.compile(r"0\d+(\.\d*)?")
_MANY_CELLS = 100_000  # from here on, writing repays loading Arrow
_DATE = r"^\d{4}-\d\d-\d\d"


def _split(lines: list[str], separator: str, quote: str) -> list[list[str]]:
    quoting = {"quotechar": quote} if quote else {"quoting": csv.QUOTE_NONE}
    lines = [line.strip() if separator == " " else line for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True, **quoting))
    except csv.Error as error:
        raise RError(f"the input is not a delimited text: {error}") from None


def _layout(lines: list[str], separators: str, quote: str) -> tuple[str, list[list[str]], int]:
    """The separator that gives most lines the same number of fields, those fields, and that number."""

    def judged(separator: str) -> tuple[bool, int, bool, int]:
        counts = collections.Counter(len(row) for row in _split(lines, separator, quote) if row)
        width, agreeing = max(counts.items(), key=lambda pair: (pair[1], pair[0]))
        return width > 1 and 2 * agreeing >= counts.total(), agreeing, separator != " ", width

    best = max(separators, key=judged)
    best = best if judged(best)[0] else separators[0]
    return best, _split(lines, best, quote), judged(best)[-1]


def _has_header(first: list[str], others: list[list[str]], missing: list[Any]) -> bool:
    """Whether the first line holds no number, or holds a word above a column of numbers."""
    words = [at for at, field in enumerate(first) if not _NUMBER.fullmatch(field)]
    return len(words) == len(first) or any(
        all(_NUMBER.fullmatch(row[at]) for row in others if len(row) > at)
        for at in words
        if others and first[at] not in ("", *missing)
    )


def _with_dates(column: Any) -> Any:
    if not isinstance(column, Character) or not len(column):
        return column
    if not re.match(_DATE, next((text for text in column.data if text), "")):
        return column
    codes, firsts = group_ids([column])
    dated = _dates(slices.take(column, firsts))
    return None if dated is None else slices.take(dated, codes)


def _dates(column: Any) -> Any:
    given = invoke("nzchar", column, keepNA=True)
    column = (
        invoke("replace", column, invoke("!", given), NA_CHARACTER)
        if (as_logicals(given) == 0).any()
        else column
    )
    spaced = invoke("sub", r"T(.*?)Z?$", r" \1", column)
    is_day = (as_logicals(invoke("==", invoke("nchar", column), 10)) != 0).all()
    read = box(
        as_integer_date(invoke("as.Date", column, format="%Y-%m-%d"))
        if is_day
        else invoke("as.POSIXct", spaced, tz="UTC", format="%Y-%m-%d %H:%M:%OS")
    )
    is_exact = is_day or (as_logicals(invoke("grepl", r"[-+]\d\d:?\d*$", spaced)) == 0).all()
    return read if is_exact and (read.is_na() == box(column).is_na()).all() else None


def _classes(given: Value) -> Value:
    """`colClasses` as `read.table` takes it; a list names the columns of each class."""
    if not isinstance(given, List):
        return NA if given is None else given
    pairs = [(name, kind) for kind, names in given.items() for name in as_strings(names)]
    return character([kind for _, kind in pairs], names=[name for name, _ in pairs])


def _with_long_integers(frame: Any, read: Callable[..., Any], kind: str) -> Value:
    """Whole numbers stay text if a double would lose digits, or on request if an integer would."""
    limit = {"character": 2.0**31, "integer64": 2.0**53}.get(kind, 1e18)
    large = [
        at
        for at, column in enumerate(frame.data)
        if type(column) is Double and (np.abs(column.data) >= limit).any()
    ]
    if not large:
        return frame
    texts, columns = read(colClasses="character").data, list(frame.data)
    for at in large:
        if all(_WHOLE.fullmatch(text) for text in as_strings(texts[at]) if text):
            columns[at] = texts[at]
            if kind == "integer64":
                name = (names_of(frame) or [])[at]
                warn(f"rlite has no 64-bit integers, so column '{name}' stays text")
    return List(columns, frame.attrs)


@builtin(
    """fread(input = "", file = NULL, text = NULL, cmd = NULL, sep = "auto", dec = "auto", quote = "\\"",
    nrows = Inf, header = "auto", na.strings = "NA", stringsAsFactors = FALSE, verbose = FALSE,
    skip = 0, select = NULL, drop = NULL, colClasses = NULL, col.names = NULL, check.names = FALSE,
    encoding = "unknown", strip.white = TRUE, fill = FALSE, blank.lines.skip = FALSE, key = NULL,
    showProgress = FALSE, data.table = TRUE, nThread = 1, keepLeadingZeros = FALSE, logical01 = FALSE,
    integer64 = c("integer64", "double", "numeric", "character"),
 tz = "UTC", comment.char = "")"""
)
def fread(
    source: Value, file: Value, text: Value, _command: Unsupported, separator: str, point: str, quote: str,
    most: float, header: Value, missing: Value, as_factors: bool, _verbose: Unsupported, skip: Value,
    select: Value, drop: Value, classes: Value, names: Value, check_names: bool, encoding: str,
    strips: bool, fills: bool, skips_blanks: bool, key: Value, _progress: Ignored, as_data_table: bool,
    _threads: Ignored, keeps_zeros: bool, reads_flags: bool, long_kind: Choice, _zone: Unsupported,
    comment: str,
) -> Value:  # fmt: skip
    """Read a delimited file or text. It finds the separator, the header and the types itself.

    `select` and `drop` pick columns; `skip` is a number of lines, or text on the first line to read.

    > data.table::fread("a;b\\n1;x")
           a      b
       <int> <char>
    1:     1      x
    """
    source = source if file is None else file
    if text is None and "\n" in as_string(source):
        text = source
    origin: dict[str, Any]
    if text is not None:
        whole = "\n".join(map(str, as_strings(text))).removesuffix("\n")
        lines, origin = whole.splitlines(), {"text": whole}
    else:
        if "://" not in as_string(source) and not as_flag(invoke("file.exists", source)):
            raise RError(f"File '{as_string(source)}' does not exist or is non-readable.")
        origin = {
            "file": source,
            "fileEncoding": "latin1" if encoding == "Latin-1" else "UTF-8-BOM",
        }
        count = -1 if is_character(skip) else as_int(skip) + _SAMPLE
        lines = as_strings(invoke("readLines", source, count, warn=False))
    start = (
        as_int(skip)
        if not is_character(skip)
        else next((at for at, line in enumerate(lines) if as_string(skip) in line), None)
    )
    if start is None:
        raise RError(f"skip='{as_string(skip)}' not found in input")
    lines = [
        line.partition(comment)[0] if comment else line for line in lines[start : start + _SAMPLE]
    ]
    if isinstance(select, List) or (is_character(select) and names_of(select)):
        classes, select = _classes(select), character(names_of(_classes(select)) or [])
    if not any(line.strip() for line in lines):
        return table_of([])
    separator, rows, width = _layout(
        lines, ",\t|;: " if separator == "auto" else separator[:1] or "\x1f", quote[:1]
    )
    title = next(at for at, row in enumerate(rows) if row and (fills or len(row) >= width))
    first, rest = rows[title], [field for row in rows[title + 1 :] for field in row]
    if unbox(header) == "auto":
        header = _has_header(first, rows[title + 1 :], as_strings(missing))
    if point == "auto":
        marks = {
            mark for field in rest if _NUMBER.fullmatch(field) for mark in ".," if mark in field
        }
        point = "," if marks == {","} and separator != "," else "."
    if keeps_zeros and classes is None:
        padded = {
            at
            for row in rows[title + 1 :]
            for at, field in enumerate(row)
            if _PADDED.fullmatch(field)
        }
        classes = character(["character" if at in padded else None for at in range(width)])
    read = functools.partial(
        invoke, "read.table", header=header, sep="" if separator == " " else separator, dec=point,
        quote=quote, skip=start + title, nrows=-1 if most == np.inf else max(most, 1),
        na_strings=character(as_strings(missing)),
        check_names=check_names, fill=fills or width == 1, strip_white=strips,
        blank_lines_skip=skips_blanks or not (fills or width == 1),  # or else such a line is a row of NA
        comment_char=comment, row_names=None, stringsAsFactors=False, **origin,
    )  # fmt: skip
    frame = read(colClasses=_classes(classes))
    if classes is None:
        frame = _with_long_integers(frame, read, long_kind)
    table = as_table(frame)
    dropped = positions(table, drop)
    kept = (
        [at for at in range(len(table)) if at not in dropped]
        if select is None
        else positions(table, select)
    )
    columns = [columns_of(table)[at] for at in kept]
    for at, (name, column) in enumerate(columns):
        is_fixed = classes is not None and name in (names_of(_classes(classes)) or [name])
        column = column if is_fixed or (dated := _with_dates(column)) is None else dated
        if reads_flags and type(column) is Integer and np.isin(column.data, (0, 1, NA_INT)).all():
            column = invoke("as.logical", column)
        columns[at] = (
            name,
            invoke("factor", column) if as_factors and is_character(column) else column,
        )
    if names is not None:
        if length(names) != len(columns):
            raise RError(
                f"Can't assign {length(names)} names to a {len(columns)}-column data.table"
            )
        columns = [
            (name, column) for name, (_, column) in zip(as_strings(names), columns, strict=True)
        ]
    made = keyed(
        table_of(rows_of(columns, np.empty(0, int)) if most == 0 else columns), listed_names(key)
    )
    return made if as_data_table else as_frame(made)


def _instants(seconds: Array) -> Value:
    """ISO 8601 texts, with as many groups of three decimals as each needs."""
    known = np.isfinite(seconds)
    times = np.round(np.where(known, seconds, 0) * 1e6).astype(np.int64).astype("datetime64[us]")
    texts = (
        text.removesuffix(".000000").removesuffix("000") for text in np.datetime_as_string(times)
    )
    return character(
        f"{text}Z" if is_known else None for text, is_known in zip(texts, known, strict=True)
    )


def _fields(column: Any, quote: Value, separator: str, point: str, missing: str) -> list[str]:
    is_text = is_character(column) or is_factor(column)
    if isinstance(column, List):
        column = character(["|".join(map(str, as_strings(each))) for each in column.data])
    elif inherits(column, "POSIXct"):
        column = _instants(as_doubles(column))
    elif point != "." and not is_text:
        column = invoke("chartr", ".", point, invoke("as.character", column))
    texts = as_strings(invoke("as.character", column))
    if is_text and unbox(quote) is not False:
        needs = re.compile(
            "" if unbox(quote) is True or missing else f'^$|["\n\r{re.escape(separator)}]'
        ).search
        texts = [
            '"' + text.replace('"', '""') + '"' if text is not None and needs(text) else text
            for text in texts
        ]
    return [missing if text is None else text for text in texts]


@builtin(
    """fwrite(x, file = "", append = FALSE, quote = "auto", sep = ",", eol = "\\n", na = "", dec = ".",
    row.names = FALSE, col.names = !append || !file.exists(file), nThread = 1,
    showProgress = FALSE, logical01 = FALSE, bom = FALSE, dateTimeAs = c("ISO", "write.csv"),
    qmethod = "double", compress = c("auto", "none", "gzip"), verbose = FALSE)""",
    needs="is.list(x) || is.matrix(x)",
    visible=False,
)
def fwrite(
    x: Value, file: str, appends: bool, quote: Value, separator: str, line_end: str, missing: str,
    point: str, row_names: bool, with_header: bool, _threads: Ignored, _progress: Ignored,
    writes_digits: bool, with_mark: bool, times: Choice, _escapes: Unsupported, compression: Choice,
    _verbose: Unsupported,
) -> None:  # fmt: skip
    """Write a table as a delimited file, quoting only texts that need it. ".gz" compresses."""
    columns = columns_of(as_table(x, character([""]) if row_names else False))
    header = _fields(character([name for name, _ in columns]), quote, separator, point, "")
    vectors = [
        invoke("as.integer", column) if writes_digits and is_logical(column) else column
        for _, column in columns
    ]

    def written(column: Any) -> list[str]:
        if times == "write.csv" and inherits(column, "POSIXct"):
            return [
                missing if text is None else text
                for text in as_strings(invoke("format", column, "%F %T"))
            ]
        return _fields(column, quote, separator, point, missing)

    start = (
        "\ufeff" * (with_mark and not appends) + (separator.join(header) + line_end) * with_header
    )
    if sum(map(length, vectors)) < _MANY_CELLS:
        rows = zip(*map(written, vectors), strict=True)
        body = "".join(separator.join(row) + line_end for row in rows).encode()
    else:
        from rlite.library.data_table.lines import joined_lines

        body = joined_lines(list(map(box, vectors)), written, separator, line_end, point).tobytes()
    if not file:
        write(start + body.decode())
        return
    is_packed = compression == "gzip" or (compression == "auto" and file.endswith(".gz"))
    connection = invoke("gzfile" if is_packed else "file", file, "ab" if appends else "wb")
    try:
        for part in start.encode(), body:
            invoke("writeBin", Raw(np.frombuffer(part, np.uint8)), connection)
    finally:
        invoke("close", connection)
