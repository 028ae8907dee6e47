"""The classes of vectors, and their NAs.

Nobody writes into a vector's `data` after it is made, so arrays may be shared freely. The one
exception is the engine's assignment, which first proves that it holds the only reference.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Final, Self, TypeAlias, final

import numpy as np

from rlite.compiled import ccall, cclass, cfunc, inline, pooled, pure, typed
from rlite.values.core.memory import (
    COMPLEX,
    DOUBLE,
    HAS_CLASS,
    INTEGER,
    LIST,
    LOGICAL,
    RAW,
    TEXT,
    RObject,
    Storage,
    allocate,
    copy_numbers,
    defer,
    double_at,
    flag_at,
    hold,
    int_at,
    items_of,
    ready,
    set_double,
    set_flag,
    set_int,
    share,
    size,
    text_at,
    texts_of,
    traits_of,
)
from rlite.values.core.objects import Attrs, Value

Array: TypeAlias = np.ndarray[Any, Any]

NA_INT: int = -2147483648
NA_LGL: Final = -128
MAX_INT: Final = 2147483647
NA_REAL: float = struct.unpack("<d", struct.pack("<Q", 0x7FF80000000007A2))[0]
NA_CPLX = complex(NA_REAL, NA_REAL)
NOT_A_VECTOR: Final = 7  # beside the tags of storage
_NA_PAYLOAD = 1954


def is_na_real(number: Any) -> bool:
    """True for NA_real_, but not for NaN."""
    return number != number and struct.unpack("<II", struct.pack("<d", number))[0] == _NA_PAYLOAD


def na_real_mask(numbers: Array) -> Array:
    bits = np.ascontiguousarray(numbers).view(np.uint64)
    return np.isnan(numbers) & (bits & np.uint64(0xFFFFFFFF) == _NA_PAYLOAD)


@cclass
class Vector(Storage):
    """An atomic vector or a list. Matrices and arrays are flat and column-major."""

    rank: ClassVar[int]  # of two types, coercion goes to the higher rank
    na: ClassVar[Any]
    dtype: ClassVar[Any]

    def __init__(self, data: Any, attrs: Attrs | None = None) -> None:
        """Wrap storage that already has the right form; `double` and its kin convert."""
        hold(self, _storage_tag(self), data)
        self.attrs = attrs

    @property
    def kind(self) -> type[Vector]:
        return type(self)

    def __len__(self) -> int:
        return size(self)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.data!r}, {self.attrs!r})"

    @ccall
    def with_attrs(self, attrs: Any) -> Any:
        """The same elements under other attributes."""
        twin: Vector = type(self).__new__(type(self))
        if self.compute is None:
            share(twin, self)
        else:
            compute = self.compute if type(self.compute) is Span else _Copy(self)
            defer(twin, self.tag, size(self), compute)
        twin.attrs = attrs or None
        return twin

    def element(self, index: int) -> Value:
        """The element at a zero-based index, as `[[` gives it."""
        count = ready(self)
        if not -count <= index < count:
            raise IndexError(index)
        return element_at(self, index + count if index < 0 else index)

    def elements(self) -> Sequence[Value]:
        """Every element as `[[` gives it."""
        if self.tag == LIST:
            return items_of(self)
        return [element_at(self, at) for at in range(ready(self))]

    def is_na(self) -> Array:
        return self.data == self.na

    def take(self, positions: Array, *, padded: bool = False) -> Self:
        """Elements at zero-based positions, without attributes. If `padded`, -1 gives NA."""
        if not padded:
            return type(self)(self.data[positions])
        present = positions >= 0
        taken = self.filled(len(positions))
        taken.data[present] = self.data[positions[present]]
        return taken

    @classmethod
    def filled(cls, count: Any) -> Self:
        """`count` NAs (NULLs, for a list)."""
        data = np.empty(count, cls.dtype)
        data.fill(cls.na)
        return cls(data)


@final
@cclass
class _Copy:
    source: Vector

    def __init__(self, source: Vector) -> None:
        self.source = source

    def __call__(self) -> Any:
        return self.source.data


@final
@cclass
class Span:
    """The storage of `from:to`, not yet made."""

    first: int
    step: int
    count: int

    def __call__(self) -> Array:
        return np.arange(self.first, self.first + self.step * self.count, self.step, dtype=np.int32)


@cclass
class Atomic(Vector):
    if TYPE_CHECKING:
        data: Array


@final
@cclass
class Raw(Atomic):
    type_name, rank, na, dtype = "raw", 0, 0, np.uint8

    def is_na(self) -> Array:
        return np.zeros(len(self), np.bool_)


@final
@pooled
@cclass
class Logical(Atomic):
    """int8: 0, 1 or NA_LGL."""

    type_name, rank, na, dtype = "logical", 1, NA_LGL, np.int8


@final
@pooled
@cclass
class Integer(Atomic):
    """int32, with NA_INT."""

    type_name, rank, na, dtype = "integer", 2, NA_INT, np.int32


@final
@pooled
@cclass
class Double(Atomic):
    """float64. NA_REAL is a NaN with R's payload."""

    type_name, rank, na, dtype = "double", 3, NA_REAL, np.float64

    def is_na(self) -> Array:
        return np.isnan(self.data)


