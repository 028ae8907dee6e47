"""`scan`: reading fields into a vector, or records into a list."""

from __future__ import annotations

from typing import Any

from rlite.engine import builtin, current
from rlite.library.base.io.connections import Connection, MemoryConnection, decoded, opened, reading
from rlite.library.base.io.field_types import Conventions, coded, plain_numbers, typed
from rlite.library.base.io.fields import (
    Dialect,
    UnclosedQuoteError,
    checked_dialect,
    split_records,
    without_comments,
)
from rlite.values import (
    MISSING,
    Atomic,
    Double,
    List,
    RError,
    Value,
    as_logicals,
    as_strings,
    box,
    kept_attrs,
    warn,
)


def text_source(file: Value, text: Value, file_encoding: str, encoding: str) -> Any:
    """What the `file` or `text` argument of a reading function stands for, opened."""
    if text is MISSING:
        return reading(file, file_encoding or ("latin1" if encoding == "latin1" else ""))
    return opened(MemoryConnection.of_lines(as_strings(text), "text"), "r")


def uncommented(data: bytes, dialect: Dialect) -> bytes:
    """Bytes that are not UTF-8 do no harm in a comment."""
    if not dialect.comment or data.isascii() or dialect.comment.encode() not in data:
        return data
    return without_comments(data.decode("utf-8", "surrogateescape"), dialect).encode(
        "utf-8", "surrogateescape"
    )


def readable_text(data: bytes, skip_nul: bool, first_line: int = 1) -> str:
    if b"\0" in data and not skip_nul:
        line = data.count(b"\n", 0, data.index(b"\0")) + first_line
        raise RError(
            f"line {line} contains embedded nuls; if the file is UTF-16 text, read it with "
            'fileEncoding = "UTF-16LE", or else with skipNul = TRUE'
        )
    return decoded(data.replace(b"\0", b""), first_line=first_line)


def next_records(
    source: Connection, dialect: Dialect, lines: int, first_line: int, skip_nul: bool = False
) -> list[list[str]]:
    """The records on the next lines (all, if negative), and on more if a quoted field goes on."""
    data = source.read_lines(lines)
    while True:
        try:
            text = readable_text(uncommented(data, dialect), skip_nul, first_line)
            return split_records(text, dialect, first_line)
        except UnclosedQuoteError:
            more = source.read_lines(1 + data.count(b"\n") // 64)
            if not more:
                raise
            data += more


def _kind(what: Value) -> Any:
    if not isinstance(box(what), Atomic):
        raise RError("invalid 'what' specified")
    return box(what).kind


def _whole_records(
    records: list[list[str]], width: int, flush: bool, fill: bool, multi_line: bool
) -> list[str]:
    """The fields of all lines in a row, cut or padded where a record must end with its line."""
    fields: list[str] = []
    for line, record in enumerate(records, 1):
        fields += record[: width - len(fields) % width] if flush else record
        if short := -len(fields) % width:
            if fill:
                fields += [""] * short
            elif not multi_line:
                raise RError(f"line {line} did not have {width} elements")
    return fields


def _report(count: int, noun: str, quiet: bool) -> None:
    if not quiet:
        current().write_message(f"Read {count} {noun}{'s' * (count != 1)}\n")


@builtin(
    'scan(file = "", what = double(), nmax = -1L, n = -1L, sep = "", '
    'quote = if (identical(sep, "\\n")) "" else "\'\\"", dec = ".", skip = 0L, nlines = 0L, '
    'na.strings = "NA", flush = FALSE, fill = FALSE, strip.white = FALSE, quiet = FALSE, '
    'blank.lines.skip = TRUE, multi.line = TRUE, comment.char = "", allowEscapes = FALSE, '
    'fileEncoding = "", encoding = "unknown", text, skipNul = FALSE)'
)
def scan(
    file: Value = "",
    what: Value = MISSING,
    most_records: int = -1,
    most_fields: int = -1,
    sep: str | None = "",
    quote: Value = MISSING,
    dec: str = ".",
    skip: int = 0,
    lines: int = 0,
    na_strings: Value = "NA",
    flush: bool = False,
    fill: bool = False,
    strip_white: Value = False,
    quiet: bool = False,
    skip_blank: bool = True,
    multi_line: bool = True,
    comment: str = "",
    allow_escapes: bool = False,
    file_encoding: str = "",
    encoding: str = "unknown",
    text: Value = MISSING,
    skip_nul: bool = False,
) -> Value:
    """Read fields of the type of `what`. If that is a list, each element is a field of a record.

    > scan(text = "1 2.5 4", quiet = TRUE)
    [1] 1.0 2.5 4.0
    """
    what = Double.filled(0) if what is MISSING else what
    width = len(what) if isinstance(what, List) else 1
    if not width:
        raise RError("empty 'what' specified")
    quotes = ("" if sep == "\n" else "'\"") if quote is MISSING else "".join(as_strings(quote))
    strip = bool(as_logicals(strip_white).any())
    dialect = checked_dialect(sep or "", quotes, comment, strip, allow_escapes)
    limit = most_records * width if most_records > 0 else most_fields
    with text_source(file, text, file_encoding, encoding) as source:
        source.read_lines(max(skip, 0))
        is_whole = limit <= 0 and lines <= 0 and source.kind != "terminal"
        is_plain = not sep and dec == "." and na_strings == "NA" and skip_blank and not flush
        if is_whole and is_plain and isinstance(box(what), Double):
            numbers = plain_numbers(source.loaded()[source.position :])
            if numbers is not None:
                source.read_lines()
                _report(len(numbers), "item", quiet)
                return numbers
        records: list[list[str]] = []
        # Typed input ends at a blank line; a limit leaves the later lines for the next call.
        stepwise, count = limit > 0 or (file == "" and text is MISSING), 0
        while more := next_records(
            source, dialect, 1 if stepwise else lines or -1, skip + 1, skip_nul
        ):
            records += more
            count += min(len(more[0]), width) if flush else len(more[0])
            typed_blank = source.kind == "terminal" and not more[0]
            if not stepwise or 0 < limit <= count or 0 < lines <= len(records) or typed_blank:
                break
    if not skip_blank:
        records = [record or [""] for record in records]
    fields = _whole_records(records, width, flush, fill, multi_line)[: limit if limit > 0 else None]
    if short := -len(fields) % width:
        warn("number of items read is not a multiple of the number of columns")
        fields += [""] * short
    rules = Conventions(frozenset(as_strings(na_strings)), dec)
    if isinstance(what, List):
        columns = [
            None if model is None else typed(coded(fields[at::width]), _kind(model), rules)
            for at, model in enumerate(what.data)
        ]
        result, noun = List(columns, kept_attrs(what, "names")), "record"
    else:
        result, noun = typed(coded(fields), _kind(what), rules), "item"  # type: ignore[assignment]
    _report(len(fields) // width, noun, quiet)
    return result
