"""Mixed models as penalised least squares (Bates, Maechler, Bolker and Walker, 2015).

The term with the most levels has a block-diagonal system, which is eliminated in closed form. Only
what the other terms have left is factored: densely if they cross it, sparsely if it nests in them.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rlite.numerics.families import Distribution, Link
from rlite.numerics.kernels import Floats, Int32s, kernel

Array: TypeAlias = np.ndarray[Any, Any]
_SMALL, _ALWAYS_DENSE = 10_000_000, 200
MOST_DENSE = 20_000


class Diverged(ArithmeticError):
    pass


class Term(NamedTuple):
    """Random effects for `columns`, one set at each level of a factor with zero-based `codes`."""

    codes: Array
    levels: int
    columns: Array

    @property
    def width(self) -> int:
        return int(self.columns.shape[1])

    def sums(self, values: Array) -> Array:
        """Z'values, as levels by own columns by the columns of `values`."""
        sums = [
            [np.bincount(self.codes, z * v, self.levels) for v in values.T] for z in self.columns.T
        ]
        return np.array(sums).reshape(self.width, -1, self.levels).transpose(2, 0, 1)

    def times(self, effects: Array) -> Array:
        if self.width == 1:
            return self.columns[:, 0] * effects[:, 0].take(self.codes)
        return np.einsum("ij,ij->i", self.columns, effects.take(self.codes, axis=0))

    def cross(self, other: Term, weights: Array) -> Array:
        """Z'WZ between two terms, as a dense matrix."""
        pairs = self.codes * other.levels + other.codes
        cells = Term(pairs, self.levels * other.levels, self.columns).sums(
            other.columns * weights[:, None]
        )
        table = cells.reshape(self.levels, other.levels, self.width, other.width).swapaxes(1, 2)
        return table.reshape(self.levels * self.width, -1)

    def matrix(self) -> Any:
        from scipy import sparse

        places = self.codes[:, None] * self.width + np.arange(self.width)
        starts, shape = (
            np.arange(len(self.codes) + 1) * self.width,
            (len(self.codes), self.levels * self.width),
        )
        return sparse.csr_array((self.columns.ravel(), places.ravel(), starts), shape)


_upper_half = functools.cache(np.triu_indices)


def triangles(theta: Array, widths: Sequence[int]) -> list[Array]:
    """Each term's relative covariance factor; `theta` lists their lower halves by column."""
    factors, used = [], 0
    for width in widths:
        factor, size = np.zeros((width, width)), width * (width + 1) // 2
        factor.T[_upper_half(width)] = theta[used : used + size]
        factors.append(factor)
        used += size
    return factors


def on_diagonal(widths: Sequence[int]) -> Array:
    return np.concatenate([np.eye(width, dtype=bool)[_upper_half(width)] for width in widths])


@kernel
def _subtract_products(
    starts: Int32s, places: Int32s, values: Floats, size: int, out: Floats
) -> None:
    """Take H'H from the lower half of `out`, for a sparse H whose rows are in order."""
    for row in range(len(starts) - 1):
        for a in range(starts[row], starts[row + 1]):
            base, value = places[a] * size, values[a]
            for b in range(starts[row], a + 1):
                out[base + places[b]] -= value * values[b]


def _block_diagonal(blocks: Array) -> Any:
    from scipy import sparse

    places = np.arange(len(blocks) + 1)
    return sparse.bsr_array((np.ascontiguousarray(blocks), places[:-1], places)).tocsr()