@final
@pooled
@cclass
class Complex(Atomic):
    type_name, rank, na, dtype = "complex", 4, NA_CPLX, np.complex128

    def is_na(self) -> Array:
        return np.isnan(self.data)


@final
@pooled
@cclass
class Character(Atomic):
    """An object array of `str`, with None for NA."""

    index: dict[Any, int] | None = None  # whatever changes a text in place must drop this
    searches: int = 0  # names that keep changing never repay an index
    type_name, rank, na, dtype = "character", 5, None, object

    @ccall
    def firsts(self) -> dict[Any, int]:
        """For names: where each text first occurs. It is worked out once."""
        if self.index is None:
            index: dict[Any, int] = {}
            for at in range(ready(self)):
                index.setdefault(text_at(self, at), at)
            self.index = index
        return self.index

    def tolist(self) -> list[Any]:
        return texts_of(self).copy()

    def extended(self, texts: Sequence[str | None]) -> Character:
        """With more texts at the end."""
        return Character([*texts_of(self), *texts])

    def is_na(self) -> Array:
        return np.equal(self.data, None)  # type: ignore[call-overload, no-any-return]


@pooled
@cclass
class List(Vector):
    """A Python list of values, boxed or not."""

    type_name, rank, na, dtype = "list", 6, None, object
    if TYPE_CHECKING:
        data: list[Any]

    def is_na(self) -> Array:
        flags = [
            len(x) == 1 and x.is_na()[0] if isinstance(x, Atomic) else type(x) is float and x != x
            for x in items_of(self)
        ]
        return np.array(flags, np.bool_)

    def take(self, positions: Array, *, padded: bool = False) -> Self:
        items: Any = items_of(self)
        kind: Any = List if type(self) is Pairlist else type(self)
        return kind([items[at] if at >= 0 else None for at in positions.tolist()])

    @classmethod
    def filled(cls, count: Any) -> Self:
        return cls([None] * count)

    @cfunc
    def labels(self) -> Any:
        """Those of an array of one dimension are its dimnames."""
        if self.attrs is None:
            return None
        dimnames = self.attrs.get("dimnames")
        if dimnames is not None and len(dimnames) == 1:
            return dimnames.data[0]
        return self.attrs.get("names")

    def get(self, name: str, default: Any = None) -> Any:
        """The first element of exactly this name."""
        at = position_of(self.labels(), name)
        return items_of(self)[at] if 0 <= at < ready(self) else default

    def items(self) -> list[tuple[str, Any]]:
        """(name, element) pairs; the name is "" where there is none."""
        names = self.labels()
        labels = [""] * len(self) if names is None else label_list(names)
        return list(zip(labels, items_of(self), strict=True))


@final
@cclass
class Expression(List):
    type_name, rank = "expression", 7


@final
@cclass
class Pairlist(List):
    """Only formal arguments are kept in this form."""

    type_name = "pairlist"


KINDS = {
    kind.type_name: kind
    for kind in (Raw, Logical, Integer, Double, Complex, Character, List, Expression, Pairlist)
}
SCALAR_KINDS = {float: Double, int: Integer, bool: Logical, str: Character}
UNBOXABLE = frozenset(SCALAR_KINDS.values())


@pure
def tag_of(x: Any) -> int:
    """How an ordinary vector, boxed or not, is stored."""
    if type(x) is float or type(x) is Double:
        return DOUBLE
    if type(x) is int or type(x) is Integer:
        return INTEGER
    if type(x) is str or type(x) is Character:
        return TEXT
    if type(x) is bool or type(x) is Logical:
        return LOGICAL
    if type(x) is List:
        return LIST
    return COMPLEX if type(x) is Complex else RAW if type(x) is Raw else NOT_A_VECTOR


@pure
def is_scalar(x: Any) -> bool:
    return type(x) is float or type(x) is int or type(x) is str or type(x) is bool


@pure
def has_attributes(x: Any) -> bool:
    if type(x) is Double or type(x) is List or type(x) is Integer:
        return typed(RObject, x).attrs is not None
    return not is_scalar(x) and isinstance(x, RObject) and typed(RObject, x).attrs is not None


@inline
def attributes_of(x: Any) -> Attrs | None:
    return typed(RObject, x).attrs if has_attributes(x) else None


@pure
def traits(x: Any) -> int:
    """Which attributes it has, as HAS_ bits."""
    return traits_of(typed(RObject, x).attrs) if has_attributes(x) else 0


