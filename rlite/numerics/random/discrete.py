"""One draw from each discrete family. Invalid parameters give NaN and leave the stream alone."""

from __future__ import annotations

import math
from typing import Any

from rlite.numerics.distributions.discrete import qbinom, qhyper
from rlite.numerics.distributions.elementary import INF, NAN, ln, nearest, round_down, safe_exp
from rlite.numerics.kernels import UInt32s, kernel
from rlite.numerics.random.continuous import exponential, normal, rchisq, rgamma
from rlite.numerics.random.generators import uniform

_MAX_INT = 2147483647.0
NEAR_MODE = 20  # binomial candidates this close to the mode are judged by their exact mass
LARGEST_BY_INVERSION = 35  # of Poisson counts


@kernel
def _binomial_by_inversion(state: UInt32s, n: float, p: float) -> float:
    q = 1.0 - p
    odds = p / q
    first, power, exponent = 1.0, q, int(n)
    while exponent:
        if exponent & 1:
            first *= power
        power *= power
        exponent >>= 1
    while True:
        u, mass, count = uniform(state), first, 0.0
        while u >= mass and count <= 110.0:
            u -= mass
            count += 1.0
            mass *= odds * (n + 1.0) / count - odds
        if u < mass:
            return count


@kernel
def _stirling_remainder(x: float) -> float:
    square = x * x
    series = 13860.0 - (462.0 - (132.0 - (99.0 - 140.0 / square) / square) / square) / square
    return series / x / 166320.0


@kernel
def mass_ratio(x: float, mode: float, n: float, p: float) -> float:
    """The binomial mass at x, relative to that at the mode."""
    odds, above, below = p / (1.0 - p), 1.0, 1.0
    for count in range(int(min(x, mode)) + 1, int(max(x, mode)) + 1):
        above *= odds * (n + 1.0 - count)
        below *= count
        if below > 1e100:
            above, below = above / below, 1.0
    return above / below if x > mode else below / above


@kernel
def binomial_accepts(v: float, x: float, mode: float, n: float, p: float) -> int:
    """Whether v lies under `mass_ratio`; far from the mode, bounds on that decide."""
    if v == 0.0 or v == INF or not 0.0 <= x <= n:
        return v == 0.0
    q = 1.0 - p
    variance, distance = n * p * q, abs(x - mode)
    if distance <= NEAR_MODE or distance >= variance / 2.0 - 1.0:
        return v <= mass_ratio(x, mode, n, p)
    error = (distance * (distance / 3.0 + 0.625) + 0.1666666666666) / variance + 0.5
    error *= distance / variance
    estimate, log_v = -distance * distance / (2.0 * variance), ln(v)
    if abs(log_v - estimate) > error:
        return log_v < estimate
    x1, f1, z, w = x + 1.0, mode + 1.0, n + 1.0 - mode, n - x + 1.0
    bound = (mode + 0.5) * math.log(f1 / x1) + (n - mode + 0.5) * math.log(z / w)
    bound += (x - mode) * math.log(w * p / (x1 * q))
    bound += _stirling_remainder(f1) + _stirling_remainder(z)
    return log_v <= bound + _stirling_remainder(x1) + _stirling_remainder(w)


@kernel
def binomial_hat(n: float, p: float) -> Any:
    """The hat of algorithm BTPE (Kachitvichyanukul and Schmeiser, 1988), the mode first."""
    q, peak = 1.0 - p, n * p + p
    mode = float(int(peak))
    triangle = int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    middle = mode + 0.5
    left, right = middle - triangle, middle + triangle
    c = 0.134 + 20.5 / (15.3 + mode)
    a, b = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = a * (1.0 + 0.5 * a), b * (1.0 + 0.5 * b)
    body = triangle * (1.0 + c + c)
    with_left = body + c / left_rate
    area = with_left + c / right_rate
    return mode, triangle, c, body, with_left, area, left_rate, right_rate


@kernel
def binomial_candidate(state: UInt32s, hat: Any) -> Any:
    """A count, and a height under the hat: zero if surely accepted, infinite if surely not."""
    mode, triangle, c, body, with_left, area, left_rate, right_rate = hat
    middle = mode + 0.5
    u, v = uniform(state) * area, uniform(state)
    if u > with_left:
        x = middle + triangle - math.log(v) / right_rate
        return float(int(x)), v * (u - with_left) * right_rate
    if u > body:
        x = middle - triangle + math.log(v) / left_rate
        return float(int(x)), v * (u - body) * left_rate
    x = middle - triangle + (u - triangle) / c
    height = v * c + 1.0 - abs(middle - x) / triangle
    height = height if (height > 0.0) & (height <= 1.0) else INF
    inside = u <= triangle
    return float(int(middle - triangle * v + u if inside else x)), 0.0 if inside else height


