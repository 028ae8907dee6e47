"""The fields of the lists that fits and tests return."""

from __future__ import annotations

from typing import Any

from rlite.values import List, Value, as_doubles
from rlite.values.core.constructors import without_nulls as without_nulls


def with_fields(result: List, **fields: Value) -> List:
    """`result` with these fields replaced. An underscore in a name stands for a dot."""
    changed = {name.replace("_", "."): value for name, value in fields.items()}
    return List([changed.get(name, value) for name, value in result.items()], result.attrs)


def numbers(fit: List, name: str) -> Any:
    """A numeric field as an array, or None."""
    value = fit.get(name)
    return None if value is None else as_doubles(value)
