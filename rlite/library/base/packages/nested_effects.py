"""Stand-ins for the routines behind nlme's `lme`, after Pinheiro and Bates (2000), chapter 2.

The data are the columns [Z1 ... ZQ X y], innermost level first. Each level has a factor of its
relative precision, which is stacked under each group's rows before they are made triangular.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.values import (
    Array,
    RError,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    record,
    unsupported,
)

_DIAGONAL, _IDENTITY, _EXCHANGEABLE = 1, 2, 3


class _Layout:
    """nlme's list of dimensions, from its flattened form. X and y count as one outermost level."""

    def __init__(self, flat: Any) -> None:
        cells = as_integers(flat)
        self.cases, self.rows, self.width, self.depth, self.stored_rows = cells[:5].tolist()
        count = self.depth + 2
        _, groups, _, widths, _ = cells[5 : 5 + 5 * count].reshape(5, count)
        _, lengths, stores, *_ = (
            np.split(each, np.cumsum(groups))[: count - 1]
            for each in cells[5 + 5 * count :].reshape(5, -1)
        )
        self.fixed = int(widths[-2])
        self.widths = [*widths[:-2].tolist(), self.fixed + 1]
        self.columns = np.cumsum([0, *self.widths]).tolist()
        self.starts = [np.cumsum(each) - each for each in lengths]
        self.stores = [each % self.stored_rows for each in stores]

    def owners(self, level: int, rows: Array) -> Array:
        return np.searchsorted(self.starts[level], rows, "right") - 1

    def factors(self, flat: Any) -> list[Array]:
        sides = self.widths[:-1]
        pieces = np.split(as_doubles(flat), np.cumsum(np.square(sides)))
        return [piece.reshape(side, side).T for piece, side in zip(pieces, sides, strict=False)]

    def triangles(self, data: Any, factors: list[Array]) -> list[Array]:
        """For each level, each group's rows of the triangular factor of the whole problem."""
        rows, origins = as_doubles(data).reshape(self.width, self.rows).T, np.arange(self.rows)
        found = []
        for level, side in enumerate(self.widths):
            owners, width = self.owners(level, origins), rows.shape[1]
            places = np.arange(len(owners)) - np.searchsorted(owners, owners)
            blocks = np.zeros((len(self.starts[level]), max(places.max() + 1 + side, width), width))
            blocks[owners, places] = rows
            if level < len(factors):
                blocks[:, -side:, :side] = factors[level]
            upper: Any = np.linalg.qr(blocks, "r")
            found.append(upper[:, :side])
            rows = upper[:, side:, side:].reshape(len(upper) * (width - side), width - side)
            origins = np.repeat(self.starts[level], width - side)
        return found

    def inverses(self, triangles: list[Array]) -> list[Array]:
        """The same rows of that factor's inverse. The last column is the estimates over -|residuals|."""
        sides = np.abs(triangles[-1][0].diagonal())
        if (lost := sides <= 1e-10 * np.linalg.norm(triangles[-1][0], axis=0))[:-1].any():
            raise RError("Singularity in backsolve at level 0, block 1")
        if lost[-1]:
            raise RError("Overfitted model!")
        whole, found = triangles[-1], [np.linalg.inv(triangles[-1])]
        for level in reversed(range(self.depth)):
            outer, side = whole[self.owners(level + 1, self.starts[level])], self.widths[level]
            whole = np.hstack([triangles[level], np.pad(outer, ((0, 0), (0, 0), (side, 0)))])
            found.insert(0, np.linalg.inv(whole)[:, :side])
        return found

    def stored(self, triangles: list[Array]) -> Array:
        cells = np.zeros((self.stored_rows, self.width))
        for level, blocks in enumerate(triangles):
            rows = self.stores[level][:, None] + np.arange(self.widths[level])
            cells[rows, self.columns[level] :] = blocks
        return cells.ravel("F")


def _log_cholesky(side: int, values: Array) -> Array:
    lower = np.diag(np.exp(values[:side]))
    lower[np.tril_indices(side, -1)] = values[side:]
    return lower.T


def _matrix_logarithm(side: int, values: Array) -> Array:
    logarithm = np.zeros((side, side))
    logarithm[np.tril_indices(side)] = values
    roots, vectors = np.linalg.eigh(logarithm)
    return (vectors * np.exp(roots)).T


def _natural(side: int, values: Array) -> Array:
    correlations = np.eye(side)
    correlations[np.triu_indices(side, 1)] = np.tanh(values[side:] / 2)
    try:
        return np.linalg.cholesky(correlations.T).T * np.exp(values[:side])
    except np.linalg.LinAlgError:
        return np.full((side, side), np.nan)


def _exchangeable(side: int, values: Array) -> Array:
    deviation, odds = np.exp(values)
    rho, mean = (odds - 1 / (side - 1)) / (odds + 1), np.full((side, side), 1 / side)
    return deviation * (
        np.sqrt(1 + (side - 1) * rho) * mean + np.sqrt(1 - rho) * (np.eye(side) - mean)
    )


