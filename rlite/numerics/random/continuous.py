"""One draw from each continuous family. Invalid parameters give NaN and leave the stream alone."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.distributions.elementary import HUGE, INF, LOG_2, NAN, TINY, ln, safe_exp
from rlite.numerics.distributions.normal import standard_quantile
from rlite.numerics.kernels import UInt32s, kernel
from rlite.numerics.random.generators import BOX_MULLER, NORMAL_KIND, SPARE_NORMAL, uniform

FINE = 2.0**27
_LOG_4 = 1.3862944  # to the digits that Cheng gives, as are the constants of the other papers


@kernel
def runif(state: UInt32s, low: float, high: float) -> float:
    if not -INF < low <= high < INF:
        return NAN
    return low if low == high else low + (high - low) * uniform(state)


@kernel
def _box_muller(state: UInt32s) -> float:
    """Makes two draws at a time, and keeps the second as sign and exponent, and two words."""
    head = int(state[SPARE_NORMAL])
    if head:
        state[SPARE_NORMAL] = 0
        digits = state[SPARE_NORMAL + 1] * 4294967296.0 + state[SPARE_NORMAL + 2]
        return (-digits if head & 1 else digits) * 2.0 ** ((head >> 1) - 2000.0)
    angle = math.tau * uniform(state)
    radius = math.sqrt(-2.0 * math.log(uniform(state))) + 10.0 * TINY
    spare = radius * math.sin(angle)
    if spare != 0.0:
        exponent = math.floor(math.log2(abs(spare))) - 54
        bits = int(abs(spare) * 2.0 ** float(-exponent))
        state[SPARE_NORMAL] = 2 * (exponent + 2000) + (1 if spare < 0.0 else 0)
        state[SPARE_NORMAL + 1] = bits >> 32
        state[SPARE_NORMAL + 2] = bits & 0xFFFFFFFF
    return radius * math.cos(angle)


@kernel
def fine_uniform(state: UInt32s) -> float:
    """From two uniforms, since one has too few bits for the normal's tails."""
    coarse = int(FINE * uniform(state))
    return (coarse + uniform(state)) / FINE


@kernel
def normal(state: UInt32s) -> float:
    if state[NORMAL_KIND] == BOX_MULLER:
        return _box_muller(state)
    return standard_quantile(fine_uniform(state))


@kernel
def rnorm(state: UInt32s, mean: float, sd: float) -> float:
    if mean != mean or not 0.0 <= sd < INF:
        return NAN
    return mean if sd == 0.0 or abs(mean) == INF else mean + sd * normal(state)


@kernel
def rlnorm(state: UInt32s, meanlog: float, sdlog: float) -> float:
    return safe_exp(rnorm(state, meanlog, sdlog))


# By a uniform's first six bits: the factor that takes it past 1, and log 2 for each leading zero.
_LEADING_ZEROS = [6 - bits.bit_length() for bits in range(64)]
_DOUBLINGS = np.array([2.0 ** (zeros + 1) for zeros in _LEADING_ZEROS])
_WHOLE_PARTS = np.cumsum([0.0] + [LOG_2] * 6)[_LEADING_ZEROS]


@kernel
def exponential(state: UInt32s) -> float:
    """Algorithm SA of Ahrens and Dieter (1972)."""
    u = uniform(state)
    bits = int(64.0 * u)
    u *= float(_DOUBLINGS[bits])
    whole = float(_WHOLE_PARTS[bits])
    while u <= 1.0:
        u += u
        whole += LOG_2
    u -= 1.0
    if u <= LOG_2:
        return whole + u
    least = min(uniform(state), uniform(state))
    term, count = LOG_2 * LOG_2 / 2.0, 2.0
    bound = LOG_2 + term
    while u > bound and count < 16.0:
        least = min(least, uniform(state))
        count += 1.0
        term *= LOG_2 / count
        bound += term
    return whole + least * LOG_2


@kernel
def rexp(state: UInt32s, rate: float) -> float:
    if not rate > 0.0:
        return NAN
    return 0.0 if rate == INF else 1.0 / rate * exponential(state)


@kernel
def _small_shape_gamma(state: UInt32s, shape: float) -> float:
    """Algorithm GS of Ahrens and Dieter (1974)."""
    bound = 1.0 + 0.36787944117144233 * shape
    while True:
        p = bound * uniform(state)
        if p >= 1.0:
            x = -math.log((bound - p) / shape)
            if exponential(state) >= (1.0 - shape) * ln(x):
                return x
        else:
            x = math.exp(math.log(p) / shape)
            if exponential(state) >= x:
                return x


@kernel
def _gamma_log_quotient(t: float, s: float, s2: float, shape: float) -> float:
    r = 1.0 / shape
    q0 = ((2.424e-4 * r + 2.4511e-4) * r - 7.388e-5) * r + 0.00144121
    q0 = (((q0 * r + 0.00801191) * r + 0.02083148) * r + 0.04166669) * r
    v = t / (s + s)
    if abs(v) > 0.25:
        return q0 - s * t + 0.25 * t * t + (s2 + s2) * math.log(1.0 + v)
    series = ((0.1233795 * v - 0.1367177) * v + 0.1423657) * v - 0.1662921
    return q0 + 0.5 * t * t * (((series * v + 0.2000062) * v - 0.250003) * v + 0.3333333) * v


