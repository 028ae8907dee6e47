"""Reading a routine's arguments."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc
from rlite.values.core.memory import DOUBLE, LIST, SHORT, size, text_at, truncated
from rlite.values.core.objects import MISSING
from rlite.values.core.vectors import (
    MAX_INT,
    NOT_A_VECTOR,
    Vector,
    as_vector,
    attributes_of,
    has_class,
    tag_of,
)
from rlite.values.short.shapes import count_of, has_only_names, is_real, lone_number


@cfunc
def bare_reals(x: Any) -> Vector | None:
    """A short logical, integer or double vector without a class, boxed and ready."""
    if not is_real(tag_of(x)) or count_of(x) > SHORT or has_class(x):
        return None
    return as_vector(x)


@cfunc
def plain_vector(x: Any) -> Vector | None:
    """A short vector or list with no attribute but names, boxed and ready."""
    if tag_of(x) == NOT_A_VECTOR or count_of(x) > SHORT or not has_only_names(attributes_of(x)):
        return None
    return as_vector(x)


@cfunc
def bare_vector(x: Any) -> Vector | None:
    """A short atomic vector without attributes, boxed and ready."""
    if tag_of(x) >= LIST or count_of(x) > SHORT or attributes_of(x) is not None:
        return None
    return as_vector(x)


@cfunc
def count_in(x: Any, default: int) -> int:
    """One whole number from 0 to MAX_INT; else -1."""
    if x is MISSING:
        return default
    number = lone_number(x)
    return truncated(number) if 0 <= number <= MAX_INT and number == truncated(number) else -1


@cfunc
def flag_in(x: Any, default: int) -> int:
    """1 for TRUE and 0 for FALSE; else -1."""
    return default if x is MISSING else 1 if x is True else 0 if x is False else -1


@cfunc
def has_only_texts(v: Vector) -> bool:
    for at in range(size(v)):  # noqa: SIM110 (a generator would be compiled as a Python object)
        if type(text_at(v, at)) is not str:
            return False
    return True


@cfunc
def as_type(number: float, tag: int) -> Any:
    """A number that is not NaN, as a plain double or integer."""
    if tag == DOUBLE:
        return number
    return truncated(number)
