"""The incomplete gamma and beta ratios, in either tail and on the log scale."""

from __future__ import annotations

import math

from rlite.numerics.distributions.elementary import (
    EPSILON,
    INF,
    LOG_SQRT_2PI,
    binomial_term,
    deviance,
    ln,
    log_tail,
    poisson_term,
    tail,
)
from rlite.numerics.distributions.normal import normal_tail
from rlite.numerics.kernels import kernel


@kernel
def _small_gamma(x: float, a: float) -> float:
    """The log of the lower tail for small x and a, exact enough to give its complement."""
    term, total, n = 1.0, 0.0, 0.0
    while abs(term) > 1e-18 * abs(total):
        n += 1.0
        term *= -x / n
        total += term / (a + n)
    if a < 1e-3:
        series = 0.8224670334241132 - (0.40068563438653143 - 0.27058080842778454 * a) * a
        log_factorial = (series * a - 0.5772156649015329) * a
    else:
        log_factorial = math.log(math.gamma(1.0 + a))
    return a * math.log(x) - log_factorial + math.log1p(a * total)


@kernel
def _large_gamma(x: float, a: float) -> float:
    """The log of the tail on the side of x, by Temme's (1979) uniform expansion."""
    z = math.sqrt(2.0 * deviance(a, x))
    sign = 1.0 if x >= a else -1.0
    eta = sign * z / math.sqrt(a)
    c0 = (
        1 / 864
        + (1 / 2835 + (-139 / 777600 + (1 / 25515 - 571 / 261273600 * eta) * eta) * eta) * eta
    )
    c0 = -1 / 3 + (1 / 12 + (-2 / 135 + c0 * eta) * eta) * eta
    c1 = -1 / 540 + (-1 / 288 + (1 / 378 - 77 / 77760 * eta) * eta) * eta
    c2 = 25 / 6048 - 139 / 51840 * eta
    leading = normal_tail(z, 1)
    hazard = math.exp(-0.5 * z * z - LOG_SQRT_2PI - leading) if z < 1e4 else z
    return leading + math.log1p(sign * hazard * (c0 + (c1 + c2 / a) / a) / math.sqrt(a))


@kernel
def gamma_tail(x: float, a: float, lower: int, log: int) -> float:
    if x <= 0.0 or x == INF or a == 0.0 or a == INF:
        return tail(0.0 if x <= 0.0 or (a == INF and x < INF) else 1.0, lower, log)
    if x < 1.0 and a < 1.0:
        return log_tail(_small_gamma(x, a), lower, log)
    same = (x < a) == (lower != 0)
    if a > 2e4 and abs(x - a) < 0.05 * a:
        return log_tail(_large_gamma(x, a), same, log)
    if x < a:
        term, factor, n = 1.0, 1.0, a
        while term > 1e-17 * factor:
            n += 1.0
            term *= x / n
            factor += term
    else:  # Legendre's continued fraction, by Lentz's method
        b = x + 1.0 - a
        fraction, c, d = b, b, 0.0
        for step in range(1, 10000):
            b += 2.0
            d = 1.0 / (b + step * ((a - step) * d))
            c = b + step * ((a - step) / c)
            fraction *= c * d
            if abs(c * d - 1.0) <= EPSILON:
                break
        factor = a / fraction
    if log and same:
        return poisson_term(a, x, 1) + ln(factor)
    p = poisson_term(a, x, 0) * factor
    return tail(p, same, log) if same or log else 1.0 - p


@kernel
def _beta_fraction(x: float, y: float, a: float, b: float) -> float:
    """The continued fraction of DiDonato and Morris (1992), which is safe for x near 1."""
    gap = a * y - b * x + 1.0
    fraction = c = a / (a + 1.0) * gap
    d = 0.0
    for m in range(1, 1000000):
        width = a + (2.0 * m - 1.0)
        part = m * ((b - m) * x) / width
        above = (a + (m - 1.0)) / width * ((a + b + (m - 1.0)) * x) * part
        below = m + part + (a + m) / (width + 2.0) * (gap + m * (1.0 + y))
        d = 1.0 / (below + above * d)
        c = below + above / c
        fraction *= c * d
        if not abs(c * d - 1.0) > EPSILON:
            break
    return fraction


@kernel
def beta_tail(x: float, y: float, a: float, b: float, lower: int, log: int) -> float:
    """The incomplete beta ratio at x, where y = 1 - x."""
    if x <= 0.0 or y <= 0.0:
        return tail(0.0 if x <= 0.0 else 1.0, lower, log)
    if min(a, b) == 0.0 or max(a, b) == INF:  # all mass lies at 0, 1/2 or 1
        if a == b:
            return tail(0.5 if a == 0.0 else 0.0 if x < 0.5 else 1.0, lower, log)
        return tail(1.0 if a < b else 0.0, lower, log)
    same = lower != 0
    if x * (b + 1.0) > y * (a + 1.0):
        x, y, a, b, same = y, x, b, a, not same
    factor = a * (b / (a + b)) / _beta_fraction(x, y, a, b)
    if log and same:
        return binomial_term(a, b, x, y, 1) + ln(factor)
    return tail(min(binomial_term(a, b, x, y, 0) * factor, 1.0), same, log)
