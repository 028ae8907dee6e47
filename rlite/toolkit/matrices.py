"""An argument that should be a numeric matrix."""

from __future__ import annotations

from typing import Any

from rlite.engine import invoke
from rlite.values import (
    Array,
    Complex,
    Double,
    Integer,
    Logical,
    RError,
    Value,
    as_doubles,
    box,
    coerce,
    dim_of,
    dimnames_of,
    is_matrix,
    is_object,
)


def numeric_matrix(x: Value, name: str = "a") -> Array:
    """A two-dimensional array of doubles or complex numbers; a vector becomes one column."""
    x = box(invoke("as.matrix", x) if is_object(x) else x)
    if not isinstance(x, Double | Integer | Logical | Complex):
        raise RError(f"'{name}' must be a numeric matrix")
    data, dim = x.data if isinstance(x, Complex) else as_doubles(x), dim_of(x) or ()
    return data.reshape(dim if len(dim) == 2 else (len(x), 1), order="F")


def labelled_matrix(x: Value) -> tuple[Array, Any, Any]:
    """`as.matrix(x)` coerced to doubles, with its row names and its column names."""
    if is_object(x) or not is_matrix(x):
        x = invoke("as.matrix", x)
    rows, columns = dimnames_of(x)
    return numeric_matrix(coerce(x, Double)), rows, columns
