"""The arithmetic, comparison and logical operators, without dispatch."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.values.coercion import recycled
from rlite.values.collation import collation_key, collation_ranks
from rlite.values.core.attributes import (
    attr,
    dim_of,
    is_factor,
    length,
    levels_of,
    make_factor,
    other_attrs,
    shape_attrs,
)
from rlite.values.core.constructors import box, integer_range, logical
from rlite.values.core.objects import Attrs, Call, Symbol, Value
from rlite.values.core.vectors import (
    MAX_INT,
    NA_INT,
    NA_LGL,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    List,
    Logical,
    Raw,
    Vector,
)
from rlite.values.errors import RError, checked_length, running_session, warn
from rlite.values.grouping import object_groups
from rlite.values.short.operators import OPERATORS, operated
from rlite.values.short.reading import as_doubles, as_integers, as_number, coerce
from rlite.values.short.shapes import DECLINED
from rlite.values.subscripts import has_na_flag

_EXACT = 2.0**50
_SHORT = 200
_TRUE = np.array(1, np.int8)


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(exponent, float) and exponent == 2:
        return base * base
    if np.iscomplexobj(base):
        pole = (base == 0) & (exponent.imag == 0) & (exponent.real < 0)
        return np.where(pole, np.inf, np.power(base, exponent))
    if isinstance(exponent, float) and math.isfinite(exponent):
        return np.float_power(base, exponent)
    # Unlike `power`, `float_power` is the C library's, which is exact where the answer is.
    result = np.float_power(base, exponent)
    if np.isinf(exponent).any():
        return np.where((base < 0) & np.isinf(exponent), np.nan, result)
    return result


def _are_small_whole(left: Any, right: Any) -> bool:
    """Whether dividing and flooring is exact, which is many times faster than `fmod`."""
    if not isinstance(right, float) or not 1 <= right < _EXACT or np.size(left) < _SHORT:
        return False
    return right.is_integer() and np.abs(left).max() < _EXACT and (np.floor(left) == left).all()


def _modulo(left: Any, right: Any) -> Any:
    if _are_small_whole(left, right):
        return left - np.floor(left / right) * right
    return np.mod(left, right)


def _floor_divide(left: Any, right: Any) -> Any:
    quotient = np.true_divide(left, right)
    if _are_small_whole(left, right):
        return np.floor(quotient)
    return np.where(np.isfinite(quotient), np.floor_divide(left, right), quotient)


_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.true_divide,
    "^": _power,
    "%%": _modulo,
    "%/%": _floor_divide,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
ARITHMETIC_OPERATORS = tuple(_ARITHMETIC)


def _result_size(x: Vector, y: Vector) -> int:
    left, right = len(x), len(y)
    if left == right:
        return left
    if not left or not right:
        return 0
    if max(left, right) % min(left, right):
        warn("longer object length is not a multiple of shorter object length")
    return max(left, right)


def _result_attrs(x: Vector, y: Vector, size: int, *, everything: bool) -> Attrs | None:
    """Shape comes from an array operand, names from the first that has enough of them."""
    if not y.attrs and len(x) == size:
        return (x.attrs if everything else shape_attrs(x)) or None
    if not x.attrs and len(y) == size:
        return (y.attrs if everything else shape_attrs(y)) or None
    if x.attrs and y.attrs and len(x) == size and x.attrs.keys() == y.attrs.keys() == {"names"}:
        return x.attrs
    dims = dim_of(x), dim_of(y)
    if None not in dims and dims[0] != dims[1]:
        raise RError("non-conformable arrays")
    attrs: Attrs = {}
    for operand in (y, x):
        if everything and len(operand) == size:
            attrs |= other_attrs(operand, "names", "dim", "dimnames") or {}
    arrays = [operand for operand, dim in zip((x, y), dims, strict=True) if dim is not None]
    if arrays and len(arrays[0]) == size:
        labels = next(filter(None, (attr(array, "dimnames") for array in arrays)), None)
        return {"dim": attr(arrays[0], "dim"), **({"dimnames": labels} if labels else {}), **attrs}
    if arrays and size and everything and len(arrays[0]) == 1:
        order = "array-vector" if arrays[0] is x else "vector-array"
        warn(
            f"Recycling array of length 1 in {order} arithmetic is deprecated.\n"
            "  Use c() or as.vector() instead."
        )
    elif arrays and size and len(arrays[0]) != 1:
        raise RError(f"dims [product {len(arrays[0])}] do not match the length of object [{size}]")
    names = next((attr(o, "names") for o in (x, y) if len(o) == size and attr(o, "names")), None)
    return {**({"names": names} if names else {}), **attrs} or None


def _aligned(data: Array, size: int) -> Any:
    """`data` in a form that numpy broadcasts to `size`."""
    return data[0] if len(data) == 1 and size > 1 else recycled(data, size) if size else data[:0]


def _bounds(data: Any) -> tuple[int, int]:
    if not data.ndim:
        return int(data), int(data)
    return data.item(data.argmin()), data.item(data.argmax())


def _integer_arithmetic(name: str, left: Any, right: Any) -> Array:
    if left.size and right.size:
        first, second = _bounds(left), _bounds(right)
        # NA is the lowest int32, so it too fails these tests.
        x, y = max(-first[0], first[1]), max(-second[0], second[1])
        if name in ("%%", "%/%") and x <= MAX_INT and second[0] > 0:
            quotient = left // right
            return quotient if name == "%/%" else left - quotient * right
        if name in "+-*" and max(x + y, x * y if name == "*" else 0) <= MAX_INT:
            return _ARITHMETIC[name](left, right)
    missing = (left == NA_INT) | (right == NA_INT)
    left, right = left.astype(np.int64), right.astype(np.int64)
    if name in ("%%", "%/%"):
        missing = missing | (right == 0)
        result = np.mod(left, right) if name == "%%" else np.floor_divide(left, right)
    else:
        result = _ARITHMETIC[name](left, right)
        overflow = (np.abs(result) > MAX_INT) & ~missing
        if overflow.any():
            warn("NAs produced by integer overflow")
            missing = missing | overflow
    result = result.astype(np.int32)
    result[missing] = NA_INT
    return result


_NUMBERS = (Double, Integer, Logical, Complex)


_ORDERS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_SCALARS = frozenset({float, int})


def _recycles_evenly(long: Double, short: Double) -> bool:
    """Whether broadcasting serves, as when the rows of a matrix are scaled; it needs long runs."""
    return 8 <= len(short.data) < len(long.data) and not len(long.data) % len(short.data)


def arithmetic(name: str, left: Any, right: Any) -> Vector:
    """A binary operator. The core does ordinary short input, and numpy's loops the rest."""
    if (found := operated(OPERATORS[name], left, right)) is not DECLINED:
        return box(found)
    if (
        type(left) is Double
        and type(right) is Double
        and not right.attrs
        and _recycles_evenly(left, right)
    ):
        columns = left.data.reshape(-1, len(right.data))
        return Double(_ARITHMETIC[name](columns, right.data).ravel(), left.attrs)
    x, y = (Integer.filled(0) if operand is None else box(operand) for operand in (left, right))
    if not isinstance(x, _NUMBERS) or not isinstance(y, _NUMBERS):
        raise RError("non-numeric argument to binary operator")
    size = _result_size(x, y)
    attrs = _result_attrs(x, y, size, everything=True) if x.attrs or y.attrs else None
    rank = max(x.rank, y.rank)
    if rank <= Integer.rank and name not in ("/", "^"):
        operands = (_aligned(as_integers(operand), size) for operand in (x, y))
        return Integer(_integer_arithmetic(name, *operands), attrs)
    kind = Complex if rank == Complex.rank else Double
    if kind is Complex and name in ("%%", "%/%"):
        if size:
            raise RError("unimplemented complex operation")
        return Complex.filled(0)
    first, second = _aligned(coerce(x, kind).data, size), _aligned(coerce(y, kind).data, size)
    result = _ARITHMETIC[name](first, second)
    if kind is Complex and name == "/":
        result[np.isinf(second) & np.isfinite(first)] = 0
    return kind(result, attrs)


