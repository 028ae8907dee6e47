"""The families that stand on the incomplete gamma and beta ratios."""

from __future__ import annotations

import math

from rlite.numerics.distributions.elementary import (
    INF,
    LOG_2,
    LOG_SQRT_2PI,
    NAN,
    binomial_term,
    from_log,
    ln,
    log_probability,
    log_tail,
    plain_probability,
    poisson_term,
    scaled,
    stirling_error,
    tail,
)
from rlite.numerics.distributions.incomplete import beta_tail, gamma_tail
from rlite.numerics.distributions.inversion import positive_quantile
from rlite.numerics.distributions.normal import dnorm, normal_tail, qnorm
from rlite.numerics.kernels import kernel


@kernel
def dgamma(x: float, shape: float, scale: float, log: int) -> float:
    if shape < 0.0 or scale <= 0.0:
        return NAN
    if x == 0.0 and shape <= 1.0:
        return INF if shape < 1.0 else scaled(1.0 / scale, log)
    if x <= 0.0 or shape == 0.0 or x == INF:
        return scaled(0.0, log)
    if shape < 1.0:
        term = poisson_term(shape, x / scale, log)
        return term + math.log(shape) - math.log(x) if log else term * shape / x
    term = poisson_term(shape - 1.0, x / scale, log)
    return term - math.log(scale) if log else term / scale


@kernel
def pgamma(x: float, shape: float, scale: float, lower: int, log: int) -> float:
    if shape < 0.0 or scale <= 0.0 or (x == INF and scale == INF):
        return NAN
    return gamma_tail(x / scale, shape, lower, log)


_gamma_quantile = positive_quantile(gamma_tail)


@kernel
def qgamma(p: float, shape: float, scale: float, lower: int, log: int) -> float:
    z = qnorm(p, 0.0, 1.0, lower, log)
    if not abs(z) < INF:
        return 0.0 if z < 0.0 else z
    if shape <= 0.0 or scale < 0.0 or shape == INF:
        return NAN if shape < 0.0 or scale < 0.0 else shape
    root = 1.0 - 1.0 / (9.0 * shape) + z / (3.0 * math.sqrt(shape))  # Wilson and Hilferty
    return scale * _gamma_quantile(shape * root * root * root, p, shape, 0.0, 0.0, lower, log)


@kernel
def dchisq(x: float, df: float, log: int) -> float:
    return dgamma(x, df / 2.0, 2.0, log)


@kernel
def pchisq(x: float, df: float, lower: int, log: int) -> float:
    return pgamma(x, df / 2.0, 2.0, lower, log)


@kernel
def qchisq(p: float, df: float, lower: int, log: int) -> float:
    return qgamma(p, df / 2.0, 2.0, lower, log)


@kernel
def beta_density(x: float, y: float, a: float, b: float, log: int) -> float:
    """The density at x, strictly between 0 and 1, where y = 1 - x."""
    term, factor = binomial_term(a, b, x, y, log), a * (b / (a + b))
    if log or term < 1e-290:
        return from_log(binomial_term(a, b, x, y, 1) + ln(factor) - ln(x) - ln(y), log)
    return term * factor / x / y


@kernel
def dbeta(x: float, a: float, b: float, log: int) -> float:
    if a < 0.0 or b < 0.0:
        return NAN
    if x < 0.0 or x > 1.0:
        return scaled(0.0, log)
    if min(a, b) == 0.0 or max(a, b) == INF:
        if a == b:
            return INF if (x in (0.0, 1.0) if a == 0.0 else x == 0.5) else scaled(0.0, log)
        return INF if x == (0.0 if a < b else 1.0) else scaled(0.0, log)
    if x == 0.0 or x == 1.0:
        near, far = (a, b) if x == 0.0 else (b, a)
        return INF if near < 1.0 else scaled(far if near == 1.0 else 0.0, log)
    if a == 1.0 and b == 1.0:
        return scaled(1.0, log)
    return beta_density(x, 1.0 - x, a, b, log)


@kernel
def pbeta(x: float, a: float, b: float, lower: int, log: int) -> float:
    return NAN if a < 0.0 or b < 0.0 else beta_tail(x, 1.0 - x, a, b, lower, log)


@kernel
def _odds_tail(odds: float, a: float, b: float, lower: int, log: int) -> float:
    """The beta distribution in terms of x / (1 - x), which resolves both of its ends."""
    if odds <= 0.0 or odds == INF:
        return tail(0.0 if odds <= 0.0 else 1.0, lower, log)
    return beta_tail(odds / (1.0 + odds), 1.0 / (1.0 + odds), a, b, lower, log)


_odds_root = positive_quantile(_odds_tail)


@kernel
def _odds_quantile(p: float, a: float, b: float, lower: int, log: int) -> float:
    spread = qnorm(p, 0.0, 1.0, lower, log) * math.sqrt(1.0 / a + 1.0 / b)
    guess = a / b * math.exp(spread) if abs(spread) < 50.0 else 1.0
    return _odds_root(guess, p, a, b, 0.0, lower, log)