@kernel
def _binomial_by_rejection(state: UInt32s, n: float, p: float) -> float:
    hat = binomial_hat(n, p)
    while True:
        x, height = binomial_candidate(state, hat)
        if binomial_accepts(height, x, hat[0], n, p):
            return x


@kernel
def rbinom(state: UInt32s, size: float, prob: float) -> float:
    if not (0.0 <= size < INF and 0.0 <= prob <= 1.0) or size != round_down(size):
        return NAN
    if size == 0.0 or prob == 0.0 or prob == 1.0:
        return size * prob
    if size >= _MAX_INT:
        return qbinom(uniform(state), size, prob, 0, 0)
    p = min(prob, 1.0 - prob)
    if size * p < 30.0:
        count = _binomial_by_inversion(state, size, p)
    else:
        count = _binomial_by_rejection(state, size, p)
    return size - count if prob > 0.5 else count


@kernel
def _poisson_by_inversion(state: UInt32s, mean: float) -> float:
    first = math.exp(-mean)
    while True:
        u, mass, total, count = uniform(state), first, first, 0.0
        while u > total and count < LARGEST_BY_INVERSION:
            count += 1.0
            mass *= mean / count
            total += mass
        if u <= total:
            return count


@kernel
def _poisson_excess(k: float, mean: float, shift: float, over_normal: int) -> float:
    """The Poisson mass at k less the discrete normal one, or their ratio, times exp(shift)."""
    s, gap = math.sqrt(mean), mean - k
    if k < 10.0:
        px, py = -mean, mean**k / math.gamma(k + 1.0)
    else:
        delta = 1.0 / 12.0 / k
        delta -= 4.8 * delta * delta * delta
        v = gap / k
        if abs(v) <= 0.25:
            series = ((0.125006 * v - 0.1384794) * v + 0.1421878) * v - 0.1661269
            series = (((series * v + 0.2000118) * v - 0.2500068) * v + 0.3333333) * v - 0.5
            px = k * v * v * series - delta
        else:
            px = k * math.log(1.0 + v) - gap - delta
        py = 0.3989422804014327 / math.sqrt(k)
    b1 = 1.0 / 24.0 / mean
    b2 = 0.3 * b1 * b1
    c3 = b1 * b2 / 7.0
    c2, c1, c0 = b2 - 15.0 * c3, b1 - 6.0 * b2 + 45.0 * c3, 1.0 - b1 + 3.0 * b2 - 15.0 * c3
    x = ((0.5 - gap) / s) ** 2
    fx, fy = -0.5 * x, 0.3989422804014327 / s * (((c3 * x + c2) * x + c1) * x + c0)
    if over_normal:
        return py * safe_exp(px - fx) / fy
    return py * math.exp(px + shift) - fy * math.exp(fx + shift)


@kernel
def rpois(state: UInt32s, mean: float) -> float:
    """Algorithm PD of Ahrens and Dieter (1982)."""
    if not 0.0 < mean < INF:
        return 0.0 if mean == 0.0 else NAN
    if mean < 10.0:
        return _poisson_by_inversion(state, mean)
    s = math.sqrt(mean)
    k = round_down(mean + s * normal(state))
    if k >= round_down(mean - 1.1484):
        return k
    if k >= 0.0:
        u, gap = uniform(state), mean - k
        if 6.0 * mean * mean * u >= gap * gap * gap or 1.0 - u <= _poisson_excess(k, mean, 0.0, 1):
            return k
    while True:
        e = exponential(state)
        u = 2.0 * uniform(state) - 1.0
        t = 1.8 + (e if u >= 0.0 else -e)
        if t > -0.6744:
            k = round_down(mean + s * t)
            if 0.1069 / mean * abs(u) <= _poisson_excess(k, mean, e, 0):
                return k


@kernel
def rgeom(state: UInt32s, prob: float) -> float:
    if not 0.0 < prob <= 1.0:
        return NAN
    return rpois(state, exponential(state) * ((1.0 - prob) / prob))


