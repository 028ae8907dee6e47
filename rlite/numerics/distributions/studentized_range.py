"""The studentized range, by the quadrature of Copenhaver and Holland (1988)."""

from __future__ import annotations

import math
from decimal import Decimal

from numpy.polynomial.legendre import leggauss

from rlite.numerics.distributions.elementary import (
    INF,
    LOG_2,
    LOG_SQRT_2PI,
    NAN,
    ln,
    plain_probability,
    stirling_error,
    tail,
)
from rlite.numerics.kernels import kernel


def _rule(count: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Gauss and Legendre's nodes and weights, polished to the last bit by Newton's method."""
    nodes, weights = [], []
    for x in map(Decimal, leggauss(count)[0].tolist()):
        for _ in range(2):
            before, value = Decimal(1), x
            for k in range(2, count + 1):
                before, value = value, ((2 * k - 1) * x * value - (k - 1) * before) / k
            slope = count * (x * value - before) / (x * x - 1)
            x -= value / slope
        nodes.append(float(x))
        weights.append(float(2 / ((1 - x * x) * slope * slope)))
    return tuple(nodes), tuple(weights)


_INNER_NODES, _INNER_WEIGHTS = _rule(12)
_OUTER_NODES, _OUTER_WEIGHTS = _rule(16)
_SQRT_HALF = 0.7071067811865476


@kernel
def _normal_range(w: float, ranges: float, means: float) -> float:
    """The probability that `ranges` ranges, each of `means` standard normals, are all below w."""
    start = w / 2.0
    if start >= 8.0:
        return 1.0
    total = math.erf(start * _SQRT_HALF) ** means
    pieces = 2 if w > 3.0 else 3
    half = (8.0 - start) / pieces / 2.0
    negligible = math.exp(-30.0 / (means - 1.0))
    for piece in range(pieces):
        for node in range(12):
            z = start + half * (2 * piece + 1 + _INNER_NODES[node])
            within = 0.5 * (math.erfc((z - w) * _SQRT_HALF) - math.erfc(z * _SQRT_HALF))
            if z * z <= 60.0 and within >= negligible:
                height = math.exp(-0.5 * z * z) * within ** (means - 1.0)
                total += _INNER_WEIGHTS[node] * half * means * 0.7978845608028654 * height
    return 0.0 if total <= math.exp(-30.0 / ranges) else min(total**ranges, 1.0)


@kernel
def ptukey(q: float, means: float, df: float, ranges: float, lower: int, log: int) -> float:
    if q <= 0.0:
        return tail(0.0, lower, log)
    if df < 2.0 or ranges < 1.0 or means < 2.0:
        return NAN
    if q == INF or df > 25000.0:
        return tail(_normal_range(q, ranges, means), lower, log)
    half = 1.0 if df <= 100.0 else 0.5 if df <= 800.0 else 0.25 if df <= 5000.0 else 0.125
    # The last bit of this term shows in tiny upper tails, and Stirling's formula rounds it as R does.
    shape = df / 2.0
    log_gamma = math.lgamma(shape)
    if shape > 10.0:
        log_gamma = LOG_SQRT_2PI + (shape - 0.5) * math.log(shape) - shape + stirling_error(shape)
    constant = df / 2.0 * math.log(df) - df * LOG_2 - log_gamma + math.log(half)
    total = 0.0
    for piece in range(1, 51):
        part = 0.0
        for node in range(16):
            u = half * (2 * piece - 1 + _OUTER_NODES[node])
            height = constant + (df / 2.0 - 1.0) * math.log(u) - u * df / 4.0
            if height >= -30.0:
                within = _normal_range(q * math.sqrt(u / 2.0), ranges, means)
                part += _OUTER_WEIGHTS[node] * math.exp(height) * within
        if piece * half >= 1.0 and part <= 1e-14:
            break
        total += part
    return tail(min(total, 1.0), lower, log)


@kernel
def _first_guess(p: float, means: float, df: float) -> float:
    """Algorithm AS 190.2, on the normal quantile of Odeh and Evans (1974)."""
    y = math.sqrt(-2.0 * math.log(0.5 - 0.5 * p))
    above = (((y * -0.453642210148e-4 - 0.204231210125) * y - 0.342242088547) * y - 1.0) * y
    below = (
        ((y * 0.38560700634e-2 + 0.103537752850) * y + 0.531103462366) * y + 0.588581570495
    ) * y
    t = y + (above + 0.322232421088) / (below + 0.993484626060e-1)
    if df < 120.0:
        t += (t + t * t * t) / df / 4.0
    q = 0.8832 - 0.2368 * t + (-1.214 / df + 1.208 * t / df if df < 120.0 else 0.0)
    return t * (q * ln(means - 1.0) + 1.4142)


@kernel
def qtukey(p: float, means: float, df: float, ranges: float, lower: int, log: int) -> float:
    """By the secant method, which like R's stops at four decimals."""
    p = plain_probability(p, lower, log)
    if df < 2.0 or ranges < 1.0 or means < 2.0 or p != p:
        return NAN
    if p in (0.0, 1.0):
        return INF if p else 0.0
    old = _first_guess(p, means, df)
    at_old = ptukey(old, means, df, ranges, 1, 0) - p
    x = old - 1.0 if at_old > 0.0 and old > 1.0 else old + 1.0
    for _ in range(50):
        at_x = ptukey(x, means, df, ranges, 1, 0) - p
        if at_x == at_old:
            return NAN
        old, at_old, x = x, at_x, max(x - at_x * (x - old) / (at_x - at_old), 0.0)
        if abs(x - old) < 1e-4:
            break
    return x
