"""Operators as functions, mathematical functions, bits and the parts of complex numbers."""

from __future__ import annotations

from typing import Any, Final

from rlite.compiled import cfunc, pure, typed
from rlite.engine.core.shortcuts import binary, ternary, unary
from rlite.engine.primitives.operands import bare_reals, count_in
from rlite.numerics.rounding import round_decimal
from rlite.values.core.memory import (
    COMPLEX,
    DOUBLE,
    INTEGER,
    LOGICAL,
    SHORT,
    acos,
    asin,
    atan,
    atan2,
    ceil,
    cos,
    cosh,
    divide,
    double_at,
    exp,
    expm1,
    fabs,
    floor,
    hypot,
    log,
    log1p,
    log2,
    log10,
    rint,
    set_double,
    set_int,
    sin,
    sinh,
    size,
    sqrt,
    tan,
    tanh,
    trunc,
    truncated,
)
from rlite.values.core.vectors import (
    MAX_INT,
    Complex,
    as_vector,
    has_class,
    new_vector,
    real_at,
    simplest,
    tag_of,
)
from rlite.values.short.operators import OPERATORS, UNEQUAL, operated
from rlite.values.short.shapes import DECLINED, copy_as, count_of, is_number, lone_number, number_of

_FUNCTIONS: list[str] = [
    "abs", "sqrt", "exp", "log", "floor", "ceiling", "trunc", "sign", "sin", "cos", "tan", "asin",
    "acos", "atan", "sinh", "cosh", "tanh", "log2", "log10", "log1p", "expm1",
]  # fmt: skip
_BITWISE: list[str] = ["bitwAnd", "bitwOr", "bitwXor", "bitwShiftL", "bitwShiftR"]
_PARTS: list[str] = ["Re", "Im", "Mod", "Arg", "Conj"]
_ABS: Final = 0
_MODULUS: Final = 2


@pure
def _function_of(which: int, x: float) -> float:
    """In the order of `_FUNCTIONS`."""
    if which < 4:
        return (
            fabs(x) if which == 0 else sqrt(x) if which == 1 else exp(x) if which == 2 else log(x)
        )
    if which < 7:
        return floor(x) if which == 4 else ceil(x) if which == 5 else trunc(x)
    if which == 7:
        return 1.0 if x > 0 else -1.0 if x < 0 else 0.0
    if which < 11:
        return sin(x) if which == 8 else cos(x) if which == 9 else tan(x)
    if which < 14:
        return asin(x) if which == 11 else acos(x) if which == 12 else atan(x)
    if which < 17:
        return sinh(x) if which == 14 else cosh(x) if which == 15 else tanh(x)
    return (
        log2(x)
        if which == 17
        else log10(x)
        if which == 18
        else log1p(x)
        if which == 19
        else expm1(x)
    )


@cfunc
def _mapped(x: Any, fixed: Any) -> Any:
    which = typed(int, fixed)
    if type(x) is float:
        y = _function_of(which, x)
        if y != y or typed(float, x) != typed(float, x):
            return DECLINED
        return y
    v = bare_reals(x)
    if v is None:
        return _part_of(x, _MODULUS) if which == _ABS and type(x) is Complex else DECLINED
    out = new_vector(INTEGER if which == _ABS and v.tag != DOUBLE else DOUBLE, size(v))
    for at in range(size(v)):
        number = real_at(v, at)
        y = _function_of(which, number)
        if y != y or number != number:
            return DECLINED
        if out.tag == DOUBLE:
            set_double(out, at, y)
        else:
            set_int(out, at, truncated(y))
    out.attrs = v.attrs or None
    return simplest(out)


