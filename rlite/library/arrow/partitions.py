"""The pieces of a data set, each small enough for one worker, and the check that they agree."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from rlite.library.arrow.tables import data_columns, reading
from rlite.values import RError

PIECE_BYTES = 128 * 2**20
_PIECE_ROWS = 2_000_000
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Piece:
    """Some row groups of a Parquet file, or the lines that begin in some bytes of a text file."""

    path: str
    span: range
    delimiter: str | None  # None for Parquet
    keys: dict[str, Any]  # the columns that `name=value` folders give

    def _lines(self) -> Any:
        import pyarrow as pa

        if is_compressed(self.path):
            return self.path
        with open(self.path, "rb") as file:
            header = file.readline()
            file.seek(max(self.span.start, len(header)) - 1)
            file.readline()
            text = file.read(max(self.span.stop - file.tell(), 0))
            text += file.readline() if text and not text.endswith(b"\n") else b""
        if len(self.span) < os.path.getsize(self.path) and text.count(b'"') % 2:
            raise RError(
                f"cannot cut '{self.path}' into pieces, since a quoted field holds a line break"
            )
        return pa.BufferReader(header + text)

    def read(self, wanted: Sequence[str], texts: Sequence[str] = ()) -> tuple[Any, Any]:
        """The schema, and a table with at least the wanted columns. `texts` are not numbers."""
        import pyarrow as pa
        import pyarrow.csv
        import pyarrow.parquet

        if self.delimiter is None:
            with pa.parquet.ParquetFile(self.path) as file:
                fields = list(map(file.schema_arrow.field, data_columns(file.schema_arrow)))
                table = file.read_row_groups(
                    self.span, [x.name for x in fields if x.name in wanted]
                )
        else:
            table = pa.csv.read_csv(
                self._lines(),
                parse_options=pa.csv.ParseOptions(
                    delimiter=self.delimiter, newlines_in_values=True
                ),
                convert_options=pa.csv.ConvertOptions(
                    column_types=dict.fromkeys(texts, pa.string()),
                    null_values=["", "NA"],
                    strings_can_be_null=True,
                ),
            )
            fields = list(table.schema)
        stored = {field.name for field in fields}
        for name, value in self.keys.items():
            if name not in stored:
                table = table.append_column(name, pa.repeat(value, table.num_rows))
                fields.append(table.field(name))
        return pa.schema(fields), table


def is_compressed(path: str) -> bool:
    return path.endswith((".gz", ".bz2", ".zst"))


def _row_group_spans(path: str) -> Iterator[range]:
    import pyarrow.parquet as pq

    layout = pq.read_metadata(path)
    start = size = rows = 0
    for at in range(layout.num_row_groups):
        group = layout.row_group(at)
        size, rows = size + group.total_byte_size, rows + group.num_rows
        if at > start and (size > PIECE_BYTES or rows > _PIECE_ROWS):
            yield range(start, at)
            start, size, rows = at, group.total_byte_size, group.num_rows
    yield range(start, layout.num_row_groups)


def _byte_spans(path: str) -> Iterator[range]:
    size = os.path.getsize(path)
    step = size if is_compressed(path) else PIECE_BYTES // 2
    return (range(at, min(at + step, size)) for at in range(0, size, step or 1))


def _folder_keys(paths: Sequence[str], root: str) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    for path in paths:
        folders = os.path.dirname(os.path.relpath(path, root)).split(os.sep) if root else []
        pairs = [unquote(folder).partition("=")[::2] for folder in folders if "=" in folder]
        found.append({name: None if value == _NO_VALUE else value for name, value in pairs})
    for name in {name for keys in found for name in keys}:
        given = [keys for keys in found if keys.get(name) is not None]
        if all(re.fullmatch(r"-?\d{1,9}", keys[name]) for keys in given):
            for keys in given:
                keys[name] = int(keys[name])
    return found


def pieces_of(paths: Sequence[str], root: str, delimiter: str | None) -> list[Piece]:
    pieces = []
    for path, keys in zip(paths, _folder_keys(paths, root), strict=True):
        with reading(f"'{path}'"):
            spans = _row_group_spans(path) if delimiter is None else _byte_spans(path)
            pieces += [Piece(path, span, delimiter, keys) for span in spans]
    return pieces


def kind_of(arrow_type: Any) -> str:
    """What R makes of a type. Partitions may differ in type as long as they agree in this."""
    from pyarrow import types

    tests = {
        "numeric": (types.is_integer, types.is_floating, types.is_decimal),
        "character": (types.is_string, types.is_large_string, types.is_string_view),
        "logical": (types.is_boolean,),
        "factor": (types.is_dictionary,),
        "Date": (types.is_date,),
        "POSIXct": (types.is_timestamp,),
    }
    found = (kind for kind, each in tests.items() if any(test(arrow_type) for test in each))
    return next(found, str(arrow_type))


def _check_columns(subject: str, found: Any, expected: Any, table: Any) -> None:
    def listed(names: set[str]) -> str:
        return f"column{'s' * (len(names) > 1)} " + ", ".join(f"'{x}'" for x in sorted(names))

    have, want = set(found.names), set(expected.names)
    faults = [f"lacks the {listed(want - have)}"] * bool(want - have)
    faults += [f"has the extra {listed(have - want)}"] * bool(have - want)
    for field in found if not faults else ():
        kind, usual = kind_of(field.type), kind_of(expected.field(field.name).type)
        is_blank = field.name in table.column_names and table[field.name].null_count == len(table)
        if kind not in (usual, "null") and not is_blank:
            faults.append(f"has column '{field.name}' as {kind}, not {usual}")
    if faults:
        raise RError(f"{subject} differs from the first: it {' and '.join(faults)}")


def table_of(piece: Any, subject: str, schema: Any, wanted: Sequence[str]) -> Any:
    """The wanted columns of a `Piece` or a pandas frame, once it is known to fit the schema."""
    import pyarrow as pa

    with reading(subject):
        if isinstance(piece, Piece):
            texts = [field.name for field in schema if kind_of(field.type) == "character"]
            found, table = piece.read(wanted, texts)
        else:
            table = pa.Table.from_pandas(piece, preserve_index=False)
            found = table.schema
        _check_columns(subject, found, schema, table)
        table = table.select(wanted)
        for at, name in enumerate(wanted):
            column, usual = table[name], schema.field(name).type
            if kind_of(column.type) != kind_of(usual):
                table = table.set_column(at, name, pa.nulls(len(column), usual))
            elif pa.types.is_floating(usual) and pa.types.is_integer(column.type):
                table = table.set_column(at, name, column.cast(pa.float64(), safe=False))
        return table
