"""Reading a large, regular table with pyarrow, where that is sure to give what R's rules give."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.library.base.io.field_types import Coded, Conventions
from rlite.library.base.io.fields import Dialect
from rlite.numerics.delimited import has_hex_or_padding
from rlite.numerics.templates import run
from rlite.values import NA_INT, Array, Double, Integer, Vector

WORTHWHILE_BYTES = 300_000  # below this, importing pyarrow takes longer than reading


def _delimiter(data: bytes, start: int, stop: int, dialect: Dialect) -> str | None:
    """The one character between fields, or None if the text needs R's own rules."""

    def has(text: str) -> bool:
        return data.find(text.encode(), start, stop) >= 0

    other_quotes = dialect.quote.replace('"', "")
    if dialect.allow_escapes or any(map(has, other_quotes + dialect.comment + "\0")):
        return None
    if dialect.sep:
        return None if dialect.strip_white and has(" ") else dialect.sep
    sep = "\t" if has("\t") else " "
    irregular = ("\\", sep * 2, "\n" + sep, sep + "\n", *([" "] if sep == "\t" else []))
    at_edge = sep.encode() in (data[start : start + 1], data[stop - 1 : stop])
    return None if at_edge or any(map(has, irregular)) else sep


def _quotes_enclose_fields(body: Array, sep: str) -> bool:
    (quotes,) = np.nonzero(body == ord('"'))
    edges = np.frombuffer(f'{sep}\n"'.encode(), np.uint8)
    opening, closing = quotes[::2], quotes[1::2]
    beside = np.concatenate([opening[opening > 0] - 1, closing[closing < len(body) - 1] + 1])
    return len(quotes) % 2 == 0 and bool(np.isin(body[beside], edges).all())


def _has_odd_integers(data: bytes, start: int, stop: int, sep: str) -> bool:
    """R reads 0xFF, and a whole number that a blank follows, as doubles; pyarrow does not."""
    text = np.frombuffer(data, np.uint8)[start:stop]
    found = run(has_hex_or_padding, len(text), text, text[1:], sep.encode()[0])
    return bool(found) or chr(data[stop - 1]) in " \t".replace(sep, "")


def _values(chunk: Any, dtype: Any) -> Array:
    # pyarrow's own `to_numpy` would import pandas.
    return np.frombuffer(chunk.buffers()[1], dtype)[chunk.offset : chunk.offset + len(chunk)]


def _numbers(column: Any, kind: type[Vector]) -> Vector | None:
    data, start = np.empty(len(column), kind.dtype), 0
    for chunk in filter(len, column.chunks):
        part = data[start : start + len(chunk)]
        part[:] = _values(chunk, kind.dtype)
        if kind is Integer and part.min() == NA_INT:
            return None
        if chunk.null_count:
            bits = np.unpackbits(np.frombuffer(chunk.buffers()[0], np.uint8), bitorder="little")
            part[bits[chunk.offset : chunk.offset + len(chunk)] == 0] = kind.na
        start += len(chunk)
    if kind is Double and np.count_nonzero(np.isnan(data)) > column.null_count:
        return None  # pyarrow has more ways than R to spell NaN
    return kind(data)


def _coded(column: Any) -> Coded:
    chunks = [chunk for chunk in column.unify_dictionaries().chunks if len(chunk)]
    codes = np.concatenate([_values(chunk.indices, np.int32) for chunk in chunks])
    return Coded(chunks[0].dictionary.to_pylist(), codes)


def read_columns(
    data: bytes,
    start: int,
    stop: int,
    dialect: Dialect,
    kinds: Sequence[type[Vector] | None],
    rules: Conventions,
) -> list[Any] | None:
    """The columns of `data[start:stop]`, or None. `kinds` marks those that seem to be numbers."""
    sep = _delimiter(data, start, stop, dialect)
    if sep is None or sep in '\n\r"':
        return None
    import pyarrow as pa
    from pyarrow import csv

    quoted = '"' in dialect.quote and data.find(b'"', start, stop) >= 0
    if quoted and len(kinds) == 1:  # R takes a line that holds only "" for a blank one
        return None
    if Integer in kinds and _has_odd_integers(data, start, stop, sep):
        kinds = [None if kind is Integer else kind for kind in kinds]
    names = list(map(str, range(len(kinds))))
    types = {Integer: pa.int32(), Double: pa.float64()}
    text = pa.dictionary(pa.int32(), pa.string())
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(data).slice(start, stop - start)),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=sep, quote_char=quoted and '"', newlines_in_values=quoted),
            csv.ConvertOptions(
                column_types={n: types.get(k, text) for n, k in zip(names, kinds, strict=True)},  # type: ignore[arg-type]
                null_values=["", *filter(None, rules.na_strings)],
                decimal_point=rules.dec,
            ),
        )
    except pa.ArrowInvalid as error:
        # "In CSV column #2: ... conversion error": that one is not what it seemed at the top.
        _, _, rest = str(error).partition("column #")
        at = int(rest.partition(":")[0]) if rest[:1].isdigit() else None
        if at is None or kinds[at] is None:
            return None
        again = [None if k == at or len(kinds) > 20 else kind for k, kind in enumerate(kinds)]
        return read_columns(data, start, stop, dialect, again, rules)
    if not table.num_rows:
        return None
    pairs = zip(table.columns, kinds, strict=True)
    columns = [_numbers(column, kind) if kind else _coded(column) for column, kind in pairs]
    if any(column is None for column in columns):
        return read_columns(data, start, stop, dialect, [None] * len(kinds), rules)
    if quoted:
        # pyarrow reads on past a stray or unclosed quote, which then shows in some field.
        seen = "".join("".join(column.texts) for column in columns if isinstance(column, Coded))
        last_line = data[data.rfind(b"\n", start, stop - 1) + 1 : stop]
        body = np.frombuffer(data, np.uint8)[start:stop]
        is_suspect = '"' in seen or "\n" in seen or last_line.count(b'"') % 2
        if is_suspect and not _quotes_enclose_fields(body, sep):
            return None
    return columns
