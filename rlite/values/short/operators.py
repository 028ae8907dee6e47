"""The rules of the arithmetic, comparison and logical operators for single elements, and loops over them."""

from __future__ import annotations

from typing import Any, Final

from rlite.compiled import ccall, cfunc, inline, pure, typed
from rlite.values.core.constructors import counted
from rlite.values.core.memory import (
    COMPLEX,
    DOUBLE,
    HAS_CLASS,
    HAS_DIM,
    HAS_DIMNAMES,
    HAS_NAMES,
    HAS_OTHERS,
    INTEGER,
    LOGICAL,
    SHORT,
    TEXT,
    copysign,
    divide,
    double_at,
    fabs,
    fmod,
    int_at,
    ready,
    rint,
    set_double,
    set_flag,
    set_int,
    size,
    text_at,
    traits_of,
    truncated,
)
from rlite.values.core.vectors import (
    MAX_INT,
    NA_INT,
    NA_LGL,
    Double,
    Integer,
    Vector,
    as_vector,
    attributes_of,
    is_scalar,
    new_vector,
    real_at,
    same_text,
    simplest,
    tag_of,
    traits,
)
from rlite.values.short.shapes import (
    DECLINED,
    count_of,
    dim_in,
    has_only_shape,
    is_number,
    is_real,
    lone_number,
    number_of,
)

# The first five keep integers as integers; the comparisons start at EQUAL.
ADD: Final = 0
SUBTRACT: Final = 1
MULTIPLY: Final = 2
MODULO: Final = 3
QUOTIENT: Final = 4
DIVIDE: Final = 5
POWER: Final = 6
EQUAL: Final = 7
UNEQUAL: Final = 8
LESS: Final = 9
GREATER: Final = 10
AT_MOST: Final = 11
AT_LEAST: Final = 12
AND: Final = 13
OR: Final = 14
OPERATORS: dict[str, int] = {
    name: code
    for code, name in enumerate(
        ("+", "-", "*", "%%", "%/%", "/", "^", "==", "!=", "<", ">", "<=", ">=", "&", "|")
    )
}


@cfunc
def _remainder(x: float, y: float) -> float:
    if 0 <= x < 9e15 and 1 <= y < 9e15 and x == truncated(x) and y == truncated(y):
        return float(truncated(x) % truncated(y))  # many times faster than fmod
    if y != y:
        return y
    rest = fmod(x, y)
    if rest == 0:
        return copysign(0.0, y)
    return rest + y if (rest < 0) != (y < 0) else rest


@cfunc
def _floored_quotient(x: float, y: float) -> float:
    quotient = divide(x, y)
    if quotient - quotient != 0:
        return quotient
    if y - y != 0:
        return -1.0 if x != 0 and (x < 0) != (y < 0) else 0.0
    return quotient if fabs(quotient) > 4.6e15 else rint(divide(x - _remainder(x, y), y))


@cfunc
def _raised(x: float, y: float) -> float:
    return y - y if x < 0 and y - y != 0 else pow(x, y)


@cfunc
def slower_arithmetic(op: int, x: float, y: float) -> float:
    if op == POWER:
        return _raised(x, y)
    return _remainder(x, y) if op == MODULO else _floored_quotient(x, y)


@pure
def calculated(op: int, x: float, y: float) -> float:
    if op <= MULTIPLY:
        return x + y if op == ADD else x - y if op == SUBTRACT else x * y
    if op == DIVIDE:
        return divide(x, y)
    return x * x if op == POWER and y == 2 else slower_arithmetic(op, x, y)


@pure
def holds(op: int, x: float, y: float) -> bool:
    """A comparison of numbers that are not NaN."""
    if op <= UNEQUAL:
        return (x == y) == (op == EQUAL)
    return x < y if op == LESS else x > y if op == GREATER else x <= y if op == AT_MOST else x >= y


@pure
def _connected(op: int, x: float, y: float) -> int:
    decisive = op == OR
    if (x == x and (x != 0) == decisive) or (y == y and (y != 0) == decisive):
        return decisive
    if x != x or y != y:
        return NA_LGL
    return not decisive


