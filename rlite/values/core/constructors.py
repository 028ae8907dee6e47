"""Making vectors from Python's data, and the way between boxed and plain scalars."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Final, TypeVar, overload

import numpy as np

from rlite.compiled import ccall, cfunc, typed
from rlite.values.core.memory import (
    DOUBLE,
    INTEGER,
    LIST,
    RObject,
    defer,
    hold,
    ready,
    set_double,
    set_int,
    size,
)
from rlite.values.core.objects import Attrs, Value
from rlite.values.core.vectors import (
    MAX_INT,
    NA_INT,
    NA_INTEGER,
    NA_LGL,
    Array,
    Character,
    Complex,
    Double,
    Integer,
    List,
    Logical,
    Raw,
    Span,
    Vector,
    boxed_scalar,
    is_scalar,
    new_vector,
    simplest,
    tag_of,
    vector_of,
)

_V = TypeVar("_V", bound=Vector)
_COMPACT_FROM: Final = 64
_ARRAY: Any = np.ndarray
_SCALAR: Any = np.generic
_FLOAT64: Any = np.dtype(np.float64)
_INT32: Any = np.dtype(np.int32)
_FLOATS: Any = (float, np.floating)
_REALS: Any = (float, int)


@cfunc
def _flat(values: Any, dtype: Any) -> Array:
    is_ready = type(values) is _ARRAY and values.dtype is dtype
    array = values if is_ready else np.asarray(values, dtype)
    return array if array.ndim == 1 else array.ravel("F")


@cfunc
def _attrs(attrs: Any, names: Any) -> Any:
    if names is None:
        return attrs or None
    return {"names": names if isinstance(names, Character) else character(names), **(attrs or {})}


@cfunc
def _are_all(values: Any, kind: Any) -> bool:
    """Whether it is a short list or tuple of this type, which is copied faster without numpy."""
    if (type(values) is not list and type(values) is not tuple) or len(values) > _COMPACT_FROM:
        return False
    for each in values:  # noqa: SIM110 (a generator would be compiled as a Python object)
        if not isinstance(each, kind):
            return False
    return True


@cfunc
def _doubles(values: Any, attrs: Any) -> Any:
    numbers: Vector
    if _are_all(values, _REALS):
        numbers = new_vector(DOUBLE, len(values))
        for at in range(len(values)):
            set_double(numbers, at, values[at])
    else:
        numbers = Double.__new__(Double)
        hold(numbers, DOUBLE, _flat(values, _FLOAT64))
    numbers.attrs = attrs
    return numbers


@cfunc
def integers_of(values: Any, attrs: Any) -> Any:
    numbers: Vector
    if _are_all(values, int):
        numbers = new_vector(INTEGER, len(values))
        for at in range(len(values)):
            whole: int = values[at]
            if not NA_INT <= whole <= MAX_INT:
                raise OverflowError(f"{whole} is too large for an R integer")
            set_int(numbers, at, whole)
    else:
        numbers = Integer.__new__(Integer)
        hold(numbers, INTEGER, _flat(values, _INT32))
    numbers.attrs = attrs
    return numbers


def double(values: Any, attrs: Attrs | None = None, *, names: Any = None) -> Double:
    return _doubles(values, _attrs(attrs, names))


def integer(values: Any, attrs: Attrs | None = None, *, names: Any = None) -> Integer:
    return integers_of(values, _attrs(attrs, names))


def logical(
    values: Any, attrs: Attrs | None = None, *, names: Any = None, na: Array | None = None
) -> Logical:
    """From booleans (or int8 with NA_LGL); `na` marks further elements as NA."""
    is_bool = isinstance(values, np.ndarray) and values.dtype == np.bool_
    data = _flat(values.view(np.int8) if is_bool else values, np.int8)
    if na is not None and na.any():
        data = np.where(na.ravel("F"), np.int8(NA_LGL), data)
    return Logical(data, _attrs(attrs, names))


def complex_vector(values: Any, attrs: Attrs | None = None, *, names: Any = None) -> Complex:
    return Complex(_flat(values, np.complex128), _attrs(attrs, names))


def raw_vector(data: bytes | bytearray) -> Raw:
    return Raw(np.frombuffer(data, np.uint8).copy())


def character(
    values: Iterable[str | None] | Array, attrs: Attrs | None = None, *, names: Any = None
) -> Character:
    if isinstance(values, (np.ndarray, str)):
        return Character(_flat(values, object), _attrs(attrs, names))
    texts: list[Any] = list(values)
    for text in texts:
        if type(text) is not str and text is not None:
            return Character(_flat(texts, object), _attrs(attrs, names))
    return Character(texts, _attrs(attrs, names))


def make_list(values: Iterable[Any], attrs: Attrs | None = None, *, names: Any = None) -> List:
    return List(list(values), _attrs(attrs, names))


@functools.lru_cache(512)
def shared_texts(*texts: str) -> Character:
    """Names or classes that many values carry, and whose index is then worked out only once."""
    return character(texts)


def record(fields: Mapping[str, Any], classes: str | Sequence[str] | None = None) -> List:
    """A named list, such as a fit or a test result. Fields go through `to_value`."""
    attrs = {"names": shared_texts(*fields)}
    if classes:
        attrs["class"] = (
            shared_texts(classes) if isinstance(classes, str) else shared_texts(*classes)
        )
    return vector_of(LIST, [to_value(each) for each in fields.values()], attrs)  # type: ignore[return-value]


def without_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


@cfunc
def _from_array(array: Array) -> Any:
    attrs = {"dim": integers_of(array.shape, None)} if array.ndim > 1 else None
    code = array.dtype.kind
    if code == "f":
        return _doubles(array, attrs)
    if code == "b":
        return logical(array, attrs)
    if code in "iu":
        return integer(array, attrs)
    if code == "c":
        return complex_vector(array, attrs)
    return character(array, attrs)


@ccall
def to_value(value: Any) -> Value:
    """Accept numpy scalars and arrays (n-d ones get a `dim`) as well as R values."""
    if type(value) is float or type(value) is str or type(value) is bool or value is None:
        return value
    if isinstance(value, RObject):
        return value
    if isinstance(value, _ARRAY):
        return _from_array(value)
    if isinstance(value, _FLOATS):
        return float(value)
    if isinstance(value, _SCALAR):
        value = value.item()
    if type(value) is complex:
        return complex_vector(value)
    if type(value) is int and not NA_INT < value <= MAX_INT:
        return NA_INTEGER if value == NA_INT else float(value)
    if isinstance(value, (float, int, str)):
        return value
    raise TypeError(f"{type(value).__name__} is not an R value")


@overload
def box(value: _V) -> _V: ...
@overload
def box(value: Any) -> Any: ...
@ccall
def box(value: Any) -> Any:
    """Turn a plain scalar into a vector of length one; leave all else as it is."""
    if is_scalar(value):
        return boxed_scalar(value)
    if value is None or isinstance(value, RObject):
        return value
    converted = to_value(value)
    if converted is value:
        raise TypeError(f"{type(value).__name__} is not an R value")
    return box(converted)


@ccall
def unbox(value: Any) -> Any:
    """Turn a bare vector of length one into a plain scalar, where there is one for it."""
    if is_scalar(value) or tag_of(value) >= LIST or size(typed(Vector, value)) != 1:
        return value
    ready(typed(Vector, value))
    return simplest(typed(Vector, value))


def deferred(
    kind: type[_V], count: int, compute: Callable[[], Any], attrs: Attrs | None = None
) -> _V:
    """A vector whose storage `compute` makes on first use. Its length and attributes are known."""
    vector: Vector = kind.__new__(kind)
    defer(vector, min(tag_of(vector), LIST), count, compute)
    vector.attrs = attrs or None
    return vector  # type: ignore[return-value]


def is_deferred(vector: Vector) -> bool:
    return vector.compute is not None


@cfunc
def counted(first: int, step: int, count: int) -> Vector:
    """Evenly spaced integers; a long run stays compact until someone reads it."""
    if count < _COMPACT_FROM:
        numbers = new_vector(INTEGER, count)
        for at in range(count):
            set_int(numbers, at, first + at * step)
        return numbers
    span: Span = Span.__new__(Span)
    span.first, span.step, span.count = first, step, count
    numbers = Integer.__new__(Integer)
    defer(numbers, INTEGER, count, span)
    return numbers


def integer_range(span: range) -> Any:
    return counted(span.start, span.step, len(span))


def compact_range(value: Value) -> range | None:
    """The range behind a vector that is still compact."""
    if type(value) is not Integer or type(typed(Integer, value).compute) is not Span:
        return None
    span: Span = typed(Integer, value).compute
    return range(span.first, span.first + span.step * span.count, span.step)