def _factor_routine(build: Callable[[int, Array], Array]) -> Callable[..., Any]:
    return lambda _room, side, values: record(
        {"Factor": build(as_int(side), as_doubles(values)).ravel("F")}
    )


def _from_parameters(layout: _Layout, values: Array, kinds: list[int]) -> list[Array]:
    factors = []
    for side, kind in zip(layout.widths, kinds, strict=False):
        count = {_DIAGONAL: side, _IDENTITY: 1, _EXCHANGEABLE: 2}.get(kind, side * (side + 1) // 2)
        own, values = values[:count], values[count:]
        build = {0: _matrix_logarithm, _EXCHANGEABLE: _exchangeable, 4: _log_cholesky}.get(kind)
        factors.append(build(side, own) if build else np.eye(side) * np.exp(own))
    return factors


def _check_free(sigma: Any) -> None:
    if as_number(sigma) > 0:
        unsupported("a fixed sigma in lme()")


def _likelihood(data: Any, sizes: Any, values: Any, settings: Any, room: Any, *rest: Any) -> Any:
    _check_free(rest[-1])
    layout, (is_restricted, are_factors, _, *kinds) = _Layout(sizes), as_integers(settings).tolist()
    factors = (
        layout.factors(values)
        if are_factors
        else _from_parameters(layout, as_doubles(values), kinds)
    )
    *levels, outermost = layout.triangles(data, factors)
    *sides, left = np.log(np.abs(outermost[0].diagonal()))
    total = -(layout.cases - is_restricted * layout.fixed) * left - is_restricted * sum(sides)
    for blocks, factor in zip(levels, factors, strict=True):
        total += (
            np.linalg.slogdet(factor)[1] - np.log(np.abs(blocks.diagonal(0, 1, 2))).sum(1)
        ).sum()
    # The optimisers work from values alone, so the room for derivatives stays empty.
    padded = np.r_[total, as_doubles(room)[1:]]
    return record(
        {"logLik": float(total), "loglik": float(total), "val": padded, "lRSS": float(left)}
    )


def _estimates(data: Any, sizes: Any, values: Any, *rest: Any) -> Any:
    _check_free(rest[-1])
    layout = _Layout(sizes)
    triangles = layout.triangles(data, layout.factors(values))
    left = triangles[-1][0, -1, -1]
    for blocks, inverse in zip(triangles, layout.inverses(triangles), strict=True):
        blocks[:, :, -1] = -left * inverse[:, :, -1]
    triangles[-1][0, -1, -1] = left
    return record({"estimates": layout.stored(triangles)})


def _patterned(spread: Array, kind: int) -> Array:
    unit, variance = np.eye(len(spread)), spread.diagonal().mean()
    if kind == _EXCHANGEABLE:
        return np.where(unit, variance, spread[unit == 0].mean())
    return {_DIAGONAL: unit * spread, _IDENTITY: unit * variance}.get(kind, spread)


def _em_steps(
    data: Any, sizes: Any, values: Any, steps: Any, kinds: Any, restricted: Any, *rest: Any
) -> Any:
    _check_free(rest[-1])
    layout, is_restricted = _Layout(sizes), as_int(restricted)
    factors, scales = layout.factors(values), np.ones(layout.width)
    scales[-1 - layout.fixed : -1] = is_restricted
    scales[-1] = np.sqrt(layout.cases - is_restricted * layout.fixed)
    for _ in range(as_int(steps)):
        for level, inverse in enumerate(layout.inverses(layout.triangles(data, factors))[:-1]):
            parts = inverse * scales[layout.columns[level] :]
            spread = _patterned((parts @ parts.mT).mean(0), as_integers(kinds)[level])
            factors[level] = np.linalg.inv(np.linalg.cholesky(spread))
    return record({"precvec": np.concatenate([factor.ravel("F") for factor in factors])})


def _condensed(data: Any, sizes: Any) -> Any:
    layout = _Layout(sizes)
    return record({"Xy": layout.stored(layout.triangles(data, []))})


def _shares_varying(
    design: Any, groups: Any, _width: Any, _depth: Any, rows: Any, _room: Any
) -> Any:
    """For each level and column, the share of the groups within which the column varies."""
    columns, shares = as_doubles(design).reshape(-1, as_int(rows)), []
    for codes in as_integers(groups).reshape(-1, as_int(rows)):
        starts = np.flatnonzero(np.r_[True, np.diff(codes) != 0])
        ranges = np.maximum.reduceat(columns, starts, 1) - np.minimum.reduceat(columns, starts, 1)
        shares.append((ranges > np.sqrt(np.finfo(float).eps)).mean(1))
    return record({"val": np.concatenate(shares)})


LME_ROUTINES: dict[str, Callable[..., Any]] = {
    "inner_perc_table": _shares_varying,
    "mixed_loglik": _likelihood,
    "mixed_estimate": _estimates,
    "mixed_EM": _em_steps,
    "mixed_decomp": _condensed,
    "logChol_pd": _factor_routine(_log_cholesky),
    "matrixLog_pd": _factor_routine(_matrix_logarithm),
    "natural_pd": _factor_routine(_natural),
    "compSymm_pd": _factor_routine(_exchangeable),
}
