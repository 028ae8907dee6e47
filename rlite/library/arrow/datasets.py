"""Data sets that stay where they are: folders of Parquet or CSV files, and Dask DataFrames."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rlite.engine import Dots, Ignored, Invisible, builtin, current, invoke
from rlite.library.arrow.partitions import Piece, is_compressed, kind_of, pieces_of, table_of
from rlite.library.arrow.plans import Plan
from rlite.library.arrow.tables import frame_of, reading, tibble_of
from rlite.values import (
    MAX_INT,
    MISSING,
    Foreign,
    List,
    RError,
    Value,
    as_string,
    as_strings,
    character,
    double,
    integer,
    match_choice,
    record,
    unsupported,
)

_DELIMITERS = {"parquet": None, "csv": ",", "text": ",", "tsv": "\t"}


class Source(NamedTuple):
    """A data set, as far as one has to know it to read its partitions."""

    schema: Any
    pieces: Sequence[Any]  # each a `Piece`, or a Dask Delayed that gives a pandas frame
    subjects: Sequence[str]  # what messages call them

    def tables(self, wanted: Sequence[str] | None = None) -> Iterator[Any]:
        """Each partition in turn, read by this process."""
        for piece, subject in zip(self.pieces, self.subjects, strict=True):
            loaded = piece if isinstance(piece, Piece) else piece.compute()
            yield table_of(
                loaded, subject, self.schema, self.schema.names if wanted is None else wanted
            )

    def prototype(self, plan: Plan) -> List:
        """A query's result on no rows."""
        return plan.applied(frame_of(self.schema.empty_table().select(plan.inputs())))


def plan_of(dataset: Any) -> Plan | None:
    """What the verbs have asked of it, if it is a query."""
    stored = dataset.get("plan")
    return None if stored is None else Plan.of(stored)


def _schema_of_files(pieces: Sequence[Piece]) -> Any:
    """The first piece's. A column that is empty there takes its type from a later one."""
    import pyarrow as pa

    fields: dict[str, Any] = {}
    for piece in pieces:
        with reading(f"'{piece.path}'"):
            found = piece.read(())[0]
        if len(set(found.names)) < len(found):
            raise RError(f"'{piece.path}' has two columns of one name")
        fields = fields or {field.name: field for field in found}
        blank = {name for name, field in fields.items() if kind_of(field.type) == "null"}
        fields |= {field.name: field for field in found if field.name in blank}
        if not blank:
            break
    return pa.schema(fields.values())


def source_of(dataset: Any) -> Source:
    import pyarrow as pa

    if (held := dataset.get("frame")) is not None:
        if (frame := held.target) is None:
            raise RError("a Dask DataFrame does not survive being saved; hand it in again")
        pieces = frame.to_delayed()
        schema = pa.Schema.from_pandas(frame._meta_nonempty, preserve_index=False)
        return Source(schema, pieces, [f"partition {at}" for at in range(len(pieces))])
    delimiter = dataset.get("delimiter")
    files, root = as_strings(dataset.get("files")), as_string(dataset.get("folder"))
    pieces = pieces_of(files, root, delimiter and as_string(delimiter))
    if not pieces:
        raise RError("the data set's files are empty")
    return Source(_schema_of_files(pieces), pieces, [f"partition '{x.path}'" for x in pieces])


def from_dask(frame: Any) -> List:
    current().namespace("arrow")
    return record({"frame": Foreign(frame)}, ["DaskDataset", "Dataset"])


