"""A smooth curve from a cubic regression spline with shrinkage, its penalty chosen by REML.

The basis and the penalty are those of Wood, Generalized Additive Models (2017), section 5.3.1.
"""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Floats
from rlite.numerics.solvers.brent import find_minimum

_SHRINKAGE = 0.1  # of the least positive eigenvalue, for the straight lines that go unpenalised


def _basis(x: Floats, knots: Floats, curvature: Floats) -> Floats:
    """The natural spline at `x`, as weights on its values at the knots."""
    inside = x.clip(knots[0], knots[-1])
    at = (np.searchsorted(knots, inside, "right") - 1).clip(0, len(knots) - 2)
    width = np.diff(knots)[at]
    basis = np.zeros((len(x), len(knots)))
    for end, sign, reach in (at, -1, knots[at + 1] - inside), (at + 1, 1, inside - knots[at]):
        beyond = sign * (x - inside)  # the spline goes on straight past its last knots
        bend = (reach**3 + 3 * reach**2 * beyond) / width - width * (reach + beyond)
        basis += bend[:, None] / 6 * curvature[end]
        basis[np.arange(len(x)), end] += (reach + beyond) / width
    return basis


def _penalty(knots: Floats) -> tuple[Floats, Floats]:
    """The penalty matrix, and the map from values to second derivatives at the knots."""
    widths = np.diff(knots)
    differences = np.diff(np.diff(np.eye(len(knots)), axis=0) / widths[:, None], axis=0)
    band = np.diag(widths[1:-1] / 6, 1)
    curvature = np.linalg.solve(band + band.T + np.diag(widths[:-1] + widths[1:]) / 3, differences)
    sizes, directions = np.linalg.eigh(differences.T @ curvature)
    sizes[:2] = sizes[2] * _SHRINKAGE ** np.array([2, 1])
    return directions * sizes @ directions.T, np.pad(curvature, ((1, 1), (0, 0)))


def smooth_curve(
    x: Floats, y: Floats, weights: Floats, grid: Floats, size: int = 10
) -> tuple[Floats, Floats]:
    """The curve on `grid`, and its standard errors. `x` needs at least `size` distinct values."""
    knots = np.quantile(np.unique(x), np.linspace(0, 1, size))
    penalty, curvature = _penalty(knots)
    basis = _basis(x, knots, curvature)
    # The spline sums to zero over the data, and an intercept goes unpenalised.
    centred = np.linalg.qr(basis.sum(axis=0)[:, None], mode="complete")[0][:, 1:]
    turn = np.column_stack([np.ones(size), centred])
    design, penalty = basis @ turn, np.pad(centred.T @ penalty @ centred, ((1, 0), (1, 0)))
    gram, level = design.T * weights @ design, y.mean()
    moments, total = design.T @ (weights * (y - level)), weights @ (y - level) ** 2
    penalty *= np.trace(gram) / np.trace(penalty)

    def criterion(log_weight: float) -> float:
        system = gram + np.exp(log_weight) * penalty
        left_over = max(total - moments @ np.linalg.solve(system, moments), 1e-300)
        return (
            (len(x) - 1) * np.log(left_over)
            + np.linalg.slogdet(system)[1]
            - (size - 1) * log_weight
        )

    start = min(range(-20, 26), key=criterion)
    inverse = np.linalg.inv(
        gram + np.exp(find_minimum(criterion, start - 1, start + 1, 1e-7)) * penalty
    )
    coefficients, shown = inverse @ moments, _basis(grid, knots, curvature) @ turn
    variance = (
        weights @ (y - level - design @ coefficients) ** 2 / (len(x) - np.trace(inverse @ gram))
    )
    return level + shown @ coefficients, np.sqrt(variance * (shown @ inverse * shown).sum(axis=1))