def negate(name: str, operand: Value) -> Vector:
    """Unary minus or plus."""
    if type(operand) is Double and name == "-":
        return Double(-operand.data, operand.attrs)
    x = box(operand)
    if not isinstance(x, _NUMBERS):
        raise RError("invalid argument to unary operator")
    if isinstance(x, Logical):
        x = Integer(as_integers(x), shape_attrs(x))
    return x.kind(-x.data, x.attrs or None) if name == "-" else x


def _comparable(name: str, operand: Value) -> Vector:
    if isinstance(operand, Symbol):
        return box(operand.name)
    if isinstance(operand, Call):
        return box(running_session.get().describe(operand))
    x = Integer.filled(0) if operand is None else box(operand)
    if not isinstance(x, Vector):
        raise RError(f"comparison ({name}) is possible only for atomic and list types")
    return x


def _comparison_kind(x: Vector, y: Vector) -> type[Atomic]:
    sides = [v for v in (x, y) if len(v) and v.rank < List.rank] or [x, y]
    atoms = [box(item) for v in sides for item in (v.data if isinstance(v, List) else (v,))]
    kinds = [atom.kind if isinstance(atom, Atomic) else Character for atom in atoms]
    return max(kinds, key=lambda kind: kind.rank, default=Logical)  # type: ignore[return-value]


