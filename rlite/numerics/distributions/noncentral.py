"""The non-central chi-squared, beta, F and t families."""

from __future__ import annotations

import math
from typing import Any

from rlite.numerics.distributions.continuous import dbeta, dchisq, dt, pchisq, qgamma, qt
from rlite.numerics.distributions.elementary import (
    EPSILON,
    INF,
    LOG_2,
    NAN,
    binomial_term,
    from_log,
    ln,
    log_add,
    log_probability,
    log_tail,
    poisson_term,
    round_down,
    scaled,
    tail,
)
from rlite.numerics.distributions.incomplete import beta_tail
from rlite.numerics.distributions.inversion import positive_quantile
from rlite.numerics.distributions.normal import dnorm, normal_tail, pnorm, qnorm
from rlite.numerics.kernels import kernel
from rlite.numerics.templates import specialise

component: Any = None  # of the template


def _mixture(x: float, a: float, b: float, mean: float) -> float:
    """The log of the sum over j of dpois(j, mean) exp(component(x, a + j, b))."""
    # Terms vary over a width of sqrt(mean), so where that is large, every so many stand for all.
    stride = max(1.0, round_down(math.sqrt(mean) / 16.0))
    total = -INF
    for step in (stride, -stride):
        j = round_down(mean) + min(step, 0.0)
        previous = -INF
        for _ in range(100000):
            if j < 0.0:
                break
            term = poisson_term(j, mean, 1) + component(x, a + j, b)
            total = log_add(total, term)
            if not (term > total - 40.0 or term > previous or j == 0.0):
                break
            j, previous = j + step, term
    return total + math.log(stride)


@kernel
def _chisq_density(x: float, shape: float, _unused: float) -> float:
    return dchisq(x, 2.0 * shape, 1)


@kernel
def _chisq_tail(x: float, shape: float, lower: float) -> float:
    return pchisq(x, 2.0 * shape, int(lower), 1)


@kernel
def _beta_density(x: float, a: float, b: float) -> float:
    return dbeta(x, a, b, 1)


_mixed_chisq_density = specialise(_mixture, component=_chisq_density)
_mixed_chisq_tail = specialise(_mixture, component=_chisq_tail)
_mixed_beta_density = specialise(_mixture, component=_beta_density)


@kernel
def dnchisq(x: float, df: float, ncp: float, log: int) -> float:
    if not (0.0 <= df < INF and 0.0 <= ncp < INF):
        return NAN
    return from_log(_mixed_chisq_density(x, df / 2.0, 0.0, ncp / 2.0), log)


@kernel
def pnchisq(x: float, df: float, ncp: float, lower: int, log: int) -> float:
    if not (0.0 <= df < INF and 0.0 <= ncp < INF):
        return NAN
    if x <= 0.0:
        return log_tail(-ncp / 2.0 if x == 0.0 and df == 0.0 else -INF, lower, log)
    left = x < df + ncp
    outer = _mixed_chisq_tail(x, df / 2.0, 1.0 if left else 0.0, ncp / 2.0)
    return log_tail(min(outer, 0.0), left == (lower != 0), log)


_chisq_quantile = positive_quantile(pnchisq)


@kernel
def qnchisq(p: float, df: float, ncp: float, lower: int, log: int) -> float:
    if not (0.0 <= df < INF and 0.0 <= ncp < INF):
        return NAN
    scale = 2.0 * (df + 2.0 * ncp) / (df + ncp) if ncp else 2.0  # Patnaik's two moments
    guess = qgamma(p, (df + ncp) / scale, scale, lower, log)
    return _chisq_quantile(guess, p, df, ncp, 0.0, lower, log)


@kernel
def dnbeta(x: float, a: float, b: float, ncp: float, log: int) -> float:
    if not (0.0 < a < INF and 0.0 < b < INF and 0.0 <= ncp < INF):
        return NAN
    return from_log(_mixed_beta_density(x, a, b, ncp / 2.0), log)


@kernel
def _odds_tail(odds: float, a: float, b: float, ncp: float, lower: int, log: int) -> float:
    """Algorithm AS 226 with Frick's (1990) start, to the nine decimals that R takes it to."""
    if not (0.0 < a < INF and 0.0 < b < INF and 0.0 <= ncp < INF):
        return NAN
    if odds <= 0.0 or odds == INF:
        return tail(0.0 if odds <= 0.0 else 1.0, lower, log)
    x, y, mean = odds / (1.0 + odds), 1.0 / (1.0 + odds), ncp / 2.0
    j = round_down(max(mean - 7.0 * math.sqrt(mean), 0.0))
    central = beta_tail(x, y, a + j, b, 1, 0)
    drop = binomial_term(a + j, b, x, y, 0) * b / (a + j + b)
    weight = poisson_term(j, mean, 0)
    total, remaining = weight * central, 1.0 - weight
    for _ in range(1000000):
        j += 1.0
        central -= drop
        drop *= x * (a + b + j - 1.0) / (a + j)
        weight *= mean / j
        remaining -= weight
        total += weight * central
        if (central - drop) * remaining <= 1e-9:
            break
    return tail(min(total, 1.0), lower, log)


_odds_quantile = positive_quantile(_odds_tail)


