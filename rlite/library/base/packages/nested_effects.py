"""Stand-ins for the routines behind nlme's `lme`, after Pinheiro and Bates (2000), chapter 2.

They stand on the solver of lme4. nlme lists its levels from the innermost, and gives each a
precision factor D, with D'D as the inverse of the effects' covariance relative to the residual's.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.numerics.mixed_models import Estimates, LinearMixed, Term
from rlite.values import (
    NA_REAL,
    Array,
    RError,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    double,
    length,
    record,
    unsupported,
)

_DIAGONAL, _IDENTITY, _EXCHANGEABLE = 1, 2, 3


class _Design:
    """The columns of each level, of the fixed effects and of the response, with their groups."""

    def __init__(self, data: Any, sizes: Any) -> None:
        counts = as_integers(sizes)
        self.size, rows, columns, self.levels, self.stored_rows = counts[:5].tolist()
        _, groups, _, self.widths, _ = counts[5 : 15 + 5 * self.levels].reshape(5, -1)
        lists = counts[15 + 5 * self.levels :].reshape(5, -1)
        self.lengths, offsets = (np.split(each, np.cumsum(groups)[:-1]) for each in lists[1:3])
        self.starts = [each % self.stored_rows for each in offsets]  # of each group's stored rows
        self.table = as_doubles(data).reshape(columns, rows).T

    def solver(self, reml: bool) -> LinearMixed:
        *blocks, x, y = np.split(self.table, np.cumsum(self.widths)[:-1], axis=1)
        terms = [
            Term(np.repeat(np.arange(len(lengths)), lengths), len(lengths), z)
            for lengths, z in zip(self.lengths, blocks, strict=False)
        ]
        return LinearMixed(terms, x, y[:, 0], np.ones(len(y)), reml)

    def covariances(self, factors: Any) -> list[Array]:
        widths = self.widths[: self.levels]
        parts = np.split(as_doubles(factors), np.cumsum(widths**2)[:-1])
        inverses = (
            np.linalg.inv(each.reshape(q, q).T) for each, q in zip(parts, widths, strict=True)
        )
        return [each @ each.T for each in inverses]


def _solved(
    solver: LinearMixed, covariances: list[Array], fixed_sigma: Any
) -> tuple[Estimates, float]:
    """The estimates, and the root of the penalised sum of squares."""
    if as_number(fixed_sigma):
        unsupported("a fixed sigma in lme()")
    try:
        theta = [np.linalg.cholesky(each).T[np.triu_indices(len(each))] for each in covariances]
        found = solver.at(np.concatenate(theta))
    except np.linalg.LinAlgError:
        raise RError("Singularity in backsolve at level 0, block 1") from None
    return found, found.scale * np.sqrt(solver.freedom)


def _factors_of(parameters: Array, widths: Array, patterns: Array) -> Array:
    roots = []
    for size, pattern in zip(widths, patterns, strict=False):
        count = {_DIAGONAL: size, _IDENTITY: 1, _EXCHANGEABLE: 2}.get(
            pattern, size * (size + 1) // 2
        )
        own, parameters = np.split(parameters, [count])
        root = {0: _matrix_logarithm, _EXCHANGEABLE: _exchangeable}.get(pattern, _log_cholesky)
        roots.append(
            np.eye(size) * np.exp(own) if pattern in (_DIAGONAL, _IDENTITY) else root(size, own)
        )
    return np.concatenate([each.ravel("F") for each in roots])


def _likelihood(
    data: Any, sizes: Any, given: Any, settings: Any, room: Any, _rss: Any, sigma: Any
) -> Any:
    """The `room` for a gradient and a Hessian, which no search of nlme reads, is left NA."""
    design, (reml, are_factors) = _Design(data, sizes), as_integers(settings)[:2]
    value, misfit = np.full(length(room), NA_REAL), 1.0
    try:
        factors = (
            given
            if are_factors
            else double(_factors_of(as_doubles(given), design.widths, as_integers(settings)[3:]))
        )
        found, misfit = _solved(design.solver(bool(reml)), design.covariances(factors), sigma)
        fixed = reml * (
            np.log(np.abs(np.diag(found.root))).sum() - len(found.beta) * np.log(misfit)
        )
        value[0] = -found.factored.log_determinant / 2 - fixed - design.size * np.log(misfit)
    except np.linalg.LinAlgError:
        value[0] = -np.inf
    return record(
        dict.fromkeys(("loglik", "logLik", "val"), value) | {"lRSS": float(np.log(misfit))}
    )


def _estimates(data: Any, sizes: Any, factors: Any, reml: Any, *more: Any) -> Any:
    design = _Design(data, sizes)
    found, misfit = _solved(
        design.solver(bool(as_int(reml))), design.covariances(factors), more[-1]
    )
    table, corner = (
        np.zeros((design.stored_rows, design.table.shape[1])),
        slice(-len(found.beta) - 1, -1),
    )
    for starts, effects in zip(design.starts, found.factored.effects(found.modes), strict=False):
        table[starts[:, None] + np.arange(effects.shape[1]), -1] = effects
    table[corner, corner], table[corner, -1], table[-1, -1] = found.root, found.beta, misfit
    return record({"estimates": table.ravel("F")})


def _of_pattern(covariance: Array, pattern: int) -> Array:
    identity, mean = np.eye(len(covariance)), np.diag(covariance).mean()
    if pattern == _EXCHANGEABLE and len(covariance) > 1:
        return np.where(identity, mean, covariance[identity == 0].mean())
    return {_DIAGONAL: covariance * identity, _IDENTITY: mean * identity}.get(pattern, covariance)


def _by_em(
    data: Any, sizes: Any, factors: Any, steps: Any, patterns: Any, reml: Any, *more: Any
) -> Any:
    """Each step takes the effects' expected squares, given the data, for their covariance."""
    design, is_reml = _Design(data, sizes), bool(as_int(reml))
    solver, covariances = design.solver(is_reml), design.covariances(factors)
    for _ in range(as_int(steps)):
        found, misfit = _solved(solver, covariances, more[-1])
        factored, sigma = found.factored, misfit / np.sqrt(design.size - is_reml * len(found.beta))
        parts = [[each / sigma for each in factored.effects(found.modes)]]
        if is_reml:  # the fixed effects are uncertain too
            shifts = np.linalg.inv(np.linalg.cholesky(factored.gram[:-1, :-1]))
            parts += [factored.effects(factored.modes(np.append(each, 0))) for each in shifts]
        covariances = [
            _of_pattern(
                spreads.mean(axis=0) + sum(b.T @ b for b in effects) / len(spreads), pattern
            )
            for spreads, pattern, *effects in zip(
                factored.variances(), as_integers(patterns), *parts, strict=True
            )
        ]
    roots = [np.linalg.inv(np.linalg.cholesky(each)).ravel("F") for each in covariances]
    return record({"precvec": np.concatenate(roots)})


