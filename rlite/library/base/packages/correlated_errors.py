"""Stand-ins for the routines behind nlme's `gls`, after Pinheiro and Bates (2000), chapter 5.

A structure gives each group's correlation matrix C, and a factor F with F'F as the inverse of C.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import invoke
from rlite.numerics.time_series import ar_from_partials
from rlite.values import (
    Array,
    RError,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    matrix,
    record,
    shaped,
)


class _Structure(NamedTuple):
    correlation: Callable[[slice], Array]  # of the group in these rows
    factor: Callable[[slice], tuple[Array, float]]  # with the log of its determinant


def _groups(sizes: Any) -> Iterator[slice]:
    counts = as_integers(sizes)
    ends = np.cumsum(counts[4 : 4 + counts[1]]).tolist()
    return map(slice, [0, *ends], ends)


def _inverse_root(correlation: Array) -> tuple[Array, float]:
    from scipy.linalg.lapack import dpotrf, dtrtri

    root, failure = dpotrf(correlation, lower=True)
    if failure:
        raise RError("Coefficient matrix not invertible")
    return dtrtri(root, lower=True)[0], -np.log(root.diagonal()).sum()


def _by_cholesky(correlation: Callable[[slice], Array]) -> _Structure:
    return _Structure(correlation, lambda rows: _inverse_root(correlation(rows)))


def _gaps(times: Array) -> Array:
    return np.abs(times[:, None] - times)


def _first_order(value: Any) -> _Structure:
    phi = np.tanh(as_number(value) / 2)

    def factor(rows: slice) -> tuple[Array, float]:
        size, scale = rows.stop - rows.start, 1 / np.sqrt(1 - phi**2)
        cells = scale * (np.eye(size) - phi * np.eye(size, k=-1))
        cells[0, 0] = 1
        return cells, (size - 1) * np.log(scale)

    return _Structure(lambda rows: phi ** _gaps(np.arange(rows.start, rows.stop)), factor)


def _continuous(value: Any, times: Any) -> _Structure:
    phi = 1 / (1 + np.exp(-as_number(value)))
    return _by_cholesky(lambda rows: phi ** _gaps(as_doubles(times)[rows]))


def _exchangeable(value: Any, least: Any) -> _Structure:
    odds = np.exp(as_number(value))
    rho = (odds + as_number(least)) / (odds + 1)

    def factor(rows: slice) -> tuple[Array, float]:
        size = rows.stop - rows.start
        helmert = np.diag(np.arange(size)) - np.tri(size, k=-1)
        helmert[0] = 1
        variances = np.r_[1 + (size - 1) * rho, np.full(size - 1, 1 - rho)]
        lengths = np.sqrt((helmert**2).sum(1) * variances)
        return helmert / lengths[:, None], -np.log(variances).sum() / 2

    return _Structure(lambda rows: np.where(np.eye(rows.stop - rows.start), 1.0, rho), factor)


def _constrained(order: Any, values: Any) -> tuple[Array, Array]:
    partials, p = np.tanh(as_doubles(values) / 2), as_int(order)
    return ar_from_partials(partials[:p]), -ar_from_partials(-partials[p:])


def _partials(coefficients: Array) -> Array:
    """The Durbin-Levinson steps, backwards."""
    if not len(coefficients):
        return coefficients
    earlier, last = coefficients[:-1], coefficients[-1]
    if abs(last) >= 1:
        raise RError("Coefficient matrix not invertible")
    return np.r_[_partials((earlier + last * earlier[::-1]) / (1 - last**2)), last]


def _unconstrained(order: Any, _q: Any, values: Any) -> Any:
    ar, ma = np.split(as_doubles(values), [as_int(order)])
    return record({"pars": 2 * np.arctanh(np.r_[_partials(ar), -_partials(-ma)])})


def _arma(values: Any, p: Any, _q: Any, times: Any, reach: Any) -> _Structure:
    ar, ma = _constrained(p, values)
    lags = max(as_int(reach), len(ar), len(ma) + 1)
    by_lag = as_doubles(invoke("stats::ARMAacf", ar, ma, lags))
    return _by_cholesky(lambda rows: by_lag[_gaps(as_integers(times)[rows])])


def _from_angles(values: Any, side: int) -> Array:
    """Each row of Cholesky's factor is a point on a sphere."""
    angles, root = np.pi / (1 + np.exp(-as_doubles(values))), np.eye(side)
    for row, own in enumerate(np.split(angles, np.cumsum(np.arange(side - 1)))):
        root[row, : row + 1] = np.r_[np.cos(own), 1] * np.r_[1, np.sin(own).cumprod()]
    return root @ root.T


