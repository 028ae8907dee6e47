"""Elastic-net paths for any generalised linear model (Tay, Narasimhan and Hastie 2023)."""

from __future__ import annotations

import numpy as np

from rlite.numerics.elastic_net import (
    Problem,
    Settings,
    Unfittable,
    centre_and_spread,
    standardised,
)
from rlite.numerics.families import Distribution, Link
from rlite.numerics.kernels import Floats

_MOST_STEPS, _PRECISION = 25, 1e-6


class FamilyNet(Problem):
    """Reweighted least squares, whose steps are halved until they lower the objective."""

    def __init__(
        self,
        name: str,
        link: Link,
        distribution: Distribution,
        x: Floats,
        y: Floats,
        weights: Floats,
        offset: Floats,
        settings: Settings,
    ) -> None:
        self.name, self.link, self.distribution = name, link, distribution
        self.y, self.offset, self.prior = y, offset, weights / weights.sum()
        super().__init__(*centre_and_spread(x, self.prior), settings)
        self.columns = standardised(x, self)
        self.squares = self.columns**2
        if settings.intercept:
            self.beta[-1] = link.link(np.array([self.prior @ y]))[0] - self.prior @ offset
        self.approximate()
        for _ in range(_MOST_STEPS if settings.intercept and offset.any() else 0):
            self.beta[-1] += self.residual.sum() / self.weights.sum()
            self.approximate()
        self.null = self.deviance
        if not np.isfinite(self.null):
            raise Unfittable("cannot find valid starting values")
        self.null_deviance = self.null * weights.sum()

    def approximate(self) -> None:
        eta = self.columns @ self.beta + self.offset
        mean, slope = self.link.inverse(eta), self.link.slope(eta)
        if not (self.link.accepts(eta) and self.distribution.accepts(mean)):
            self.deviance = np.inf
            return
        share = self.prior * slope / self.distribution.variance(mean)
        self.weights, self.residual = share * slope, share * (self.y - mean)
        self.deviance = float(self.distribution.deviances(self.y, mean, self.prior).sum())

    def objective(self, strength: float) -> float:
        slopes, alpha = self.beta[:-1], self.settings.alpha
        size = self.penalty @ (alpha * np.abs(slopes) + (1 - alpha) / 2 * slopes**2)
        return float(self.deviance / 2 + strength * size)

    def solve(self, strength: float) -> float:
        for _ in range(_MOST_STEPS):
            before, old = self.beta.copy(), self.objective(strength)
            self.curvature[:] = self.weights @ self.squares
            self.curvature[-1] *= self.settings.intercept
            self.descend(strength, self.active[0] > 0)
            while not self.is_optimal(strength) and self.passes <= self.settings.most_passes:
                self.descend(strength)
            self.approximate()
            for _ in range(_MOST_STEPS):
                if self.objective(strength) <= old + 1e-7:
                    break
                self.beta[:] = (self.beta + before) / 2
                self.approximate()
            new = self.objective(strength)
            if abs(new - old) < _PRECISION * (0.1 + abs(new)):
                break
        return 1 - self.deviance / self.null

    def has_stalled(self, explained: list[float]) -> bool:
        gain, last = self.settings.least_gain, explained[-1]
        if self.name == "poisson":
            return last - explained[-self.settings.least_steps] < 10 * gain * last
        return last - explained[-2] < gain * (last if self.name == "gaussian" else 1)
