"""The searches that fit mixed models, and the derivatives that check where they stopped."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rlite.numerics.solvers.simplex import simplex_search

Array: TypeAlias = np.ndarray[Any, Any]
Objective: TypeAlias = Callable[[Array], float]

# Each method's settings with their defaults. The first is the most evaluations.
SETTINGS: dict[str, dict[str, Any]] = {
    "nloptwrap": {
        "maxeval": 100_000, "algorithm": "NLOPT_LN_BOBYQA", "xtol_abs": 1e-8, "xtol_rel": 1e-4,
        "ftol_abs": 1e-8, "ftol_rel": 0.0,
    },
    "bobyqa": {"maxfun": 10_000, "rhobeg": 0.05, "rhoend": 1e-7},
    "Nelder_Mead": {"maxfun": 10_000, "xst": None, "xt": None, "XtolRel": 1e-7},
}  # fmt: skip


class Found(NamedTuple):
    point: Array
    value: float
    evaluations: int
    code: int = 0
    message: str = ""


class _ExhaustedError(Exception):
    pass


@dataclass(frozen=True)
class Search:
    """NLopt's algorithms, Powell's BOBYQA to a fine radius, or the simplex. `watch` sees each step."""

    name: str
    given: Mapping[str, Any] = field(default_factory=dict)
    watch: Callable[[int, Array, float], None] | None = None

    def __call__(
        self, f: Objective, start: Array, lower: Array, upper: Any = np.inf, units: Any = None
    ) -> Found:
        """`units` are roughly the standard errors of the parameters."""
        settings, upper = SETTINGS[self.name] | dict(self.given), np.broadcast_to(upper, len(start))
        limit, best, count = next(iter(settings.values())), (np.inf, start), 0

        def objective(point: Array, _gradient: Any = None) -> float:
            nonlocal best, count
            if count >= limit + (self.name == "Nelder_Mead"):
                raise _ExhaustedError
            value, count = f(point), count + 1
            if value < best[0]:
                best = value, point.copy()
            if self.watch:
                self.watch(count, point, value)
            return value

        try:
            if not len(start):
                objective(start)
            elif self.name == "Nelder_Mead":
                steps = np.full(len(start), 0.02) if units is None else 0.2 * np.minimum(units, 10)
                steps = steps if settings["xst"] is None else np.resize(settings["xst"], len(start))
                least = (
                    steps * 5e-4
                    if settings["xt"] is None
                    else np.resize(settings["xt"], len(start))
                )
                simplex_search(objective, start, (lower, upper), steps, least, settings["XtolRel"])
            else:
                _by_nlopt(objective, start, (lower, upper.astype(float)), settings, units)
        except _ExhaustedError:
            code, message = {
                "nloptwrap": (
                    5,
                    "NLOPT_MAXEVAL_REACHED: Optimization stopped because maxeval (above) was reached.",
                ),
                "bobyqa": (1, "bobyqa -- maximum number of function evaluations exceeded"),
                "Nelder_Mead": (4, f"failure to converge in {limit:.0f} evaluations"),
            }[self.name]
            return Found(best[1], best[0], count, code, message)
        return Found(best[1], best[0], count)


def _by_nlopt(
    objective: Any, start: Array, bounds: tuple[Array, Array], settings: dict[str, Any], units: Any
) -> None:
    import nlopt

    search = nlopt.opt(
        getattr(nlopt, settings.get("algorithm", "LN_BOBYQA").removeprefix("NLOPT_")), len(start)
    )
    search.set_min_objective(objective)
    search.set_lower_bounds(bounds[0])
    search.set_upper_bounds(bounds[1])
    if "rhobeg" in settings:
        units = np.ones(len(start)) if units is None else 10 * units
        search.set_initial_step(np.minimum(settings["rhobeg"] * units, (bounds[1] - bounds[0]) / 2))
        search.set_xtol_abs(settings["rhoend"] * units)
    for name in settings.keys() & {"xtol_abs", "xtol_rel", "ftol_abs", "ftol_rel"}:
        getattr(search, f"set_{name}")(settings[name])
    try:
        search.optimize(start)
    except nlopt.RoundoffLimited:
        pass
    except SystemError as error:  # NLopt may finish without noticing that the objective raised
        raise error.__cause__ or error from None


def settled_on_boundary(
    f: Objective, found: Found, lower: Array, tolerance: float, again: Callable[..., Found] | None
) -> Found:
    """Search `again` if the bound was a false stop, and put nearly vanished variances at zero."""
    axes = np.eye(len(lower))
    if again and any(
        f(found.point + 1e-5 * axes[at]) < found.value
        for at in np.flatnonzero(found.point == lower)
    ):
        found = again(f, found.point, lower)
    for at in np.flatnonzero((found.point > lower) & (found.point < lower + tolerance)):
        if (value := f(point := found.point * (1 - axes[at]))) < found.value:
            found = found._replace(point=point, value=value)
    return found


def derivatives(
    f: Objective, centre: Array, value: float, step: float = 1e-4
) -> tuple[Array, Array]:
    """The gradient and the Hessian, by central differences."""
    axes = np.eye(len(centre)) * step
    up, down = (np.array([f(centre + sign * a) for a in axes]) for sign in (1, -1))
    hessian = np.diag(up - 2 * value + down)
    for i, a in enumerate(axes):
        for j, b in enumerate(axes[:i]):
            hessian[i, j] = hessian[j, i] = (
                f(centre + a + b) - f(centre + a - b) - f(centre - a + b) + f(centre - a - b)
            ) / 4
    return (up - down) / (2 * step), hessian / step**2
