"""Setting attributes as `attr<-` does, with the checks that keep a value consistent."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.values.coercion import factor_labels
from rlite.values.core.attributes import (
    attr,
    dim_of,
    is_factor,
    length,
    other_attrs,
    type_of,
    with_attr,
    with_attrs,
)
from rlite.values.core.constructors import box, integer_range
from rlite.values.core.objects import Call, Value
from rlite.values.core.vectors import NA_INT, Character, Double, Integer, List, Vector
from rlite.values.errors import RError
from rlite.values.short.frames import automatic_row_names
from rlite.values.short.reading import as_doubles, as_integers, as_strings, coerce


def as_labels(value: Value) -> Character:
    """Names from any vector, without attributes."""
    labels = factor_labels(value) if is_factor(value) else coerce(value, Character)
    return labels.with_attrs(None) if labels.attrs else labels


def _set_names(x: Any, value: Any) -> Value:
    if not isinstance(x, Vector | Call):
        if value is None:
            return x
        raise RError(
            "attempt to set an attribute on NULL"
            if x is None
            else "names() applied to a non-vector"
        )
    size = length(x)
    names = None if value is None else as_labels(value)
    if names is not None and len(names) > size:
        raise RError(
            f"'names' attribute [{len(names)}] must be the same length as the vector [{size}]"
        )
    if names is not None and len(names) < size:
        names = Character(np.concatenate([names.data, Character.filled(size - len(names)).data]))
    if isinstance(x, Call):
        tags = None if names is None else [name or None for name in as_strings(names)[1:]]
        call = Call(x.fn, x.args, tags, x.attrs)
        call.fn_name = (names is not None and names.data[0]) or None
        return call
    if length(attr(x, "dim")) == 1:
        return with_attr(x, "dimnames", None if names is None else List([names]))
    return with_attr(x, "names", names)


def _set_dim(x: Any, value: Any) -> Value:
    rest = other_attrs(x, "dim", "dimnames") or {}
    if value is None:
        return with_attrs(x, rest)
    if not isinstance(x, Vector):
        raise RError("invalid first argument, must be vector (list or atomic)")
    if type_of(value) not in ("integer", "double", "logical"):
        raise RError("invalid second argument, must be numeric or NULL")
    dim = as_integers(value)
    if not len(dim):
        raise RError("length-0 dimension vector is invalid")
    if min(dim.tolist()) < 0:
        raise RError(f"the dims contain {'missing' if NA_INT in dim else 'negative'} values")
    size = math.prod(dim.tolist())
    if size != len(x):
        raise RError(f"dims [product {size}] do not match the length of object [{len(x)}]")
    names = attr(value, "names")
    return x.with_attrs({**rest, "dim": Integer(dim, names and {"names": names})})


def _set_dimnames(x: Any, value: Any) -> Value:
    if not length(value):
        return with_attr(x, "dimnames", None)
    dim = dim_of(x)
    if dim is None:
        raise RError("'dimnames' applied to non-array")
    if not isinstance(value, List):
        raise RError("'dimnames' must be a list")
    if len(value) > len(dim):
        raise RError(f"length of 'dimnames' [{len(value)}] must match that of 'dims' [{len(dim)}]")
    labels: list[Any] = [None] * len(dim)
    for axis, names in enumerate(value.data):
        if length(names) not in (0, dim[axis]):
            raise RError(f"length of 'dimnames' [{axis + 1}] not equal to array extent")
        labels[axis] = as_labels(names) if length(names) else None
    axes = attr(value, "names")
    if axes is None and all(names is None for names in labels):
        return with_attr(x, "dimnames", None)
    return with_attr(x, "dimnames", set_attribute(List(labels), "names", axes))


def _set_class(x: Any, value: Any) -> Value:
    if not length(value):
        return with_attr(x, "class", None)
    if not isinstance(value, Character):
        raise RError("attempt to set invalid 'class' attribute")
    if "factor" in value.data and not isinstance(x, Integer):
        raise RError('adding class "factor" to an invalid object')
    return with_attr(x, "class", value)


def _set_row_names(x: Any, value: Any) -> Value:
    if isinstance(value, Integer | Double):
        value = coerce(value, Integer)
        if len(value) == 2 and value.data[0] == NA_INT:
            count = int(value.data[1])
            value = integer_range(range(1, count + 1)) if count > 0 else automatic_row_names(-count)
    elif value is not None and not isinstance(value, Character):
        raise RError(f"row names must be 'character' or 'integer', not '{type_of(value)}'")
    return with_attr(x, "row.names", value)


def _set_tsp(x: Any, value: Any) -> Value:
    if value is not None:
        if length(value) != 3:
            raise RError("'tsp' attribute must be numeric of length three")
        start, end, frequency = as_doubles(value)
        rows = (dim_of(x) or (length(x),))[0]
        if frequency <= 0 or abs(end - start - (rows - 1) / frequency) > 1e-5:
            raise RError("invalid time series parameters specified")
        value = Double(as_doubles(value))
    return with_attr(x, "tsp", value)


_SETTERS = {
    "names": _set_names,
    "dim": _set_dim,
    "dimnames": _set_dimnames,
    "class": _set_class,
    "row.names": _set_row_names,
    "tsp": _set_tsp,
}


def set_attribute(x: Value, name: str, value: Value) -> Any:
    setter = _SETTERS.get(name)
    return with_attr(x, name, value) if setter is None else setter(box(x), box(value))
