"""Vectors: their storage, their NAs, and the way between boxed and plain scalars.

Nobody writes into a vector's `data` after it is made, so arrays may be shared freely. The one
exception is the engine's assignment, which first proves that it holds the only reference.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, overload

import numpy as np

from rlite.values.objects import Attrs, Boxed, RObject, Value

Array: TypeAlias = np.ndarray[Any, Any]

NA_INT = -(2**31)
NA_LGL = -128
MAX_INT = 2**31 - 1
NA_REAL: float = struct.unpack("<d", struct.pack("<Q", 0x7FF80000000007A2))[0]
NA_CPLX = complex(NA_REAL, NA_REAL)
_NA_PAYLOAD = 1954


def is_na_real(number: float) -> bool:
    """True for NA_real_, but not for NaN."""
    return number != number and struct.unpack("<II", struct.pack("<d", number))[0] == _NA_PAYLOAD


def na_real_mask(numbers: Array) -> Array:
    bits = np.ascontiguousarray(numbers).view(np.uint64)
    return np.isnan(numbers) & (bits & np.uint64(0xFFFFFFFF) == _NA_PAYLOAD)


class Vector(RObject):
    """An atomic vector or a list. Matrices and arrays are flat and column-major."""

    __slots__ = ("data", "spare")
    rank: ClassVar[int]  # of two types, coercion goes to the higher rank
    na: ClassVar[Any]
    dtype: ClassVar[Any]
    kind: ClassVar[type[Vector]]  # the public class, also for a vector that is still deferred
    data: Any
    spare: Any  # private to deferred vectors and to growth in place

    def __init__(self, data: Any, attrs: Attrs | None = None) -> None:
        """Wrap storage that already has the right form; `double` and its kin convert."""
        self.data = data
        self.attrs = attrs

    def __len__(self) -> int:
        return len(self.data)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"{self.kind.__name__}({self.data!r}, {self.attrs!r})"

    def with_attrs(self, attrs: Attrs | None) -> Self:
        """The same elements under other attributes."""
        return type(self)(self.data, attrs or None)

    def element(self, index: int) -> Value:
        """The element at a zero-based index, as `[[` gives it."""
        item = self.data.item(index)
        return self.kind(self.data[[index]]) if item == self.na else item

    def elements(self) -> Sequence[Value]:
        """Every element as `[[` gives it."""
        items = self.data.tolist()
        if self.na in items:
            missing = self.kind.filled(1)
            return [missing if item == self.na else item for item in items]
        return items

    def is_na(self) -> Array:
        return self.data == self.na

    def take(self, positions: Array, *, padded: bool = False) -> Self:
        """Elements at zero-based positions, without attributes. If `padded`, -1 gives NA."""
        kind: Any = self.kind
        if not padded:
            return kind(self.data[positions])
        present = positions >= 0
        taken = kind.filled(len(positions))
        taken.data[present] = self.data[positions[present]]
        return taken

    @classmethod
    def filled(cls, size: int) -> Self:
        """`size` NAs (NULLs, for a list)."""
        data = np.empty(size, cls.dtype)
        data.fill(cls.na)
        return cls(data)


class Atomic(Vector):
    __slots__ = ()
    data: Array


class Raw(Atomic):
    __slots__ = ()
    type_name, rank, na, dtype = "raw", 0, 0, np.uint8

    def element(self, index: int) -> Value:
        return Raw(self.data[[index]])

    def elements(self) -> Sequence[Value]:
        return [self.element(index) for index in range(len(self))]

    def is_na(self) -> Array:
        return np.zeros(len(self), bool)


class Logical(Atomic):
    """int8: 0, 1 or NA_LGL."""

    __slots__ = ()
    type_name, rank, na, dtype = "logical", 1, NA_LGL, np.int8

    def element(self, index: int) -> Value:
        item = self.data.item(index)
        return NA if item == NA_LGL else item == 1

    def elements(self) -> Sequence[Value]:
        return [NA if item == NA_LGL else item == 1 for item in self.data.tolist()]


class Integer(Atomic):
    """int32, with NA_INT."""

    __slots__ = ()
    type_name, rank, na, dtype = "integer", 2, NA_INT, np.int32


class Double(Atomic):
    """float64. NA_REAL is a NaN with R's payload."""

    __slots__ = ()
    type_name, rank, na, dtype = "double", 3, NA_REAL, np.float64

    def element(self, index: int) -> Value:
        return self.data.item(index)

    def elements(self) -> Sequence[Value]:
        return self.data.tolist()

    def is_na(self) -> Array:
        return np.isnan(self.data)


