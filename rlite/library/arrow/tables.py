"""Parquet files, and the conversion of Arrow tables to and from data frames."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from rlite.engine import (
    Ignored,
    Invisible,
    Promise,
    Unsupported,
    builtin,
    current,
    evaluate,
    invoke,
)
from rlite.library.base.io.drafts import replacing
from rlite.library.tibble.frames import make_tibble
from rlite.toolkit.from_python import from_arrow_column
from rlite.toolkit.to_python import to_python
from rlite.values import (
    Double,
    Environment,
    List,
    RError,
    Value,
    as_strings,
    data_frame,
    extract,
    integer,
    is_data_frame,
    old_class,
)


@contextlib.contextmanager
def reading(subject: str) -> Iterator[None]:
    """Report Arrow's complaints as R errors that name the file or partition."""
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise RError(f"cannot read {subject}: {error}") from None


def frame_of(table: Any) -> List:
    def converted(name: str, column: Any) -> Value:
        try:
            return from_arrow_column(column)
        except (TypeError, OverflowError) as error:
            raise RError(f"column '{name}' of type {column.type}: {error}") from None

    columns = list(map(converted, table.column_names, table.columns))
    return data_frame(list(zip(table.column_names, columns, strict=True)), table.num_rows)


def tibble_of(table: Any) -> List:
    return make_tibble(list(frame_of(table).items()), table.num_rows)


def data_columns(schema: Any) -> list[str]:
    """The names in a Parquet schema, but for the unnamed row labels that pandas adds."""
    return [name for name in schema.names if not name.startswith("__index_level_")]


def _selected(names: list[str], selection: Promise) -> list[str]:
    positions = Environment(selection.env, {name: at for at, name in enumerate(names, 1)})
    chosen = evaluate(selection.expr, positions) if selection.env else selection.force()
    if chosen is None:
        return names
    numbered = integer(range(1, len(names) + 1), names=names)
    found = as_strings(invoke("names", extract(numbered, [chosen])))
    if not set(found) <= set(names):
        raise RError("'col_select' names a column that the file lacks")
    return found


@builtin("read_parquet(file, col_select = NULL, as_data_frame = TRUE, props = NULL, mmap = TRUE)")
def read_parquet(
    file: str,
    selection: Promise | None = None,
    _as_data_frame: Unsupported = None,
    _properties: Unsupported = None,
    _mmap: Ignored = None,
) -> Value:
    """Read a Parquet file into a tibble. `col_select` takes names or positions, as in `c(a, b)`."""
    import pyarrow.parquet as pq

    with reading(f"'{file}'"), pq.ParquetFile(current().path(file)) as stored:
        names = data_columns(stored.schema_arrow)
        return tibble_of(stored.read(_selected(names, selection) if selection else names))


def _table_of(frame: List) -> Any:
    import pyarrow as pa

    plain = to_python(frame)
    table = pa.Table.from_pandas(plain, preserve_index=False).replace_schema_metadata()
    for name, column in frame.items():  # to pandas, NaN and NA are the same
        if isinstance(column, Double) and not old_class(column) and name in plain:
            missing = invoke("&", invoke("is.na", column), invoke("!", invoke("is.nan", column)))
            exact = pa.array(column.data, mask=invoke("as.array", missing).data.astype(bool))
            table = table.set_column(table.column_names.index(name), name, exact)
    return table


@builtin(
    'write_parquet(x, sink, chunk_size = NULL, compression = "snappy", compression_level = NULL)'
)
def write_parquet(
    x: Value, file: str, rows: int | None, compression: str, level: int | None
) -> Invisible:
    """Write a data frame, without its row names, to a Parquet file in groups of `chunk_size` rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    if not (isinstance(x, List) and is_data_frame(x)):
        raise RError("'x' must be a data frame")
    codec = "none" if compression == "uncompressed" else compression
    try:
        with replacing(current().path(file)) as out:
            pq.write_table(_table_of(x), out, rows, compression=codec, compression_level=level)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise RError(f"cannot write '{file}': {getattr(error, 'strerror', 0) or error}") from None
    return Invisible(x)
