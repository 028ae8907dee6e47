"""The line-search minimiser of Dennis and Schnabel, "Numerical Methods for Unconstrained
Optimization and Nonlinear Equations" (1983), appendix A."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rlite.numerics.solvers.brent import EPSILON
from rlite.numerics.solvers.descent import Array, Gradient, Minimum, Objective


def _safely_positive(hessian: Array) -> Array:
    """The Hessian, with enough added to its diagonal to make it positive definite (A5.5.1)."""
    values = np.linalg.eigvalsh(hessian)
    margin = math.sqrt(EPSILON) * max(values[-1] - values[0], abs(values[-1])) or 1.0
    return (
        hessian
        if values[0] > EPSILON * values[-1]
        else hessian + (margin - values[0]) * np.eye(len(values))
    )


@dataclass
class Newton:
    f: Objective
    gradient: Gradient | None
    hessian: Callable[[Array], Array] | None
    typical: Array
    typical_value: float
    digits: int
    gradient_tolerance: float
    longest_step: float
    step_tolerance: float
    central: bool = False

    @property
    def noise(self) -> float:
        return max(10.0**-self.digits, EPSILON)

    def _sizes(self, x: Array) -> Array:
        return np.maximum(np.abs(x), self.typical)

    def slope_at(self, x: Array, value: float) -> Array:
        if self.gradient:
            return self.gradient(x)
        steps = self.noise ** (1 / 3 if self.central else 1 / 2) * self._sizes(x)
        if self.central:
            return np.array([self.f(x + h) - self.f(x - h) for h in np.diag(steps)]) / (2 * steps)
        return np.array([self.f(x + h) - value for h in np.diag(steps)]) / steps

    def differenced_hessian(self, x: Array, value: float) -> Array:
        """A5.6.2: from function values alone."""
        steps = (x + np.maximum(x, self.typical) * 10 ** (-self.digits / 3)) - x
        moves = np.diag(steps)
        ahead = [self.f(x + move) for move in moves]
        result = np.empty_like(moves)
        for i, j in zip(*np.triu_indices(len(x)), strict=True):
            change = (value - ahead[i]) + (self.f(x + (moves[i] + moves[j])) - ahead[j])
            result[i, j] = result[j, i] = change / (steps[i] * steps[j])
        return result

    def _backtrack(
        self, x: Array, value: float, g: Array, p: Array
    ) -> tuple[Array, float, bool] | None:
        """A6.3.1. The flag says that the step was of the greatest length."""
        size = float(np.linalg.norm(p / self.typical))
        if size > self.longest_step:
            p, size = p * (self.longest_step / size), self.longest_step
        slope, step, last = float(g @ p), 1.0, None
        shortest = self.step_tolerance / (float(np.max(np.abs(p) / self._sizes(x))) or EPSILON)
        while (new := self.f(x + step * p)) > value + slope * 1e-4 * step:
            if step < shortest:
                return None
            if new >= sys.float_info.max:
                step, last = step * 0.1, None
                continue
            excess = (new - value - step * slope) / step**2
            if last is None:
                proposal = -step * slope / ((new - value - slope) * 2)
            else:
                a = 3 * (excess - last[1]) / (step - last[0])
                b = (last[1] * step - excess * last[0]) / (step - last[0])
                square = max(b * b - a * slope, 0.0)
                root = math.copysign(math.sqrt(square), a if square > b * b else -a)
                proposal = min((root - b) / a if a else -slope / (2 * b), step / 2)
            step, last = max(proposal, step * 0.1), (step, excess)
        return x + step * p, new, step == 1 and size > 0.99 * self.longest_step

    def _is_flat(self, x: Array, value: float, g: Array) -> bool:
        relative = np.abs(g) * self._sizes(x) / max(abs(value), self.typical_value)
        return bool(relative.max() <= self.gradient_tolerance)

    def minimise(
        self,
        x: Array,
        max_iterations: int,
        report: Callable[[int, Array, Array, float, Array], None] | None = None,
    ) -> tuple[Minimum, Array]:
        """The minimum, with `nlm`'s code as its status and the iterations as its evaluations."""
        value = self.f(x)
        g = self.slope_at(x, value)
        model = np.diag(max(1.0, self.typical_value) / self.typical**2)
        code, iteration, long_steps, is_scaled = int(self._is_flat(x, value, g)), 0, 0, False
        s = np.zeros(len(x))
        while not code:
            if report:
                report(iteration, s, x, value, g)
            iteration += 1
            if self.hessian:
                model = _safely_positive(self.hessian(x))
            found = self._backtrack(x, value, g, np.linalg.solve(model, -g))
            if found is None and not self.gradient and not self.central:
                self.central = True
                g = self.slope_at(x, value)
                found = self._backtrack(x, value, g, np.linalg.solve(model, -g))
            if found is None:
                code = 3
                break
            s, old_g = found[0] - x, g
            x, value, is_long = found
            g, long_steps = self.slope_at(x, value), long_steps + 1 if is_long else 0
            is_still = np.max(np.abs(s) / self._sizes(x)) <= self.step_tolerance
            reasons = {
                1: self._is_flat(x, value, g),
                2: is_still,
                4: iteration >= max_iterations,
                5: long_steps >= 5,
            }
            code = next((code for code, holds in reasons.items() if holds), 0)
            y = g - old_g
            if s @ y >= math.sqrt(EPSILON) * np.linalg.norm(s) * np.linalg.norm(y) > 0:
                if not is_scaled:
                    model, is_scaled = model * (s @ y) / (s @ model @ s), True
                image = model @ s
                noise = self.noise if self.gradient else math.sqrt(self.noise)
                if (np.abs(y - image) >= noise * np.maximum(np.abs(g), np.abs(old_g))).any():
                    model = model + np.outer(y, y) / (s @ y) - np.outer(image, image) / (s @ image)
        return Minimum(x, value, iteration, None, code), g