def _mirrored(cells: Array, side: int) -> Array:
    half = np.zeros((side, side))
    half[np.triu_indices(side, 1)] = cells
    return half + half.T + np.eye(side)


def _general_routines(
    name: str, whole: Callable[[Any, int], Array]
) -> dict[str, Callable[..., Any]]:
    def build(values: Any, times: Any, side: Any) -> _Structure:
        cells, at = whole(values, as_int(side)), as_integers(times)
        return _by_cholesky(lambda rows: cells[np.ix_(at[rows], at[rows])])

    def pairs(values: Any, side: Any, _room: Any) -> Any:
        return record({"corr": whole(values, as_int(side))[np.triu_indices(as_int(side), 1)]})

    return _routines(name, build) | {f"{name}_fullCorr": pairs}


# By nlme's numbers: spherical, exponential, Gaussian, linear and rational quadratic.
_DECAYS: dict[int, Callable[[Array], Array]] = {
    1: lambda d: np.where(d < 1, 1 - 1.5 * d + 0.5 * d**3, 0),
    2: lambda d: np.exp(-d),
    3: lambda d: np.exp(-(d**2)),
    4: lambda d: np.maximum(1 - d, 0),
    5: lambda d: 1 / (1 + d**2),
}


def _spatial(values: Any, nugget: Any, distances: Any, sizes: Any, least: Any) -> _Structure:
    kind, free = int(as_integers(sizes)[2]), np.exp(as_doubles(values))
    reach = free[0] + (as_number(least) if kind in (1, 4) else 0)
    cells = _DECAYS[kind](as_doubles(distances) / reach) / (1 + free[1] if as_int(nugget) else 1)
    sides = {rows.start: rows.stop - rows.start for rows in _groups(sizes)}
    ends = np.cumsum([side * (side - 1) // 2 for side in sides.values()])
    pieces = dict(zip(sides, np.split(cells, ends), strict=False))
    return _by_cholesky(lambda rows: _mirrored(pieces[rows.start], sides[rows.start]))


def _spatial_routines() -> dict[str, Callable[..., Any]]:
    """These take the same things as the others, in another order."""
    matrices, factors, whiten = _routines("spatial", _spatial).values()
    return {
        "spatial_matList": lambda *args: matrices(*args[:5], args[3], None),
        "spatial_factList": lambda *args: factors(*args[:5], args[3], None, None),
        "spatial_recalc": lambda data, sizes, width, values, distances, least, nugget, room: whiten(
            data, sizes, width, values, nugget, distances, sizes, least, room
        ),
    }


def _flat(blocks: Any) -> Array:
    return np.concatenate([block.ravel("F") for block in blocks])


def _factor_list(factors: list[tuple[Array, float]]) -> Any:
    return record(
        {
            "factor": _flat(each for each, _ in factors),
            "logDet": float(sum(log for _, log in factors)),
        }
    )


def _whitened(data: Any, sizes: Any, width: Any, factors: Any) -> Array:
    columns = as_doubles(data).reshape(as_int(width), -1).T
    blocks = [factor @ columns[rows] for rows, factor in zip(_groups(sizes), factors, strict=True)]
    return np.vstack(blocks).ravel("F")


def _routines(name: str, build: Callable[..., _Structure]) -> dict[str, Callable[..., Any]]:
    """The three routines of a structure. Their last arguments only make room for the results."""

    def matrices(*args: Any) -> Any:
        return record({"mat": _flat(map(build(*args[:-2]).correlation, _groups(args[-2])))})

    def factors(*args: Any) -> Any:
        return _factor_list(list(map(build(*args[:-3]).factor, _groups(args[-3]))))

    def whiten(data: Any, sizes: Any, width: Any, *args: Any) -> Any:
        found, logs = zip(*map(build(*args[:-1]).factor, _groups(sizes)), strict=True)
        return record({"Xy": _whitened(data, sizes, width, found), "logLik": float(sum(logs))})

    return {f"{name}_matList": matrices, f"{name}_factList": factors, f"{name}_recalc": whiten}


def _squares(cells: Any, sizes: Any) -> list[Array]:
    sides = [rows.stop - rows.start for rows in _groups(sizes)]
    pieces = np.split(as_doubles(cells), np.cumsum(np.square(sides))[:-1])
    return [piece.reshape(side, side).T for piece, side in zip(pieces, sides, strict=True)]


class _Solution(NamedTuple):
    triangle: Array  # of the regressors that are not aliased, and the response
    pivot: Array
    sigma: float
    likelihood: float


def _solve(data: Any, sizes: Any, fixed: Any) -> _Solution:
    rows, width, is_restricted = as_integers(sizes)[:3].tolist()
    found = invoke("qr", matrix(as_doubles(data).reshape(width + 1, rows).T))
    rank, df, sigma = as_int(found.get("rank")), rows - is_restricted * width, as_number(fixed)
    triangle = np.triu(shaped(found.get("qr"))[:rank, :rank])
    *sides, left = np.abs(triangle.diagonal())
    fit = -df * np.log(sigma) - (left / sigma) ** 2 / 2 if sigma else -df * np.log(left)
    likelihood = float(fit - is_restricted * np.log(sides).sum())
    return _Solution(
        triangle,
        as_integers(found.get("pivot")) - 1,
        sigma or float(left / np.sqrt(df)),
        likelihood,
    )


def _likelihood(data: Any, sizes: Any, so_far: Any, _room: Any, fixed: Any) -> Any:
    found = _solve(data, sizes, fixed)
    scale = as_number(fixed) or abs(found.triangle[-1, -1])
    return record({"logLik": as_number(so_far) + found.likelihood, "lRSS": float(np.log(scale))})


def _estimate(data: Any, sizes: Any, _room: Any, fixed: Any, *_more: Any) -> Any:
    triangle, pivot, sigma, likelihood = _solve(data, sizes, fixed)
    inverse = np.linalg.inv(triangle[:-1, :-1])
    fields = {"beta": inverse @ triangle[:-1, -1], "sigma": sigma, "logLik": likelihood}
    return record(fields | {"varBeta": inverse.ravel("F"), "rank": len(triangle), "pivot": pivot})


GLS_ROUTINES: dict[str, Callable[..., Any]] = {
    "gls_loglik": _likelihood,
    "gls_estimate": _estimate,
    "corStruct_factList": lambda cells, sizes, *_: _factor_list(
        list(map(_inverse_root, _squares(cells, sizes)))
    ),
    "corStruct_recalc": lambda data, sizes, width, cells: record(
        {"Xy": _whitened(data, sizes, width, _squares(cells, sizes))}
    ),
    "ARMA_constCoef": lambda p, _q, values: record(
        {"pars": np.concatenate(_constrained(p, values))}
    ),
    "ARMA_unconstCoef": _unconstrained,
    **_general_routines("symm", _from_angles),
    **_general_routines(
        "nat", lambda values, side: _mirrored(np.tanh(as_doubles(values) / 2), side)
    ),
    **_spatial_routines(),
    **_routines("AR1", _first_order),
    **_routines("CAR1", _continuous),
    **_routines("ARMA", _arma),
    **_routines("compSymm", _exchangeable),
}