@pure
def has_class(x: Any) -> bool:
    return traits(x) & HAS_CLASS != 0


@cfunc
def _storage_tag(x: Vector) -> int:
    return min(tag_of(x), LIST)


@inline
def blank_vector_of(tag: int) -> Vector:
    if tag == DOUBLE:
        return Double.__new__(Double)
    if tag == INTEGER:
        return Integer.__new__(Integer)
    if tag == LOGICAL:
        return Logical.__new__(Logical)
    if tag == TEXT:
        return Character.__new__(Character)
    if tag == LIST:
        return List.__new__(List)
    return Complex.__new__(Complex) if tag == COMPLEX else Raw.__new__(Raw)


@cfunc
def new_vector(tag: int, count: int) -> Vector:
    """Its numbers are not yet set."""
    v = blank_vector_of(tag)
    allocate(v, tag, count)
    return v


@cfunc
def vector_of(tag: int, items: list[Any], attrs: Attrs | None) -> Vector:
    """A list or a character vector, which takes `items` over."""
    v = blank_vector_of(tag)
    hold(v, tag, items)
    v.attrs = attrs
    return v


NA: Logical = Logical.filled(1)
NA_INTEGER: Integer = Integer.filled(1)
NA_CHARACTER: Character = Character.filled(1)


@pure
def whole_at(v: Vector, at: int) -> int:
    """An integer or a logical, with NA_INT for NA."""
    if v.tag == INTEGER:
        return int_at(v, at)
    return NA_INT if flag_at(v, at) == NA_LGL else flag_at(v, at)


@pure
def real_at(v: Vector, at: int) -> float:
    """A double, an integer or a logical."""
    if v.tag == DOUBLE:
        return double_at(v, at)
    whole = whole_at(v, at)
    return NA_REAL if whole == NA_INT else float(whole)


@cfunc
def element_at(v: Vector, at: int) -> Any:
    """An element of a vector that is ready, as `[[` gives it."""
    if v.tag == DOUBLE:
        return double_at(v, at)
    if v.tag == INTEGER:
        if int_at(v, at) == NA_INT:
            return NA_INTEGER
        return int_at(v, at)
    if v.tag == LOGICAL:
        if flag_at(v, at) == NA_LGL:
            return NA
        return flag_at(v, at) != 0
    if v.tag == TEXT:
        text = text_at(v, at)
        return NA_CHARACTER if text is None else text
    if v.tag == LIST:
        return items_of(v)[at]
    one = new_vector(v.tag, 1)
    copy_numbers(one, 0, v, at, 1)
    return one


@cfunc
def boxed_scalar(x: Any) -> Vector:
    if type(x) is str:
        return vector_of(TEXT, [x], None)
    v = new_vector(tag_of(x), 1)
    if v.tag == DOUBLE:
        set_double(v, 0, x)
    elif v.tag == LOGICAL:
        set_flag(v, 0, x is True)
    elif NA_INT <= typed(int, x) <= MAX_INT:
        set_int(v, 0, x)
    else:
        raise OverflowError(f"{x} is too large for an R integer")
    return v


@inline
def as_vector(x: Any) -> Vector:
    """A value that has a tag, boxed and ready."""
    if is_scalar(x):
        return boxed_scalar(x)
    ready(typed(Vector, x))
    return typed(Vector, x)


@inline
def simplest(v: Vector) -> Any:
    """A vector that is ready, as a plain scalar if there is one for it."""
    if size(v) == 1 and v.attrs is None and LOGICAL <= v.tag <= TEXT and v.tag != COMPLEX:
        return element_at(v, 0)
    return v


@cfunc
def label_list(names: Any) -> list[Any]:
    """Names or classes as a list that must not be changed."""
    if type(names) is Character:
        return texts_of(typed(Character, names))
    return [names] if isinstance(names, str) else names.data.tolist()


@inline
def same_text(x: Any, y: Any) -> bool:
    if x is y:
        return True
    if type(x) is not str or type(y) is not str:
        return x is not None and y is not None and bool(x == y)
    count = len(typed(str, x))
    if count != len(typed(str, y)) or (
        count and typed(str, x)[count - 1] != typed(str, y)[count - 1]
    ):
        return False
    return typed(str, x) == typed(str, y)


@ccall
def position_of(names: Any, text: Any) -> int:
    """Where this text first stands among names (or NULL); -1 if nowhere."""
    if type(names) is not Character:
        return 0 if names is not None and names == text else -1
    labels = typed(Character, names)
    count = ready(labels)
    labels.searches += 1
    if count > 8 and (labels.index is not None or labels.searches > 4):
        return labels.firsts().get(text, -1)
    for at in range(count):
        if same_text(text_at(labels, at), text):
            return at
    return -1
