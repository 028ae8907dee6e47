"""Penalised regression whose smoothing parameters minimise GCV, UBRE, REML or ML (Wood, 2011)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from rlite.numerics.families import Distribution, Link

Array: TypeAlias = np.ndarray[Any, Any]
_STEP = 1e-4


@dataclass
class Response:
    y: Array
    prior: Array
    offset: Array
    link: Link
    distribution: Distribution
    is_linear: bool

    def deviance(self, eta: Array) -> float:
        mu = self.link.inverse(eta)
        if not (self.link.accepts(eta) and self.distribution.accepts(mu)):
            return np.inf
        return float(self.distribution.deviances(self.y, mu, self.prior).sum())

    def score(self, eta: Array) -> Array:
        mu = self.link.inverse(eta)
        return self.prior * (self.y - mu) * self.link.slope(eta) / self.distribution.variance(mu)

    def expected(self, eta: Array) -> Array:
        """Fisher's weights."""
        return (
            self.prior
            * self.link.slope(eta) ** 2
            / self.distribution.variance(self.link.inverse(eta))
        )

    def observed(self, eta: Array) -> Array:
        """Newton's weights."""
        return self.prior if self.is_linear else -_slope(self.score, eta)


def _slope(f: Callable[[Array], Array], eta: Array) -> Array:
    step = 3e-4 * (np.abs(eta) if eta.min() > 0 else 1)  # some links allow only positive values
    return (f(eta + step) - f(eta - step)) / (2 * step)


def inverse_of(positive: Array) -> tuple[Array, float]:
    """The inverse and the log determinant, accurate however unequal the diagonal is."""
    sizes = np.sqrt(np.abs(np.diag(positive)))
    root = np.linalg.cholesky(positive / np.outer(sizes, sizes))
    half = np.linalg.inv(root) / sizes
    return half.T @ half, 2 * float(np.log(np.diag(root) * sizes).sum())


