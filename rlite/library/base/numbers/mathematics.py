"""The Math group: elementary functions, rounding and cumulative results."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Ignored, builtin, provides
from rlite.numerics.rounding import rounded
from rlite.numerics.summation import accumulated
from rlite.values import (
    MAX_INT,
    MISSING,
    NA_INT,
    NA_REAL,
    Array,
    Complex,
    Double,
    Integer,
    Logical,
    RError,
    Value,
    as_doubles,
    as_integers,
    box,
    coerce,
    is_factor,
    length,
    na_real_mask,
    names_attr,
    recycled,
    warn,
)

provides(
    "sqrt exp expm1 log1p log2 log10 floor ceiling sign cos sin tan acos asin atan cosh sinh tanh "
    "acosh asinh atanh cospi sinpi tanpi cumsum cumprod cummax cummin"
)


_SIMD_FROM = 100_000
_APPROXIMATED = frozenset(
    {np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10, np.tan, np.arccos, np.arcsin, np.arctan}
    | {np.cosh, np.sinh, np.arccosh, np.arcsinh, np.arctanh}
)


def numeric_operand(x: Value) -> Any:
    x = box(x)
    if not isinstance(x, Double | Integer | Logical | Complex) or (x.attrs and is_factor(x)):
        raise RError("non-numeric argument to mathematical function")
    return x


def _has_nan(numbers: Array) -> bool:
    return len(numbers) > 0 and math.isnan(numbers.item(numbers.argmax()))


def map_numbers(function: Callable[..., Array], *operands: Value) -> Double:
    """Apply an array function to recycled operands, with R's attributes, NAs and warning."""
    vectors = [numeric_operand(operand) for operand in operands]
    if any(isinstance(x, Complex) for x in vectors):
        raise RError("unimplemented complex function")
    arrays = [as_doubles(x) for x in vectors]
    size = max(map(len, arrays)) if all(map(len, arrays)) else 0
    arrays = [recycled(array, size) for array in arrays]
    attrs = next((x.attrs for x in vectors if len(x) == size), None)
    return Double(_checked(function(*arrays), arrays), attrs or None)


def _checked(result: Array, arrays: list[Array]) -> Array:
    if _has_nan(result):
        fresh = np.isnan(result)
        for array in arrays:
            fresh &= ~np.isnan(array)
            result[na_real_mask(array)] = NA_REAL
        if fresh.any():
            warn("NaNs produced")
    return result


def _as_c_library(function: Callable[[Array], Array], numbers: Array) -> Array:
    """numpy's SIMD routines may be off by one bit; on reversed input it uses the C library's."""
    return function(numbers[::-1].copy()[::-1] if len(numbers) < _SIMD_FROM else numbers)


def _elementwise(
    x: Value, vector: Callable[[Array], Array], scalar: Callable[[Any], float] | None
) -> Value:
    if type(x) is Double:
        data = x.data
        result = _as_c_library(vector, data) if vector in _APPROXIMATED else vector(data)
        if len(data) and math.isnan(result.item(result.argmax())):
            _checked(result, [data])
        return Double(result, x.attrs)
    if scalar is not None and (type(x) is float or type(x) is int):
        try:
            return float(scalar(x))
        except (ValueError, OverflowError):
            pass  # the vector code knows R's answer
    if isinstance(x, Complex) and vector in _COMPLEX_CAPABLE:
        if vector is np.arccosh:  # R takes the branch whose imaginary part is not negative
            roots = vector(x.data)
            return Complex(np.where(roots.imag < 0, -roots, roots), x.attrs)
        return Complex(vector(x.data), x.attrs)
    return map_numbers(functools.partial(_as_c_library, vector), x)


def _sinpi(x: Array) -> Array:
    turn = np.fmod(x, 2)
    turn = np.where(turn <= -1, turn + 2, np.where(turn > 1, turn - 2, turn))
    return np.where(turn % 1 == 0, 0.0, np.sin(np.pi * turn))


def _cospi(x: Array) -> Array:
    turn = np.fmod(np.abs(x), 2)
    return np.where(turn % 1 == 0.5, 0.0, np.cos(np.pi * turn))


