"""The data of the numerical methods as arrays."""

from __future__ import annotations

from typing import Any

from rlite.engine import invoke
from rlite.values import (
    Array,
    Double,
    Value,
    as_doubles,
    coerce,
    dimnames_of,
    is_matrix,
    is_numeric,
    is_object,
    length,
    shaped,
)


def numeric_matrix(x: Value) -> tuple[Array, Any, Any]:
    """`as.matrix(x)` as a 2-d array of doubles, with its row names and its column names."""
    if is_object(x) or not is_matrix(x):
        x = invoke("as.matrix", x)
    rows, columns = dimnames_of(x)
    return shaped(coerce(x, Double)), rows, columns


def coordinates(x: Value, y: Value) -> tuple[Array, Array]:
    """The points that `xy.coords` finds in two vectors, or in one list, matrix or formula."""
    if not (is_numeric(x) and is_numeric(y)) or length(x) != length(y):
        found = invoke("xy.coords", x, y)
        x, y = found.get("x"), found.get("y")
    return as_doubles(x), as_doubles(y)
