"""The elastic net for several classes: descent on each class in turn (Friedman and others 2010)."""

from __future__ import annotations

import numpy as np

from rlite.numerics.elastic_net import (
    SMALLEST_PROBABILITY,
    Path,
    Problem,
    Settings,
    centre_and_spread,
    standardised,
)
from rlite.numerics.kernels import Floats


def softmax(eta: Floats) -> Floats:
    """Probabilities along the second axis."""
    odds = np.exp(eta - eta.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def _least_penalised_shift(slopes: Floats, alpha: float) -> Floats:
    """The likelihood ignores a shift of all classes, so the penalty chooses it."""
    count = len(slopes)
    if alpha == 0 or count == 2:
        return slopes.mean(0)
    if alpha == 1:
        return np.median(slopes, axis=0)
    pulls = np.linspace(-1, 1, count + 1)[:, None] * alpha / (1 - alpha)
    return np.median(np.vstack([slopes, slopes.mean(0) + pulls]), axis=0)


class Multinomial(Problem):
    """`y` has a column of shares for each class. `beta` is the row of `classes` at work."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, settings: Settings) -> None:
        self.y, self.prior = y, weights / weights.sum()
        super().__init__(*centre_and_spread(x, self.prior), settings)
        self.columns = standardised(x, self)
        self.squares, self.found = self.columns**2, list[Floats]()
        self.classes = np.zeros((y.shape[1], len(self.beta)))
        if settings.intercept:
            self.classes[:, -1] = np.log(self.prior @ y) - np.log(self.prior @ y).mean()
        self.eta = self.columns @ self.classes.T
        self.null = self.deviance()
        self.null_deviance = self.null * weights.sum()
        self.tolerance *= self.null / 2

    def deviance(self) -> float:
        ratios = np.where(self.y > 0, self.y / softmax(self.eta).clip(1e-300), 1.0)
        return float(2 * self.prior @ (self.y * np.log(ratios)).sum(1))

    def gradient(self) -> Floats:
        return np.abs((self.y - softmax(self.eta)).T * self.prior @ self.columns).max(0)[:-1]

    def _improve(self, at: int, strength: float) -> float:
        """Descend on one class, and return the largest weighted change."""
        mean = softmax(self.eta)[:, at]
        edge = SMALLEST_PROBABILITY * (1 + SMALLEST_PROBABILITY)
        mean = np.where(mean < edge, 0, np.where(mean > 1 - edge, 1, mean))
        self.weights, self.residual = (
            self.prior * mean * (1 - mean),
            self.prior * (self.y[:, at] - mean),
        )
        if self.weights.sum() <= edge:
            return 0.0
        self.saturated, self.beta, before = False, self.classes[at], self.classes[at].copy()
        self.curvature[:] = self.weights @ self.squares
        self.curvature[-1] *= self.settings.intercept
        self.descend(strength)
        self.eta[:, at] = self.columns @ self.beta
        return float((self.curvature * (self.beta - before) ** 2).max())

    def solve(self, strength: float) -> float:
        while self.passes <= self.settings.most_passes:
            self.saturated = True
            largest = max([self._improve(at, strength) for at in range(len(self.classes))])
            penalised = _least_penalised_shift(self.classes, self.settings.alpha)
            shift = np.where(self.table[1] > 0, penalised, self.classes.mean(0))
            self.classes -= shift.clip(
                self.classes.max(0) - self.table[3], self.classes.min(0) - self.table[2]
            )
            self.eta = self.columns @ self.classes.T
            if self.saturated or (largest < self.tolerance and self.is_optimal(strength)):
                break
        self.found.append(self.classes.T.copy())
        self.beta = np.abs(self.classes).max(0)  # the path counts variables that any class uses
        return 1 - self.deviance() / self.null

    def has_stalled(self, explained: list[float]) -> bool:
        return explained[-1] - explained[-2] < self.settings.least_gain

    def path(self) -> Path:
        """Intercepts and slopes have an axis for the class before that for lambda."""
        path = super().path()
        found = np.stack(self.found, axis=-1)[..., : len(path.lambdas)]
        slopes = found[:-1] / self.scale[:, None, None]
        intercepts = found[-1] - np.tensordot(self.centre, slopes, 1)
        return path._replace(intercepts=intercepts - intercepts.mean(0), slopes=slopes)