class PenalisedModel:
    """Coefficients are such that those which no penalty touches have exact zeros in all."""

    def __init__(
        self,
        x: Array,
        penalties: Sequence[Array],
        response: Response,
        eta: Array,
        method: str,
        scale: float | None,
        gamma: float,
        saturated: Callable[[float], float],
    ) -> None:
        """`saturated` is the log-likelihood of a perfect fit at some scale; `scale` is it, if known."""
        self.x, self.penalties, self.response, self.eta = x, penalties, response, eta
        self.method, self.scale, self.gamma, self.saturated = method, scale, gamma, saturated
        self.rows, self.ranged = (
            len(x),
            sum((np.diag(each) for each in penalties), np.zeros(x.shape[1])) > 0,
        )
        self.beta: Any = None  # the last solution
        if response.is_linear:  # the rows are needed only once
            table = (
                np.column_stack([x, response.y - response.offset])
                * np.sqrt(response.prior)[:, None]
            )
            self._triangle = np.asarray(np.linalg.qr(table, "r"))
            self._gram = self._triangle.T @ self._triangle

    def gram(self, weights: Array) -> Array:
        return self._gram[:-1, :-1] if self.response.is_linear else (self.x.T * weights) @ self.x

    @np.errstate(all="ignore")
    def solve(self, penalty: Array) -> tuple[Array, float]:
        """The coefficients and the deviance, by penalised reweighting from the last solution."""
        response, beta = self.response, self.beta
        if response.is_linear:
            self.beta = inverse_of(self._gram[:-1, :-1] + penalty)[0] @ self._gram[:-1, -1]
            return self.beta, float(((self._triangle @ np.append(self.beta, -1)) ** 2).sum())
        best = np.inf if beta is None else response.deviance(self.eta) + beta @ penalty @ beta
        for _ in range(200):
            weights = response.expected(self.eta)
            target = (weights * (self.eta - response.offset) + response.score(self.eta)) @ self.x
            trial = inverse_of(self.gram(weights) + penalty)[0] @ target
            for _ in range(30):
                eta = self.x @ trial + response.offset
                deviance = response.deviance(eta)
                value = deviance + trial @ penalty @ trial
                if beta is None or value <= best + 1e-11 * abs(best):
                    break
                trial = (trial + beta) / 2
            if not np.isfinite(value):
                raise np.linalg.LinAlgError("no valid set of coefficients has been found")
            moved = weights @ (eta - self.eta) ** 2
            self.eta, self.beta, beta, best = eta, trial, trial, value
            if moved < 1e-16 * (abs(best) + 0.1):
                break
        return trial, deviance

    def _weight_change(self, weights: Callable[[Array], Array], inner: Array, shifts: Array) -> Any:
        """The trace of `inner` times the change in X'WX, for each column of coefficient shifts."""
        if self.response.is_linear:
            return 0.0
        return (_slope(weights, self.eta) * (self.x @ inner * self.x).sum(axis=1)) @ self.x @ shifts

    def criterion(self, logs: Array) -> tuple[float, Array]:
        """The value and the gradient at these logarithms of the smoothing parameters.

        Under a likelihood, an unknown scale is one more parameter after those.
        """
        parts = [np.exp(log) * each for log, each in zip(logs, self.penalties, strict=False)]
        self.penalty = penalty = sum(parts, np.zeros((self.x.shape[1],) * 2))
        (beta, deviance), response, n = self.solve(penalty), self.response, self.rows
        self.dispersion = deviance / n
        curvature = self.gram(response.observed(self.eta)) + penalty
        inverse, log_determinant = inverse_of(curvature)
        pulls = np.array([each @ beta for each in parts]).reshape(len(parts), len(beta)).T
        self.shifts = shifts = -inverse @ pulls

        def traces(inner: Array) -> Array:
            return np.array([(inner * each).sum() for each in parts])

        if self.method in ("REML", "ML"):
            block, free = (
                np.ix_(self.ranged, self.ranged),
                (~self.ranged).sum() * (self.method == "REML"),
            )
            prior_inverse, misfit = np.zeros(penalty.shape), deviance + beta @ penalty @ beta
            prior_inverse[block], prior_determinant = inverse_of(penalty[block])
            if self.method == "ML":
                inverse = np.zeros(penalty.shape)
                inverse[block], log_determinant = inverse_of(curvature[block])
            scale = self.scale or float(np.exp(logs[-1]))
            value = (
                self._scale_part(scale, misfit, free) + (log_determinant - prior_determinant) / 2
            )
            change = traces(inverse - prior_inverse) + self._weight_change(
                response.observed, inverse, shifts
            )
            gradient = (beta @ pulls / scale + change) / 2
            if not self.scale:
                low, high = (
                    self._scale_part(scale * np.exp(each), misfit, free) for each in (-_STEP, _STEP)
                )
                gradient = np.append(gradient, (high - low) / (2 * _STEP))
            return value, gradient
        inverse = inverse_of(self.gram(response.expected(self.eta)) + penalty)[0]
        used, inner = (
            self.gamma * (len(beta) - (inverse * penalty).sum()),
            inverse @ penalty @ inverse,
        )
        more_used = self.gamma * (
            traces(inner - inverse) + self._weight_change(response.expected, inner, shifts)
        )
        more_deviance = -2 * beta @ penalty @ shifts
        if self.scale:
            return (deviance + 2 * used * self.scale) / n - self.scale, (
                more_deviance + 2 * self.scale * more_used
            ) / n
        return n * deviance / (n - used) ** 2, n * (
            more_deviance + 2 * deviance * more_used / (n - used)
        ) / (n - used) ** 2

    def _scale_part(self, scale: float, misfit: float, free: int) -> float:
        return float(
            misfit / (2 * scale) - self.saturated(scale) - free / 2 * np.log(2 * np.pi * scale)
        )

    def hessian(self, logs: Array, gradient: Array, free: Array) -> Array:
        rows = np.array(
            [self.criterion(logs + _STEP * axis)[1] - gradient for axis in np.eye(len(logs))[free]]
        )
        return (rows[:, free] + rows[:, free].T) / (2 * _STEP)

    def _descended(self, logs: Array, step: Array, value: float) -> tuple[float, Array, Array]:
        for _ in range(15):
            trial, gradient = self.criterion(logs + step)
            if trial < value:
                break
            step = step / 2
        return trial, gradient, logs + step

    def search(self, start: Array, free: Array) -> tuple[Array, float, int]:
        """Newton's method on the `free` logarithms: where it ends, the criterion and the steps.

        It stops when mgcv's does, which decides the last digits where a smooth tends to a line.
        """
        is_likelihood = self.method in ("REML", "ML")
        is_direct = self.response.is_linear and not is_likelihood
        tolerance = 1e-12 if is_direct else 1e-6
        logs, (value, gradient), steps, gain = start, self.criterion(start), 0, np.inf
        while steps < 200 and free.any():
            spread = self.scale or self.dispersion
            small, slopes = (
                tolerance * (abs(value) + (abs(np.log(spread)) if is_likelihood else spread)),
                np.abs(gradient) * free,
            )
            if is_direct and steps > 3 and gain <= 1e-7 * (1 + abs(value)):
                break
            if gain <= small and slopes.max() <= 5 * small:
                break
            moving = (
                free
                & (slopes >= slopes.max() / 1000)
                & ((slopes > small / 10) | (slopes.max() <= small / 10))
            )
            values, vectors = np.linalg.eigh(self.hessian(logs, gradient, moving))
            step, sizes = np.zeros(len(logs)), np.abs(values)
            step[moving] = -vectors @ (
                gradient[moving] @ vectors / np.maximum(sizes, sizes.max() * 1e-11 + 1e-300)
            )
            found = self._descended(logs, step * 5 / max(np.abs(step).max(), 5), value)
            if values[0] < 0:  # steepest descent may then do better
                found = min(
                    found,
                    self._descended(logs, -2 * gradient * free / slopes.max(), value),
                    key=lambda each: each[0],
                )
            if not found[0] < value:
                break
            gain, (value, gradient, logs), steps = value - found[0], found, steps + 1
        for axis in np.diag(-2 * np.sign(gradient))[free] if is_direct else ():
            for _ in range(5):  # where the best is at infinity, Newton's steps only creep
                if (trial := self.criterion(logs + axis)[0]) >= value:
                    break
                logs, value = logs + axis, trial
        return logs, self.criterion(logs)[0], steps


def first_guess(diagonal: Array, penalties: Sequence[Array]) -> Array:
    """Logarithms of smoothing parameters that leave each coefficient about 0.4 degrees of freedom."""
    guesses, total = [], np.zeros(len(diagonal))
    for penalty in penalties:
        own = np.diag(penalty)
        touched = own > own.max() * 1e-12
        guesses.append(diagonal[touched].mean() / own[touched].mean())
        total += guesses[-1] * own * touched
    used, factor = (total > 0) & (diagonal > 0), 1.0
    for change, sign in ((10, 1), (0.1, -1)):
        while (
            used.any()
            and sign * ((diagonal / (diagonal + factor * total + ~used))[used].mean() - 0.4) > 0
        ):
            factor *= change
    return np.log(np.array(guesses) * factor)