@kernel
def pnbeta(x: float, a: float, b: float, ncp: float, lower: int, log: int) -> float:
    return _odds_tail(max(x, 0.0) / (1.0 - x) if x < 1.0 else INF, a, b, ncp, lower, log)


@kernel
def qnbeta(p: float, a: float, b: float, ncp: float, lower: int, log: int) -> float:
    odds = _odds_quantile(1.0, p, a, b, ncp, lower, log)
    return 1.0 if odds == INF else odds / (1.0 + odds)


@kernel
def dnf(x: float, df1: float, df2: float, ncp: float, log: int) -> float:
    if df1 <= 0.0 or df2 <= 0.0:
        return NAN
    if df2 > 1e8:
        return from_log(dnchisq(x * df1, df1, ncp, 1) + math.log(df1), log)
    if x < 0.0 or x == INF:
        return scaled(0.0, log)
    odds = x * df1 / df2
    density = dnbeta(odds / (1.0 + odds), df1 / 2.0, df2 / 2.0, ncp, 1)
    return from_log(density + math.log(df1 / df2) - 2.0 * math.log1p(odds), log)


@kernel
def pnf(x: float, df1: float, df2: float, ncp: float, lower: int, log: int) -> float:
    if df1 <= 0.0 or df2 <= 0.0:
        return NAN
    if df2 > 3e8:
        return pnchisq(x * df1, df1, ncp, lower, log)
    return _odds_tail(x * df1 / df2, df1 / 2.0, df2 / 2.0, ncp, lower, log)


@kernel
def qnf(p: float, df1: float, df2: float, ncp: float, lower: int, log: int) -> float:
    if df1 <= 0.0 or df2 <= 0.0:
        return NAN
    if df2 > 1e8:
        return qnchisq(p, df1, ncp, lower, log) / df1
    return _odds_quantile((df1 + ncp) / df2, p, df1 / 2.0, df2 / 2.0, ncp, lower, log) * df2 / df1


@kernel
def _t_series(t: float, df: float, ncp: float) -> float:
    """The probability between 0 and t > 0, to twelve decimals (Lenth, 1989: AS 243)."""
    x, y = t * t / (t * t + df), df / (t * t + df)
    a, b, square = 0.5, df / 2.0, ncp * ncp
    p = 0.5 * math.exp(-0.5 * square)
    q, remaining = 0.7978845608028654 * p * ncp, -0.5 * math.expm1(-0.5 * square)
    odd, odd_drop = beta_tail(x, y, a, b, 1, 0), binomial_term(a, b, x, y, 0) * b / (a + b)
    even, even_drop = -math.expm1(b * ln(y)), b * x * y**b
    total = p * odd + q * even
    for j in range(1, 1001):
        a += 1.0
        odd -= odd_drop
        even -= even_drop
        odd_drop *= x * (a + b - 1.0) / a
        even_drop *= x * (a + b - 0.5) / (a + 0.5)
        p *= square / (2 * j)
        q *= square / (2 * j + 1)
        total += p * odd + q * even
        remaining -= p
        if (remaining <= 0.0 and j > 1) or abs(2.0 * remaining * (odd - odd_drop)) < 1e-12:
            break
    return total


@kernel
def pnt(x: float, df: float, ncp: float, lower: int, log: int) -> float:
    if df <= 0.0:
        return NAN
    if x * x == INF:
        return tail(0.0 if x < 0.0 else 1.0, lower, log)
    if x < 0.0:
        x, ncp, lower = -x, -ncp, 1 - lower
    if df > 4e5 or ncp * ncp > 2042.0 * LOG_2:  # Abramowitz and Stegun, 26.7.10
        return pnorm(x * (1.0 - 0.25 / df), ncp, math.sqrt(1.0 + x * x / (2.0 * df)), lower, log)
    total = normal_tail(ncp, 0) + (_t_series(x, df, ncp) if x * x > 0.0 else 0.0)
    return tail(min(max(total, 0.0), 1.0), lower, log)


@kernel
def dnt(x: float, df: float, ncp: float, log: int) -> float:
    if df <= 0.0 or ncp == 0.0 or abs(x) == INF:
        return dt(x, df, log)
    if df > 1e8:
        return dnorm(x, ncp, 1.0, log)
    if abs(x) <= math.sqrt(df * EPSILON):
        return from_log(dt(0.0, df, 1) - 0.5 * ncp * ncp, log)
    gap = pnt(x * math.sqrt((df + 2.0) / df), df + 2.0, ncp, 1, 0) - pnt(x, df, ncp, 1, 0)
    return scaled(abs(df / x * gap), log)


_t_quantile = positive_quantile(pnt)


@kernel
def qnt(p: float, df: float, ncp: float, lower: int, log: int) -> float:
    guess = qnorm(p, ncp, 1.0, lower, log)
    if df <= 0.0 or ncp == 0.0:
        return qt(p, df, lower, log)
    if df == INF or not abs(guess) < INF:
        return guess
    if log_probability(p, lower, log) < normal_tail(ncp, 1):
        return -_t_quantile(-guess, p, df, -ncp, 0.0, 1 - lower, log)
    return _t_quantile(guess, p, df, ncp, 0.0, lower, log)