class Complex(Atomic):
    __slots__ = ()
    type_name, rank, na, dtype = "complex", 4, NA_CPLX, np.complex128

    def element(self, index: int) -> Value:
        return Complex(self.data[[index]])

    def elements(self) -> Sequence[Value]:
        return [self.element(index) for index in range(len(self))]

    def is_na(self) -> Array:
        return np.isnan(self.data)


class Character(Atomic):
    """An object array of `str`, with None for NA."""

    __slots__ = ("_index",)
    type_name, rank, na, dtype = "character", 5, None, object
    _index: tuple[tuple[Any, ...], dict[Any, int], Array]

    def index(self) -> tuple[tuple[Any, ...], dict[Any, int], Array]:
        """For names and classes: the texts, and where each first occurs. It is worked out once."""
        try:
            return self._index
        except AttributeError:
            texts = tuple(self.data.tolist())
            firsts = dict(zip(reversed(texts), range(len(texts) - 1, -1, -1), strict=True))
            self._index = (
                texts,
                firsts,
                self.data,
            )  # held here, `data` can no longer change in place
            return self._index

    def extended(self, texts: Sequence[str | None]) -> Character:
        """With more texts at the end. An index is carried over, which keeps growing by name cheap."""
        longer = Character(np.concatenate([self.data, _flat(texts, object)]))
        if hasattr(self, "_index"):
            firsts = self._index[1].copy()
            for at, text in enumerate(texts, len(self)):
                firsts.setdefault(text, at)
            longer._index = (*self._index[0], *texts), firsts, longer.data
        return longer

    def is_na(self) -> Array:
        return np.equal(self.data, None)  # type: ignore[call-overload, no-any-return]


class List(Vector):
    """A Python list of values, boxed or not."""

    __slots__ = ()
    type_name, rank, na, dtype = "list", 6, None, object
    data: list[Any]

    def element(self, index: int) -> Value:
        return self.data[index]

    def elements(self) -> Sequence[Value]:
        return self.data

    def is_na(self) -> Array:
        flags = (
            x != x
            if type(x) in SCALAR_KINDS
            else isinstance(x, Atomic) and len(x) == 1 and x.is_na()[0]
            for x in self.data
        )
        return np.fromiter(flags, bool, len(self))

    def take(self, positions: Array, *, padded: bool = False) -> Self:
        items, kind = self.data, List if self.kind is Pairlist else self.kind
        return kind([items[at] if at >= 0 else None for at in positions.tolist()])  # type: ignore[return-value]

    @classmethod
    def filled(cls, size: int) -> Self:
        return cls([None] * size)

    def _names(self) -> Any:
        """Those of an array of one dimension are its dimnames."""
        attrs = self.attrs or {}
        dimnames = attrs.get("dimnames")
        return (
            dimnames.data[0] if dimnames is not None and len(dimnames) == 1 else attrs.get("names")
        )

    def get(self, name: str, default: Any = None) -> Any:
        """The first element of exactly this name."""
        names = self._names()
        at = box(names).index()[1].get(name) if names else None
        return default if at is None else self.data[at]

    def items(self) -> list[tuple[str, Any]]:
        """(name, element) pairs; the name is "" where there is none."""
        names = self._names()
        labels = box(names).data.tolist() if names else [""] * len(self)
        return list(zip(labels, self.data, strict=True))


class Expression(List):
    __slots__ = ()
    type_name, rank = "expression", 7


class Pairlist(List):
    """Only formal arguments are kept in this form."""

    __slots__ = ()
    type_name = "pairlist"


KINDS: dict[str, type[Vector]] = {}
for _kind in (Raw, Logical, Integer, Double, Complex, Character, List, Expression, Pairlist):
    _kind.kind = KINDS[_kind.type_name] = _kind


def _flat(values: Any, dtype: Any) -> Array:
    array = np.asarray(values, dtype)
    return array if array.ndim == 1 else array.ravel("F")


def _attrs(attrs: Attrs | None, names: Any) -> Attrs | None:
    if names is None:
        return attrs or None
    return {"names": names if isinstance(names, Character) else character(names), **(attrs or {})}


def double(values: Any, attrs: Attrs | None = None, *, names: Any = None) -> Double:
    return Double(_flat(values, np.float64), _attrs(attrs, names))


def integer(values: Any, attrs: Attrs | None = None, *, names: Any = None) -> Integer:
    return Integer(_flat(values, np.int32), _attrs(attrs, names))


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


_SIZED, _COUNTED_FROM = (np.ndarray, list, tuple, str), 50