class System:
    """The weighted cross-products of the random terms and of some dense `columns`."""

    def __init__(self, terms: Sequence[Term], columns: Array, weights: Array) -> None:
        self.terms, first, weighted = terms, terms[0], columns * weights[:, None]
        self.weights, self.blocks = weights, first.sums(first.columns * weights[:, None])
        self.first_sums, self.gram = first.sums(weighted), columns.T @ weighted
        self.cross: Any
        self.rest: Any
        sizes = [term.levels * term.width for term in terms]
        self.is_small = sum(sizes) * sum(sizes[1:]) ** 2 < _SMALL
        if len(terms) > 1 and self.is_small:  # sparse matrices would cost more than they save
            table = np.block([[a.cross(b, weights) for b in terms[1:]] for a in terms])
            self.cross, self.rest = np.split(table, sizes[:1])
            self.rest_sums = np.vstack(
                [term.sums(weighted).reshape(-1, len(self.gram)) for term in terms[1:]]
            )
        elif len(terms) > 1:
            from scipy import sparse

            rest = sparse.hstack([term.matrix() for term in terms[1:]], "csr")
            scaled = sparse.diags_array(weights) @ rest
            self.cross, self.rest = (first.matrix().T @ scaled).tocsr(), (rest.T @ scaled).tocsr()
            self.rest_sums, size = rest.T @ weighted, rest.shape[1]
            pairs = (np.diff(self.cross.indptr) - 1.0) @ np.diff(self.cross.indptr) + self.rest.nnz
            self.is_dense = size <= _ALWAYS_DENSE or (pairs > 10 * size and size <= MOST_DENSE)


class Factored:
    """A system at one `theta`. `gram` is what the random effects leave of the columns' products."""

    def __init__(self, system: System, theta: Array) -> None:
        self.system, terms = system, system.terms
        self.factors = triangles(theta, [term.width for term in terms])
        first = self.factors[0]
        inner = first.T @ system.blocks @ first + np.eye(len(first))
        self.root = np.linalg.cholesky(inner) if len(first) > 1 else np.sqrt(inner)
        self.inverse = np.linalg.inv(self.root) if len(first) > 1 else 1 / self.root
        self.log_determinant = 2 * float(np.log(np.diagonal(self.root, 0, 1, 2)).sum())
        whitening = self.inverse @ first.T
        self.first = (whitening @ system.first_sums).reshape(-1, len(system.gram))
        self.gram = system.gram - self.first.T @ self.first
        if len(terms) > 1:
            scale = (self._factor_small if system.is_small else self._factor_rest)(whitening)
            right = scale.T @ system.rest_sums - self.cross.T @ self.first
            self.rest = self.solve(right)
            self.gram -= right.T @ self.rest

    def _factor_small(self, whitening: Array) -> Any:
        system, size = self.system, len(self.system.rest)
        scale = np.zeros((size, size))
        for at, factor in zip(self._by_term(np.arange(size)), self.factors[1:], strict=True):
            scale[at[:, :, None], at[:, None]] = factor
        self.cross = (whitening @ system.cross.reshape(len(whitening), -1, size)).reshape(
            -1, size
        ) @ scale
        left = scale.T @ system.rest @ scale + np.eye(size) - self.cross.T @ self.cross
        self.solve: Callable[[Array], Array] = functools.partial(np.linalg.solve, left)
        self.log_determinant += float(np.linalg.slogdet(left)[1])
        return scale

    def _factor_rest(self, whitening: Array) -> Any:
        from scipy import linalg, sparse

        system, pairs = self.system, zip(self.system.terms[1:], self.factors[1:], strict=True)
        parts = [
            _block_diagonal(np.broadcast_to(each, (term.levels, *each.shape)))
            for term, each in pairs
        ]
        scale = sparse.block_diag(parts, "csr") if len(parts) > 1 else parts[0]
        self.cross = _block_diagonal(whitening) @ system.cross @ scale
        left = scale.T @ system.rest @ scale + sparse.eye_array(scale.shape[0])
        if system.is_dense:
            dense, rows = left.toarray("C"), self.cross
            rows.sort_indices()
            layout = (each.astype(np.int32, copy=False) for each in (rows.indptr, rows.indices))
            _subtract_products.for_work(10 * rows.nnz)(
                *layout, rows.data, len(dense), dense.reshape(-1)
            )
            root = linalg.cho_factor(dense.T, overwrite_a=True, check_finite=False)
            self.solve, pivots = (
                functools.partial(linalg.cho_solve, root, check_finite=False),
                np.diag(root[0]) ** 2,
            )
        else:
            from scipy.sparse.linalg import splu

            lu = splu(
                (left - self.cross.T @ self.cross).tocsc(),
                "MMD_AT_PLUS_A",
                0,
                options={"SymmetricMode": True},
            )
            self.solve, pivots = lu.solve, lu.U.diagonal()
        self.log_determinant += float(np.log(pivots).sum())
        return scale

    def _by_term(self, values: Array) -> list[Array]:
        terms = self.system.terms[1:]
        ends = np.cumsum([term.levels * term.width for term in terms])
        return [
            part.reshape(term.levels, -1)
            for term, part in zip(terms, np.split(values, ends), strict=False)
        ]

    def modes(self, mixture: Array) -> list[Array]:
        """Each term's spherical effects, levels by columns, for this mixture of the dense columns."""
        first, others = self.first @ mixture, []
        if len(self.factors) > 1:
            rest = self.rest @ mixture
            first, others = first - self.cross @ rest, self._by_term(rest)
        return [(first.reshape(len(self.root), 1, -1) @ self.inverse)[:, 0], *others]

    def effects(self, modes: list[Array]) -> list[Array]:
        return [u @ factor.T for u, factor in zip(modes, self.factors, strict=True)]

    def random_part(self, modes: list[Array]) -> Array:
        return functools.reduce(np.add, map(Term.times, self.system.terms, self.effects(modes)))

    def variances(self) -> list[Array]:
        """The conditional covariance of each level's effects, relative to the residual's."""
        middle, others = np.broadcast_to(np.eye(len(self.factors[0])), self.root.shape), []
        if len(self.factors) > 1:
            inverse, width = self.solve(np.eye(self.cross.shape[1])), len(self.factors[0])
            spread = self.cross @ inverse
            sums = [
                [(self.cross[a::width] * spread[b::width]).sum(axis=1) for a in range(width)]
                for b in range(width)
            ]
            middle = middle + np.array(sums).T
            others = [
                inverse[at[:, :, None], at[:, None]]
                for at in self._by_term(np.arange(len(inverse)))
            ]
        blocks = [self.inverse.transpose(0, 2, 1) @ middle @ self.inverse, *others]
        return [
            factor @ block @ factor.T for factor, block in zip(self.factors, blocks, strict=True)
        ]

    def regression(self) -> tuple[Array, float]:
        """The mixture that is the last column's residual on the others, and its penalised size."""
        mixture = np.append(-np.linalg.solve(self.gram[:-1, :-1], self.gram[:-1, -1]), 1)
        return mixture, float(self.gram[-1] @ mixture)