@cfunc
def _common_attrs(a: Any, b: Any, count: int) -> Any:
    left, right = attributes_of(a), attributes_of(b)
    if left is None and right is None:
        return None
    first_traits, second_traits = traits_of(left), traits_of(right)
    if (first_traits | second_traits) & HAS_CLASS:
        return DECLINED
    if (first_traits and count_of(a) != count) or (second_traits and count_of(b) != count):
        return DECLINED
    if (first_traits | second_traits) & HAS_OTHERS and "tsp" in {**(left or {}), **(right or {})}:
        return DECLINED
    if left is None or right is None or left is right:
        return left if first_traits else right if second_traits else None
    if first_traits == HAS_NAMES and second_traits == HAS_NAMES:
        return left
    if first_traits & ~HAS_DIMNAMES == HAS_DIM and second_traits == HAS_DIM:
        first, second = dim_in(left), dim_in(right)
        if first is not None and second is not None and size(first) == 2 and size(second) == 2:
            return left if int_at(first, 0) == int_at(second, 0) else DECLINED
    return DECLINED


@cfunc
def _doubles(op: int, out: Vector, a: Vector, b: Vector) -> None:
    """Each operand has as many elements as `out`."""
    if op == ADD:
        for at in range(size(out)):
            set_double(out, at, double_at(a, at) + double_at(b, at))
    elif op == SUBTRACT:
        for at in range(size(out)):
            set_double(out, at, double_at(a, at) - double_at(b, at))
    else:
        for at in range(size(out)):
            set_double(out, at, calculated(op, double_at(a, at), double_at(b, at)))


@pure
def _is_whole_result(op: int, first: int, second: int) -> bool:
    return op <= QUOTIENT and first != DOUBLE and second != DOUBLE


@pure
def _put(op: int, out: Vector, at: int, x: float, y: float) -> bool:
    """False if an integer overflows."""
    if op >= AND:
        set_flag(out, at, _connected(op, x, y))
    elif op >= EQUAL:
        set_flag(out, at, NA_LGL if x != x or y != y else typed(int, holds(op, x, y)))
    elif out.tag == DOUBLE:
        set_double(out, at, calculated(op, x, y))
    else:
        x = calculated(op, x, y)
        set_int(out, at, truncated(x) if fabs(x) <= MAX_INT else NA_INT)
        return not (op <= MULTIPLY and fabs(x) > MAX_INT)
    return True


@cfunc
def _reals(op: int, first: Any, second: Any, count: int) -> Vector | None:
    whole = _is_whole_result(op, tag_of(first), tag_of(second))
    out = new_vector(LOGICAL if op >= EQUAL else INTEGER if whole else DOUBLE, count)
    if is_scalar(second):
        a, y = as_vector(first), number_of(second)
        for at in range(count):
            if not _put(op, out, at, real_at(a, at), y):
                return None
        return out
    b = as_vector(second)
    if is_scalar(first):
        x = number_of(first)
        for at in range(count):
            if not _put(op, out, at, x, real_at(b, at)):
                return None
        return out
    a = as_vector(first)
    left, right = size(a), size(b)
    if op < EQUAL and a.tag == DOUBLE and b.tag == DOUBLE and left == right:
        _doubles(op, out, a, b)
        return out
    i: int = 0
    j: int = 0
    for at in range(count):
        if not _put(op, out, at, real_at(a, i), real_at(b, j)):
            return None
        i = i + 1 if i + 1 < left else 0
        j = j + 1 if j + 1 < right else 0
    return out


@cfunc
def _texts(op: int, a: Vector, b: Vector, count: int) -> Vector:
    out = new_vector(LOGICAL, count)
    for at in range(count):
        x, y = text_at(a, at % size(a)), text_at(b, at % size(b))
        if x is None or y is None:
            set_flag(out, at, NA_LGL)
        else:
            set_flag(out, at, bool(x is y or x == y) == (op == EQUAL))
    return out


@pure
def _part(v: Vector, at: int, imaginary: bool) -> float:
    if v.tag == COMPLEX:
        return double_at(v, 2 * (at % size(v)) + imaginary)
    return 0.0 if imaginary else real_at(v, at % size(v))