@kernel
def rnbinom(state: UInt32s, size: float, prob: float) -> float:
    if not (size > 0.0 and 0.0 < prob <= 1.0):
        return NAN
    return rpois(state, rgamma(state, min(size, 8.988465674311579e307), (1.0 - prob) / prob))


@kernel
def rnbinom_mu(state: UInt32s, size: float, mu: float) -> float:
    if not (size > 0.0 and 0.0 <= mu < INF):
        return NAN
    size = min(size, 8.988465674311579e307)
    return rpois(state, rgamma(state, size, mu / size))


@kernel
def rnchisq(state: UInt32s, df: float, ncp: float) -> float:
    if not (df >= 0.0 and 0.0 <= ncp < INF):
        return NAN
    return rchisq(state, 2.0 * rpois(state, 0.5 * ncp)) + rgamma(state, df / 2.0, 2.0)


@kernel
def _log_ways(x: float, few: float, many: float, k: float) -> float:
    """The log of the product of factorials by which the hypergeometric mass at x is divided."""
    drawn = math.lgamma(x + 1.0) + math.lgamma(k - x + 1.0)
    return drawn + math.lgamma(few - x + 1.0) + math.lgamma(many - k + x + 1.0)


@kernel
def _hypergeometric_by_inversion(state: UInt32s, few: float, many: float, k: float) -> float:
    total, least = few + many, max(0.0, k - many)
    margins = math.lgamma(few + 1.0) + math.lgamma(many + 1.0) + math.lgamma(k + 1.0)
    margins += math.lgamma(total - k + 1.0) - math.lgamma(total + 1.0)
    first = math.exp(margins - _log_ways(least, few, many, k))
    while True:
        x, u, mass = least, uniform(state), first
        while u > mass > 0.0:
            u -= mass
            mass *= (few - x) * (k - x)
            x += 1.0
            mass = mass / x / (many - k + x)
        if mass > 0.0:
            return x


@kernel
def _hypergeometric_by_rejection(
    state: UInt32s, few: float, many: float, k: float, mode: float
) -> float:
    """Algorithm H2PE of Kachitvichyanukul and Schmeiser (1985)."""
    total = few + many
    sd = math.sqrt((total - k) * k * few * many / (total - 1.0) / total / total)
    half = int(1.5 * sd) + 0.5
    left, right = mode - half + 0.5, mode + half + 0.5
    at_mode = _log_ways(mode, few, many, k)
    left_height = math.exp(at_mode - _log_ways(left, few, many, k))
    right_height = math.exp(at_mode - _log_ways(right - 1.0, few, many, k))
    left_rate = -math.log(left * (many - k + left) / (few - left + 1.0) / (k - left + 1.0))
    right_rate = -math.log((few - right + 1.0) * (k - right + 1.0) / right / (many - k + right))
    body = half + half
    with_left = body + left_height / left_rate
    area = with_left + right_height / right_rate
    while True:
        u, v = uniform(state) * area, uniform(state)
        if u < body:
            x = left + u
        elif u <= with_left:
            x = left + math.log(v) / left_rate
            v = v * (u - body) * left_rate
        else:
            x = right - math.log(v) / right_rate
            v = v * (u - with_left) * right_rate
        x = float(int(x))
        if max(0.0, k - many) <= x <= min(few, k) and ln(v) <= at_mode - _log_ways(x, few, many, k):
            return x


@kernel
def rhyper(state: UInt32s, white: float, black: float, drawn: float) -> float:
    white, black, drawn = nearest(white), nearest(black), nearest(drawn)
    total = white + black
    if not (white >= 0.0 and black >= 0.0 and 0.0 <= drawn <= total < INF):
        return NAN
    if max(white, black, drawn) >= _MAX_INT:
        if drawn == 1.0:
            return rbinom(state, 1.0, white / total)
        return qhyper(uniform(state), white, black, drawn, 0, 0)
    few, many, k = min(white, black), max(white, black), min(drawn, total - drawn)
    mode, least = float(int((k + 1.0) * (few + 1.0) / (total + 2.0))), max(0.0, k - many)
    if least == min(few, k):
        x = least
    elif mode - least < 10.0:
        x = _hypergeometric_by_inversion(state, few, many, k)
    else:
        x = _hypergeometric_by_rejection(state, few, many, k, mode)
    if drawn + drawn >= total:
        return drawn - black + x if white > black else white - x
    return drawn - x if white > black else x