def _condensed(data: Any, sizes: Any) -> Any:
    """Fewer rows with the same cross-products: each group keeps one for each of its columns."""
    design, first = _Design(data, sizes), 0
    rest, table = design.table.copy(), np.zeros((design.stored_rows, design.table.shape[1]))
    for lengths, starts, width in zip(design.lengths, design.starts, design.widths, strict=True):
        for end, length, start in zip(np.cumsum(lengths), lengths, starts, strict=True):
            block = rest[end - length : end, first:]
            root = np.asarray(np.linalg.qr(block, "r"))
            table[start : start + min(width, len(root)), first:] = root[:width]
            block[:] = 0
            block[width : len(root)] = root[width:]
        first += width
    return record({"data": table.ravel("F")})


def _shares_varying(x: Any, groups: Any, width: Any, levels: Any, size: Any, _room: Any) -> Any:
    """For each level and column, the share of the groups within which it varies."""
    changes, shares = np.diff(as_doubles(x).reshape(as_int(width), as_int(size))) != 0, []
    for codes in as_integers(groups).reshape(as_int(levels), -1):
        is_same = np.diff(codes) == 0
        runs = np.cumsum(~is_same)
        shares += [
            len(np.unique(runs[each & is_same])) / (1 + (~is_same).sum()) for each in changes
        ]
    return record({"val": np.array(shares)})


def _log_cholesky(size: int, values: Array) -> Array:
    root = np.diag(np.exp(values[:size]))
    root.T[np.tril_indices(size, -1)] = values[size:]
    return root


def _matrix_logarithm(size: int, values: Array) -> Array:
    lower = np.zeros((size, size))
    lower[np.tril_indices(size)] = values
    logs, vectors = np.linalg.eigh(lower)
    return (vectors * np.exp(logs)).T


def _natural(size: int, values: Array) -> Array:
    correlation = np.eye(size)
    correlation.T[np.triu_indices(size, 1)] = np.tanh(values[size:] / 2)
    return np.linalg.cholesky(correlation).T * np.exp(values[:size])


def _exchangeable(size: int, values: Array) -> Array:
    odds = np.exp(values[1])
    correlation = np.where(np.eye(size), 1, (odds - 1 / (size - 1)) / (odds + 1))
    return np.linalg.cholesky(correlation).T * np.exp(values[0])


def _factor_routine(root: Callable[[int, Array], Array]) -> Callable[..., Any]:
    def routine(_room: Any, size: Any, values: Any) -> Any:
        try:
            return record({"Factor": root(as_int(size), as_doubles(values)).ravel("F")})
        except np.linalg.LinAlgError:
            raise RError("the covariance of the random effects is not positive definite") from None

    return routine


LME_ROUTINES: dict[str, Callable[..., Any]] = {
    "mixed_loglik": _likelihood,
    "mixed_estimate": _estimates,
    "mixed_EM": _by_em,
    "mixed_decomp": _condensed,
    "inner_perc_table": _shares_varying,
    "logChol_pd": _factor_routine(_log_cholesky),
    "matrixLog_pd": _factor_routine(_matrix_logarithm),
    "natural_pd": _factor_routine(_natural),
    "compSymm_pd": _factor_routine(_exchangeable),
}
