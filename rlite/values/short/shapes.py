"""The attributes that short operations look at, and moving elements between vectors."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, inline, pure, typed
from rlite.values.core.memory import (
    COMPLEX,
    DOUBLE,
    HAS_CLASS,
    HAS_DIM,
    HAS_NAMES,
    HAS_OTHERS,
    INTEGER,
    LIST,
    LOGICAL,
    RAW,
    TEXT,
    copy_numbers,
    flag_at,
    items_of,
    ready,
    set_double,
    set_flag,
    set_int,
    set_text,
    size,
    text_at,
    texts_of,
    traits_of,
)
from rlite.values.core.objects import Attrs
from rlite.values.core.vectors import (
    NA_INT,
    NA_LGL,
    NA_REAL,
    Character,
    Vector,
    as_vector,
    element_at,
    has_class,
    is_scalar,
    new_vector,
    real_at,
    tag_of,
    vector_of,
    whole_at,
)

DECLINED: Any = object()


@pure
def is_real(tag: int) -> bool:
    return LOGICAL <= tag <= DOUBLE


@pure
def is_number(x: Any) -> bool:
    return type(x) is float or type(x) is int


@pure
def number_of(x: Any) -> float:
    """A plain float, int or bool."""
    return typed(float, x) if type(x) is float else float(typed(int, x))


@pure
def count_of(x: Any) -> int:
    """The length of a value that has a tag."""
    return 1 if is_scalar(x) else size(typed(Vector, x))


@cfunc
def lone_number(x: Any) -> float:
    """The one number of a value without a class; NaN for any other value."""
    if is_number(x):
        return number_of(x)
    if not is_real(tag_of(x)) or count_of(x) != 1 or has_class(x):
        return NA_REAL
    return real_at(as_vector(x), 0)


@cfunc
def lone_text(x: Any) -> Any:
    """The one text of a value without a class; None for NA and for any other value."""
    if type(x) is Character and ready(typed(Character, x)) == 1 and not has_class(x):
        x = text_at(typed(Character, x), 0)
    return x if type(x) is str else None


@pure
def has_only_names(attrs: Attrs | None) -> bool:
    return attrs is None or traits_of(attrs) & ~HAS_NAMES == 0


@pure
def has_only_shape(attrs: Attrs | None) -> bool:
    return attrs is None or traits_of(attrs) & (HAS_CLASS | HAS_OTHERS) == 0


@cfunc
def names_in(v: Vector) -> Vector | None:
    """The `names` attribute, boxed and ready."""
    names = None if v.attrs is None else v.attrs.get("names")
    return as_vector(names) if tag_of(names) == TEXT else None


@cfunc
def dim_in(attrs: Attrs | None) -> Vector | None:
    dim = attrs.get("dim") if attrs is not None and traits_of(attrs) & HAS_DIM else None
    return as_vector(dim) if tag_of(dim) == INTEGER else None


@cfunc
def matrix_attrs(rows: int, columns: int) -> Attrs:
    dim = new_vector(INTEGER, 2)
    set_int(dim, 0, rows)
    set_int(dim, 1, columns)
    return {"dim": dim}


@pure
def set_whole(v: Vector, at: int, whole: int) -> None:
    """Store an integer or a logical, given with NA_INT for NA."""
    if v.tag == INTEGER:
        set_int(v, at, whole)
    else:
        set_flag(v, at, NA_LGL if whole == NA_INT else whole)


@pure
def fits(tag: int, wider: int) -> bool:
    """Whether `move` can take elements of the one type to the other."""
    return tag == wider or LOGICAL <= tag < wider <= DOUBLE


@inline
def move(to: Vector, at: int, source: Vector, first: int) -> None:
    if to.tag == DOUBLE:
        set_double(to, at, real_at(source, first))
    elif to.tag == INTEGER:
        set_int(to, at, whole_at(source, first))
    elif to.tag == TEXT:
        set_text(to, at, text_at(source, first))
    elif to.tag == LIST:
        items_of(to)[at] = element_at(source, first)
    elif to.tag == COMPLEX:
        copy_numbers(to, at, source, first, 1)
    else:
        set_flag(to, at, flag_at(source, first))


@cfunc
def move_run(to: Vector, at: int, source: Vector, first: int, count: int) -> None:
    if to.tag == source.tag and to.tag < TEXT:
        copy_numbers(to, at, source, first, count)
    else:
        for step in range(count):
            move(to, at + step, source, first + step)


@cfunc
def set_missing(v: Vector, at: int) -> None:
    if v.tag == DOUBLE:
        set_double(v, at, NA_REAL)
    elif v.tag == TEXT:
        set_text(v, at, None)
    elif v.tag == COMPLEX:
        set_double(v, 2 * at, NA_REAL)
        set_double(v, 2 * at + 1, NA_REAL)
    elif v.tag == RAW:
        set_flag(v, at, 0)
    elif v.tag != LIST:
        set_whole(v, at, NA_INT)


@cfunc
def copy_as(v: Vector, tag: int) -> Vector:
    """A private copy, with the same attributes, in a type that its own `fits`."""
    if v.tag == tag and tag >= TEXT:
        return vector_of(tag, (items_of(v) if tag == LIST else texts_of(v)).copy(), v.attrs)
    copy = new_vector(tag, size(v))
    move_run(copy, 0, v, 0, size(v))
    copy.attrs = v.attrs
    return copy
