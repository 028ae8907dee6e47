"""Unconstrained minimisers from Nash, "Compact Numerical Methods for Computers" (2nd edition)."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rlite.numerics.kernels import Floats, kernel

Array: TypeAlias = np.ndarray[Any, Any]
Objective: TypeAlias = Callable[[Array], float]
Gradient: TypeAlias = Callable[[Array], Array]

RELATIVE_TOLERANCE = math.sqrt(sys.float_info.epsilon)
_HUGE = 1e35  # stands in for a value that cannot be computed
_SHRINK, _ACCEPTANCE, _RESOLUTION = 0.2, 1e-4, 10.0


class NotFinite(ArithmeticError):
    """The objective has no value where the method needs one."""


class Minimum(NamedTuple):
    point: Array
    value: float
    evaluations: int
    gradients: int | None
    status: int  # 0 converged, 1 out of iterations; the others are `optim`'s
    message: str | None = None


def _first_value(f: Objective, start: Array, complaint: str) -> float:
    value = f(start)
    if not math.isfinite(value):
        raise NotFinite(complaint)
    return value


@kernel
def _blend(out: Floats, a: float, x: Floats, b: float, y: Floats) -> None:
    for at in range(len(out)):
        out[at] = a * x[at] + b * y[at]


@kernel
def _mirror(out: Floats, centre: Floats, simplex: Floats, corner: int, factor: float) -> None:
    """A corner's image in the centre of the others."""
    size = len(out)
    own = simplex[corner * size : (corner + 1) * size]
    for at in range(size):
        total = -own[at]
        for other in range(size + 1):
            total += simplex[other * size + at]
        centre[at] = total / size
    _blend(out, 1 + factor, centre, -factor, own)


def nelder_mead(
    f: Objective,
    start: Array,
    max_evaluations: int = 500,
    absolute: float = -math.inf,
    relative: float = RELATIVE_TOLERANCE,
    factors: tuple[float, float, float] = (1.0, 0.5, 2.0),
    write: Callable[[str], None] | None = None,
) -> Minimum:
    """Algorithm 19. `factors` are those of reflection, contraction and expansion; `write` takes a trace."""
    if max_evaluations <= 0:
        return Minimum(start, f(start), 0, None, 0)
    reflect, contract, expand = factors
    size, count, low = len(start), 1, 0

    def value_at(point: Array) -> float:
        nonlocal count
        count += 1
        value = f(point)
        return value if -math.inf < value < math.inf else _HUGE

    values = [_first_value(f, start, "function cannot be evaluated at initial parameters")] * (
        size + 1
    )
    enough = relative * (abs(values[0]) + relative)
    step = 0.1 * np.abs(start).max(initial=0) or 0.1
    simplex, centre = start + step * np.eye(size + 1, size, -1), np.empty(size)
    corners, blend, mirror = simplex.ravel(), _blend.for_work(size), _mirror.for_work(size * size)
    extent, is_new, status, action = step * size, True, 0, "BUILD"
    if write:
        write(
            "  Nelder-Mead direct search function minimizer\n"
            f"function value for initial parameters = {values[0]:f}\n"
            f"  Scaled convergence tolerance is {enough:g}\nStepsize computed as {step:f}\n"
        )
    while True:
        if is_new:
            points = enumerate(simplex.copy())
            values = [values[at] if at == low else value_at(point) for at, point in points]
            is_new = False
        least, most = min(values), max(values)
        low = low if values[low] == least else values.index(least)
        high = values.index(most)
        if most <= least + enough or least <= absolute:
            break
        if write:
            write(f"{action:16}{count:4d} {most:f} {least:f}\n")
        mirror(mirrored := np.empty(size), centre, corners, high, reflect)
        mirrored_value = value_at(mirrored)
        if mirrored_value < least:
            blend(further := np.empty(size), expand, mirrored, 1 - expand, centre)
            value = value_at(further)
            simplex[high] = further if value < mirrored_value else mirrored
            values[high] = min(value, mirrored_value)
            action = "EXTENSION" if value < mirrored_value else "REFLECTION"
        else:
            action = "LO-REDUCTION" if mirrored_value < most else "HI-REDUCTION"
            if mirrored_value < most:
                simplex[high], values[high] = mirrored, mirrored_value
            blend(nearer := np.empty(size), 1 - contract, simplex[high], contract, centre)
            value = value_at(nearer)
            if value < values[high]:
                simplex[high], values[high] = nearer, value
            elif mirrored_value >= most:
                simplex[:], action = contract * (simplex - simplex[low]) + simplex[low], "SHRINK"
                previous, extent, is_new = extent, np.abs(simplex - simplex[low]).sum(), True
                if extent >= previous:
                    status = 10
                    break
        if count > max_evaluations:
            break
    status = 1 if count > max_evaluations else status
    if write:
        write("Polytope size measure not decreasing\n" * (status == 10))
        write(f"Exiting from Nelder Mead minimizer\n    {count} function evaluations used\n")
    return Minimum(np.array(simplex[low]), values[low], count, None, status)


