"""Minimising within bounds by a trust region, with the double dogleg step and BFGS updates.

The step is that of Dennis and Mei (1979). The treatment of bounds and the tests of convergence
follow Gay, "A trust-region approach to linearly constrained optimization" (1984), and Dennis, Gay
and Welsch, "An adaptive nonlinear least-squares algorithm" (1981).
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from rlite.numerics.solvers.descent import Array, Gradient, Objective

_EPSILON = sys.float_info.epsilon
_ACCEPTED, _POOR, _GOOD = 1e-4, 0.1, 0.75  # shares of the predicted fall


class Ending(IntEnum):
    STEP = 3
    VALUE = 4
    BOTH = 5
    ABSOLUTE = 6
    FALSE = 8
    EVALUATIONS = 9
    ITERATIONS = 10
    NO_START = 63
    NO_GRADIENT = 65


@dataclass
class Limits:
    evaluations: float = 200
    iterations: float = 150
    absolute: float = 0
    relative: float = 1e-10
    step: float = 1.5e-8
    false_step: float = 2.2e-14
    first_radius: float = 1


def _dogleg(slope: Array, curvature: Array, newton: Array, radius: float) -> Array:
    reach = float(np.linalg.norm(newton))
    if reach <= radius:
        return newton
    steepness, bend = slope @ slope, slope @ curvature @ slope
    share = 0.2 + 0.8 * steepness**2 / (bend * -(slope @ newton))
    if share * reach <= radius:
        return newton * (radius / reach)
    cauchy = -slope * (steepness / bend)
    if np.linalg.norm(cauchy) >= radius:
        return -slope * (radius / math.sqrt(steepness))
    leg = share * newton - cauchy
    along, size = cauchy @ leg, leg @ leg
    return (
        cauchy + leg * (math.sqrt(along**2 + size * (radius**2 - cauchy @ cauchy)) - along) / size
    )


def _positive_definite(matrix: Array) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    floor = max(np.abs(values).max(initial=0) * _EPSILON, 1e-100)
    return (vectors * np.maximum(np.abs(values), floor)) @ vectors.T


class Search:
    """All is in scaled parameters. Without `gradient`, differences stand in for it."""

    def __init__(
        self,
        objective: Objective,
        gradient: Gradient | None,
        hessian: Callable[[Array], Array] | None,
        bounds: tuple[Array, Array],
        limits: Limits,
    ) -> None:
        self.objective, self.gradient, self.hessian = objective, gradient, hessian
        (self.lower, self.upper), self.limits = bounds, limits
        self.iterations = self.evaluations = self.gradients = 0
        self.point, self.value = self.lower, math.inf

    def _difference(self, at: int) -> float:
        """Central, or one-sided at a bound or at the edge of the function's domain."""
        here = self.point[at]
        width = _EPSILON ** (1 / 3) * max(abs(here), 1e-2)
        samples = [(here, self.value)] * 2
        for side, there in enumerate(
            (max(here - width, self.lower[at]), min(here + width, self.upper[at]))
        ):
            if there != here:
                moved = self.point.copy()
                moved[at] = there
                self.gradients += 1
                if math.isfinite(value := self.objective(moved)):
                    samples[side] = (there, value)
        (left, low), (right, high) = samples
        return (high - low) / (right - left) if right > left else 0.0

    def _slope(self) -> Array:
        if self.gradient is None:
            return np.array([self._difference(at) for at in range(len(self.point))])
        self.gradients += 1
        return self.gradient(self.point)

    def _step(self, slope: Array, curvature: Array, radius: float) -> tuple[Array, float, bool]:
        """A step within the bounds, the fall that a Newton step promises, and whether it is one."""
        at_lower, at_upper = self.point <= self.lower, self.point >= self.upper
        free = ~((at_lower & (slope >= 0)) | (at_upper & (slope <= 0)))
        step, promised, is_newton = np.zeros(len(slope)), 0.0, True
        while slope[free].any():
            block = _positive_definite(curvature[np.ix_(free, free)])
            newton = -np.linalg.lstsq(block, slope[free], rcond=-1)[0]
            promised = max(promised, -0.5 * float(slope[free] @ newton))
            step[:] = 0
            step[free] = _dogleg(slope[free], block, newton, radius)
            is_newton = bool(np.linalg.norm(newton) <= radius)
            blocked = (at_lower & (step < 0)) | (at_upper & (step > 0))
            if not blocked.any():
                break
            free &= ~blocked
        room = np.where(step > 0, self.upper - self.point, self.lower - self.point)
        moving = step != 0
        share = float((room[moving] / step[moving]).min(initial=1.0))
        # The variable that meets its bound first must land on it exactly.
        step = np.where(
            moving & (np.abs(room) <= np.abs(step * share) * (1 + 1e-12)), room, step * share
        )
        return step, promised, is_newton and share == 1

    def run(self, start: Array) -> Ending:
        self.point = np.clip(start, self.lower, self.upper)
        self.value, self.evaluations = self.objective(self.point), 1
        if not math.isfinite(self.value):
            return Ending.NO_START
        slope, curvature, radius = self._slope(), np.eye(len(start)), self.limits.first_radius
        while self.iterations < self.limits.iterations:
            if self.hessian is not None:
                curvature = self.hessian(self.point)
            if not (np.isfinite(slope).all() and np.isfinite(curvature).all()):
                return Ending.NO_GRADIENT
            self.iterations += 1
            before = self.point
            ending, radius = self._advance(slope, curvature, radius)
            if ending is not None:
                return ending
            step, old_slope, slope = self.point - before, slope, self._slope()
            change, bent = slope - old_slope, curvature @ step
            # Powell's damping keeps the update positive definite.
            if (rise := step @ change) < 0.2 * (bend := step @ bent):
                weight = 0.8 * bend / (bend - rise)
                change = weight * change + (1 - weight) * bent
            if bend > 0:
                curvature = (
                    curvature
                    + np.outer(change, change) / (step @ change)
                    - np.outer(bent, bent) / bend
                )
        return Ending.ITERATIONS

    def _advance(
        self, slope: Array, curvature: Array, radius: float
    ) -> tuple[Ending | None, float]:
        """Try ever shorter steps until one lowers the objective, or the search ends."""
        limits = self.limits
        while self.evaluations < limits.evaluations:
            step, promised, is_newton = self._step(slope, curvature, radius)
            trial = np.clip(self.point + step, self.lower, self.upper)
            value, length = self.objective(trial), float(np.linalg.norm(step))
            self.evaluations += 1
            fall = self.value - value if math.isfinite(value) else -math.inf
            predicted = -float(slope @ step + 0.5 * step @ curvature @ step)
            span = (np.abs(self.point) + np.abs(trial)).max(initial=0)
            moved = np.abs(step).max(initial=0) / span if span else 0.0
            is_trusted = fall <= 2 * predicted
            is_flat = is_trusted and promised <= limits.relative * abs(self.value)
            is_still = is_trusted and is_newton and moved <= limits.step
            is_accepted = fall > max(_ACCEPTED * predicted, 0)
            if is_accepted:
                self.point, self.value = trial, value
            if abs(self.value) < limits.absolute:
                return Ending.ABSOLUTE, radius
            if is_flat or is_still:
                return (
                    Ending.BOTH
                    if is_flat and is_still
                    else Ending.VALUE
                    if is_flat
                    else Ending.STEP,
                    radius,
                )
            if fall < _POOR * predicted or not is_accepted:
                if moved <= limits.false_step:
                    return Ending.FALSE, radius
                along = float(slope @ step)  # the minimum of a parabola through what is known
                radius = length * min(max(0.5 * along / (along + fall or -1.0), 0.1), 0.5)
            elif fall >= _GOOD * predicted:
                radius = max(radius, 4 * length)
            if is_accepted:
                return None, radius
        return Ending.EVALUATIONS, radius