def character(
    values: Iterable[str | None] | Array, attrs: Attrs | None = None, *, names: Any = None
) -> Character:
    if type(values) is list and len(values) > _COUNTED_FROM and type(values[0]) is str:
        values = np.fromiter(values, object, len(values))  # `asarray` would look for nested lists
    elif not isinstance(values, _SIZED):
        values = list(values)
    return Character(_flat(values, object), _attrs(attrs, names))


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
    return List(list(map(to_value, fields.values())), attrs)


NA = Logical.filled(1)
NA_INTEGER = Integer.filled(1)
NA_CHARACTER = Character.filled(1)


def _from_array(array: Array) -> Vector:
    attrs = {"dim": integer(array.shape)} if array.ndim > 1 else None
    code = array.dtype.kind
    if code == "b":
        return logical(array, attrs)
    if code in "iu":
        return integer(array, attrs)
    if code == "c":
        return complex_vector(array, attrs)
    return double(array, attrs) if code == "f" else character(array, attrs)


def to_value(value: Any) -> Value:
    """Accept numpy scalars and arrays (n-d ones get a `dim`) as well as R values."""
    if isinstance(value, RObject) or type(value) in (float, str, bool):
        return value
    if isinstance(value, np.ndarray):
        return _from_array(value)
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) is complex:
        return complex_vector(value)
    if type(value) is int and not NA_INT < value <= MAX_INT:
        return NA_INTEGER if value == NA_INT else float(value)
    if value is None or isinstance(value, float | int | str):
        return value
    raise TypeError(f"{type(value).__name__} is not an R value")


_V = TypeVar("_V", bound=Vector)


@overload
def box(value: _V) -> _V: ...
@overload
def box(value: Any) -> Any: ...
def box(value: Any) -> Boxed:
    """Turn a plain scalar into a vector of length one; leave all else as it is."""
    if value is None or isinstance(value, RObject):
        return value
    kind = SCALAR_KINDS.get(type(value))
    if kind is None:
        return box(to_value(value))
    data = np.empty(1, kind.dtype)
    data[0] = value
    return kind(data)


def unbox(value: Any) -> Any:
    """Turn a bare vector of length one into a plain scalar, where there is one for it."""
    if type(value) in UNBOXABLE and value.attrs is None and len(value.data) == 1:
        return value.element(0)
    return value


SCALAR_KINDS: dict[type, type[Atomic]] = {
    float: Double,
    int: Integer,
    bool: Logical,
    str: Character,
}
UNBOXABLE = frozenset(SCALAR_KINDS.values())


def _deferred_class(kind: type[Vector]) -> type[Vector]:
    class Deferred(kind):  # type: ignore[valid-type, misc]
        """Computes its elements when they are first read, and then becomes an ordinary vector."""

        __slots__ = ()

        @property
        def data(self: Any) -> Any:
            data = self.spare[1]()
            self.__class__ = kind
            self.data = data
            self.spare = None
            return data

        def __len__(self: Any) -> int:
            return self.spare[0]

        def with_attrs(self, attrs: Attrs | None) -> Vector:
            return deferred(kind, len(self), lambda: self.data, attrs)

    return Deferred


_DEFERRED = {kind: _deferred_class(kind) for kind in KINDS.values()}


def deferred(
    kind: type[_V], size: int, compute: Callable[[], Any], attrs: Attrs | None = None
) -> _V:
    """A vector whose storage `compute` makes on first use. Its length and attributes are known."""
    vector: Any = object.__new__(_DEFERRED[kind])
    vector.attrs, vector.spare = attrs or None, (size, compute)
    return vector


def is_deferred(vector: Vector) -> bool:
    return type(vector) is not vector.kind


class _Sequence:
    """The storage of `from:to`, not yet made."""

    __slots__ = ("span",)

    def __init__(self, span: range) -> None:
        self.span = span

    def __call__(self) -> Array:
        return np.arange(self.span.start, self.span.stop, self.span.step, dtype=np.int32)


_COMPACT_FROM = 64


def integer_range(span: range) -> Integer:
    """The integers of `span`; a long run stays compact until someone reads it."""
    if len(span) < _COMPACT_FROM:
        return Integer(np.arange(span.start, span.stop, span.step, dtype=np.int32))
    return deferred(Integer, len(span), _Sequence(span))


def compact_range(value: Value) -> range | None:
    """The range behind a vector that is still compact."""
    if type(value) is _DEFERRED[Integer] and isinstance(value.spare[1], _Sequence):  # type: ignore[union-attr]
        return value.spare[1].span  # type: ignore[union-attr]
    return None