def _files_in(folder: str) -> Iterator[str]:
    """Names that begin with a dot or an underscore are bookkeeping, as in Spark's `_SUCCESS`."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith((".", "_")):
            yield from _files_in(entry.path) if entry.is_dir() else [entry.path]


def _format_of(path: str) -> str:
    name = os.path.splitext(path)[0] if is_compressed(path) else path
    extension = os.path.splitext(name)[1][1:].lower()
    return extension if extension in _DELIMITERS else "parquet"


@builtin(
    'open_dataset(sources, ..., format = "parquet", delim = NULL, hive_style = TRUE)',
    needs="!anyNA(sources)",
)
def open_dataset(
    sources: Value,
    dots: Dots,
    chosen: Value = MISSING,
    delimiter: str | None = None,
    hive_style: bool = True,
) -> Value:
    """Open a folder, or several files, as one table that is not read into memory.

    `lm` and `glm` take it as `data`. `format` is "parquet", "csv" or "tsv", and by default follows
    the file names. Folders named `name=value` become columns.
    """
    for name, value in zip(dots.names, dots.values, strict=True):
        if name not in ("delimiter", "sep"):
            unsupported(f"the argument '{name or 'schema'}' of open_dataset")
        delimiter = as_string(value)
    paths = [os.path.normpath(current().path(name)) for name in as_strings(sources)]
    if absent := [path for path in paths if not os.path.exists(path)]:
        raise RError(f"cannot open '{absent[0]}': no such file or folder")
    files = [x for path in paths for x in (_files_in(path) if os.path.isdir(path) else [path])]
    if not files:
        raise RError("the data set has no files")
    kind = _format_of(files[0]) if chosen is MISSING else match_choice(chosen, tuple(_DELIMITERS))
    fields = {
        "files": character(files),
        "folder": paths[0] if hive_style and len(paths) == 1 else "",
        "delimiter": delimiter or _DELIMITERS[kind],
    }
    dataset = record(fields, ["FileSystemDataset", "Dataset"])
    first, *others = source_of(dataset).schema.names
    if fields["delimiter"] and not others and (marks := [x for x in ",;\t|" if x in first]):
        shown = marks[0].replace("\t", "\\t")
        raise RError(f"the columns of '{files[0]}' seem to need delim = \"{shown}\"")
    return dataset


@builtin("open_csv_dataset(sources, ...)", needs="!anyNA(sources)")
def open_csv_dataset(sources: Value, dots: Dots) -> Value:
    """Open a folder of CSV files as one table that is not read into memory."""
    return invoke("arrow::open_dataset", sources, dots, format="csv")


@builtin("print.Dataset(x, ...)")
def print_dataset(dataset: List, _dots: Ignored) -> Invisible:
    """Print a data set's columns and their types."""
    source, files = source_of(dataset), as_strings(dataset.get("files"))
    title = f"Dask DataFrame with {len(source.pieces)} partitions"
    if files:
        kind = "Parquet" if dataset.get("delimiter") is None else "csv"
        title = f"FileSystemDataset with {len(files)} {kind} file{'s' * (len(files) > 1)}"
    columns = "".join(f"{field.name}: {field.type}\n" for field in source.schema)
    current().write(f"{title}\n{len(source.schema)} columns\n{columns}")
    return Invisible(dataset)


@builtin("names.Dataset(x)")
def dataset_names(dataset: List) -> Value:
    """The names of a data set's columns."""
    return character(source_of(dataset).schema.names)


@builtin("dimnames.Dataset(x)")
def dataset_dimnames(dataset: List) -> Value:
    """No row names, and the names of the columns."""
    return List([None, dataset_names(dataset)])


@builtin("dim.Dataset(x)")
def dataset_dim(dataset: List) -> Value:
    """Count a data set's rows and columns."""
    source = source_of(dataset)
    if dataset.get("frame") is not None:
        rows = len(dataset.get("frame").target)
    else:
        pairs = zip(source.pieces, source.subjects, strict=True)
        rows = sum(len(table_of(*pair, source.schema, ())) for pair in pairs)
    return (integer if rows <= MAX_INT else double)([rows, len(source.schema)])


def _joined(tables: Sequence[Any]) -> Any:
    import pyarrow as pa

    with reading("the data set"):
        return pa.concat_tables(tables, promote_options="permissive")


@builtin("as.data.frame.Dataset(x, ...)")
def dataset_as_frame(dataset: List, _dots: Ignored) -> Value:
    """Read all of a data set into memory."""
    return frame_of(_joined(list(source_of(dataset).tables())))


@builtin("head.Dataset(x, n = 6L, ...)")
def dataset_head(dataset: List, count: int, _dots: Ignored) -> Value:
    """Read the first rows of a data set."""
    if count < 0:
        raise RError("'n' must not be negative for a data set")
    tables = []
    for table in source_of(dataset).tables():
        tables.append(table)
        if sum(map(len, tables)) >= count:
            break
    return tibble_of(_joined(tables).slice(0, count))


def _not_in_memory() -> RError:
    return RError("a data set's columns are not in memory; as.data.frame() reads them")


@builtin("`$.Dataset`(x, name)")
def dataset_member(dataset: List, name: str) -> Value:
    """`$files` lists the files of a data set. Its columns cannot be taken this way."""
    if name != "files":
        raise _not_in_memory()
    return dataset.get(name)


@builtin("`[.Dataset`(x, ...)")
def dataset_part(_dataset: Ignored, _dots: Ignored) -> Value:
    """Refuse to index a data set."""
    raise _not_in_memory()