@kernel
def qbeta(p: float, a: float, b: float, lower: int, log: int) -> float:
    below = plain_probability(p, lower, log)
    if a < 0.0 or b < 0.0 or below != below:
        return NAN
    if min(a, b) == 0.0 or max(a, b) == INF:
        if below in (0.0, 1.0):
            return below
        if a == b:
            return 0.5 if a == INF or below == 0.5 else 0.0 if below < 0.5 else 1.0
        return 0.0 if a < b else 1.0
    if a == b and below == 0.5:
        return 0.5
    odds = _odds_quantile(p, a, b, lower, log)
    return 1.0 if odds == INF else odds / (1.0 + odds)


@kernel
def df(x: float, df1: float, df2: float, log: int) -> float:
    if df1 <= 0.0 or df2 <= 0.0:
        return NAN
    if x == 0.0 and df1 <= 2.0:
        return INF if df1 < 2.0 else scaled(1.0, log)
    if x <= 0.0 or x == INF:
        return scaled(0.0, log)
    if df2 == INF:
        return dnorm(x, 1.0, 0.0, log) if df1 == INF else dgamma(x, df1 / 2.0, 2.0 / df1, log)
    if df1 == INF:
        return from_log(dgamma(1.0 / x, df2 / 2.0, 2.0 / df2, 1) - 2.0 * math.log(x), log)
    a, b, total = df1 / 2.0, df2 / 2.0, df2 + df1 * x
    term = binomial_term(a, b, df1 * x / total, df2 / total, 1)
    return from_log(term + ln(a * (b / (a + b))) - math.log(x), log)


@kernel
def pf(x: float, df1: float, df2: float, lower: int, log: int) -> float:
    if df1 <= 0.0 or df2 <= 0.0:
        return NAN
    if x <= 0.0 or x == INF:
        return tail(0.0 if x <= 0.0 else 1.0, lower, log)
    if df1 == INF and df2 == INF:
        return tail(0.0 if x < 1.0 else 0.5 if x == 1.0 else 1.0, lower, log)
    if df2 == INF:
        return pchisq(x * df1, df1, lower, log)
    if df1 == INF:
        return pchisq(df2 / x, df2, 1 - lower, log)
    return _odds_tail(x * df1 / df2, df1 / 2.0, df2 / 2.0, lower, log)


@kernel
def qf(p: float, df1: float, df2: float, lower: int, log: int) -> float:
    z = qnorm(p, 0.0, 1.0, lower, log)
    if df1 <= 0.0 or df2 <= 0.0 or not abs(z) < INF:
        return NAN if df1 <= 0.0 or df2 <= 0.0 else 0.0 if z < 0.0 else z
    # As in R, very many degrees of freedom count as infinitely many.
    if df1 <= df2 and df2 > 4e5:
        return 1.0 if df1 == INF else qchisq(p, df1, lower, log) / df1
    if df1 > 4e5:
        below = qchisq(p, df2, 1 - lower, log)
        return df2 / below if below > 0.0 else INF
    return _odds_quantile(p, df1 / 2.0, df2 / 2.0, lower, log) * (df2 / df1)


@kernel
def _t_log_constant(df: float) -> float:
    half = df / 2.0
    stirling = stirling_error(half + 0.5) - stirling_error(half)
    return stirling + half * math.log1p(1.0 / df) - 0.5 - LOG_SQRT_2PI


@kernel
def dt(x: float, df: float, log: int) -> float:
    if df <= 0.0:
        return NAN
    if df == INF or abs(x) == INF:
        return dnorm(x, 0.0, 1.0, log)
    ratio = x * x / df
    decay = math.log1p(ratio) if ratio < 1e100 else 2.0 * math.log(abs(x)) - math.log(df)
    return from_log(_t_log_constant(df) - (df + 1.0) / 2.0 * decay, log)


@kernel
def _absolute_t_tail(x: float, df: float, lower: int, log: int) -> float:
    ratio = x * x / df
    if ratio < 1e100:
        return _odds_tail(ratio, 0.5, df / 2.0, lower, log)
    return log_tail(dt(x, df, 1) + math.log(x) - math.log(df) + LOG_2, 1 - lower, log)


@kernel
def pt(x: float, df: float, lower: int, log: int) -> float:
    if df <= 0.0:
        return NAN
    if df == INF or abs(x) == INF:
        return normal_tail(-x if lower else x, log)
    outer = (x < 0.0) == (lower != 0)
    if outer and log:
        return _absolute_t_tail(abs(x), df, 0, 1) - LOG_2
    return tail(0.5 * _absolute_t_tail(abs(x), df, 0, 0), outer, log)


_absolute_t_quantile = positive_quantile(_absolute_t_tail)


@kernel
def qt(p: float, df: float, lower: int, log: int) -> float:
    z = qnorm(p, 0.0, 1.0, lower, log)
    if df <= 0.0:
        return z if abs(z) == INF else NAN
    if df > 1e20 or z == 0.0 or not abs(z) < INF:
        return z
    outer = (z < 0.0) == (lower != 0)
    both = log_probability(p, outer, log) + LOG_2 if log else 2.0 * plain_probability(p, outer, 0)
    guess = abs(z) * (1.0 + (z * z + 1.0) / (4.0 * df))
    return math.copysign(_absolute_t_quantile(guess, both, df, 0.0, 0.0, 0, log), z)
