"""Assignment in place, which is allowed only where reference counts prove that nobody can tell."""

from __future__ import annotations

from collections.abc import Sequence
from sys import getrefcount
from typing import Any

import numpy as np

from rlite.engine.operators import cell_offset, lacks_methods, name_offset, scalar_storage
from rlite.values import Atomic, Environment, List, Value, Vector, is_data_frame, replace

SOLE = 2  # the container's reference, and the one that `getrefcount` is given
_SETTERS = {"[": "[<-", "[[": "[[<-", "$": "$<-"}


def owns_storage(x: Any) -> bool:
    if getrefcount(x.data) != SOLE:
        return False
    if type(x) is List or x.data.base is None:
        return True
    # A vector that has grown is a view of its spare buffer, which then has one more reference.
    return x.data.base is getattr(x, "spare", None) and getrefcount(x.spare) == SOLE + 1


def _append(x: Vector, item: Any) -> None:
    size = len(x.data)
    if x.data.base is None or len(x.spare) == size:
        x.spare = np.empty(2 * size + 4, x.dtype)
        x.spare[:size] = x.data
    x.data = x.spare[: size + 1]
    x.data[size] = item


def _offset(x: Any, index: Any) -> int:
    if type(index) is int or type(index) is float:
        return int(index) - 1 if 1 <= index <= len(x.data) + 1 else -1
    return name_offset(x, index) if type(index) is str else -1


def store(
    holder: Any,
    key: Any,
    operator: str,
    subscripts: Sequence[Any],
    value: Value,
    env: Environment,
    may_grow: bool = True,
) -> bool:
    """Try `holder[key][subscripts] <- value` in place. If it returns False, nothing has changed."""
    sole = getrefcount(holder[key]) == SOLE
    x = holder[key]
    if isinstance(x, Environment):
        if operator == "[" or len(subscripts) != 1 or type(subscripts[0]) is not str:
            return False
        if x.attrs and not lacks_methods(x, env, _SETTERS[operator]):
            return False
        x.set(subscripts[0], value)
        return True
    if not sole or not isinstance(x, Vector) or not owns_storage(x):
        return False
    if x.attrs and "class" in x.attrs:
        if not lacks_methods(x, env, _SETTERS[operator]):
            return False
        if is_data_frame(x):
            return len(subscripts) == 2 and _store_cell(x, subscripts, value, env)
    at = -1
    if len(subscripts) == 1:
        at = _offset(x, subscripts[0])
    elif len(subscripts) == 2 and {type(subscripts[0]), type(subscripts[1])} <= {int, float}:
        at = cell_offset(x, *subscripts)
    grows = at == len(x.data)
    if grows and (x.attrs or not may_grow):
        return False
    if isinstance(x, List):
        if at < 0 or operator == "[" or value is None or type(x) is not List:
            return False
        if grows:
            x.data.append(value)
        else:
            x.data[at] = value
        return True
    item = scalar_storage(x, value) if at >= 0 and operator != "$" else None
    if item is None:
        if operator != "[" or not may_grow:
            return False
        holder[key] = replace(x, subscripts, value, owned=True)
    elif grows:
        _append(x, item)
    else:
        x.data[at] = item
    return True


def _store_cell(frame: Any, subscripts: Sequence[Any], value: Value, env: Environment) -> bool:
    row, column = subscripts
    at = _offset(frame, column)
    if type(row) not in (int, float) or not 0 <= at < len(frame.data):
        return False
    if not isinstance(frame.data[at], Atomic) or frame.data[at].attrs:
        return False
    return store(frame.data, at, "[", (row,), value, env, may_grow=False)


def store_nested(
    variables: dict[str, Any],
    name: str,
    operators: Sequence[str],
    subscripts: Sequence[Sequence[Any]],
    value: Value,
    env: Environment,
) -> bool:
    """Like `store`, through lists and environments, as in `a$b[[i]][j] <- value`."""
    holder: Any = variables
    key: Any = name
    may_grow = True
    for operator, indices in zip(operators[:-1], subscripts, strict=False):
        sole = getrefcount(holder[key]) == SOLE
        x = holder[key]
        if (
            operator == "["
            or len(indices) != 1
            or not isinstance(x, (List, Environment))
            or not (lacks_methods(x, env, operator) and lacks_methods(x, env, _SETTERS[operator]))
        ):
            return False
        if isinstance(x, Environment):
            holder, key, may_grow = x.vars, indices[0], True
            if type(key) is not str or type(holder) is not dict or key not in holder:
                return False
        elif sole and type(x) is List and owns_storage(x):
            holder, key, may_grow = x.data, _offset(x, indices[0]), not is_data_frame(x)
            if not 0 <= key < len(holder):
                return False
        else:
            return False
    return store(holder, key, operators[-1], subscripts[-1], value, env, may_grow)
