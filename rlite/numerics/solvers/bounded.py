"""L-BFGS-B, from Byrd, Lu, Nocedal and Zhu (1995), with the line search of More and Thuente (1994).

scipy has the 2011 revision, whose extra projection takes other steps and so ends on other digits.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.numerics.solvers.brent import EPSILON
from rlite.numerics.solvers.descent import Array, Minimum

_DECREASE, _CURVATURE, _NARROW, _MAX_TRIALS = 1e-3, 0.9, 0.1, 20


class _Trial(NamedTuple):
    step: float
    value: float
    slope: float

    def tilted(self, slope: float) -> _Trial:
        return _Trial(self.step, self.value - self.step * slope, self.slope - slope)


def _cubic(a: _Trial, b: _Trial) -> tuple[float, float]:
    """How far from `a` to `b` their cubic has its minimum, and the root of its discriminant."""
    theta = 3 * (a.value - b.value) / (b.step - a.step) + a.slope + b.slope
    scale = max(abs(theta), abs(a.slope), abs(b.slope))
    gamma = scale * math.sqrt(max(0.0, (theta / scale) ** 2 - a.slope / scale * b.slope / scale))
    gamma = math.copysign(gamma, b.step - a.step)
    return (gamma - a.slope + theta) / (2 * gamma - a.slope + b.slope or math.nan), gamma


def _next_step(
    best: _Trial, other: _Trial, new: _Trial, bracketed: bool, low: float, high: float
) -> float:
    span = best.step - new.step
    if new.value > best.value:
        cubic = best.step - _cubic(best, new)[0] * span
        quadratic = (
            best.step - best.slope / ((new.value - best.value) / span + best.slope) / 2 * span
        )
        return (
            cubic
            if abs(cubic - best.step) < abs(quadratic - best.step)
            else (cubic + quadratic) / 2
        )
    edge = high if span < 0 else low
    turned = new.slope * best.slope < 0
    if not turned and abs(new.slope) >= abs(best.slope):
        return new.step + _cubic(new, other)[0] * (other.step - new.step) if bracketed else edge
    ratio, gamma = _cubic(new, best)
    cubic = new.step + ratio * span if turned or (ratio < 0 and gamma) else edge
    secant = new.step + new.slope / (new.slope - best.slope) * span
    nearer, further = (
        (secant, cubic) if abs(cubic - new.step) > abs(secant - new.step) else (cubic, secant)
    )
    if turned:
        return further
    if not bracketed:
        return max(low, min(high, further))
    limit = new.step + 0.66 * (other.step - new.step)
    return min(limit, nearer) if span < 0 else max(limit, nearer)


def _line_search(
    evaluate: Callable[[float], _Trial], origin: _Trial, step: float, longest: float
) -> _Trial | None:
    """A step that meets the strong Wolfe conditions, or the best that rounding allows."""
    best = other = origin
    wanted = _DECREASE * origin.slope
    bracketed, first_stage = False, True
    width, older_width, low, high = longest, 2 * longest, 0.0, 5 * step
    for _ in range(_MAX_TRIALS):
        new = evaluate(step)
        decreased = new.value <= origin.value + step * wanted
        first_stage = first_stage and not (decreased and new.slope >= 0)
        if (
            (bracketed and (not low < step < high or high - low <= _NARROW * high))
            or (step == longest and decreased and new.slope <= wanted)
            or (step == 0 and not (decreased and new.slope < wanted))
            or (decreased and abs(new.slope) <= -_CURVATURE * origin.slope)
        ):
            return new
        tilt = wanted if first_stage and new.value <= best.value and not decreased else 0.0
        seen_best, seen_new = best.tilted(tilt), new.tilted(tilt)
        if step != best.step:
            step = _next_step(seen_best, other.tilted(tilt), seen_new, bracketed, low, high)
        if seen_new.value > seen_best.value:
            other, bracketed = new, True
        elif seen_new.slope * seen_best.slope < 0:
            other, best, bracketed = best, new, True
        else:
            best = new
        if bracketed:
            if abs(other.step - best.step) >= 0.66 * older_width:
                step = best.step + (other.step - best.step) / 2
            older_width, width = width, abs(other.step - best.step)
            low, high = sorted((best.step, other.step))
        else:
            low, high = step + 1.1 * (step - best.step), step + 4 * (step - best.step)
        step = min(max(step, 0.0), longest)
        if bracketed and (not low < step < high or high - low <= _NARROW * high):
            step = best.step
    return None


class _Model:
    """The compact form `theta I - W K^-1 W'` of the limited-memory Hessian."""

    def __init__(self, pairs: list[tuple[Array, Array]], size: int) -> None:
        self.theta, self.w, self.k = 1.0, np.empty((size, 0)), np.empty((0, 0))
        if pairs:
            s, y = np.array(pairs).transpose(1, 0, 2)
            products, count = s @ y.T, len(pairs)
            self.theta = float(y[-1] @ y[-1] / products[-1, -1])
            self.w = np.concatenate([y, self.theta * s]).T
            self.k = np.zeros((2 * count, 2 * count))
            self.k[count:, :count] = np.tril(products, -1)
            self.k += self.k.T
            self.k[:count, :count] = np.diag(-products.diagonal())
            self.k[count:, count:] = self.theta * (s @ s.T)

    def times(self, v: Array) -> Array:
        return self.theta * v - self.w @ np.linalg.solve(self.k, v @ self.w)

    def solve(self, free: Array, r: Array) -> Array:
        w = self.w[free]
        return (r + w @ np.linalg.solve(self.theta * self.k - w.T @ w, r @ w)) / self.theta


def _room(x: Array, direction: Array, lower: Array, upper: Array) -> Array:
    """How many times `direction` each coordinate can move before it meets a bound."""
    gaps = np.where(direction < 0, lower, upper) - x
    return np.maximum(
        np.divide(gaps, direction, out=np.full(len(x), np.inf), where=direction != 0), 0
    )


def _target(x: Array, g: Array, lower: Array, upper: Array, model: _Model) -> Array:
    """The generalised Cauchy point, improved over the variables that are free there."""
    breaks = _room(x, -g, lower, upper)
    free = (breaks > 0) & (lower < upper) & ~((g == 0) & ((x <= lower) | (x >= upper)))
    point, direction, time = x.copy(), np.where(free, -g, 0.0), 0.0
    for at in np.argsort(breaks, kind="stable").tolist():
        if not direction[at]:
            continue
        image = model.times(direction)
        advance = -float(g @ direction + image @ (point - x)) / float(image @ direction)
        if advance < breaks[at] - time:
            point += max(advance, 0.0) * direction
            break
        point += (breaks[at] - time) * direction
        point[at] = lower[at] if direction[at] < 0 else upper[at]
        time, direction[at], free[at] = breaks[at], 0.0, False
    if len(model.k) and free.any():
        newton = np.zeros(len(x))
        newton[free] = model.solve(free, -(g + model.times(point - x))[free])
        room = _room(point, newton, lower, upper)
        first = int(room.argmin())
        point += min(1.0, room[first]) * newton
        if room[first] < 1:
            point[first] = lower[first] if newton[first] < 0 else upper[first]
    return point


def limited_memory(
    evaluate: Callable[[Array], tuple[float, Array]],
    start: Array,
    lower: Array,
    upper: Array,
    max_iterations: int = 100,
    memory: int = 5,
    reduction: float = 1e7,
    gradient_tolerance: float = 0.0,
    report: Callable[[int, float], None] | None = None,
) -> Minimum:
    """Minimise within a box. `evaluate` gives the value and the gradient."""
    if (lower > upper).any():
        return Minimum(start, 0.0, 0, 0, 52, "ERROR: NO FEASIBLE SOLUTION")
    finite = np.isfinite([lower, upper])
    constrained, boxed = finite.any(), finite.all()
    x = np.clip(start, lower, upper)
    value, g = evaluate(x)
    pairs: list[tuple[Array, Array]] = []
    count, iteration, previous, new_x, new_g = 1, 0, math.inf, x, g

    def along(step: float) -> _Trial:
        nonlocal count, new_x, new_g
        new_x = target if step == 1 else x + step * direction
        new_value, new_g = evaluate(new_x)
        count += 1
        return _Trial(step, new_value, float(new_g @ direction))

    def ended(status: int, message: str) -> Minimum:
        return Minimum(x, value, count, count, status, message)

    while True:
        if iteration > max_iterations:
            return ended(1, "NEW_X")
        if np.abs(np.clip(g, x - upper, x - lower)).max(initial=0) <= gradient_tolerance:
            return ended(0, "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL")
        if iteration and previous - value <= EPSILON * reduction * max(
            abs(previous), abs(value), 1
        ):
            return ended(0, "CONVERGENCE: REL_REDUCTION_OF_F <= FACTR*EPSMCH")
        try:
            model = _Model(pairs, len(x))
            if pairs and not constrained:
                target = x - model.solve(finite[0] == finite[1], g)
            else:
                target = _target(x, g, lower, upper, model)
        except (np.linalg.LinAlgError, ZeroDivisionError):
            target = x
        direction, longest = target - x, 1e10
        origin, found = _Trial(0.0, value, float(g @ direction)), None
        if constrained:
            longest = (
                min(longest, float(_room(x, direction, lower, upper).min())) if iteration else 1.0
            )
        if origin.slope < 0:
            step = 1.0 if iteration or boxed else min(1 / math.sqrt(direction @ direction), longest)
            found = _line_search(along, origin, step, longest)
        if found is None:
            if not pairs:
                return ended(52, "ERROR: ABNORMAL_TERMINATION_IN_LNSRCH")
            pairs = []
            continue
        if (found.slope - origin.slope) * found.step > EPSILON * -origin.slope * found.step:
            pairs = [*pairs, (found.step * direction, new_g - g)][-memory:]
        x, g, previous, value, iteration = new_x, new_g, value, found.value, iteration + 1
        if report:
            report(iteration, value)
