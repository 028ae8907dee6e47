"""Penalised regression whose smoothing parameters minimise GCV, UBRE, REML or ML (Wood, 2011)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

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


class Outcome(NamedTuple):
    """Where a search ended. The derivatives are by the free parameters."""

    logs: Array
    score: float
    steps: int
    gradient: Array
    hessian: Array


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
        self.likelihood_scale: float | None = None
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
            self._inverse = inverse_of(self._gram[:-1, :-1] + penalty)
            self.beta = self._inverse[0] @ self._gram[:-1, -1]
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
        self.dispersion, self._last = deviance / n, logs
        curvature = self.gram(response.observed(self.eta)) + penalty
        inverse, log_determinant = self._inverse if response.is_linear else inverse_of(curvature)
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
            self.likelihood_scale = scale
            self._likelihood_parts = inverse, prior_inverse, pulls, misfit
            value = (
                self._scale_part(scale, misfit, free) + (log_determinant - prior_determinant) / 2
            )
            change = traces(inverse - prior_inverse) + self._weight_change(
                response.observed, inverse, shifts
            )
            gradient = (beta @ pulls / scale / self.gamma + change) / 2
            if not self.scale:
                low, high = (
                    self._scale_part(scale * np.exp(each), misfit, free) for each in (-_STEP, _STEP)
                )
                gradient = np.append(gradient, (high - low) / (2 * _STEP))
            return value, gradient
        if not response.is_linear:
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
        fit = (misfit / (2 * scale) - self.saturated(scale)) / self.gamma
        return float(fit - free / 2 * np.log(2 * np.pi * scale / self.gamma))

    def _likelihood_hessian(self, logs: Array) -> Array:
        """Of REML or ML for a linear model, where `criterion` was last evaluated."""
        inverse, prior_inverse, pulls, misfit = self._likelihood_parts
        weight, count = 1 / (2 * self.gamma * (self.likelihood_scale or 1)), len(self.penalties)
        parts = np.exp(logs[:count])[:, None, None] * np.reshape(
            self.penalties, (count, *inverse.shape)
        )
        sizes, found = self.beta @ pulls * weight, np.zeros((count + 1, count + 1))
        found[:-1, :-1] = np.diag(sizes) + 2 * weight * pulls.T @ self.shifts
        for moves, sign in ((inverse @ parts, 0.5), (prior_inverse @ parts, -0.5)):
            found[:-1, :-1] += sign * (
                np.diag(np.trace(moves, 0, 1, 2)) - np.einsum("aij,bji->ab", moves, moves)
            )
        found[-1] = found[:, -1] = np.append(-sizes, misfit * weight)
        return found[: len(logs), : len(logs)]

    def hessian(self, logs: Array, free: Array) -> Array:
        if self.response.is_linear:
            if logs is not self._last:
                self.criterion(logs)
            return self._likelihood_hessian(logs)[np.ix_(free, free)]
        up, down = (
            np.array(
                [self.criterion(logs + step * axis)[1][free] for axis in np.eye(len(logs))[free]]
            )
            for step in (_STEP, -_STEP)
        )
        return (up - down + (up - down).T) / (4 * _STEP)

    def _next_point(
        self,
        logs: Array,
        value: float,
        gradient: Array,
        hessian: Array,
        step: Array,
        descent: Array,
        slack: float,
        is_early: bool,
    ) -> tuple[float, Array, Array]:
        """Shorten Newton's step until it gains about what the quadratic says, or descend steeply."""

        def tried(step: Array) -> tuple[tuple[float, Array, Array], bool]:
            (trial, slopes), promised = (
                self.criterion(point := logs + step),
                step @ (gradient + hessian @ step / 2),
            )
            error = abs(promised - trial + value) / (max(abs(promised), abs(trial - value)) + slack)
            return (trial, slopes, point), error < 0.8

        for halving in range(31):
            found, is_faithful = tried(step)
            if found[0] < value and (is_faithful or halving > 5):
                break
            if halving == 3 and is_early:
                step = descent * min(np.linalg.norm(step), 2) / np.linalg.norm(descent)
            else:
                step = step / 2
        if np.linalg.eigvalsh(hessian)[0] < -1e-8 * np.abs(hessian).max():
            best = tried(descent)[0]
            for halving in range(1, 40):
                other, is_faithful = tried(descent / 2**halving)
                if other[0] <= best[0] and is_faithful:
                    best = other
                if best[0] < min(value, other[0]):
                    break
            found = min(found, best, key=lambda each: each[0])
        return found

    def _direct_hessian(self, logs: Array) -> Array:
        """Of GCV or UBRE for a linear model, where `criterion` was last evaluated."""
        gram, beta, shifts, n = self._gram[:-1, :-1], self.beta, self.shifts, self.rows
        inverse = self._inverse[0]
        moves = np.array(
            [np.exp(log) * inverse @ each for log, each in zip(logs, self.penalties, strict=True)]
        )
        influence, pull = inverse @ gram, self.penalty @ beta
        left, after, mixed = (
            n - self.gamma * np.trace(influence),
            moves @ influence,
            pull @ moves @ shifts,
        )
        used, deviance = -self.gamma * np.trace(after, 0, 1, 2), -2 * pull @ shifts
        more_used = 2 * self.gamma * np.einsum("aij,bji->ab", moves, after) + np.diag(used)
        more_deviance = 2 * (shifts.T @ gram @ shifts + mixed + mixed.T) + np.diag(deviance)
        if self.scale:
            return (more_deviance + 2 * self.scale * more_used) / n
        cross, whole = np.outer(deviance, used), self.dispersion * n
        second = (
            2 * (cross + cross.T + whole * more_used) + 6 * whole * np.outer(used, used) / left
        ) / left
        return n * (more_deviance + second) / left**2

    def _direct_search(self, logs: Array, free: Array) -> Outcome:
        """Wood's (2004) search: Newton's steps, or steepest descent where those do not serve."""
        (value, gradient), steps, gain = self.criterion(logs), 1, 0.0
        while True:
            slopes, curvature = gradient[free], self._direct_hessian(logs)[np.ix_(free, free)]
            descent, step = np.zeros((2, len(logs)))
            descent[free] = -slopes / (np.abs(slopes).max() or 1)
            if is_convex := np.linalg.eigvalsh(curvature)[0] > 0:
                step[free] = -np.linalg.solve(curvature, slopes)
            step, steps = step * 5 / max(np.abs(step).max(), 5) if is_convex else descent, steps + 1
            for attempt in range(1, 15):
                step = descent if attempt == 4 and is_convex else step
                trial, more = self.criterion(logs + step)
                if failed := trial >= value:
                    step = step / 2
                else:
                    logs, gain, value, gradient = logs + step, value - trial, trial, more
                    break
            is_flat = np.linalg.norm(slopes) <= 1e-7 ** (1 / 3) * (1 + abs(value))
            if steps > 3 and (failed or steps >= 200 or (gain <= 1e-7 * (1 + value) and is_flat)):
                break
            if failed:
                self.criterion(logs)
        for axis in np.diag(np.where(gradient < 0, 2.0, -2.0))[free]:
            for _ in range(5):  # where the best is at infinity, Newton's steps only creep
                if (trial := self.criterion(logs + axis)[0]) >= value:
                    break
                logs, value = logs + axis, trial
        return Outcome(logs, self.criterion(logs)[0], steps, slopes, curvature)

    @property
    def is_direct(self) -> bool:
        return self.response.is_linear and self.method not in ("REML", "ML")

    def search(self, start: Array, free: Array) -> Outcome:
        """Newton's method on the `free` logarithms.

        It stops when mgcv's does, which decides the last digits where a smooth tends to a line.
        """
        if self.is_direct and free.any():
            return self._direct_search(start, free)
        is_likelihood, tolerance = self.method in ("REML", "ML"), 1e-6
        logs, (value, gradient), steps, gain = start, self.criterion(start), 0, np.inf
        is_convex = True
        while steps < 200 and free.any():
            spread = self.scale or self.dispersion
            small, slopes = (
                tolerance * (abs(value) + (abs(np.log(spread)) if is_likelihood else spread)),
                np.abs(gradient) * free,
            )
            is_level = is_convex and slopes.max() <= 5 * small
            if is_level and gain <= small:
                break
            hessian, step = np.zeros((len(logs),) * 2), np.zeros(len(logs))
            hessian[np.ix_(free, free)] = self.hessian(logs, free)
            matters = np.maximum(slopes, np.abs(np.diag(hessian))) > small / 10
            moving = free & (matters | is_level) if matters[free].any() else free
            values, vectors = np.linalg.eigh(hessian[np.ix_(moving, moving)])
            is_convex = values[0] >= -1.5e-8 * values[-1]
            sizes = np.maximum(np.abs(values), np.abs(values).max() * 1e-11 + 1e-300)
            step[moving] = -vectors @ (gradient[moving] @ vectors / sizes)
            step, descent = (
                step * 5 / max(np.abs(step).max(), 5),
                -gradient * free / (slopes.max() or 1),
            )
            found = self._next_point(
                logs, value, gradient, hessian, step, descent, small, steps < 9
            )
            if not found[0] < value:
                break
            gain, (value, gradient, logs), steps = value - found[0], found, steps + 1
        curvature = self.hessian(logs, free) if free.any() else np.zeros((0, 0))
        return Outcome(logs, self.criterion(logs)[0], steps, gradient[free], curvature)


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