class Estimates(NamedTuple):
    theta: Array
    beta: Array
    root: Array  # upper triangular; its square is the precision of beta, relative to the residual's
    modes: list[Array]
    factored: Factored
    criterion: float
    scale: float = 1.0


class LinearMixed:
    def __init__(
        self, terms: Sequence[Term], x: Array, y: Array, weights: Array, reml: bool
    ) -> None:
        # Orthonormal columns and a residual response keep the cross-products accurate.
        basis, self.triangle = np.linalg.qr(x)
        self.centre = y @ basis
        self.system = System(terms, np.column_stack([basis, y - basis @ self.centre]), weights)
        self.reml, self.freedom = reml, len(y) - reml * x.shape[1]
        self.constant = (
            2 * reml * np.log(np.abs(np.diag(self.triangle))).sum() - np.log(weights).sum()
        )

    def criterion(self, factored: Factored, squares: float, variance: float | None = None) -> float:
        variance = max(squares / self.freedom, 1e-300) if variance is None else variance
        fixed = np.linalg.slogdet(factored.gram[:-1, :-1])[1] if self.reml else 0
        misfit = squares / variance + self.freedom * np.log(2 * np.pi * variance)
        return float(factored.log_determinant + fixed + self.constant + misfit)

    def deviance(self, theta: Array, variance: float | None = None) -> float:
        factored = Factored(self.system, theta)
        return self.criterion(factored, factored.regression()[1], variance)

    def at(self, theta: Array) -> Estimates:
        factored = Factored(self.system, theta)
        mixture, squares = factored.regression()
        beta = np.linalg.solve(self.triangle, self.centre - mixture[:-1])
        root = np.linalg.cholesky(factored.gram[:-1, :-1]).T @ self.triangle
        scale = float(np.sqrt(max(squares, 0) / self.freedom))
        return Estimates(
            theta,
            beta,
            root,
            factored.modes(mixture),
            factored,
            self.criterion(factored, squares),
            scale,
        )


