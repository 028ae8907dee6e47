"""The gamma function and its relatives, binomial coefficients and Bessel functions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import builtin, invoke, provides
from rlite.library.base.numbers.mathematics import map_numbers
from rlite.values import Array, Double, Value, warn
from rlite.values.grouping import row_codes

provides("besselI besselJ besselK besselY")

_FACTORIALS = [float(math.factorial(n)) for n in range(171)]
_PRODUCT_BELOW = 30
_FEW = 2000  # fewer numbers than this take less time one by one than loading scipy does


def _special(name: str) -> Any:
    import scipy.special

    return getattr(scipy.special, name)


def _is_pole(x: Array) -> Array:
    return (x <= 0) & (x == np.floor(x))


def _one_gamma(x: float) -> float:
    return _FACTORIALS[int(x) - 1] if x.is_integer() else math.gamma(x)


def _gamma(x: Array) -> Array:
    if len(x) < _FEW and ((x > 1e-300) & (x < 171)).all():
        return np.array(list(map(_one_gamma, x.tolist())))
    result = np.where(_is_pole(x), np.nan, _special("gamma")(x))
    whole = (x >= 1) & (x <= len(_FACTORIALS)) & (x == np.floor(x))
    result[whole] = np.take(_FACTORIALS, x[whole].astype(np.intp) - 1)
    return result


def _one_lgamma(x: float) -> float:
    return math.log(_one_gamma(x)) if x <= 10 else math.lgamma(x)


def _lgamma(x: Array) -> Array:
    if len(x) < _FEW and ((x > 1e-300) & (x < 1e300)).all():
        return np.array(list(map(_one_lgamma, x.tolist())))
    return np.where(np.isinf(x), np.inf, _special("gammaln")(x))


@builtin("gamma(x)", dispatch="Math")
def gamma(x: Value) -> Value:
    """The gamma function."""
    return map_numbers(_gamma, x)


@builtin("lgamma(x)", dispatch="Math")
def lgamma(x: Value) -> Value:
    """The logarithm of the absolute value of the gamma function."""
    return _one_lgamma(x) if type(x) is float and 1e-300 < x < 1e300 else map_numbers(_lgamma, x)


def _psigamma(x: Array, order: Array) -> Array:
    order = np.rint(order)
    at_pole = np.where(order % 2 == 1, np.inf, np.nan)
    return np.where(_is_pole(x), at_pole, _special("polygamma")(order, x))


@builtin("digamma(x)", dispatch="Math")
def digamma(x: Value) -> Value:
    """The first derivative of `lgamma`."""
    return map_numbers(_psigamma, x, 0)


@builtin("trigamma(x)", dispatch="Math")
def trigamma(x: Value) -> Value:
    """The second derivative of `lgamma`."""
    return map_numbers(_psigamma, x, 1)


@builtin("psigamma(x, deriv = 0L)")
def psigamma(x: Value, order: Value) -> Value:
    """A derivative of `digamma`."""
    return map_numbers(_psigamma, x, order)


@builtin("factorial(x)")
def factorial(x: Value) -> Value:
    """The product of 1, ..., x, which is `gamma(x + 1)`.

    > factorial(0:5)
    [1]   1   1   2   6  24 120
    """
    if (type(x) is int or type(x) is float) and 0 <= x < 170:
        return _one_gamma(x + 1.0)
    return invoke("gamma", invoke("+", x, 1.0))


@builtin("lfactorial(x)")
def lfactorial(x: Value) -> Value:
    """The logarithm of the factorial."""
    return invoke("lgamma", invoke("+", x, 1.0))


def _lbeta(a: Array, b: Array) -> Array:
    return np.where((a < 0) | (b < 0), np.nan, _special("betaln")(a, b))


@builtin("beta(a, b)")
def beta(a: Value, b: Value) -> Value:
    """The beta function."""
    return map_numbers(
        lambda p, q: np.where((p < 0) | (q < 0), np.nan, _special("beta")(p, q)), a, b
    )


@builtin("lbeta(a, b)")
def lbeta(a: Value, b: Value) -> Value:
    """The logarithm of the beta function."""
    return map_numbers(_lbeta, a, b)


def _whole_k(k: Array) -> Array:
    whole = np.rint(k)
    for at in np.flatnonzero(np.abs(k - whole) > 1e-7)[:1]:
        warn(f"'k' ({k[at]:.2f}) must be integer, rounded to {whole[at]:.0f}")
    return whole


def _choose(n: float, k: float) -> float:
    if not math.isfinite(n + k):
        return n + k if k != 0 else 1.0
    whole = abs(n - round(n)) <= 1e-7 * max(1, abs(n))
    if k < 0 or (whole and 0 <= n < k):
        return 0.0
    if whole and n >= 0:
        k = min(k, round(n) - k)
    if k < _PRODUCT_BELOW:
        result = 1.0
        for step in range(1, int(k) + 1):
            result *= (n - step + 1) / step
        return float(round(result)) if whole and result < math.inf else result
    if n < 0:
        return _choose(k - n - 1, k) * (-1 if k % 2 else 1)
    if whole and k < 1000:
        exact = math.comb(round(n), int(k))
        return float(exact) if exact.bit_length() <= 1023 else math.inf
    return float(_special("binom")(n, k))


def _choices(n: Array, k: Array) -> Array:
    k = _whole_k(k)
    codes, firsts = row_codes([Double(n), Double(k)]) if len(n) > _FEW else (slice(None),) * 2
    return np.array(list(map(_choose, n[firsts].tolist(), k[firsts].tolist())), np.float64)[codes]


@builtin("choose(n, k)")
def choose(n: Value, k: Value) -> Value:
    """The number of ways to pick k things out of n.

    > choose(5, 0:5)
    [1]  1  5 10 10  5  1
    """
    if type(n) in (int, float) and (type(k) is int or (type(k) is float and k.is_integer())):
        return _choose(n, k)  # type: ignore[arg-type]
    return map_numbers(_choices, n, k)


def _log_choices(n: Array, k: Array) -> Array:
    k = _whole_k(k)
    n = np.where(n < 0, k - n - 1, n)
    result = -np.log(n + 1) - _special("betaln")(n - k + 1, k + 1)
    impossible = (k < 0) | ((n < k) & (n == np.rint(n)))
    return np.where(impossible, -np.inf, np.where((k == 0) | (k == n), 0.0, result))


@builtin("lchoose(n, k)")
def lchoose(n: Value, k: Value) -> Value:
    """The logarithm of the absolute value of `choose`."""
    return map_numbers(_log_choices, n, k)


def _bessel(routine: str, x: Value, order: Value) -> Value:
    return map_numbers(lambda at, nu: np.where(at < 0, np.nan, _special(routine)(nu, at)), x, order)


def _declare_bessel(letter: str, doc: str) -> None:
    def ordinary(x: Value, order: Value) -> Value:
        return _bessel(f"{letter.lower()}v", x, order)

    def modified(x: Value, order: Value, scaled: bool) -> Value:
        return _bessel(f"{letter.lower()}v{'e' * scaled}", x, order)

    ordinary.__doc__ = modified.__doc__ = f"The {doc} kind, of order `nu`."
    if letter in "IK":
        builtin(f"bessel{letter}(x, nu, expon.scaled = FALSE)")(modified)
    else:
        builtin(f"bessel{letter}(x, nu)")(ordinary)


_declare_bessel("J", "Bessel function of the first")
_declare_bessel("Y", "Bessel function of the second")
_declare_bessel("I", "modified Bessel function of the first")
_declare_bessel("K", "modified Bessel function of the third")