def _with_missing(flags: Array, x: Vector) -> Array:
    """Booleans as logical storage, NA wherever the numbers in `x` are."""
    result, data = flags.view(np.int8), x.data
    if len(data) and ((lowest := data.item(data.argmin())) != lowest or lowest == x.na):
        result[x.is_na()] = NA_LGL
    return result


def compare(name: str, left: Any, right: Any) -> Logical:
    """A comparison. Long vectors that need no recycling take the first paths."""
    if (found := operated(OPERATORS[name], left, right)) is not DECLINED:
        return box(found)
    if type(left) is Double or type(left) is Integer:
        attrs = left.attrs and shape_attrs(left)
        if type(right) in _SCALARS and right == right:
            exact = int(right) if type(left) is Integer and right % 1 == 0 else right
            return Logical(_with_missing(COMPARISONS[name](left.data, exact), left), attrs or None)
        if type(right) is type(left) and not right.attrs and len(right.data) == len(left.data):
            flags = _with_missing(COMPARISONS[name](left.data, right.data), left)
            return Logical(_with_missing(flags, right), attrs or None)
    elif type(left) is type(right) is str and name not in ("==", "!="):
        return box(bool(_ORDERS[name](collation_key(left), collation_key(right))))
    elif type(left) is Character and type(right) is str and name in ("==", "!="):
        codes, firsts = object_groups(left) or (None, None)
        texts = left if firsts is None else left.take(firsts)
        flags = logical(
            COMPARISONS[name](texts.data, np.array(right, object)), na=texts.is_na()
        ).data
        return Logical(flags if codes is None else flags.take(codes), shape_attrs(left))
    return _general_comparison(name, left, right)


def _general_comparison(name: str, left: Value, right: Value) -> Logical:
    x, y = _comparable(name, left), _comparable(name, right)
    size = _result_size(x, y)
    attrs = _result_attrs(x, y, size, everything=False) if x.attrs or y.attrs else None
    if x.kind is not y.kind or isinstance(x, List):
        kind = _comparison_kind(x, y)
        x, y = coerce(x, kind), coerce(y, kind)
    first, second = x.data, y.data
    if name not in ("==", "!="):
        if isinstance(x, Complex) and size:
            raise RError("invalid comparison with complex values")
        if isinstance(x, Character):
            first, second = np.split(collation_ranks(np.concatenate([first, second])), [len(first)])
    result = COMPARISONS[name](_aligned(first, size), _aligned(second, size))
    return logical(result, attrs, na=_aligned(x.is_na(), size) | _aligned(y.is_na(), size))


