"""Reading a vector, a matrix or a data frame as rows and columns."""

from __future__ import annotations

from typing import Any

from rlite.engine import invoke
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    dimnames_of,
    is_data_frame,
    is_matrix,
    names_attr,
    row_count,
)


def frame_as_matrix(x: Value) -> Any:
    """A data frame as a matrix; anything else as it is."""
    return invoke("as.matrix", x) if is_data_frame(x) else x


def columns_of(x: Value) -> Array:
    """The doubles of a matrix as a 2-d array; a vector makes one column."""
    data, rows = as_doubles(x), row_count(x)
    if rows == 0 or len(data) % rows:
        raise RError("a numeric vector or matrix with at least one row is needed")
    return data.reshape((rows, -1), order="F")


def case_labels(x: Value) -> Any:
    """The row names of a matrix, or the names of a vector."""
    return dimnames_of(x)[0] if is_matrix(x) else names_attr(x)


def column_labels(x: Value) -> Any:
    return dimnames_of(x)[1] if is_matrix(x) else None