def _tanpi(x: Array) -> Array:
    turn = np.fmod(x, 1)
    turn = np.where(turn <= -0.5, turn + 1, np.where(turn > 0.5, turn - 1, turn))
    exact = [turn == 0, turn == 0.5, np.abs(turn) == 0.25]
    return np.select(exact, [0.0, np.nan, np.sign(turn)], np.tan(np.pi * turn))


_ELEMENTARY: dict[str, tuple[Any, Any, str]] = {
    "sqrt": (np.sqrt, math.sqrt, "The square root"),
    "exp": (np.exp, math.exp, "The exponential"),
    "expm1": (np.expm1, math.expm1, "exp(x) - 1, accurate near zero,"),
    "log1p": (np.log1p, math.log1p, "log(1 + x), accurate near zero,"),
    "log2": (np.log2, math.log2, "The binary logarithm"),
    "log10": (np.log10, math.log10, "The common logarithm"),
    "floor": (np.floor, math.floor, "The next whole number downwards"),
    "ceiling": (np.ceil, math.ceil, "The next whole number upwards"),
    "sign": (np.sign, None, "The sign (-1, 0 or 1)"),
    "cos": (np.cos, math.cos, "The cosine"),
    "sin": (np.sin, math.sin, "The sine"),
    "tan": (np.tan, math.tan, "The tangent"),
    "acos": (np.arccos, math.acos, "The arc cosine"),
    "asin": (np.arcsin, math.asin, "The arc sine"),
    "atan": (np.arctan, math.atan, "The arc tangent"),
    "cosh": (np.cosh, math.cosh, "The hyperbolic cosine"),
    "sinh": (np.sinh, math.sinh, "The hyperbolic sine"),
    "tanh": (np.tanh, math.tanh, "The hyperbolic tangent"),
    "acosh": (np.arccosh, math.acosh, "The inverse hyperbolic cosine"),
    "asinh": (np.arcsinh, math.asinh, "The inverse hyperbolic sine"),
    "atanh": (np.arctanh, math.atanh, "The inverse hyperbolic tangent"),
    "cospi": (_cospi, None, "cos(pi * x), exact at multiples of a half,"),
    "sinpi": (_sinpi, None, "sin(pi * x), exact at multiples of a half,"),
    "tanpi": (_tanpi, None, "tan(pi * x), exact at multiples of a quarter,"),
}
_REAL_ONLY = ("expm1", "log1p", "floor", "ceiling", "sign", "cospi", "sinpi", "tanpi")
_COMPLEX_CAPABLE = {np.log} | {
    f for name, (f, _, _) in _ELEMENTARY.items() if name not in _REAL_ONLY
}


def _declare_elementary(name: str, vector: Any, scalar: Any, doc: str) -> None:
    def apply(x: Value) -> Value:
        return _elementwise(x, vector, scalar)

    apply.__doc__ = f"{doc} of each element."
    builtin(f"{name}(x)", dispatch="Math")(apply)


for _name, _parts in _ELEMENTARY.items():
    _declare_elementary(_name, *_parts)


@builtin("trunc(x, ...)", dispatch="Math")
def trunc(x: Value, _dots: Ignored) -> Value:
    """The next whole number towards zero."""
    return _elementwise(x, np.trunc, math.trunc)


@builtin("abs(x)", dispatch="Math")
def absolute(x: Any) -> Value:
    """The absolute value of each element."""
    if type(x) is float or type(x) is int:
        return abs(x)
    x = numeric_operand(x)
    if isinstance(x, Double | Complex):
        return Double(np.abs(x.data), x.attrs)
    return Integer(np.abs(as_integers(x)), x.attrs)


def _log_in_base(x: Array, base: Array) -> Array:
    result = _as_c_library(np.log, x) / _as_c_library(np.log, base)
    for special, exact in ((10, np.log10), (2, np.log2)):
        result[base == special] = _as_c_library(exact, x[base == special])
    return result