def connect(name: str, left: Value, right: Value) -> Any:
    """The vectorised `&` or `|`."""
    if (found := operated(OPERATORS[name], left, right)) is not DECLINED:
        return found
    if (
        type(left) is Logical
        and type(right) is Logical
        and not (left.attrs or right.attrs)
        and len(left.data) == len(right.data)
        and not has_na_flag(either := left.data | right.data)
    ):
        return Logical(left.data & right.data if name == "&" else either)
    x, y = (Logical.filled(0) if operand is None else box(operand) for operand in (left, right))
    raw = isinstance(x, Raw) and isinstance(y, Raw)
    if not raw and not (isinstance(x, _NUMBERS) and isinstance(y, _NUMBERS)):
        raise RError("operations are possible only for numeric, logical or complex types")
    size = _result_size(x, y)
    attrs = _result_attrs(x, y, size, everything=False) if x.attrs or y.attrs else None
    first, second = (_aligned((v if raw else coerce(v, Logical)).data, size) for v in (x, y))
    if raw:
        return Raw(first & second if name == "&" else first | second, attrs)
    result = first | second  # negative wherever an operand is NA
    if not size or result.min() >= 0:
        return Logical(first & second if name == "&" else result, attrs)
    decisive = np.int8(name == "|")
    decided = (first == decisive) | (second == decisive)
    undecided = np.where(result < 0, np.int8(NA_LGL), np.int8(1 - decisive))
    return Logical(np.where(decided, decisive, undecided), attrs)


def invert(operand: Value) -> Vector:
    """`!x`."""
    if type(operand) is Logical and not has_na_flag(operand.data):
        return Logical(operand.data ^ _TRUE, operand.attrs)
    x = box(operand)
    if isinstance(x, Raw):
        return Raw(~x.data, x.attrs)
    if not isinstance(x, _NUMBERS) and not (isinstance(x, Vector) and not len(x)):
        raise RError("invalid argument type")
    flags = coerce(x, Logical).data
    attrs = x.attrs if isinstance(x, Logical) else shape_attrs(x)
    return logical(flags == 0, attrs, na=flags == NA_LGL)


def colon_span(left: Value, right: Value) -> range | Double:
    """`left:right`, as a range where its elements are integers."""
    if type(left) in _SCALARS and type(right) in _SCALARS and 0 <= left <= right < MAX_INT:  # type: ignore[operator]
        first = int(left)  # type: ignore[arg-type]
        if first == left:
            return range(first, int(right + 1e-10) + 1)  # type: ignore[operator]
    if not length(left) or not length(right):
        raise RError("argument of length 0")
    if longer := next((length(v) for v in (left, right) if length(v) > 1), 0):
        warn(f"numerical expression has {longer} elements: only the first used")
    if isinstance(left, List) or isinstance(right, List):
        raise RError("NA/NaN argument")
    start, end = as_number(left), as_number(right)
    if start != start or end != end:
        raise RError("NA/NaN argument")
    if math.isinf(end - start) or math.isinf(start):
        raise RError("result would be too long a vector")
    count = checked_length(math.floor(abs(end - start) + 1e-10) + 1)
    step = 1 if end >= start else -1
    if start == int(start) and max(abs(start), abs(start + step * (count - 1))) <= MAX_INT:
        return range(int(start), int(start) + step * count, step)
    return Double(start + step * np.arange(count, dtype=np.float64))


def colon(left: Value, right: Value) -> Vector:
    if type(left) is Integer and is_factor(left) and is_factor(right):
        return _crossed_factors(left, right)
    span = colon_span(left, right)
    return integer_range(span) if isinstance(span, range) else span


def _crossed_factors(left: Value, right: Value) -> Vector:
    if length(left) != length(right):
        raise RError("unequal factor lengths")
    outer, inner = levels_of(left), levels_of(right)
    codes = Double((as_doubles(left) - 1) * len(inner) + as_doubles(right))
    return make_factor(as_integers(codes), [f"{a}:{b}" for a in outer for b in inner])
