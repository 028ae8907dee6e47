"""Cox's partial likelihood, with Breslow's, Efron's or the exact rule for tied deaths."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.survival.risk_sets import Array, RiskSets
from rlite.numerics.triangular import cholesky_skipping


def generalised_inverse(information: Array, tolerance: float = 1e-10) -> Array:
    """Rows and columns that depend on earlier ones are zero."""
    inverse = np.zeros(information.shape)
    if len(information):
        kept = independent_columns(information, tolerance)
        if len(kept) == len(information):
            return np.linalg.inv(information)
        inverse[np.ix_(kept, kept)] = np.linalg.inv(information[np.ix_(kept, kept)])
    return inverse


def independent_columns(gram: Array, tolerance: float) -> Array:
    return cholesky_skipping(gram, tolerance * np.abs(np.diag(gram)))[1]


class CoxData:
    """Under Efron's rule, the j-th of d tied deaths sees j/d of the dying gone from its risk set."""

    def __init__(
        self, sets: RiskSets, x: Array, weights: Array, efron: bool, exact: bool = False
    ) -> None:
        self.sets, self.x, self.weights, self.exact = sets, np.asfortranarray(x), weights, exact
        tied = np.bincount(sets.exit[sets.died], minlength=sets.size)
        self.slot = np.repeat(np.arange(sets.size), tied)
        self.tied = np.maximum(tied, 1)
        place = np.arange(len(self.slot)) - (np.cumsum(tied) - tied)[self.slot]
        self.gone = place / tied[self.slot] * efron
        self.death_weight = (sets.totals(weights)[1] / self.tied)[self.slot]

    def at(self, eta: Array) -> PartialLikelihood:
        return (ExactLikelihood if self.exact else PartialLikelihood)(self, eta)

    @functools.cached_property
    def ties(self) -> list[tuple[Array, int]]:
        """Those at risk, and the number of deaths, wherever there are several."""
        slots = np.flatnonzero(self.tied > 1)
        return list(zip(self.sets.members(slots), self.tied[slots].tolist(), strict=True))


class PartialLikelihood:
    """Its value, derivatives and residuals at one linear predictor."""

    def __init__(self, data: CoxData, eta: Array) -> None:
        self.data, self.sets = data, data.sets
        self.risk = np.exp(eta)
        self._weighted = self.risk * data.weights
        at_risk, dying, _ = self.sets.totals(self._weighted)
        self._sizes = at_risk[data.slot] - data.gone * dying[data.slot]
        gain = (data.weights * self.sets.died) @ eta
        self.value = float(gain - data.death_weight @ np.log(self._sizes))
        self.hazard, self._spared = self._by_slot(1, 2)

    def _by_slot(self, power: int, count: int) -> list[Array]:
        """Sums over each slot's deaths of weight * gone^k / size^power, for k below `count`."""
        data, sums = self.data, []
        term = data.death_weight / self._sizes**power
        for _ in range(count):
            sums.append(np.bincount(data.slot, term, self.sets.size))
            term = term * data.gone
        return sums

    @functools.cached_property
    def squares(self) -> list[Array]:
        """The first is the variance of each slot's hazard."""
        return self._by_slot(2, 3)

    @functools.cached_property
    def _moments(self) -> tuple[Array, Array]:
        at_risk, dying = np.empty((2, self.data.x.shape[1], self.sets.size))
        for at, column in enumerate(self.data.x.T):
            at_risk[at], dying[at], _ = self.sets.totals(self._weighted * column)
        return at_risk.T, dying.T

    def _mixed(self, whole: Array, gone: Array) -> Array:
        return self._moments[0] * whole[:, None] - self._moments[1] * gone[:, None]

    def _exposure(self, whole: Array, spared: Array) -> Array:
        sets = self.sets
        return ((sets.while_at_risk(whole).T - spared[sets.exit].T * sets.died) * self.risk).T

    @functools.cached_property
    def expected(self) -> Array:
        """Each row's expected number of events."""
        return self._exposure(self.hazard, self._spared)

    def squared_shares(self) -> Array:
        """For each row, the sum over deaths of the square of its share of the risk."""
        whole, once, twice = self.squares
        return self._exposure(whole, 2 * once - twice) * self.risk

    def hazard_moments(self) -> Array:
        """Each slot's hazard times the mean of the columns among those at risk."""
        return self._mixed(*self.squares[:2])

    def score(self) -> Array:
        return (self.data.weights * (self.sets.died - self.expected)) @ self.data.x

    def information(self, emphasis: Array | None = None) -> Array:
        """The sum over deaths of the columns' variance, each slot counting as `emphasis` says."""
        expected, squares = self.expected, self.squares
        if emphasis is not None:
            expected = self._exposure(self.hazard * emphasis, self._spared * emphasis)
            squares = [each * emphasis for each in squares]
        x, (at_risk, dying) = self.data.x, self._moments
        means = at_risk.T @ self._mixed(*squares[:2]) - dying.T @ self._mixed(*squares[1:])
        return (x.T * (self.data.weights * expected)) @ x - means

    def deviations(self) -> Array:
        """Each row less the mean of those at risk when it leaves: for deaths, Schoenfeld's residual."""
        deaths = np.bincount(self.data.slot, self.data.death_weight, self.sets.size)
        means = self._mixed(self.hazard, self._spared) / np.where(deaths, deaths, 1)[:, None]
        return self.data.x - means[self.sets.exit]

    def score_residuals(self) -> Array:
        explained = self._exposure(self.hazard_moments(), self._mixed(*self.squares[1:]))
        own = self.deviations() * self.sets.died[:, None]
        return own - self.data.x * self.expected[:, None] + explained


