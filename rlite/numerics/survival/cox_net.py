"""The elastic net for Cox's model (Simon, Friedman, Hastie and Tibshirani, 2011)."""

from __future__ import annotations

import numpy as np

from rlite.numerics.elastic_net import (
    Path,
    Problem,
    Settings,
    Unfittable,
    centre_and_spread,
    standardised,
)
from rlite.numerics.survival.cox import CoxData, PartialLikelihood
from rlite.numerics.survival.risk_sets import Array, RiskSets


class CoxDeviance:
    """`y` has the columns of a `Surv` object, then the zero-based stratum."""

    def __init__(self, y: Array, weights: Array, efron: bool) -> None:
        self.data = data = CoxData(
            RiskSets(y[:, :-1], y[:, -1]), np.empty((len(y), 0)), weights, efron
        )
        best = data.death_weight * data.tied[data.slot] * (1 - data.gone)
        self.saturated = -data.death_weight @ np.log(np.where(best > 0, best, 1))

    def __call__(self, eta: Array) -> float:
        self.likelihood = PartialLikelihood(self.data, eta - eta.mean())
        return float(2 * (self.saturated - self.likelihood.value))


class CoxNet(Problem):
    def __init__(
        self, x: Array, y: Array, weights: Array, offset: Array, settings: Settings, efron: bool
    ) -> None:
        self.total, self.offset = weights.sum(), offset
        super().__init__(*centre_and_spread(x, weights / self.total), settings)
        self.columns, self.deviance = standardised(x, self), CoxDeviance(y, weights, efron)
        self.squares, self.null_deviance = self.columns**2, self.approximate()
        if not self.null_deviance > 0:
            raise Unfittable("there are too few events to fit a Cox model")
        self.tolerance *= self.null_deviance / self.total / 2

    def approximate(self) -> float:
        """By the diagonal of the Hessian in the linear predictor; gives the deviance."""
        deviance = self.deviance(self.columns @ self.beta + self.offset)
        at, data = self.deviance.likelihood, self.deviance.data
        self.residual = data.weights * (data.sets.died - at.expected) / self.total
        self.weights = (
            data.weights * at.expected - data.weights**2 * at.squared_shares()
        ) / self.total
        return deviance

    def solve(self, strength: float) -> float:
        while True:
            before = self.beta.copy()
            self.curvature[:] = self.weights @ self.squares
            self.curvature[-1] = 0
            self.descend(strength)
            deviance = self.approximate()
            settled = (self.curvature * (self.beta - before) ** 2).max() < self.tolerance
            if self.passes > self.settings.most_passes or (settled and self.is_optimal(strength)):
                return 1 - deviance / self.null_deviance

    def has_stalled(self, explained: list[float]) -> bool:
        return (
            explained[-1] - explained[-self.settings.least_steps]
            < 100 * self.settings.least_gain * explained[-1]
        )

    def path(self) -> Path:
        path = super().path()
        return path._replace(intercepts=np.zeros(len(path.lambdas)))
