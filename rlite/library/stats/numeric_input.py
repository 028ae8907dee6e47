"""What the numerical methods share: their data as arrays, and the call at the head of a print."""

from __future__ import annotations

from typing import Any

from rlite.engine import current, invoke
from rlite.library.base.display.cells import format_number
from rlite.values import (
    Array,
    Double,
    List,
    Value,
    as_doubles,
    as_strings,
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


def joined_numbers(numbers: Any, separator: str = " ", digits: int | None = None) -> str:
    """The numbers as `cat` shows them."""
    return separator.join(format_number(float(number), digits) for number in numbers)


def write_call(fit: List, before: str = "Call:\n", after: str = "\n") -> None:
    lines = as_strings(invoke("deparse", fit.get("call")))
    current().write(before + "\n".join(lines) + after)
