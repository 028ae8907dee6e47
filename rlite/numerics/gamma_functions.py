"""The gamma function and its relatives (Abramowitz and Stegun, chapter 6)."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.distributions.elementary import stirling_error
from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.templates import run_unchecked

GAMMA, LOG_GAMMA, DIGAMMA, TRIGAMMA, BETA, LOG_BETA, CHOOSE, LOG_CHOOSE = range(8)
_FACTORIALS = np.array([float(math.factorial(n)) for n in range(171)])
_ASYMPTOTIC_FROM = 12.0
_PRODUCT_BELOW = 30
_LEAST = 1e-306  # under this the derivatives overflow
_LOG_ROOT_TAU = 0.5 * math.log(math.tau)


@kernel
def _is_whole(x: float) -> int:
    return abs(x) >= 2.0**52 or x == math.floor(x)


@kernel
def _gamma(x: float, factorials: Floats) -> float:
    if _is_whole(x) and x <= len(factorials):
        return factorials[int(x) - 1] if x > 0 else math.nan
    return math.gamma(x)


@kernel
def _log_gamma(x: float, factorials: Floats) -> float:
    return math.log(_gamma(x, factorials)) if 1e-300 < x <= 10 else math.lgamma(x)


@kernel
def _digamma(x: float) -> float:
    total = 0.0
    if 0 < x < _LEAST:
        return math.nan
    if x <= 0:
        if _is_whole(x):
            return math.nan
        total, x = -math.pi / math.tan(math.pi * (x - math.floor(x))), 1 - x
    while x < _ASYMPTOTIC_FROM:
        total, x = total - 1 / x, x + 1
    z = 1 / (x * x)
    series = 1 / 240 - z * (1 / 132 - z * (691 / 32760 - z / 12))
    return total + (
        math.log(x) - 0.5 / x - z * (1 / 12 - z * (1 / 120 - z * (1 / 252 - z * series)))
    )


@kernel
def _trigamma(x: float) -> float:
    total, reflected = 0.0, 0.0
    if 0 < x < _LEAST:
        return math.nan
    if x <= 0:
        if _is_whole(x):
            return math.inf
        reflected, x = (math.pi / math.sin(math.pi * (x - math.floor(x)))) ** 2, 1 - x
    while x < _ASYMPTOTIC_FROM:
        total, x = total + 1 / (x * x), x + 1
    z = 1 / (x * x)
    series = 1 / 30 - z * (5 / 66 - z * (691 / 2730 - z * 7 / 6))
    total += (1 + 0.5 / x + z * (1 / 6 - z * (1 / 30 - z * (1 / 42 - z * series)))) / x
    return reflected - total if reflected else total


@kernel
def _log_beta(a: float, b: float, factorials: Floats) -> float:
    """Stirling's formula keeps the large terms from cancelling."""
    p, q = min(a, b), max(a, b)
    if p <= 0 or q == math.inf:
        return math.nan if p < 0 else math.inf if p == 0 else -math.inf
    if q < 10:
        return math.log(_gamma(p, factorials) * (_gamma(q, factorials) / _gamma(p + q, factorials)))
    errors, rest = stirling_error(q) - stirling_error(p + q), math.log1p(-p / (p + q))
    if p < 10:
        return _log_gamma(p, factorials) + errors + p - p * math.log(p + q) + (q - 0.5) * rest
    front = _LOG_ROOT_TAU - 0.5 * math.log(q) + errors + stirling_error(p)
    return front + (p - 0.5) * math.log(p / (p + q)) + q * rest


@kernel
def _beta(a: float, b: float, factorials: Floats) -> float:
    if min(a, b) > 0 and a + b < len(factorials):
        return 1 / _gamma(a + b, factorials) * _gamma(a, factorials) * _gamma(b, factorials)
    return math.exp(_log_beta(a, b, factorials))


@kernel
def _log_choose(n: float, k: float, factorials: Floats) -> float:
    n = k - n - 1 if n < 0 else n
    if k < 0 or (n < k and _is_whole(n)):
        return -math.inf
    if k == 0 or k == n:
        return 0.0
    if k == 1:
        return math.log(n)
    if n < k - 1:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    return -math.log(n + 1) - _log_beta(n - k + 1, k + 1, factorials)


@kernel
def _rounded(x: float) -> float:
    return x if _is_whole(x) else float(math.floor(x + 0.5))


@kernel
def _choose(n: float, k: float, factorials: Floats) -> float:
    is_whole = abs(n - _rounded(n)) <= 1e-7 * max(1.0, abs(n))
    if k < 0 or (is_whole and 0 <= n < k):
        return 0.0
    if is_whole and n >= 0:
        k = min(k, _rounded(n) - k)
    result = 1.0
    if k < _PRODUCT_BELOW:
        for step in range(1, int(k) + 1):
            result *= (n - step + 1) / step
    else:
        flips = k if n < 0 else k - math.floor(n) - 1 if n < k - 1 else 0.0
        result = math.exp(_log_choose(n, k, factorials)) * (1 if _is_whole(flips / 2) else -1)
    return _rounded(result) if is_whole else result


@kernel
def at_point(which: int, a: float, b: float, factorials: Floats) -> float:
    if a != a or b != b:
        return a if a != a else b
    if which < DIGAMMA:
        return _gamma(a, factorials) if which == GAMMA else _log_gamma(a, factorials)
    if which < BETA:
        return _digamma(a) if which == DIGAMMA else _trigamma(a)
    if which < CHOOSE:
        return _beta(a, b, factorials) if which == BETA else _log_beta(a, b, factorials)
    return _choose(a, b, factorials) if which == CHOOSE else _log_choose(a, b, factorials)


@kernel
def _fill(out: Floats, which: int, a: Floats, b: Floats, factorials: Floats) -> None:
    for at in range(len(out)):
        out[at] = at_point(which, a[at], b[at], factorials)


def of_number(which: int, a: float, b: float = 0.0) -> float:
    return run_unchecked(at_point, 10, which, a, b, _FACTORIALS)


def of_arrays(which: int, a: Floats, b: Floats | None = None) -> Floats:
    """The arrays are equally long."""
    out, a = np.empty(len(a)), a.ravel()
    run_unchecked(_fill, 10 * len(a), out, which, a, a if b is None else b.ravel(), _FACTORIALS)
    return out
