"""From R values to the arrays and scalars that Python wants."""

from __future__ import annotations

from typing import Any, TypeVar

from rlite.compiled import ccall, cfunc
from rlite.values.coercion import converted, factor_labels
from rlite.values.core.attributes import is_factor, length
from rlite.values.core.constructors import box
from rlite.values.core.memory import (
    COMPLEX,
    DOUBLE,
    INTEGER,
    LOGICAL,
    RAW,
    SHORT,
    TEXT,
    double_at,
    fabs,
    flag_at,
    int_at,
    ready,
    set_flag,
    set_int,
    size,
    text_at,
    truncated,
)
from rlite.values.core.objects import Symbol, Value
from rlite.values.core.vectors import (
    MAX_INT,
    NA_INT,
    NA_LGL,
    NOT_A_VECTOR,
    Array,
    Character,
    Double,
    Integer,
    Logical,
    Vector,
    as_vector,
    new_vector,
    real_at,
    tag_of,
    whole_at,
)
from rlite.values.errors import RError, checked_length
from rlite.values.short.shapes import copy_as, count_of, is_number, is_real, number_of

_Kind = TypeVar("_Kind", bound=Vector)


@cfunc
def _coerced(x: Any, kind: Any) -> Any:
    if type(x) is kind:
        return x
    tag = DOUBLE if kind is Double else INTEGER if kind is Integer else NOT_A_VECTOR
    if LOGICAL <= tag_of(x) <= tag <= DOUBLE and count_of(x) <= SHORT:
        return copy_as(as_vector(x), tag)
    if tag == INTEGER and tag_of(x) == DOUBLE and count_of(x) <= SHORT:
        return _truncated_copy(as_vector(x)) or converted(x, kind)
    return converted(x, kind)


@cfunc
def _truncated_copy(v: Vector) -> Any:
    """None unless all fit."""
    out = new_vector(INTEGER, size(v))
    for at in range(size(v)):
        if not fabs(double_at(v, at)) <= MAX_INT:
            return None
        set_int(out, at, truncated(double_at(v, at)))
    out.attrs = v.attrs
    return out


def coerce(x: Value, kind: type[_Kind]) -> _Kind:
    """`x` as a vector of another type, with its attributes. A factor gives its codes."""
    return _coerced(x, kind)


def as_doubles(x: Value) -> Array:
    """Flat float64 storage, which may be shared: do not write to it."""
    return _coerced(x, Double).data


def as_integers(x: Value) -> Array:
    """Flat int32 storage, with NA_INT."""
    return _coerced(x, Integer).data


def as_logicals(x: Value) -> Array:
    """Flat int8 storage, with NA_LGL."""
    return _coerced(x, Logical).data


def as_strings(x: Value) -> list[Any]:
    """A Python list of str (None for NA), without dispatch. A factor gives its labels."""
    if type(x) is str:
        return [x]
    return (factor_labels(x) if is_factor(x) else _coerced(x, Character)).tolist()


@cfunc
def _first(x: Any, kind: Any, name: Any) -> Any:
    x = box(x)
    if not isinstance(x, Vector) or not length(x):
        raise RError(f"invalid '{name}' argument")
    first = as_vector(_coerced(x.element(0), kind))
    if first.tag == TEXT:
        return text_at(first, 0)
    if first.tag == LOGICAL:
        return flag_at(first, 0)
    return double_at(first, 0)


@cfunc
def _first_number(x: Any, name: Any) -> float:
    if is_real(tag_of(x)) and count_of(x):
        return number_of(x) if is_number(x) else real_at(as_vector(x), 0)
    return _first(x, Double, name)


def as_number(x: Value, name: str = "x") -> float:
    """The first element as a float, which may be NA."""
    return _first_number(x, name)


def as_int(x: Value, name: str = "x") -> int:
    """The first element, truncated; NA is refused."""
    if type(x) is int:
        return x
    number = _first_number(x, name)
    if number - number != 0:
        raise RError(f"invalid '{name}' argument")
    return int(number)


def as_count(x: Value, name: str = "length") -> int:
    """A length that a vector can have."""
    count = as_int(x, name)
    if count < 0:
        raise RError(f"invalid '{name}' argument")
    return checked_length(count)


def as_flag(x: Value, name: str = "x") -> bool:
    if type(x) is bool:
        return x
    flag = _first(x, Logical, name)
    if flag == NA_LGL:
        raise RError(f"invalid '{name}' argument")
    return bool(flag)


def as_string(x: Value, name: str = "x") -> str:
    """The first element as text; NA gives "NA"."""
    if type(x) is str:
        return x
    if isinstance(x, Symbol):
        return x.name
    text = _first(factor_labels(x) if is_factor(x) else x, Character, name)
    return "NA" if text is None else text


@ccall
def holds_na(x: Vector) -> bool:
    """Whether an atomic vector has an NA or a NaN."""
    if x.tag == COMPLEX or x.tag == RAW:
        return bool(x.is_na().any())
    count = ready(x)
    found: int = 0
    if x.tag == DOUBLE:
        for at in range(count):
            found += double_at(x, at) != double_at(x, at)
    elif x.tag == TEXT:
        for at in range(count):
            found += text_at(x, at) is None
    else:
        for at in range(count):
            found += whole_at(x, at) == NA_INT
    return found > 0


def uses_every_level(codes: Integer, levels: int) -> bool:
    seen, unseen = new_vector(LOGICAL, levels), levels
    for at in range(levels):
        set_flag(seen, at, 0)
    for at in range(ready(codes)):
        code = int_at(codes, at)
        if 0 < code <= levels and not flag_at(seen, code - 1):
            set_flag(seen, code - 1, 1)
            unseen -= 1
            if not unseen:
                break
    return unseen == 0
