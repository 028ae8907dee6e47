"""The old forms of the verbs, which take columns' names as text."""

from __future__ import annotations

from typing import Any

from rlite.engine import Dots, builtin, invoke
from rlite.values import Value


def _verb(name: str, data: Value, *args: Any) -> Value:
    return invoke(f"tidyr::{name}", data, *args)


@builtin("gather_(data, key_col, value_col, gather_cols, ...)")
def gather_by_names(data: Value, key: str, value: str, columns: Value, dots: Dots) -> Value:
    """Like `gather`, with the names as text."""
    return _verb("gather", data, key, value, columns, dots)


@builtin("spread_(data, key_col, value_col, ...)")
def spread_by_names(data: Value, key: str, value: str, dots: Dots) -> Value:
    """Like `spread`, with the names as text."""
    return _verb("spread", data, key, value, dots)


@builtin("separate_(data, col, into, ...)")
def separate_by_names(data: Value, column: str, into: Value, dots: Dots) -> Value:
    """Like `separate`, with the name as text."""
    return _verb("separate", data, column, into, dots)


@builtin('unite_(data, col, from, sep = "_", remove = TRUE)')
def unite_by_names(data: Value, column: str, parts: Value, separator: str, removes: bool) -> Value:
    """Like `unite`, with the names as text."""
    return _verb("unite", data, column, parts, Dots([separator, removes], ("sep", "remove")))
