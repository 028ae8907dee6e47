"""Changing the columns, rows and cells of a data frame."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Subscripts, builtin, invoke
from rlite.engine.calling import apply_function
from rlite.library.base.frames.naming import unique_names
from rlite.library.base.frames.selection import column_rows, one_based
from rlite.values import (
    MISSING,
    Array,
    Atomic,
    List,
    RError,
    Value,
    Vector,
    as_integers,
    as_strings,
    attr,
    box,
    character,
    checked_length,
    dim_of,
    factor_labels,
    inherits,
    integer,
    is_character,
    is_data_frame,
    is_factor,
    is_logical,
    is_matrix,
    is_numeric,
    is_object,
    length,
    names_attr,
    names_of,
    other_attrs,
    replace,
    replace_element,
    row_count,
    row_labels,
    shaped,
    warn,
)
from rlite.values.frames import rebuilt
from rlite.values.subscripts import select, select_one


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def is_tabular(column: Value) -> bool:
    return is_matrix(column) or is_data_frame(column)


def height(column: Value) -> int:
    """R's NROW."""
    if isinstance(column, List) and is_object(column) and not is_data_frame(column):
        return invoke("length", column)
    return row_count(column)


def repeated_to(column: Any, rows: int) -> Any:
    """A column recycled or cut to this many rows."""
    column = box(column)
    if isinstance(column, Atomic) and not column.attrs and len(column) == 1:
        return column.kind(column.data.repeat(rows))
    return column_rows(column, np.arange(rows) % height(column))


def without_names(column: Any) -> Any:
    if isinstance(column, Atomic) and column.attrs and "names" in column.attrs:
        return column.with_attrs(other_attrs(column, "names"))
    return column


def _fitted(value: Any, rows: int, *, may_be_empty: bool = False) -> Any:
    size = height(value)
    if size != rows and (size or not may_be_empty):
        if size > rows or not size or rows % size or is_tabular(value):
            raise RError(f"replacement has {counted(size, 'row')}, data has {rows}")
        value = repeated_to(value, rows)
    return without_names(box(value))


def set_column(x: List, index: Value, value: Value) -> List:
    """`x[[index]] <- value`."""
    if value is not None:
        value = _fitted(value, row_count(x))
    changed = replace_element(x, (index,), value)
    names = None
    if len(changed) > len(x) and not is_character(index):
        names = [*(names_of(changed) or [""] * len(changed))[:-1], f"V{len(changed)}"]
    return rebuilt(changed, changed.data, names)


@builtin("`$<-.data.frame`(x, name, value)")
def set_member(x: List, name: str, value: Value) -> Value:
    """Set a column, recycling `value` to the number of rows; NULL removes it."""
    return set_column(x, name, value)


def _value_and_indices(indices: Subscripts, value: Value) -> tuple[Value, list[Any]]:
    return (
        (indices.values[-1], indices.values[:-1]) if value is MISSING else (value, indices.values)
    )


@builtin("`[[<-.data.frame`(x, ..., value)")
def set_element(x: List, indices: Subscripts, value: Value = MISSING) -> Value:
    """Set a column, or with two subscripts a cell."""
    value, given = _value_and_indices(indices, value)
    if len(given) == 1:
        return set_column(x, given[0], value)
    if len(given) != 2 or MISSING in given:
        raise RError("only valid calls are x[[j]] <- value or x[[i,j]] <- value")
    x, rows = _with_rows(x, given[0], None)
    at = select_one(given[1], len(x), names_attr(x))
    if not 0 <= at < len(x):
        raise RError(f"replacing element in non-existent column: {as_strings(given[1])[0]}")
    if len(rows) != 1:
        raise RError("only a single element should be replaced")
    columns = list(x.data)
    columns[at] = box(invoke("[[<-", columns[at], one_based(rows), value=value))
    return rebuilt(x, columns)


def assign_rows(column: Any, rows: Value, value: Value) -> Any:
    """`column[rows] <- value`, or `column[rows, ] <- value`."""
    indices = (rows, MISSING) if is_tabular(column) else (rows,)
    if not is_object(column):
        return replace(column, indices, value)
    names = (None,) * (len(indices) + 1)
    return box(apply_function("[<-", (column, *indices, value), (*names, "value")))


def padded_to(column: Any, rows: int) -> Any:
    positions = np.arange(rows)
    positions[height(column) :] = -1
    return column_rows(column, positions, True)


def _refuse_na(index: Value) -> None:
    if isinstance(index := box(index), Atomic) and index.is_na().any():
        raise RError("missing values are not allowed in subscripted assignments of data frames")


def _with_rows(x: List, index: Value, value: Value) -> tuple[List, Array]:
    """The positions of these rows, and `x` with room for them."""
    _refuse_na(index)
    rows = row_count(x)
    positions, _, _, added = select(index, rows, row_labels(x))
    reach = checked_length(positions.max(initial=-1) + 1)
    if reach <= rows:
        return x, positions
    old = attr(x, "row.names").data.tolist()
    fresh: list[Any] = list(added or range(rows + 1, reach + 1))
    if not added and is_data_frame(value) and row_count(value) >= len(fresh):
        taken, offered = set(map(str, old)), attr(value, "row.names").data.tolist()
        fresh = [n if str(x) in taken else x for x, n in zip(offered, fresh, strict=False)]
    labels = old + fresh
    numbered = all(type(label) is int for label in labels)
    names = integer(labels) if numbered else character(list(map(str, labels)))
    if len(set(map(str, labels))) < len(labels):
        names = character(unique_names(list(map(str, labels))))
    return rebuilt(x, [padded_to(column, reach) for column in x.data], row_names=names), positions


