"""Storage, reference counts and the C stack: the twin of memory.pyx, for running uncompiled.

Nothing else differs between the compiled core and the uncompiled one.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np

RAW, LOGICAL, INTEGER, DOUBLE, COMPLEX, TEXT, LIST = range(7)
SHORT = 16  # up to this length a loop of the core's beats numpy's arithmetic
LONG = 16  # and up to this one it beats numpy's indexing, and is over before Ctrl-C is missed
HAS_CLASS, HAS_NAMES, HAS_DIM, HAS_DIMNAMES, HAS_OTHERS = 1, 2, 4, 8, 16
HAS_EXTENDED = np.finfo(np.longdouble).nmant == 63  # whether sums can be made as GNU R's are

Extended: TypeAlias = Any

_DTYPES = (np.uint8, np.int8, np.int32, np.float64, np.complex128, object)
_FRAME_RESERVE = 300


class RObject:
    """Anything with attributes. An `attrs` dict is never changed, so values may share one."""

    type_name: ClassVar[str]
    attrs: dict[str, Any] | None = None


class Storage(RObject):
    """A vector's elements. `data` is a numpy array, or a Python list if the tag is LIST."""

    tag: int
    compute: Any = None  # makes the elements of a vector that is still deferred
    _count = 0
    _array: Any = None
    _room: Any = None

    @property
    def data(self) -> Any:
        if self.compute is not None:
            hold(self, self.tag, self.compute())
        return self._array

    @property
    def capacity(self) -> int:
        return len(self.data if self._room is None else self._room)

    def reserve(self, capacity: int) -> None:
        """Make room for so many numbers."""
        if self._room is None or capacity > self.capacity:
            count = len(self.data)
            self._room = np.empty(max(capacity, count), _DTYPES[self.tag])
            self._room[:count] = self._array
            self.resize(count)

    def resize(self, count: int) -> None:
        """Take so many elements of the room that was reserved."""
        self._array = self._room[:count]


def allocate(v: Storage, tag: int, count: int) -> None:
    """Give a new vector elements that are not yet set."""
    hold(v, tag, [None] * count if tag == LIST else np.empty(count, _DTYPES[tag]))


def hold(v: Storage, tag: int, data: Any) -> None:
    """Give a vector an array, or a list that nothing else will change."""
    if tag == LIST and type(data) is not list:
        data = list(data)
    elif tag == TEXT and type(data) is list:
        data = np.array(data, object)
    v.tag, v._array, v._room, v.compute = tag, data, None, None


def defer(v: Storage, tag: int, count: int, compute: Callable[[], Any]) -> None:
    v.tag, v._count, v.compute = tag, count, compute


def share(v: Storage, source: Storage) -> None:
    hold(v, source.tag, source.data)


def size(v: Storage) -> int:
    return len(v._array) if v.compute is None else v._count


def ready(v: Storage) -> int:
    """The length. Call this before any element is read or set."""
    return len(v.data)


def lengthen(v: Storage, count: int) -> None:
    """Add elements that are not yet set to a vector that owns its storage."""
    if v.tag == LIST:
        v._array += [None] * (count - len(v._array))
        return
    if count > v.capacity:
        v.reserve(2 * count)
    if count > size(v):
        v.resize(count)


def owns_storage(v: Storage) -> bool:
    """Whether nothing but this vector can see its elements."""
    if v.compute is not None or sys.getrefcount(v._array) != 2:
        return False
    if v._room is not None:
        return sys.getrefcount(v._room) == 3
    return v.tag == LIST or (v._array.flags.owndata and v._array.flags.writeable)


def items_of(v: Storage) -> list[Any]:
    return v.data


def texts_of(v: Storage) -> list[Any]:
    """The elements of a character vector, in a list that must not be changed."""
    return v.data.tolist()


def double_at(v: Storage, at: int) -> float:
    """A complex number counts as two doubles."""
    return (v._array if v.tag == DOUBLE else np.ascontiguousarray(v._array).view(float)).item(at)


def set_double(v: Storage, at: int, x: float) -> None:
    v._array.view(float)[at] = x


def int_at(v: Storage, at: int) -> int:
    return v._array.item(at)


def set_int(v: Storage, at: int, x: Any) -> None:
    v._array[at] = x


def text_at(v: Storage, at: int) -> Any:
    return v._array[at]


flag_at, set_flag, set_text = int_at, set_int, set_int


def copy_numbers(to: Storage, at: int, source: Storage, first: int, count: int) -> None:
    to._array[at : at + count] = source._array[first : first + count]