@kernel
def _inner(a: Floats, b: Floats) -> float:
    """Without BLAS's fused steps: the last bit can decide how many evaluations a search takes."""
    total = 0.0
    for at in range(len(a)):
        total += a[at] * b[at]
    return total


def _dot(a: Array, b: Array) -> float:
    return _inner.for_work(len(a))(a.ravel(), b.ravel())


@kernel
def _step_from(out: Floats, origin: Floats, step: float, direction: Floats) -> int:
    """Gives whether that has moved nothing."""
    same = 0
    for at in range(len(out)):
        out[at] = origin[at] + step * direction[at]
        same += _RESOLUTION + out[at] == _RESOLUTION + origin[at]
    return same == len(out)


def _stepped(origin: Array, step: float, direction: Array) -> tuple[Array, bool]:
    x = np.empty(len(origin))
    return x, _step_from.for_work(len(x))(x, origin.ravel(), step, direction) == 1


@kernel
def _aim(direction: Floats, inverse: Floats, g: Floats) -> float:
    """Gives the slope along the direction."""
    for at in range(len(g)):
        direction[at] = -_inner(inverse[at * len(g) : (at + 1) * len(g)], g)
    return _inner(direction, g)


@kernel
def _learn(
    inverse: Floats, moved: Floats, step: float, g: Floats, old: Floats, work: Floats
) -> int:
    """Update the inverse Hessian, unless the curvature is not positive. `moved` comes as a direction."""
    size = len(g)
    change, image = work[:size], work[size:]
    for at in range(size):
        moved[at], change[at] = step * moved[at], g[at] - old[at]
    curvature = _inner(moved, change)
    if not curvature > 0:
        return 0
    for at in range(size):
        image[at] = _inner(inverse[at * size : (at + 1) * size], change)
    weight = 1 + _inner(image, change) / curvature
    for i in range(size):
        for j in range(i + 1):
            added = weight * moved[i] * moved[j] - image[i] * moved[j] - image[j] * moved[i]
            inverse[i * size + j] += added / curvature
            inverse[j * size + i] = inverse[i * size + j]
    return 1