def _target_columns(x: List, index: Value, value: Value) -> tuple[list[int], list[Any]]:
    """The positions of these columns, and the names of those among them that are new."""
    if index is MISSING:
        return list(range(len(x))), []
    _refuse_na(index)
    if is_character(index) and "" in as_strings(index):
        raise RError('column name "" cannot match any column')
    selection = select(index, len(x), names_attr(x))
    positions, added = selection.positions.tolist(), list(selection.new_names)
    beyond = [at for at in positions if at >= len(x)]
    if beyond and not added:
        if sorted(beyond) != list(range(len(x), len(x) + len(beyond))):
            raise RError("new columns would leave holes after existing columns")
        offered = names_of(value) if isinstance(value, List) else None
        added = [
            offered[positions.index(at) % len(offered)] if offered else f"V{at + 1}"
            for at in sorted(beyond)
        ]
    if len(set(positions)) < len(positions):
        raise RError("duplicate subscripts for columns")
    return positions, added


def _from_list(value: List, rows: int, count: int) -> list[Any]:
    pieces = [box(item) for item in value.data]
    for at, piece in enumerate(pieces):
        size, subject = height(piece), f"replacement element {at + 1}"
        if size != rows and is_tabular(piece):
            raise RError(f"{subject} is a matrix/data frame of {counted(size, 'row')}, need {rows}")
        if 0 < size < rows and rows % size:
            raise RError(f"{subject} has {counted(size, 'row')}, need {rows}")
        if size > rows:
            warn(f"{subject} has {counted(size, 'row')} to replace {rows} rows")
        if size and size != rows:
            pieces[at] = repeated_to(piece, rows)
    if count and not pieces:
        raise RError("replacement has length zero")
    if len(pieces) > count:
        warn(f"provided {counted(len(pieces), 'variable')} to replace {count} variables")
    return [pieces[at % len(pieces)] for at in range(count)]


def _pieces(value: Any, rows: int, count: int) -> list[Any]:
    """The value for each of `count` columns."""
    if value is None:
        return [None] * count
    if isinstance(value, List) and not inherits(value, "POSIXlt"):
        return _from_list(value, rows, count)
    if count == 1:
        return [_fitted(value, rows, may_be_empty=True)]
    size, needed = length(value), rows * count
    if size < needed and (not size or needed % size):
        raise RError(f"replacement has {counted(size, 'item')}, need {needed}")
    if size > needed > 0:
        warn(
            f"data length [{size}] is not a sub-multiple or multiple of the number of columns [{count}]"
        )
    flat = factor_labels(value) if is_factor(value) else value
    return [flat.take(np.arange(at * rows, (at + 1) * rows) % size) for at in range(count)]


def set_block(x: List, row_index: Value, column_index: Value, value: Value) -> List:
    """`x[row_index, column_index] <- value`; either subscript may be MISSING."""
    value, rows = box(value), None
    if row_index is not MISSING:
        x, rows = _with_rows(x, row_index, value)
    targets, added = _target_columns(x, column_index, value)
    total = row_count(x)
    if not targets or (rows is not None and not len(rows) and not added):
        return x
    pieces = _pieces(value, total if rows is None or not len(rows) else len(rows), len(targets))
    columns = x.data + [None] * len(added)
    for at, piece in zip(targets, pieces, strict=True):
        if rows is None:
            is_empty = isinstance(piece, Vector) and not len(piece)
            columns[at] = padded_to(piece, total) if is_empty else without_names(piece)
            continue
        if at >= len(x):
            columns[at] = column_rows(piece, np.full(total, -1), True)
        if len(rows):
            columns[at] = without_names(assign_rows(columns[at], one_based(rows), piece))
    if not added and not any(column is None for column in columns):
        return rebuilt(x, columns)
    names = (names_of(x) or [""] * len(x)) + added
    kept = [at for at, column in enumerate(columns) if column is not None]
    names = unique_names(names) if added else names
    return rebuilt(x, [columns[at] for at in kept], [names[at] for at in kept])


def _set_cells(x: List, index: Any, value: Any) -> List:
    """`x[index] <- value` for a logical matrix, or a matrix of row and column numbers."""
    shape = (row_count(x), len(x))
    if is_numeric(index) and shaped(index).shape[1] == 2:
        rows, owners = (as_integers(index).reshape(2, -1) - 1).astype(np.intp)
        if ((rows < 0) | (rows >= shape[0]) | (owners < 0) | (owners >= shape[1])).any():
            raise RError("subscript out of bounds")
    elif is_logical(index) and dim_of(index) == shape:
        owners, rows = np.nonzero(shaped(index).T == 1)
    else:
        raise RError("unsupported matrix index in replacement")
    size = length(value)
    if size > 1 and len(rows) and len(rows) % size:
        raise RError("'value' is the wrong length")
    columns = list(x.data)
    for at in np.unique(owners).tolist():
        (cells,) = np.nonzero(owners == at)
        piece = invoke("[", value, one_based(cells % size)) if size > 1 else value
        columns[at] = assign_rows(columns[at], one_based(rows[cells]), piece)
    return rebuilt(x, columns)


@builtin("`[<-.data.frame`(x, ..., value)")
def set_subset(x: List, indices: Subscripts, value: Value = MISSING) -> Value:
    """Replace rows, columns or cells. Rows and columns that do not exist yet are added.

    > d <- data.frame(a = 1:2); d[3, "a"] <- 9L; d$a
    [1] 1 2 9
    """
    value, given = _value_and_indices(indices, value)
    if len(given) > 2:
        raise RError("need 0, 1, or 2 subscripts")
    if len(given) == 2:
        return set_block(x, given[0], given[1], value)
    if given and is_matrix(given[0]):
        return _set_cells(x, given[0], value)
    return set_block(x, MISSING, given[0] if given else MISSING, value)
