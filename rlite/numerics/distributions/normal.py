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
def _bell(z: float, grid: float, log: int) -> float:
    """exp(-z^2 / 2), with z split at a point of a grid so that the square is exact."""
    head = math.floor(z * grid) / grid if z < 1e9 else z
    first, second = -0.5 * head * head, -0.5 * ((z - head) * (z + head))
    return first + second if log else math.exp(first) * math.exp(second)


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
    return _DENSITY_AT_ZERO / sd * _bell(z, 65536.0, 0) if z < 40.0 else 0.0


# fmt: off
@kernel
def _central_area(z: float) -> float:
    """The probability between 0 and z, within the quartiles (Cody, 1969)."""
    s = z * z
    return z * ((((0.065682337918207449113 * s + 2.2352520354606839287) * s
        + 161.02823106855587881) * s + 1067.6894854603709582) * s + 18154.981253343561249
    ) / ((((s + 47.20258190468824187) * s + 976.09855173777669322) * s
        + 10260.932208618978205) * s + 45507.789335026729956)


@kernel
def _tail_over_bell(z: float) -> float:
    """The probability above z over exp(-z^2 / 2), past the upper quartile (Cody, 1969)."""
    if z <= 5.656854249492381:
        return ((((((((1.0765576773720192317e-8 * z + 0.39894151208813466764) * z
            + 8.8831497943883759412) * z + 93.506656132177855979) * z + 597.27027639480026226) * z
            + 2494.5375852903726711) * z + 6848.1904505362823326) * z + 11602.651437647350124) * z
            + 9842.7148383839780218
        ) / ((((((((z + 22.266688044328115691) * z + 235.38790178262499861) * z
            + 1519.377599407554805) * z + 6485.558298266760755) * z + 18615.571640885098091) * z
            + 34900.952721145977266) * z + 38912.003286093271411) * z + 19685.429676859990727)
    s = 1.0 / (z * z)
    return (_DENSITY_AT_ZERO - s * (((((0.02307344176494017303 * s + 0.21589853405795699) * s
        + 0.1274011611602473639) * s + 0.022235277870649807) * s + 0.001421619193227893466) * s
        + 2.9112874951168792e-5
    ) / (((((s + 1.28426009614491121) * s + 0.468238212480865118) * s
        + 0.0659881378689285515) * s + 0.00378239633202758244) * s + 7.29751555083966205e-5)) / z
# fmt: on


@kernel
def normal_tail(z: float, log: int) -> float:
    """The standard normal probability above z."""
    size = abs(z)
    if size <= 0.67448975:
        return scaled(0.5 - _central_area(z), log)
    if size == INF:
        return tail(0.0, z > 0.0, log)
    if log and z > 0.0:
        return _bell(z, 16.0, 1) + math.log(_tail_over_bell(z))
    small = _bell(size, 16.0, 0) * _tail_over_bell(size)
    if z > 0.0:
        return small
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
            z = math.sqrt(2.0 * (math.log(_tail_over_bell(z)) - log_p))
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
