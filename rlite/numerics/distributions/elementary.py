"""What all families share: functions that never raise, tails, and Loader's saddle-point terms.

Everywhere in this package `lower` and `log` are R's `lower.tail` and `log.p`, no argument is NaN,
and parameters outside their range give NaN.
"""

from __future__ import annotations

import math

from rlite.numerics.kernels import kernel

INF = math.inf
NAN = math.nan
EPSILON = 2.220446049250313e-16
TINY = 2.2250738585072014e-308
HUGE = 1.7976931348623157e308
LOG_2 = 0.6931471805599453
LOG_SQRT_2PI = 0.9189385332046728


@kernel
def ln(x: float) -> float:
    return math.log(x) if x > 0.0 else -INF if x == 0.0 else NAN


@kernel
def ln1p(x: float) -> float:
    return math.log1p(x) if x > -1.0 else -INF if x == -1.0 else NAN


@kernel
def safe_exp(x: float) -> float:
    return INF if x > 709.782712893384 else math.exp(x)


@kernel
def round_down(x: float) -> float:
    return float(math.floor(x)) if abs(x) < 4503599627370496.0 else x


@kernel
def nearest(x: float) -> float:
    """Rounded to a whole number, with ties to the even one."""
    return float(round(x)) if abs(x) < 4503599627370496.0 else x


@kernel
def is_fractional(x: float) -> int:
    return 1 if abs(x - nearest(x)) > 1e-9 * max(1.0, abs(x)) else 0


@kernel
def log1m_exp(x: float) -> float:
    """log(1 - exp(x))"""
    return ln(-math.expm1(x)) if x > -LOG_2 else math.log1p(-math.exp(x))


@kernel
def log_add(x: float, y: float) -> float:
    """log(exp(x) + exp(y))"""
    high, low = max(x, y), min(x, y)
    return high if low == -INF else high + math.log1p(math.exp(low - high))


@kernel
def scaled(value: float, log: int) -> float:
    return ln(value) if log else value


@kernel
def from_log(value: float, log: int) -> float:
    return value if log else safe_exp(value)


@kernel
def tail(p: float, same: int, log: int) -> float:
    """The probability `p`, or unless `same` its complement."""
    if same:
        return ln(p) if log else p
    return ln1p(-p) + 0.0 if log else 0.5 - p + 0.5


@kernel
def log_tail(log_p: float, same: int, log: int) -> float:
    """As `tail`, for a probability that is given by its logarithm."""
    if same:
        return log_p if log else math.exp(log_p)
    return log1m_exp(log_p) + 0.0 if log else 0.0 - math.expm1(log_p)


@kernel
def plain_probability(p: float, same: int, log: int) -> float:
    """The inverse of `tail`; NaN for what is not a probability."""
    if p > 0.0 if log else p < 0.0 or p > 1.0:
        return NAN
    return log_tail(p, same, 0) if log else tail(p, same, 0)


@kernel
def log_probability(p: float, same: int, log: int) -> float:
    """The inverse of `log_tail`; NaN for what is not a probability."""
    if p > 0.0 if log else p < 0.0 or p > 1.0:
        return NAN
    return log_tail(p, same, 1) if log else tail(p, same, 1)


@kernel
def _stirling_series(n: float) -> float:
    total = 0.0
    while n < 10.0:
        if n < 1.0:
            total += (n + 0.5) * (math.log1p(n) - ln(n)) - 1.0
        else:
            square = 1.0 / ((2.0 * n + 1.0) * (2.0 * n + 1.0))
            power, odd, step = square, 3.0, 0.0
            while power > 1e-18:
                step += power / odd
                power *= square
                odd += 2.0
            total += step
        n += 1.0
    r = 1.0 / (n * n)
    series = 1 / 1188 - (691 / 360360 - (1 / 156 - 3617 / 122400 * r) * r) * r
    return total + (1 / 12 - (1 / 360 - (1 / 1260 - (1 / 1680 - series * r) * r) * r) * r) / n


_STIRLING_AT_HALVES = (INF, *(_stirling_series(halves / 2) for halves in range(1, 20)))


@kernel
def stirling_error(n: float) -> float:
    """log(n!) - log(sqrt(2 pi n) (n / e)^n)"""
    if n < 10.0 and n + n == int(n + n):
        return _STIRLING_AT_HALVES[int(n + n)]
    if 1.0 < n < 5.0:  # here little cancels, and the series is long
        return math.lgamma(n + 1.0) - (n + 0.5) * math.log(n) + n - LOG_SQRT_2PI
    return _stirling_series(n)


@kernel
def deviance(x: float, mean: float) -> float:
    """x log(x / mean) + mean - x, without cancellation (Loader, 2000)."""
    if abs(x - mean) >= 0.4 * (x + mean):
        ratio = x / mean if mean > 0.0 else INF
        return x * (math.log(ratio) if TINY < ratio < INF else ln(x) - ln(mean)) + mean - x
    v = (x - mean) / (x + mean)
    total, term, odd = (x - mean) * v, 2.0 * v * x, 3.0
    while True:
        term *= v * v
        if not abs(term) > 1e-17 * odd * total:
            return total
        total += term / odd
        odd += 2.0


@kernel
def poisson_term(x: float, mean: float, log: int) -> float:
    """mean^x exp(-mean) / x!, for any real x >= 0."""
    if mean == 0.0:
        return scaled(1.0 if x == 0.0 else 0.0, log)
    if mean == INF or x == INF or x < 0.0:
        return scaled(0.0, log)
    if x <= mean * TINY:
        return from_log(-mean, log)
    if not log and x <= 30.0 and 1e-9 < mean < 700.0:
        return math.exp(-mean) * mean**x / math.gamma(x + 1.0)
    if x < 1.0:
        return from_log(x * math.log(mean) - mean - math.lgamma(x + 1.0), log)
    exponent = -stirling_error(x) - deviance(x, mean)
    if log:
        return exponent - LOG_SQRT_2PI - 0.5 * math.log(x)
    return math.exp(exponent) / math.sqrt(math.tau * x)


@kernel
def binomial_term(x: float, y: float, p: float, q: float, log: int) -> float:
    """(x + y)! / (x! y!) p^x q^y, for real x and y, where q = 1 - p."""
    if x < 0.0 or y < 0.0 or (p == 0.0 and x > 0.0) or (q == 0.0 and y > 0.0):
        return scaled(0.0, log)
    n = x + y
    if n == 0.0:
        return scaled(1.0, log)
    if x == 0.0 or y == 0.0:
        base, rest = (q, p) if x == 0.0 else (p, q)
        if log or 1.0 - base != rest:
            return from_log(n * (math.log1p(-rest) if rest < base else math.log(base)), log)
        return base**n
    exponent = stirling_error(n) - stirling_error(x) - stirling_error(y)
    exponent -= deviance(x, n * p) + deviance(y, n * q)
    if log:
        return exponent - LOG_SQRT_2PI - 0.5 * (math.log(x) + math.log(y / n))
    return math.exp(exponent) / math.sqrt(math.tau * x * (y / n))
