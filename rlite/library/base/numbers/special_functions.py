"""The gamma function and its relatives, binomial coefficients and Bessel functions."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from rlite.engine import builtin, invoke, provides
from rlite.library.base.numbers.mathematics import map_numbers
from rlite.numerics import gamma_functions as special
from rlite.numerics.checks import has_fractions
from rlite.values import MISSING, Array, Double, Value, as_number, warn
from rlite.values.grouping import row_codes

provides("besselI besselJ besselK besselY")

_REPEATS_FROM = 2000


def _from_scipy(name: str) -> Any:
    import scipy.special

    return getattr(scipy.special, name)


def _is_pole(x: Array) -> Array:
    return (x <= 0) & (x == np.floor(x))


def _mapped(which: int, a: Value, b: Value = MISSING) -> Value:
    if type(a) in (int, float) and (b is MISSING or type(b) in (int, float)):
        found = special.of_number(which, as_number(a), 0.0 if b is MISSING else as_number(b))
        if found == found:
            return found
    along = functools.partial(special.of_arrays, which)
    return map_numbers(along, a) if b is MISSING else map_numbers(along, a, b)


@builtin("gamma(x)", dispatch="Math")
def gamma(x: Value) -> Value:
    """The gamma function."""
    return _mapped(special.GAMMA, x)


@builtin("lgamma(x)", dispatch="Math")
def lgamma(x: Value) -> Value:
    """The logarithm of the absolute value of the gamma function."""
    return _mapped(special.LOG_GAMMA, x)


def _psigamma(x: Array, order: Array) -> Array:
    order = np.rint(order)
    at_pole = np.where(order % 2 == 1, np.inf, np.nan)
    return np.where(_is_pole(x), at_pole, _from_scipy("polygamma")(order, x))


@builtin("digamma(x)", dispatch="Math")
def digamma(x: Value) -> Value:
    """The first derivative of `lgamma`."""
    return _mapped(special.DIGAMMA, x)


@builtin("trigamma(x)", dispatch="Math")
def trigamma(x: Value) -> Value:
    """The second derivative of `lgamma`."""
    return _mapped(special.TRIGAMMA, x)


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
        return special.of_number(special.GAMMA, x + 1.0)
    return invoke("gamma", invoke("+", x, 1.0))


@builtin("lfactorial(x)")
def lfactorial(x: Value) -> Value:
    """The logarithm of the factorial."""
    return invoke("lgamma", invoke("+", x, 1.0))


@builtin("beta(a, b)")
def beta(a: Value, b: Value) -> Value:
    """The beta function."""
    return _mapped(special.BETA, a, b)


@builtin("lbeta(a, b)")
def lbeta(a: Value, b: Value) -> Value:
    """The logarithm of the beta function."""
    return _mapped(special.LOG_BETA, a, b)


def _choices(which: int, n: Array, k: Array) -> Array:
    whole = np.rint(k)
    if has_fractions(k, 1e-7):
        at = (np.abs(k - whole) > 1e-7).argmax()
        warn(f"'k' ({k[at]:.2f}) must be integer, rounded to {whole[at]:.0f}")
    if len(n) < _REPEATS_FROM:
        return special.of_arrays(which, n, whole)
    codes, firsts = row_codes([Double(n), Double(whole)])
    return special.of_arrays(which, n[firsts], whole[firsts])[codes]


@builtin("choose(n, k)")
def choose(n: Value, k: Value) -> Value:
    """The number of ways to pick k things out of n.

    > choose(5, 0:5)
    [1]  1  5 10 10  5  1
    """
    if type(k) is int or (type(k) is float and k.is_integer()):
        return _mapped(special.CHOOSE, n, k)
    return map_numbers(functools.partial(_choices, special.CHOOSE), n, k)


@builtin("lchoose(n, k)")
def lchoose(n: Value, k: Value) -> Value:
    """The logarithm of the absolute value of `choose`."""
    return map_numbers(functools.partial(_choices, special.LOG_CHOOSE), n, k)


def _bessel(routine: str, x: Value, order: Value) -> Value:
    return map_numbers(
        lambda at, nu: np.where(at < 0, np.nan, _from_scipy(routine)(nu, at)), x, order
    )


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
