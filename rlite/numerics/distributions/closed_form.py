"""The continuous families whose quantiles have a formula."""

from __future__ import annotations

import math

from rlite.numerics.distributions.elementary import (
    INF,
    NAN,
    from_log,
    ln,
    log_probability,
    log_tail,
    plain_probability,
    safe_exp,
    scaled,
    tail,
)
from rlite.numerics.kernels import kernel


@kernel
def dunif(x: float, low: float, high: float, log: int) -> float:
    if high <= low:
        return NAN
    if not low <= x <= high:
        return scaled(0.0, log)
    return 0.0 - math.log(high - low) if log else 1.0 / (high - low)


@kernel
def punif(x: float, low: float, high: float, lower: int, log: int) -> float:
    if not -INF < low <= high < INF:
        return NAN
    if x >= high or x <= low:
        return tail(1.0 if x >= high else 0.0, lower, log)
    return scaled((x - low if lower else high - x) / (high - low), log)


@kernel
def qunif(p: float, low: float, high: float, lower: int, log: int) -> float:
    return NAN if high < low else low + plain_probability(p, lower, log) * (high - low)


@kernel
def dexp(x: float, rate: float, log: int) -> float:
    if rate < 0.0 or rate == INF:
        return NAN
    if x < 0.0 or rate == 0.0:
        return scaled(0.0, log)
    scale = 1.0 / rate
    return -x / scale - math.log(scale) if log else math.exp(-x / scale) / scale


@kernel
def pexp(x: float, rate: float, lower: int, log: int) -> float:
    if rate < 0.0:
        return NAN
    return log_tail(-x * rate, 1 - lower, log) if x > 0.0 else tail(0.0, lower, log)


@kernel
def qexp(p: float, rate: float, lower: int, log: int) -> float:
    hazard = 0.0 - log_probability(p, 1 - lower, log)
    if rate < 0.0 or hazard == 0.0:
        return NAN if rate < 0.0 else 0.0
    return hazard * (1.0 / rate if rate else INF)


@kernel
def _power(x: float, y: float) -> float:
    return INF if y * ln(x) > 709.78 else x**y


@kernel
def dweibull(x: float, shape: float, scale: float, log: int) -> float:
    if shape <= 0.0 or scale <= 0.0:
        return NAN
    if x < 0.0 or x == INF:
        return scaled(0.0, log)
    if x == 0.0 and shape < 1.0:
        return INF
    part = _power(x / scale, shape - 1.0)
    hazard, rate = part * (x / scale), shape * part / scale
    if hazard == INF:
        return scaled(0.0, log)
    return ln(rate) - hazard if log else rate * math.exp(-hazard)


@kernel
def pweibull(x: float, shape: float, scale: float, lower: int, log: int) -> float:
    if shape <= 0.0 or scale <= 0.0:
        return NAN
    return pexp(_power(x / scale, shape) if x > 0.0 else 0.0, 1.0, lower, log)


@kernel
def qweibull(p: float, shape: float, scale: float, lower: int, log: int) -> float:
    if shape <= 0.0 or scale <= 0.0:
        return NAN
    return scale * _power(qexp(p, 1.0, lower, log), 1.0 / shape)


@kernel
def dlogis(x: float, location: float, scale: float, log: int) -> float:
    if scale <= 0.0:
        return NAN
    z = abs((x - location) / scale)
    e = math.exp(-z)
    below = scale * (1.0 + e) * (1.0 + e)
    return -(z + math.log(below)) if log else e / below


@kernel
def plogis(x: float, location: float, scale: float, lower: int, log: int) -> float:
    if scale <= 0.0:
        return NAN
    z = (location - x if lower else x - location) / scale
    if log:
        return 0.0 - (z + math.log1p(math.exp(-z)) if z > 18.0 else math.log1p(math.exp(z)))
    return 1.0 / (1.0 + safe_exp(z))


@kernel
def qlogis(p: float, location: float, scale: float, lower: int, log: int) -> float:
    if log or not 0.0 < p < 1.0:
        z = log_probability(p, lower, log) - log_probability(p, 1 - lower, log)
    else:
        z = math.log(p / (1.0 - p) if lower else (1.0 - p) / p)
    return z if abs(z) == INF else NAN if scale < 0.0 else location + scale * z


@kernel
def dcauchy(x: float, location: float, scale: float, log: int) -> float:
    if scale <= 0.0:
        return NAN
    z = (x - location) / scale
    below = math.pi * scale * (1.0 + z * z)
    return from_log(-math.log(below), 1) if log else 1.0 / below


@kernel
def pcauchy(x: float, location: float, scale: float, lower: int, log: int) -> float:
    if scale <= 0.0:
        return NAN
    z = (x - location if lower else location - x) / scale
    if abs(z) > 1.0:
        return tail(math.atan(1.0 / abs(z)) / math.pi, z < 0.0, log)
    return scaled(0.5 + math.atan(z) / math.pi, log)


@kernel
def qcauchy(p: float, location: float, scale: float, lower: int, log: int) -> float:
    below, above = plain_probability(p, lower, log), plain_probability(p, 1 - lower, log)
    if scale < 0.0 or below != below:
        return NAN
    outer = min(below, above)
    if scale == 0.0 or outer == 0.5:
        return location
    distance = scale if outer == 0.25 else scale / math.tan(math.pi * outer) if outer else INF
    return location + (distance if below > above else -distance)
