"""The elastic net for several responses, which use the same variables (Simon and others, 2013)."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.elastic_net import (
    Path,
    Problem,
    Settings,
    Unfittable,
    centre_and_spread,
    standardised,
)
from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.multinomial_net import Multinomial, softmax


@kernel
def _pass(
    columns: Floats,
    residuals: Floats,
    slopes: Floats,
    table: Floats,
    chosen: Ints,
    pull: Floats,
    lasso: float,
    ridge: float,
) -> float:
    """Shrink each chosen variable's slopes together; gives the largest weighted change."""
    count, size = len(pull), len(table) // 4
    rows, largest = len(residuals) // count, 0.0
    for at in range(len(chosen)):
        k, norm = chosen[at], 0.0
        for j in range(count):
            total = slopes[k * count + j] * table[k]
            for i in range(rows):
                total += columns[k * rows + i] * residuals[j * rows + i]
            pull[j] = total
            norm += total * total
        bound, factor = lasso * table[size + k], 0.0
        if math.sqrt(norm) > bound:
            factor = (1 - bound / math.sqrt(norm)) / (table[k] + ridge * table[size + k])
        for j in range(count):
            change = pull[j] * factor - slopes[k * count + j]
            if change != 0:
                slopes[k * count + j] = pull[j] * factor
                largest = max(largest, table[k] * change * change)
                for i in range(rows):
                    residuals[j * rows + i] -= change * columns[k * rows + i]
    return largest


class MultiResponse(Problem):
    def __init__(
        self, x: Floats, y: Floats, weights: Floats, settings: Settings, standardize: bool
    ) -> None:
        prior = weights / weights.sum()
        super().__init__(*centre_and_spread(x, prior), settings)
        self.columns = standardised(x, self) * np.sqrt(prior)[:, None]
        self.curvature[:] = (self.columns**2).sum(axis=0)
        self.means = prior @ y * settings.intercept
        spreads = np.sqrt(prior @ (y - self.means) ** 2)
        if not (spreads.all() if standardize else spreads.any()):
            raise Unfittable("y is constant; gaussian glmnet fails at standardization step")
        self.units = spreads if standardize else np.ones(len(spreads))
        self.residual = np.ascontiguousarray(((y - self.means) / self.units).T * np.sqrt(prior))
        self.null, self.null_deviance = (
            (self.residual**2).sum(),
            float(spreads @ spreads * weights.sum()),
        )
        self.tolerance *= self.null / len(spreads)
        self.slopes, self.found, self.order = (
            np.zeros((len(self.beta), len(spreads))),
            list[Floats](),
            list[int](),
        )

    def gradient(self) -> Floats:
        return np.linalg.norm(self.residual @ self.columns, axis=0)[:-1]

    def _settles(self, chosen: Ints, strength: float) -> bool:
        self.passes += 1
        change = _pass.for_work(50 * self.columns.size)(
            self.columns.ravel("F"), self.residual.ravel(), self.slopes.ravel(), self.table.ravel(), chosen,
            np.empty(len(self.means)), strength * self.settings.alpha, strength * (1 - self.settings.alpha),
        )  # fmt: skip
        return change < self.tolerance or self.passes > self.settings.most_passes

    def solve(self, strength: float) -> float:
        while self.passes <= self.settings.most_passes:
            while self.order and not self._settles(np.array(self.order), strength):
                pass
            while True:
                settled = self._settles(np.flatnonzero(self.strong), strength)
                fresh = np.flatnonzero(self.slopes.any(axis=1) & (self.entered == 0))
                self.entered[fresh], self.order = 1, self.order + fresh.tolist()
                if not settled or self.is_optimal(strength):
                    break
            if settled:
                break
        self.found.append(self.slopes * self.units)
        self.beta, self.active[0] = np.abs(self.slopes).max(axis=1), len(self.order)
        return float(1 - (self.residual**2).sum() / self.null)

    def has_stalled(self, explained: list[float]) -> bool:
        return explained[-1] - explained[-2] < self.settings.least_gain * (1 - explained[-1])

    def path(self) -> Path:
        """Intercepts and slopes have an axis for the response before that for lambda."""
        path = super().path()
        slopes = (
            np.stack(self.found, axis=-1)[:-1, :, : len(path.lambdas)] / self.scale[:, None, None]
        )
        return path._replace(
            intercepts=self.means[:, None] - np.tensordot(self.centre, slopes, 1), slopes=slopes
        )


class GroupedMultinomial(Multinomial):
    """Classes that use the same variables: steps of `MultiResponse` under a bound on the curvature."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, settings: Settings) -> None:
        super().__init__(x, y, weights, settings)
        self.roots, self.order = np.sqrt(self.prior), list[int]()
        self.weighted = (self.columns * self.roots[:, None]).ravel("F")
        self.curvature[:] = self.prior @ self.squares

    def gradient(self) -> Floats:
        return np.linalg.norm((self.y - softmax(self.eta)).T * self.prior @ self.columns, axis=0)[
            :-1
        ]

    def _settles(self, slopes: Floats, chosen: Ints, strength: float) -> bool:
        self.passes += 1
        alpha, intercept = self.settings.alpha, [len(slopes) - 1] * self.settings.intercept
        change = _pass.for_work(50 * self.columns.size)(
            self.weighted, self.residual.ravel(), slopes.ravel(), self.table.ravel(),
            np.r_[chosen, intercept].astype(np.int64), np.empty(len(self.classes)),
            strength * alpha, strength * (1 - alpha),
        )  # fmt: skip
        fresh = np.flatnonzero(slopes[:-1].any(axis=1) & (self.entered[:-1] == 0))
        self.entered[fresh], self.order = 1, self.order + fresh.tolist()
        return change < self.tolerance or self.passes > self.settings.most_passes

    def solve(self, strength: float) -> float:
        while self.passes <= self.settings.most_passes:
            shares, slopes = softmax(self.eta), self.classes.T.copy()
            bound = 2 * (shares * (1 - shares)).max()
            if bound < 2e-6:
                self.saturated = True
                break
            self.residual = np.ascontiguousarray((self.y - shares).T * self.roots / bound)
            while not self._settles(slopes, np.flatnonzero(self.strong), strength / bound):
                while not self._settles(slopes, np.array(self.order), strength / bound):
                    pass
            largest = (self.curvature * (slopes.T - self.classes) ** 2).max()
            self.classes, self.eta = slopes.T, self.columns @ slopes
            if largest <= self.tolerance and self.is_optimal(strength):
                break
        self.found.append(self.classes.T.copy())
        self.beta, self.active[0] = np.abs(self.classes).max(0), len(self.order)
        return 1 - self.deviance() / self.null