def _subset_moments(risk: Array, x: Array, size: int) -> tuple[float, Array, Array]:
    """Over all subsets of a size: the log of their total risk, and their sums' mean and variance.

    By the recursion of Gail, Lubin and Rubinstein (1981), in which a step is a running sum.
    """
    count, log_total = len(x) - size + 1, 0.0
    plain, first, second = np.ones((count, 1)), np.zeros_like(x[:count]), np.zeros(1)
    for taken in range(size):
        r, z = risk[taken : taken + count, None], x[taken : taken + count]
        cross = z[:, :, None] * (first + z * plain / 2)[:, None]
        second = np.cumsum(r[:, None] * (second + cross + cross.swapaxes(1, 2)), axis=0)
        first, plain = np.cumsum(r * (first + z * plain), axis=0), np.cumsum(r * plain, axis=0)
        total = plain[-1, 0]
        plain, first, second = plain / total, first / total, second / total
        log_total += np.log(total)
    return log_total, first[-1], second[-1] - np.outer(first[-1], first[-1])


class ExactLikelihood(PartialLikelihood):
    """Breslow's, with the terms of tied deaths replaced by the chance of just that subset."""

    def __init__(self, data: CoxData, eta: Array) -> None:
        super().__init__(data, eta)
        width = data.x.shape[1]
        self._score, self._information = np.zeros(width), np.zeros((width, width))
        for rows, deaths in data.ties:
            one, tied = (_subset_moments(self.risk[rows], data.x[rows], k) for k in (1, deaths))
            self.value += deaths * one[0] - tied[0]
            self._score += deaths * one[1] - tied[1]
            self._information -= deaths * one[2] - tied[2]

    def score(self) -> Array:
        return super().score() + self._score

    def information(self, emphasis: Array | None = None) -> Array:
        return super().information(emphasis) + self._information


class CoxFit(NamedTuple):
    coefficients: Array
    variance: Array
    first: PartialLikelihood
    last: PartialLikelihood
    score_test: float
    iterations: int
    converged: bool


def newton(
    at: Callable[[Array], Any], first: Any, epsilon: float, limit: int
) -> tuple[Any, int, bool]:
    """Climb from `first`, halving any step that lowers the value. Gives the point, the steps and success.

    `at` makes a point, which has `beta`, `value`, `score` and `variance()`.
    """
    best, step, halved = first, first.variance() @ first.score, False
    for iteration in range(1, limit + 1):
        trial = at(best.beta + step)
        settled = abs(trial.value - best.value) <= epsilon * abs(trial.value)
        if not np.isfinite(trial.value) or not (settled or trial.value >= best.value):
            step, halved = step / 2, True
            continue
        if settled and not halved:
            return trial, iteration, True
        best, step, halved = trial, trial.variance() @ trial.score, False
    return best, limit, False


class _Point:
    def __init__(self, data: CoxData, offset: Array, tolerance: float, beta: Array) -> None:
        with np.errstate(all="ignore"):
            self.likelihood = likelihood = data.at(data.x @ beta + offset)
        self.beta, self.value = beta, likelihood.value
        self.variance = functools.cache(
            lambda: generalised_inverse(likelihood.information(), tolerance)
        )

    @functools.cached_property
    def score(self) -> Array:
        return self.likelihood.score()


def fit_cox(
    data: CoxData, offset: Array, start: Array, epsilon: float, limit: int, tolerance: float
) -> CoxFit:
    at = functools.partial(_Point, data, offset, tolerance)
    first = at(start)
    score_test = float(first.variance() @ first.score @ first.score)
    last, steps, converged = newton(at, first, epsilon, limit)
    return CoxFit(
        last.beta,
        last.variance(),
        first.likelihood,
        last.likelihood,
        score_test,
        steps,
        converged or limit <= 1,
    )