@builtin("log(x, base = exp(1))", dispatch="Math")
@builtin("logb(x, base = exp(1))")
def log(x: Value, base: Value = MISSING) -> Value:
    """The logarithm, natural unless a base is given.

    > log(c(1, 8), base = 2)
    [1] 0 3
    """
    if type(x) is float and type(base) is float and x > 0 and base > 1:
        return math.log10(x) if base == 10 else math.log2(x) if base == 2 else math.log(x, base)
    if base is MISSING:
        return _elementwise(x, np.log, math.log)
    if isinstance(x, Complex) or isinstance(base, Complex):
        numbers = coerce(x, Complex)
        return Complex(np.log(numbers.data) / np.log(coerce(base, Complex).data), numbers.attrs)
    return map_numbers(_log_in_base, x, base)


@builtin("atan2(y, x)")
def atan2(y: Value, x: Value) -> Value:
    """The angle of the point (x, y)."""
    return map_numbers(np.arctan2, y, x)


def _rounded(x: Value, digits: Value, significant: bool = False) -> Value:
    if not length(digits):
        raise RError("invalid second argument of length 0")
    x, places = numeric_operand(x), as_doubles(numeric_operand(digits))
    apply = functools.partial(rounded, significant=significant)
    if isinstance(x, Complex):
        result = np.empty_like(x.data)
        result.real, result.imag = apply(x.data.real, places), apply(x.data.imag, places)
        return Complex(result, x.attrs)
    if len(places) == 1:
        return Double(apply(as_doubles(x), places), x.attrs)
    return map_numbers(lambda a, b: apply(*np.broadcast_arrays(a, b)), x, digits)


@builtin("round(x, digits = 0, ...)", dispatch="Math")
def round_places(x: Value, digits: Any = 0, _dots: Ignored = None) -> Value:
    """Round to a number of decimal places; a half goes to the even neighbour.

    > round(c(0.5, 1.5, 2.567), c(0, 0, 1))
    [1] 0.0 2.0 2.6
    """
    if digits == 0 and isinstance(x, Double):
        return Double(np.rint(x.data), x.attrs)
    return _rounded(x, digits)


@builtin("signif(x, digits = 6)", dispatch="Math")
def signif(x: Value, digits: Value) -> Value:
    """Round to a number of significant digits."""
    if isinstance(x, Complex):
        larger = np.maximum(np.abs(x.data.real), np.abs(x.data.imag))
        magnitude = np.floor(np.log10(np.where((larger > 0) & (larger < np.inf), larger, 1)))
        return _rounded(x, Double(as_doubles(digits) - magnitude - 1))
    return _rounded(x, digits, significant=True)


def _accumulate_integers(name: str, step: np.ufunc, data: Array) -> Array:
    result = step.accumulate(data, dtype=np.int64)
    broken = ((data == NA_INT) | (np.abs(result) > MAX_INT)).nonzero()[0]
    if len(broken):
        if data[broken[0]] != NA_INT:
            warn(f"integer overflow in '{name}'; use '{name}(as.numeric(.))'")
        result[broken[0] :] = NA_INT
    return result.astype(np.int32)


def _declare_cumulative(name: str, step: np.ufunc, doc: str) -> None:
    extended = name in ("cumsum", "cumprod")

    def accumulate(x: Value) -> Value:
        if extended and type(x) is Double and not x.attrs:
            return Double(accumulated(x.data, step is np.multiply))
        names = names_attr(x)
        attrs = None if names is None else {"names": names}
        if isinstance(x, Complex):
            if not extended:
                raise RError(f"'{name}' not defined for complex numbers")
            return Complex(step.accumulate(x.data), attrs)
        if isinstance(box(x), Integer | Logical) and name != "cumprod":
            return Integer(_accumulate_integers(name, step, as_integers(x)), attrs)
        numbers = as_doubles(x)
        result = accumulated(numbers, step is np.multiply) if extended else step.accumulate(numbers)
        return Double(result, attrs)

    accumulate.__doc__ = f"The {doc} of the elements up to each position."
    builtin(f"{name}(x)", dispatch="Math")(accumulate)


_declare_cumulative("cumsum", np.add, "sum")
_declare_cumulative("cumprod", np.multiply, "product")
_declare_cumulative("cummax", np.maximum, "largest")
_declare_cumulative("cummin", np.minimum, "smallest")
