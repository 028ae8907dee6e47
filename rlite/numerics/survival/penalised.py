"""Penalised likelihood for survival models (Therneau, Grambsch and Pankratz, 2003).

Newton's method finds the coefficients, inside a search for each penalty's parameter, `theta`.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.families import log_gamma
from rlite.numerics.survival.cox import generalised_inverse, newton
from rlite.numerics.survival.risk_sets import Array

Likelihood = Callable[[Array], tuple[float, Array, Array]]  # value, score and information


@dataclass
class Penalty:
    """`kind` is "pspline", "ridge", "gamma" or "gauss"; `method` is "fixed", "df", "em" or "reml".

    A `sparse` frailty is centred, and only the diagonal of its information counts.
    """

    columns: Array
    kind: str
    method: str
    theta: float
    matrix: Array
    df: float = 0.0
    tolerance: float = 0.1
    sparse: bool = False
    events: Any = None  # of each group of a gamma frailty
    history: list[list[float]] = field(default_factory=list)  # theta, and what came of it
    used: float = 0.0  # the last theta that was fitted
    integrated: float | None = None  # the log-likelihood with a gamma frailty integrated out
    _bisections: int = 0

    @property
    def vanishes(self) -> bool:
        return self.kind in ("gamma", "gauss") and self.theta == 0

    def centred(self, b: Array) -> Array:
        if self.kind == "gamma":
            return b - np.log(np.exp(b).mean())
        return b - b.mean() if self.kind == "gauss" else b

    def at(self, b: Array) -> tuple[float, Array, Array]:
        """The penalty and its first two derivatives."""
        if self.vanishes:
            return 0.0, 0 * b, np.zeros((len(b), len(b)))
        if self.kind == "gamma":
            return -b.sum() / self.theta, np.expm1(b) / self.theta, np.diag(np.exp(b) / self.theta)
        if self.kind == "gauss":
            value = (b @ b / self.theta + len(b) * math.log(2 * math.pi * self.theta)) / 2
            return value, b / self.theta, np.eye(len(b)) / self.theta
        weight = self.theta
        if self.kind == "pspline":
            weight = weight / (1 - weight) if weight < 1 else 100.0
        return weight * (b @ self.matrix @ b) / 2, weight * self.matrix @ b, weight * self.matrix

    def revise(self, b: Array, variances: Array, df: float, penalised: float) -> bool:
        """Choose the next theta from a fit at this one, and say whether that fit will do."""
        self.used = self.theta
        if self.kind == "gamma":
            self.integrated = penalised + _gamma_integral(self.events, self.theta)
        if self.method == "df":
            self.history.append([self.theta, df])
            return self._towards_df()
        if self.method == "em":
            self.history.append([self.theta, penalised, self.integrated or 0.0])
            return self._towards_maximum()
        if self.method == "reml":
            squares, trace = float(b @ b), float(variances.sum())
            miss = squares / (len(b) - trace / self.theta) - self.theta
            self.history.append([self.theta, miss, squares, trace])
            return self._towards_root()
        return True

    def _towards_df(self) -> bool:
        """Interpolate a power curve through three points, and bisect if that gains too little."""
        x, y = np.array(self.history).T
        misses = y - self.df
        done = bool(abs(misses[-1]) < self.tolerance)
        if len(x) == 2:
            self.theta = x[0] - misses[0] * (x[1] - x[0]) / (y[1] - y[0])
            self.theta *= 1.5 if misses.max() < 0 else 1
            return False
        slow = len(x) > 3 + (self.kind == "pspline") - 1 and abs(misses[-1]) > 0.6 * abs(misses[-2])
        order = np.argsort(x)
        x, misses = x[order], misses[order] * np.sign(y[order[-1]] - y[order[0]])
        below = int((misses <= 0).sum()) - 1
        if 0 <= below < len(x) - 1 and (slow or self._bisections) and self._bisections < 2:
            self.theta, self._bisections = x[below : below + 2].mean(), self._bisections + 1
            return done
        self._bisections = 0
        if below > 0 and (below >= len(x) - 2 or -misses[below] < misses[below + 1]):
            below -= 1
        at = min(max(below, 0), len(x) - 3)
        runs, rises = x[at + 1 : at + 3] - x[at], misses[at + 1 : at + 3] - misses[at]
        with np.errstate(all="ignore"):
            power = np.log(runs[1] / runs[0]) / np.log(rises[1] / rises[0])
            found = x[at] + runs[0] * (-misses[at] / rises[0]) ** power
        self.theta = found if np.isfinite(found) else self.theta
        return done or not np.isfinite(found)

    def _towards_maximum(self) -> bool:
        """Bracket the best variance, then fit parabolas in its square root, as Brent does."""
        thetas, _, values = np.array(self.history).T
        if len(thetas) < 3:
            self.theta = 1.0 if len(thetas) == 1 else 0.5 if values[1] < values[0] + 1 else 2.0
            return False
        order = np.argsort(thetas)
        x, y = np.sqrt(thetas[order]), values[order]
        best = int(y.argmax())
        if best == len(x) - 1:
            self.theta = 2 * thetas.max()
        elif best == 0:
            self.theta = (x[1] / 10) ** 2
        else:
            x, y = x[best - 1 : best + 2], y[best - 1 : best + 2]
            curve = np.polyfit(x - x[1], y, 2)
            peak, steps = x[1] - curve[1] / (2 * curve[0]), np.sqrt(thetas)
            if len(steps) > 4 and abs(peak - steps[-1]) > abs(steps[-2] - steps[-3]):
                peak = x[1] + 0.38 * max(x[0] - x[1], x[2] - x[1], key=abs)
            self.theta = peak**2
        return bool(abs(1 - values[-1] / values[-2]) < self.tolerance)

    def _towards_root(self) -> bool:
        """Bracket the variance that reproduces itself, then interpolate its inverse."""
        thetas, misses = np.array(self.history).T[:2]
        if (misses > 0).all() or (misses < 0).all():
            factor = 3 if len(thetas) < 3 else 2
            self.theta = thetas.max() * factor if misses[0] > 0 else thetas.min() / factor
        elif len(thetas) == 2:
            self.theta = thetas.mean()
        else:
            near = np.argsort(np.abs(misses))[:3]
            low, high = thetas[misses > 0].max(), thetas[misses <= 0].min()
            found = np.polyfit(misses[near], thetas[near], 2)[-1]
            self.theta = found if low < found < high else (low + high) / 2
        return len(thetas) > 2 and bool(abs(misses[-1]) < self.tolerance)


def _gamma_integral(events: Array, theta: float) -> float:
    if theta == 0:
        return 0.0
    shape, d = 1 / theta, events[events > 0]
    parts = d - shape * np.log1p(d / shape) - d * np.log(shape + d)
    return float((parts + log_gamma(shape + d) - math.lgamma(shape)).sum())


class PenalisedFit(NamedTuple):
    coefficients: Array
    variance: Array
    sandwich: Array  # Gray's (1992) smaller variance
    df: Array  # of each term
    log_likelihood: float
    penalty: float
    iterations: tuple[int, int]  # outer and inner
    converged: bool


class _Point:
    def __init__(self, likelihood: Likelihood, penalties: Sequence[Penalty], beta: Array) -> None:
        self.beta, self.penalty, self.curvature = beta.copy(), 0.0, np.zeros((len(beta),) * 2)
        for each in penalties:
            own = self.beta[each.columns]
            self.beta[each.columns] = 0 if each.vanishes else each.centred(own)
        with np.errstate(all="ignore"):
            self.log_likelihood, self.score, information = likelihood(self.beta)
        for each in penalties:
            block = np.ix_(each.columns, each.columns)
            value, slope, self.curvature[block] = each.at(self.beta[each.columns])
            self.penalty += value
            self.score[each.columns] -= slope
            if each.sparse:
                information[block] = np.diag(np.diag(information[block]))
            if each.vanishes:
                information[each.columns] = information[:, each.columns] = 0
        self.value, self.information = self.log_likelihood - self.penalty, information

    def variance(self) -> Array:
        return generalised_inverse(self.information + self.curvature, 1e-12)


def fit_penalised(
    likelihood: Likelihood,
    penalties: Sequence[Penalty],
    terms: Sequence[Array],
    start: Array,
    epsilon: float,
    limits: tuple[int, int],
) -> PenalisedFit:
    """`terms` are the columns of each term; `limits` count outer and inner iterations."""
    tried: list[tuple[Array, Array]] = []
    inner = 0
    for _ in range(max(limits[0], 1)):
        thetas = np.array([each.theta for each in penalties])
        if tried:
            start = min(tried, key=lambda each: ((each[0] - thetas) ** 2).sum())[1]
        at = functools.partial(_Point, likelihood, penalties)
        found, steps, converged = newton(at, at(start), epsilon, limits[1])
        tried.append((thetas, found.beta))
        variance, inner = found.variance(), inner + steps
        sandwich = variance - variance @ found.curvature @ variance

        def freedom(at: Array, whole: Array = variance, part: Array = sandwich) -> float:
            block = np.ix_(at, at)
            return float((generalised_inverse(whole[block]) * part[block]).sum())

        done = [
            each.revise(
                found.beta[each.columns],
                np.diag(variance)[each.columns],
                freedom(each.columns),
                found.value,
            )
            for each in penalties
        ]
        if all(done):
            break
    df = np.array([freedom(at) for at in terms])
    counts = len(tried), inner
    return PenalisedFit(
        found.beta, variance, sandwich, df, found.log_likelihood, found.penalty, counts, converged
    )
