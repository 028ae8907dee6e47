"""Additive models by backfitting (Hastie and Tibshirani, 1990).

Least squares fits every straight part at once; each smoother adds only what bends.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from rlite.numerics.smoothing.b_splines import SmoothingSpline, design
from rlite.numerics.smoothing.loess import LocalFit, Tree
from rlite.numerics.solvers.brent import find_minimum

Array: TypeAlias = np.ndarray[Any, Any]


class Smoother:
    """A linear smoother less the plane through its values. Ties in a single variable are merged."""

    _opening: Array | None = None  # the operator of a first cycle, if that differs

    def __init__(self, x: Array) -> None:
        self.points, self.group = x, np.arange(len(x))
        if x.shape[1] == 1:
            distinct, self.group = np.unique(x[:, 0], return_inverse=True)
            self.points = distinct[:, None]

    def basis(self, points: Array, coefficients: Array) -> Array:
        raise NotImplementedError

    def operator(self, totals: Array) -> tuple[Array, Array]:
        """What turns the points' means into coefficients, and the leverages."""
        raise NotImplementedError

    def _plane(self, points: Array) -> Array:
        return np.column_stack([np.ones(len(points)), points - self.points.mean(axis=0)])

    def weigh(self, weights: Array) -> None:
        totals, plane = np.bincount(self.group, weights), self._plane(self.points)
        self._weights, self._totals = weights, np.where(totals > 0, totals, 1)
        self._operator, leverages = self.operator(totals)
        self._to_plane = np.linalg.pinv((plane.T * totals) @ plane) @ (plane.T * totals)
        bent = leverages - (plane * self._to_plane.T).sum(axis=1)
        self.freedom, self.variances = float(bent.sum()), (bent / self._totals)[self.group]

    def __call__(self, y: Array, at: Array | None = None, *, opens: bool = False) -> Array:
        operator = self._opening if opens and self._opening is not None else self._operator
        coefficients = operator @ (np.bincount(self.group, self._weights * y) / self._totals)
        values = self.basis(self.points, coefficients)
        slopes = self._to_plane @ values
        if at is None:
            return (values - self._plane(self.points) @ slopes)[self.group]
        return self.basis(at, coefficients) - self._plane(at) @ slopes


class Spline(Smoother):
    """With `df` degrees of freedom besides the constant, or with `spar` if that is zero."""

    def __init__(
        self, x: Array, df: float, spar: float, knots: Callable[[int], int], best: bool
    ) -> None:
        """The search for `df` ends at its last point. Later cycles may use its `best` one, as gam's do."""
        super().__init__(x)
        self.df, self.spar, self.best, self.unit = df, spar, best, self._scaled(self.points)
        inner = self.unit[np.linspace(1, len(self.unit), knots(len(self.unit))).astype(int) - 1]
        self.knots = np.r_[[0.0] * 3, inner, [1.0] * 3]
        self.columns = design(self.knots, self.unit, 4)

    def _scaled(self, points: Array) -> Array:
        return (points[:, 0] - self.points[0, 0]) / np.ptp(self.points)

    def basis(self, points: Array, coefficients: Array) -> Array:
        if points is self.points:
            return self.columns @ coefficients
        unit = self._scaled(points)
        inside = unit.clip(0, 1)
        value, slope = (design(self.knots, inside, 4, order) @ coefficients for order in (0, 1))
        return value + slope * (unit - inside)

    def operator(self, totals: Array) -> tuple[Array, Array]:
        spline, tried = SmoothingSpline(self.knots, self.unit, self.unit, totals), [self.spar]

        def roughness(spar: float) -> float:
            return float(spline.ratio * 16 ** (6 * spar - 2))

        def miss(spar: float) -> float:
            tried.append(spar)
            solution = spline.solve(roughness(spar))
            return 3 + (self.df + 1 - (0 if solution is None else solution[2].sum())) ** 2

        found = find_minimum(miss, -1.5, 2, 1e-4, 2e-8) if self.df else self.spar

        def rows_at(spar: float) -> Array:
            bands = spline.gram + roughness(spar) * spline.penalty
            upper = sum(np.diag(bands[k::4][: spline.size - k], k) for k in range(4))
            return np.linalg.solve(upper + np.triu(upper, 1).T, self.columns.T * totals)

        rows = self._opening = rows_at(tried[-1])
        if self.best and found != tried[-1]:
            rows = rows_at(found)
        return rows, (self.columns * rows.T).sum(axis=1)


class Local(Smoother):
    """Loess, whose `span` is a share of the points after merging."""

    def __init__(self, x: Array, span: float, degree: int) -> None:
        super().__init__(x)
        every = np.ones(x.shape[1], bool)
        self.fit = LocalFit(self.points, span, degree, every, every)
        self.tree = Tree.grown(
            self.points, every, int(len(self.points) * span * 0.2), split_ties=True
        )
        self._blend = list(self.tree.blend(self.points))

    def _plane(self, points: Array) -> Array:
        """A quadratic's squares and products are in the straight part too."""
        plane = super()._plane(points)
        return np.column_stack([plane[:, 1:][:, term].prod(axis=1) for term in self.fit.terms])

    def basis(self, points: Array, coefficients: Array) -> Array:
        if points is self.points:
            return np.sum([coefficients[places] * shares for places, shares in self._blend], axis=0)
        return self.tree.interpolate(coefficients, points)

    def operator(self, totals: Array) -> tuple[Array, Array]:
        rows = np.concatenate(self.fit.operators(self.tree.vertices, totals))
        everyone = np.arange(len(totals))
        return rows, np.sum([rows[at, everyone] * shares for at, shares in self._blend], axis=0)


class Partial(Smoother):
    """Another smoother for the rows that are `known`; the rest get no bend."""

    def __init__(self, inner: Smoother, known: Array) -> None:
        self.inner, self.known = inner, known

    def _spread(self, values: Array) -> Array:
        out = np.zeros(len(self.known))
        out[self.known] = values
        return out

    def weigh(self, weights: Array) -> None:
        self.inner.weigh(weights[self.known])
        self.freedom, self.variances = self.inner.freedom, self._spread(self.inner.variances)

    def __call__(self, y: Array, at: Array | None = None, *, opens: bool = False) -> Array:
        values = self.inner(y[self.known], at, opens=opens)
        return self._spread(values) if at is None else values


def backfit(
    project: Callable[[Array], Array],
    smoothers: Sequence[Smoother],
    z: Array,
    weights: Array,
    bends: Array,
    tolerance: float,
    limit: int,
) -> tuple[Array, int]:
    """Improve `bends`, a row for each smoother, in place. Gives the straight part and the cycles."""
    for cycle in range(1, limit + 1):
        straight, change = project(z - bends.sum(axis=0)), 0.0
        left = z - straight - bends.sum(axis=0)
        for bend, smoother in zip(bends, smoothers, strict=True):
            step = smoother(left + bend, opens=cycle == 1) - bend
            left -= step
            bend += step
            change += weights @ step**2 / weights.sum()
        if change <= tolerance**2 * (weights @ bends.sum(axis=0) ** 2):
            return straight, cycle
    return straight, limit
