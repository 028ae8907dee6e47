"""Links and response distributions of generalised linear models."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.design import Array
from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.templates import run

EPSILON = float(np.finfo(np.float64).eps)
_LEAST_ODDS, _MOST_ODDS = math.exp(-30), math.exp(30)
_PROBIT_LIMIT = 8.125890664701906  # the normal quantile of EPSILON
_CAUCHIT_LIMIT = 1 / math.tan(math.pi * EPSILON)


def _anything(_x: Array) -> bool:
    return True


@kernel
def _lie_between(x: Floats, low: float, high: float) -> int:
    inside = 0
    for each in x:
        inside += (low < each) & (each < high)
    return inside == len(x)


def _positive(x: Array) -> bool:
    return run(_lie_between, x.size, x.ravel(), 0.0, math.inf) == 1


def _probability(x: Array) -> bool:
    return run(_lie_between, x.size, x.ravel(), 0.0, 1.0) == 1


class Link(NamedTuple):
    link: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # of the mean against the linear predictor
    accepts: Callable[[Array], bool] = _anything


class Distribution(NamedTuple):
    variance: Callable[[Array], Array]
    deviances: Callable[[Array, Array, Any], Array]  # of y, the means and the prior weights
    accepts: Callable[[Array], bool] = _anything


@kernel
def _from_odds(odds: Floats, slope: bool) -> None:
    """In place: the probability, or its slope against the log-odds."""
    for at in range(len(odds)):
        x = odds[at]
        x = EPSILON if x < _LEAST_ODDS else 1 / EPSILON if x > _MOST_ODDS else x
        odds[at] = x / ((1 + x) * (1 + x) if slope else 1 + x)


def _logistic(eta: Array, slope: bool = False) -> Array:
    odds = np.exp(eta, order="C")
    run(_from_odds, odds.size, odds.ravel(), slope)
    return odds


def _normal_quantile(mu: Array) -> Array:
    from scipy.special import ndtri

    return ndtri(mu)


def _normal_probability(eta: Array) -> Array:
    from scipy.special import ndtr

    return ndtr(np.clip(eta, -_PROBIT_LIMIT, _PROBIT_LIMIT))


def _floored(x: Array) -> Array:
    return np.maximum(x, EPSILON)


def _extreme_value_slope(eta: Array) -> Array:
    rate = np.exp(np.minimum(eta, 700))
    return _floored(rate * np.exp(-rate))


def power_link(power: float) -> Link:
    return Link(
        lambda mu: mu**power,
        lambda eta: _floored(eta ** (1 / power)),
        lambda eta: _floored(eta ** (1 / power - 1) / power),
        _positive,
    )


LINKS = {
    "logit": Link(lambda mu: np.log(mu / (1 - mu)), _logistic, lambda eta: _logistic(eta, True)),
    "probit": Link(
        _normal_quantile,
        _normal_probability,
        lambda eta: _floored(np.exp(-0.5 * eta * eta) / math.sqrt(math.tau)),
    ),
    "cauchit": Link(
        lambda mu: np.where(mu == 0.5, 0.0, -1 / np.tan(math.pi * mu)),
        lambda eta: np.arctan2(1, -np.clip(eta, -_CAUCHIT_LIMIT, _CAUCHIT_LIMIT)) / math.pi,
        lambda eta: _floored(1 / (math.pi * (1 + eta * eta))),
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log(1 - mu)),
        lambda eta: np.clip(-np.expm1(-np.exp(eta)), EPSILON, 1 - EPSILON),
        _extreme_value_slope,
    ),
    "identity": Link(lambda mu: mu, lambda eta: eta, np.ones_like),
    "log": Link(np.log, lambda eta: _floored(np.exp(eta)), lambda eta: _floored(np.exp(eta))),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, _positive),
    "1/mu^2": Link(
        lambda mu: 1 / mu**2,
        lambda eta: 1 / np.sqrt(eta),
        lambda eta: -1 / (2 * eta**1.5),
        _positive,
    ),
    "inverse": Link(
        np.reciprocal, np.reciprocal, lambda eta: -1 / eta**2, lambda eta: _positive(np.abs(eta))
    ),
}


def _relative_entropy(y: Array, mu: Array) -> Array:
    """y log(y / mu), which is zero where y is."""
    return y * np.log(np.where(y == 0, 1.0, y / mu))


def _binomial_deviances(y: Array, mu: Array, weights: Any) -> Array:
    failures = 1 - y
    if not np.dot(y, failures):  # only zeros and ones, for which one logarithm does
        return np.log(np.abs(failures - mu)) * (-2 * weights)
    return 2 * weights * (_relative_entropy(y, mu) + _relative_entropy(failures, 1 - mu))


def _gamma_deviances(y: Array, mu: Array, weights: Any) -> Array:
    return np.maximum(-2 * weights * (np.log((y + (y == 0)) / mu) - (y - mu) / mu), 0)


# By the names that `quasi` gives their variance functions.
DISTRIBUTIONS = {
    "constant": Distribution(np.ones_like, lambda y, mu, weights: weights * (y - mu) ** 2),
    "mu(1-mu)": Distribution(lambda mu: mu * (1 - mu), _binomial_deviances, _probability),
    "mu": Distribution(
        lambda mu: mu,
        lambda y, mu, weights: 2 * weights * (_relative_entropy(y, mu) - (y - mu)),
        _positive,
    ),
    "mu^2": Distribution(np.square, _gamma_deviances, _positive),
    "mu^3": Distribution(
        lambda mu: mu**3, lambda y, mu, weights: weights * (y - mu) ** 2 / (y * mu**2)
    ),
}


def log_gamma(x: Array) -> Array:
    """Counts repeat, so each distinct value is worked out once."""
    distinct, positions = (x, slice(None)) if len(x) < 200 else np.unique(x, return_inverse=True)
    logs = [math.lgamma(each) if each > 0 else math.inf for each in distinct.tolist()]
    return np.array(logs)[positions]


def binomial_aic(y: Array, trials: Array, mu: Array, weights: Array, deviance: float) -> float:
    """Minus twice the log-likelihood, as are its siblings; those with a dispersion add 2 for it."""
    sizes = trials if trials.max(initial=0) > 1 else weights
    if math.isfinite(deviance) and (sizes == 1).all() and not np.dot(y, 1 - y):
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
