"""Centres and covariances that outliers cannot spoil (Rousseeuw and Leroy, 1987; Kent and others, 1994)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, builtin, invoke
from rlite.library.MASS.resistant import trial_subsets
from rlite.toolkit.matrices import numeric_matrix
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    as_number,
    double,
    integer,
    is_numeric,
    length,
    matrix,
    record,
)

_CONCENTRATIONS = 4


def _cases(x: Value) -> tuple[Array, Value]:
    cells = numeric_matrix(table := invoke("as.matrix", x), "x")
    if not np.isfinite(cells).all():
        raise RError("missing or infinite values are not allowed")
    if not 0 < cells.shape[1] < len(cells):
        raise RError(f"at least {cells.shape[1] + 1} cases are needed")
    return cells, invoke("colnames", table)


def _ellipsoids(x: Array, members: Array) -> tuple[Array, Array]:
    """For each row of `members`, the log determinant of its covariance, and all squared distances."""
    counts = members.sum(1)[:, None, None]
    centred = x - members[:, None] @ x / counts
    spreads = (centred * members[..., None]).mT @ centred / (counts - 1)
    values, vectors = np.linalg.eigh(spreads)
    values[values[:, 0] <= 1e-12 * values[:, -1]] = np.nan
    return np.log(values).sum(1), ((centred @ vectors) ** 2 / values[:, None]).sum(2)


def _search(x: Array, subsets: Array, count: int, method: str) -> tuple[Array, Array]:
    """From each subset: the criterion, which is NaN if it is singular, and the rows that it covers."""
    members = np.zeros((len(subsets), len(x)))
    np.put_along_axis(members, subsets, 1, 1)
    sizes, distances = _ellipsoids(x, members)
    is_singular, scores = np.isnan(sizes), np.full(len(sizes), np.inf)
    for _ in range(_CONCENTRATIONS):
        limits = np.partition(distances, count - 1)[:, count - 1]
        nearest = (distances <= limits[:, None] * (1 + 1e-12)).astype(float)
        if method == "mve":
            return sizes + x.shape[1] * np.log(limits * x.shape[1]), nearest
        nearest[~nearest.any(1)] = 1
        sizes, distances = _ellipsoids(x, nearest)
        gains = sizes < scores
        scores[gains], members[gains] = sizes[gains], nearest[gains]
    return np.where(is_singular, np.nan, scores), members


@builtin(
    """cov.rob(x, cor = FALSE, quantile.used = NULL, method = c("mve", "mcd", "classical"), nsamp = "best")"""
)
def resistant_covariance(
    x: Value, with_cor: bool, count: int | None, method: Choice, samples: Value
) -> Value:
    """Estimate a centre and a covariance from the rows near the tightest `quantile.used` of them.

    That is by default just over half. "mve" seeks the smallest ellipsoid, and "mcd" the smallest
    determinant, from `nsamp` subsets of the rows.
    """
    cells, names = _cases(x)
    (rows, width), kept = cells.shape, cells
    search: dict[str, Value] = {}
    if method != "classical":
        count = (rows + width + 1) // 2 if count is None else count
        if not width < count < rows:
            raise RError(f"'quantile' must be at least {width + 1} and at most {rows - 1}")
        ranges = np.subtract(*np.quantile(cells, [0.75, 0.25], axis=0))
        if not ranges.all():
            raise RError("at least one column has IQR 0")
        scaled, subsets = cells / ranges, trial_subsets(rows, width + 1, samples)
        batches = np.array_split(subsets, min(len(subsets), 1 + len(subsets) * cells.size // 10**6))
        found = [_search(scaled, batch, count, method) for batch in batches]
        scores, members = map(np.concatenate, zip(*found, strict=True))
        if not np.isfinite(scores).any():
            raise RError("'x' is probably collinear")
        best = members[np.nanargmin(scores)]
        distances = _ellipsoids(scaled, best[None])[1][0]
        wide, middle = as_doubles(invoke("qchisq", np.array([0.975, count / rows]), width))
        kept = cells[distances < wide * np.quantile(distances, count / rows) / middle]
        search = {
            "msg": f"{np.isnan(scores).sum()} singular samples of size {width + 1} out of {len(scores)}",
            "crit": float(np.nanmin(scores) + 2 * np.log(ranges).sum()),
            "best": integer(np.flatnonzero(best) + 1),
        }
    spread = invoke("var", matrix(kept, None, names))
    fields = {"center": double(kept.mean(0), names=names), "cov": spread, **search}
    return record(
        fields | ({"cor": invoke("cov2cor", spread)} if with_cor else {}) | {"n.obs": rows}
    )


@builtin('cov.mve(x, cor = FALSE, quantile.used = NULL, nsamp = "best")')
def smallest_ellipsoid(x: Value, with_cor: bool, count: int | None, samples: Value) -> Value:
    """`cov.rob` by the ellipsoid of least volume."""
    return resistant_covariance(x, with_cor, count, "mve", samples)


@builtin('cov.mcd(x, cor = FALSE, quantile.used = NULL, nsamp = "best")')
def smallest_determinant(x: Value, with_cor: bool, count: int | None, samples: Value) -> Value:
    """`cov.rob` by the covariance of least determinant."""
    return resistant_covariance(x, with_cor, count, "mcd", samples)


@builtin("cov.trob(x, wt = 1, cor = FALSE, center = TRUE, nu = 5, maxit = 25, tol = 0.01)")
def t_covariance(
    context: Context,
    x: Value,
    given: Value,
    with_cor: bool,
    centre: Value,
    df: float,
    steps: int,
    tolerance: float,
) -> Value:
    """Estimate the centre and scale matrix of a t distribution with `nu` degrees of freedom.

    `center` may be a known centre, or FALSE for zero. `wt` are weights of the rows.
    """
    cells, names = _cases(x)
    rows, width = cells.shape
    if (
        length(given) not in (1, rows)
        or not (as_doubles(given) >= 0).all()
        or not as_doubles(given).any()
    ):
        raise RError("'wt' must be a weight for each row, none negative and not all zero")
    if is_numeric(centre) and length(centre) != width:
        raise RError("'center' is not the right length")
    prior, is_free = (
        np.resize(as_doubles(given), rows),
        not is_numeric(centre) and bool(as_number(centre)),
    )
    place = prior @ cells / prior.sum() if is_free else np.resize(as_doubles(centre), width)
    weights, centred, step = prior * (1 + width / df), cells - place, 0
    while (step := step + 1) <= steps:
        centred, earlier = cells - place, weights
        spread = centred.T * weights @ centred / weights.sum()
        weights = prior * (df + width) / (df + np.vecdot(centred @ np.linalg.pinv(spread), centred))
        if is_free:
            place = weights @ cells / weights.sum()
        if (np.abs(weights - earlier) < tolerance).all():
            break
    covariance = matrix(centred.T * weights @ centred / prior.sum(), names, names)
    fields: dict[str, Value] = {"cov": covariance, "center": double(place, names=names)}
    fields |= ({"wt": given} if length(given) > 1 else {}) | {"n.obs": rows}
    fields |= {"cor": invoke("cov2cor", covariance)} if with_cor else {}
    return record(fields | {"call": context.matched_call(), "iter": step - 1})