@dataclass
class GeneralisedMixed:
    """Penalised reweighting finds the modes; Laplace's method or quadrature integrates around them.

    `misfit` turns the means and their deviance into minus twice the log-likelihood. Reweighting
    always starts from `eta`, so that the criterion is a function of the parameters alone.
    """

    terms: Sequence[Term]
    x: Array
    y: Array
    weights: Array
    offset: Array
    link: Link
    distribution: Distribution
    misfit: Callable[[Array, float], float]
    eta: Array
    points: int
    tolerance: float = 1e-7
    _first: System | None = None

    def _deviances(self, eta: Array) -> Array:
        return self.distribution.deviances(self.y, self.link.inverse(eta), self.weights)

    def _system(self, eta: Array, mu: Array, free: Array, offset: Array) -> System:
        slope = self.link.slope(eta)
        columns = np.column_stack([free, eta - offset + (self.y - mu) / slope])
        return System(self.terms, columns, self.weights * slope**2 / self.distribution.variance(mu))

    @np.errstate(all="ignore")
    def at(self, theta: Array, beta: Array | None = None) -> Estimates:
        """Without `beta`, that is found along with the modes."""
        if self._first is None:
            self._first = self._system(self.eta, self.link.inverse(self.eta), self.x, self.offset)
        free = self.x if beta is None else self.x[:, :0]
        offset = self.offset if beta is None else self.offset + self.x @ beta
        system, before, old = self._first, np.inf, None
        for _ in range(200):
            factored = Factored(system, theta)
            if beta is None:
                mixture = factored.regression()[0]
            else:
                mixture = np.append(-beta, 1) if old is None else np.ones(1)
            point = [-mixture[: free.shape[1]], *factored.modes(mixture)]
            for _ in range(20):
                eta = offset + free @ point[0] + factored.random_part(point[1:])
                mu = self.link.inverse(eta)
                deviance = float(self.distribution.deviances(self.y, mu, self.weights).sum())
                penalty = float(sum(np.vdot(u, u) for u in point[1:]))
                settled = abs(before - deviance - penalty) < self.tolerance * (deviance + penalty)
                if old is None or settled or deviance + penalty < before:
                    break
                point = [(a + b) / 2 for a, b in zip(point, old, strict=True)]
            if settled or not np.isfinite(deviance):
                break
            system, before, old = self._system(eta, mu, free, offset), deviance + penalty, point
        if not settled:
            raise Diverged("penalised reweighting did not converge")
        criterion = self.misfit(mu, deviance) + penalty + factored.log_determinant
        if self.points > 1 and beta is not None:
            criterion = self._by_quadrature(factored, point[1], offset)
        root = np.linalg.cholesky(factored.gram[:-1, :-1]).T if beta is None else free[:0]
        return Estimates(
            theta, point[0] if beta is None else beta, root, point[1:], factored, criterion
        )

    def _by_quadrature(self, factored: Factored, modes: Array, offset: Array) -> float:
        def by_level(u: Array) -> Array:
            deviances = self._deviances(offset + factored.random_part([u]))
            return np.bincount(self.terms[0].codes, deviances, len(u)) + u[:, 0] ** 2

        (nodes, weights), best = np.polynomial.hermite_e.hermegauss(self.points), by_level(modes)
        ratios = [
            np.exp((best - by_level(modes + z * factored.inverse[:, 0]) + z * z) / 2) for z in nodes
        ]
        return float(
            best.sum()
            + factored.log_determinant
            - 2 * np.log(weights @ ratios / weights.sum()).sum()
        )

    def deviance(self, parameters: Array) -> float:
        """Of theta followed by beta."""
        return self.at(*np.split(parameters, [len(parameters) - self.x.shape[1]])).criterion

    def start_from(self, found: Estimates) -> None:
        self.eta = self.offset + self.x @ found.beta + found.factored.random_part(found.modes)
        self._first = None

    def precision_root(self, found: Estimates) -> Array:
        """That of `Estimates`, for the weights that led to these modes."""
        system = System(
            self.terms, np.column_stack([self.x, self.y]), found.factored.system.weights
        )
        return np.linalg.cholesky(Factored(system, found.theta).gram[:-1, :-1]).T