def variable_metric(
    f: Objective,
    gradient: Gradient,
    start: Array,
    max_iterations: int = 100,
    absolute: float = -math.inf,
    relative: float = RELATIVE_TOLERANCE,
    report: Callable[[int, float], None] | None = None,
) -> Minimum:
    """Algorithm 21: BFGS with backtracking. `report` gets each iteration's number and value."""
    if max_iterations == 0:
        return Minimum(start, f(start), 1, 1, 0)
    x, size = start, len(start)
    value = best = _first_value(f, x, "initial value in 'vmmin' is not finite")
    if report:
        report(0, value)
    g, direction, work = gradient(x).ravel(), np.empty(size), np.empty(2 * size)
    evaluations = gradients = iteration = restarted = 1
    while True:
        if report:
            report(iteration, value)
        if restarted == gradients:
            inverse = np.eye(size).ravel()
        origin, step, stalled = x, 1.0, True
        slope = _aim.for_work(size * size)(direction, inverse, g)
        while slope < 0:
            x, stalled = _stepped(origin, step, direction)
            if stalled:
                break
            value = f(x)
            evaluations += 1
            if math.isfinite(value) and value <= best + slope * step * _ACCEPTANCE:
                break
            step *= _SHRINK
        if slope < 0 and not (
            value > absolute and abs(value - best) > relative * (abs(best) + relative)
        ):
            stalled, best = True, value
        if not stalled:
            best, old_g, g = value, g, gradient(x).ravel()
            gradients, iteration = gradients + 1, iteration + 1
            if not _learn.for_work(size * size)(inverse, direction, step, g, old_g, work):
                restarted = gradients
        elif restarted < gradients:
            stalled, restarted = False, gradients
        if iteration >= max_iterations or stalled:
            if report and not stalled:
                report(iteration, best)
            return Minimum(x, best, evaluations, gradients, int(iteration >= max_iterations))
        if gradients - restarted > 2 * size:
            restarted = gradients


def conjugate_gradients(
    f: Objective,
    gradient: Gradient,
    start: Array,
    max_iterations: int = 100,
    absolute: float = -math.inf,
    relative: float = RELATIVE_TOLERANCE,
    formula: int = 1,
) -> Minimum:
    """Algorithm 22. `formula` is 1 (Fletcher-Reeves), 2 (Polak-Ribiere) or 3 (Beale-Sorenson)."""
    if max_iterations <= 0:
        return Minimum(start, f(start), 1, 1, 0)
    size, x, origin = len(start), start, start
    tolerance = relative * size * math.sqrt(relative)
    value = best = _first_value(f, x, "Function cannot be evaluated at initial parameters")
    evaluations, gradients = 1, 0
    while True:
        direction, old_g, old_step = np.zeros(size), np.zeros(size), 1.0
        for cycle in range(1, size + 1):  # noqa: B007
            gradients += 1
            if gradients > max_iterations:
                return Minimum(origin, best, evaluations, gradients, 1)
            origin, g = x, gradient(x)
            above = _dot(g, g if formula == 1 else g - old_g)
            below = _dot(direction, g - old_g) if formula == 3 else _dot(old_g, old_g)
            old_g, stalled = g, True
            if above <= tolerance:
                break
            direction = direction * (above / below if below > 0 else 1.0) - g
            slope, step = _dot(direction, g), old_step
            while True:
                x, stalled = _stepped(origin, step, direction)
                if stalled:
                    break
                value = f(x)
                evaluations += 1
                if math.isfinite(value) and value <= best + slope * step * _ACCEPTANCE:
                    best = value
                    break
                step *= _SHRINK
            if stalled:
                break
            bend = 2 * (value - best - slope * step)
            if bend > 0:
                x = origin - slope * step * step / bend * direction
                best, value = value, f(x)
                evaluations += 1
                if value < best:
                    best = value
                else:
                    x = origin + step * direction
            old_step = min(1.7 * step, 1.0)
        if cycle == 1 and (stalled or best <= absolute):
            return Minimum(origin, best, evaluations, gradients, 0)


def anneal(
    f: Objective,
    start: Array,
    propose: Callable[[Array, float], Array],
    uniform: Callable[[], float],
    evaluations: int,
    temperature: float,
    per_temperature: int,
) -> Minimum:
    """Simulated annealing with Belisle's (1992) logarithmic cooling."""

    def value_at(point: Array) -> float:
        value = f(point)
        return value if math.isfinite(value) else _HUGE

    x = best = start
    value = least = value_at(start)
    for done in range(evaluations - 1):
        heat = temperature / math.log(done - done % per_temperature + 1 + 1.7182818)
        candidate = propose(x, heat / temperature)
        new = value_at(candidate)
        if new <= value or uniform() < math.exp((value - new) / heat):
            x, value = candidate, new
            if value <= least:
                best, least = x, value
    return Minimum(best, least, evaluations if len(start) else 1, None, 0)
