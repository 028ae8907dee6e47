"""Changing nested lists."""

from __future__ import annotations

from typing import Any

from rlite.engine import builtin, invoke
from rlite.values import (
    List,
    RError,
    Value,
    replace_element,
)


@builtin("modifyList(x, val, keep.null = FALSE)")
def modify_list(x: Value, changes: Value, keep_null: bool) -> Value:
    """Change the named elements of a list, merging nested lists; NULL removes an element."""
    if not isinstance(x, List) or not isinstance(changes, List):
        raise RError(f"is.list({'val' if isinstance(x, List) else 'x'}) is not TRUE")
    result: Any = x
    for name, value in changes.items():
        if not name:
            continue
        old = result.get(name)
        if isinstance(old, List) and isinstance(value, List):
            value = modify_list(old, value, keep_null)
        if value is None and keep_null:
            result = invoke("[<-", result, name, value=List([None]))
        elif result.attrs and "class" in result.attrs:
            result = invoke("[[<-", result, name, value=value)
        else:
            result = replace_element(result, (name,), value)
    return result
