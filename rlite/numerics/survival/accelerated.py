"""Location and scale regression on censored values, by maximum likelihood."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.numerics.survival.cox import generalised_inverse
from rlite.numerics.survival.risk_sets import Array

RIGHT, EXACT, LEFT, INTERVAL = range(4)


class Errors(NamedTuple):
    """A standard distribution. `shape` gives log f and its first two derivatives."""

    shape: Callable[[Array], tuple[Array, Array, Array]]
    below: Callable[[Array], Array]
    above: Callable[[Array], Array]
    quantile: Callable[[Array], Array]
    variance: float  # roughly, for a starting value


def _logistic(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


def _normal(z: Array) -> Array:
    from scipy.special import ndtr

    return ndtr(z)


def _normal_quantile(p: Array) -> Array:
    from scipy.special import ndtri

    return ndtri(p)


ERRORS = {
    "extreme": Errors(
        lambda z: (z - np.exp(z), 1 - np.exp(z), -np.exp(z)),
        lambda z: -np.expm1(-np.exp(z)),
        lambda z: np.exp(-np.exp(z)),
        lambda p: np.log(-np.log1p(-p)),
        1.64,
    ),
    "logistic": Errors(
        lambda z: (z - 2 * np.logaddexp(0, z), -np.tanh(z / 2), -2 * _logistic(z) * _logistic(-z)),
        _logistic,
        lambda z: _logistic(-z),
        lambda p: np.log(p / (1 - p)),
        3.2,
    ),
    "gaussian": Errors(
        lambda z: (-(z * z + np.log(2 * np.pi)) / 2, -z, -np.ones(len(z))),
        _normal,
        lambda z: _normal(-z),
        _normal_quantile,
        1,
    ),
}


def student(df: float) -> Errors:
    from scipy.special import betaln, stdtr, stdtrit

    constant = -betaln(df / 2, 0.5) - np.log(df) / 2
    return Errors(
        lambda z: (
            constant - (df + 1) / 2 * np.log1p(z * z / df),
            -(df + 1) * z / (df + z * z),
            (df + 1) * (z * z - df) / (df + z * z) ** 2,
        ),
        lambda z: stdtr(df, z),
        lambda z: stdtr(df, -z),
        lambda p: stdtrit(df, p),
        df / (df - 2),
    )


class Censored(NamedTuple):
    """`end` counts only for intervals."""

    value: Array
    end: Array
    kind: Array
    errors: Errors

    def middle(self) -> Array:
        return np.where(self.kind == INTERVAL, (self.value + self.end) / 2, self.value)

    @np.errstate(all="ignore")
    def derivatives(self, eta: Array, scale: Array) -> Array:
        """Rows: the log-likelihood, its derivatives by eta (two), by log scale (two), and by both."""
        z, exact = (self.value - eta) / scale, self.kind == EXACT
        log_f, a, b = self.errors.shape(z)
        mass, sign = self.errors.above(z), np.array(-1.0)
        if has_upper := self.kind.max() > EXACT:
            sign, top = np.where(self.kind == LEFT, 1.0, -1.0), (self.end - eta) / scale
            below, above = self.errors.below, self.errors.above
            between = np.where(z > 0, mass - above(top), below(top) - below(z))
            mass = np.select([self.kind == LEFT, self.kind == INTERVAL], [below(z), between], mass)

        def edge(u: Array, log_density: Array, slope: Array) -> Array:
            bend = 1 + slope * u
            return np.array([-1 / scale, slope / scale**2, -u, u * bend, bend / scale]) * (
                np.exp(log_density) / mass
            )

        sums = sign * edge(z, log_f, a)
        if has_upper:
            sums += np.where(self.kind == INTERVAL, edge(top, *self.errors.shape(top)[:2]), 0)
        (g, gg, h, hh, gh), mixed = sums, a + b * z
        return np.where(
            exact,
            (log_f - np.log(scale), -a / scale, b / scale**2, -a * z - 1, z * mixed, mixed / scale),
            (np.log(mass), g, gg - g * g, h, hh - h * h, gh - g * h),
        )


class LocationScale(NamedTuple):
    estimates: Array  # the coefficients, then the logarithms of the scales
    variance: Array
    log_likelihood: float
    iterations: int
    converged: bool


class Regression(NamedTuple):
    """`groups` has an indicator for each scale to estimate, or no column if the scale is fixed."""

    y: Censored
    x: Array
    weights: Array
    offset: Array
    groups: Array
    log_scales: Array  # to start from, or to keep

    def at(self, theta: Array) -> Array:
        beta, logs = theta[: self.x.shape[1]], theta[self.x.shape[1] :]
        logs = self.groups @ logs if len(logs) else np.full(len(self.x), self.log_scales[0])
        return self.y.derivatives(self.x @ beta + self.offset, np.exp(logs))

    def scores(self, parts: Array) -> Array:
        return np.hstack([self.x * parts[1][:, None], self.groups * parts[3][:, None]])

    def slopes(self, parts: Array) -> tuple[Array, Array]:
        """The score and the information."""
        (_, g, gg, h, hh, gh), x, groups = parts * self.weights, self.x, self.groups
        width = x.shape[1]
        curvature = np.diag(np.append(np.zeros(width), hh @ groups))
        curvature[:width, :width], curvature[:width, width:] = (x.T * gg) @ x, (x.T * gh) @ groups
        curvature[width:, :width] = curvature[:width, width:].T
        return np.concatenate([g @ x, h @ groups]), -curvature

    def likelihood(self, theta: Array) -> tuple[float, Array, Array]:
        parts = self.at(theta)
        return float(parts[0] @ self.weights), *self.slopes(parts)


def fit_location_scale(
    problem: Regression, start: Array | None, limit: int, epsilon: float
) -> LocationScale:
    """Newton's method, with the scores' products for curvature where that is not positive."""
    (y, x, weights, offset, groups, log_scales), at = problem, problem.at
    width = x.shape[1]

    def newton(parts: Array) -> tuple[Array, Array]:
        score, information = problem.slopes(parts)
        curvature, sizes = information, np.sqrt(np.abs(np.diag(information))) + 1e-300
        if np.linalg.eigvalsh(information / np.outer(sizes, sizes))[0] < -1e-8:
            scores = problem.scores(parts)
            curvature = (scores.T * weights) @ scores
        return generalised_inverse(curvature) @ score, information

    if start is None:  # one step of reweighted least squares, from a perfect fit
        scale = np.exp(groups @ log_scales if groups.shape[1] else np.full(len(x), log_scales[0]))
        _, g, gg = y.derivatives(y.middle(), scale)[:3] * weights
        start = generalised_inverse((x.T * -gg) @ x) @ ((g - gg * (y.middle() - offset)) @ x)
    theta = np.append(start, log_scales[: groups.shape[1]])[: width + groups.shape[1]]
    parts = at(theta)
    best, (step, information) = float(parts[0] @ weights), newton(parts)
    iteration, converged, halved = 0, limit <= 1, False
    while iteration < limit:
        iteration += 1
        parts = at(theta + step)
        value = float(parts[0] @ weights)
        settled = abs(value - best) <= epsilon * max(abs(value), 1)
        if not np.isfinite(parts).all() or not (settled or value >= best):
            step, halved = step / 3, True
            continue
        theta, best = theta + step, value
        step, information = newton(parts)
        if settled and not halved:
            converged = True
            break
        halved = False
    return LocationScale(theta, generalised_inverse(information), best, iteration, converged)
