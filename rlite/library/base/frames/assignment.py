"""Changing the columns, rows and cells of a data frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Subscripts, apply_function, builtin, invoke
from rlite.library.base.frames.naming import is_numbered, row_names_from, unique_names
from rlite.library.base.frames.selection import (
    column_position,
    column_rows,
    is_plain_factor,
    is_position,
    one_based,
)
from rlite.toolkit.wording import counted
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
    checked_length,
    coerce,
    dim_of,
    factor_labels,
    inherits,
    integer_range,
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
    recycled,
    replace,
    replace_element,
    row_count,
    row_labels,
    set_attribute,
    shaped,
    warn,
)
from rlite.values.core.vectors import UNBOXABLE
from rlite.values.short.frames import rebuilt
from rlite.values.subscripts import select, select_one


def is_tabular(column: Value) -> bool:
    return bool(getattr(column, "attrs", None)) and (is_matrix(column) or is_data_frame(column))


def height(column: Any) -> int:
    """R's NROW."""
    if type(column) in UNBOXABLE and not column.attrs:
        return len(column.data)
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
    if isinstance(column, Atomic) and column.attrs and names_attr(column) is not None:
        return set_attribute(column, "names", None)
    return column


def _fitted(value: Any, rows: int, *, may_be_empty: bool = False) -> Any:
    size = height(value)
    if size != rows and (size or not may_be_empty):
        if size > rows or not size or rows % size or is_tabular(value):
            raise RError(f"replacement has {counted(size, 'row')}, data has {rows}")
        value = repeated_to(value, rows)
    return without_names(box(value))


def set_column(x: List, index: Value, value: Any) -> List:
    """`x[[index]] <- value`."""
    rows = len(x.attrs.get("row.names", ()))  # type: ignore[union-attr]
    if value is not None and not (
        type(value) in UNBOXABLE and not value.attrs and len(value.data) == rows
    ):
        value = _fitted(value, rows)
    if value is not None and (at := column_position(x, index)) >= 0:
        return rebuilt(x, [*x.data[:at], value, *x.data[at + 1 :]])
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
    if value is MISSING and not indices.values:
        raise RError('argument "value" is missing, with no default')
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


def assign_rows(column: Any, positions: Array, value: Any) -> Any:
    """`column[positions + 1] <- value`; for a matrix, whole rows."""
    column, value = box(column), box(value)
    if (
        type(column) in UNBOXABLE
        and type(value) in UNBOXABLE
        and len(value.data) in (1, len(positions))
    ):
        is_alike = column.attrs is value.attrs and (not column.attrs or is_plain_factor(column))
        if is_alike and value.rank <= column.rank:
            data = column.data.copy()
            data[positions] = (
                value if value.rank == column.rank else coerce(value, column.kind)
            ).data
            return column.kind(data, column.attrs)
    rows = one_based(positions)
    indices = (rows, MISSING) if is_tabular(column) else (rows,)
    if not is_object(column):
        return replace(column, indices, value)
    names = (None,) * (len(indices) + 1)
    return box(apply_function("[<-", (column, *indices, value), (*names, "value")))


def padded_to(column: Any, rows: int) -> Any:
    if type(column) in UNBOXABLE and not column.attrs:
        return column.kind(np.concatenate([column.data, column.filled(rows - len(column)).data]))
    positions = np.arange(rows)
    positions[height(column) :] = -1
    return column_rows(column, positions, True)


def _refuse_na(index: Value) -> None:
    if isinstance(index := box(index), Atomic) and index.is_na().any():
        raise RError("missing values are not allowed in subscripted assignments of data frames")


def _longer_row_names(x: List, reach: int, added: Sequence[Any], value: Value) -> Vector:
    old = attr(x, "row.names")
    fresh: Sequence[Any] = added or range(len(old) + 1, reach + 1)
    offers_names = not added and is_data_frame(value) and row_count(value) >= len(fresh)
    if offers_names and not (is_numbered(x) and is_numbered(value) and len(fresh) <= len(old)):
        taken, offered = set(as_strings(old)), attr(value, "row.names").data.tolist()
        fresh = [n if str(own) in taken else own for own, n in zip(offered, fresh, strict=False)]
    if isinstance(fresh, range) and is_numbered(x):
        return integer_range(range(1, reach + 1))
    return row_names_from([*old.data.tolist(), *fresh])


def _with_rows(x: List, index: Any, value: Value) -> tuple[List, Array]:
    """The positions of these rows, and `x` with room for them."""
    rows, added = row_count(x), ()
    if is_position(index, rows + 1):
        positions, reach = np.array((int(index) - 1,)), int(index)
    else:
        _refuse_na(index)
        positions, _, _, added = select(index, rows, row_labels(x))  # type: ignore[assignment]
        reach = checked_length(positions.max(initial=-1) + 1)
    if reach <= rows:
        return x, positions
    if is_logical(index):
        raise RError("non-existent rows not allowed")
    names = _longer_row_names(x, reach, added, value)
    return rebuilt(x, [padded_to(column, reach) for column in x.data], row_names=names), positions


def _target_columns(x: List, index: Value, value: Value) -> tuple[list[int], list[Any]]:
    """The positions of these columns, and the names of those among them that are new."""
    if index is MISSING:
        return list(range(len(x))), []
    if (at := column_position(x, index)) >= 0:
        return [at], []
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
            f"data length [{size}] is not a sub-multiple or multiple of the number of "
            f"columns [{count}]"
        )
    flat = factor_labels(value) if is_factor(value) else value
    cells = recycled(flat.data, needed)
    return [flat.kind(cells[at * rows : (at + 1) * rows].copy()) for at in range(count)]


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
        if len(rows) or at < len(x):
            columns[at] = without_names(assign_rows(columns[at], rows, piece))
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
        columns[at] = assign_rows(columns[at], rows[cells], piece)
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
