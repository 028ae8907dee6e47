"""The normal and log-normal families."""

from __future__ import annotations

import math

from rlite.numerics.distributions.elementary import (
    INF,
    LOG_SQRT_2PI,
    NAN,
    ln,
    log_probability,
    plain_probability,
    safe_exp,
    scaled,
    tail,
)
from rlite.numerics.kernels import kernel

_DENSITY_AT_ZERO = 0.3989422804014327
_SQRT_HALF = 0.7071067811865476


@kernel
def _bell(z: float) -> float:
    """exp(-z^2 / 2), with z split so that its square is exact."""
    head = math.floor(z * 65536.0) / 65536.0
    return math.exp(-0.5 * head * head) * math.exp(-0.5 * (z - head) * (z + head))


@kernel
def dnorm(x: float, mean: float, sd: float, log: int) -> float:
    if sd < 0.0 or (abs(x) == INF and x == mean):
        return NAN
    if sd == 0.0 or sd == INF:
        return INF if x == mean and sd == 0.0 else scaled(0.0, log)
    z = abs((x - mean) / sd)
    if log:
        return -(LOG_SQRT_2PI + 0.5 * z * z + math.log(sd))
    if z < 5.0:
        return _DENSITY_AT_ZERO * math.exp(-0.5 * z * z) / sd
    return _DENSITY_AT_ZERO / sd * _bell(z) if z < 40.0 else 0.0


@kernel
def mills_ratio(z: float) -> float:
    """The upper tail over the density, by Laplace's continued fraction, for z of 5 or more."""
    fraction = z
    for depth in range(int(6.0 + 130.0 / z), 0, -1):
        fraction = z + depth / fraction
    return 1.0 / fraction


@kernel
def normal_tail(z: float, log: int) -> float:
    """The standard normal probability above z."""
    size = abs(z)
    if size < 5.0:
        small = 0.5 * math.erfc(size * _SQRT_HALF)
    elif log and z > 0.0:
        return -0.5 * z * z - LOG_SQRT_2PI + ln(mills_ratio(z))
    else:
        small = _DENSITY_AT_ZERO * mills_ratio(size) * _bell(size) if size < 38.4674 else 0.0
    if z > 0.0:
        return math.log(small) if log else small
    return math.log1p(-small) + 0.0 if log else 1.0 - small


@kernel
def pnorm(x: float, mean: float, sd: float, lower: int, log: int) -> float:
    if sd < 0.0 or (abs(x) == INF and x == mean):
        return NAN
    if sd == 0.0 or abs(x - mean) == INF:
        return tail(0.0 if x < mean else 1.0, lower, log)
    z = (x - mean) / sd
    return normal_tail(-z if lower else z, log)


# fmt: off
@kernel
def central_quantile(q: float) -> float:
    """The quantile at 1/2 + q, for |q| up to 0.425 (Wichura, 1988: algorithm AS 241)."""
    r = 0.180625 - q * q
    return q * (((((((r * 2509.0809287301226727 + 33430.575583588128105) * r
        + 67265.770927008700853) * r + 45921.953931549871457) * r + 13731.693765509461125) * r
        + 1971.5909503065514427) * r + 133.14166789178437745) * r + 3.387132872796366608
    ) / (((((((r * 5226.495278852854561 + 28729.085735721942674) * r
        + 39307.89580009271061) * r + 21213.794301586595867) * r + 5394.1960214247511077) * r
        + 687.1870074920579083) * r + 42.313330701600911252) * r + 1.0)


@kernel
def _outer_quantile(log_p: float) -> float:
    """The point above which the probability is exp(log_p), below 0.075 (AS 241)."""
    r = math.sqrt(-log_p)
    if r <= 5.0:
        r -= 1.6
        return (((((((r * 7.7454501427834140764e-4 + 0.0227238449892691845833) * r
            + 0.24178072517745061177) * r + 1.27045825245236838258) * r
            + 3.64784832476320460504) * r + 5.7694972214606914055) * r
            + 4.6303378461565452959) * r + 1.42343711074968357734
        ) / (((((((r * 1.05075007164441684324e-9 + 5.475938084995344946e-4) * r
            + 0.0151986665636164571966) * r + 0.14810397642748007459) * r
            + 0.68976733498510000455) * r + 1.6763848301838038494) * r
            + 2.05319162663775882187) * r + 1.0)
    if r <= 27.0:
        r -= 5.0
        return (((((((r * 2.01033439929228813265e-7 + 2.71155556874348757815e-5) * r
            + 0.0012426609473880784386) * r + 0.026532189526576123093) * r
            + 0.29656057182850489123) * r + 1.7848265399172913358) * r
            + 5.4637849111641143699) * r + 6.6579046435011037772
        ) / (((((((r * 2.04426310338993978564e-15 + 1.4215117583164458887e-7) * r
            + 1.8463183175100546818e-5) * r + 7.868691311456132591e-4) * r
            + 0.0148753612908506148525) * r + 0.13692988092273580531) * r
            + 0.59983220655588793769) * r + 1.0)
    z = r / _SQRT_HALF
    if r < 1e9:
        for _ in range(6):  # past the range of the approximation, iterate on the tail's own form
            z = math.sqrt(2.0 * (math.log(mills_ratio(z)) - LOG_SQRT_2PI - log_p))
    return z
# fmt: on


@kernel
def standard_quantile(p: float) -> float:
    """The standard normal quantile, for p strictly between 0 and 1."""
    q = p - 0.5
    if abs(q) <= 0.425:
        return central_quantile(q)
    return math.copysign(_outer_quantile(math.log(min(p, 0.5 - p + 0.5))), q)


@kernel
def qnorm(p: float, mean: float, sd: float, lower: int, log: int) -> float:
    q = plain_probability(p, lower, log) - 0.5
    if q != q:
        return NAN
    if abs(q) <= 0.425:
        z = central_quantile(q)
    else:
        z = math.copysign(_outer_quantile(log_probability(p, (q < 0.0) == (lower != 0), log)), q)
        if abs(z) == INF:
            return z
    return NAN if sd < 0.0 else mean + sd * z


@kernel
def dlnorm(x: float, meanlog: float, sdlog: float, log: int) -> float:
    if sdlog < 0.0:
        return NAN
    if x <= 0.0:
        return scaled(0.0, log)
    density = dnorm(math.log(x), meanlog, sdlog, log)
    return density - math.log(x) if log else density / x


@kernel
def plnorm(x: float, meanlog: float, sdlog: float, lower: int, log: int) -> float:
    if x <= 0.0 and sdlog >= 0.0:
        return tail(0.0, lower, log)
    return pnorm(ln(x), meanlog, sdlog, lower, log)


@kernel
def qlnorm(p: float, meanlog: float, sdlog: float, lower: int, log: int) -> float:
    return safe_exp(qnorm(p, meanlog, sdlog, lower, log))
