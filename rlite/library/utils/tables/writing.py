"""`write.table` and its kin."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, LazyDots, builtin, current, invoke, labelled
from rlite.library.base.frames.conversion import from_matrix
from rlite.library.base.frames.matrices import flat_columns
from rlite.library.base.io.connections import writing
from rlite.library.base.io.field_types import Coded, coded
from rlite.library.utils.tables.layout import WrittenHeaders
from rlite.values import (
    NA,
    NA_INT,
    NA_LGL,
    Character,
    Complex,
    Double,
    Integer,
    List,
    RError,
    Value,
    as_flag,
    as_integers,
    as_strings,
    attr,
    box,
    coerce,
    dimnames_of,
    is_character,
    is_data_frame,
    is_factor,
    is_logical,
    is_matrix,
    is_object,
    length,
    levels_of,
    old_class,
    option,
    row_count,
    warn,
    with_class,
)

_BLOCK_CELLS, _FEW_CELLS = 2**18, 20_000


class _Column(NamedTuple):
    values: Any
    quoted: bool


class _Style(NamedTuple):
    sep: str
    eol: str
    na: str
    dec: str
    escaped_quote: str

    def quoted(self, text: str) -> str:
        return '"' + text.replace('"', self.escaped_quote) + '"'

    def texts(self, column: _Column) -> Coded:
        """How each cell is written."""
        x = column.values
        if is_factor(x):
            levels = levels_of(x)
            found = Coded([*levels, None], np.where(x.data == NA_INT, len(levels), x.data - 1))
        elif isinstance(x, Double):
            found = coded([None if text == "NaN" else text for text in as_strings(x)])
        else:
            found = coded(coerce(x, Character).data)
        texts = found.texts
        if column.quoted:
            texts = [None if text is None else self.quoted(text) for text in texts]
        elif self.dec != "." and isinstance(x, Double | Complex):
            texts = [text and text.replace(".", self.dec) for text in texts]
        return Coded([self.na if text is None else text for text in texts], found.codes)


def _is_number(column: _Column) -> bool:
    return (
        isinstance(column.values, Integer | Double)
        and not is_object(column.values)
        and not column.quoted
    )


def _blocks(columns: list[_Column], rows: int, style: _Style) -> Iterator[Any]:
    """The rows of a large table, as bytes."""
    from rlite.numerics import delimited

    texts, all_codes, widest = [style.sep, style.eol], [], len(style.eol.encode())
    for column in columns:
        by_text = np.ones(rows, bool)
        codes = np.empty(rows, np.int32)
        if _is_number(column):
            x = column.values
            codes[:] = delimited.WHOLE if isinstance(x, Integer) else delimited.REAL
            size = np.abs(x.data) if isinstance(x, Double) else None
            in_range = size is None or (size == 0) | (size >= delimited.SMALLEST) & (
                size < delimited.LARGEST
            )
            by_text = x.is_na() | np.logical_not(in_range)
            column = _Column(x.take(np.flatnonzero(by_text)), False)
        own = style.texts(column)
        codes[by_text] = own.codes + len(texts)
        texts += own.texts
        widest += (
            4 * max(map(len, [style.sep, *own.texts]))
            + 4 * len(style.sep)
            + delimited.WIDEST_NUMBER
        )
        all_codes.append(codes)
    encoded = [text.encode("utf-8", "surrogateescape") for text in texts]
    pool = np.frombuffer(b"".join(encoded), np.uint8)
    starts = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    step = max(1, min(_BLOCK_CELLS // len(columns), 2**26 // widest))
    out = np.empty(step * widest, np.uint8)
    write = delimited.write_cells.for_work(30 * rows * len(columns))
    for start in range(0, rows, step):
        codes = np.concatenate([each[start : start + step] for each in all_codes])
        numbers = np.empty((len(columns), len(codes) // len(columns)))
        for at, column in enumerate(columns):
            numbers[at] = column.values.data[start : start + step] if _is_number(column) else 0
        block = numbers.ravel(), codes, numbers.shape[1]
        yield out[: write(*block, pool, starts, delimited.POWERS_OF_TEN, ord(style.dec), out)].data


def _body(columns: list[_Column], rows: int, style: _Style) -> Iterator[Any]:
    if rows * len(columns) > _FEW_CELLS and option("scipen", 0) == 0 and style.dec.isascii():
        yield from _blocks(columns, rows, style)
        return
    cells = (map(texts.__getitem__, codes.tolist()) for texts, codes in map(style.texts, columns))
    lines = map(style.sep.join, zip(*cells, strict=True)) if columns else [""] * rows
    yield "".join(line + style.eol for line in lines).encode("utf-8", "surrogateescape")


def _column(values: Any, may_quote: bool) -> _Column:
    if old_class(values) == ["AsIs"]:
        values = with_class(values)
    quoted = may_quote and (is_character(values) or is_factor(values))
    if is_object(values) and not is_factor(values):
        values = box(invoke("as.character", values))
    if isinstance(values, List) and any(length(item) != 1 for item in values.data):
        raise RError("unimplemented type 'list' in 'EncodeElement'\n")
    return _Column(values, quoted)


def _as_frame(x: Any) -> tuple[Any, Any]:
    """A data frame, and the labels of its rows, which for a matrix may repeat."""
    if is_matrix(x):
        frame = from_matrix(box(x), make_names=None, factors=False)
        return frame, dimnames_of(x)[0] or attr(frame, "row.names")
    frame = x if is_data_frame(x) else invoke("data.frame", labelled(x, "x"))
    return frame, attr(frame, "row.names")


@builtin(
    'write.table(x, file = "", append = FALSE, quote = TRUE, sep = " ", eol = "\\n", na = "NA", '
    'dec = ".", row.names = TRUE, col.names = TRUE, qmethod = c("escape", "double"), '
    'fileEncoding = "")',
    visible=False,
)
def write_table(
    x: Value,
    file: Value,
    append: bool,
    quote: Value,
    sep: str,
    eol: str,
    na: str,
    dec: str,
    row_names: Value,
    col_names: Value,
    method: Choice,
    encoding: str,
) -> None:
    """Write a data frame or a matrix as text, with numbers to 15 significant digits.

    > write.table(data.frame(n = 1 / 3, s = "a"))
    "n" "s"
    "1" 0.333333333333333 "a"
    """
    if len(dec) != 1:
        raise RError("'dec' must be a single character")
    style = _Style(sep, eol, na, dec, '\\"' if method == "escape" else '""')
    frame, labels = _as_frame(x)
    rows, flat = row_count(frame), list(flat_columns(frame))
    quotes = not is_logical(quote) or as_flag(quote, "quote")
    chosen = range(1, len(flat) + 1) if is_logical(quote) else as_integers(quote).tolist()
    columns = [_column(values, quotes and at in chosen) for at, (_, values) in enumerate(flat, 1)]
    if len(flat) > len(frame) and any(column.quoted for column in columns):
        # With a matrix among columns of text, R writes the numbers as `as.matrix` formats them.
        cells, count = box(invoke("as.matrix", frame)).with_attrs(None), np.arange(rows)
        columns = [x._replace(values=cells.take(at * rows + count)) for at, x in enumerate(columns)]
    if is_character(row_names):
        labels = box(row_names)
        if len(labels) != rows:
            raise RError("invalid 'row.names' specification")
    has_labels = is_character(row_names) or as_flag(row_names, "row.names")
    if has_labels:
        columns.insert(0, _Column(labels, quotes))
    header = _header([name for name, _ in flat], col_names, has_labels)
    with writing(file, append=append, encoding=encoding) as out:
        if header is not None:
            if append:
                warn("appending column names to file")
            out.write(sep.join(map(style.quoted, header) if quotes else header) + eol)
            if not (quotes or na):
                current().state(WrittenHeaders).add(sep.join(header))
        for block in _body(columns, rows, style):
            out.write_bytes(block)


def _header(names: list[Any], given: Value, has_labels: bool) -> list[str] | None:
    if is_character(given):
        if length(given) != len(names):
            raise RError("invalid 'col.names' specification")
        names = as_strings(given)
    elif box(given).data[0] == NA_LGL:
        if not has_labels:
            raise RError("'col.names = NA' makes no sense when 'row.names = FALSE'")
        names = ["", *names]
    elif not as_flag(given, "col.names"):
        return None
    return ["NA" if name is None else name for name in names] or [""]


def _write_csv(dots: LazyDots, sep: str, dec: str) -> None:
    fixed = ("append", "col.names", "sep", "dec", "qmethod")
    for name in fixed:
        if name in dots.names:
            warn(f"attempt to set '{name}' ignored")
    given = next((n for n in dots.names if n and "row.names".startswith(n)), "")
    header = True if dots.get(given) is False else NA
    invoke(
        "write.table", dots.without(*fixed), col_names=header, sep=sep, dec=dec, qmethod="double"
    )


@builtin("write.csv(...)", visible=False)
def write_csv(dots: LazyDots) -> None:
    """`write.table` with commas, as spreadsheets read it.

    > write.csv(women[1, ], row.names = FALSE)
    "height","weight"
    58,115
    """
    _write_csv(dots, ",", ".")


@builtin("write.csv2(...)", visible=False)
def write_csv2(dots: LazyDots) -> None:
    """`write.table` with semicolons and decimal commas."""
    _write_csv(dots, ";", ",")