def holders(items: list[Any], at: int) -> int:
    """How many references an item of a list has, the list's own included."""
    return sys.getrefcount(items[at]) - 1


def references(x: object) -> int:
    """How many references a local variable's object has, that one included."""
    return sys.getrefcount(x) - _PASSING


_PASSING = 0
_PASSING = (lambda: references(_probe := object()) - 1)()


def overwritten(_items: list[Any], _at: int, _x: float) -> bool:
    """Whether an item was a float that only the list has, which then took this value."""
    return False


def spare_list(count: int) -> list[Any]:
    """So many Nones."""
    return [None] * count


def spare_copy(items: list[Any]) -> list[Any]:
    return items.copy()


def recycle(_items: list[Any]) -> None:
    """Offer a local variable's list for use by `spare_list`. It must not be read again."""


def traits_of(attrs: dict[str, Any] | None) -> int:
    """Which attributes there are, as HAS_ bits."""
    bits = {"class": HAS_CLASS, "names": HAS_NAMES, "dim": HAS_DIM, "dimnames": HAS_DIMNAMES}
    return sum({bits.get(name, HAS_OTHERS) for name in attrs or ()})


def forget_traits(_attrs: dict[str, Any]) -> None:
    """Let go of the reference that `traits_of` may have kept."""


def truncated(x: float) -> int:
    return int(x)


def widened(x: float) -> Extended:
    return np.longdouble(x)


def narrowed(x: Extended) -> float:
    return float(x)


def _of_c(function: Any) -> Callable[..., float]:
    return lambda *numbers: float(function(*map(np.float64, numbers)))


acos, asin, atan, atan2 = map(_of_c, (np.arccos, np.arcsin, np.arctan, np.arctan2))
ceil, floor, rint, trunc = map(_of_c, (np.ceil, np.floor, np.rint, np.trunc))
cos, sin, tan, cosh, sinh, tanh = map(_of_c, (np.cos, np.sin, np.tan, np.cosh, np.sinh, np.tanh))
exp, expm1, log, log1p = map(_of_c, (np.exp, np.expm1, np.log, np.log1p))
log2, log10, sqrt, hypot = map(_of_c, (np.log2, np.log10, np.sqrt, np.hypot))
copysign, divide, fabs, fmod = map(_of_c, (np.copysign, np.divide, np.fabs, np.fmod))
pow = _of_c(np.float_power)


def _span(v: Storage) -> tuple[Any, Any]:
    return ctypes.c_void_p(v.data.ctypes.data), ctypes.c_int64(len(v.data))


def call_sampler(address: int, state: Storage, a: float, b: float, c: float) -> float:
    """Call a compiled kernel of an array and up to three numbers."""
    return ctypes.CFUNCTYPE(ctypes.c_double)(address)(
        *_span(state), *map(ctypes.c_double, (a, b, c))
    )


def call_filler(address: int, a: Storage, b: Storage, c: Storage | None, *numbers: int) -> int:
    """Call a compiled kernel of two arrays and four whole numbers, or of three and three."""
    spans = [part for v in (a, b, c) if v is not None for part in _span(v)]
    return ctypes.CFUNCTYPE(ctypes.c_int64)(address)(*spans, *map(ctypes.c_int64, numbers))


def solve_system(_gesv: int, a: Storage, b: Storage, pivots: Storage) -> bool:
    """Overwrite `b` with the solution, and spoil `a`. `pivots` is a double for each row."""
    rows = len(pivots.data)
    try:
        b.data[:] = np.linalg.solve(a.data.reshape(rows, rows).T, b.data.reshape(-1, rows).T).ravel(
            "F"
        )
    except np.linalg.LinAlgError:
        return False
    return True


def multiply(
    _routines: tuple[int, ...], out: Storage, a: Storage, b: Storage, m: int, k: int, crossed: bool
) -> None:
    """The product of an m by k matrix, given as its transpose if `crossed`, and one of k rows.

    Of a matrix crossed with itself, only the upper triangle need be set.
    """
    left = a.data.reshape(m, k).T if crossed else a.data.reshape(k, m)
    out.data[:] = b.data.reshape(-1, k).dot(left).ravel()


def running_low() -> bool:
    """Whether this thread's stack is nearly used up."""
    try:
        return bool(sys._getframe(sys.getrecursionlimit() - _FRAME_RESERVE))
    except ValueError:
        return False


def lend_recursion() -> int:
    """Let this thread alone recurse as far as its stack allows. Only the compiled core can."""
    return 0


def return_recursion(_lent: int) -> None:
    """Undo `lend_recursion`."""


def let_python_run() -> None:
    """Run some bytecode, so that Python sees to signals, timeouts and other threads."""