@kernel
def _large_shape_gamma(state: UInt32s, shape: float) -> float:
    """Algorithm GD of Ahrens and Dieter (1982)."""
    s2 = shape - 0.5
    s = math.sqrt(s2)
    t = normal(state)
    x = s + 0.5 * t
    if t >= 0.0:
        return x * x
    u = uniform(state)
    if (5.656854 - s * 12.0) * u <= t * t * t:
        return x * x
    if x > 0.0 and math.log(1.0 - u) <= _gamma_log_quotient(t, s, s2, shape):
        return x * x
    if shape <= 3.686:
        centre, spread, height = 0.463 + s + 0.178 * s2, 1.235, 0.195 / s - 0.079 + 0.16 * s
    elif shape <= 13.022:
        centre, spread, height = 1.654 + 0.0076 * s2, 1.68 / s + 0.275, 0.062 / s + 0.024
    else:
        centre, spread, height = 1.77, 0.75, 0.1515 / s
    while True:
        e = exponential(state)
        u = 2.0 * uniform(state) - 1.0
        t = centre - spread * e if u < 0.0 else centre + spread * e
        if t >= -0.71874483771719:
            q = _gamma_log_quotient(t, s, s2, shape)
            if q > 0.0 and height * abs(u) <= math.expm1(q) * math.exp(e - 0.5 * t * t):
                x = s + 0.5 * t
                return x * x


@kernel
def rgamma(state: UInt32s, shape: float, scale: float) -> float:
    if shape != shape or scale != scale:
        return NAN
    if shape <= 0.0 or scale <= 0.0:
        return 0.0 if shape == 0.0 or scale == 0.0 else NAN
    if shape == INF or scale == INF:
        return INF
    if shape < 1.0:
        return scale * _small_shape_gamma(state, shape)
    return scale * _large_shape_gamma(state, shape)


@kernel
def rgamma_rate(state: UInt32s, shape: float, rate: float) -> float:
    return rgamma(state, shape, INF if rate == 0.0 else 1.0 / rate)


@kernel
def _small_shape_odds(state: UInt32s, small: float, large: float) -> float:
    """Algorithm BC of Cheng (1978)."""
    total, beta, delta = small + large, 1.0 / small, 1.0 + large - small
    k1 = delta * (0.0138889 + 0.0416667 * small) / (large * beta - 0.777778)
    k2 = 0.25 + (0.5 + 0.25 / delta) * small
    while True:
        u1, u2 = uniform(state), uniform(state)
        if u1 < 0.5:
            z = u1 * (u1 * u2)
            if 0.25 * u2 + z - u1 * u2 >= k1:
                continue
        else:
            z = u1 * u1 * u2
            if z > 0.25 and z >= k2:
                continue
        v = beta * math.log(u1 / (1.0 - u1))
        w = min(large * safe_exp(v), HUGE)
        if u1 >= 0.5 and z <= 0.25:
            return w
        if total * (ln(total / (small + w)) + v) - _LOG_4 >= math.log(z):
            return w


@kernel
def _large_shape_odds(state: UInt32s, small: float, large: float) -> float:
    """Algorithm BB of Cheng (1978)."""
    total = small + large
    beta = math.sqrt((total - 2.0) / (2.0 * small * large - total))
    gamma = small + 1.0 / beta
    while True:
        u1, u2 = uniform(state), uniform(state)
        v = beta * math.log(u1 / (1.0 - u1))
        w = min(small * safe_exp(v), HUGE)
        z = u1 * u1 * u2
        r = gamma * v - _LOG_4
        s = small + r - w
        if s + 2.609438 >= 5.0 * z:
            return w
        t = math.log(z)
        if s > t or not r + total * ln(total / (large + w)) < t:
            return w


@kernel
def rbeta(state: UInt32s, a: float, b: float) -> float:
    if not (a >= 0.0 and b >= 0.0):
        return NAN
    small, large = min(a, b), max(a, b)
    if small == INF:
        return 0.5
    if large == 0.0:
        return 0.0 if uniform(state) < 0.5 else 1.0
    if small == 0.0 or large == INF:
        return 1.0 if a > b else 0.0
    if small <= 1.0:
        w = _small_shape_odds(state, small, large)
        return small / (small + w) if a == small else w / (small + w)
    w = _large_shape_odds(state, small, large)
    return w / (large + w) if a == small else large / (large + w)


@kernel
def rchisq(state: UInt32s, df: float) -> float:
    return rgamma(state, df / 2.0, 2.0) if 0.0 <= df < INF else NAN


@kernel
def rt(state: UInt32s, df: float) -> float:
    if not df > 0.0:
        return NAN
    z = normal(state)
    if df == INF:
        return z
    spread = math.sqrt(rchisq(state, df) / df)
    return z / spread if spread > 0.0 else z * INF


@kernel
def rf(state: UInt32s, df1: float, df2: float) -> float:
    if not (df1 > 0.0 and df2 > 0.0):
        return NAN
    above = rchisq(state, df1) / df1 if df1 < INF else 1.0
    below = rchisq(state, df2) / df2 if df2 < INF else 1.0
    return above / below if below > 0.0 else above * INF


@kernel
def rcauchy(state: UInt32s, location: float, scale: float) -> float:
    if location != location or not 0.0 <= scale < INF:
        return NAN
    if scale == 0.0 or abs(location) == INF:
        return location
    return location + scale * math.tan(math.pi * uniform(state))


@kernel
def rlogis(state: UInt32s, location: float, scale: float) -> float:
    if location != location or not abs(scale) < INF:
        return NAN
    if scale == 0.0 or abs(location) == INF:
        return location
    u = uniform(state)
    return location + scale * math.log(u / (1.0 - u))


@kernel
def rweibull(state: UInt32s, shape: float, scale: float) -> float:
    if not (0.0 < shape < INF and 0.0 < scale < INF):
        return 0.0 if scale == 0.0 else NAN
    e = -math.log(uniform(state))
    return INF if math.log(e) > 709.78 * shape else scale * e ** (1.0 / shape)