@cfunc
def _complexes(op: int, a: Vector, b: Vector, count: int) -> Vector | None:
    out = new_vector(COMPLEX, count)
    for at in range(count):
        p, q, r, s = (
            _part(a, at, False),
            _part(a, at, True),
            _part(b, at, False),
            _part(b, at, True),
        )
        if op == POWER and 1 <= r <= 100 and r == truncated(r) and s == 0:
            x, y, left = 1.0, 0.0, truncated(r)
            while left:  # by repeated squaring
                if left & 1:
                    x, y = x * p - y * q, x * q + y * p
                p, q, left = p * p - q * q, p * q + q * p, left >> 1
        elif op == MULTIPLY:
            x, y = p * r - q * s, p * s + q * r
        elif op <= SUBTRACT:
            x, y = calculated(op, p, r), calculated(op, q, s)
        elif op != DIVIDE:
            return None
        elif fabs(r) >= fabs(s):  # Smith's division
            ratio = divide(s, r)
            x, y = divide(p + q * ratio, r + s * ratio), divide(q - p * ratio, r + s * ratio)
        else:
            ratio = divide(r, s)
            x, y = divide(p * ratio + q, r * ratio + s), divide(q * ratio - p, r * ratio + s)
        if x - x != 0 or y - y != 0:
            return None
        set_double(out, 2 * at, x)
        set_double(out, 2 * at + 1, y)
    return out


@inline
def _on_doubles(op: int, a: Any, b: Any) -> Any:
    """The commonest vectors, which need no recycling and no choice of attributes; else None."""
    v = typed(Double, a if type(a) is Double else b)
    count = size(v)
    if not 1 < count <= SHORT or (v.attrs is not None and traits(v) & (HAS_CLASS | HAS_OTHERS)):
        return None
    if type(a) is type(b):
        if size(typed(Double, b)) != count or not (
            typed(Double, b).attrs is None or typed(Double, b).attrs is v.attrs
        ):
            return None
        ready(typed(Double, b))
    elif not is_number(b if v is a else a):
        return None
    if ready(v) != count:
        return None
    out = new_vector(DOUBLE, count)
    if type(a) is type(b):
        _doubles(op, out, v, typed(Double, b))
    elif v is a:
        y = number_of(b)
        for at in range(count):
            set_double(out, at, calculated(op, double_at(v, at), y))
    else:
        x = number_of(a)
        for at in range(count):
            set_double(out, at, calculated(op, x, double_at(v, at)))
    if v.attrs is not None:
        out.attrs = v.attrs or None
    return out


@ccall
def operated(op: int, a: Any, b: Any) -> Any:
    """`a op b`."""
    if type(a) is str and type(b) is str and EQUAL <= op <= UNEQUAL:
        return same_text(a, b) == (op == EQUAL)
    if type(a) is bool and type(b) is bool and op >= AND:
        return (a is True and b is True) if op == AND else (a is True or b is True)
    if op < EQUAL and (type(a) is Double or type(b) is Double):
        found = _on_doubles(op, a, b)
        if found is not None:
            return found
    first, second = tag_of(a), tag_of(b)
    if min(first, second) < LOGICAL or max(first, second) > TEXT:
        return DECLINED
    left, right = count_of(a), count_of(b)
    count = max(left, right) if left and right else 0
    if count > SHORT or (left != right and min(left, right) > 1 and count % min(left, right)):
        return DECLINED
    attrs = _common_attrs(a, b, count)
    if attrs is DECLINED or (op >= EQUAL and not has_only_shape(attrs)):
        return DECLINED
    out: Vector | None = None
    if max(first, second) <= DOUBLE:
        out = _reals(op, a, b, count)
    elif max(first, second) == COMPLEX and op < EQUAL:
        out = _complexes(op, as_vector(a), as_vector(b), count)
    elif first == second and first == TEXT and EQUAL <= op <= UNEQUAL:
        out = _texts(op, as_vector(a), as_vector(b), count)
    if out is None:
        return DECLINED
    out.attrs = attrs
    return simplest(out)


@cfunc
def negated(x: Any) -> Any:
    """`-x`."""
    if type(x) is float:
        return -typed(float, x)
    if type(x) is int:
        return -typed(int, x)
    if type(x) is Double:
        return operated(MULTIPLY, x, -1.0)
    return operated(MULTIPLY, x, -1) if type(x) is Integer else DECLINED


@cfunc
def inverted(x: Any) -> Any:
    """`!x`."""
    if type(x) is bool:
        return x is False
    return operated(EQUAL, x, False) if is_real(tag_of(x)) else DECLINED


@cfunc
def spanned(a: Any, b: Any) -> Any:
    """`a:b`, where that starts at a whole number."""
    x = number_of(a) if is_number(a) else lone_number(a)
    y = number_of(b) if is_number(b) else lone_number(b)
    if not (fabs(x) < 1e9 and fabs(y) < 1e9 and x == truncated(x)):
        return DECLINED
    count = truncated(fabs(y - x) + 1e-10) + 1
    if count == 1:
        return truncated(x)
    return counted(truncated(x), 1 if y > x else -1, count)
