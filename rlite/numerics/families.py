"""Links and response distributions of generalised linear models."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.checks import all_within, has_fractions
from rlite.numerics.design import Array
from rlite.numerics.distributions.normal import dnorm, pnorm, qnorm
from rlite.numerics.gamma_functions import LOG_GAMMA, of_arrays
from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.templates import run_unchecked

EPSILON = float(np.finfo(np.float64).eps)
_PROBIT_LIMIT = 8.125890664701906  # the normal quantile of EPSILON
_CAUCHIT_LIMIT = 1 / math.tan(math.pi * EPSILON)

LOGIT, PROBIT, CAUCHIT, CLOGLOG, IDENTITY, LOG, SQRT, INVERSE_SQUARE, INVERSE, POWER = range(10)
CONSTANT, PROPORTION, LINEAR, SQUARE, CUBE = range(5)  # how the variance goes with the mean
FOREIGN = -1  # a link or a distribution that R code supplies


@kernel
def _clipped(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


@kernel
def link_at(link: int, power: float, mu: float) -> float:
    if link == LOGIT:
        return math.log(mu / (1 - mu))
    if link == LOG:
        return math.log(mu)
    if link == IDENTITY or mu != mu:
        return mu
    if link == PROBIT:
        return qnorm(mu, 0.0, 1.0, 1, 0)
    if link == CAUCHIT:
        return 0.0 if mu == 0.5 else -1 / math.tan(math.pi * mu)
    if link == CLOGLOG:
        return math.log(-math.log(1 - mu))
    if link == SQRT:
        return math.sqrt(mu)
    if link == POWER:
        return mu ** (power)
    return 1 / mu if link == INVERSE else 1 / (mu * mu)


@kernel
def _odds(eta: float) -> float:
    return EPSILON if eta < -30 else 1 / EPSILON if eta > 30 else math.exp(eta)


@kernel
def mean_at(link: int, power: float, eta: float) -> float:
    if link == LOGIT:
        odds = _odds(eta)
        return odds / (1 + odds)
    if link == LOG:
        return _clipped(math.exp(eta), EPSILON, math.inf)
    if link == IDENTITY or eta != eta:
        return eta
    if link == PROBIT:
        return pnorm(_clipped(eta, -_PROBIT_LIMIT, _PROBIT_LIMIT), 0.0, 1.0, 1, 0)
    if link == CAUCHIT:
        return math.atan2(1.0, -_clipped(eta, -_CAUCHIT_LIMIT, _CAUCHIT_LIMIT)) / math.pi
    if link == CLOGLOG:
        return _clipped(-math.expm1(-math.exp(eta)), EPSILON, 1 - EPSILON)
    if link == SQRT:
        return eta * eta
    if link == POWER:
        return _clipped(eta ** (1 / power), EPSILON, math.inf)
    return 1 / eta if link == INVERSE else 1 / math.sqrt(eta)


@kernel
def slope_at(link: int, power: float, eta: float) -> float:
    """Of the mean against the linear predictor."""
    if link == LOGIT:
        odds = _odds(eta)
        return EPSILON if abs(eta) > 30 else odds / ((1 + odds) * (1 + odds))
    if link == IDENTITY:
        return 1.0
    if link == SQRT:
        return 2 * eta
    if link == INVERSE:
        return -1 / (eta * eta)
    if link == INVERSE_SQUARE:
        return -1 / (2 * eta ** (1.5))
    if link == LOG or eta != eta:
        slope = math.exp(eta)
    elif link == PROBIT:
        slope = dnorm(eta, 0.0, 1.0, 0)
    elif link == CAUCHIT:
        slope = 1 / (math.pi * (1 + eta * eta))
    elif link == CLOGLOG:
        rate = math.exp(min(eta, 700.0))
        slope = rate * math.exp(-rate)
    else:
        slope = eta ** (1 / power - 1) / power
    return _clipped(slope, EPSILON, math.inf)


@kernel
def variance_at(distribution: int, mu: float) -> float:
    if distribution == PROPORTION:
        return mu * (1 - mu)
    if distribution == CONSTANT:
        return 1.0
    return mu if distribution == LINEAR else mu * mu if distribution == SQUARE else mu * mu * mu


@kernel
def _relative_entropy(y: float, mu: float) -> float:
    return 0.0 if y == 0 else y * math.log(y / mu)


@kernel
def deviance_at(distribution: int, y: float, mu: float, weight: float) -> float:
    if distribution == PROPORTION:
        if y == 0 or y == 1:  # one logarithm, and no branch for the processor to guess
            return 2 * weight * math.log(1 / abs(1 - y - mu))
        return 2 * weight * (_relative_entropy(y, mu) + _relative_entropy(1 - y, 1 - mu))
    if distribution == LINEAR:
        return 2 * weight * (_relative_entropy(y, mu) - (y - mu))
    if distribution == SQUARE:
        found = -2 * weight * (math.log((1.0 if y == 0 else y) / mu) - (y - mu) / mu)
        return _clipped(found, 0.0, math.inf)
    squared = weight * ((y - mu) * (y - mu))
    return squared if distribution == CONSTANT else squared / (y * (mu * mu))


@kernel
def allows_predictor(link: int, eta: float) -> int:
    return link < SQRT or 0 < (abs(eta) if link == INVERSE else eta) < math.inf


@kernel
def allows_mean(distribution: int, mu: float) -> int:
    if not CONSTANT < distribution < CUBE:
        return 1
    return 0 < mu < (1.0 if distribution == PROPORTION else math.inf)


_LINKED, _MEAN, _SLOPE, _VARIANCE, _ALLOWS_PREDICTOR, _ALLOWS_MEAN = range(6)


@kernel
def _along(out: Floats, x: Floats, part: int, code: int, power: float) -> None:
    for at in range(len(x)):
        if part == _LINKED:
            out[at] = link_at(code, power, x[at])
        elif part == _MEAN:
            out[at] = mean_at(code, power, x[at])
        elif part == _SLOPE:
            out[at] = slope_at(code, power, x[at])
        elif part == _VARIANCE:
            out[at] = variance_at(code, x[at])
        elif part == _ALLOWS_PREDICTOR:
            out[at] = float(allows_predictor(code, x[at]))
        else:
            out[at] = float(allows_mean(code, x[at]))


def _each(part: int, code: int, power: float, x: Any) -> Array:
    x = np.asarray(x, np.float64)
    out = np.empty(x.shape)
    run_unchecked(_along, 3 * x.size, out.ravel(), x.ravel(), part, code, power)
    return out


def _every(part: int, code: int, x: Array) -> bool:
    return all_within(_each(part, code, 0.0, x), 1.0)


@kernel
def _fill_deviances(out: Floats, y: Floats, mu: Floats, weights: Floats, code: int) -> None:
    for at in range(len(out)):
        out[at] = deviance_at(code, y[at], mu[at], weights[at if len(weights) > 1 else 0])


def _deviances(code: int, y: Any, mu: Any, weights: Any) -> Array:
    y, mu, weights = (np.asarray(each, np.float64) for each in (y, mu, weights))
    if y.shape != mu.shape or weights.shape not in ((), y.shape):
        y, mu, weights = np.broadcast_arrays(y, mu, weights)
    out = np.empty(y.shape)
    arrays = out.ravel(), y.ravel(), mu.ravel(), weights.ravel()
    run_unchecked(_fill_deviances, 3 * y.size, *arrays, code)
    return out


def _anything(_x: Array) -> bool:
    return True


class Link(NamedTuple):
    link: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # of the mean against the linear predictor
    accepts: Callable[[Array], bool] = _anything
    code: int = FOREIGN
    power: float = 0.0


class Distribution(NamedTuple):
    variance: Callable[[Array], Array]
    deviances: Callable[[Array, Array, Any], Array]  # of y, the means and the prior weights
    accepts: Callable[[Array], bool] = _anything
    code: int = FOREIGN


def _link(code: int, power: float = 0.0) -> Link:
    link, inverse, slope = (partial(_each, part, code, power) for part in (_LINKED, _MEAN, _SLOPE))
    return Link(link, inverse, slope, partial(_every, _ALLOWS_PREDICTOR, code), code, power)


@lru_cache(16)
def power_link(power: float) -> Link:
    return _link(POWER, power)


_LINK_NAMES = "logit probit cauchit cloglog identity log sqrt 1/mu^2 inverse"
LINKS = {name: _link(code) for code, name in enumerate(_LINK_NAMES.split())}
# By the names that `quasi` gives their variance functions.
DISTRIBUTIONS = {
    name: Distribution(
        partial(_each, _VARIANCE, code, 0.0),
        partial(_deviances, code),
        partial(_every, _ALLOWS_MEAN, code),
        code,
    )
    for code, name in enumerate(("constant", "mu(1-mu)", "mu", "mu^2", "mu^3"))
}


def log_gamma(x: Array) -> Array:
    return of_arrays(LOG_GAMMA, x)


def binomial_aic(y: Array, trials: Array, mu: Array, weights: Array, deviance: float) -> float:
    """Minus twice the log-likelihood, as are its siblings; those with a dispersion add 2 for it."""
    sizes = weights if all_within(trials, -math.inf, 1.0) else trials
    if math.isfinite(deviance) and all_within(sizes, 1.0, 1.0) and not has_fractions(y):
        return deviance
    shares = np.where(sizes > 0, weights / sizes, 0.0)
    hits, sizes = np.rint(sizes * y), np.rint(sizes)
    ways = log_gamma(sizes + 1) - log_gamma(hits + 1) - log_gamma(sizes - hits + 1)
    return float(-2 * shares @ (ways + hits * np.log(mu) + (sizes - hits) * np.log1p(-mu)))


def poisson_aic(y: Array, _trials: Array, mu: Array, weights: Array, _deviance: float) -> float:
    return float(-2 * weights @ (y * np.log(mu) - mu - log_gamma(y + 1)))


def gaussian_aic(y: Array, _trials: Array, _mu: Array, weights: Array, deviance: float) -> float:
    return float(len(y) * (np.log(math.tau * deviance / len(y)) + 1) + 2 - np.log(weights).sum())


def gamma_aic(y: Array, _trials: Array, mu: Array, weights: Array, deviance: float) -> float:
    if not deviance > 0:
        return math.nan
    shape = weights.sum() / deviance
    scaled = shape * y / mu
    return float(
        2 - 2 * weights @ (shape * np.log(scaled) - scaled - np.log(y) - math.lgamma(shape))
    )


def inverse_gaussian_aic(
    y: Array, _trials: Array, _mu: Array, weights: Array, deviance: float
) -> float:
    total = weights.sum()
    return float(total * (1 + np.log(deviance / total * math.tau)) + 3 * weights @ np.log(y) + 2)
