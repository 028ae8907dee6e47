"""The fields of the lists that fits and tests return."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rlite.values import List, Value, as_doubles


def without_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def with_fields(result: List, **fields: Value) -> List:
    """`result` with these fields replaced. An underscore in a name stands for a dot."""
    changed = {name.replace("_", "."): value for name, value in fields.items()}
    return List([changed.get(name, value) for name, value in result.items()], result.attrs)


def numbers(fit: List, name: str) -> Any:
    """A numeric field as an array, or None."""
    value = fit.get(name)
    return None if value is None else as_doubles(value)
