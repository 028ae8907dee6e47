"""Nelder and Mead's simplex within bounds (Box, 1965), with the rules of acceptance that lme4 has."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]


def _first_simplex(start: Array, steps: Array, lower: Array, upper: Array) -> Array:
    """A step along each axis, shortened or turned round if it meets a bound."""
    ends = start + steps
    for bound, sign in ((upper, 1), (lower, -1)):
        has_room = sign * (bound - start) > np.abs(steps) / 10
        turned = np.where(has_room, bound, start - sign * np.abs(steps))
        ends = np.where(sign * (ends - bound) > 0, turned, ends)
    return np.vstack([start, start + np.diag(ends.clip(lower, upper) - start)])


def simplex_search(
    f: Callable[[Array], float],
    start: Array,
    bounds: tuple[Array, Array],
    steps: Array,
    absolute: Array,
    relative: float,
) -> None:
    """Call `f` until the simplex is within these tolerances. `f` remembers its best point."""
    points = _first_simplex(start, steps, *bounds)
    values = np.array([f(point) for point in points])

    def beyond(centre: Array, point: Array, scale: float) -> Array | None:
        found = (centre + scale * (centre - point)).clip(*bounds)
        moves = np.abs(found - (centre, point)) > 1e-13 * (np.abs(found) + np.abs((centre, point)))
        return found if moves.any(axis=1).all() else None

    while True:
        best, worst = values.argmin(), values.argmax()
        centre = (points.sum(axis=0) - points[worst]) / len(start)
        reach = np.abs(points - centre).max(axis=0)
        if ((reach < absolute) | (reach <= relative * np.abs(centre))).all():
            return
        if (point := beyond(centre, points[worst], 1)) is None:
            return
        value = f(point)
        if not values[best] <= value < values[worst]:
            if (
                other := beyond(centre, points[worst], 2 if value < values[best] else -0.5)
            ) is None:
                return
            if (other_value := f(other)) < values[worst]:
                point, value = other, other_value
        if value < values[worst]:
            points[worst], values[worst] = point, value
        else:
            points = (points + points[best]) / 2
            values = np.array([f(point) for point in points])
