"""The data of the numerical methods as arrays."""

from __future__ import annotations

from rlite.engine import invoke
from rlite.values import (
    Array,
    Value,
    as_doubles,
    is_numeric,
    length,
)


def coordinates(x: Value, y: Value) -> tuple[Array, Array]:
    """The points that `xy.coords` finds in two vectors, or in one list, matrix or formula."""
    if not (is_numeric(x) and is_numeric(y)) or length(x) != length(y):
        found = invoke("xy.coords", x, y)
        x, y = found.get("x"), found.get("y")
    return as_doubles(x), as_doubles(y)
