"""The indexing operators and their replacement forms."""

from __future__ import annotations

from rlite.engine import Subscripts, builtin
from rlite.values import (
    MISSING,
    RError,
    Value,
    extract,
    extract_element,
    extract_member,
    replace,
    replace_element,
    replace_member,
)


@builtin("`[`(x, ..., drop = TRUE)", dispatch=True, primitive=True)
def subset(x: Value, indices: Subscripts, drop: bool) -> Value:
    """Select elements by position, name or condition; negative positions leave elements out.

    > c(a = 1, b = 2, c = 3)[-2]
    a c
    1 3
    """
    return extract(x, indices.values, drop=drop)


@builtin("`[[`(x, ..., exact = TRUE)", dispatch=True, primitive=True)
def element(x: Value, indices: Subscripts, exact: bool) -> Value:
    """Select a single element, without its name."""
    return extract_element(x, indices.values, exact=exact)


@builtin("`$`(x, name)", dispatch=True, primitive=True)
def member(x: Value, name: str) -> Value:
    """Select an element of a list, or a variable of an environment, by name."""
    return extract_member(x, name)


def split_value(indices: Subscripts, value: Value) -> tuple[list[Value], Value]:
    """Called as a function, a replacement may have its value unnamed, in last place."""
    if value is not MISSING:
        return indices.values, value
    if not indices:
        raise RError("invalid number of arguments")
    return indices.values[:-1], indices.values[-1]


@builtin("`[<-`(x, ..., value)", dispatch=True, primitive=True)
def set_subset(x: Value, indices: Subscripts, value: Value = MISSING) -> Value:
    """Replace the selected elements, extending `x` or changing its type if need be."""
    return replace(x, *split_value(indices, value))


@builtin("`[[<-`(x, ..., value)", dispatch=True, primitive=True)
def set_element(x: Value, indices: Subscripts, value: Value = MISSING) -> Value:
    """Replace a single element; NULL removes it from a list."""
    return replace_element(x, *split_value(indices, value))


@builtin("`$<-`(x, name, value)", dispatch=True, primitive=True)
def set_member(x: Value, name: str, value: Value) -> Value:
    """Set an element of a list, or a variable of an environment, by name."""
    return replace_member(x, name, value)