@cfunc
def _round(x: Any, digits: Any) -> Any:
    v, places = bare_reals(x), count_in(digits, 0)
    if v is None or not 0 <= places <= 15:
        return DECLINED
    if v.tag != DOUBLE:
        v = copy_as(v, DOUBLE)
    out, scale = new_vector(DOUBLE, size(v)), pow(10.0, float(places))
    for at in range(size(v)):
        number = double_at(v, at)
        nearest = rint(number * scale)
        if places and not (fabs(nearest) < 1e12 and fabs(number * scale - nearest) <= 0.499):
            if number != number:
                return DECLINED
            set_double(out, at, round_decimal(number, places))
        else:
            set_double(out, at, divide(nearest, scale))
    out.attrs = v.attrs or None
    return simplest(out)


@cfunc
def _angle(y: Any, x: Any) -> Any:
    if (
        not (is_number(y) and is_number(x))
        or number_of(y) != number_of(y)
        or number_of(x) != number_of(x)
    ):
        return DECLINED
    return atan2(number_of(y), number_of(x))


@cfunc
def _operator(a: Any, b: Any, op: Any) -> Any:
    return operated(op, a, b)


@cfunc
def _exclusive(a: Any, b: Any) -> Any:
    return operated(UNEQUAL, a, b) if tag_of(a) == LOGICAL and tag_of(b) == LOGICAL else DECLINED


@cfunc
def _bitwise(a: Any, b: Any, fixed: Any) -> Any:
    left, right, which = bare_reals(a), bare_reals(b), typed(int, fixed)
    if (
        left is None
        or right is None
        or min(left.tag, right.tag) < INTEGER
        or not size(left) * size(right)
    ):
        return DECLINED
    out = new_vector(INTEGER, max(size(left), size(right)))
    for at in range(size(out)):
        p, q = real_at(left, at % size(left)), real_at(right, at % size(right))
        if not (fabs(p) <= MAX_INT and fabs(q) <= MAX_INT) or (which > 2 and not 0 <= q <= 31):
            return DECLINED
        x, y = truncated(p), truncated(q)
        if which <= 2:
            word = x & y if which == 0 else x | y if which == 1 else x ^ y
        else:
            span: int = 2 * typed(int, MAX_INT) + 2
            x = x + span if x < 0 else x
            word = (x << y if which == 3 else x >> y) & (span - 1)
            word = word - span if word > MAX_INT else word
        set_int(out, at, word)
    return simplest(out)


@cfunc
def _flipped(a: Any) -> Any:
    return _bitwise(a, -1, 2)


@cfunc
def _part_of(z: Any, fixed: Any) -> Any:
    if type(z) is not Complex or count_of(z) > SHORT or has_class(z):
        return DECLINED
    v, which = as_vector(z), typed(int, fixed)
    out = new_vector(COMPLEX if which == 4 else DOUBLE, size(v))
    for at in range(size(v)):
        x, y = double_at(v, 2 * at), double_at(v, 2 * at + 1)
        if which == 4:
            set_double(out, 2 * at, x)
            set_double(out, 2 * at + 1, -y)
        else:
            set_double(
                out,
                at,
                x
                if which == 0
                else y
                if which == 1
                else hypot(x, y)
                if which == 2
                else atan2(y, x),
            )
    out.attrs = v.attrs or None
    return simplest(out)


@cfunc
def _complex(real: Any, imaginary: Any) -> Any:
    x, y = lone_number(real), lone_number(imaginary)
    if x != x or y != y:
        return DECLINED
    out = new_vector(COMPLEX, 1)
    set_double(out, 0, x)
    set_double(out, 1, y)
    return out


for _at, _name in enumerate(_FUNCTIONS):
    binary(_name, _mapped, "x @fixed", _at)
for _name, _at in OPERATORS.items():
    ternary(_name, _operator, "e1 e2 @fixed", _at)
for _at, _name in enumerate(_BITWISE):
    ternary(_name, _bitwise, "a b|n @fixed", _at)
for _at, _name in enumerate(_PARTS):
    binary(_name, _part_of, "z @fixed", _at)
binary("round", _round, "x digits")
binary("atan2", _angle, "y x")
binary("xor", _exclusive, "x y")
binary("complex", _complex, "real imaginary")
unary("bitwNot", _flipped, "a")
